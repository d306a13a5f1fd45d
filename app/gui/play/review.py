"""Reviewing the game that is shown: the background job, its findings as a page, and the better line on the board."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from ....controllers import HUMAN
from ....engine import State
from ....engine.recording import Branch
from ...review import MoveFinding, Review, Reviewer, why_not_reviewable
from ...session import Phase, Session, Snapshot
from ..idle import WindowIdle
from ..jobs import Job
from ..shell import Workbench
from ..widgets.basics import (
    STRETCH,
    Button,
    Label,
    ShortLabel,
    boxed,
    column,
    flat_table,
    row,
    scrolling,
    tooltip,
)
from ..widgets.export import Tables
from .better_line import draw_better_line
from .review_curves import mark_icon
from .withheld import WITHHELD

_COLUMNS = ("Tick", "Grade", "What happened")
_EFFORT_STEP, _MOST_EFFORT = 5.0, 125.0
_INVITATION = "A search grades each move, and finds the last tick at which a lost game could be saved. Press G."


class _Subject(NamedTuple):
    branch: Branch
    player: int


class ReviewPage(QWidget):
    """Keeps a review for each branch that has not changed since. One runs at a time, on the branch and side shown."""

    changed = Signal()  # the review that is shown
    wanted = Signal()  # the page should come to the front

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._session: Session = workbench.session
        self.review: Review | None = None  # the one that is shown
        self._snapshot = Snapshot()
        self._reviews: dict[_Subject, tuple[Review, float]] = {}  # with their efforts
        self._reviewer: Reviewer | None = None
        self._reviewed: _Subject | None = None  # by that reviewer
        self._jobs: list[Job] = []
        self._effort = 1.0  # of the newest reviewer
        self._is_due = False  # whether one starts as soon as the game stands still
        self._jump_from: int | None = None  # if this tick is still shown at the first finding, go there
        self._listed: list[MoveFinding] = []
        self.status, self.detail = ShortLabel(role="muted"), Label(wrap=True)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.run = Button("Review", self._run_clicked, role="small")
        self.table = flat_table(len(_COLUMNS), stretched=2)
        self.table.setHeaderLabels(list(_COLUMNS))
        for signal in (self.table.itemClicked, self.table.itemActivated):
            signal.connect(lambda item: self._session.seek(self._listed[self.table.indexOfTopLevelItem(item)].tick))
        self.next = Button("Next mistake", self.go_to_mistake, "M, and J for the one before", "small")
        self.again = Button("Try again from here", self.try_again, "Take over here, in a new branch (Y)", "small")
        buttons = row(self.next, self.again, STRETCH, self.run)
        self.setLayout(column(self.status, (self.table, 1), (scrolling(boxed(row(self.detail))), 1), buttons))
        self._show_review()

    @property
    def is_busy(self) -> bool:
        return any(job.is_running for job in self._jobs)

    @property
    def finding(self) -> MoveFinding | None:
        """The one about the move of the tick that is shown."""
        return self.review.finding_at(self._snapshot.tick) if self.review else None

    @property
    def better_moves(self) -> tuple[str, ...]:
        finding = self.finding
        return finding.better.moves if finding and finding.better else ()

    def start(self) -> None:
        """Review the branch that is shown, unless that is done or under way."""
        self.wanted.emit()
        if self._reviewer is None and (self.review is None or self.review.stage):
            self._begin(1.0)

    def stop(self) -> None:
        """What has been found so far stays."""
        self._is_due, self._jump_from = False, None
        if self._reviewer is not None and self._reviewed is not None:
            self._reviewer.stop()
            self._reviews[self._reviewed] = self._reviewer.review, self._effort
            self._reviewer = None
            self._show_review()

    def go_to_mistake(self, forward: bool = True) -> None:
        self.start()
        if self.review and (finding := self.review.next_finding(self._snapshot.tick, forward)):
            self._session.seek(finding.tick)
        elif self._is_due or self._reviewer:
            self._jump_from = self._snapshot.tick

    def try_again(self) -> None:
        """Hand the chosen side to the person, at the tick that is shown or, if that ends it, where it was lost."""
        state, points = self._snapshot.state, self.review.turning_points if self.review else ()
        if state is not None and state.status != "running":
            if not points:
                return
            self._session.seek(points[0].tick)
        self._session.switch(HUMAN, self._snapshot.player)
        self._session.play()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        branches = snapshot.history.branches if snapshot.history else ()
        if self._reviewer and self._reviewed != self._subject():
            self.stop()
        self._reviews = {subject: kept for subject, kept in self._reviews.items() if subject.branch in branches}
        self.refresh()
        if self.isVisible() and _place(snapshot) != _place(before):
            self._show_place()

    def refresh(self) -> None:
        """Call it for every frame."""
        subject = self._subject()
        if self._is_due and subject and self._snapshot.phase in (Phase.PAUSED, Phase.REPLAYING):
            self._launch(subject)
        kept = self._reviews.get(subject) if subject else None
        review = self._reviewer.review if self._reviewer else kept and kept[0]
        if review is not self.review:
            self.review = review
            self._show_review()
            self._jump_if_wanted()
            self.changed.emit()

    def tag(self) -> str:
        """What to say over the game."""
        finding = self.finding
        return f"{finding.grade.capitalize()}. {finding.details[0]}" if finding and finding.better else ""

    def paint_better_line(self, painter: QPainter, state: State) -> None:
        """An overlay of the game's view."""
        if (finding := self.finding) and finding.better and state.tick == finding.tick:
            draw_better_line(painter, state, finding.better.path)

    def tables(self) -> Tables:
        return {"review": self.review.table} if self.review else {}

    def showEvent(self, event: QShowEvent) -> None:
        self._show_place()

    def _subject(self) -> _Subject | None:
        history = None if self._snapshot.is_search_secret else self._snapshot.history
        return history and _Subject(history.branch, self._snapshot.player)

    def _run_clicked(self) -> None:
        if self._reviewer:
            self.stop()
        elif self.review and not self.review.stage and (subject := self._subject()):
            self._begin(min(self._reviews[subject][1] * _EFFORT_STEP, _MOST_EFFORT))
        else:
            self.start()

    def _begin(self, effort: float) -> None:
        if (subject := self._subject()) is None:
            return
        branch = subject.branch.sides[subject.player]
        if reason := why_not_reviewable(branch.game):
            self._workbench.report(reason, "info")
            return
        if self._snapshot.phase is not Phase.REPLAYING:
            self._session.pause()
        self._is_due, self._effort = True, effort
        self._jump_from = branch.ticks if branch.status == "loss" else None

    def _launch(self, subject: _Subject) -> None:
        self._is_due = False
        if why_not_reviewable(subject.branch.game):  # another game was opened meanwhile
            return
        reviewer = Reviewer(subject.branch, self._effort, subject.player)
        self._reviewer, self._reviewed = reviewer, subject
        idle = WindowIdle(self)
        reviewer.give_way = idle.wait

        def end(error: Exception | None = None) -> None:
            idle.deleteLater()
            if reviewer is self._reviewer:
                self.refresh()
                self.stop()
            if error is not None:
                self._workbench.report(error)

        self._jobs = [job for job in self._jobs if job.is_running]
        self._jobs.append(Job(self, reviewer.finish, lambda _: end(), end))

    def _jump_if_wanted(self) -> None:
        if (review := self.review) and self._jump_from == self._snapshot.tick and review.findings:
            self._session.seek((review.turning_points or review.findings)[0].tick)
            self._jump_from = None

    def _show_review(self) -> None:
        review = self.review
        if review is None:
            text, label, tip = "This game has not been reviewed.", "Review", "Grade each move (G)"
        elif self._reviewer:
            text, label, tip = f"{review.stage}… {review.share_done:.0%}", "Stop", "Keep what has been found"
        elif review.stage:
            text, label, tip = f"Stopped. {review.tally()}.", "Review", "Begin again (G)"
        else:
            text, label, tip = f"{review.tally()}.", "Look deeper", "Review again, with five times the work"
        self.status.setText(text)
        self.run.setText(label)
        self.run.setToolTip(tooltip(tip))
        if (findings := review.findings if review else []) != self._listed:
            self._listed = findings
            self.table.clear()
            self.table.addTopLevelItems([_item(finding) for finding in findings])
            rows_px = self.table.sizeHintForRow(0) * len(findings)
            self.table.setMaximumHeight(max(0, self.table.header().sizeHint().height() + rows_px + 4))
        self.table.setVisible(bool(findings))
        self.next.setEnabled(bool(findings))
        self._show_place()

    def _show_place(self) -> None:
        finding, state = self.finding, self._snapshot.state
        item = self.table.topLevelItem(self._listed.index(finding)) if finding in self._listed else None
        if item is not self.table.currentItem():
            self.table.setCurrentItem(item)  # pyright: ignore[reportArgumentType]
        self.detail.setText("\n".join((finding.heading, *finding.details)) if finding else self._about_place())
        is_running = state is not None and state.status == "running"
        self.again.setEnabled(self.review is not None and (is_running or bool(self.review.turning_points)))

    def _about_place(self) -> str:
        review, tick, game = self.review, self._snapshot.tick, self._snapshot.game
        if self._snapshot.is_search_secret:
            return WITHHELD
        if review is None:
            return (game and why_not_reviewable(game)) or _INVITATION
        lines = [*review.notes, *["No mistake was found."] * (not review.stage and not review.findings)]
        if tick < len(review.moves):
            move = review.moves[tick]
            choice = f" The search would play {move.best}." if move.best != move.played else ""
            lines.insert(0, f"Tick {tick:,}, {move.grade}: {move.played} had a {move.risk:.0%} risk of losing.{choice}")
        return "\n".join(lines or (point.heading for point in review.turning_points))


def _place(snapshot: Snapshot) -> tuple[object, ...]:
    return snapshot.tick, snapshot.game, snapshot.is_search_secret


def _item(finding: MoveFinding) -> QTreeWidgetItem:
    item = QTreeWidgetItem([f"{finding.tick:,}", finding.grade, finding.summary])
    item.setIcon(1, mark_icon(finding.grade))
    item.setToolTip(2, tooltip(finding.summary))
    return item
