"""How `rollscope eval` scales. Each part takes under a minute on a quiet machine.

python benchmarks/experiments.py speed-up    the same episodes with one job and with two
python benchmarks/experiments.py memory      the coordinator's memory through 100,000 episodes
"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from rollscope.app.commands.compile import compile_with_progress
from rollscope.app.experiments import ExperimentResults, LocalPool, Request, parse_choice, prepare, run
from rollscope.app.experiments.cluster import open_pool
from rollscope.app.experiments.report import make_report
from rollscope.app.experiments.request import Conditions

EPISODES = 100_000
BRIEF_GAME = """BasicGame
    SpriteSet
        avatar > MovingAvatar
    InteractionSet
        avatar EOS > stepBack
    TerminationSet
        Timeout limit=4 win=True
"""


def speed_up(repeats: int) -> None:
    """Timed from before the workers start until the rows are written."""
    request = Request(("missilecommand",), (parse_choice("mcts"),), conditions=Conditions(repeats, iterations=300))
    prepare(request).try_controllers()
    seconds, rows = {}, {}
    for jobs in (1, 2):
        with (
            tempfile.TemporaryDirectory() as name,
            ExperimentResults.claim(Path(name), prepare(request), request) as results,
        ):
            began = time.perf_counter()
            for _ in run(results, LocalPool(jobs)):
                pass
            seconds[jobs], rows[jobs] = time.perf_counter() - began, Path(name, "episodes.csv").read_bytes()
        print(f"{jobs} job{'s' * (jobs > 1)}: {repeats:,} episodes in {seconds[jobs]:.1f} s")
    print(f"Speed-up: {seconds[1] / seconds[2]:.2f} (target 1.8). Identical rows: {rows[1] == rows[2]}")


def memory(folder: Path, scheduler: str | None) -> None:
    """The game is five ticks long, so that the coordinator has as much to do as it can."""
    (folder / "brief.txt").write_text(BRIEF_GAME, encoding="utf-8")
    (folder / "brief_lvl0.txt").write_text("A", encoding="utf-8")
    conditions = Conditions(EPISODES, iterations=1)
    request = Request((str(folder / "brief.txt"),), (parse_choice("random"),), conditions=conditions)
    process, marks, began = psutil.Process(), [1_000, 10_000, 25_000, 50_000, 75_000, EPISODES], time.perf_counter()

    def note(moment: str) -> None:
        print(f"{moment:>22}: {process.memory_info().rss / 1e6:6.1f} MB at {time.perf_counter() - began:5.1f} s")

    with (
        open_pool(None, scheduler) as pool,
        ExperimentResults.claim(folder, prepare(request), request) as results,
    ):
        for progress in run(results, pool):
            if marks and progress.done >= marks[0]:
                note(f"{marks.pop(0):,} episodes")
        make_report(results)
        note("sorted and summed up")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("speed-up", "memory"))
    parser.add_argument("--repeats", type=int, default=400, help="speed-up: how many episodes")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="memory: play on this Dask cluster")
    arguments = parser.parse_args()
    compile_with_progress()
    if arguments.part == "speed-up":
        speed_up(arguments.repeats)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            memory(Path(scratch), arguments.scheduler)
