"""Writing one changing picture as a GIF or an MP4, a frame at a time.

Each writer yields a function to call for every frame, with the boxes in which the picture has changed.
"""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import GifImagePlugin, Image

from ..errors import RollscopeError
from .recoding import TRANSPARENT, update_indices, update_yuv

_KEEP_FRAME = 1  # a GIF's disposal method, under which the next frame is drawn over this one
# A game's frames differ little, so x264's search for motion would save few bytes, and its arithmetic coder saves many.
_H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-coder", "ac", "-qp", "21", "-movflags", "+faststart")


def palette_for(pictures: Iterable[Image.Image]) -> bytes:
    """256 colours as RGB bytes, which cover those of the pictures. The first is kept for TRANSPARENT."""
    counted = (picture.getcolors(picture.width * picture.height) or [] for picture in pictures)
    colors = np.array([sorted({color for counts in counted for _, color in counts})], np.uint8)
    chosen = Image.fromarray(colors).quantize(255, Image.Quantize.MAXCOVERAGE).getpalette() or []
    return (bytes(3) + bytes(chosen)).ljust(768, b"\0")[:768]


@contextlib.contextmanager
def gif_writer(
    path: Path, picture: np.ndarray, palette: bytes, durations_ms: Iterable[int]
) -> Iterator[Callable[[np.ndarray], None]]:
    """All frames share the palette, and each holds only the pixels that differ from the one before."""
    height, width = picture.shape[:2]
    shown, changes = np.zeros((2, height, width), np.uint8)
    colors, known, durations = np.frombuffer(palette, np.uint8), np.zeros(1 << 24, np.uint8), iter(durations_ms)

    def add_frame(boxes: np.ndarray) -> None:
        update_indices(shown, changes, picture, width, boxes, colors, known)
        rows, columns = (np.flatnonzero(changes.max(axis)).tolist() or [0] for axis in (1, 0))
        changed = changes[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        options = {"duration": next(durations), "transparency": TRANSPARENT, "disposal": _KEEP_FRAME}
        file.writelines(GifImagePlugin.getdata(Image.fromarray(changed), (columns[0], rows[0]), **options))
        changed[:] = TRANSPARENT

    screen = Image.new("P", (width, height))
    screen.putpalette(palette)
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0})[0])
        yield add_frame
        file.write(b";")  # the format's trailer


@contextlib.contextmanager
def mp4_writer(path: Path, picture: np.ndarray, fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    """The picture's sides must be even."""
    height, width = picture.shape[:2]
    planes = np.zeros(height * width * 3 // 2, np.uint8)

    def add_frame(boxes: np.ndarray) -> None:
        update_yuv(planes, picture, width, boxes)
        feed(planes.data)

    source = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", f"{width}x{height}", "-r", str(fps), "-i", "-"]
    with _ffmpeg([*source, *_H264, "-f", "mp4", f"file:{path}"]) as feed:
        yield add_frame


@contextlib.contextmanager
def _ffmpeg(options: list[str]) -> Iterator[Callable[[memoryview], object]]:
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
