"""Search iterations in 40 ms against GVGAI's bare rollouts, the gain of a second thread and the cost of explaining.

    python benchmarks/search.py

The position is level 0 of each official game after 20 NIL ticks. A figure is the best of several whole moves, with
Python's share, learning and the decision included. The reference's side is recorded, and scaled by a yardstick.
Only the gain of two threads is in wall time. It needs two idle cores, and reads 1.00 if the threads share one.
"""

import math
import time
from collections.abc import Callable
from statistics import geometric_mean

import reference

from rollscope.controllers import make_controller
from rollscope.engine import State, load_game

CONTROLLERS = ("mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q")
BUDGET_S = 0.040
RUNS = 7


def position(name: str) -> State:
    state = load_game(reference.official_file(name)).start(0)
    for _ in range(20):
        state.step("NIL")
    return state


def iterations_in_budget(state: State, name: str, clock: Callable[[], float], threads: int = 1) -> float:
    """One move of a new controller, scaled to exactly the budget by `clock`."""
    agent = make_controller(name, state.game, budget_ms=BUDGET_S * 1000, threads=threads)
    agent.analyse(state, effort=0.1)  # starts its threads
    began = clock()
    iterations = agent.decide(state).iterations
    elapsed = clock() - began
    agent.close()
    return iterations * BUDGET_S / elapsed


def best_rates(state: State) -> list[float]:
    """For each controller, in CPU time."""
    runs = [[iterations_in_budget(state, name, time.process_time) for name in CONTROLLERS] for _ in range(RUNS)]
    return [max(rates) for rates in zip(*runs, strict=True)]


def thread_gain(state: State) -> float:
    """In wall time, so it needs two idle cores."""
    runs = [
        [iterations_in_budget(state, "mcts", time.perf_counter, threads) for threads in (1, 2)] for _ in range(RUNS)
    ]
    one, two = (max(rates) for rates in zip(*runs, strict=True))
    return two / one


def explaining_cost(state: State, iterations: int) -> float:
    """The ratio of CPU times for the very same search, with and without trails."""
    agent = make_controller("mcts", state.game, iterations=iterations)
    best = [math.inf, math.inf]
    for explain in (False, True) * 3 * RUNS:
        agent.explain = explain
        began = time.process_time()
        agent.analyse(state)
        best[explain] = min(best[explain], time.process_time() - began)
    return best[True] / best[False]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_figures(label: str, rollouts: float, *figures: float) -> None:
    *rates, gain, cost = figures
    speeds = [f"{rate:,.0f} ({rate / rollouts:.1f}×)" for rate in rates]
    print_row(label, f"{rollouts:.0f}", *speeds, f"{gain:.2f}×", f"{cost - 1:+.1%}")


def main() -> None:
    reference.require_gvgai()
    yardstick = reference.yardstick_s()
    print(f"Iterations in 40 ms. Yardstick: {yardstick:.2f} s here, {reference.RECORDED_YARDSTICK_S} s for GVGAI.\n")
    print_row("Game", "GVGAI's rollouts", *(f"`{name}`" for name in CONTROLLERS), "Two threads", "Explaining")
    print_row("---", *["---:"] * (len(CONTROLLERS) + 3))
    rows = []
    for name, recorded in reference.rollouts_in_40_ms().items():
        state = position(name)
        rates = best_rates(state)
        rollouts = recorded * reference.RECORDED_YARDSTICK_S / yardstick
        rows.append([rollouts, *rates, thread_gain(state), explaining_cost(state, int(rates[0] / 4) + 1)])
        print_figures(name, *rows[-1])
    print_figures("**geometric mean**", *map(geometric_mean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
