"""`mcts-net` on levels that its network has never seen, beside that network alone and `mcts`.

It takes the weights from the folder of `rollscope reproduce generalisation --gvgai ...`. A run that was stopped goes
on. See docs/guided-search.md.
"""

import argparse
from pathlib import Path

from reference import official_file, require_gvgai

from rollscope.app.experiments import evaluate
from rollscope.app.experiments.statistics import wilson
from rollscope.engine.loading import VGDL_GAMES
from rollscope.learners.run_files import WEIGHTS

UNSEEN_LEVELS = [3, 4]
PLAYERS = {
    "`mcts-net`, 100 iterations": {"name": "mcts-net", "iterations": 100},
    "The network alone": {"name": "dqn"},
    "`mcts`, 1,000 iterations": {"name": "mcts", "iterations": 1000},
}


def wins_of(player: dict, game: str, arguments: argparse.Namespace) -> int:
    if player["name"] != "mcts":
        player = player | {"weights": str(arguments.run / "weights" / arguments.arm / game / WEIGHTS)}
    folder, repeats = arguments.out / player["name"] / game, arguments.repeats
    results = evaluate([str(official_file(game))], [player], folder, levels=UNSEEN_LEVELS, repeats=repeats, jobs=1)
    return results.leaderboard[0]["wins"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--arm", choices=("teacher", "alone"), default="teacher")
    parser.add_argument("--repeats", type=int, default=10, help="games on each level")
    arguments = parser.parse_args()
    require_gvgai()
    each, rows = len(UNSEEN_LEVELS) * arguments.repeats, []
    print(f"| Wins in {each} games | {' | '.join(PLAYERS)} |\n|---{'|---:' * len(PLAYERS)}|")
    for game in VGDL_GAMES:
        rows.append([wins_of(player, game, arguments) for player in PLAYERS.values()])
        print(f"| {game} | {' | '.join(map(str, rows[-1]))} |", flush=True)
    games, totals = each * len(rows), []
    for wins in map(sum, zip(*rows, strict=True)):
        rate = wilson(wins, games)
        totals.append(f"**{wins / games:.0%} ({100 * rate.low:.0f}–{100 * rate.high:.0f})**")
    print(f"| **All {games}** | {' | '.join(totals)} |")


if __name__ == "__main__":
    main()
