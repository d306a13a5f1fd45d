"""Search iterations in 40 ms against GVGAI's bare rollouts, the gain of a second thread and the cost of explaining.

    python benchmarks/search.py
    python benchmarks/search.py painter solarfox --levels 0 3    only `mcts`, on any official games

The position is level 0 of each official game after 20 NIL ticks. A figure is the best of several whole moves, with
Python's share, learning and the decision included. The reference's side is recorded, and scaled by a yardstick.
Only the gain of two threads is in wall time. It needs two idle cores, and reads 1.00 if the threads share one.
For named games GVGAI's rollouts are a tenth of its recorded ticks, which are those of level 0 whatever ours is.
"""

import argparse
import math
import time
from collections.abc import Callable
from statistics import geometric_mean

import reference

from rollscope.controllers import make_controller
from rollscope.engine import State, load_game

CONTROLLERS = ("mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q")
BUDGET_S = 0.040
RUNS, SETTLING_RUNS = 7, 5
ROLLOUT_TICKS = 10


def position(name: str, level: int = 0) -> State:
    game = load_game(reference.official_file(name), level)
    state = game.start(0)
    for _ in range(20):
        state.step("NIL")
    return state if state.status == "running" else game.start(0)


def iterations_in_budget(
    state: State, name: str, clock: Callable[[], float], warm_up: float = 0.1, **settings: int
) -> float:
    """One move of a new controller, scaled to exactly the budget by `clock`."""
    agent = make_controller(name, state.game, budget_ms=BUDGET_S * 1000, **settings)
    agent.analyse(state, effort=warm_up)  # starts its threads, and touches that share of its memory
    began = clock()
    iterations = agent.decide(state).iterations
    elapsed = clock() - began
    agent.close()
    return iterations * BUDGET_S / elapsed


def best_rates(state: State) -> list[float]:
    """For each controller, in CPU time."""
    runs = [[iterations_in_budget(state, name, time.process_time) for name in CONTROLLERS] for _ in range(RUNS)]
    return [max(rates) for rates in zip(*runs, strict=True)]


def settled_rate(state: State) -> float:
    """Of a second move of `mcts`. Each is as long as the last run says fits, so other work cannot cut it short."""
    rates = [1000.0]
    for _ in range(SETTLING_RUNS + RUNS):
        rates.append(iterations_in_budget(state, "mcts", time.process_time, 1.0, iterations=int(rates[-1]) + 1))
    return max(rates[-RUNS:])


def thread_gain(state: State) -> float:
    """In wall time, so it needs two idle cores."""
    runs = [
        [iterations_in_budget(state, "mcts", time.perf_counter, threads=threads) for threads in (1, 2)]
        for _ in range(RUNS)
    ]
    one, two = (max(rates) for rates in zip(*runs, strict=True))
    return two / one


def explaining_cost(state: State, iterations: int) -> float:
    """The ratio of CPU times for the very same search, with and without trails and all else that explains it."""
    agent = make_controller("mcts", state.game, iterations=iterations)
    best = [math.inf, math.inf]
    for explain in (False, True) * RUNS:
        agent.explain = explain
        began = time.process_time()
        agent.analyse(state)
        best[explain] = min(best[explain], time.process_time() - began)
    return best[True] / best[False]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def speed(rate: float, rollouts: float) -> str:
    return f"{rate:,.0f} ({rate / rollouts:.1f}×)"


def print_figures(label: str, rollouts: float, *figures: float) -> None:
    *rates, gain, cost = figures
    speeds = [speed(rate, rollouts) for rate in rates]
    print_row(label, f"{rollouts:.0f}", *speeds, f"{gain:.2f}×", f"{cost - 1:+.1%}")


def print_named(names: list[str], levels: list[int], scale: float) -> None:
    print_row("Game", "GVGAI's rollouts", *(f"`mcts`, level {level}" for level in levels))
    print_row("---", *["---:"] * (len(levels) + 1))
    for name in names:
        estimate = reference.ticks_per_second()[name] * BUDGET_S / ROLLOUT_TICKS
        rollouts = reference.rollouts_in_40_ms().get(name, estimate) * scale
        rates = [settled_rate(position(name, level)) for level in levels]
        print_row(name, f"{rollouts:.0f}", *(speed(rate, rollouts) for rate in rates))


def print_ten(scale: float) -> None:
    print_row("Game", "GVGAI's rollouts", *(f"`{name}`" for name in CONTROLLERS), "Two threads", "Explaining")
    print_row("---", *["---:"] * (len(CONTROLLERS) + 3))
    rows = []
    for name, recorded in reference.rollouts_in_40_ms().items():
        state = position(name)
        rates = best_rates(state)
        rollouts = recorded * scale
        rows.append([rollouts, *rates, thread_gain(state), explaining_cost(state, int(rates[0]) + 1)])
        print_figures(name, *rows[-1])
    print_figures("**geometric mean**", *map(geometric_mean, zip(*rows, strict=True)))


def main() -> None:
    reference.require_gvgai()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", nargs="*", help="official one-player games, in place of the ten")
    parser.add_argument("--levels", nargs="+", type=int, choices=range(5), default=[0], help="of the named games")
    options = parser.parse_args()
    if unknown := sorted(set(options.games) - reference.ticks_per_second().keys()):
        parser.error(f"GVGAI's speed is not recorded for {', '.join(unknown)}")
    yardstick = reference.yardstick_s()
    print(f"Iterations in 40 ms. Yardstick: {yardstick:.2f} s here, {reference.RECORDED_YARDSTICK_S} s for GVGAI.\n")
    if options.games:
        print_named(options.games, options.levels, reference.RECORDED_YARDSTICK_S / yardstick)
    else:
        print_ten(reference.RECORDED_YARDSTICK_S / yardstick)


if __name__ == "__main__":
    main()
