"""Icons in the theme's colours, and the symbols of the actions. None depends on a font."""

import functools

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF, QTransform
from PySide6.QtSvg import QSvgRenderer

from ... import assets
from ...engine import Action
from . import theme

_SIDE_PX = 64
_ARROW = QPolygonF(
    [QPointF(x, y) for x, y in ((1, 0), (0, -0.9), (0, -0.33), (-1, -0.33), (-1, 0.33), (0, 0.33), (0, 0.9))]
)
_DIAMOND = QPolygonF([QPointF(x, y) for x, y in ((1, 0), (0, -1), (-1, 0), (0, 1))])
DEGREES: dict[str, int] = {Action.RIGHT: 0, Action.DOWN: 90, Action.LEFT: 180, Action.UP: 270}


def icon(name: str, color: str | None = None) -> QIcon:
    """`assets/icons/<name>.svg`, in the colour of text unless another is given."""
    colors = theme.current()
    result = QIcon(_render(name, color or colors.text))
    result.addPixmap(_render(name, theme.blend(colors.muted, colors.card, 0.5).name()), QIcon.Mode.Disabled)
    return result


def badge(color: QColor, text: str = "") -> QIcon:
    """A rounded square of colour with at most one character in it."""
    pixmap = _blank()
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(pixmap.rect(), 16, 16)
        painter.setPen(theme.ink_on(color))
        painter.setFont(theme.font(46, bold=True, zooms=False))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, text)
    return QIcon(pixmap)


def draw_action(painter: QPainter, action: str, centre: QPointF, radius: float, color: QColor | str) -> None:
    """An arrow for a move, a disc for USE, a ring for NIL and a diamond for a game's own action."""
    if action == Action.NIL:
        painter.setPen(QPen(QColor(color), radius * 0.3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, radius * 0.65, radius * 0.65)
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    if action == Action.USE:
        painter.drawEllipse(centre, radius * 0.75, radius * 0.75)
    else:
        place = QTransform().translate(centre.x(), centre.y()).rotate(DEGREES.get(action, 0)).scale(radius, radius)
        painter.drawPolygon(place.map(_ARROW if action in DEGREES else _DIAMOND))


@functools.cache
def _render(name: str, color: str) -> QPixmap:
    drawing = (assets.ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", color.encode())
    pixmap = _blank()
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter, QRectF(pixmap.rect()))
    return pixmap


def _blank() -> QPixmap:
    pixmap = QPixmap(_SIDE_PX, _SIDE_PX)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
