import dataclasses
import functools
import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rollscope.app.gui.demonstrations.record_button import record_button_of
from rollscope.app.gui.train.charts import MARKS, WINS
from rollscope.app.gui.train.setup import GROUPS
from rollscope.app.gui.widgets.fold import Fold
from rollscope.app.session import Phase as GamePhase
from rollscope.app.training.guidance import TEST_LEVEL
from rollscope.app.training.messages import RunPhase
from rollscope.app.training.runs import list_runs
from rollscope.engine import load_source
from rollscope.engine.loading import RAPID_ROLL_GAMES
from rollscope.engine.settings import changed, describe
from rollscope.learners.demonstrations import Library, demonstrations_folder
from support.training import SMALL, ThreadAsProcess


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.fixture
def tab(workbench, monkeypatch):
    monkeypatch.setattr("rollscope.app.training.worker.launch", ThreadAsProcess)
    monkeypatch.setattr("rollscope.app.training.process.CURVES_EVERY_S", 0)
    return workbench.show_tab("Train")


def choose(box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())


def start(tab, **changes):
    form = tab.setup.form
    form.set_settings(changed(form.settings, SMALL[tab.setup.learner.name] | changes))
    tab.start.click()


def type_setting(tab, name, text):
    editor = tab.setup.form.editors[name]
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def open_row(table, index):
    table.pressed.emit(table.model().index(index, 0))


def cells(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column) for column in range(table.columnCount())] for item in items]


def play_keys(workbench, tab, until, *keys, afresh=False):
    """Take over, and make these moves. `afresh` is for a game that could otherwise end before they are made."""
    session = tab.live_game.session
    session.configure("human", wait_for_key="always")
    QTest.keyClick(workbench.windowHandle(), Qt.Key.Key_H)
    if afresh:
        session.restart()
        session.play()
        session.wait_until(lambda snapshot: snapshot.tick == 0)
    until(lambda: session.snapshot.waits_for_key and session.snapshot.phase is GamePhase.PLAYING)
    for tick, key in enumerate(keys, session.snapshot.tick + 1):
        QTest.keyClick(workbench.windowHandle(), key)
        until(lambda tick=tick: session.snapshot.tick == tick)


def start_on_zelda(tab, until, **changes):
    """It is held to a slow pace, so that its first evaluation stays the latest."""
    choose(tab.setup.games, "zelda")
    choose(tab.pace, "100 steps/s")
    start(tab, **{"evaluate_every": 10**9, "variations": 2} | changes)
    until(lambda: tab.live_game.has_policy and tab.teaching.lost.topLevelItemCount())


def demonstrations():
    return [entry.demonstration for entry in Library(demonstrations_folder()).entries()]


def test_a_person_takes_over_and_sees_their_frames_enter_the_memory_and_get_sampled(workbench, tab, until):
    press = functools.partial(QTest.keyClick, workbench.windowHandle())
    session = tab.live_game.session
    session.configure("human", wait_for_key="always")
    session.set_speed(0.01)
    start(tab, repeat=1)
    until(lambda: tab.game.stage.facts.facts.get("player") == "DQN" and tab.policy_pane.bars.decision)
    assert not tab.policy_pane.picture.image.isNull()
    press(Qt.Key.Key_H)
    until(lambda: session.snapshot.waits_for_key and session.snapshot.phase is GamePhase.PLAYING)
    began = session.snapshot.tick
    for moves, key in enumerate([Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_A], 1):
        press(key)
        until(lambda moves=moves: session.snapshot.tick == began + moves)
    until(
        lambda: (counts := tab.policy_pane.memory.counts()).get("Demonstrated steps") == 3 and counts["Times sampled"]
    )
    share = next(plot for chart, plot in tab.charts.plots.items() if "share" in chart.title)
    until(lambda: "of batches" in share.names() and share.points("of batches")[1].max() > 0)
    press(Qt.Key.Key_H)
    until(lambda: tab.game.stage.facts.facts["player"] == "DQN" and session.snapshot.tick > began + 3)
    (found,) = demonstrations()
    assert "".join(passage.moves for passage in found.passages if passage.shown) == "LRL"
    until(lambda: all(plot.names() for plot in tab.charts.plots.values()))


