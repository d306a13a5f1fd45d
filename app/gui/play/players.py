"""The row of controllers to hand the game to, or one side of it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from ....controllers import HUMAN, available_controllers, listing
from ....controllers.registry import BUILT_IN, is_agent_file
from ....engine import Game
from ...session import Session, Snapshot
from ...session.side import DEFAULT_CONTROLLER
from .. import icons, theme
from ..widgets.basics import STRETCH, Button, literal, row, tooltip
from ..widgets.choosers import about_controller, why_disabled
from ..widgets.search_panel import UNEXPLAINED
from ..widgets.weights_menu import DQN, WITH_DQN_WEIGHTS, WeightsMenu

_FAMILIES = {
    "1": (HUMAN,),
    "2": ("random",),
    "3": ("mcts",),
    "4": ("mcts-es", "mcts-es4"),
    "5": ("mcts-path",),
    "6": ("mcts-q", "mcts-linear-q"),
    "7": ("mcts-net",),
    "8": ("planner", "rhea"),
    "9": ("fvi",),
    "0": (DQN,),
}
NUMBERED = {digit: known for digit, names in _FAMILIES.items() if (known := [n for n in names if n in BUILT_IN])}
"""The controllers of each number key. They are variants of one method, and share a place in the row."""
_DIGITS = {name: digit for digit, names in NUMBERED.items() for name in names}
SCRIPTED = "scripted"  # it has a button only while it plays
_GAP_PX = 4


class Players(QWidget):
    """One line, whatever its width: what does not fit is in the menu at its end, which lists every controller.

    A controller that needs what the game lacks is disabled. Its tooltip says why, as does choosing it by key.
    """

    def __init__(self, session: Session, report: Callable[..., object], player: int = 0) -> None:
        super().__init__()
        self.chips: dict[str, Button] = {}
        self._session, self._report, self._player = session, report, player
        self._game: Game | None = None
        self._current = self._last_program = DEFAULT_CONTROLLER
        self._asked_for = ""  # it stays in the row while its menu of weights opens
        self._variants = {digit: names[0] for digit, names in NUMBERED.items()}  # the one of each that is in the row
        self._tried: set[str] = set()
        self.menu = QMenu(self, toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.more = Button("All", tip="Every controller, with the variants that share a number.", role="more")
        self.more.setMenu(self.menu)
        self._row = row(self.more, STRETCH, spacing=_GAP_PX)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for name in (*_DIGITS, *available_controllers()):
            self.add(name)
        self.weights_menu = WeightsMenu(self.chips[DQN], self._hand_to_network, report)
        theme.follow(self, self._restyle)

    def add(self, name: str) -> None:
        if name in self.chips:
            return
        chip = Button(listing(name).label[:28], lambda: self.choose(name), role="chip")
        chip.hide()
        self._row.insertWidget(len(self.chips), chip)
        self.chips[name] = chip
        self._enable(name)
        self._paint_badge(name)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self._player >= len(snapshot.controllers):
            return
        self.add(controller := snapshot.controllers[self._player])
        is_new_game = snapshot.state is not None and snapshot.state.game is not self._game
        if is_new_game:
            self._game = snapshot.game
            self.weights_menu.cancel()
            for name in self.chips:
                self._enable(name)
        if controller != HUMAN:
            self._last_program = controller
        for name, chip in self.chips.items():
            chip.setChecked(name == controller and not snapshot.watching)
        if is_new_game or controller != self._current or not self._tried:
            self._current, self._asked_for = controller, ""
            self._tried.add(self._current)
            if self._current in _DIGITS:
                self._variants[_DIGITS[self._current]] = self._current
            self._fit()

    def choose(self, name: str) -> None:
        self.show_snapshot(snapshot := self._session.snapshot)
        self.weights_menu.cancel()
        self._session.choose_side(self._player)
        if reason := why_disabled(name, self._game):
            self._report(reason, "info")
        elif name in WITH_DQN_WEIGHTS and self._game is not None:
            self._asked_for = name
            self._fit()
            weights = getattr((snapshot.sides[self._player] if snapshot.sides else snapshot).settings, "weights", None)
            game = self._game.side(self._player) if snapshot.sides else self._game
            self.weights_menu.ask(game, name, self.chips[name].isChecked(), weights, self.chips[name])
        else:
            self._session.switch(name, self._player)

    def press(self, digit: str) -> None:
        """Choose the controller that has this number in the row or, if that is playing, its next variant."""
        self.show_snapshot(self._session.snapshot)
        names, name = NUMBERED[digit], self._variants[digit]
        self.choose(names[(names.index(name) + 1) % len(names)] if self.chips[name].isChecked() else name)

    def advisers(self) -> list[str]:
        """Whom to ask for a second opinion. Others' agents are among them only once the user has chosen to run them."""
        return [name for name in self.chips if name not in UNEXPLAINED and (name in _DIGITS or name in self._tried)]

    def take_over_or_hand_back(self) -> None:
        self.weights_menu.cancel()
        program = "random" if why_disabled(self._last_program, self._game) else self._last_program
        self._session.switch(program if self._player in self._session.snapshot.people else HUMAN, self._player)
        self._session.play()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The controller that plays comes first, then the user's own, and last those that cannot play this game."""
        pinned = [name for name in (self._current, self._asked_for) if name in self.chips]
        own = [name for name in self.chips if name not in BUILT_IN and name in self._tried]
        usual = sorted(self._variants.values(), key=lambda name: not self.chips[name].isEnabled())
        room, shown = self.width() - self.more.sizeHint().width(), set()
        for name in dict.fromkeys([*pinned, HUMAN, *own, *usual]):
            room -= self.chips[name].sizeHint().width() + _GAP_PX
            if room >= 0 or name in pinned:
                shown.add(name)
        for name, chip in self.chips.items():
            chip.setVisible(name in shown)

    def _fill_menu(self) -> None:
        self.menu.clear()
        for name, chip in self.chips.items():
            action = self.menu.addAction(chip.icon(), literal(listing(name).label), lambda name=name: self.choose(name))
            action.setToolTip(chip.toolTip())
            action.setEnabled(chip.isEnabled())
            if chip.isChecked():
                self.menu.setDefaultAction(action)

    def _hand_to_network(self, name: str, **settings: str | None) -> None:
        if settings:
            self._session.reload(name)  # a run that has trained on has new weights under the same name
        self._session.switch(name, self._player, **settings)

    def _enable(self, name: str) -> None:
        note = "F5 reloads it." if is_agent_file(name) else f"In commands it is called {name}."
        if others := [listing(each).label for each in NUMBERED.get(_DIGITS.get(name, ""), ()) if each != name]:
            note += f" Press {_DIGITS[name]} again for {' and '.join(others)}."
        self.chips[name].setEnabled(not why_disabled(name, self._game))
        self.chips[name].setToolTip(tooltip(f"{about_controller(name, self._game)}\n\n{note}"))

    def _paint_badge(self, name: str) -> None:
        self.chips[name].setIconSize(QSize(theme.zoomed(15), theme.zoomed(15)))
        self.chips[name].setIcon(icons.badge(theme.controller_color(name), _DIGITS.get(name, "")))

    def _restyle(self) -> None:
        for name in self.chips:
            self._paint_badge(name)
        self._fit()
