"""A branch as a video, a picture or a table."""

import itertools
import math
import os
from collections.abc import Generator, Iterator
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..drawing import Renderer
from ..drawing.animation import Animation
from ..drawing.videos import gif_writer, mp4_writer, palette_for
from ..errors import RollscopeError
from ..files import saving
from ..state import State, as_score
from ..tables import write_csv
from .branch import Branch

VIDEO_SUFFIXES = (".gif", ".mp4")

_CAPTION_PX = 28
_SECOND_SCORE_PX = 50
_PAPER, _INK = (16, 14, 24), (236, 236, 242)
_GIF_FPS = 50  # browsers slow down a GIF that is any faster
_GIF_LAST_FRAME_MS = 1500
_PALETTE_FRAMES = 12


class CaptionedFrames:
    """Draws a branch's states, each over a line with its tick, score and player. Sides are even, as H.264 needs."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self.renderer = Renderer(branch.game)
        width, height = self.renderer.size
        self.size = (max(width + width % 2, 480 if branch.game.is_joint else 320), height + height % 2 + _CAPTION_PX)
        self.picture = np.array(Image.new("RGB", self.size, _PAPER))  # of the state that was last shown
        self._left = (self.size[0] - width) // 2
        self._animation = Animation(self.renderer, self.picture[:height, self._left : self._left + width])
        self._font = ImageFont.load_default(15)
        self._facts = ["", "", ""]

    def draw(self, state: State) -> Image.Image:
        self.show(state)
        return Image.fromarray(self.picture)

    def show(self, state: State) -> np.ndarray:
        """Bring `picture` up to date, and return the boxes that may have changed: [n, left top right bottom]."""
        boxes = [self._animation.show(state) + np.array([self._left, 0, self._left, 0])]
        sides = self._branch.sides
        players = (_player(side, state.tick) if state.status == "running" else side.status for side in sides)
        scores = (str(side.scores[state.tick]) for side in sides)
        facts = [f"Tick {state.tick}", f"Score {' : '.join(scores)}", " : ".join(players)]
        lefts = (10, 105, 210 + _SECOND_SCORE_PX * (len(sides) - 1))
        height, edges = self.size[1], itertools.pairwise((*lefts, self.size[0]))
        for fact, before, (left, right) in zip(facts, self._facts, edges, strict=True):
            if fact != before:
                label = Image.new("RGB", (right - left, _CAPTION_PX), _PAPER)
                ImageDraw.Draw(label).text((0, _CAPTION_PX // 2), " ".join(fact.split()), _INK, self._font, anchor="lm")
                self.picture[-_CAPTION_PX:, left:right] = label
                boxes.append(np.array([[left, height - _CAPTION_PX, right, height]]))
        self._facts = facts
        return np.concatenate(boxes)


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
    with saving(path) as temporary:
        if path.suffix.lower() == ".gif":
            durations_ms = _gif_durations_ms(start, end, fps)
            writer = gif_writer(temporary, frames.picture, _palette(branch, frames, start, end), durations_ms.values())
            ticks = durations_ms.keys()
        else:
            writer, ticks = mp4_writer(temporary, frames.picture, fps), range(start, end + 1)
        with writer as add_frame:
            for done, state in enumerate(branch.states(start, end)):
                yield done / (end + 1 - start)
                if state.tick in ticks:
                    boxes = frames.show(state)
                    add_frame(boxes if done else np.array([[0, 0, *frames.size]]))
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
                yield tick, *player, _player(side, tick), move.action, as_score(side.scores[tick + 1]), *effort

    header = ("controller", "action", "score_after", "iterations", "simulated_ticks", "depth", "elapsed_ms")
    write_csv(Path(path), ("tick", *["player"] * branch.game.is_joint, *header), rows())


def _player(branch: Branch, tick: int) -> str:
    """Who chose a move, without the folders of an agent's file."""
    return PureWindowsPath(branch.controller_at(tick) or "").name


def _gif_durations_ms(start: int, end: int, fps: float) -> dict[int, int]:
    """For each tick that a GIF shows. It counts in hundredths of a second, so they vary to keep the game's pace."""
    ticks = [*range(start, end, math.ceil(fps / _GIF_FPS)), end]
    times = [10 * round((tick - start) * 100 / fps) for tick in ticks]
    durations = [max(later - time, 1000 // _GIF_FPS) for time, later in itertools.pairwise(times)]
    return dict(zip(ticks, [*durations, _GIF_LAST_FRAME_MS], strict=True))


def _palette(branch: Branch, frames: CaptionedFrames, start: int, end: int) -> bytes:
    """One for the whole GIF, from a few of its frames and the pictures of all types."""
    ticks = np.unique(np.linspace(start, end, _PALETTE_FRAMES).astype(int)).tolist()
    icons = (Image.fromarray(item.image).convert("RGB") for item in frames.renderer.legend())
    return palette_for(itertools.chain((frames.draw(branch.state_at(tick)) for tick in ticks), icons))
