"""What outlasts the window: games, settings and its place on the screen."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from rollscope.app.gui import placement, shell
from rollscope.app.gui.play.recent_menu import RecentMenu
from rollscope.app.gui.preferences import Preferences
from rollscope.app.session.recent import PEOPLE
from rollscope.app.side_by_side import MatchPlayer
from rollscope.engine import files, load_game
from support.sessions import field
from support.window import LONG_MS, SMALLEST


@pytest.fixture
def format_2(data_folder):
    shutil.copy(Path(__file__).with_name("window-2.json"), data_folder / "window.json")


def test_a_recent_game_opens_from_the_menu_and_a_damaged_one_says_so(play, qtbot):
    play.start(field(), "human", ticks=3, seed=7)
    play.start("zelda", "human")
    qtbot.waitUntil(lambda: not play.workbench.recent.is_saving)
    menu = play.workbench.findChild(RecentMenu)
    menu.aboutToShow.emit()
    [entry] = [action for action in menu.actions() if "seed 7" in action.text()]
    entry.trigger()
    assert play.until(lambda s: s.watching).history.branch.ticks == 3
    play.workbench.recent.games(PEOPLE)[0].path.write_bytes(b"PK")
    entry.trigger()
    assert "seed 7" in play.banner("damaged")


def test_quitting_keeps_the_game(play):
    play.start(field(), "human", ticks=3)
    play.workbench.close()
    play.workbench.wait_for_shut_down()
    assert len(play.workbench.recent.games(PEOPLE)) == 1


def test_edited_settings_are_remembered_but_not_weights(play):
    play.start("zelda", "mcts")
    play.tab.settings.edited.emit("budget_ms", 11.0)
    play.tab.settings.edited.emit("weights", "zelda.safetensors")
    play.workbench.close()
    assert Preferences().group("settings ") == {"mcts": {"budget_ms": 11.0}}


def test_valid_settings_come_back_until_they_are_reset(format_2, play):
    play.session.configure("mcts-q", iterations=3)
    play.session.reset_settings("mcts-q")
    assert play.start("zelda", "mcts-q").settings.iterations is None
    assert play.workbench.tab("Side by side").players[0] == MatchPlayer("mcts-es", {"iterations": 7})


def test_stale_settings_are_left_out(format_2, workbench):
    workbench.show_tab("Play")
    workbench.session.load("zelda", controller="mcts", play=False)
    snapshot = workbench.session.wait_until(lambda s: s.settings)
    assert (snapshot.settings.iterations, snapshot.settings.budget_ms, snapshot.problem) == (9, 40, None)
    workbench.tab("Play").refresh()
    workbench.tab("Play").defaults.click()
    assert workbench.session.wait_until(lambda s: s.settings).settings.iterations is None
    assert workbench.preferences.get("settings mcts", {"a": 1}) == {}


def test_a_columns_weights_stay_with_their_game(workbench):
    tab = workbench.tab("Side by side")
    tab.players = [MatchPlayer("random"), MatchPlayer("mcts-net", {"weights": "other.safetensors"})]
    tab.use_game(load_game("zelda"), 0)
    assert tab.players[1] == MatchPlayer("mcts-net")


def test_two_windows_keep_each_others_settings():
    first, second = Preferences(), Preferences()
    first.set("settings mcts", {"iterations": 1})
    second.set("settings planner", {"iterations": 2})
    first.save()
    second.save()
    assert set(Preferences().group("settings ")) == {"mcts", "planner"}


@pytest.mark.parametrize("was", [None, QRect(0, 0, 1900, 1000), QRect(1200, 700, 600, 300)])
def test_the_window_opens_within_a_small_screen(qtbot, monkeypatch, was):
    monkeypatch.setattr(placement, "room_for", lambda window: SMALLEST)
    earlier, window = QWidget(), QWidget()
    earlier.setGeometry(was or QRect())
    placement.place(window, earlier.saveGeometry() if was else shell._decoded("nonsense"))
    assert SMALLEST.contains(window.geometry())


@pytest.mark.parametrize("fault", ["in use", "full"])
@pytest.mark.parametrize(
    ("save", "name"),
    [("recording", "a.rollscope"), ("actions", "a.txt"), ("moves", "a.csv"), ("video", "a.gif")],
)
def test_a_failed_save_names_the_file_and_loses_nothing(play, qtbot, monkeypatch, tmp_path, fault, save, name):
    def fail(*arguments):
        raise OSError(*((errno.ENOSPC, "No space left") if fault == "full" else (errno.EACCES, "Access is denied")))

    play.start("zelda", "random", ticks=2)
    (path := tmp_path / name).write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr(files, "_PAUSES_S", (0,))
        patch.setattr(*((os, "fsync") if fault == "full" else (Path, "replace")), fail)
        getattr(play.tab.files, f"save_{save}")(path)
        qtbot.waitUntil(lambda: not play.tab.transfers.is_busy, timeout=LONG_MS)
    assert name in play.banner("")
    assert ("No space left" if fault == "full" else "open in another program") in play.banner("")
    assert ([each.read_text() for each in tmp_path.iterdir()], play.until().tick) == (["earlier"], 2)
