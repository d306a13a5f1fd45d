"""CPU time of a review, until it says how the game was lost and until every move is graded.

    python benchmarks/review.py [--ticks N] [--effort X] [GAME:LEVEL ...]

Each game is played at random. The kernels are loaded beforehand.
"""

import argparse
import time

from rollscope.app.review import Reviewer, review_game
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.engine.recording import Branch, Recording
from rollscope.engine.seeds import nth_seed

CASES = ("frogs:0", "zelda:2", "chase:0", "survivezombies:0", "sokoban:0", "sokoban:2", "rapid-roll-easy:0")


def random_game(case: str, ticks: int) -> Branch:
    name, _, level = case.rpartition(":")
    game, seed = load_game(name, level), nth_seed(0, case)
    agent, recording = make_controller("random", game, seed=seed), Recording(game, seed)
    state = recording.branch.state_at(0)
    while state.status == "running" and state.tick < ticks:
        state = recording.play(state.tick, agent.decide(state), "random")
    return recording.branch


def measure(branch: Branch, effort: float) -> str:
    began, first = time.process_time(), "| "
    for review in (reviewer := Reviewer(branch, effort)):
        if review.turning_points and first == "| ":
            kind = "proved" if review.turning_points[0].is_proved else "estimate"
            first = f"{kind} | {time.process_time() - began:.2f} s"
    return f"{len(reviewer.review.moves)} | {first} | {time.process_time() - began:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="GAME:LEVEL")
    parser.add_argument("--ticks", type=int, default=300)
    parser.add_argument("--effort", type=float, default=1.0)
    arguments = parser.parse_args()
    print("| Game, level | Moves | Turning point | Found after | Whole review |\n" + "|---" * 5 + "|")
    for case in arguments.cases:
        review_game(random_game(case, 1), 0.01)
        print(f"| {case.replace(':', ', ')} | {measure(random_game(case, arguments.ticks), arguments.effort)} |")


if __name__ == "__main__":
    main()
