"""The shapes that are drawn over a game. Each has a dark edge, so that it shows on any ground."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from ..icons import DEGREES

OUTLINE, WHITE = QColor(8, 10, 16, 220), QColor("#ffffff")
VISIT, DEATH, LINE = QColor(110, 205, 255), QColor("#ff8f66"), QColor("#ffd84d")
POLICY, SAMPLE = QColor("#9dffc8"), QColor("#e2c4ff")

_LEAST_PROBABILITY = 0.08  # that gets an arrow
_FULL_PROBABILITY = 0.55  # at which it reaches the edge of its cell; a likelier one grows at its tail


def stroke(painter: QPainter, path: QPainterPath, color: QColor, width: float, *, dashed: bool = False) -> None:
    for ink, breadth in ((OUTLINE, width * 1.9), (color, width)):
        pen = QPen(ink, breadth, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
        if dashed and ink is color:
            pen.setDashPattern([1.2, 2.2])
        painter.strokePath(path, pen)


def line_through(points: Iterable[QPointF], end_reach: float = 0.0) -> QPainterPath:
    """With a small square at its end."""
    path, polygon = QPainterPath(), QPolygonF(list(points))
    path.addPolygon(polygon)
    if end_reach and not polygon.isEmpty():
        path.addRect(_square(polygon.last(), end_reach))
    return path


def ring(centre: QPointF, radius: float) -> QPainterPath:
    path = QPainterPath()
    path.addEllipse(centre, radius, radius)
    return path


def cross(centre: QPointF, reach: float) -> QPainterPath:
    path = QPainterPath()
    for slope in (reach, -reach):
        path.moveTo(centre - QPointF(reach, slope))
        path.lineTo(centre + QPointF(reach, slope))
    return path


def facing(action: str, centre: QPointF, block: float) -> QTransform:
    """From a frame in cells, whose x axis points the way of this move."""
    return QTransform().translate(centre.x(), centre.y()).rotate(DEGREES[action]).scale(block, block)


def arrow(tail: float, neck: float, tip: float, half_width: float) -> QPolygonF:
    side = [(tail, half_width), (neck, half_width), (neck, half_width * 2.7)]
    return QPolygonF([QPointF(x, y) for x, y in (*side, (tip, 0), *((x, -y) for x, y in reversed(side)))])


def draw_visit(painter: QPainter, centre: QPointF, block: float, share: float) -> None:
    """A tint over the whole cell, which looks like nothing that could be picked up."""
    tint, edge = QColor(VISIT), QColor(VISIT)
    tint.setAlphaF(0.06 + 0.36 * share)
    edge.setAlphaF(0.15 + 0.75 * share)
    painter.setBrush(tint)
    painter.setPen(QPen(edge, block * 0.04))
    painter.drawRect(_square(centre, block * 0.45))


def draw_odds(painter: QPainter, centre: QPointF, block: float, odds: Iterable[tuple[str, float]]) -> None:
    """An arrow for each move, and a ring for any other action, with an area that grows with its probability."""
    for action, probability in odds:
        if probability < _LEAST_PROBABILITY:
            continue
        size = min(math.sqrt(probability / _FULL_PROBABILITY), 1.0)
        if action in DEGREES:
            painter.setPen(QPen(OUTLINE, block * 0.025))
            painter.setBrush(POLICY)
            tail = 0.06 - 0.8 * max(probability - _FULL_PROBABILITY, 0)
            shape = arrow(tail, 0.06 + 0.17 * size, 0.06 + 0.42 * size, 0.075 * size)
            painter.drawPolygon(facing(action, centre, block).map(shape))
        else:
            stroke(painter, ring(centre, block * 0.18 * size), POLICY, block * 0.035)


def draw_death(painter: QPainter, centre: QPointF, block: float) -> None:
    """A ring with a cross on its rim, which leaves whatever killed the avatar in view."""
    mark = ring(centre, block * 0.7)
    mark.addPath(cross(centre + QPointF(block, -block) * 0.5, block * 0.2))
    stroke(painter, mark, WHITE, block * 0.11)
    painter.strokePath(mark, QPen(QColor("#e8412c"), block * 0.07, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))


def _square(centre: QPointF, reach: float) -> QRectF:
    return QRectF(centre.x() - reach, centre.y() - reach, 2 * reach, 2 * reach)
