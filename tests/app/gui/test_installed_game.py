"""The window with a game from another package, which has an action of its own, no model and no sprites."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from rollscope.app.cli import main
from rollscope.app.commands import play as play_command
from rollscope.app.gui.gallery import GalleryDialog
from rollscope.app.gui.widgets.search_panel import SearchPanel
from rollscope.engine import Decision
from rollscope.engine.decision import ActionValues, Tree
from support.window import LONG_MS

NO_MODEL = "MCTS needs a compiled forward model, which catch does not have."


def enabled(box):
    return [box.itemData(row) for row in range(box.count()) if box.model().item(row).isEnabled()]


def test_a_person_plays_its_own_action_rewinds_branches_and_saves(catch, play, tmp_path):
    play.session.configure("human", wait_for_key="always")
    play.session.load("catch", controller="human")
    play.until(lambda s: s.waits_for_key)
    for tick, key in enumerate(("Space", "Left", "Space"), 1):
        play.press(key)
        play.until(lambda s, tick=tick: s.tick == tick)
    assert play.moves() == ["LEAP", "LEFT", "LEAP"]
    texts = [label.text() for label in play.tab.game_card.findChildren(QLabel)]
    assert {"Left, Right", "Space", "leap"} <= set(texts) and "WASD" not in " ".join(texts)
    play.press("Comma", "H")
    ended = play.until(lambda s: s.state.status != "running")
    assert (ended.controller, len(ended.history.branches)) == ("random", 2)
    assert not play.workbench.grab().isNull()
    play.tab.files.save_recording(path := tmp_path / "catch.rollscope")
    play.banner("Saved")
    play.workbench.open_path(path)
    play.until(lambda s: s.watching and s.state.status != "running")
    assert play.tab.snapshot.history.branch.actions.tolist() == ended.history.branch.actions.tolist()


def test_controllers_that_cannot_play_it_are_disabled_with_the_reason(catch, play, workbench):
    play.start("zelda", "mcts")
    play.choose(play.tab.toolbar.games, "catch")
    assert NO_MODEL in play.until(lambda s: s.controller == "human").problem.text
    chips = play.tab.players.chips
    assert [name for name, chip in chips.items() if chip.isEnabled()] == ["human", "random"]
    assert NO_MODEL in chips["mcts"].toolTip()
    play.press("3")
    assert (workbench.banner.text, play.tab.snapshot.controller) == (NO_MODEL, "human")
    play.press("O")
    opinions = play.until(lambda s: s.opinions and all(opinion.refusal for opinion in s.opinions)).opinions
    assert opinions[0].refusal == NO_MODEL

    assert enabled(workbench.show_tab("Editor").debugger.controller) == ["human", "random"]
    tab = workbench.show_tab("Side by side")
    play.choose(tab.setup.games, "catch")
    box = tab.columns[0].controllers
    assert enabled(box) == ["human", "random", "Your agent…"]
    assert NO_MODEL in box.itemData(box.findData("mcts"), Qt.ItemDataRole.ToolTipRole)


def test_the_command_gives_it_to_a_person_and_refuses_a_search(catch, play, monkeypatch, capsys):
    monkeypatch.setattr(play_command, "open_workbench", lambda opening: opening(play.workbench) or 0)
    assert main(["play", "catch", "--controller", "mcts"]) != 0
    assert NO_MODEL in capsys.readouterr().err
    assert main(["play", "catch", "--paused"]) == 0
    snapshot = play.until(lambda s: s.settings)
    assert (snapshot.controller, snapshot.problem) == ("human", None)


def test_the_gallery_of_installed_games_has_it(catch, play, qtbot):
    play.tab.files.open_gallery()
    gallery = play.workbench.findChild(GalleryDialog)
    qtbot.keyClicks(gallery.search, "catch")
    qtbot.waitUntil(lambda: gallery.is_filled, timeout=LONG_MS)
    qtbot.keyClick(gallery.search, Qt.Key.Key_Return)
    assert play.until(lambda s: s.state).state.game.name == "catch"


def test_the_search_panel_names_its_own_action(catch, qtbot):
    tree = Tree(np.array([-1, 0]), np.array([0, catch.codes["LEAP"]]), np.array([5, 5]), np.array([1.0, 1.0]))
    decision = Decision("LEAP", values=ActionValues(catch.actions, np.arange(4.0)), tree=tree)
    qtbot.addWidget(panel := SearchPanel())
    panel.show()
    panel.show_decision(decision, "mine.py", game=catch)
    assert not panel.grab().isNull()
    assert panel.view.diagram.nodes.moves(1) == ("LEAP",)
    panel.show_page(panel.tree_page)
    items = map(panel.outline.topLevelItem, range(panel.outline.topLevelItemCount()))
    assert [item.text(0) for item in items if not item.isHidden()] == ["Leap"]


def test_check_says_that_it_has_no_vgdl(catch, capsys):
    assert main(["check", "catch"]) != 0
    assert "not written in VGDL" in capsys.readouterr().err
