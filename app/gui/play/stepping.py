"""The page for stepping through a search."""

import dataclasses
import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ....engine import Decision
from ....engine.iteration import Playout
from ...session import SearchStep, Session, Snapshot, Stage
from .. import theme
from ..widgets.basics import STRETCH, Button, IconButton, Label, ShortLabel, boxed, column, row, scrolling, timer
from ..widgets.export import Tables
from ..widgets.ghost import Ghost
from ..widgets.learner_update import LearnerUpdate
from ..widgets.panel import Page
from ..widgets.playout_diagram import PlayoutDiagram
from ..widgets.playout_words import describe, formula, selected_moves
from ..widgets.search_panel import label_of
from ..widgets.trees import TreeDiagram
from .withheld import WITHHELD

_FRAME_MS = 33
_STEPS_PER_S, _LONGEST_S = 7.0, 1.6  # of an animation, in which a step is a move or a node
_NOT_STEPPING = "Press I to run the first iteration of the search."
_JUMPS = (
    (-10, "Ten iterations back"),
    (-1, "One iteration back (U)"),
    (1, "Run one iteration (I)"),
    (10, "Run ten more (E)"),
    (100, "Run a hundred more (C)"),
)


class SteppingPage(Page):
    """The session knows which iteration and stage are shown. This only animates the way there."""

    ghost_moved = Signal()

    def __init__(self, session: Session) -> None:
        self._session, self._snapshot = session, Snapshot()
        self.step: SearchStep | None = None
        self.ghost: Ghost | None = None
        self.board_decision: Decision | None = None  # for the layers, which leave the board to the ghost's path
        self.progress = self._goal = self._rate = self._drawn_at = 0.0
        self.title, self.formula, self.sentence = Label(role="heading"), ShortLabel(role="muted"), Label(wrap=True)
        self.diagram, self.tree, self.learner = PlayoutDiagram(), TreeDiagram(), LearnerUpdate()
        self.jumps = {
            count: Button(f"{count:+}".replace("-", "−"), partial(session.step_search, count), tip, "small")
            for count, tip in _JUMPS
        }
        self.last = Button("Last", self._go_to_last, "Go to the last iteration of this move's search", "small")
        self.stages = {stage: Button(stage.name.title(), partial(self._go_to, stage), role="chip") for stage in Stage}
        self._diagram_area = scrolling(self.diagram)
        super().__init__(self._lay_out(), _NOT_STEPPING)
        self._timer = timer(self, _FRAME_MS, self._animate, repeating=True)
        theme.follow(self, lambda: self.sentence.setMinimumHeight(theme.zoomed(31)))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot, self.step = self.step, snapshot, snapshot.search_step
        self.last.setEnabled(self._last_number() > 0)
        if self.step is not None and self.step is before:
            return
        if self.step is None or self.step.iteration is None or snapshot.own_state is None:
            self._timer.stop()
            self.ghost = self.board_decision = None
            self.set_reason(_why_no_iteration(snapshot))
            return
        iteration, stage = self.step.iteration, self.step.stage
        playout, decision = iteration.playout, iteration.after if stage is Stage.BACKUP else iteration.before
        if before is None or before.iteration is not iteration:
            self.ghost, self.progress = Ghost.of(snapshot.own_state, playout), 0.0
        self.board_decision = dataclasses.replace(decision, path=None, values=None)
        self._show_words(playout, iteration.number, stage)
        self.learner.show_iteration(iteration, stage is Stage.BACKUP)
        self.tree.all_actions = snapshot.own_state.game.all_actions
        self.tree.show_decision(
            dataclasses.replace(decision, line=playout.moves[: len(playout.selections)]), snapshot.controller
        )
        self.tree.setVisible(decision.tree is not None)
        self._rows.setStretchFactor(self._diagram_area, 9 if playout.selections else 1)
        self.set_reason("")
        self._head_for(_progress_after(playout, stage))

    def tag(self) -> str:
        """What to say over the game."""
        if self.step is None or self.step.iteration is None:
            return ""
        return f"Iteration {self.step.iteration.number:,}: the ghost is the search's simulation"

    def tables(self) -> Tables:
        tree = {"tree": self.tree.nodes.rows} if self.tree.nodes else {}
        return self.diagram.tables() | tree | self.learner.tables()

    def _lay_out(self) -> QWidget:
        first = Button("First", partial(self._session.seek_search, 1, Stage.SELECTION), "Start again", "small")
        back = IconButton("back", "One phase back (K)", partial(self._session.step_search, 0, -1))
        forward = IconButton("forward", "Run one phase (L)", partial(self._session.step_search, 0, 1))
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        top = row(self.title, STRETCH, first, *self.jumps.values(), self.last, spacing=3)
        stages = row(back, *((chip, 1) for chip in self.stages.values()), forward, spacing=3)
        bottom = boxed(row((self.tree, 2), (self.learner, 3), spacing=12))
        self._rows = column(top, stages, self.sentence, self.formula, self._diagram_area, (bottom, 5), spacing=5)
        return boxed(self._rows)

    def _show_words(self, playout: Playout, number: int, stage: Stage) -> None:
        self.title.setText(f"Iteration {number:,}")
        self.sentence.setText(describe(playout, stage))
        self.formula.setText(formula(playout))
        for each, chip in self.stages.items():
            chip.setChecked(each is stage)
            chip.setEnabled(bool(playout.selections))

    def _go_to(self, stage: Stage) -> None:
        if self.step and self.step.iteration:
            self.stages[stage].setChecked(stage is self.step.stage)  # until the session has got there
            self._session.seek_search(self.step.iteration.number, stage)

    def _last_number(self) -> int:
        snapshot = self._snapshot
        return snapshot.decision.iterations if snapshot.decision and snapshot.decided_by == snapshot.controller else 0

    def _go_to_last(self) -> None:
        self._session.seek_search(self._last_number())

    def _head_for(self, goal: float) -> None:
        """Forwards it is animated, and backwards it jumps."""
        self._goal, self._drawn_at = goal, time.perf_counter()
        self._rate = max(_STEPS_PER_S, (goal - self.progress) / _LONGEST_S)
        self._timer.start()
        self._animate()

    def _animate(self) -> None:
        now = time.perf_counter()
        self.progress, self._drawn_at = min(self.progress + (now - self._drawn_at) * self._rate, self._goal), now
        if self.progress == self._goal:
            self._timer.stop()
        if self.step is None or self.step.iteration is None or self.ghost is None:
            return
        playout = self.step.iteration.playout
        self.diagram.show_playout(playout, self.step.stage, self.progress, self._snapshot.controller)
        self._diagram_area.ensureVisible(0, self.diagram.focus_y(), 0, theme.zoomed(60))
        if (moves := min(int(self.progress), len(playout.moves))) != self.ghost.moves:
            self.ghost = dataclasses.replace(self.ghost, moves=moves)
            self.ghost_moved.emit()


def _why_no_iteration(snapshot: Snapshot) -> str:
    if (step := snapshot.search_step) is None:
        return WITHHELD if snapshot.is_search_secret else _NOT_STEPPING
    return f"{label_of(snapshot.controller)}: {step.refusal}" if step.refusal else "Starting the search…"


def _progress_after(playout: Playout, stage: Stage) -> int:
    in_tree, moves = len(playout.selections), len(playout.moves)
    return (selected_moves(playout), in_tree, moves, moves + in_tree + 1)[stage]
