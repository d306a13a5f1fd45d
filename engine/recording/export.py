"""A branch as a video, a picture or a table. Frames are drawn one at a time and streamed to ffmpeg."""

import contextlib
import itertools
import os
import subprocess
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path, PureWindowsPath

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..drawing import Renderer
from ..errors import RollscopeError
from ..files import saving
from ..state import State
from ..tables import write_csv
from .branch import Branch

VIDEO_SUFFIXES = (".gif", ".mp4")

_CAPTION_PX = 28
_SECOND_SCORE_PX = 50
_PAPER, _INK = (16, 14, 24), (236, 236, 242)
_GIF_FPS = 50  # browsers slow down a GIF that is any faster
_PALETTE_FRAMES = 24


class CaptionedFrames:
    """Draws a branch's states, each over a line with its tick, score and player. Sides are even, as H.264 needs."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self._renderer = Renderer(branch.game)
        width, height = self._renderer.size
        self.size = (max(width + width % 2, 480 if branch.game.is_joint else 320), height + height % 2 + _CAPTION_PX)
        self._font = ImageFont.load_default(15)

    def draw(self, state: State) -> Image.Image:
        width, height = self.size
        frame = Image.new("RGB", self.size, _PAPER)
        frame.paste(Image.fromarray(self._renderer.draw(state)), ((width - self._renderer.size[0]) // 2, 0))
        sides = self._branch.sides
        players = (_player(side, state.tick) if state.status == "running" else side.status for side in sides)
        scores = (str(side.scores[state.tick]) for side in sides)
        facts = [f"Tick {state.tick}", f"Score {' : '.join(scores)}", " : ".join(players)]
        pen = ImageDraw.Draw(frame)
        for fact, left in zip(facts, (10, 105, 210 + _SECOND_SCORE_PX * (len(sides) - 1)), strict=True):
            pen.text((left, height - _CAPTION_PX // 2), " ".join(fact.split()), _INK, self._font, anchor="lm")
        return frame


def export_video(
    branch: Branch, path: str | os.PathLike[str], start: int = 0, end: int | None = None
) -> Generator[float, None, None]:
    """Write ticks `start` to `end` as a GIF or MP4 at the game's own pace, yielding the share that is done.

    Closing the generator cancels the export, and leaves any earlier file as it was.
    """
    path, end = Path(path), branch.ticks if end is None else end
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        raise RollscopeError(f"{path}: a video's name must end in .gif or .mp4.")
    branch.check_tick(start)
    branch.check_tick(end)
    if start > end:
        raise RollscopeError(f"The first tick to export ({start}) is after the last ({end}).")
    frames, fps = CaptionedFrames(branch), branch.game.ticks_per_second
    options = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*frames.size), "-r", str(fps), "-i", "-"]
    with saving(path) as temporary, tempfile.TemporaryDirectory() as folder:
        if path.suffix.lower() == ".gif":
            palette = Path(folder, "palette.png")
            _palette(branch, frames, start, end).save(palette)
            graph = f"[0]fps={min(fps, _GIF_FPS)}:eof_action=pass[v];[v][1]paletteuse=dither=none"
            options += ["-i", str(palette), "-lavfi", graph, "-final_delay", "150", "-f", "gif"]
        else:
            options += ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-pix_fmt", "yuv420p"]
            options += ["-movflags", "+faststart", "-f", "mp4"]
        with _ffmpeg([*options, f"file:{temporary}"]) as feed:
            for done, state in enumerate(branch.states(start, end)):
                yield done / (end + 1 - start)
                feed(frames.draw(state).tobytes())
    yield 1.0


def export_frame(branch: Branch, path: str | os.PathLike[str], tick: int) -> None:
    """Write the state at `tick` as a PNG."""
    with saving(Path(path)) as temporary:
        CaptionedFrames(branch).draw(branch.state_at(tick)).save(temporary, "PNG")


def export_moves(branch: Branch, path: str | os.PathLike[str]) -> None:
    """Write a CSV row for each move, and with two players one for each. A count that was not given is empty."""
    sides = branch.sides

    def rows() -> Iterator[tuple[object, ...]]:
        for tick, side in itertools.product(range(branch.ticks), sides):
            if move := side.decision_at(tick):
                counts = (move.iterations, move.simulated_ticks, move.depth, move.elapsed_ms)
                effort = (count or None for count in counts)
                player = [side.player] * branch.game.is_joint
                yield tick, *player, _player(side, tick), move.action, int(side.scores[tick + 1]), *effort

    header = ("controller", "action", "score_after", "iterations", "simulated_ticks", "depth", "elapsed_ms")
    write_csv(Path(path), ("tick", *["player"] * branch.game.is_joint, *header), rows())


def _player(branch: Branch, tick: int) -> str:
    """Who chose a move, without the folders of an agent's file."""
    return PureWindowsPath(branch.controller_at(tick) or "").name


def _palette(branch: Branch, frames: CaptionedFrames, start: int, end: int) -> Image.Image:
    """256 colours for the whole GIF, so that ffmpeg need not hold every frame and can store only what changes."""
    ticks = np.unique(np.linspace(start, end, _PALETTE_FRAMES).astype(int)).tolist()
    pictures = [frames.draw(branch.state_at(tick)) for tick in ticks]
    pictures += [Image.fromarray(item.image).convert("RGB") for item in Renderer(branch.game).legend()]
    counted = (picture.getcolors(picture.width * picture.height) or [] for picture in pictures)
    colors = np.array([sorted({color for counts in counted for _, color in counts})], np.uint8)
    chosen = Image.fromarray(colors).quantize(255, Image.Quantize.MAXCOVERAGE).getpalette() or []
    return Image.frombytes("RGB", (16, 16), bytes(chosen).ljust(768, b"\0"))


@contextlib.contextmanager
def _ffmpeg(options: list[str]) -> Iterator[Callable[[bytes], object]]:
    """Yield a function that feeds ffmpeg. `imageio_ffmpeg.write_frames` would not report that it failed."""
    try:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-loglevel", "error", *options]
    except RuntimeError:
        raise RollscopeError("Exporting a video needs ffmpeg. Install it, or reinstall imageio-ffmpeg.") from None
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert process.stdin is not None
        try:
            with contextlib.suppress(BrokenPipeError):  # its log says why
                yield process.stdin.write
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()
        if process.returncode:
            log.seek(0)
            raise RollscopeError(f"ffmpeg could not write the video: {log.read(1000).decode(errors='replace')}")
