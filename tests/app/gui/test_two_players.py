"""Two players in the Play tab and the Editor."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rollscope.app.cli import main
from rollscope.app.editing.draft import Draft
from rollscope.app.editing.painting import Grid
from rollscope.app.gui.play.withheld import WITHHELD
from rollscope.app.session import Phase
from rollscope.engine.loading import TWO_PLAYER_GAMES
from rollscope.engine.vgdl.files import game_file
from support.duels import duel


def moves(snapshot):
    return [[snapshot.game.all_actions[code] for code in side.actions] for side in snapshot.history.branch.sides]


def checked(players):
    return [name for name, chip in players.chips.items() if chip.isChecked()]


def test_each_side_has_a_row_and_panels_and_a_one_player_game_has_neither(play):
    tab = play.tab
    play.start("snowfight", "mcts", ticks=1)
    first, second = tab.side_rows.rows
    second.chips["random"].click()
    assert play.settled().controllers == ("mcts", "random")
    assert (checked(first), checked(second)) == (["mcts"], ["random"])
    assert tab.side_switch.buttons[1].isChecked() and tab.game_card.view.decision.tree is None
    play.press("F", "4")
    assert play.settled().controllers == ("mcts-es", "random") and tab.game_card.view.decision.tree is not None
    assert tab.game_card.facts.facts["health"] == "3 : 3"
    play.press("F")
    assert play.start("zelda", "mcts").player == 0
    assert first.isVisible() and not (second.isVisible() or tab.side_switch.isVisible())


def test_two_people_share_the_keyboard(play):
    play.start("gatekeepers", "human")
    play.press("F", "H")
    for tick, key in enumerate(("W", "Left", "Return", "D"), 1):
        play.until(lambda s: s.phase is Phase.PLAYING and s.people == (0, 1))
        play.press(key)
        now = play.until(lambda s, tick=tick: s.tick == tick)
    assert moves(now) == [["UP", "NIL", "NIL", "RIGHT"], ["NIL", "LEFT", "USE", "NIL"]]


def test_one_persons_release_does_not_let_go_of_the_others_key(play):
    play.session.switch("human", 1)
    play.start("snowfight", "human")
    window = play.workbench.windowHandle()
    QTest.keyPress(window, Qt.Key.Key_W)
    QTest.keyClick(window, Qt.Key.Key_Up)
    assert play.session.keys.any_held and not play.session.second_keys.any_held
    QTest.keyRelease(window, Qt.Key.Key_W)


def test_a_person_sees_only_their_side_until_the_end(play):
    play.session.switch("human", 1)
    game, view = duel("A s B", endings="Timeout limit=1 win=True,False"), play.tab.game_card.view
    play.start(game, "mcts")
    play.press("I")
    play.session.wait_until(lambda s: s.search_step.iteration)
    play.until()
    assert np.array_equal(view.state.draw(), game.start().side(1).draw())
    assert not np.array_equal(view.state.draw(), game.start().side(0).draw())
    assert view.decision is None and view.ghost is None and "hidden from you" in play.tab.learned.weights_page.reason
    play.press("N", "N")
    play.until(lambda s: s.state.status != "running")
    assert view.state.game is game and view.message[0] == "Player 0 wins, 0 : 0"
    assert play.tab.game_card.facts.facts["outcome"] == "win : loss"


def test_no_page_shows_the_agents_thoughts_to_a_person_from_whom_things_are_hidden(play):
    tab = play.tab
    play.session.switch("mcts", 1)
    play.start(duel("A s c B"), "mcts", ticks=2)
    play.press("G")
    play.until(lambda s: tab.review.review and not tab.review.is_busy)
    play.session.switch("human", 1)
    play.session.think_along(["mcts-es", "mcts-q"])
    play.session.step()
    play.session.wait_until(lambda s: s.thinkers and all(each.decision for each in s.thinkers))
    tab.search.show_page(tab.along)
    play.until()
    assert [view.page.reason for view in tab.along.views] == [WITHHELD] * 2
    tab.search.show_page(tab.stepping)
    play.session.wait_until(lambda s: s.search_step.iteration)
    play.until()
    assert (tab.stepping.reason, tab.stepping.diagram.playout) == (WITHHELD, None)
    tab.search.show_page(tab.opinions_page)
    play.session.ask_opinions(["mcts"])
    play.session.wait_until(lambda s: s.opinions and s.opinions[0].decision)
    play.until()
    assert (tab.opinions_page.reason, tab.opinions.rows()[1]) == (WITHHELD, [])
    play.press("G", "BracketRight")
    assert (tab.review.review, tab.review.detail.text(), tab.explain.imagined) == (None, WITHHELD, None)


def test_side_by_side_greys_out_games_for_two(play):
    play.start("snowfight", "random")
    setup = play.workbench.show_tab("Side by side").setup
    items = [setup.games.model().item(index) for index in range(setup.games.count())]
    assert [item.text() for item in items if not item.isEnabled()] == [f"{n} (two players)" for n in TWO_PLAYER_GAMES]
    assert not setup.borrow.isEnabled() and "snowfight is for two players" in setup.borrow.toolTip()


def test_trying_again_hands_over_the_side_that_is_reviewed_in_a_new_branch(play):
    play.session.switch("random", 1)
    play.start("gatekeepers", "random", ticks=4)
    play.press("Comma", "Comma", "F", "Y")
    play.until(lambda s: s.phase is Phase.PLAYING and s.waits_for_key)
    play.press("Up")
    now = play.until(lambda s: s.tick == 3)
    assert now.controllers == ("random", "human") and now.history.branch.fork_tick == 2 and moves(now)[1][2] == "UP"
    play.tab.learned.show_page(play.tab.branches)
    play.tab.branches.redraw()
    assert {row[2] for row in play.tab.branches.tables()["branches"]()[1]} == {"Random / Random", "Human / Random"}


@pytest.mark.parametrize("name, save", [("game.rollscope", "save_recording"), ("actions.txt", "save_actions")])
def test_a_saved_game_opens_with_both_players_moves(play, tmp_path, name, save):
    play.session.switch("random", 1)
    played = play.start("snowfight", "mcts", ticks=6)
    getattr(play.tab.files, save)(tmp_path / name)
    play.banner("Saved")
    play.start("snowfight", "random")
    play.workbench.open_path(tmp_path / name)
    play.until(lambda s: s.watching)
    play.session.seek(6)
    opened = play.until()
    assert [side[:6] for side in moves(opened)] == moves(played) and opened.state.data == played.state.data


def test_the_command_gives_each_side_its_controller_and_the_options_that_fit(play, monkeypatch, capsys):
    monkeypatch.setattr("rollscope.app.commands.play.open_workbench", lambda opening: opening(play.workbench) or 0)
    sides = ["--controller", "human", "--second-controller", "mcts", "--iterations", "7", "--paused"]
    assert main(["play", "snowfight", *sides]) == 0
    now = play.until(lambda s: s.sides and s.sides[1].decision)
    assert now.controllers == ("human", "mcts") and now.sides[1].decision.iterations == 7
    assert main(["play", "zelda", *sides]) != 0 and "zelda has one player" in capsys.readouterr().err
    assert main(["play", "snowfight", *sides, "--weights", "none"]) != 0 and "weights" in capsys.readouterr().err


def test_the_editor_applies_debugs_and_tries_a_two_player_game(play, qtbot):
    editor = play.workbench.show_tab("Editor")
    editor.files.open(lambda: Draft.open(game_file("carrotdash")))
    assert editor.playable().players == 2 and not editor.variations.vary.isEnabled()
    assert sorted(set(editor.painter.blank_level()) & set("AB")) == ["A", "B"]
    assert editor.checked.palette.with_avatar(Grid(("A..B",)), "B", (1, 0)).rows == ("AB..",)
    editor.level_text.replace_text("wwwwww\nwA.CBw\nwwwwww\n")
    for player in range(2):
        play.session.switch("mcts", player)
    editor.apply()
    play.session.wait_until(lambda s: s.state.status != "running")
    editor.refresh()
    assert any("orangeWinner" in firing.text for firing in editor.debugger.fired)
    editor.trials.agent.setCurrentText("MCTS")
    editor.trials.games.setValue(2)
    editor.trials.button.click()
    qtbot.waitUntil(lambda: editor.trials.headline.text().startswith("Of 2, ") and editor.trials.is_idle)
