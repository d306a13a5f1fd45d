"""The strip under the painter that has an agent play the level many times."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from ....controllers.base import Budget
from ....controllers.registry import BUILT_IN, controller_class, listing
from ....engine import Game
from ...editing.trials import GENERAL_AGENTS, LevelTest, deaths, summarise
from ..jobs import Job
from ..widgets.basics import STRETCH, Button, Label, ShortLabel, column, row

_INVITATION = "An agent plays the level in the background. Red discs then count the deaths in each cell."


class TrialStrip(QWidget):
    """`playable` gives the game as it is written now, or None after telling the user why there is none."""

    deaths_changed = Signal(object)
    failed = Signal(object)

    def __init__(self, playable: Callable[[], Game | None]) -> None:
        super().__init__()
        self.test: LevelTest | None = None
        self.button = Button("Test this level", self._toggle)
        self.agent = QComboBox()
        self.games = QSpinBox(minimum=1, maximum=10_000, value=10, suffix=" games")
        self.budget = QSpinBox(minimum=1, maximum=1000, value=2, suffix=" ms a move")
        self.headline = ShortLabel("", "title")
        self.causes = Label(_INVITATION, "muted", wrap=True)
        self._playable = playable
        self._jobs: list[Job] = []
        for name in GENERAL_AGENTS:
            self.agent.addItem(BUILT_IN[name].label, name)
        for widget, name in ((self.agent, "The agent"), (self.games, "Games to play"), (self.budget, "Time to think")):
            widget.setAccessibleName(name)
            widget.setToolTip(name)
        controls = row(self.button, self.agent, self.games, self.budget, STRETCH)
        self.setLayout(column(controls, self.headline, self.causes, spacing=4))
        self.headline.hide()

    @property
    def is_running(self) -> bool:
        return self.test is not None and self._jobs[-1].is_running

    @property
    def is_idle(self) -> bool:
        """Whether every test has ended, including those that were dropped."""
        return not any(job.is_running for job in self._jobs)

    def offer_agent(self, name: str) -> None:
        """Add the user's own agent to the list."""
        if name and name not in BUILT_IN and self.agent.findData(name) < 0:
            self.agent.addItem(listing(name).label, name)

    def clear(self) -> None:
        """Drop results that no longer describe the level."""
        if self.test is not None:
            self.stop()
            self.test = None
            self.refresh()

    def stop(self) -> None:
        if self.test is not None:
            self.test.stop()

    def refresh(self) -> None:
        test = self.test
        trials = test.trials if test else ()
        headline, *causes = summarise(trials) or [""]
        if test and self.is_running:
            progress = f"game {min(len(trials) + 1, test.games)} of {test.games}, tick {test.tick}"
            headline = f"{headline} · {progress}" if headline else progress.capitalize()
        self.headline.setText(headline)
        self.headline.setVisible(bool(headline))
        self.causes.setText(" · ".join(causes) or ("No game was lost." if trials else _INVITATION))
        self.button.setText("Stop the test" if self.is_running else "Test this level")
        self.deaths_changed.emit(deaths(trials))

    def _toggle(self) -> None:
        if self.is_running:
            self.stop()
        elif (game := self._playable()) is not None:
            name = self.agent.currentData()
            has_budget = issubclass(controller_class(name).Settings, Budget)
            settings: dict[str, Any] = {"budget_ms": self.budget.value()} if has_budget else {}
            test = self.test = LevelTest(game, name, settings, self.games.value())
            self._jobs = [job for job in self._jobs if job.is_running]
            self._jobs.append(Job(self, test.run, lambda _: self.refresh(), self._fail))
            self.refresh()

    def _fail(self, error: Exception) -> None:
        self.refresh()
        self.failed.emit(error)
