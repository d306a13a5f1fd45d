"""CPU time to save, open, seek, replay and export a recording, through the library and through the command.

    python benchmarks/recordings.py [--ticks N] [GAME ...]

The planner plays each game on a small budget. Times include those of child processes, such as ffmpeg.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.engine.recording import Recording, load_recording, save_recording
from rollscope.engine.recording.export import CaptionedFrames, export_video

GAMES = ("aliens", "survivezombies")
COLUMNS = ("Game", "Ticks", "Picture", "Save", "Open", "Seek", "`replay --verify`", "GIF", "MP4")


def cpu_s(work: Callable[[], object], repeats: int = 1) -> float:
    began = sum(os.times()[:4])
    for _ in range(repeats):
        work()
    return (sum(os.times()[:4]) - began) / repeats


def record(name: str, ticks: int) -> Recording:
    game = load_game(name)
    agent, recording = make_controller("planner", game, iterations=60), Recording(game, 1)
    state = recording.branch.state_at(0)
    while state.status == "running" and state.tick < ticks:
        state = recording.play(state.tick, agent.decide(state), "planner")
    return recording


def measure(name: str, ticks: int, folder: Path) -> list[str]:
    recording, path = record(name, ticks), folder / "game.rollscope"
    branch, command = recording.branch, [sys.executable, "-m", "rollscope.app", "replay", str(path), "--verify"]
    seeks = cpu_s(lambda: [(branch.state_at(tick), branch.decision_at(tick)) for tick in range(branch.ticks)], 5)
    cells = [Path(name).stem, str(branch.ticks), "{}×{}".format(*CaptionedFrames(branch).size)]
    cells.append(f"{1000 * cpu_s(lambda: save_recording(recording.snapshot(), path), 20):.0f} ms")
    cells.append(f"{1000 * cpu_s(lambda: load_recording(path), 3):.0f} ms")
    cells.append(f"{1000 * seeks / branch.ticks:.2f} ms")
    cells.append(f"{cpu_s(lambda: subprocess.run(command, check=True, capture_output=True)):.1f} s")
    for video in (folder / "game.gif", folder / "game.mp4"):
        cells.append(f"{cpu_s(lambda video=video: list(export_video(branch, video))):.2f} s")
        cells[-1] += f", {video.stat().st_size / 1e6:.1f} MB"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES, metavar="GAME")
    parser.add_argument("--ticks", type=int, default=300)
    arguments = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in arguments.games:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {' | '.join(measure(name, arguments.ticks, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