def test_settings_apply_live_or_are_locked_and_closing_saves(workbench, tab, until):
    start(tab)
    for field in describe(tab.setup.form.settings):
        assert tab.setup.form.editors[field.name].isEnabled() == field.live
    assert not tab.setup.games.isEnabled()
    for name in ("epsilon_start", "epsilon_end"):
        type_setting(tab, name, "0.5")
    until(lambda: tab.worker.snapshot.report and tab.worker.snapshot.report.sample.epsilon == 0.5)
    tab.start.click()
    until(lambda: tab.worker.snapshot.phase is RunPhase.PAUSED and tab.runs.runs and tab.best.isEnabled())
    paused_at = tab.worker.snapshot.progress.steps
    assert (tab.start.text(), tab.runs.resume.isEnabled()) == ("Resume", False)
    tab.start.click()
    until(lambda: tab.worker.snapshot.progress.steps > paused_at)
    workbench.close()
    until(workbench.has_shut_down)
    (run,), _ = list_runs()
    assert (run.progress.steps, run.settings.epsilon_end) == (tab.worker.snapshot.progress.steps, 0.5)


def test_an_installed_game_is_listed_with_the_reason_that_it_cannot_be_trained(catch, tab):
    choose(tab.setup.games, "catch")
    assert tab.setup.refusal.startswith("DQN needs frames to learn from")
    assert (tab.setup.games.currentText(), tab.start.isEnabled()) == ("catch", False)
    choose(tab.setup.games, "zelda")
    assert (tab.start.isEnabled(), tab.setup.form.settings.mirror) == (True, False)


def test_an_impossible_choice_is_refused_before_starting(tab):
    type_setting(tab, "memory", "2000000000")
    assert "GB of memory" in tab.setup.refusal
    assert not tab.start.isEnabled()
    choose(tab.setup.presets, "poster")
    assert (tab.start.isEnabled(), tab.setup.form.settings.batch) == (True, 32)
    choose(tab.setup.learners, "FVI")
    choose(tab.setup.games, "zelda")
    assert "Rapid Roll" in tab.setup.refusal
    choose(tab.setup.learners, "DQN")
    choose(tab.setup.levels.kind, "Level 2 alone")
    assert (tab.start.isEnabled(), tab.setup.new_run().game.level, tab.setup.form.settings.mirror) == (True, "2", False)


def test_fvi_streams_its_weights_under_an_earlier_run_and_its_best_can_be_played(workbench, tab, until):
    choose(tab.setup.learners, "FVI")
    for runs in (1, 2):
        start(tab)
        until(lambda runs=runs: not tab.is_training and len(tab.runs.runs) == runs and tab.start.isEnabled())
    _, score, _, theta = tab.charts.plots.values()
    until(lambda: "no way down" in theta.names() and "no way down" in tab.policy_pane.theta.table.rows)
    tab.runs.tree.topLevelItem(1).setCheckState(0, Qt.CheckState.Checked)
    assert score.names() == ["this run", tab.runs.runs[1].folder.name]
    assert score.points(score.names()[1])[1].tolist() == [each.score for each in tab.runs.runs[1].progress.evaluations]
    tab.best.click()
    until(lambda: workbench.session.snapshot.tick)
    playing = workbench.session.snapshot
    assert playing.controller == "fvi"
    assert playing.settings.weights.startswith(str(tab.worker.snapshot.folder))


def test_a_stored_run_resumes_with_its_own_game_and_settings(tab, until):
    choose(tab.setup.games, "zelda")
    choose(tab.setup.levels.kind, "Level 1 alone")
    start(tab, evaluation_games=1, repeat=30)
    until(lambda: tab.worker.snapshot.progress.steps)
    tab.stop.click()
    until(lambda: not tab.is_training and tab.runs.resume.isEnabled())
    steps = tab.worker.snapshot.progress.steps
    choose(tab.setup.games, "rapid-roll-easy")
    choose(tab.setup.learners, "FVI")
    tab.runs.resume.click()
    until(lambda: tab.worker.snapshot.progress.steps > steps and tab.setup.games.currentText() == "zelda")
    assert (tab.setup.levels.kind.currentText(), tab.setup.form.settings.repeat) == ("Level 1 alone", 30)
    until(lambda: tab.game.stage.view.state.game.name == "zelda")


