"""Choosing a game, a level, a seed, a speed and a controller, as several tabs do."""

import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from ....controllers import listing, missing_capability
from ....controllers.registry import is_agent_file
from ....engine import Game, list_levels
from ....engine.loading import available_games
from ....engine.seeds import SEED_BITS
from .. import icons, theme
from ..key_layouts import key_name
from .basics import ComboBox, Label, Slider, row, tooltip

SPEEDS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)


def location_of(game: Game) -> str | Path | None:
    """What `load_game` takes for this game. One from a recording or the editor may have no file."""
    if (game.source.bundled or not game.source.layout) and game.name in available_games():
        return game.name
    return game.path and game.path.absolute()


def why_disabled(controller: str, game: Game | None) -> str:
    """Why a controller cannot play this game, or nothing. An agent's file needs no capability, so it is not read."""
    return "" if game is None or is_agent_file(controller) else missing_capability(controller, game) or ""


def about_controller(controller: str, game: Game | None) -> str:
    """What a controller is and, if it cannot play this game, why."""
    return "\n\n".join(filter(None, (listing(controller).summary, why_disabled(controller, game))))


def fresh_seed() -> int:
    """Drawn from the whole range, since seeds that are close play nearly the same game."""
    return secrets.randbits(SEED_BITS)


class GameBox(ComboBox):
    """The registered games, and then the recent game files. `chosen` gives what `load_game` takes."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Game", 17)
        self._labels: dict[str | Path, str] = {name: name for name in available_games()}
        self.activated.connect(self._choose)

    def show_game(self, game: Game, recent: Iterable[Path] = ()) -> None:
        location = location_of(game)
        for path in (*recent, location):
            if isinstance(path, Path):
                self._labels[path] = f"{path.stem} ({path.parent.name})"
        self.clear()
        unlisted = game.name if game.is_external else f"{game.name} (no file)"
        self.addItems([*self._labels.values(), *([] if location else [unlisted])])
        self.setCurrentIndex([*self._labels, None].index(location))

    def disable(self, name: str, label: str, reason: str) -> None:
        """Grey a game out until the next `show_game`, with a word or two after its name."""
        item = cast(QStandardItemModel, self.model()).item(list(self._labels).index(name))
        item.setText(f"{name} ({label})")
        item.setToolTip(tooltip(reason))
        item.setEnabled(False)

    def _choose(self, index: int) -> None:
        if index < len(self._labels):
            self.chosen.emit(list(self._labels)[index])


class LevelBox(ComboBox):
    """An item's data is its level's number, or None for a level that came from another file."""

    def show_game(self, game: Game) -> None:
        location = location_of(game)
        self.clear()
        for number in list_levels(location) if location else ():
            self.addItem(str(number), number)
        if self.findText(game.level) < 0:
            self.addItem(game.level)
        self.setCurrentText(game.level)


class SeedEdit(QLineEdit):
    chosen = Signal(object)  # a seed, which may not fit Qt's int
    refused = Signal(str)  # why the text is no seed

    def __init__(self, tip: str) -> None:
        super().__init__(maxLength=20)
        self._seed = 0
        self.setAccessibleName("Seed")
        theme.follow(self, lambda: self.setFixedWidth(theme.zoomed(108)))  # for any 32-bit seed
        self.setToolTip(tooltip(f"{tip} {key_name('Enter')} starts again with it."))
        self.editingFinished.connect(self._read)

    def show_seed(self, seed: int) -> None:
        self._seed = seed
        self.setText(str(seed))

    def _read(self) -> None:
        if self.isModified():
            self.setModified(False)
            try:
                self.chosen.emit(int(self.text()))
            except ValueError:
                self.refused.emit(f"A seed is a whole number, not '{self.text()}'.")
                self.show_seed(self._seed)


class SpeedControl(QWidget):
    chosen = Signal(float)

    def __init__(self, tip: str) -> None:
        super().__init__()
        self.slider, self._text = Slider("Speed", f"Speed (+ and -). {tip}"), Label("1×")
        self._speed = 1.0
        self.slider.setMaximum(len(SPEEDS) - 1)
        self.slider.setValue(SPEEDS.index(1.0))
        self.slider.setPageStep(1)
        self.slider.setFixedWidth(110)
        self.slider.valueChanged.connect(lambda index: self.chosen.emit(SPEEDS[index]))
        theme.follow(self, lambda: self._text.setFixedWidth(theme.zoomed(42)))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.setLayout(row(Label("Speed", "muted"), self.slider, self._text))

    def change(self, notches: int) -> None:
        self.slider.setValue(self.slider.value() + notches)

    def show_speed(self, speed: float) -> None:
        if speed != self._speed and speed in SPEEDS and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(SPEEDS.index(speed))
        self._speed = speed
        self._text.setText(f"{speed:g}×")


class ControllerBox(ComboBox):
    def offer(self, names: Iterable[str], current: str, game: Game | None) -> None:
        """Those that cannot play `game` are disabled, with the reason in their tooltip."""
        self.clear()
        for index, name in enumerate(dict.fromkeys([*names, current])):
            listed, reason = listing(name), why_disabled(name, game)
            self.addItem(icons.badge(theme.controller_color(name), ""), listed.label, name)
            item = cast(QStandardItemModel, self.model()).item(index)
            item.setToolTip(tooltip(about_controller(name, game)))
            item.setEnabled(not reason)
        self.setCurrentIndex(self.findData(current))
