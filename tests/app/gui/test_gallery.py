import shutil

import pytest
from PySide6.QtCore import Qt

from rollscope import assets
from rollscope.app.cli import main
from rollscope.app.commands import play as play_command
from rollscope.app.gui.gallery import GalleryDialog

WAIT_MS = 120_000


@pytest.fixture
def folder(tmp_path):
    games = tmp_path / "examples" / "grid"
    games.mkdir(parents=True)
    for name in ("zelda", "portals", "chase"):
        for file in (f"{name}.txt", f"{name}_lvl0.txt"):
            shutil.copy(assets.GAMES / file, games)
    (games / "duel.txt").write_text("BasicGame no_players=3\n")
    (games / "notes.txt").write_text("Not a game.")
    return tmp_path


def opened(workbench, qtbot, folder):
    workbench.open_path(folder)
    gallery = workbench.findChild(GalleryDialog)
    qtbot.waitUntil(lambda: gallery.is_filled, timeout=WAIT_MS)
    return gallery


def names(gallery):
    return [entry.name for entry in gallery.games.entries]


def test_a_folder_is_searched_and_a_game_played(workbench, qtbot, folder):
    gallery = opened(workbench, qtbot, folder)
    assert (names(gallery), gallery.count.text()) == (["chase", "portals", "zelda"], "3 of 4 games")
    assert gallery.unplayable.text() == "Show 1 that cannot be played"
    gallery.unplayable.click()
    assert names(gallery) == ["chase", "duel", "portals", "zelda"]
    assert [entry.thumbnail is not None for entry in gallery.games.entries] == [True, False, True, True]
    assert gallery.count.text() == "4 games"
    assert not gallery.grab().isNull()
    qtbot.keyClicks(gallery.search, "TELEPORTto")
    assert names(gallery) == ["portals"]
    qtbot.keyClick(gallery.search, Qt.Key.Key_Return)
    assert workbench.session.wait_until(lambda snapshot: snapshot.state).state.game.name == "portals"


def test_a_game_that_does_not_load_says_why(workbench, qtbot, folder):
    gallery = opened(workbench, qtbot, folder)
    gallery.unplayable.click()
    qtbot.keyClicks(gallery.search, "duel")
    qtbot.keyClick(gallery.search, Qt.Key.Key_Return)
    assert gallery.isVisible()
    assert "from 1 to 2" in gallery.banner.text


def test_a_folder_with_no_game_says_what_one_is(workbench, qtbot, tmp_path):
    assert "BasicGame" in opened(workbench, qtbot, tmp_path).banner.text


def test_play_on_a_folder_waits_behind_the_gallery_and_then_plays(workbench, qtbot, folder, monkeypatch):
    workbench.show_tab("Play")
    monkeypatch.setattr(play_command, "open_workbench", lambda opening: opening(workbench) or 0)
    assert main(["play", str(folder), "--controller", "random"]) == 0
    gallery = workbench.findChild(GalleryDialog)
    qtbot.waitUntil(lambda: gallery.is_filled and workbench.session.snapshot.state is not None, timeout=WAIT_MS)
    assert not workbench.session.snapshot.phase.is_moving
    gallery.reject()
    qtbot.waitUntil(lambda: workbench.session.snapshot.tick > 0, timeout=WAIT_MS)
