"""The page on which two controllers think about the same positions, whoever plays."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from ....controllers.registry import BUILT_IN
from ....engine import Game
from ...session import Session, Snapshot, Thinker
from ..widgets.basics import Label, ShortLabel, boxed, column, row
from ..widgets.choosers import ControllerBox
from ..widgets.export import Tables
from ..widgets.panel import Page
from ..widgets.search_panel import label_of
from ..widgets.weights_panel import WeightsView
from .withheld import WITHHELD

_AT_FIRST = ("mcts-es", "mcts-q")
_NOT_LEARNERS = ("mcts", "mcts-net")  # of rollout weights


class ThinkerView(QWidget):
    def __init__(self, controller: str) -> None:
        super().__init__()
        self.chooser, self.verdict = ControllerBox("Who thinks along", 9), ShortLabel()
        self.weights = WeightsView(shows_gaps=False)
        self.page = Page(self.weights, _why_no_weights(None, Snapshot()))
        self._shown: object = None
        self.offer(controller, None)
        self.setLayout(column(row(self.chooser, (self.verdict, 1), spacing=10), (self.page, 1), spacing=3))

    def offer(self, controller: str, game: Game | None) -> None:
        learners = [name for name in BUILT_IN if name.startswith("mcts") and name not in _NOT_LEARNERS]
        self.chooser.offer(learners, controller, game)

    def show_thinker(self, thinker: Thinker | None, snapshot: Snapshot) -> None:
        decision = thinker and thinker.decision
        if thinker is None or decision is None or decision.weights is None or not decision.weights.values.size:
            self._shown = None
            self.weights.forget()
            self.page.set_reason(_why_no_weights(thinker, snapshot))
        elif decision is not self._shown:
            self._shown = decision
            self.weights.show_weights(decision.weights, thinker.controller, thinker.tick, thinker)
            self.weights.show_note(decision.weights_note)
            self.page.set_reason("")
        verb = "plays" if thinker and thinker.controller == snapshot.controller else "would play"
        self.verdict.setText(
            f"{verb} {decision.action.capitalize()} at tick {thinker.tick:,}" if thinker and decision else ""
        )


class ThinkingAlongPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._game: Game | None = None
        self.switch = QCheckBox("Think along")
        self.views: list[ThinkerView] = []  # made when it is first shown, since their plots would slow the start
        caption = Label("Both search the same positions and learn from them, whoever plays.", "caption", wrap=True)
        self._column = column(row(self.switch, (boxed(row(caption)), 1), spacing=10))
        self.setLayout(self._column)
        self.switch.toggled.connect(self._choose)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.views:
            self._make_views()

    def _make_views(self) -> None:
        self.views = [ThinkerView(name) for name in _AT_FIRST]
        for view, other in zip(self.views, reversed(self.views), strict=True):
            self._column.addWidget(view, 1)
            view.offer(view.chooser.currentData(), self._game)
            view.chooser.activated.connect(self._choose)
            view.weights.feature_chosen.connect(other.weights.show_feature)
            view.weights.scale.currentTextChanged.connect(other.weights.scale.setCurrentText)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        thinkers = {thinker.controller: thinker for thinker in snapshot.thinkers}
        for view in self.views:
            if snapshot.game is not self._game:
                view.offer(view.chooser.currentData(), snapshot.game)
            view.show_thinker(thinkers.get(view.chooser.currentData()), snapshot)
        self._game = snapshot.game

    def tables(self) -> Tables:
        return {
            f"{view.chooser.currentText()} {name}": rows
            for view in self.views
            for name, rows in view.weights.tables().items()
        }

    def _choose(self) -> None:
        self._session.think_along([view.chooser.currentData() for view in self.views if self.switch.isChecked()])


def _why_no_weights(thinker: Thinker | None, snapshot: Snapshot) -> str:
    if snapshot.is_search_secret:
        return WITHHELD
    if thinker is None:
        return "Tick Think along, and its weights appear here."
    if thinker.refusal:
        return thinker.refusal.partition("\n")[0]
    if thinker.decision is not None:
        return f"{label_of(thinker.controller)} has no weights to show here."
    is_live = snapshot.state is not None and snapshot.state.status == "running" and not snapshot.in_past
    return "Thinking…" if is_live and not snapshot.watching else "It thinks along once the game is played on."
