"""FVI against its targets: fresh default runs and the shipped weights, on seeds that training never saw.

python benchmarks/fvi.py [--runs N] [--games N]
"""

import argparse
import time

from rapid_roll import play

from rollscope.engine import Game, load_game
from rollscope.engine.seeds import make_seeds
from rollscope.learners.fvi import FviSettings, FviTrainer, Weights, play_games
from rollscope.learners.fvi.weights import shipped_weights

TARGETS = {"rapid-roll-easy": 3.5, "rapid-roll-hard": 5.0}  # times random play's score
RANDOM_GAMES = 2000


def judge(game: Game, weights: Weights, games: int, random_score: float) -> str:
    results = play_games(game, weights, make_seeds(games, "test"))
    score = results.scores.mean()
    return f"score {score:,.0f}, {score / random_score:.0f} times random, cap in {results.wins.sum()} of {games}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--games", type=int, default=100)
    arguments = parser.parse_args()
    for name, target in TARGETS.items():
        game = load_game(name)
        baseline = sum(play(game, "random", seed).score for seed in make_seeds(RANDOM_GAMES, "test")) / RANDOM_GAMES
        print(f"{name}: random scores {baseline:.1f}; the target is {target} times that within a minute")
        for seed in range(1, arguments.runs + 1):
            began = time.perf_counter()
            trainer = FviTrainer(game, FviSettings(), seed)
            for _ in trainer.run():
                pass
            seconds = time.perf_counter() - began
            print(f"  seed {seed}, {seconds:.1f} s: {judge(game, trainer.best_weights, arguments.games, baseline)}")
        print(f"  shipped: {judge(game, Weights.load(shipped_weights(game), game), arguments.games, baseline)}")


if __name__ == "__main__":
    main()
