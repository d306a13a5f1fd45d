"""Train a learner, watch its newest policy, and teach it by playing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer

from ....controllers.human import Keys
from ....engine import LEVEL_TEXT, Game, RollscopeError
from ....learners.reports import SCORE
from ....learners.run_files import WEIGHTS, newest
from ...session import Snapshot as GameSnapshot
from ...session.recent import Autosave
from ...training.guidance import next_step
from ...training.live_game import LiveGame
from ...training.messages import RunPhase
from ...training.runs import StoredRun
from ...training.worker import NewRun, RunSnapshot, TrainingWorker
from ..demonstrations.record_button import record_button_of
from ..tabs import Tab
from ..widgets.basics import Button, Label, ShortLabel, boxed, column, divider, make_primary, number, row
from ..widgets.environments import may_import
from ..widgets.facts import Facts
from ..widgets.panel import Panel
from .charts import WINS, Charts
from .choosers import PaceBox
from .compare import CompareButton
from .runs import RunList
from .setup import FROM_PLAY, TrainingSetup
from .teaching import TeachingPage
from .watching import GamePane, PolicyPane

if TYPE_CHECKING:
    from ..shell import Workbench

_WATCH_MS = 100
_ADDED_RUNS = "run folders"  # in the preferences


class TrainTab(Tab):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.live_game = LiveGame()
        self.live_game.session.observe(Autosave(workbench.recent, agents=False))  # a person may take over
        self.worker: TrainingWorker | None = None
        added = tuple(Path(name) for name in workbench.preferences.get(_ADDED_RUNS, []) if isinstance(name, str))
        self.setup, self.runs, self.charts = TrainingSetup(self._game_in_play), RunList(added), Charts()
        self.game, self.policy_pane, self.facts = GamePane(self.live_game), PolicyPane(), Facts(13)
        self.start = Button("Start", self._start_or_pause, role="primary")
        self.stop = Button("Stop", self._stop, "Save the run and end it. It can be resumed from Runs.")
        self.best = Button("Play best", self._ask_for_best, "Save the run, and open its best weights in the Play tab.")
        self.compare, self.pace, self.teaching = CompareButton(), PaceBox(), TeachingPage(self.live_game)
        self.hint, self._refusal = ShortLabel(role="title"), Label(role="danger", wrap=True)
        self._resumed: StoredRun | None = None  # until its game is known
        self._seen: RunSnapshot | None = None
        self._seen_game = GameSnapshot()
        self._was_moving = True
        self._best_wanted: TrainingWorker | None = None  # until it has saved
        self._lay_out()
        self.setup.chosen.connect(self._show_choice)
        self.setup.checked.connect(self._show_controls)
        self.setup.form.edited.connect(self._configure)
        self.runs.overlays_changed.connect(self.charts.set_overlays)
        self.runs.resume_asked.connect(self.begin)
        self.runs.failed.connect(workbench.report)
        self.compare.failed.connect(workbench.report)
        self.compare.ended.connect(self.runs.reload)
        self.teaching.failed.connect(workbench.report)
        self.teaching.opened.connect(self.game.stage.view.setFocus)
        self.pace.chosen.connect(lambda pace: self.worker and self.worker.set_pace(pace))
        self.setup.begin()
        record_button_of(workbench).teach(self.live_game)
        self._watcher = QTimer(self, interval=_WATCH_MS)  # a run goes on, and can fail, behind other tabs
        self._watcher.timeout.connect(self._watch)
        self._watcher.start()
        self._watch()

    @property
    def is_training(self) -> bool:
        return self.worker is not None and self.worker.snapshot.phase is not RunPhase.ENDED

    def begin(self, run: NewRun | StoredRun) -> None:
        """Start a new run, or go on with a stored one."""
        if self.is_training or not may_import(self, run.game if isinstance(run, StoredRun) else run.game.name):
            return
        self._put_run_away()
        chosen = self.setup.teachers.agent, self.setup.sides.opponents.agent
        worker = TrainingWorker(run, self.setup.stored.isChecked(), self.pace.pace, *chosen)
        self.worker = self.live_game.worker = worker
        self.compare.follow(worker)
        self._resumed = run if isinstance(run, StoredRun) else None
        if self._resumed:
            self.setup.show_run(self._resumed, worker.teacher)
            self._warn_of_teacher(self._resumed, worker)
        self._show_learner()
        if run.learner.takes_demonstrations:
            self.side.show_page(self.teaching)
        self.game.stage.view.setFocus()
        self._watch()

    def offer_game(self, name: str) -> None:
        """Set up DQN on this game, if no run is under way."""
        if self.is_training:
            self.workbench.report("A run is under way. Stop it to start another.", "info")
        elif not self.setup.choose(name):
            self.workbench.report(f"To train on {name}, open it in Play, and choose “{FROM_PLAY}” here.", "info")

    def refresh(self) -> None:
        if self._resumed is None:  # a resumed run's levels come first
            self.live_game.poll()
        if self.worker is not None:
            self.charts.show_progress(self.worker.snapshot.progress, self.compare.progress)
            self.teaching.check_if_due()
        before, now = self._seen_game, self.live_game.session.snapshot
        self._seen_game = now
        if now.problem is not None and now.problem is not before.problem:
            self.workbench.report(now.problem)
        if now is not before:
            self.game.show_snapshot(now)
        if self.worker is not None:
            self.policy_pane.show_decision(self.live_game.policy_decision, self.worker.learner.name)

    def subject(self) -> str:
        return self.setup.game.name if self.setup.game else ""

    def entered(self) -> None:
        self.runs.reload()
        if self._was_moving and self.live_game.has_policy and not self.live_game.is_persons_turn:
            self.live_game.session.play()

    def left(self) -> None:
        snapshot = self.live_game.session.snapshot
        self._was_moving = snapshot.phase.is_moving or snapshot.state is None or snapshot.state.status != "running"
        self.live_game.session.pause()

    def game_keys(self) -> Keys | None:
        return self.live_game.session.keys if self.live_game.is_persons_turn else None

    def hotkeys(self) -> Mapping[Qt.Key, Callable[[], object]]:
        session = self.live_game.session
        return {
            **dict.fromkeys((Qt.Key.Key_Comma, Qt.Key.Key_Left), lambda: session.seek_by(-1)),
            **dict.fromkeys((Qt.Key.Key_Period, Qt.Key.Key_Right), lambda: session.seek_by(1)),
            Qt.Key.Key_PageUp: lambda: session.seek_mark(False),
            Qt.Key.Key_PageDown: lambda: session.seek_mark(True),
            Qt.Key.Key_V: self.game.timeline.replay_or_pause,
            Qt.Key.Key_B: self.game.timeline.next_branch,
            Qt.Key.Key_H: self.game.change_turn,
            Qt.Key.Key_P: self.live_game.toggle,
            Qt.Key.Key_R: self.live_game.new_game,
        }

    def focus_lost(self) -> None:
        self.live_game.session.pause_human()

    def shut_down(self) -> None:
        self._watcher.stop()
        self.workbench.preferences.set(_ADDED_RUNS, [str(folder) for folder in self.runs.others])
        self.live_game.session.close()
        self.compare.follow(None)
        self._stop()

    def has_shut_down(self) -> bool:
        return self.live_game.session.is_closed and not (self.is_training or self.compare.is_busy)

    def _lay_out(self) -> None:
        self.start.setMinimumWidth(76)
        bar = row(self.setup.choices, divider(), self.start, self.stop, self.best, divider(), self.facts, spacing=8)
        bar.setStretchFactor(self.facts, 1)
        bar.addLayout(row(Label("Pace", "muted"), self.pace, self.compare))
        self.side = Panel("Set-up", self.setup)
        self.side.add_page("Teach", self.teaching)
        self.side.add_page("Network", self.policy_pane)
        self.side.add_page("Settings", self.setup.settings_page)
        self.side.add_page("Runs", self.runs)
        splitter = self.workbench.splitter
        left = boxed(column(self.hint, self._refusal, (self.game, 1), spacing=8))
        right = splitter("train panels", Qt.Orientation.Vertical, (self.charts, 56), (self.side, 44))
        halves = splitter("train halves", Qt.Orientation.Horizontal, (left, 53), (right, 47))
        self.setLayout(column(bar, (halves, 1), spacing=8))

    def _game_in_play(self) -> Game | None:
        state = self.workbench.session.snapshot.state
        if state is None:
            self.workbench.report("Open a game in the Play tab first.", "info")
        return state and state.game

    def _show_choice(self) -> None:
        """Another game, level or learner was chosen."""
        self._put_run_away()
        if (game := self.setup.game) is not None:
            try:
                first, levels, tests = self.setup.choice()
            except RollscopeError:  # the set-up says why
                first, levels, tests = self.setup.sides.of(game), (), ()
            self.live_game.show(first, self.setup.sides.opponent_in(first))
            self._show_levels(first, levels, tests)
        self._show_learner()
        self._show_controls()

    def _put_run_away(self) -> None:
        self.workbench.banner.dismiss_from(self)
        self.workbench.banner.dismiss_error()
        self.compare.follow(None)
        self.worker = self._seen = self._resumed = None

    def _show_learner(self) -> None:
        self.charts.show_learner(learner := self.setup.learner)
        self.policy_pane.show_learner(learner)
        self.side.offer_page(self.teaching, learner.takes_demonstrations)
        self.compare.setVisible(learner.takes_demonstrations)

    def _show_levels(self, game: Game, levels: tuple[Game, ...], tests: tuple[Game, ...]) -> None:
        self.game.offer_levels(game, levels, tests)
        self.runs.show_game(game)
        self.charts.show_chart(WINS if LEVEL_TEXT in game.capabilities else SCORE)  # Rapid Roll is seldom won

    def _start_or_pause(self) -> None:
        self.game.stage.view.setFocus()  # which commits a setting that is being typed
        if self.worker is None or not self.is_training:
            self.begin(self.setup.new_run())
        elif self.worker.wanted is RunPhase.PAUSED:
            self.worker.resume()
        else:
            self.worker.pause()
        self._show_controls()

    def _stop(self) -> None:
        if self.worker is not None:
            self.worker.stop()
        self._show_controls()

    def _ask_for_best(self) -> None:
        if self.worker is not None:
            self.worker.save()
            self._best_wanted = self.worker

    def _play_best(self, worker: TrainingWorker) -> None:
        if (seen := worker.snapshot).game and seen.folder:
            self.workbench.show_tab("Play")
            self.workbench.session.load(seen.game.whole(), play=False)
            self.workbench.session.choose_side(seen.game.player or 0)
            self.workbench.session.switch(worker.learner.name, weights=str(newest(seen.folder / WEIGHTS)))
            self.workbench.session.play()

    def _configure(self, name: str, value: Any) -> None:
        if self.worker is not None and self.is_training:
            try:
                self.worker.configure(**{name: value})
                self.workbench.banner.dismiss_error()
                if comparison := self.compare.comparison:
                    comparison.configure(**{name: value})
            except RollscopeError as error:
                self.workbench.report(error)
                self.setup.show_settings(self.worker.settings)

    def _watch(self) -> None:
        if (saved := self._best_wanted) and not saved.is_saving:
            self._best_wanted = None
            self._play_best(saved)
        self.compare.poll()
        self.teaching.show_run(self.worker)
        self.hint.setText(next_step(self.live_game, self.worker))
        if self.worker is None or (now := self.worker.snapshot) is self._seen:
            return
        before, self._seen = self._seen or RunSnapshot(), now
        if self._resumed and now.game:
            self._warn_of_edit(now.game)
            self.setup.show_loaded(now, self.worker.opponent)
            self._show_levels(now.game, now.levels, now.test_levels)
            self._resumed = None
        if now.problem is not None:
            self.workbench.banner.report(f"Training stopped. {now.problem}", source=self)
        elif now.save_notice not in (None, before.save_notice):
            self.workbench.report(str(now.save_notice), "warning")
        elif now.warnings != before.warnings:
            self.workbench.report("\n".join(["Some demonstrations were left out.", *now.warnings]), "warning")
        elif before.save_notice and not now.save_notice and self.workbench.banner.text == before.save_notice:
            self.workbench.banner.dismiss()
        if now.report is not None:
            if self.worker.learner.takes_demonstrations:
                self.policy_pane.memory.show_report(now.report, self.worker.settings.memory)
            notice = now.report.notice
            if notice and notice not in (before.report and before.report.notice, now.save_notice):
                self.workbench.report(notice, "warning")
        if now.phase is not before.phase and now.phase in (RunPhase.PAUSED, RunPhase.ENDED):
            self.runs.reload()
        self._show_controls()

    def _warn_of_teacher(self, run: StoredRun, worker: TrainingWorker) -> None:
        if run.teacher and not worker.teacher:
            self.workbench.report(
                f"This run was taught by {run.teacher[:60]}, and goes on without it, since a stored run never runs "
                "code. To have it teach again, stop the run, choose it as the teacher in Set-up, and resume.",
                "warning",
            )

    def _warn_of_edit(self, own: Game) -> None:
        """A resumed run plays the text that it began with, which need not be what the user now has open."""
        state = self.workbench.session.snapshot.state
        for game in filter(None, (state and state.game, self.setup.game)):
            if (game.name, game.level) == (
                own.name,
                own.level,
            ) and game.whole().level_identity != own.whole().level_identity:
                self.workbench.report(
                    f"Level {own.level} of {own.name}, or its rules, has been edited since this run began. The run "
                    "goes on with its own copy. To train on the edited game, stop it and start a new run.",
                    "warning",
                )
                return

    def _show_controls(self) -> None:
        training = self.is_training
        wanted = self.worker.wanted if self.worker else RunPhase.ENDED
        now = self.worker.snapshot if self.worker else RunSnapshot(RunPhase.ENDED)
        self.start.setText({RunPhase.RUNNING: "Pause", RunPhase.PAUSED: "Resume", RunPhase.ENDED: "Start"}[wanted])
        self.start.setEnabled(wanted is not RunPhase.ENDED if training else not self.setup.refusal)
        can_teach = wanted is RunPhase.RUNNING and self.setup.learner.takes_demonstrations
        make_primary(self.game.turn if can_teach else self.start, self.start, self.game.turn)
        self.stop.setEnabled(wanted is not RunPhase.ENDED)
        self.best.setEnabled(now.progress.best is not None and now.problem is None)
        self._refusal.setText(refusal := "" if training else self.setup.refusal)
        self._refusal.setVisible(bool(refusal))
        self.hint.setVisible(not refusal)
        if training == self.setup.learners.isEnabled():
            self.setup.set_running(training)
            self.runs.set_can_resume(not training)
        self.facts.set_facts(_facts(now, wanted) if self.worker else {"run": "Not started"})


def _facts(now: RunSnapshot, wanted: RunPhase) -> dict[str, str]:
    if now.phase is RunPhase.ENDED:
        doing = "failed" if now.problem else "saved"
    elif wanted is RunPhase.ENDED:
        doing = "saving"
    else:
        doing = (now.report.phase if now.report else "training") if now.phase is RunPhase.RUNNING else now.phase
    best, (minutes, seconds) = now.progress.best, divmod(int(now.progress.seconds), 60)
    return {
        now.folder.name[:26] if now.folder else "run": doing.capitalize(),
        "steps": number(now.progress.steps),
        "time": f"{minutes}:{seconds:02}",
        "best wins": f"{best.wins} of {best.games}" if best else "–",
        "its score": f"{best.score:,.{0 if abs(best.score) >= 100 else 1}f}" if best else "–",
    }
