"""Races against Stable-Baselines3, start-up included. `dqn.py race` and `dqn.py environment_race` run them.

Each run is a child process, timed from before it starts. It prints "testing" before each test of its policy, and its
steps and mean score after it. After either line it waits for one from us, so that the tests stay off both its clocks.
"""

import contextlib
import functools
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
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from rollscope.engine import load_game
from rollscope.engine.files import replacing

HARD = "rapid-roll-hard"
GOAL = 10 * 102.1  # ten times random play's score
SEEDS = range(3)
RIVAL_SETTINGS = range(6)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

Run = dict[str, float]


def tests_of(setting: int | str, seed: int, game: str, stop_s: float) -> Iterator[Run]:
    """Each test of one run, and then how it stood when it was stopped. It inherits this process's cores and priority.

    `setting` is one of Stable-Baselines3's, or our backend.
    """
    with tempfile.TemporaryDirectory() as folder:
        script, *rest = (
            ("dqn_rival.py", source_text(game)) if isinstance(setting, int) else ("dqn_ours.py", game, folder)
        )
        command = [sys.executable, str(Path(__file__).with_name(script)), str(setting), str(seed), *rest]
        yield from _listen_to(command, stop_s)


@functools.cache
def source_text(game: str) -> str:
    """From this the rival makes our game without starting an environment's process."""
    return json.dumps(vars(load_game(game).source))


def _listen_to(command: list[str], stop_s: float) -> Iterator[Run]:
    lines: queue.Queue[str] = queue.Queue()
    began, untimed = time.perf_counter(), np.zeros(2)
    child = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD)

    def listen() -> None:
        for line in child.stdout:
            lines.put(line)
        lines.put("")

    def clocks() -> np.ndarray:
        """Wall seconds, and CPU seconds with those of an environment's process."""
        cpu_s = sum(sum(process.cpu_times()[:2]) for process in (child, *child.children()))
        return np.array([time.perf_counter() - began, cpu_s]) - untimed

    threading.Thread(target=listen, daemon=True).start()
    try:
        while lines.get(timeout=max(0, stop_s - clocks()[0])):
            before = clocks()
            print(file=child.stdin, flush=True)
            steps, score = map(float, lines.get().split())
            yield {"wall_s": before[0], "cpu_s": before[1], "steps": steps, "score": score}
            untimed = untimed + clocks() - before
            print(file=child.stdin, flush=True)
        raise RuntimeError(f"{command[1]} ended early")
    except queue.Empty:
        yield {"stopped_s": stop_s, "cpu_s": clocks()[1], "score": 0.0}
    finally:
        child.kill()
        child.wait()


def time_entrant(setting: int | str, seed: int, stop_s: float) -> Run:
    """Until the first test that passes."""
    runs = []
    with contextlib.closing(tests_of(setting, seed, HARD, stop_s)) as tests:
        for run in tests:
            if run["score"] >= GOAL:
                return run
            runs.append(run)
    return runs[-1] | {"score": max(run["score"] for run in runs)}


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


def score_race(game: str, settings: list[int], seeds: list[int], cpu_s: float) -> None:
    """Each of the rival's runs gets `cpu_s`. Ours is then timed to the best score of any with the same seed."""

    def tests(setting: int | str, seed: int, goal: float = math.inf) -> list[Run]:
        runs = []
        with contextlib.closing(tests_of(setting, seed, game, 100 * cpu_s)) as every:
            while not runs or (runs[-1]["cpu_s"] < cpu_s and runs[-1]["score"] <= goal):
                runs.append(next(every))
        return runs

    for seed in seeds:
        best = {setting: max(tests(setting, seed), key=lambda run: run["score"]) for setting in settings}
        for setting, run in best.items():
            print(f"SB3 {setting}, seed {seed}: its best is {run['score']:.1f}, after {in_words(run)}", flush=True)
        rival = max(best.values(), key=lambda run: run["score"])
        ours = tests("auto", seed, rival["score"])[-1]
        verdict = "passes it with" if ours["score"] > rival["score"] else "does not pass it, and ends at"
        wall, cpu = (ours[clock] / rival[clock] for clock in ("wall_s", "cpu_s"))
        print(f"Ours, seed {seed}: {verdict} {ours['score']:.1f}, after {in_words(ours)}")
        print(f"  That is {wall:.2f} of its time, and {cpu:.2f} of its CPU time.", flush=True)
