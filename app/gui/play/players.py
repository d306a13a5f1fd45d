"""The row of controllers to hand the game to."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from ....controllers import HUMAN, available_controllers, listing
from ....controllers.registry import is_agent_file
from ....engine import Game
from ...session import Session, Snapshot
from ...session.single_game import DEFAULT_CONTROLLER
from .. import icons, theme
from ..widgets.basics import Button, tooltip
from ..widgets.choosers import why_disabled
from ..widgets.flow import Flow
from ..widgets.search_panel import UNEXPLAINED
from ..widgets.weights_menu import DQN, WeightsMenu

_BY_DIGIT = (HUMAN, "random", "mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "planner", "fvi", DQN)
NUMBERED = dict(zip("1234567890", _BY_DIGIT, strict=True))
_DIGITS = {name: digit for digit, name in NUMBERED.items()}
SCRIPTED = "scripted"  # it is chosen in the Game menu, and has a button only while it plays


class Players(QWidget):
    """A controller that needs what the game lacks is disabled. Its tooltip says why, as does choosing it by key."""

    def __init__(self, session: Session, report: Callable[..., object]) -> None:
        super().__init__()
        self.chips: dict[str, Button] = {}
        self._session, self._report = session, report
        self._game: Game | None = None
        self._last_program = DEFAULT_CONTROLLER
        self._tried: set[str] = set()
        self._flow = Flow(4, 4)
        self.setLayout(self._flow)
        for name in (*NUMBERED.values(), *available_controllers()):
            self.add(name)
        self.chips[SCRIPTED].hide()
        self.weights_menu = WeightsMenu(self.chips[DQN], self._hand_to_dqn, report)
        theme.changed.connect(self._recolor)

    def add(self, name: str) -> None:
        if name in self.chips:
            return
        chip = self.chips[name] = Button(listing(name).label[:28], lambda: self.choose(name), role="chip")
        chip.setIconSize(QSize(15, 15))
        self._flow.addWidget(chip)
        self._enable(name)
        self._recolor()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.add(snapshot.controller)
        self._tried.add(snapshot.controller)
        if snapshot.state is not None and snapshot.state.game is not self._game:
            self._game = snapshot.state.game
            self.weights_menu.cancel()
            for name in self.chips:
                self._enable(name)
        if not snapshot.is_human:
            self._last_program = snapshot.controller
        for name, chip in self.chips.items():
            chip.setChecked(name == snapshot.controller and not snapshot.watching)
        self.chips[SCRIPTED].setVisible(snapshot.controller == SCRIPTED)

    def choose(self, name: str) -> None:
        self.show_snapshot(snapshot := self._session.snapshot)
        self.weights_menu.cancel()
        if reason := why_disabled(name, self._game):
            self._report(reason, "info")
        elif name == DQN and self._game is not None:
            self.weights_menu.ask(self._game, self.chips[DQN].isChecked(), getattr(snapshot.settings, "weights", None))
        else:
            self._session.switch(name)

    def advisers(self) -> list[str]:
        """Whom to ask for a second opinion. Others' agents are among them only once the user has chosen to run them."""
        return [name for name in self.chips if name not in UNEXPLAINED and (name in _DIGITS or name in self._tried)]

    def take_over_or_hand_back(self) -> None:
        self.weights_menu.cancel()
        program = "random" if why_disabled(self._last_program, self._game) else self._last_program
        self._session.switch(program if self._session.snapshot.person_plays else HUMAN)
        self._session.play()

    def _hand_to_dqn(self, **settings: str | None) -> None:
        if settings:
            self._session.reload(DQN)  # a run that has trained on has new weights under the same name
        self._session.switch(DQN, **settings)

    def _enable(self, name: str) -> None:
        reason, note = why_disabled(name, self._game), "Reload with F5" if is_agent_file(name) else name
        self.chips[name].setEnabled(not reason)
        self.chips[name].setToolTip(tooltip(reason or f"{listing(name).summary} ({note})"))

    def _recolor(self) -> None:
        for name, chip in self.chips.items():
            chip.setIcon(icons.badge(theme.controller_color(name), _DIGITS.get(name, "")))
