"""One iteration's way down the tree, with the numbers of each child, and the reward's way back up."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from ....engine.iteration import Child, Playout
from ...session import Stage
from .. import icons, theme
from .action_order import display_order
from .basics import number, tooltip
from .drawing import CENTRE, draw_text
from .export import Rows, Tables
from .playout_words import decimals_for, figure, selected_moves, worked

# In the diagram's own units, which are pixels until it is enlarged.
_USUAL_WIDTH, _BACKUP_WIDTH = 500, 104
_ROOT_HEIGHT, _EDGE_HEIGHT, _CARD_HEIGHT, _ROLLOUT_HEIGHT = 20, 15, 43, 22
_PRIOR_HEIGHT = 12  # which a card with a prior has besides
_MOVE_WIDTH = 17
_LARGEST_SCALE = 1.6


class _ChildBox(NamedTuple):
    level: int
    child: Child
    box: QRectF


class PlayoutDiagram(QWidget):
    """`progress` counts the moves that have been played, and then the nodes that the reward has climbed to."""

    def __init__(self) -> None:
        super().__init__()
        self.playout: Playout | None = None
        self._stage, self._progress, self._controller = Stage.SELECTION, 0.0, ""
        theme.follow(self, self._fit)

    def show_playout(self, playout: Playout, stage: Stage, progress: float, controller: str) -> None:
        self.playout, self._stage, self._progress, self._controller = playout, stage, progress, controller
        self._fit()
        self.update()

    def focus_y(self) -> int:
        """The height of what is happening now, for keeping it in view."""
        if self.playout is None:
            return 0
        level = min(self._progress, len(self.playout.selections) + 1) - max(self._climbed(), 0)
        return round((_ROOT_HEIGHT + (level - 0.5) * (_EDGE_HEIGHT + self._card_height())) * self._scale())

    def tables(self) -> Tables:
        return {"selection": self.rows}

    def rows(self) -> Rows:
        selections = self.playout.selections if self.playout else ()
        rows = [
            (level + 1, selections[level].visits, *vars(child).values(), child.action == selections[level].action)
            for level, child, _ in self._cards()
        ]
        return ("depth", "parent's visits", "action", "visits", "value", "bonus", "prior", "chosen"), rows

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = "Each row holds the children of the node chosen above it. n is a child's visits, and N its parent's."
        for level, child, box in self._cards():
            if self.playout and box.contains(QPointF(event.pos()) / self._scale()):
                text = f"{child.action.capitalize()}: {worked(self.playout, self.playout.selections[level], child)}"
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        if (playout := self.playout) is None:
            return
        colors, color = theme.current(), theme.controller_color(self._controller)
        taken = selected_moves(playout) if self._stage is Stage.SELECTION else len(playout.selections)
        root = QRectF(self._tree_width() / 2 - 60, 1, 120, _ROOT_HEIGHT - 1)
        parents, faint = [root], theme.blend(colors.card, colors.muted, 0.4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self._scale(), self._scale())
            _draw_box(painter, root, color)
            name = f"root, N = {playout.selections[0].visits:,}" if playout.selections else "now"
            draw_text(painter, root, name, colors.text, _font(11, bold=True), CENTRE)
            for level, child, box in self._cards():
                is_chosen = child.action == playout.selections[level].action
                is_taken = is_chosen and level < taken
                _draw_edge(painter, parents[level], box, QPen(color, 2.5) if is_taken else QPen(faint, 1))
                _draw_card(painter, box, child, color if is_taken else None, decimals_for(playout.selections[level]))
                if is_chosen:
                    parents.append(box)
            if self._stage >= Stage.ROLLOUT:
                self._paint_rollout(painter, playout, parents[-1], color)
            if self._stage is Stage.BACKUP and playout.selections:
                self._paint_backup(painter, playout)

    def _scale(self) -> float:
        """It grows with the room, and with the zoom as far as that leaves its numbers whole."""
        room = self.width() / _USUAL_WIDTH
        return max(1.0, min(room, _LARGEST_SCALE * theme.zoom()), min(theme.zoom(), room * 1.15))

    def _fit(self) -> None:
        self.setMinimumHeight(math.ceil((self._rollout_box().bottom() + 2) * self._scale()))

    def _tree_width(self) -> float:
        return self.width() / self._scale() - _BACKUP_WIDTH

    def _card_height(self) -> int:
        selections = self.playout.selections if self.playout else ()
        return _CARD_HEIGHT + _PRIOR_HEIGHT * any(each.chosen.prior is not None for each in selections[:1])

    def _top_of(self, level: int) -> float:
        return _ROOT_HEIGHT + level * (_EDGE_HEIGHT + self._card_height()) + _EDGE_HEIGHT

    def _climbed(self) -> float:
        return self._progress - len(self.playout.moves if self.playout else ())

    def _cards(self) -> Iterator[_ChildBox]:
        for level, selection in enumerate(self.playout.selections if self.playout else ()):
            pitch, top = self._tree_width() / len(selection.children), self._top_of(level)
            for place, index in enumerate(display_order([child.action for child in selection.children])):
                box = QRectF(place * pitch + 1, top, pitch - 4, self._card_height())
                yield _ChildBox(level, selection.children[index], box)

    def _rollout_box(self) -> QRectF:
        levels = len(self.playout.selections) if self.playout else 0
        return QRectF(1, self._top_of(levels), self._tree_width() - 4, _ROLLOUT_HEIGHT)

    def _beside(self, top: float, height: float) -> QRectF:
        return QRectF(self._tree_width() + 2, top, _BACKUP_WIDTH - 4, height)

    def _paint_rollout(self, painter: QPainter, playout: Playout, leaf: QRectF, color: QColor) -> None:
        colors, strip, dashes = theme.current(), self._rollout_box(), QPen(color, 1.5, Qt.PenStyle.DashLine)
        _draw_edge(painter, leaf, QRectF(leaf.left(), strip.top(), leaf.width(), 0), dashes)
        painter.setPen(dashes)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(strip, 5, 5)
        name = "rollout" if playout.rollout else "no rollout"
        draw_text(painter, strip.adjusted(7, 0, 0, 0), name, colors.muted, _font(11))
        played = playout.rollout[: max(0, int(self._progress) - len(playout.selections))]
        room = max(1, int((strip.width() - 60) // _MOVE_WIDTH))
        if len(played) > room:
            played = played[: room - 1]
            draw_text(painter, strip.adjusted(strip.width() - _MOVE_WIDTH - 4, 0, 0, 0), "…", colors.muted)
        for index, move in enumerate(played):
            icons.draw_action(painter, move, QPointF(62 + index * _MOVE_WIDTH, strip.center().y()), 5.5, colors.text)
        if self._climbed() >= 0:
            box = self._beside(strip.top(), strip.height())
            _draw_box(painter, box, QColor(colors.positive))
            ending = {0: "reward", 1: "won,"}.get(playout.ending, "lost,")
            draw_text(painter, box, f"{ending} {number(playout.reward)}", colors.text, _font(11, bold=True), CENTRE)

    def _paint_backup(self, painter: QPainter, playout: Playout) -> None:
        colors, root, climbed = theme.current(), playout.selections[0], self._climbed()
        orange = QColor(colors.positive)
        stops = [(self._beside(1, _ROOT_HEIGHT - 1), [f"N {root.visits:,} → {root.visits + 1:,}"])]
        for level, selection in enumerate(playout.selections):
            child = selection.chosen
            was = f"{figure(child.value)} " if child.visits else ""
            lines = [f"n {child.visits:,} → {child.visits + 1:,}", f"Q {was}→ {figure(selection.value_after)}"]
            stops.append((self._beside(self._top_of(level) + 5, self._card_height() - 10), lines))
        below = self._beside(self._rollout_box().top(), _ROLLOUT_HEIGHT)
        for passed, (box, lines) in enumerate(reversed(stops)):
            if climbed < passed + 1:
                if climbed > passed:
                    centre = below.center() + (box.center() - below.center()) * (climbed - passed)
                    _draw_token(painter, centre, figure(playout.value), orange)
                break
            icons.draw_action(painter, "UP", QPointF(box.center().x(), (box.bottom() + below.top()) / 2), 7, orange)
            _draw_box(painter, box, orange)
            for line, text in zip(_lines_of(box, len(lines)), lines, strict=True):
                _write_fitted(painter, line, text, colors.text)
            below = box


def _font(pixels: int, bold: bool = False) -> QFont:
    return theme.font(pixels, bold, zooms=False)


def _lines_of(box: QRectF, count: int) -> list[QRectF]:
    height = (box.height() - 4) / count
    return [QRectF(box.left() + 2, box.top() + 2 + index * height, box.width() - 4, height) for index in range(count)]


def fitted(text: str, width: float, bold: bool = False) -> tuple[str, QFont]:
    """A figure is no use with its end cut off. So it loses its spaces, then its leading zeros, and then some size."""
    close = text.replace(" ", "")
    short = re.sub(r"(?<![\d,])0\.", ".", close)
    forms = [(text, 11), (text, 10), (close, 10), (short, 10), (short, 9), (short, 8)]
    fonts = [(form, _font(pixels, bold)) for form, pixels in forms]
    return next((each for each in fonts if QFontMetrics(each[1]).horizontalAdvance(each[0]) < width), fonts[-1])


def _write_fitted(painter: QPainter, line: QRectF, text: str, ink: str, bold: bool = False) -> None:
    text, font = fitted(text, line.width() - 1, bold)
    draw_text(painter, line, text, ink, font, CENTRE)


def _draw_box(painter: QPainter, box: QRectF, color: QColor | None) -> None:
    colors = theme.current()
    painter.setPen(Qt.PenStyle.NoPen if color is None else QPen(color, 1.5))
    painter.setBrush(QColor(colors.field) if color is None else theme.blend(colors.card, color, 0.22))
    painter.drawRoundedRect(box, 5, 5)


def _draw_edge(painter: QPainter, parent: QRectF, child: QRectF, pen: QPen) -> None:
    start, end = QPointF(parent.center().x(), parent.bottom()), QPointF(child.center().x(), child.top())
    bend = QPointF(0, (end.y() - start.y()) * 0.9)
    edge = QPainterPath(start)
    edge.cubicTo(start + bend, end - bend, end)
    painter.strokePath(edge, pen)


def _draw_card(painter: QPainter, box: QRectF, child: Child, color: QColor | None, decimals: int) -> None:
    colors = theme.current()
    ink = colors.muted if color is None else colors.text
    _draw_box(painter, box, color)
    head, *prior, terms, total = _lines_of(box, 3 if child.prior is None else 4)
    icons.draw_action(painter, child.action, QPointF(head.left() + 8, head.center().y() + 1), 5, colors.text)
    _write_fitted(painter, head.adjusted(14, 0, 0, 0), f"n = {child.visits:,}", ink)
    if child.prior is not None:
        _write_fitted(painter, prior[0], f"P = {figure(child.prior)}", ink)
    if math.isinf(child.bonus):
        _write_fitted(painter, terms.united(total), "untried" if color is None else "new node", ink, color is not None)
    else:
        _write_fitted(painter, terms, f"{figure(child.value, decimals)} + {figure(child.bonus, decimals)}", ink)
        _write_fitted(painter, total, f"= {figure(child.bound, decimals)}", colors.text, color is not None)


def _draw_token(painter: QPainter, centre: QPointF, text: str, color: QColor) -> None:
    box = QRectF(centre.x() - 24, centre.y() - 10, 48, 20)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(box, 10, 10)
    draw_text(painter, box, text, theme.ink_on(color), _font(11, bold=True), CENTRE)
