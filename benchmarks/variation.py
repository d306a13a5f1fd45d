"""What making a variation costs, beside loading the same level from its text.

    python benchmarks/variation.py

A figure is the mean CPU time over levels 0 to 2 of the ten games, with 40 seeds for each level.
"""

import statistics
import time

import reference

from rollscope.engine import Game, load_game, load_source, make_seeds
from rollscope.engine.loading import VGDL_GAMES

SEEDS = make_seeds(40, "variation benchmark")


def milliseconds(game: Game) -> tuple[float, float, float]:
    """For `varied`, `with_level` and `load_source`. A game's first variations count, though they cost the most."""
    times = [time.process_time()]
    sources = [game.varied(seed).source for seed in SEEDS]
    times.append(time.process_time())
    for source in sources:
        game.with_level(source.layout)
    times.append(time.process_time())
    for source in sources:
        load_source(source)
    times.append(time.process_time())
    varied, given, loaded = (1000 * (times[step + 1] - times[step]) / len(SEEDS) for step in range(3))
    return varied, given, loaded


def main() -> None:
    files: dict[str, list[str]] = {"Bundled": list(VGDL_GAMES)}
    if (reference.GVGAI / "games").is_dir():
        files["GVGAI's"] = [str(reference.official_file(name)) for name in VGDL_GAMES]
    load_game(VGDL_GAMES[0]).varied(0)  # loads the kernels
    print("| Games | `varied` | `with_level` | `load_source` |\n|---|---|---|---|")
    for label, names in files.items():
        rows = [milliseconds(load_game(name, level)) for name in names for level in range(3)]
        print(f"| {label} | {' | '.join(f'{statistics.mean(each):.2f} ms' for each in zip(*rows, strict=True))} |")


if __name__ == "__main__":
    main()
