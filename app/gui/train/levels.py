"""Choosing the levels that a run trains on, and those that it is tested on."""

import contextlib
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from ....engine import Game, RollscopeError, list_levels, load_game
from ....learners.dqn.levels import can_vary
from ..widgets.basics import Button, ComboBox, Label, boxed
from ..widgets.choosers import location_of
from ..widgets.flow import Flow

_TEST_SHARE = 0.4  # of a game's levels, so that five are split into three and two


class LevelChoice(QWidget):
    """Either several levels with their variations, or one alone. No level is for both training and testing."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kind = ComboBox(
            "Levels", 26, "Variations are mirrored and rearranged copies, so that none is learned by heart."
        )
        self.train_chips: dict[str, Button] = {}
        self.test_chips: dict[str, Button] = {}
        self._game: Game | None = None
        self._levels: dict[str, Game | None] = {}  # by name; each is loaded when it is first chosen
        self._train, self._test = Flow(4, 4), Flow(4, 4)
        self._train_row, self._test_row = boxed(self._train), boxed(self._test)
        self._takes_levels = True
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, field in (("Levels", self.kind), ("Train on", self._train_row), ("Test on", self._test_row)):
            self.form.addRow(Label(title), field)
        self.kind.activated.connect(self._choose_kind)

    def offer(self, game: Game, takes_levels: bool) -> None:
        """This game's levels, split as is usual. A level that is in no file, or is the only one, is offered alone."""
        self._fill(game, takes_levels, [game])
        if len(self._levels) > 1 and takes_levels:
            self._split()
        else:
            self._show(game.level, (), ())

    def show_run(self, game: Game, levels: Sequence[Game], test_levels: Sequence[Game], takes_levels: bool) -> None:
        self._fill(game, takes_levels, [game, *levels, *test_levels])
        self._show(None if levels else game.level, *([each.level for each in some] for some in (levels, test_levels)))

    def choice(self) -> tuple[Game, tuple[Game, ...], tuple[Game, ...]]:
        """The first level, those to vary and train on (none if it is alone), and the test levels."""
        alone = self.kind.currentData()
        trained, tests = (
            tuple(self._level(name) for name, chip in chips.items() if chip.isChecked())
            for chips in (self.train_chips, self.test_chips)
        )
        if alone is None and not trained:
            raise RollscopeError("Choose at least one level to train on.")
        return (trained[0], trained, tests) if alone is None else (self._level(alone), (), tests)

    def _fill(self, game: Game, takes_levels: bool, known: Sequence[Game]) -> None:
        self._game, self._takes_levels = game, takes_levels
        self._levels = dict.fromkeys(_level_names(game)) | {level.level: level for level in known}
        self.kind.clear()
        if takes_levels and can_vary(game):
            self.kind.addItem("Several, with variations" if len(self._levels) > 1 else "This one, with variations")
        elif takes_levels and len(self._levels) > 1:
            self.kind.addItem("Several")
        for name in self._levels:
            self.kind.addItem(f"Level {name[:24]} alone", name)
        self.train_chips = {name: self._chip(name, f"Train on level {name}") for name in self._levels}
        self.test_chips = {name: self._chip(name, f"Only test on level {name}") for name in self._levels}
        self._train.replace(list(self.train_chips.values()))
        self._test.replace(list(self.test_chips.values()))

    def _chip(self, name: str, tip: str) -> Button:
        chip = Button(name[:24], lambda: self._toggled(name, chip), tip, "chip")
        chip.setAccessibleName(tip)
        chip.setMinimumWidth(30)
        return chip

    def _split(self) -> None:
        names = list(self._levels)
        trained = len(names) - int(len(names) * _TEST_SHARE)
        self._show(None, names[:trained], names[trained:])

    def _show(self, alone: str | None, trained: Sequence[str], tests: Sequence[str]) -> None:
        self.kind.setCurrentIndex(0 if alone is None else self.kind.findData(alone))
        for name in self._levels:
            self.train_chips[name].setChecked(name in trained)
            self.test_chips[name].setChecked(name in tests)
            self.test_chips[name].setEnabled(name != alone)
        has_choice = self._takes_levels and len(self._levels) > 1
        self.form.setRowVisible(self.kind, self.kind.count() > 1)
        self.form.setRowVisible(self._train_row, has_choice and alone is None)
        self.form.setRowVisible(self._test_row, has_choice)

    def _choose_kind(self) -> None:
        alone = self.kind.currentData()
        self._split() if alone is None else self._show(alone, (), ())
        self.chosen.emit()

    def _toggled(self, name: str, chip: Button) -> None:
        for other in (self.train_chips[name], self.test_chips[name]):
            if other is not chip:
                other.setChecked(False)
        self.chosen.emit()

    def _level(self, name: str) -> Game:
        level = self._levels[name]
        if level is None:
            location = self._game and location_of(self._game)
            assert location is not None
            level = self._levels[name] = load_game(location, int(name))
        return level


def _level_names(game: Game) -> list[str]:
    """Those of the game's files, unless it has been edited or is in none."""
    with contextlib.suppress(RollscopeError):
        if location := location_of(game):
            names = [str(level) for level in list_levels(location)]
            if game.level in names and load_game(location, int(game.level)).source == game.source:
                return names
    return []
