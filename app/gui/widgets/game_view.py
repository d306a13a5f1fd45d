"""A game's picture, as large as fits and never blurred, with what explains a move drawn over it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ....engine import Decision, State
from ....engine.drawing import Renderer
from ....engine.recording.track import sides_of
from .. import theme
from . import board_marks as marks
from .basics import image_of
from .drawing import board_in
from .ghost import Ghost
from .overlays import Layer, avatar_centre, draw_layers, place_of_death

_LARGEST_CELL_PX = 128
_TAG_PX = 21
_GHOST_OPACITY = 0.55
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class GameView(QWidget):
    """`clicked` gives a point, and `overlays` paint, in the game's own pixels: the units of a sprite's x and y."""

    clicked = Signal(int, int)
    layers_changed = Signal()

    def __init__(self, placeholder: str = "No game is open.") -> None:
        super().__init__()
        self.state: State | None = None
        self.decision: Decision | None = None
        self._player: int | None = None
        self.layers: frozenset[Layer] = frozenset()
        self.ghost: Ghost | None = None
        self.overlays: list[Callable[[QPainter, State], None]] = []
        self.message = ("", "")
        self._placeholder = placeholder
        self._tag = ""
        self._renderer: Renderer | None = None
        self._renderer_key: tuple[object, int] | None = None
        self._frame: np.ndarray | None = None
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("The game")

    def show_state(self, state: State | None, decision: Decision | None = None, player: int | None = None) -> None:
        """Show a state and the decision that was made in it, by this one of two players. A later paint draws them."""
        old, self._player = self.state, player
        if state is None or old is None or state.game is not old.game or state.data != old.data:
            self.state, self._frame = state and state.copy(), None
            self.update()
        if decision is not self.decision:
            self.decision = decision
            self.update()

    def set_layers(self, layers: frozenset[Layer]) -> None:
        if layers != self.layers:
            self.layers = layers
            self.layers_changed.emit()
            self.update()

    def set_ghost(self, ghost: Ghost | None) -> None:
        """A play-out from the state that is shown."""
        if ghost is not self.ghost:
            self.ghost = ghost
            self.update()

    def set_message(self, title: str = "", detail: str = "") -> None:
        """Large text in the middle, such as a countdown or the outcome."""
        if (title, detail) != self.message:
            self.message = (title, detail)
            self.update()

    def set_tag(self, text: str = "") -> None:
        """A small note at the top, which hides little of the game."""
        if text != self._tag:
            self._tag = text
            self.update()

    def set_placeholder(self, text: str) -> None:
        """What to say while there is no state."""
        self._placeholder = text
        self.update()

    def board(self) -> QRectF:
        """Where the game lies in the widget."""
        game = self.state and self.state.game
        return board_in(self, game.width, game.height, _LARGEST_CELL_PX) if game else QRectF()

    def point_of(self, x: float, y: float) -> QPoint:
        """Where a point of the game is in the widget."""
        return (self.board().topLeft() + QPointF(x, y) * self._scale()).toPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.board().contains(event.position()):
            point = (event.position() - self.board().topLeft()) / self._scale()
            self.clicked.emit(int(point.x()), int(point.y()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().stage))
            if self.state is None:
                painter.setPen(theme.current().muted)
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), _CENTRED, self._placeholder)
                return
            board = self.board()
            painter.drawImage(board, self._picture(self.state))
            if self.ghost and self.ghost.moves and self._renderer:
                painter.setOpacity(_GHOST_OPACITY)
                painter.drawImage(board, image_of(self.ghost.picture(self._renderer)))
                painter.setOpacity(1.0)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.save()
            painter.setClipRect(board)
            painter.translate(board.topLeft())
            painter.scale(self._scale(), self._scale())
            if self.decision is not None:
                own = self.state if self._player is None else self.state.side(self._player)
                draw_layers(painter, own, self.decision, self.layers)
            for side in sides_of(self.state):
                if (death := place_of_death(side)) is not None:
                    marks.draw_death(painter, death, self.state.game.block)
            if self.ghost:
                self.ghost.draw(painter)
            for overlay in self.overlays:
                overlay(painter, self.state)
            painter.restore()
            if self.message[0]:
                self._paint_message(painter, *self.message)
            if self._tag:
                self._paint_tag(painter)

    def _scale(self) -> float:
        assert self.state is not None
        return self.board().width() / (self.state.game.width * self.state.game.block)

    def _picture(self, state: State) -> QImage:
        cell_px = max(1, round(self.board().width() * self.devicePixelRatioF() / state.game.width))
        if self._renderer is None or self._renderer_key != (state.game, cell_px):
            self._renderer, self._renderer_key, self._frame = Renderer(state.game, cell_px), (state.game, cell_px), None
        if self._frame is None:
            self._frame = np.ascontiguousarray(self._renderer.draw(state))
        return image_of(self._frame, copy=False)

    def _paint_message(self, painter: QPainter, title: str, detail: str) -> None:
        large, small = theme.font(26 if self.width() > 360 else 17, bold=True), theme.font(12)
        room = self.rect().adjusted(30, 0, -30, 0)
        top = QFontMetrics(large).boundingRect(room, _CENTRED, title)
        bottom = QFontMetrics(small).boundingRect(room, _CENTRED, detail) if detail else QRectF()
        box = QRectF(0, 0, max(top.width(), bottom.width()) + 44, top.height() + bottom.height() + 24)
        box.moveCenter(self.board().center())
        top_px = 8 + theme.zoomed(_TAG_PX) * bool(self._tag)
        for centre in map(avatar_centre, sides_of(self.state) if self.state else ()):
            if centre is None:
                continue
            avatar = self.point_of(centre.x(), centre.y())
            if box.adjusted(-20, -20, 20, 20).contains(avatar):  # the message must not hide it
                box.moveTop(top_px) if avatar.y() > box.center().y() else box.moveBottom(self.height() - 8)
        _plate(painter, box)
        painter.setFont(large)
        painter.drawText(QRectF(box.left(), box.top() + 10, box.width(), top.height()), _CENTRED, title)
        painter.setFont(small)
        painter.drawText(box.adjusted(20, top.height() + 12, -20, -10), _CENTRED, detail)

    def _paint_tag(self, painter: QPainter) -> None:
        painter.setFont(theme.font(11))
        text = painter.fontMetrics().elidedText(self._tag, Qt.TextElideMode.ElideRight, self.width() - 32)
        width = painter.fontMetrics().horizontalAdvance(text) + 20
        box = QRectF((self.width() - width) / 2, 5, width, theme.zoomed(_TAG_PX))
        _plate(painter, box)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _plate(painter: QPainter, box: QRectF) -> None:
    """A dark ground for white text, which the painter is left ready to write."""
    painter.setPen(QColor(255, 255, 255, 60))
    painter.setBrush(QColor(12, 15, 22, 225))
    painter.drawRoundedRect(box, 10, 10)
    painter.setPen(QColor("#ffffff"))
