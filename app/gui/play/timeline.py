"""The game so far, to drag back along: who played, the marks, the score and the other branches."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QWidget

from ....engine.recording import Branch, History
from ...problems import counted
from ...session import Phase, Session, Snapshot
from .. import theme
from ..key_layouts import key_name
from ..widgets.basics import STRETCH, Button, Card, ComboBox, IconButton, Label, column, row, tooltip
from ..widgets.drawing import draw_text
from ..widgets.results import pair, scores_in_words
from ..widgets.search_panel import label_of
from .review_curves import ReviewCurves

_EDGE_PX = 7
_MARKS_PX, _LANE_PX, _THIN_PX = 16, 18, 7  # from the top: the marks, the current branch, and each other one
_OTHER_LANES = 3
_SNAP_PX = 6
_SHORTEST_TICKS = 100


def _lane_px() -> int:
    return theme.zoomed(_LANE_PX)


def describe(branch: Branch) -> str:
    if len(branch.results) > 1:
        scores, outcomes = zip(*branch.results, strict=True)
        ending = "" if branch.status == "running" else f", {pair(outcomes)}"
        return f"{branch.name}: {scores_in_words(scores)}{ending}"
    outcome = {"running": "", "win": ", win", "loss": ", loss"}[branch.status]
    return f"{branch.name}: {counted(branch.score, 'point')}{outcome}"


class Strip(QWidget):
    """With two players each has a band of marks and a lane, player 0's on top."""

    sought = Signal(int)
    branch_chosen = Signal(int, int)  # its number, and a tick

    def __init__(self) -> None:
        super().__init__()
        self._history: History | None = None
        self._tick = 0
        self._dragging = False
        theme.follow(self, self._fit_lanes)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setToolTip(
            tooltip(
                "Drag to rewind. A tall mark is a gain of score and a short one a loss, a cross is a death and a "
                "diamond a win. The thin lanes are other branches."
            )
        )

    def show_history(self, history: History | None, tick: int) -> None:
        if history is not self._history or tick != self._tick:
            self._history, self._tick = history, tick
            self._fit_lanes()
            self.update()

    def x_of(self, tick: float) -> float:
        return _EDGE_PX + tick * self._pixels_per_tick()

    def tick_at(self, x: float) -> int:
        return round((x - _EDGE_PX) / self._pixels_per_tick())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._history is None or event.button() != Qt.MouseButton.LeftButton:
            return
        x, y = event.position().x(), event.position().y()
        lane, others = int((y - self._bands_px() - 1) // _THIN_PX), self._others()
        if 0 <= lane < len(others):
            self.branch_chosen.emit(others[lane].number, self.tick_at(x))
            return
        self._dragging = True
        sides, (band, within) = self._history.branch.sides, divmod(int(y), _MARKS_PX + _lane_px())
        marks = sides[min(max(band, 0), len(sides) - 1)].mark_ticks()
        near = [tick for tick in marks.tolist() if within < _MARKS_PX and abs(self.x_of(tick) - x) <= _SNAP_PX]
        self.sought.emit(min(near, key=lambda tick: abs(self.x_of(tick) - x), default=self.tick_at(x)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self.sought.emit(self.tick_at(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().y():
            self.sought.emit(self._tick + (1 if turn < 0 else -1))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.setFont(theme.font(10, bold=True))
            for player, side in enumerate(self._history.branch.sides if self._history else [None]):
                self._paint_band(painter, side, player * (_MARKS_PX + _lane_px()))
            if self._history is None:
                return
            for lane, branch in enumerate(self._others()):
                self._paint_spans(painter, branch, self._bands_px() + 2 + lane * _THIN_PX, _THIN_PX - 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            x = self.x_of(self._tick)
            painter.setPen(QPen(QColor(colors.card), 1))
            painter.setBrush(QColor(colors.text))
            painter.drawRoundedRect(QRectF(x - 2.5, _MARKS_PX - 3, 5, self._bands_px() - _MARKS_PX + 6), 2, 2)

    def _paint_band(self, painter: QPainter, branch: Branch | None, top: int) -> None:
        painter.save()
        painter.translate(0, top)
        lane = QRectF(_EDGE_PX, _MARKS_PX, self.width() - 2 * _EDGE_PX, _lane_px())
        painter.fillRect(lane, QColor(theme.current().field))
        if branch is not None:
            self._paint_spans(painter, branch, _MARKS_PX, _lane_px())
            self._paint_marks(painter, branch)
        painter.restore()

    def _fit_lanes(self) -> None:
        self.setFixedHeight(self._bands_px() + 3 + _THIN_PX * len(self._others()))

    def _bands_px(self) -> int:
        return (_MARKS_PX + _lane_px()) * (len(self._history.branch.results) if self._history else 1)

    def _others(self) -> list[Branch]:
        if self._history is None:
            return []
        return [branch for branch in self._history.branches if branch is not self._history.branch][-_OTHER_LANES:]

    def _pixels_per_tick(self) -> float:
        longest = max(branch.ticks for branch in self._history.branches) if self._history else 0
        return (self.width() - 2 * _EDGE_PX) / max(longest, _SHORTEST_TICKS)

    def _paint_spans(self, painter: QPainter, branch: Branch, top: int, height: int) -> None:
        scale, painted_to = self._pixels_per_tick(), -1.0
        for span in branch.spans:
            box = QRectF(_EDGE_PX + span.start * scale, top, max(1.0, (span.end - span.start) * scale), height)
            if box.right() < painted_to + 1:
                continue
            color, painted_to = theme.controller_color(span.controller), box.right()
            painter.fillRect(box, color)
            name = f"Player {branch.player}: " * (len(branch.results) > 1) + label_of(span.controller)
            if painter.fontMetrics().horizontalAdvance(name) + 10 >= box.width():
                name = label_of(span.controller)
            if height == _lane_px() and painter.fontMetrics().horizontalAdvance(name) + 10 < box.width():
                draw_text(painter, box.adjusted(6, 0, 0, 0), name, theme.ink_on(color))
            if span.start and box.width() > 3:
                painter.fillRect(QRectF(box.left(), top, 1, height), QColor(theme.current().card))

    def _paint_marks(self, painter: QPainter, branch: Branch) -> None:
        colors, scale, changes = theme.current(), self._pixels_per_tick(), np.diff(branch.scores)
        base = _MARKS_PX - 3
        for changed, color, height in ((changes > 0, colors.muted, 8), (changes < 0, colors.danger, 3)):
            places = np.unique(((np.flatnonzero(changed) + 1) * scale + _EDGE_PX).astype(int) // 2 * 2)
            painter.setPen(color)
            painter.drawLines([QLineF(x, base - height, x, base) for x in places.tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        ends = np.concatenate([branch.mark_ticks("death"), branch.mark_ticks("loss")])
        for x in np.unique((ends * scale + _EDGE_PX).round()).tolist():
            for color, width in ((colors.card, 5), (colors.danger, 2.2)):
                painter.setPen(QPen(QColor(color), width))
                painter.drawLines([QLineF(x - 4, 2, x + 4, 10), QLineF(x - 4, 10, x + 4, 2)])
        if branch.status == "win":
            x = self.x_of(branch.ticks)
            painter.setPen(QColor(colors.card))
            painter.setBrush(QColor(colors.good))
            painter.drawPolygon(QPolygonF([QPointF(x, 0), QPointF(x + 6, 6), QPointF(x, 12), QPointF(x - 6, 6)]))


class Timeline(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.strip = Strip()
        self.strip.sought.connect(lambda tick: session.seek(tick))
        self.strip.branch_chosen.connect(lambda number, tick: session.switch_branch(number, tick))
        self.replay = IconButton("replay", "", self.replay_or_pause, "flat")
        self.place = Label(role="muted")
        theme.follow(self, self._fit_place)
        self.curves = ReviewCurves(self.strip.x_of, self.strip.tick_at)
        self.curves.sought.connect(lambda tick: session.seek(tick))
        self.review = Button("Review", None, "Grade each move, and find where the game was lost (G)", "small")
        self.play_on = Button(
            "Play on from here", session.play, f"Make a branch, and keep this one ({key_name('Enter')})", "small"
        )
        self.branches = ComboBox("Branch", 18, "The futures that have been tried (B). The Branches page compares them.")
        self.branches.activated.connect(lambda number: session.switch_branch(number))
        controls = row(
            IconButton("previous", f"Previous mark ({key_name('Page Up')})", lambda: session.seek_mark(False), "flat"),
            IconButton("back", "One tick back (comma)", lambda: session.seek_by(-1), "flat"),
            self.replay,
            IconButton("forward", "One tick forward (full stop)", lambda: session.seek_by(1), "flat"),
            IconButton("next", f"Next mark ({key_name('Page Down')})", lambda: session.seek_mark(True), "flat"),
            *(self.place, STRETCH, self.play_on, self.review, self.branches),
            spacing=4,
        )
        self.setLayout(column(controls, self.strip, self.curves, spacing=1, margin=(6, 5, 6, 5)))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.strip.show_history(history := snapshot.history, snapshot.tick)
        replaying = snapshot.phase is Phase.REPLAYING
        self.replay.show_as(*(("pause", "Pause") if replaying else ("replay", "Replay what was recorded (V)")))
        if history is None:
            return
        refusal = "" if snapshot.watching else history.game.why_no_rewinding
        for control in (self.strip, *self.findChildren(IconButton)):
            control.setEnabled(not refusal)
        self.setToolTip(refusal)
        self.place.setText(f"tick {snapshot.tick:,} of {history.branch.ticks:,}")
        can_go_on = snapshot.in_past or (snapshot.watching and history.branch.status == "running")
        self.play_on.setVisible(can_go_on and snapshot.phase in (Phase.PAUSED, Phase.REPLAYING))
        if self.branches.count() != len(history.branches):
            self.branches.clear()
            self.branches.addItems([""] * len(history.branches))
        for branch in history.branches:
            if self.branches.itemText(branch.number) != (text := describe(branch)):
                self.branches.setItemText(branch.number, text)
        self.branches.setCurrentIndex(history.current)

    def replay_or_pause(self) -> None:
        self._session.pause() if self._session.snapshot.phase is Phase.REPLAYING else self._session.replay()

    def next_branch(self) -> None:
        if history := self._session.snapshot.history:
            self._session.switch_branch((history.current + 1) % len(history.branches))

    def _fit_place(self) -> None:
        self.place.setFixedWidth(QFontMetrics(theme.font()).horizontalAdvance("tick 10,000 of 10,000") + 8)
