"""Steps a second of the Gymnasium environments, in CPU time on one core, with observations and resets.

    python benchmarks/environments.py
    python benchmarks/environments.py --games zelda sokoban --griddly PYTHON

The play is random, on level 0 unless a column says otherwise. PYTHON is that of a virtual environment with
`pip install griddly==1.6.7 "numpy<1.24"`.
"""

import argparse
import itertools
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from rollscope.engine.frames import View
from rollscope.engine.loading import VGDL_GAMES

COUNT = 256
FOLLOWING = {"observation": "inks", "view": View(15, 15, follow=True)}
SYMBOLIC = {"observation": "symbolic"}
LEVELS = {"level": [0, 1, 2]}


def options_of(game: str) -> dict[str, Any]:
    return {"id": f"rollscope/{game}-v0"} if game in VGDL_GAMES else {"id": "rollscope/vgdl-v0", "game": game}


def rate(play: Callable[[], int], seconds: float) -> float:
    """`play` returns how many steps it took. A first third of the time is not counted, so that episodes spread out."""
    steps = began = 0
    for share in (0.5, 1):
        steps, began = 0, time.process_time()
        while time.process_time() - began < share * seconds:
            steps += play()
    return steps / (time.process_time() - began)


def single(game: str, seconds: float, wrapped: bool = True, **options: Any) -> float:
    env = gymnasium.make(**options_of(game), **options)
    env = env if wrapped else env.unwrapped
    env.reset(seed=0)
    actions = itertools.cycle(list(np.random.default_rng(0).integers(env.action_space.n, size=10_007)))

    def play() -> int:
        for action in itertools.islice(actions, 1_000):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return 1_000

    return rate(play, seconds)


def vector(game: str, seconds: float, **options: Any) -> float:
    envs = gymnasium.make_vec(**options_of(game), num_envs=COUNT, **options)
    envs.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(envs.single_action_space.n, size=(1_009, COUNT)))
    return rate(lambda: len(envs.step(next(actions))[0]), seconds)


def griddly(python: Path, game: str, count: int, seconds: float) -> float:
    script = Path(__file__).with_name("environments_griddly.py")
    output = subprocess.run([python, script, game, str(count), str(seconds)], check=True, capture_output=True).stdout
    return float(output.split()[-1])


COLUMNS: dict[str, Callable[[str, float], float]] = {
    "256, following": lambda game, seconds: vector(game, seconds, **FOLLOWING),
    "256, pixels": vector,
    "256, symbolic": lambda game, seconds: vector(game, seconds, **SYMBOLIC),
    "One, symbolic": lambda game, seconds: single(game, seconds, **SYMBOLIC),
    "One, unwrapped": lambda game, seconds: single(game, seconds, wrapped=False, **SYMBOLIC),
    "One, pixels": single,
}
LEVEL_COLUMNS: dict[str, Callable[[str, float], float]] = {
    "Three levels": lambda game, seconds: vector(game, seconds, **FOLLOWING, **LEVELS),
    "`vary=20`": lambda game, seconds: vector(game, seconds, **FOLLOWING, **LEVELS, vary=20),
    "`vary=True`": lambda game, seconds: vector(game, seconds, **FOLLOWING, **LEVELS, vary=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", nargs="+", default=VGDL_GAMES, help="names or files (default: the ten)")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each figure (default: 1)")
    parser.add_argument("--levels", action="store_true", help="time several levels and variations instead")
    parser.add_argument("--griddly", type=Path, metavar="PYTHON", help="also time Griddly's games of the same names")
    arguments = parser.parse_args()
    columns = dict(LEVEL_COLUMNS if arguments.levels else COLUMNS)
    if arguments.griddly:
        columns["Griddly, 256"] = lambda game, seconds: griddly(arguments.griddly, game, COUNT, seconds)
        columns["Griddly, one"] = lambda game, seconds: griddly(arguments.griddly, game, 1, seconds)
    print(f"| Thousand steps a second | {' | '.join(columns)} |\n|---{'|---:' * len(columns)}|")
    rows = []
    for game in arguments.games:
        rows.append([measure(game, arguments.seconds) for measure in columns.values()])
        print(f"| {Path(game).stem} | {' | '.join(f'{each / 1000:,.0f}' for each in rows[-1])} |", flush=True)
    means = (statistics.geometric_mean(column) for column in zip(*rows, strict=True))
    print(f"| **Geometric mean** | {' | '.join(f'{each / 1000:,.0f}' for each in means)} |")


if __name__ == "__main__":
    main()
