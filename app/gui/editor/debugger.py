"""The running game, with the rules that fired in the last tick and the state of a chosen sprite."""

from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from ....controllers import HUMAN
from ....engine import SPRITES, Game, State
from ....engine.vgdl import Firing, VgdlGame
from ...editing.inspection import fired_before, sprites_at
from ...editing.trials import GENERAL_AGENTS
from ...session import Session, Snapshot
from ..widgets.basics import IconButton, Label, ShortLabel, column, flat_table, row, tooltip
from ..widgets.choosers import ControllerBox
from ..widgets.game_card import GameCard
from ..widgets.results import outcome_of_two

_LINE = Qt.ItemDataRole.UserRole
_TABLE_PX = 104


class Debugger(QWidget):
    """A second view of the workbench's session, so the Play tab shows the same game with its search and timeline."""

    line_chosen = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.game_card = GameCard()
        self.view = self.game_card.view
        self.controller, self.second_controller = ControllerBox("Who plays", 8), ControllerBox("Who is player 1", 8)
        self.second_controller.hide()
        self._controllers: list[str] = [HUMAN, *GENERAL_AGENTS]  # and those that have played since
        self._offered: tuple[tuple[str, ...], Game | None] = ((), None)
        self.fired: list[Firing] = []
        self.rules, self.facts = _table(3, stretched=1), _table(2, stretched=1)
        self.sprite_id: int | None = None
        self._session = session
        self._snapshot = Snapshot()
        self._toggle = IconButton("play", "Play", session.toggle)
        self.status, self._ending = ShortLabel("", "muted"), Label("", "caption", wrap=True)
        self.game_card.footer.insertWidget(0, self._ending)
        self.rules_title, self.facts_title = ShortLabel("", "title"), ShortLabel("", "title")
        transport = row(
            IconButton("restart", "Restart", session.restart),
            IconButton("back", "Back one tick (,)", lambda: session.seek_by(-1)),
            self._toggle,
            IconButton("step", "Forward one tick (.)", self.step),
            Label("Played by", "muted"),
            self.controller,
            self.second_controller,
            (self.status, 1),
        )
        tables = row(
            (column(self.rules_title, (self.rules, 1), spacing=2), 3),
            (column(self.facts_title, (self.facts, 1), spacing=2), 2),
        )
        self.setLayout(column(transport, (self.game_card, 7), (tables, 2), margin=4))
        self.game_card.resume_hint = "Press P to play on"
        self.view.set_placeholder("Press Apply to play this game.")
        self.view.overlays.append(self._outline_sprite)
        self.view.clicked.connect(self._choose_sprite)
        for player, box in enumerate((self.controller, self.second_controller)):
            box.activated.connect(lambda _, box=box, player=player: self._switch(box.currentData(), player))
        for table in (self.rules, self.facts):
            table.itemClicked.connect(self._choose_line)

    def step(self) -> None:
        """In the past, show the next recorded tick; otherwise play one."""
        self._session.seek_by(1) if self._snapshot.in_past else self._session.step()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot, state = self._snapshot, snapshot, snapshot.state
        is_moving = snapshot.phase.is_moving
        self._toggle.show_as(*(("pause", "Pause (P)") if is_moving else ("play", "Play (P)")))
        if (offered := (snapshot.controllers, snapshot.game)) != self._offered and snapshot.controller:
            self._offered = offered
            self._controllers = list(dict.fromkeys([*self._controllers, *snapshot.controllers]))
            for box, name in zip((self.controller, self.second_controller), snapshot.controllers, strict=False):
                box.offer(self._controllers, name, snapshot.game)
            self.second_controller.setVisible(bool(snapshot.sides))
        self.game_card.show_snapshot(snapshot)
        if state is None:
            return
        if before.state is None or before.state.game is not state.game:
            self.sprite_id = None
        if state.status != "running":  # the card's large message would hide the sprites that are to be clicked
            self.view.set_message()
        outcome = outcome_of_two(state.outcomes) if snapshot.sides else "Won" if state.status == "win" else "Lost"
        self.view.set_tag(state.notice or "" if state.status == "running" else outcome)
        rule = state.game.ending_rule(state) if state.ending and isinstance(state.game, VgdlGame) else None
        self._ending.setText(f"{state.ending} Line {rule.line}: {rule.text}" if rule else state.ending or "")
        self._ending.setVisible(bool(state.ending))
        is_same = before.state is not None and before.state.game is state.game and before.state.data == state.data
        if not is_same or is_moving != before.phase.is_moving:
            self._show_fired(state, is_moving)
            self._show_sprite(state)

    def _show_fired(self, state: State, is_moving: bool) -> None:
        self.fired = [] if is_moving else fired_before(state, self._snapshot.history)
        if is_moving or not state.tick:
            self.rules_title.setText("Pause to see which rules fired" if is_moving else "No tick has been played")
        else:
            self.rules_title.setText(f"{'Rules that' if self.fired else 'No rule'} fired in this tick")
        _fill(self.rules, [(line, f"line {line}", text, f"× {times}") for line, text, times in self.fired])

    def _show_sprite(self, state: State) -> None:
        facts = {}
        if self.sprite_id is not None and isinstance(state.game, VgdlGame):
            facts = state.game.inspect(state, self.sprite_id)
        absent = "Click a sprite to see its state" if self.sprite_id is None else "That sprite is gone"
        self.facts_title.setText(f"{facts.pop('type')} ({facts.pop('class')})" if facts else absent)
        line = facts.pop("line", 0)
        _fill(self.facts, [(line, name, _in_words(value)) for name, value in facts.items()])

    def _choose_sprite(self, x: int, y: int) -> None:
        """Take the top sprite there, or on another click the one under it."""
        if (state := self.view.state) is not None and SPRITES in state.game.capabilities:
            ids = [sprite.id for sprite in sprites_at(state, x, y)]
            under = ids.index(self.sprite_id) + 1 if self.sprite_id in ids else 0
            self.sprite_id = ids[under % len(ids)] if ids else None
            self._show_sprite(state)
            self.view.update()

    def _outline_sprite(self, painter: QPainter, state: State) -> None:
        if self.sprite_id is None:
            return
        sprites = state.look()
        for box in sprites[sprites["id"] == self.sprite_id][["x", "y", "width", "height"]].tolist():
            for color, width in (("#11151c", 4), ("#ffffff", 2)):
                pen = QPen(QColor(color), width)
                pen.setCosmetic(True)
                painter.setPen(pen)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(QRectF(*box))

    def _choose_line(self, item: QTreeWidgetItem) -> None:
        if line := item.data(0, _LINE):
            self.line_chosen.emit(line)

    def _switch(self, controller: str, player: int) -> None:
        self._session.switch(controller, player)
        self.view.setFocus()


def _table(columns: int, stretched: int) -> QTreeWidget:
    table = flat_table(columns, stretched)
    table.setHeaderHidden(True)
    table.setMinimumHeight(_TABLE_PX)
    table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    return table


def _fill(table: QTreeWidget, rows: list[tuple[Any, ...]]) -> None:
    """Each row starts with the line of the rules that it refers to."""
    scroll = table.verticalScrollBar().value()
    table.clear()
    for line, *cells in rows:
        item = QTreeWidgetItem(table, cells)
        item.setData(0, _LINE, line)
        item.setToolTip(1, tooltip(cells[1]))
    table.verticalScrollBar().setValue(scroll)


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {amount}" for name, amount in value.items()) or "none"
    if isinstance(value, tuple):
        return ", ".join(map(_in_words, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
