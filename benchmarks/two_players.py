"""Matches between two controllers on GVGAI's two-player games, from both sides, at a budget in simulated ticks."""

import argparse
import time
from collections import Counter

from reference import GVGAI, require_gvgai

from rollscope.controllers import make_controller
from rollscope.engine import Game, load_game, play_episode
from rollscope.engine.seeds import nth_seed

BASELINE = "mcts:other_moves=random"
SLOW_GAMES = ("firetruck", "minions")  # a tick takes tens of microseconds, so both sides get a tenth of the budget
RESULTS = {
    ("win", "loss"): "first alone",
    ("loss", "win"): "second alone",
    ("win", "win"): "both",
    ("loss", "loss"): "neither",
}


def play(game: Game, names: tuple[str, str], seed: int, sim_ticks: int) -> tuple[str, ...]:
    controllers = []
    for player, text in enumerate(names):
        name, *settings = text.split(":")
        own = dict(setting.split("=") for setting in settings)
        budget = {} if name == "random" else {"sim_ticks": sim_ticks}
        controllers.append(make_controller(name, game, nth_seed(player, seed), player=player, **budget | own))
    state = game.start(seed)
    for _ in play_episode(state, controllers[0].decide, controllers[1].decide):
        pass
    return state.outcomes


def summary(results: Counter[str]) -> str:
    first, second = (results[f"{place} alone"] + results["both"] for place in ("first", "second"))
    counts = ", ".join(f"{name} {results[name]}" for name in RESULTS.values())
    return f"{first} wins to {second} in {results.total()} games ({counts})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", help="a controller, such as planner or mcts:other_moves=still")
    parser.add_argument("second", nargs="?", default=BASELINE, help="by default, %(default)s")
    parser.add_argument("--games", nargs="+", help="by default, all 60")
    parser.add_argument("--cooperative", action="store_true", help="only the games that are won or lost together")
    parser.add_argument("--levels", type=int, nargs="+", default=[1])
    parser.add_argument("--sim-ticks", type=int, default=900)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    require_gvgai()

    names, folder = (arguments.first, arguments.second), GVGAI / "games" / "2player"
    totals: dict[str, Counter[str]] = {"competitive": Counter(), "cooperative": Counter()}
    for path in sorted(path for path in folder.glob("*.txt") if "_lvl" not in path.name):
        games = [load_game(path, level) for level in arguments.levels if path.stem in (arguments.games or [path.stem])]
        if not games or (arguments.cooperative and not games[0].is_cooperative):
            continue
        ticks = arguments.sim_ticks // 10 if path.stem in SLOW_GAMES else arguments.sim_ticks
        results, began = Counter[str](), time.process_time()
        for level, game in zip(arguments.levels, games, strict=True):
            seed = nth_seed(level, arguments.seed, path.stem)
            results[RESULTS[play(game, names, nth_seed(0, seed), ticks)]] += 1
            results[RESULTS[play(game, names[::-1], nth_seed(1, seed), ticks)[::-1]]] += 1
        totals["cooperative" if games[0].is_cooperative else "competitive"] += results
        print(f"{path.stem}: {summary(results)}, {time.process_time() - began:.0f} CPU s", flush=True)
    for kind, results in {**totals, "all": sum(totals.values(), Counter())}.items():
        print(f"{kind}: {summary(results)}")


if __name__ == "__main__":
    main()