def test_resuming_a_run_whose_level_was_edited_says_so(workbench, tab, until):
    choose(tab.setup.games, "zelda")
    start(tab, evaluation_games=1, repeat=30)
    until(lambda: tab.worker.snapshot.progress.steps)
    tab.stop.click()
    until(lambda: not tab.is_training and tab.runs.resume.isEnabled())
    source = tab.setup.game.source
    edited = load_source(dataclasses.replace(source, layout="\n".join(reversed(source.layout.splitlines()))))
    workbench.session.load(edited, play=False)
    workbench.session.wait_until(lambda now: now.state and now.state.game is edited)
    tab.runs.resume.click()
    until(lambda: "has been edited since this run began" in workbench.banner.text)
    assert tab.worker.snapshot.game.source == source


def test_a_gpu_that_torch_cannot_use_is_pointed_out(tab, monkeypatch):
    monkeypatch.setattr("rollscope.learners.dqn.backends._has_nvidia_driver", lambda: True)
    monkeypatch.setattr("rollscope.learners.dqn.backends._torch_has_gpu_support", lambda: False)
    tab.side.show_page(tab.setup.settings_page)
    choose(tab.setup.presets, "poster")
    assert tab.setup.advice.isVisible() and "built without CUDA" in tab.setup.advice.text()
    choose(tab.setup.learners, "FVI")
    assert not tab.setup.advice.isVisible()


def test_play_that_is_recorded_in_the_play_tab_reaches_the_run(workbench, tab, until):
    start(tab, repeat=1)
    until(lambda: tab.worker.snapshot.report)
    session = workbench.session
    workbench.show_tab("Play")
    session.load("rapid-roll-hard", controller="human", play=False)
    session.step()
    until(lambda: "Turn on Record" in workbench.banner.text)
    record_button_of(workbench).click()
    for tick, player in enumerate(["human", "random", "scripted"], 2):
        session.switch(player)
        session.step()
        session.wait_until(lambda now, tick=tick: now.tick == tick)
    record_button_of(workbench).click()
    assert "Recorded 2 moves" in workbench.banner.text
    until(lambda: tab.worker.snapshot.report.demonstration_steps == 2)
    assert [found.players for found in demonstrations()] == [{"human": 1, "scripted": 1}]


def test_the_best_weights_can_be_played_while_the_run_goes_on(workbench, tab, until):
    start(tab)
    until(tab.best.isEnabled)
    tab.best.click()
    until(lambda: workbench.session.snapshot.tick)
    assert (workbench.session.snapshot.controller, workbench.banner.text, tab.is_training) == ("dqn", "", True)


def test_levels_are_split_by_default_and_none_is_both_trained_and_tested_on(tab):
    def chosen():
        run = tab.setup.new_run()
        return run.game.level, *("".join(level.level for level in some) for some in (run.levels, run.test_levels))

    levels = tab.setup.levels
    assert (chosen(), levels.kind.isVisible()) == (("0", "", ""), False)
    choose(tab.setup.games, "zelda")
    assert (chosen(), tab.setup.new_run().teacher) == (("0", "012", "34"), None)
    levels.test_chips["0"].click()
    levels.train_chips["4"].click()
    assert chosen() == ("1", "124", "03")
    for name in "124":
        levels.train_chips[name].click()
    assert (tab.setup.refusal, tab.start.isEnabled()) == ("Choose at least one level to train on.", False)
    choose(levels.kind, "Level 3 alone")
    assert (chosen(), tab.start.isEnabled()) == (("3", "", ""), True)


def test_only_controllers_that_can_play_the_game_are_offered_as_teachers(tab):
    teachers = tab.setup.teachers
    choose(teachers, "Scripted")
    assert tab.setup.new_run().teacher == "scripted"
    choose(tab.setup.games, "zelda")
    assert (teachers.findText("Scripted"), teachers.findText("Human"), tab.setup.new_run().teacher) == (-1, -1, None)
    choose(teachers, "Planner")
    assert tab.setup.new_run().teacher == "planner"


