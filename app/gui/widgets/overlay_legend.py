"""The legend's entries for what is drawn over a game."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QRadialGradient

from . import board_marks as marks
from .overlays import HELP, Layer

_SIDE_PX = 64
_MIDDLE = QPointF(_SIDE_PX / 2, _SIDE_PX / 2)
_BEND = [QPointF(x, y) for x, y in ((12, 50), (32, 50), (32, 16), (50, 16))]


class LegendEntry(NamedTuple):
    name: str
    tip: str
    draw: Callable[[QPainter], None]

    def picture(self) -> QPixmap:
        picture = QPixmap(_SIDE_PX, _SIDE_PX)
        picture.fill(QColor("#232a38"))  # dark in both themes, as the marks are light
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)
        return picture


def _draw_arrow(painter: QPainter) -> None:
    painter.setBrush(marks.WHITE)
    painter.drawPolygon(marks.facing("RIGHT", _MIDDLE, _SIDE_PX).map(marks.arrow(-0.4, 0.05, 0.42, 0.11)))


def _draw_glow(painter: QPainter) -> None:
    glow = QRadialGradient(_MIDDLE, _SIDE_PX / 2)
    glow.setStops([(0.0, QColor(255, 230, 120)), (1.0, QColor(Qt.GlobalColor.transparent))])
    painter.fillRect(0, 0, _SIDE_PX, _SIDE_PX, glow)


_ENTRIES: tuple[tuple[Layer, str, Callable[[QPainter], None]], ...] = (
    (Layer.ROLLOUTS, "rollouts went", lambda painter: marks.draw_visit(painter, _MIDDLE, _SIDE_PX, 1.0)),
    (Layer.DEATHS, "rollouts died", lambda painter: marks.stroke(painter, marks.cross(_MIDDLE, 18), marks.DEATH, 9)),
    (Layer.LINE, "expected line", lambda painter: marks.stroke(painter, marks.line_through(_BEND), marks.LINE, 9)),
    (Layer.ARROWS, "favoured moves", _draw_arrow),
    (Layer.POLICY, "rollout policy", lambda painter: marks.draw_odds(painter, QPointF(28, 32), 68, [("RIGHT", 1.0)])),
    (Layer.POLICY, "sample rollout", lambda painter: marks.stroke(painter, marks.line_through(_BEND), marks.SAMPLE, 5)),
    (Layer.SALIENCY, "saliency", _draw_glow),
)


def layer_entries(layers: frozenset[Layer]) -> list[LegendEntry]:
    return [LegendEntry(name, HELP[layer], draw) for layer, name, draw in _ENTRIES if layer in layers]
