import dataclasses
import functools
import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rollscope.app.gui.demonstrations.record_button import record_button_of
from rollscope.app.session import Phase as GamePhase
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
    assert tab.setup.refusal.startswith("DQN needs a compiled forward model and a list of sprites, which catch")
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
    choose(tab.setup.levels, "2")
    assert (tab.start.isEnabled(), tab.setup.new_run().game.level, tab.setup.form.settings.mirror) == (True, "2", False)


def test_fvi_streams_its_weights_under_an_earlier_run_and_its_best_can_be_played(workbench, tab, until):
    choose(tab.setup.learners, "FVI")
    for runs in (1, 2):
        start(tab)
        until(lambda runs=runs: not tab.is_training and len(tab.runs.runs) == runs and tab.start.isEnabled())
    score, _, theta = tab.charts.plots.values()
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
    choose(tab.setup.levels, "1")
    start(tab, evaluation_games=1, repeat=30)
    until(lambda: tab.worker.snapshot.progress.steps)
    tab.stop.click()
    until(lambda: not tab.is_training and tab.runs.resume.isEnabled())
    steps = tab.worker.snapshot.progress.steps
    choose(tab.setup.games, "rapid-roll-easy")
    choose(tab.setup.learners, "FVI")
    tab.runs.resume.click()
    until(lambda: tab.worker.snapshot.progress.steps > steps and tab.setup.games.currentText() == "zelda")
    assert (tab.setup.levels.currentText(), tab.setup.form.settings.repeat) == ("1", 30)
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


def test_random_use_raises_nothing_and_loses_no_run(workbench, tab, until, qtbot):
    rng, started = random.Random(0), set()
    tab.live_game.session.configure("human", countdown_s=0)
    deeds = [
        lambda: tab.start.click() if tab.is_training else start(tab),
        lambda: tab.setup.games.isEnabled() and choose(tab.setup.games, rng.choice(RAPID_ROLL_GAMES)),
        lambda: tab.setup.games.isEnabled() and choose(tab.setup.learners, rng.choice(["DQN", "FVI"])),
        lambda: workbench.show_tab(rng.choice(["Play", "Demonstrations", "Train", "Train"])),
        *(button.click for button in (tab.stop, tab.runs.resume, tab.game.turn, tab.game.pause, tab.game.again)),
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
