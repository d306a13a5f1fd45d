from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from rollscope.app.session import Phase
from support.sessions import field


def take_over(play, game="zelda", wait_for_key="always"):
    play.session.configure("human", wait_for_key=wait_for_key, repeat_delay_ms=2000)
    play.start(game, "random")
    play.press("H")
    return play.until(lambda s: s.controller == "human" and s.phase is Phase.PLAYING)


def test_no_control_steals_a_game_key(play):
    take_over(play)
    toolbar, expected = play.tab.toolbar, []
    controls = (toolbar.games, toolbar.restart, toolbar.speed.slider, play.tab.players.chips["mcts"])
    for control, key, action in zip(
        controls, ("Down", "Space", "A", "Space"), ("DOWN", "USE", "LEFT", "USE"), strict=True
    ):
        control.setFocus()
        play.press(key)
        expected.append(action)
        snapshot = play.until(lambda s: s.tick == len(expected))
    assert play.moves() == expected
    assert (snapshot.state.game.name, snapshot.controller, snapshot.speed) == ("zelda", "human", 1000)


def test_auto_repeat_is_no_key_press(play):
    take_over(play)
    for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
        QApplication.sendEvent(
            play.workbench, QKeyEvent(kind, Qt.Key.Key_Left, Qt.KeyboardModifier.NoModifier, "", True)
        )
    play.press("Z")
    play.until(lambda s: s.tick)
    assert play.moves() == ["NIL"]


def test_losing_the_focus_pauses_a_person_and_lets_go_of_the_keys(play):
    play.session.set_speed(1)
    take_over(play, field(), "never")
    QTest.keyPress(play.workbench.windowHandle(), Qt.Key.Key_Left)
    assert play.session.keys.any_held
    QApplication.sendEvent(play.workbench, QEvent(QEvent.Type.WindowDeactivate))
    assert play.until().phase is Phase.PAUSED
    assert not play.session.keys.any_held
    assert play.tab.game_card.view.message[0] == "Paused"


def test_losing_the_focus_does_not_pause_an_agent(play):
    play.session.set_speed(1)
    play.session.load(field(), controller="random")
    QApplication.sendEvent(play.workbench, QEvent(QEvent.Type.WindowDeactivate))
    assert play.until().phase is Phase.PLAYING


def test_taking_over_counts_down_and_handing_back_returns_to_the_same_controller(play):
    play.session.configure("human", countdown_s=10)
    play.start("zelda", "mcts-es", ticks=2)
    play.press("H")
    snapshot = play.until(lambda s: s.countdown)
    assert (snapshot.tick, play.tab.game_card.view.message[0]) == (2, str(snapshot.countdown))
    assert "You are playing" in play.tab.search.search_page.reason
    play.press("H")
    assert play.until(lambda s: s.tick > 2).history.branch.controller_at(2) == "mcts-es"


def test_keys_step_switch_rewind_and_branch(play):
    play.start(field(), "mcts")
    play.press("N", "N")
    play.settled()
    play.press("4", "N")
    assert [span[:] for span in play.settled().history.branch.spans] == [(0, 2, "mcts"), (2, 3, "mcts-es")]
    assert [name for name, chip in play.tab.players.chips.items() if chip.isChecked()] == ["mcts-es"]
    play.press("Left", "Comma")
    assert (play.settled().tick, play.tab.search.decision.weights) == (1, None)
    play.press("N")
    assert play.settled().history.current == 1
    play.press("B", "End")
    assert (play.settled().history.current, play.tab.snapshot.tick) == (0, 3)
    play.press("R")
    assert play.settled().history.branch.ticks == 0


def test_typing_a_seed_is_no_command_and_gives_the_keys_back(play, qtbot):
    play.start("zelda", "mcts")
    seed = play.tab.toolbar.seed
    seed.setFocus()
    seed.selectAll()
    play.press("4", "2", "Return")
    snapshot = play.settled()
    assert (snapshot.history.seed, snapshot.controller, snapshot.phase) == (42, "mcts", Phase.PAUSED)
    qtbot.waitUntil(lambda: play.workbench.focusWidget() is play.tab.game_card.view)
    seed.setFocus()
    play.press("R", "Return")
    play.banner("A seed is a whole number")
    assert seed.text() == "42"
