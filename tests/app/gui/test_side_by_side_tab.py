import pytest
from PySide6.QtCore import Qt

from rollscope.app.gui.side_by_side.controls import SettingsDialog
from rollscope.app.gui.widgets.action_order import ordered_table
from rollscope.app.session import Phase
from rollscope.app.side_by_side import MatchPlayer
from support.recordings import corridor

WAIT_MS = 120_000


@pytest.fixture
def tab(workbench):
    tab = workbench.show_tab("Side by side")
    tab.match.set_speed(16)
    return tab


def test_es_and_q_weights_are_watched_together_and_rewound(tab, qtbot, workbench):
    assert [player.controller for player in tab.players] == ["mcts-es", "mcts-q"]
    tab.restart([MatchPlayer(player.controller, {"iterations": 20}) for player in tab.players])
    qtbot.waitUntil(lambda: tab.snapshot.tick >= 8, timeout=WAIT_MS)
    tab.transport.ticks.setValue(3)
    qtbot.waitUntil(lambda: (tab.snapshot.tick, tab.snapshot.phase) == (3, Phase.PAUSED), timeout=WAIT_MS)
    for view, lane in zip(tab.columns, tab.snapshot.lanes, strict=False):
        branch = lane.history.branch
        assert view.view.state.data == branch.state_at(3).data
        recorded = ordered_table(branch.decision_at(3).weights)
        assert view.learned.weights.heat_map.table.values.tolist() == recorded.values.tolist()
    es, q = (view.learned.weights for view in tab.columns[:2])
    es.heat_map.chosen.emit(other := next(row for row in es.heat_map.table.rows if row != es.feature))
    assert es.feature == q.feature == other
    assert tab.scores.names() == ["1: ES", "2: Q"]

    qtbot.mouseClick(tab.columns[1].examine, Qt.MouseButton.LeftButton)
    opened = workbench.session.wait_until(lambda snapshot: snapshot.tick == 3)
    assert workbench.current_tab() is workbench.tab("Play")
    assert opened.state.data == tab.snapshot.lanes[1].state.data


def test_four_players_fit_the_smallest_window(tab, qtbot, workbench):
    tab.use_game(corridor(), 0)
    for _ in range(3):
        qtbot.mouseClick(tab.setup.add, Qt.MouseButton.LeftButton)
    assert [player.controller for player in tab.players] == ["mcts-es", "mcts-q", "mcts", "planner"]
    qtbot.mouseClick(tab.setup.panels["Search"], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: all(view.search.isVisible() and view.width() < 320 for view in tab.columns))
    assert not tab.columns[0].learned.isVisible()
    assert workbench.minimumSizeHint().width() <= 1280 and workbench.minimumSizeHint().height() <= 720
    qtbot.mouseClick(tab.columns[0].remove, Qt.MouseButton.LeftButton)
    assert [lane.controller for lane in tab.match.wait_until(bool).lanes] == ["mcts-q", "mcts", "planner"]


def test_a_player_that_cannot_play_says_why_and_its_settings_can_be_changed(tab, qtbot, workbench):
    tab.restart([MatchPlayer("random"), MatchPlayer("fvi")])
    qtbot.waitUntil(lambda: tab.columns[1].view.message[0] == "Cannot play", timeout=WAIT_MS)
    assert workbench.banner.text.startswith(tab.columns[1].learned.weights_page.reason)
    qtbot.mouseClick(tab.columns[1].configure, Qt.MouseButton.LeftButton)
    dialog = tab.findChild(SettingsDialog)
    qtbot.keyClicks(dialog.form.editors["weights"], "none.safetensors")
    qtbot.keyClick(dialog.form.editors["weights"], Qt.Key.Key_Return)
    qtbot.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    assert tab.players[1] == MatchPlayer("fvi", {"weights": "none.safetensors"})


def test_a_person_races_an_agent_by_the_windows_keys(tab, qtbot, workbench):
    tab.use_game(corridor(), 0)
    tab.restart([MatchPlayer("human", {"wait_for_key": "always"}), MatchPlayer("random")])
    tab.set_player(1, MatchPlayer("human"))
    assert "one keyboard" in workbench.banner.text and tab.columns[1].controllers.currentData() == "random"
    for _ in range(3):
        qtbot.keyClick(workbench, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: tab.columns[0].view.message[0] == "Win with 2 points", timeout=WAIT_MS)
