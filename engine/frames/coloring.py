"""Frames in RGB, as `Camera.picture` gives them."""

import numpy as np

from ..kernels import Span, copy, entry, part, u8
from ..model import Model
from .camera import Camera
from .painting import Painter


class ColorPainter(Painter):
    inner: Painter
    inks: Span[u8]  # its frame
    colors: Span[u8]  # [ink, 4]: RGB and a spare byte


def color_painter(camera: Camera, inner: Painter) -> Painter:
    """`inner` paints the camera's inks."""
    colors = np.zeros((len(camera.palette), 4), np.uint8)
    colors[:, :3] = camera.palette.colors
    return ColorPainter(paint=paint_colors, inner=inner, inks=np.empty(camera.shape, np.uint8), colors=colors)


@entry
def paint_colors(painter: ColorPainter, model: Model, frame: Span[u8]) -> None:
    inks, colors, last = painter.inks, painter.colors, len(painter.inks) - 1
    painter.inner.paint(painter.inner, model, inks)
    for pixel in range(last):  # four bytes are one instruction, and the next pixel overwrites the fourth
        copy(part(frame, 3 * pixel, 4), part(colors, 4 * inks[pixel], 4))
    copy(part(frame, 3 * last, 3), part(colors, 4 * inks[last], 3))
