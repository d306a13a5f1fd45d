"""One player's widgets: who it is, its game, and its panels."""

import dataclasses
import time
from collections.abc import Iterable
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from ....engine import Game, State
from ...session import Snapshot
from .. import theme
from ..widgets.basics import Button, IconButton, row
from ..widgets.choosers import ControllerBox
from ..widgets.game_card import GameCard
from ..widgets.search_panel import SearchPanel, label_of
from ..widgets.weights_panel import WeightsPanel

OWN_AGENT = "Your agent…"
_STATUS_NEEDS_PX, _ONE_ROW_NEEDS_PX, _SHORT_PX = 440, 560, 340
_REASON_LETTERS = 300
_SLOW_S = 1.0  # after which the others are plainly waiting for this player


class PlayerColumn(GameCard):
    """The card with the game. Its panels are laid out in rows of their own, so that all players' line up."""

    chosen = Signal(str)  # a controller's name, or OWN_AGENT

    def __init__(self) -> None:
        super().__init__(legend_below=False)  # height is scarce
        self.search, self.learned = SearchPanel(), WeightsPanel()
        self.snapshot = Snapshot()
        self.controllers = ControllerBox("Controller", 7)
        self.controllers.activated.connect(lambda: self.chosen.emit(self.controllers.currentData()))
        self.configure = Button("Settings", tip="Change this player's settings, and start again", role="small")
        self.examine = IconButton("replay", "Open this game in the Play tab, to branch or save it", role="flat")
        self.remove = IconButton("close", "Remove this player, and start again", role="flat")
        self._header = row((self.controllers, 1), self.configure, self.examine, self.remove, spacing=4)
        cast(QBoxLayout, self.layout()).insertLayout(0, self._header)
        self.resume_hint = "P goes on"
        for part in self.parts():
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # equal shares of the width

    def parts(self) -> tuple[QWidget, QWidget, QWidget]:
        return self, self.search, self.learned

    def offer(self, names: Iterable[str], current: str, game: Game) -> None:
        self.controllers.offer(names, current, game)
        self.controllers.addItem(OWN_AGENT, OWN_AGENT)

    def show_lane(self, lane: Snapshot) -> None:
        """Cheap enough for every frame."""
        before, self.snapshot = self.snapshot, lane
        has_ended = lane.problem is not None or (lane.state is not None and lane.state.status != "running")
        self.show_snapshot(dataclasses.replace(lane, decision=None) if has_ended else lane)
        is_slow = lane.thinking_since is not None and time.perf_counter() - lane.thinking_since > _SLOW_S
        self.view.set_tag("Thinking…" if is_slow and self.status.isHidden() else "")
        if lane.decision is None or lane.decision is not before.decision:
            branch, why_none = lane.history and lane.history.branch, _why_no_decision(lane)
            self.search.show_decision(lane.decision, lane.controller, why_none, lane.game)
            self.learned.show_decision(lane.decision, lane.controller, lane.tick - has_ended, branch, why_none)

    def facts_of(self, state: State, snapshot: Snapshot) -> dict[str, str]:
        """The box at the top names the player."""
        return {name: value for name, value in super().facts_of(state, snapshot).items() if name != "player"}

    def message(self, state: State, snapshot: Snapshot) -> tuple[str, str]:
        if snapshot.problem:
            never_began = snapshot.settings is None
            return ("Cannot play", "Change the player above") if never_began else ("Stopped", "R starts again")
        return super().message(state, snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A short column gives its height to the picture: the goal goes, and the figures move up if there is room."""
        super().resizeEvent(event)
        is_short = self.height() < theme.zoomed(_SHORT_PX)
        is_one_row = is_short and self.width() >= theme.zoomed(_ONE_ROW_NEEDS_PX)
        self.offer_goal(not is_short)
        self.status.setVisible(self.width() >= _STATUS_NEEDS_PX and not is_one_row)
        if is_one_row != (self._header.indexOf(self.facts) >= 0):
            self._header.insertWidget(1, self.facts, 2) if is_one_row else self.top.insertWidget(0, self.facts, 1)
            self.facts.setContentsMargins(8 * is_one_row, 0, 0, 0)


def _why_no_decision(lane: Snapshot) -> str:
    if lane.problem:
        return lane.problem.text.partition("\n")[0][:_REASON_LETTERS]
    if lane.is_human:
        return "You are playing, so nothing is searching or learning."
    return f"{label_of(lane.controller)} is {'starting' if lane.settings is None else 'thinking'}…"
