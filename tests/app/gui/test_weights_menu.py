import pytest
from PySide6.QtCore import Qt

from rollscope.app.gui.jobs import Job
from rollscope.app.gui.widgets import dialogs
from rollscope.app.training.runs import runs_folder
from support.dqn import ship_weights, tiny_trainer
from support.window import LONG_MS


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    ship_weights(monkeypatch, tmp_path, "zelda")


def make_run(folder, seed=1):
    tiny_trainer("zelda", folder, seed).close()
    return folder / "weights.safetensors"


def pick(qtbot, menu, words):
    qtbot.waitUntil(menu.isVisible, timeout=LONG_MS)
    action = next(action for action in menu.actions() if words in action.text())
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def plays_with(play, weights):
    return play.until(lambda s: s.decided_by == "dqn" and s.decision and getattr(s.settings, "weights", 0) == weights)


def test_without_runs_one_key_plays_the_shipped_weights_and_a_second_offers_a_file(play, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "ask_open", lambda *_: make_run(tmp_path / "elsewhere"))
    play.start("zelda", "random")
    play.press("0")
    plays_with(play, None)
    assert not play.tab.players.weights_menu.isVisible()
    play.tab.players.chips["dqn"].click()
    pick(qtbot, play.tab.players.weights_menu, "Open a file")
    plays_with(play, str(tmp_path / "elsewhere" / "weights.safetensors"))


def test_a_run_is_offered_and_read_again_each_time_that_it_is_chosen(play, qtbot, tmp_path):
    path, players = make_run(runs_folder() / "R&D"), play.tab.players
    play.start("zelda", "random")
    players.chips["dqn"].click()
    qtbot.waitUntil(players.weights_menu.isVisible, timeout=LONG_MS)
    assert players.chips["random"].isChecked() and not players.chips["dqn"].isChecked()
    qtbot.keyClick(players.weights_menu, Qt.Key.Key_Return)
    first = plays_with(play, str(path)).decision.values.values
    make_run(tmp_path / "later", seed=2).replace(path)
    players.chips["dqn"].click()
    pick(qtbot, players.weights_menu, "R&&D · level 0")
    play.until(lambda s: s.decision and (s.decision.values.values != first).all())
    players.chips["dqn"].click()
    pick(qtbot, players.weights_menu, "shipped")
    plays_with(play, None)


def test_a_later_choice_of_controller_stands(play, qtbot):
    players = play.tab.players
    play.start("zelda", "random")
    players.choose("dqn")
    players.choose("mcts")
    qtbot.waitUntil(lambda: not any(job.is_running for job in players.weights_menu.findChildren(Job)), timeout=LONG_MS)
    assert play.until().controller == "mcts"


def test_side_by_side_plays_a_run_against_the_shipped_weights(workbench, qtbot):
    path, tab = make_run(runs_folder() / "mine"), workbench.show_tab("Side by side")
    tab.choose_game("zelda", 0)
    for index, words in enumerate(("mine", "shipped")):
        tab.columns[index].chosen.emit("dqn")
        pick(qtbot, tab.weights_menus[index], words)
    lanes = tab.match.wait_until(lambda match: all(lane.settings for lane in match.lanes)).lanes
    assert [lane.settings.weights for lane in lanes] == [str(path), None]
