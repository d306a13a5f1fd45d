"""How long the planner takes to start, and how well it keeps its time budget, on the bundled games."""

import argparse
import time

import numpy as np

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.engine.loading import VGDL_GAMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=120, help="the most moves to time on each level")
    parser.add_argument("--levels", type=int, nargs="+", default=[0, 2, 4])
    arguments = parser.parse_args()

    games = [load_game(name, level) for name in VGDL_GAMES for level in arguments.levels]
    starts, moves = [], []
    for game in (*games, load_game("rapid-roll-hard")):
        before = np.array(clocks())
        planner, state = make_controller("planner", game), game.start()
        starts.append(clocks() - before)
        planner.explain = True
        while state.status == "running" and state.tick < arguments.ticks:
            before = np.array(clocks())
            action = planner.decide(state).action
            moves.append(clocks() - before)
            state.step(action)

    print(f"{len(moves):,} moves at a budget of 40 ms; all times in ms")
    for name, start, move in zip(("wall", "CPU"), np.transpose(starts), np.transpose(moves), strict=True):
        print(
            f"{name:>4}: first start {start[0]:.0f}, later starts up to {start[1:].max():.0f}; moves: "
            f"mean {move.mean():.1f}, longest {move.max():.1f}, {np.mean(move < 50):.2%} under 50"
        )


def clocks() -> tuple[float, float]:
    return time.perf_counter() * 1000, time.thread_time() * 1000


if __name__ == "__main__":
    main()
