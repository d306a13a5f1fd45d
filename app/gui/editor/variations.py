"""The strip under the painter that varies or generates a level, and gives the planner's verdict on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ....engine import Game
from ...editing.variations import generate, vary
from ...editing.verdict import TrialSeries, Verdict, judge
from ..jobs import Job
from ..widgets.basics import STRETCH, Button, Label, ShortLabel, column, row, tooltip
from ..widgets.choosers import fresh_seed

_NOT_FOR_TWO = "A two-player level is not varied or generated, since that would favour one side."
_UNDO = "Undo brings back the level as it was."


class VariationStrip(QWidget):
    """`playable` gives the game as it is written now, or None after telling the user why there is none."""

    made = Signal(str)  # the text that is to replace the level's
    failed = Signal(object)

    def __init__(self, playable: Callable[[], Game | None]) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.vary = Button("Vary this level", self._vary, f"Change a few cells, and perhaps mirror it. {_UNDO}")
        self.generate = Button("Generate a level", self._generate, f"Make a new level in this one's style. {_UNDO}")
        self.judge = Button("How hard is it?", self._judge_open_level, "The planner's verdict on the level as it is")
        self.stop = Button("Stop", self.clear)
        self.headline, self.evidence = ShortLabel("", "title"), Label("", "muted", wrap=True)
        self._playable = playable
        self._tests: TrialSeries | None = None  # of the work whose result is awaited
        self._jobs: list[Job] = []
        self._originals: dict[tuple[str, str], Game] = {}  # what each generated level was made from, by its texts
        self._tips = {button: button.toolTip() for button in (self.vary, self.generate)}
        self._refusal = Label(_NOT_FOR_TWO, "caption", wrap=True)
        self._refusal.hide()
        buttons = row(self.vary, self.generate, self.judge, self.stop, STRETCH)
        self.setLayout(
            column(self.headline, self.evidence, self._refusal, buttons, spacing=4)
        )  # so the buttons never move
        self.refresh()

    @property
    def is_running(self) -> bool:
        return self._tests is not None

    @property
    def is_idle(self) -> bool:
        """Whether all work has ended, including any that was dropped."""
        return not any(job.is_running for job in self._jobs)

    def show_players(self, players: int) -> None:
        """A two-player level is not varied, and the buttons say why."""
        for button, tip in self._tips.items():
            button.setEnabled(players == 1)
            button.setToolTip(tip if players == 1 else tooltip(_NOT_FOR_TWO))
        self._refusal.setVisible(players > 1)

    def clear(self) -> None:
        """Drop the verdict and any work under way, so that a late result never replaces what the user has changed."""
        if self._tests is not None:
            self._tests.stop()
        self._tests = self.verdict = None
        self.refresh()

    def refresh(self) -> None:
        if self._tests is not None:
            lines = "Playing to see whether it can be won…", self._tests.progress
        else:
            lines = (self.verdict.headline, self.verdict.evidence) if self.verdict else ("", "")
        for label, text in zip((self.headline, self.evidence), lines, strict=True):
            label.setText(text)
            label.setVisible(bool(text))
        self.stop.setVisible(self.is_running)

    def _vary(self) -> None:
        if (game := self._playable()) is not None:
            self._start(lambda tests: vary(game, fresh_seed()), self._use)

    def _generate(self) -> None:
        """Each press starts from the user's own level, since remakes of remakes would grow and lose its style."""
        if (game := self._playable()) is None:
            return
        original = self._originals.get((game.source.rules, game.source.layout), game)

        def use(remake: Game) -> None:
            self._originals[game.source.rules, remake.source.layout] = original
            self._use(remake)

        self._start(partial(generate, original, fresh_seed()), use)

    def _judge_open_level(self) -> None:
        if (game := self._playable()) is not None:
            self._start(partial(judge, game), self._show_verdict)

    def _use(self, game: Game) -> None:
        self.made.emit(game.source.layout)
        self._start(partial(judge, game), self._show_verdict)

    def _show_verdict(self, verdict: Verdict) -> None:
        self.verdict = verdict

    def _start(self, work: Callable[[TrialSeries], Any], done: Callable[[Any], object]) -> None:
        self.clear()
        tests = self._tests = TrialSeries()

        def deliver(to: Callable[[Any], object], outcome: object) -> None:
            if tests is self._tests:
                self._tests = None
                to(outcome)
                self.refresh()

        self._jobs = [job for job in self._jobs if job.is_running]
        self._jobs.append(Job(self, partial(work, tests), partial(deliver, done), partial(deliver, self.failed.emit)))
        self.refresh()
