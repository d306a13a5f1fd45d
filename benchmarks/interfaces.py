"""What each feature costs through the library, Gymnasium and the commands, in CPU time.

    python benchmarks/interfaces.py
    python benchmarks/interfaces.py --parts commands --games zelda

By default it plays level 0 of one of GVGAI's smallest games and of its largest. The window has `window.py`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator

import environments
import numpy as np
import reference

from rollscope.controllers import make_controller
from rollscope.engine import load_game

SMALL_AND_LARGE = ("bait", "garbagecollector")
TICKS = 2_000
Rows = Iterator[tuple[str, str]]

COMMANDS = {  # in an order in which each finds the files that it needs
    "`--help`": "--help",
    "`check`": "check GAME",
    "`record`, 3 random games": "record GAME --controller random --games 3 --out demos",
    "`export` of those": "export demos --to demos.npz",
    "`eval`, 4 games at 50 ticks a move": "eval --games GAME --controllers mcts rhea --repeats 2 --sim-ticks 50 "
    "--jobs 1 --out results",
    "`eval --show`": "eval --show --out results",
}


def library(name: str, seconds: float) -> Rows:
    game = load_game(name)
    state, seeds = game.start(1), iter(range(10**9))
    plans = np.random.default_rng(0).integers(len(game.actions), size=(TICKS // 10, 10))
    calls: dict[str, Callable[[], object]] = {
        "`load_game`": lambda: load_game(name),
        "`varied`": lambda: game.varied(next(seeds)),
        "`fork` and `step`": lambda: state.fork(1).step(game.actions[0]),
        "`observe`": state.observe,
        "`draw`": state.draw,
        "`simulate`, 200 plans of 10": lambda: state.simulate(plans, 1),
        "`make_controller` of `mcts`": lambda: make_controller("mcts", game).close(),
    }
    for search in ("mcts", "rhea"):
        controller = make_controller(search, game, sim_ticks=TICKS)
        calls[f"A move of `{search}`, {TICKS:,} ticks"] = lambda controller=controller: controller.decide(state)
    for label, call in calls.items():
        yield label, f"{1e6 / environments.rate(lambda call=call: len([call()]), seconds):,.0f} µs"


def gymnasium(name: str, seconds: float) -> Rows:
    rates = {
        "One, pixels": lambda: environments.single(name, seconds),
        "One, symbolic": lambda: environments.single(name, seconds, observation="symbolic"),
        "One, text": lambda: environments.single(name, seconds, observation="text"),
        "256, pixels": lambda: environments.vector(name, seconds),
        "256, following": lambda: environments.vector(name, seconds, **environments.FOLLOWING),
        "256, following, `vary=True`": lambda: environments.vector(name, seconds, vary=True, **environments.FOLLOWING),
    }
    for label, rate in rates.items():
        yield f"A step: {label[0].lower()}{label[1:]}", f"{1e6 / rate():,.1f} µs"


def commands(name: str, seconds: float) -> Rows:
    """The time includes that of any workers. Windows does not report it."""
    with tempfile.TemporaryDirectory() as folder:
        for label, command in COMMANDS.items():
            words, before = [name if word == "GAME" else word for word in command.split()], os.times()
            subprocess.run([sys.executable, "-m", "rollscope.app", *words], cwd=folder, check=True, capture_output=True)
            after = os.times()
            spent = after.children_user + after.children_system - before.children_user - before.children_system
            yield label, f"{spent:.2f} s"


PARTS = {part.__name__: part for part in (library, gymnasium, commands)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", nargs="+", help="bundled names, or absolute paths of VGDL files")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=0.2, help="for each figure, apart from the commands")
    arguments = parser.parse_args()
    if not arguments.games:
        reference.require_gvgai()
    games = arguments.games or [str(reference.official_file(name).resolve()) for name in SMALL_AND_LARGE]
    print(f"| | {' | '.join(arguments.games or SMALL_AND_LARGE)} |\n|---|{'---:|' * len(games)}")
    for part in arguments.parts:
        for cells in zip(*(PARTS[part](game, arguments.seconds) for game in games), strict=True):
            print(f"| {cells[0][0]} | {' | '.join(figure for _, figure in cells)} |", flush=True)


if __name__ == "__main__":
    main()
