"""The row of controllers to hand the game to."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from ....controllers import available_controllers, listing
from ....controllers.registry import is_agent_file
from ...session import Session, Snapshot
from ...session.single_game import DEFAULT_CONTROLLER
from .. import icons, theme
from ..widgets.basics import Button
from ..widgets.flow import Flow

NUMBERED = dict(
    zip(
        "1234567890",
        ("human", "random", "mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "planner", "fvi", "dqn"),
        strict=True,
    )
)
_DIGITS = {name: digit for digit, name in NUMBERED.items()}
_SCRIPTED = "scripted"  # it plays only Rapid Roll, so it is in the Game menu
_NO_OPINION = ("human", "random", _SCRIPTED)


class Players(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.chips: dict[str, Button] = {}
        self._session = session
        self._last_program = DEFAULT_CONTROLLER
        self._tried: set[str] = set()
        self._flow = Flow(4, 4)
        self.setLayout(self._flow)
        for name in (*NUMBERED.values(), *available_controllers()):
            self.add(name)
        self.chips[_SCRIPTED].hide()
        theme.changed.connect(self._recolor)

    def add(self, name: str) -> None:
        if name in self.chips:
            return
        listed = listing(name)
        tip = f"{listed.summary} ({name if not is_agent_file(name) else 'Reload with F5'})"
        chip = self.chips[name] = Button(listed.label[:28], lambda: self._clicked(name), tip, "chip")
        chip.setCheckable(True)
        chip.setIconSize(QSize(15, 15))
        self._flow.addWidget(chip)
        self._recolor()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.add(snapshot.controller)
        self._tried.add(snapshot.controller)
        if snapshot.controller != "human":
            self._last_program = snapshot.controller
        for name, chip in self.chips.items():
            chip.setChecked(name == snapshot.controller and not snapshot.watching)
        self.chips[_SCRIPTED].setVisible(snapshot.controller == _SCRIPTED)

    def advisers(self) -> list[str]:
        """Whom to ask for a second opinion. Others' agents are among them only once the user has chosen to run them."""
        return [name for name in self.chips if name not in _NO_OPINION and (name in _DIGITS or name in self._tried)]

    def take_over_or_hand_back(self) -> None:
        snapshot = self._session.snapshot
        self._session.switch(
            self._last_program if snapshot.controller == "human" and not snapshot.watching else "human"
        )
        self._session.play()

    def _clicked(self, name: str) -> None:
        self._session.switch(name)
        self.show_snapshot(self._session.snapshot)

    def _recolor(self) -> None:
        for name, chip in self.chips.items():
            chip.setIcon(icons.badge(theme.controller_color(name), _DIGITS.get(name, "")))
