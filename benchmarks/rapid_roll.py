"""Rapid Roll's difficulty: random play against the poster's scores, and the scripted player at several reaction times.

python benchmarks/rapid_roll.py [--random-games N] [--scripted-games N]
"""

import argparse
import statistics
from typing import Any

from rollscope.controllers import make_controller
from rollscope.engine import Game, State, load_game
from rollscope.engine.seeds import make_seeds

POSTER_RANDOM = {"rapid-roll-easy": 163.7, "rapid-roll-hard": 102.1}


def play(game: Game, controller: str, seed: int, **settings: Any) -> State:
    state, player = game.start(seed), make_controller(controller, game, seed, **settings)
    while state.status == "running":
        state.step(player.decide(state).action)
    return state


def describe(ends: list[State]) -> str:
    scores = [state.score for state in ends]
    error = statistics.stdev(scores) / len(scores) ** 0.5
    seconds = statistics.mean(state.tick for state in ends) / ends[0].game.ticks_per_second
    wins = sum(state.status == "win" for state in ends)
    return f"score {statistics.mean(scores):,.1f} ± {error:.1f}, {seconds:.1f} s, cap in {wins} of {len(ends):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random-games", type=int, default=10_000)
    parser.add_argument("--scripted-games", type=int, default=20)
    parser.add_argument("--reaction-ticks", type=int, nargs="*", default=[0, 4, 6])
    arguments = parser.parse_args()
    for name, poster in POSTER_RANDOM.items():
        game = load_game(name)
        ends = [play(game, "random", seed) for seed in make_seeds(arguments.random_games, "test")]
        difference = statistics.mean(state.score for state in ends) / poster - 1
        print(f"{name}\n  random: {describe(ends)}; {difference:+.1%} on the poster's {poster}", flush=True)
        for ticks in arguments.reaction_ticks:
            ends = [
                play(game, "scripted", seed, reaction_ticks=ticks)
                for seed in make_seeds(arguments.scripted_games, "test")
            ]
            print(f"  scripted, {ticks} ticks late: {describe(ends)}", flush=True)


if __name__ == "__main__":
    main()