def test_every_setting_is_folded_away_under_a_group(tab):
    tab.side.show_page(tab.setup.settings_page)
    folds, editors = tab.setup.form.findChildren(Fold), tab.setup.form.editors.values()
    assert (len(folds), any(editor.isVisible() for editor in editors)) == (len(GROUPS), False)
    for fold in folds:
        fold.header.click()
    assert all(editor.isVisible() for editor in editors)


def test_a_lost_variation_is_corrected_then_marked_checked_and_compared(workbench, tab, until):
    start_on_zelda(tab, until)
    session, plot = tab.live_game.session, tab.charts.plots[WINS]
    assert not tab.compare.isEnabled()
    open_row(tab.teaching.lost, [row[0] for row in cells(tab.teaching.lost)].index("Variation"))
    until(lambda: tab.live_game.is_reviewing and session.snapshot.state.status == "loss")
    assert session.snapshot.game.source in [lost.source for lost in tab.worker.snapshot.lost_games]
    tab.game.timeline.strip.sought.emit(1)
    until(lambda: session.snapshot.tick == 1 and tab.policy_pane.bars.decision and tab.policy_pane.bars.decision.values)
    play_keys(workbench, tab, until, Qt.Key.Key_Space)
    tab.game.turn.click()
    until(lambda: tab.worker.snapshot.report.demonstration_steps == 1 and len(plot.marks))
    assert MARKS in [row[0] for row in plot.rows()[1]]
    (correction,) = tab.live_game.corrections.latest
    until(lambda: correction.now and correction.now.steps > correction.before.steps)
    until(
        lambda: cells(tab.teaching.corrections) == [["Variation, tick 1", str(correction.before), str(correction.now)]]
    )
    (found,) = demonstrations()
    ((_, state, actions),) = found.stretches()
    assert (state.data, actions) == (correction.state.data, ["USE"])

    tab.stop.click()
    until(lambda: not tab.is_training)
    tab.compare.click()
    until(lambda: len(tab.runs.runs) == 2 and "test levels, without my play" in plot.names())
    until(lambda: not tab.compare.is_busy)
    (untaught, taught), _ = list_runs()
    assert (taught.demonstration_steps, untaught.demonstration_steps) == (1, 0)
    for same in ("seed", "settings", "levels", "test_levels"):
        assert getattr(untaught, same) == getattr(taught, same)
    assert untaught.progress.steps == taught.progress.steps

    tab.begin(taught)
    until(lambda: tab.live_game.corrections.latest and tab.live_game.corrections.latest[0] is not correction)
    (again,) = tab.live_game.corrections.latest
    assert (again.state.data, again.before) == (correction.state.data, correction.before)
    assert again.branch.spans[-1][:] == (1, 2, "human")


def test_play_on_a_test_level_never_enters_the_memory_and_the_tab_says_so(workbench, tab, until):
    start_on_zelda(tab, until)
    for levels, moves in (("Level 3 (test)", 2), ("Level 1", 1)):
        tab.live_game.session.set_speed(0.01)
        choose(tab.game.levels, levels)
        until(lambda levels=levels: tab.live_game.session.snapshot.game.level in levels)
        play_keys(workbench, tab, until, *[Qt.Key.Key_Space] * moves)
        until(lambda levels=levels: (tab.hint.text() == TEST_LEVEL) == ("test" in levels))
        tab.game.turn.click()
    until(lambda: tab.worker.snapshot.report.demonstration_steps)
    assert tab.worker.snapshot.report.demonstration_steps == 1
    assert [each.state.game.level for each in tab.live_game.corrections.latest] == ["1"]

    record_button_of(workbench).setChecked(True)
    workbench.session.load("zelda", 3, controller="planner", play=False)
    workbench.session.step()
    until(lambda: "is tested on level 3, so it does not learn" in workbench.banner.text)


