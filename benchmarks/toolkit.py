"""What each private interface in `engine/kernels/internals.py` buys against plain numba.

    python benchmarks/toolkit.py

Each variant replaces one of them by the public way, in a process of its own with an empty cache. It gives the CPU time
to compile `mcts` on a VGDL game, the time to get ready again in a second process, and the time of a search.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from statistics import geometric_mean
from typing import Any

import numba

VARIANTS = ("as it is", "njit", "no cache", "objmode clock")


def apply(variant: str) -> None:
    from rollscope.engine import kernels
    from rollscope.engine.kernels import cache

    if variant == "njit":

        def njit(function: Any, arguments: Any, result: Any, is_entry: bool, *labels: Any) -> Any:
            dispatcher = numba.njit(result(*arguments), nogil=is_entry, error_model="numpy", _nrt=False)(function)
            return dispatcher.overloads[arguments]

        kernels.jit.compile_function = njit
        kernels.lowering.checks_in = lambda builder: kernels.internals.Checks.NONE
    elif variant == "no cache":
        cache.fetch = lambda function, compile_it: compile_it()
    elif variant == "objmode clock":

        @numba.njit(numba.int64())
        def clock_ns() -> int:
            with numba.objmode(now="int64"):
                now = time.perf_counter_ns()
            return now

        kernels.clock_ns = clock_ns
        cache.fetch = lambda function, compile_it: compile_it()  # such code cannot be stored


def measure(variant: str) -> None:
    apply(variant)
    from rollscope.controllers import make_controller
    from rollscope.engine import load_game
    from rollscope.engine.loading import VGDL_GAMES

    began = time.process_time()
    make_controller("mcts", load_game("zelda"))
    ready_s, times = time.process_time() - began, []
    for game in map(load_game, VGDL_GAMES):
        agent, state, best = make_controller("mcts", game, iterations=2000), game.start(), math.inf
        for _ in range(15):
            began = time.process_time()
            agent.analyse(state)
            best = min(best, time.process_time() - began)
        times.append(best)
    print(ready_s, geometric_mean(times) * 1000)


def main() -> None:
    print("| Variant | Compile, s | Ready again, s | 2,000 iterations, ms |\n|---|---:|---:|---:|")
    for variant in sys.argv[1:] or VARIANTS:
        with tempfile.TemporaryDirectory() as folder:
            command, environment = (
                [sys.executable, __file__, "--measure", variant],
                os.environ | {"ROLLSCOPE_CACHE": folder},
            )
            runs = [
                subprocess.check_output(command, env=environment).split() for _ in range(1 + (variant in VARIANTS[:2]))
            ]
        compile_s, again_s, search_ms = float(runs[0][0]), float(runs[-1][0]), min(float(run[1]) for run in runs)
        print(f"| {variant} | {compile_s:.1f} | {again_s:.2f} | {search_ms:.2f} |", flush=True)


if __name__ == "__main__":
    measure(sys.argv[2]) if sys.argv[1:2] == ["--measure"] else main()
