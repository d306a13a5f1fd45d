"""Asking which DQN weights a controller should play with."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from ....engine import Game
from ..jobs import Job
from . import dialogs
from .basics import literal

if TYPE_CHECKING:
    from ...weights_choices import WeightsChoices

DQN = "dqn"
WITH_DQN_WEIGHTS = (DQN, "mcts-net")


class WeightsMenu(QMenu):
    """It opens under `anchor`. `play` is given the controller's name and, if there was a choice, its `weights`."""

    def __init__(self, anchor: QWidget, play: Callable[..., object], report: Callable[[Exception], object]) -> None:
        super().__init__(anchor)
        self._anchor, self._play, self._report = anchor, play, report
        self._request: object | None = None
        self._name = DQN

    def ask(self, game: Game, name: str, is_playing: bool, weights: str | None, anchor: QWidget | None = None) -> None:
        """With no run of this game, `name` plays without a question, unless it `is_playing` already, with `weights`."""
        self._name, self._anchor = name, anchor or self._anchor
        request = self._request = object()

        def offer(choices: "WeightsChoices") -> None:
            if request is not self._request:
                return
            if not (choices.runs or is_playing):
                self._play(name)
            elif self._anchor.isVisible():
                self._open(choices, is_playing, weights)

        Job(self, partial(_read_choices, game), offer, self._report)

    def cancel(self) -> None:
        """Another controller or game has been chosen meanwhile."""
        self._request = None
        self.close()

    def _open(self, choices: "WeightsChoices", is_playing: bool, weights: str | None) -> None:
        def add(text: str, path: str | None) -> QAction:
            action = self.addAction(text, lambda: self._play(self._name, weights=path))
            action.setCheckable(is_playing)
            action.setChecked(path == weights)
            return action

        self.clear()
        self.addAction("Your runs of this game" + ": none yet" * (not choices.runs)).setEnabled(False)
        for run in choices.runs:
            add(f"{literal(run.description)}\t{run.saved:%d %b, %H:%M}", str(run.path))
        self.addSeparator()
        if choices.has_shipped:
            add("The shipped weights", None)
        else:
            self.addAction("No weights ship for these rules").setEnabled(False)
        self.addAction("Open a file…", self._ask_file)
        self.popup(self._anchor.mapToGlobal(self._anchor.rect().bottomLeft()))
        self.setActiveAction(next(each for each in self.actions() if each.isEnabled() and not each.isSeparator()))

    def _ask_file(self) -> None:
        if path := ask_weights_file(self._anchor):
            self._play(self._name, weights=str(path))


def ask_weights_file(parent: QWidget) -> Path | None:
    return dialogs.ask_open(parent, "Open weights", "Weights (*.safetensors)")


def _read_choices(game: Game) -> "WeightsChoices":
    from ...weights_choices import weights_choices  # it imports the learners, which the window starts without

    return weights_choices(game)
