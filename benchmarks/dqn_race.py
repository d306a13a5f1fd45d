"""Time to ten times random on hard Rapid Roll, start-up included, against Stable-Baselines3. `dqn.py race` runs it.

Each run is a child process, timed from before it starts. It prints "testing" before each test of its policy, and its
steps and mean score after it. After either line it waits for one from us, so that the tests stay off both its clocks.
"""

import json
import math
import os
import queue
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

from rollscope.engine.files import replacing

GOAL = 10 * 102.1  # ten times random play's score
SEEDS = range(3)
RIVAL_SETTINGS = range(6)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

Run = dict[str, float]


def time_run(script: str, arguments: list[object], stop_s: float) -> Run:
    """Until the first test that passes. The child inherits this process's cores and priority."""
    command = [sys.executable, str(Path(__file__).with_name(script)), *map(str, arguments)]
    lines: queue.Queue[str] = queue.Queue()
    began, untimed, best = time.perf_counter(), np.zeros(2), 0.0
    child = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD)

    def listen() -> None:
        for line in child.stdout:
            lines.put(line)
        lines.put("")

    def clocks() -> np.ndarray:
        """Wall and CPU seconds."""
        return np.array([time.perf_counter() - began, sum(child.cpu_times()[:2])]) - untimed

    threading.Thread(target=listen, daemon=True).start()
    try:
        while lines.get(timeout=max(0, stop_s - clocks()[0])):
            before = clocks()
            print(file=child.stdin, flush=True)
            steps, score = map(float, lines.get().split())
            if score >= GOAL:
                return {"wall_s": before[0], "cpu_s": before[1], "steps": steps, "score": score}
            untimed, best = untimed + clocks() - before, max(best, score)
            print(file=child.stdin, flush=True)
        raise RuntimeError(f"{script} ended early")
    except queue.Empty:
        return {"stopped_s": stop_s, "cpu_s": clocks()[1], "score": best}
    finally:
        child.kill()
        child.wait()


def time_entrant(setting: int | str, seed: int, stop_s: float) -> Run:
    """`setting` is one of Stable-Baselines3's, or our backend."""
    if isinstance(setting, int):
        return time_run("dqn_rival.py", [setting, seed], stop_s)
    with tempfile.TemporaryDirectory() as folder:
        return time_run("dqn_ours.py", [setting, seed, folder], stop_s)


def in_words(run: Run) -> str:
    if "stopped_s" in run:
        return f"more than {run['stopped_s']:g} s (CPU {run['cpu_s']:.1f} s, best score {run['score']:.0f})"
    return f"{run['wall_s']:.2f} s (CPU {run['cpu_s']:.2f} s, {run['steps']:,.0f} steps)"


def race(out: Path, stop_s: float) -> None:
    """Runs that `out` holds are not repeated, unless they were stopped sooner than `stop_s`."""
    results: dict[str, Run] = json.loads(out.read_text()) if out.exists() else {}
    entrants = {"ours": "auto", "ours in torch": "torch"} | {
        f"SB3 {setting}": setting for setting in reversed(RIVAL_SETTINGS)
    }
    time_entrant("auto", len(SEEDS), 600)  # compiles what is missing
    for seed in SEEDS:  # outermost, so that a change in the machine's speed falls on all alike
        for name, setting in entrants.items():
            key = f"{name}, seed {seed}"
            if key not in results or results[key].get("stopped_s", math.inf) < stop_s:
                results[key] = time_entrant(setting, seed, stop_s)
                with replacing(out) as temporary:
                    temporary.write_text(json.dumps(results, indent=1))
            print(f"{key}: {in_words(results[key])}", flush=True)
    medians = {
        name: statistics.median(results[f"{name}, seed {seed}"].get("wall_s", math.inf) for seed in SEEDS)
        for name in entrants
    }
    ours, rival = medians["ours"], min(medians[f"SB3 {setting}"] for setting in RIVAL_SETTINGS)
    bound, rival = ("more than ", stop_s) if math.isinf(rival) else ("", rival)
    print(f"Medians: ours {ours:.2f} s, SB3's best {bound}{rival:.2f} s, which is {bound}{rival / ours:.1f} times that")
