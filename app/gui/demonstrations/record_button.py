"""The Play tab's switch for recording demonstrations."""

from typing import TYPE_CHECKING

from ...training.messages import RunPhase
from ...training.recording import SessionRecorder
from .. import icons, theme
from ..shell import Workbench
from ..widgets.basics import Button, timer

if TYPE_CHECKING:  # it imports every learner, which the Play tab need not wait for
    from ...training.live_game import LiveGame

_WATCH_MS = 250
_TIP = (
    "Save your moves as a demonstration, and give them to a DQN that is training on this game. "
    "The planner's and the scripted player's are recorded too, under their own names."
)


class RecordButton(Button):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__("Record", tip=_TIP)
        self._workbench = workbench
        self._live_game: LiveGame | None = None
        self._hinted: object = None  # the run that the person has been told of
        self._warned: object = None  # the run and test level likewise
        self._ticks_before = 0
        self.recording = SessionRecorder(on=False)
        workbench.session.observe(self.recording)
        self.setCheckable(True)
        self.toggled.connect(self._switch)
        theme.changed.connect(self._restyle)
        self._restyle()

    def teach(self, live_game: "LiveGame") -> None:
        """From now on, recorded moves also go to the run beside this game."""
        self._live_game = live_game
        self.recording.recorder.listener = live_game.demonstrate
        for watch in (self._hint, self._warn_of_test_level):
            timer(self, _WATCH_MS, watch, repeating=True).start()

    def _switch(self, on: bool) -> None:
        recorder = self.recording.recorder
        self.recording.on = on
        self._restyle()
        if on:
            self._ticks_before = recorder.shown_ticks
            return
        recorder.flush()
        ticks = recorder.shown_ticks - self._ticks_before
        nothing = "Nothing was recorded: only your moves, the planner's and the scripted player's are."
        self._workbench.report(f"Recorded {ticks:,} moves. See the Demonstrations tab." if ticks else nothing, "info")

    def _hint(self) -> None:
        """Tell a person who plays a run's game unrecorded, once for each run."""
        missed, self.recording.missed = self.recording.missed, None
        worker = self._live_game and self._live_game.worker
        if missed and worker and worker is not self._hinted and worker.learns_from(missed):
            self._hinted = worker
            self._workbench.report("DQN is training on this game. Turn on Record to have it learn from you.", "info")

    def _warn_of_test_level(self) -> None:
        game, self.recording.recorded = self.recording.recorded, None
        worker = self._live_game and self._live_game.worker
        is_test = game and worker and worker.wanted is not RunPhase.ENDED and worker.snapshot.is_test(game)
        if game and is_test and self._warned != (worker, game.level_identity):
            self._warned = worker, game.level_identity
            self._workbench.report(
                f"The run in the Train tab is tested on level {game.level}, so it does not learn from play there. "
                "Your moves are still saved as a demonstration.",
                "warning",
            )

    def _restyle(self) -> None:
        colors = theme.current()
        self.setIcon(icons.icon("record", colors.danger if self.isChecked() else colors.muted))


def record_button_of(workbench: Workbench) -> RecordButton:
    button = workbench.tab("Play").findChild(RecordButton)
    assert button is not None
    return button
