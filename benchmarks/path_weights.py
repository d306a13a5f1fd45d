"""In how many games of survivezombies the weights of mcts-path say that honey attracts and zombies repel."""

import argparse

import numpy as np

from rollscope.controllers import make_controller
from rollscope.engine import load_game, make_seeds, play_episode

SIGNS = {"honey": 1, "zombie": -1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="survivezombies", help="its name, or the path of the official one")
    parser.add_argument("--games", type=int, default=20, help="they take the five levels in turn")
    parser.add_argument("--iterations", type=int, default=100)
    arguments = parser.parse_args()

    means, ends, shares = [], [], []
    for number, seed in enumerate(make_seeds(arguments.games, "path weights")):
        game = load_game(arguments.game, number % 5)
        agent = make_controller("mcts-path", game, seed, iterations=arguments.iterations)
        tables = [decision.weights for _, decision, _ in play_episode(game.start(seed), agent.decide)]
        signed = np.array(  # [moves, types, columns]: positive where a weight has the expected sign
            [
                [sign * table.values[table.rows.index(name)] for name, sign in SIGNS.items()]
                for table in tables
                if table and set(SIGNS) <= set(table.rows)
            ]
        )
        means.append((signed.mean(axis=0) > 0).all())
        ends.append((signed[-1] > 0).all())
        shares.append((signed > 0).all(axis=(1, 2)).mean())
    print(
        f"Both weights of both types have their sign: as means over the game in {sum(means)} of {len(means)} games, "
        f"at the last move in {sum(ends)}, and at {np.mean(shares):.0%} of all moves."
    )


if __name__ == "__main__":
    main()
