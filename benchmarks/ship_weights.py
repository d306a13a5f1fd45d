"""Train the DQN weights that ship for the bundled VGDL games, and print their wins. See docs/dqn.md.

A run that was stopped goes on from its last save in --runs, and a finished one is only copied again.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from dqn import play_randomly

from rollscope.controllers.dqn import shipped_file
from rollscope.controllers.teachers import make_teacher
from rollscope.engine import Game, load_game
from rollscope.engine.loading import VGDL_GAMES
from rollscope.engine.seeds import make_seeds
from rollscope.learners.dqn import DqnTrainer, Policy, play_games
from rollscope.learners.dqn.policy import WEIGHTS_FORMAT
from rollscope.learners.run_files import WEIGHTS, newest
from rollscope.learners.tensor_files import read_tensors, write_tensors

LEVELS, TRAINED = range(5), 3  # the levels after the first three are test levels
GAMES_A_LEVEL = 20


def open_run(name: str, folder: Path) -> DqnTrainer:
    levels = [load_game(name, level) for level in LEVELS]
    game, teacher = levels[0], make_teacher("planner", levels[0])
    if (folder / DqnTrainer.run_file).is_file():
        return DqnTrainer.resume(folder, game, levels=levels[:TRAINED], teacher=teacher)
    settings = DqnTrainer.preset(game, threads=1)
    return DqnTrainer(game, settings, 0, folder, levels=levels[:TRAINED], test_levels=levels[TRAINED:], teacher=teacher)


def train_and_ship(name: str, steps: int, folder: Path) -> None:
    """Training keeps 32-bit floats. With 16-bit ones, which load as any others do, the ten files fit in 10 MB."""
    with open_run(name, folder) as trainer:
        for work in (trainer.run(steps), trainer.conclude()):
            for _ in work:
                pass
    arrays, facts = read_tensors(newest(folder / WEIGHTS), WEIGHTS_FORMAT, trainer.game)
    halved = {layer: array.astype(np.float16) for layer, array in arrays.items()}
    write_tensors(shipped_file(name), WEIGHTS_FORMAT, trainer.game, halved, facts)
    kept = f"kept the weights of step {trainer.kept_steps:,}"
    print(f"{name}: {trainer.steps:,} steps in {trainer.seconds:.0f} s; {kept}", file=sys.stderr, flush=True)


def wins_on(level: Game) -> tuple[int, int]:
    """Of the shipped weights, and of random play."""
    seeds = make_seeds(GAMES_A_LEVEL, f"test {level.name} {level.level}")
    policy = Policy.load(shipped_file(level.name), level)
    return play_games(level, policy, seeds).wins.sum(), sum(play_randomly(level, s).status == "win" for s in seeds)


def print_table(names: list[str]) -> None:
    headings = [f"Level {level}" + " (unseen)" * (level >= TRAINED) for level in LEVELS]
    print(f"Wins in {GAMES_A_LEVEL} games, with random play's in brackets.\n")
    print(f"| Game | {' | '.join(headings)} | MB |\n{'|---' * (len(headings) + 2)}|")
    wins = np.array([[wins_on(load_game(name, level)) for level in LEVELS] for name in names])  # [game, level, player]
    sizes = [shipped_file(name).stat().st_size / 1e6 for name in names]
    for name, row, size in zip(names, wins, sizes, strict=True):
        print(f"| {name} | {' | '.join(f'{dqn} ({random})' for dqn, random in row)} | {size:.2f} |")
    shares = " | ".join(f"{dqn:.0%} ({random:.0%})" for dqn, random in wins.mean(axis=0) / GAMES_A_LEVEL)
    print(f"| All | {shares} | {sum(sizes):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=VGDL_GAMES, default=VGDL_GAMES, metavar="GAME")
    parser.add_argument("--steps", type=int, help="for each game; without it, only the table is printed")
    parser.add_argument("--runs", type=Path, default=Path("build/shipped-runs"), help="the folder for the runs")
    arguments = parser.parse_args()
    for name in arguments.games if arguments.steps else ():
        train_and_ship(name, arguments.steps, arguments.runs / name)
    if missing := [name for name in arguments.games if not shipped_file(name).is_file()]:
        parser.error(f"no weights ship for {', '.join(missing)}; give --steps to train them")
    print_table(arguments.games)


if __name__ == "__main__":
    main()