def test_runs_are_described_and_only_those_of_this_game_are_laid_over_the_plots(tab, until):
    start_on_zelda(tab, until)
    tab.stop.click()
    until(lambda: not tab.is_training and tab.runs.runs)
    _, levels, details = cells(tab.runs.tree)[0][0].splitlines()
    assert levels == "DQN on zelda, levels 0, 1, 2 with variations; tested on 3, 4"
    assert details.startswith("no demonstrations, seed 0, ") and "width 8" in details and "discount" not in details
    tab.runs.tree.topLevelItem(0).setCheckState(0, Qt.CheckState.Checked)
    assert "dqn-zelda-1, test levels" in tab.charts.plots[WINS].names()
    choose(tab.setup.games, "aliens")
    assert not any(plot.names() for plot in tab.charts.plots.values())
    assert tab.runs.tree.topLevelItem(0).data(0, Qt.ItemDataRole.CheckStateRole) is None
    tab.runs.resume.click()
    until(lambda: tab.live_game.has_policy and tab.game.levels.findText("Level 4 (test)") > 0)
    assert [name for name, chip in tab.setup.levels.test_chips.items() if chip.isChecked()] == ["3", "4"]


def test_the_tab_fits_a_small_screen(workbench, tab):
    choose(tab.setup.games, "zelda")
    assert workbench.minimumSizeHint().width() <= 1280 and workbench.minimumSizeHint().height() <= 720


def test_random_use_raises_nothing_and_loses_no_run(workbench, tab, until, qtbot):
    rng, started = random.Random(0), set()
    tab.live_game.session.configure("human", countdown_s=0)
    deeds = [
        lambda: tab.start.click() if tab.is_training else start(tab),
        lambda: tab.setup.games.isEnabled() and choose(tab.setup.games, rng.choice(RAPID_ROLL_GAMES)),
        lambda: tab.setup.games.isEnabled() and choose(tab.setup.learners, rng.choice(["DQN", "FVI"])),
        lambda: workbench.show_tab(rng.choice(["Play", "Demonstrations", "Train", "Train"])),
        *(button.click for button in (tab.stop, tab.runs.resume, tab.game.turn, tab.game.pause, tab.game.again)),
        lambda: (
            (table := rng.choice([tab.teaching.lost, tab.teaching.corrections])).topLevelItemCount()
            and open_row(table, 0)
        ),
    ]
    for _ in range(120):
        rng.choice(deeds)()
        started.add(tab.worker)
        qtbot.wait(5)
        assert workbench.banner.level != "error", workbench.banner.text
    workbench.close()
    until(workbench.has_shut_down)
    runs, problems = list_runs()
    assert not problems
    assert {run.folder for run in runs} == {worker.snapshot.folder for worker in started - {None}}


@pytest.mark.parametrize("opponent", ["Random", "Planner"])
def test_a_side_of_a_two_player_game_is_trained_taken_over_and_played(workbench, tab, until, opponent):
    assert not tab.setup.sides.isVisible()
    choose(tab.setup.games, "snowfight")
    choose(tab.setup.sides.player, "Player 1")
    choose(tab.setup.sides.opponents, opponent)
    assert tab.setup.sides.isVisible() and tab.setup.levels.kind.currentText() == "Several"
    start(tab)
    until(lambda: tab.live_game.has_policy and tab.best.isEnabled())
    assert [level.player for level in tab.worker.snapshot.levels] == [1, 1, 1]
    play_keys(workbench, tab, until, Qt.Key.Key_Up, Qt.Key.Key_Left, afresh=True)
    tab.live_game.recording.recorder.close()
    [shown] = demonstrations()
    assert shown.load_game().player == 1 and shown.stretches()[0].actions == ["UP", "LEFT"]
    assert tab.live_game.session.snapshot.controllers == (("human",) if opponent == "Random" else ("planner", "human"))
    until(lambda: tab.worker.snapshot.report.demonstration_steps)
    tab.best.click()
    until(lambda: workbench.session.snapshot.controllers[1:] == ("dqn",) and workbench.session.snapshot.tick)
    assert workbench.session.snapshot.problem is None
    tab.stop.click()
    until(lambda: not tab.is_training)
    [stored], _ = list_runs()
    assert getattr(stored.opponent_again(None), "name", "random") == opponent.lower()
