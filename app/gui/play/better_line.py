"""A review's better line on the board: dotted, from an arrowhead to a ring, unlike a controller's own line."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from ....engine import State

_BETTER, _EDGE = QColor("#5ff0c8"), QColor(8, 10, 16, 220)


def draw_better_line(painter: QPainter, state: State, path: np.ndarray) -> None:
    """Paint in the game's own pixels, which are those of `path`."""
    block, points = state.game.block, [QPointF(x, y) for x, y in path.tolist()]
    line, ends = QPainterPath(), QPainterPath()
    line.addPolygon(QPolygonF(points))
    ends.addEllipse(points[-1], *[block * (0.62 if points[-1] == points[0] else 0.3)] * 2)
    if (onward := next((point for point in points if point != points[0]), None)) is not None:
        step = QLineF(points[0], onward)
        step.setLength(block * 0.95)
        barbs = [step.p2() + QLineF.fromPolar(block * 0.32, step.angle() + turn).p2() for turn in (140, -140)]
        ends.addPolygon(QPolygonF([barbs[0], step.p2(), barbs[1]]))
    around = QPainterPath()  # all but the avatar, which the line would hide
    around.addRect(QRectF(0, 0, state.game.width * block, state.game.height * block))
    around.addEllipse(points[0], block * 0.48, block * 0.48)
    painter.save()
    painter.setClipPath(around, Qt.ClipOperation.IntersectClip)
    for shape, style in ((line, Qt.PenStyle.DotLine), (ends, Qt.PenStyle.SolidLine)):
        round_ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
        painter.strokePath(shape, QPen(_EDGE, block * 0.19, Qt.PenStyle.SolidLine, *round_ends))
        painter.strokePath(shape, QPen(_BETTER, block * 0.1, style, *round_ends))
    painter.restore()
