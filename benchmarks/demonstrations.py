"""How fast demonstrations are read, taken into DQN's memory and exported, in CPU time.

    python benchmarks/demonstrations.py [--games N]

Rapid Roll's are by the scripted player, and the others are random play. DQN has its default preset.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rollscope.controllers import make_controller
from rollscope.engine import Game, load_game, make_seeds
from rollscope.learners.demonstrations import Collection, collect, record_game
from rollscope.learners.demonstrations.episodes import episode_source
from rollscope.learners.demonstrations.exporting import write_npz
from rollscope.learners.dqn import preset_settings
from rollscope.learners.dqn.demonstrations import DemonstrationMemory
from rollscope.learners.dqn.layout import Layout

PLAYERS = {"rapid-roll-hard": "scripted", "zelda": "random", "boulderdash": "random"}


def seconds(work: Callable[[], object]) -> float:
    """The least of three, so that loading the kernels does not count."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def take_into_memory(game: Game, found: Collection) -> None:
    settings = preset_settings(game)
    memory = DemonstrationMemory(Layout(game, settings), settings)
    for name, state, actions in found.stretches:
        memory.add(name, state.copy(), actions)
    assert not memory.is_full, "use fewer games"


def report(name: str, games: int, folder: Path) -> None:
    game = load_game(name)
    for seed in make_seeds(games, "demonstrations"):
        record_game(game, seed, make_controller(PLAYERS[name], game, seed).decide, PLAYERS[name], folder)
    found = collect(folder, game).required()
    reading, taking = seconds(lambda: collect(folder, game)), seconds(lambda: take_into_memory(game, found))
    exporting = seconds(lambda: write_npz(episode_source(found), folder / "out.npz"))
    ticks = sum(len(stretch.actions) for stretch in found.stretches) / games
    rates = [ticks, *(games / each for each in (reading, reading + taking, reading + exporting))]
    print(f"| {name} | {' | '.join(f'{each:,.0f}' for each in rates)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=10, help="of each (default: 10)")
    games = parser.parse_args().games
    print("| Games a second | Ticks in a game | Read and checked | And into DQN's memory | Or exported as pixels |")
    print("|---|---:|---:|---:|---:|")
    for name in PLAYERS:
        with tempfile.TemporaryDirectory() as folder:
            report(name, games, Path(folder))


if __name__ == "__main__":
    main()
