"""Replaying the selected demonstration."""

from bisect import bisect_right
from itertools import accumulate

from ....engine.recording import Recording
from ....learners.demonstrations import Demonstration, LibraryEntry
from ...problems import Problem
from ...session import Session, Snapshot
from ..jobs import Job
from ..widgets.basics import Card, IconButton, Slider, column, row
from ..widgets.facts import Facts
from ..widgets.game_view import GameView

NOTHING_SELECTED = "Select a demonstration to replay it."
_UNFINISHED = "The recording stops before the game's end."


class Preview(Card):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session()
        self.view, self.facts = GameView(NOTHING_SELECTED), Facts()
        self.toggle = IconButton("play", "Replay or pause (P)", self.session.toggle)
        self.slider = Slider("Tick")
        self.slider.actionTriggered.connect(lambda: self.session.seek(self.slider.sliderPosition()))
        self._entry: LibraryEntry | None = None  # what is wanted
        self._loading = False
        self._opened: Demonstration | None = None
        self._ends: list[int] = []  # of its passages
        self._recording: Recording | None = None
        self._seen: Snapshot | None = None
        self.setLayout(column((self.view, 1), row(self.toggle, self.slider), self.facts, spacing=8, margin=8))
        self._clear(NOTHING_SELECTED)

    def show_entry(self, entry: LibraryEntry | None) -> None:
        old, self._entry = self._entry, entry
        if old and entry and (old.demonstration, old.problem) == (entry.demonstration, entry.problem):
            return
        self._clear(NOTHING_SELECTED if entry is None else entry.problem or "Loading…")
        self._load()

    def refresh(self) -> None:
        now, opened = self.session.snapshot, self._opened
        if now is self._seen or opened is None or self._recording is None or now.state is None:
            return
        if now.history is not self._recording.snapshot():  # it is still the one before
            return
        self._seen = now
        self.view.show_state(now.state)
        self.toggle.show_as("pause" if now.phase.is_moving else "play", "Replay or pause (P)")
        if not self.slider.isSliderDown():
            self.slider.setValue(now.tick)
        passage = opened.passages[min(bisect_right(self._ends, now.tick), len(self._ends) - 1)]
        self.view.set_tag("" if passage.shown else "Not part of what learners see")
        at_end = now.tick == self._ends[-1]
        self.view.set_message(opened.outcome.capitalize() if at_end else "", now.state.ending or _UNFINISHED)
        tick = f"{now.tick:,} of {self._ends[-1]:,}"
        self.facts.set_facts(
            {"tick": tick, "score": f"{(now.own_state or now.state).score:,}", "played by": passage.player}
        )

    def _clear(self, reason: str) -> None:
        self.session.pause()
        self._opened = self._recording = None
        self.view.show_state(None)
        self.view.set_placeholder(reason)
        self.facts.set_facts({})
        self.slider.setValue(0)
        for control in (self.toggle, self.slider):
            control.setEnabled(False)

    def _load(self) -> None:
        """One at a time, so that running down the list with a key starts no pile of threads."""
        wanted = self._entry and self._entry.demonstration
        if wanted and not self._loading:
            self._loading = True
            Job(self, wanted.recording, lambda made: self._open(wanted, made), lambda error: self._open(wanted, error))

    def _open(self, loaded: Demonstration, recording: Recording | Exception) -> None:
        self._loading = False
        if self._entry is None or self._entry.demonstration != loaded:
            self._load()
        elif isinstance(recording, Exception):
            self._clear(Problem.of(recording, f"{self._entry.path.name} cannot be replayed.").text)
        elif not loaded.passages:
            self._clear("It has no moves.")
        else:
            self._opened, self._recording = loaded, recording
            self._ends = list(accumulate(len(passage.moves) for passage in loaded.passages))
            self.slider.setRange(0, loaded.ticks)
            self.slider.setPageStep(max(1, loaded.ticks // 10))
            for control in (self.toggle, self.slider):
                control.setEnabled(True)
            self.session.open(recording, play=False)
            self.session.choose_side(loaded.source.split_side()[1] or 0)
            self.session.seek(loaded.first_shown_tick)
            if self.isVisible():
                self.session.replay()
