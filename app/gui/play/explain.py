"""The switches of the layers over the game, and looking into a paused position."""

import contextlib

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from ....controllers import HUMAN
from ....engine import Game, State
from ...session import Phase, Session, Snapshot
from .. import theme
from ..key_layouts import key_name
from ..preferences import Preferences
from ..widgets.basics import STRETCH, Button, IconButton, Label, boxed, row, tooltip
from ..widgets.overlays import COSTLY, HELP, USUAL, Layer, has_layer
from ..widgets.search_panel import label_of
from ..widgets.trees import Moves, spell

_FIRST_EFFORT, _EFFORT_STEP, _MOST_EFFORT = 10.0, 5.0, 1250.0


class ExplainBar(QWidget):
    """Holds the imagined future that is being looked at, if any. The session never hears of it."""

    changed = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self._session, self._preferences = session, preferences
        self._snapshot = Snapshot()
        self.imagined: State | None = None
        self.offered: Moves = ()  # a line to walk in place of the decision's, such as a review's better one
        self._line: Moves = ()
        self._depth = 0
        self._lent: set[Layer] = set()
        self._offered = frozenset(Layer)
        self.switches = {layer: self._switch(layer) for layer in Layer}
        self.back = IconButton("back", "One imagined move back ([)", lambda: self.walk(-1), "flat")
        self.forward = IconButton("forward", "Imagine the next expected move (])", lambda: self.walk(1), "flat")
        self.longer = Button("Think longer", self.think_longer, "Search this position for longer (T)", "small")
        theme.follow(self, lambda: self.longer.setMinimumWidth(theme.zoomed(88)))  # it keeps its width as "Stop"
        self._walking = boxed(row(self.back, Label("Walk the line", "caption"), self.forward, spacing=1))
        self.setLayout(row(*self.switches.values(), STRETCH, self._walking, self.longer, spacing=10))
        session.set_explain(bool(self.layers() & COSTLY))

    @property
    def moves(self) -> Moves:
        """Those that lead to the imagined state."""
        return self._line[: self._depth]

    def layers(self) -> frozenset[Layer]:
        return frozenset(layer for layer in self._offered if self.switches[layer].isChecked())

    def offer_layers(self, game: Game) -> None:
        """A game in another process is never simulated, and has no avatar to draw arrows around."""
        self._offered = frozenset({Layer.SALIENCY} if game.is_external else Layer)
        for layer, switch in self.switches.items():
            switch.setVisible(layer in self._offered)
        for control in (self._walking, self.longer):
            control.setVisible(not game.is_external)
        self._session.set_explain(bool(self.layers() & COSTLY))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if (
            snapshot.phase is not Phase.PAUSED
            or snapshot.is_search_secret
            or _place(snapshot) != _place(self._snapshot)
        ):
            self.imagined, self._line, self._depth = None, (), 0
        self._snapshot = snapshot
        self.back.setEnabled(self._depth > 0)
        self.forward.setEnabled(self._depth < len(self._line or self._expected()))
        is_running = snapshot.state is not None and snapshot.state.status == "running"
        self.longer.setEnabled(is_running and snapshot.controller != HUMAN and not snapshot.is_search_secret)
        self.longer.setText("Stop" if self._is_thinking_longer() else "Think longer")

    def tag(self) -> str:
        """What to say over the game, so that nobody takes an imagined or deeper view for the usual one."""
        snapshot, decision = self._snapshot, self._snapshot.decision
        if self.imagined is not None:
            ending = "" if self.imagined.status == "running" else f" A {self.imagined.status}."
            return f"One possible future: {spell(self.moves)}.{ending} {key_name('Esc')} returns."
        if decision is None or snapshot.phase is not Phase.PAUSED:
            return ""
        if snapshot.effort > 1:
            return f"{label_of(snapshot.decided_by)} thought up to {snapshot.effort:g} times as long"
        wanted = self.layers() & COSTLY - {Layer.SALIENCY}
        if decision.tree is not None and wanted and not any(has_layer(decision, layer) for layer in wanted):
            return "No rollouts were kept for this move. Think longer to see some."
        return ""

    def walk(self, moves: int) -> None:
        """Go along the expected line, or back and forth on the way to a chosen node."""
        self._pause()
        line = self._line or self._expected()
        self._imagine(line, min(max(self._depth + moves, 0), len(line)))

    def visit(self, moves: Moves) -> None:
        self._pause()
        line = self._snapshot.decision.line if self._snapshot.decision else ()
        self._imagine(line if line[: len(moves)] == moves else moves, len(moves))

    def come_back(self) -> None:
        self._imagine((), 0)

    def escape(self) -> None:
        """Leave an imagined future, or else the search that is being stepped through."""
        if self.imagined is None:
            self._session.stop_stepping()
        self.come_back()

    def lend_layer(self, layer: Layer, is_wanted: bool) -> None:
        """Switch a layer on for a page that goes with it, and off again afterwards if it was off before."""
        if is_wanted and layer not in self.layers():
            self._lent.add(layer)
            self.switches[layer].setChecked(True)
        elif not is_wanted and layer in self._lent:
            self._lent.remove(layer)
            self.switches[layer].setChecked(False)

    def think_longer(self) -> None:
        self.come_back()
        if self._is_thinking_longer():
            self._session.hurry()
        else:
            self._session.think_longer(min(max(self._snapshot.effort * _EFFORT_STEP, _FIRST_EFFORT), _MOST_EFFORT))

    def _expected(self) -> Moves:
        return self.offered or (self._snapshot.decision.line if self._snapshot.decision else ())

    def _is_thinking_longer(self) -> bool:
        return self._snapshot.effort > 1 and self._snapshot.decision is None

    def _pause(self) -> None:
        if self._snapshot.phase is not Phase.PAUSED:
            self._session.seek(self._snapshot.tick)
            with contextlib.suppress(TimeoutError):
                self.show_snapshot(self._session.wait_until(lambda snapshot: True, timeout_s=0.5))

    def _imagine(self, line: Moves, depth: int) -> None:
        self.imagined, self._line, self._depth = None, line if depth else (), depth
        if depth and self._snapshot.own_state is not None:
            self.imagined = self._snapshot.own_state.fork(self._snapshot.tick)  # reseeded, as a search sees it
            for move in self.moves:
                self.imagined.step(move)
        self.changed.emit()

    def _switch(self, layer: Layer) -> QCheckBox:
        switch = QCheckBox(layer.value)
        switch.setChecked(self._preferences.get(f"layer {layer}", layer in USUAL))
        switch.setToolTip(tooltip(HELP[layer]))
        switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        switch.toggled.connect(self._switched)
        return switch

    def _switched(self) -> None:
        for layer, switch in self.switches.items():
            self._preferences.set(f"layer {layer}", switch.isChecked() and layer not in self._lent)
        self._session.set_explain(bool(self.layers() & COSTLY))
        self.changed.emit()


def _place(snapshot: Snapshot) -> tuple[object, ...]:
    return snapshot.history and snapshot.history.branch, snapshot.tick, snapshot.player, snapshot.controller
