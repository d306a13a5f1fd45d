import csv
import dataclasses
import gc
import random
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from rollscope.app.gui import theme
from rollscope.app.gui.play import files, transfers
from rollscope.app.gui.widgets import dialogs
from rollscope.app.gui.widgets.action_order import ordered_table
from rollscope.app.gui.widgets.overlays import Layer
from rollscope.app.gui.widgets.panel import Page
from rollscope.app.session import Phase
from rollscope.engine import RollscopeError, load_game
from rollscope.engine.recording import Recording
from support.games import GVGAI, needs_gvgai, official_file
from support.sessions import FIELD_RULES, field, random_command

AGENT = """
class Agent:
    def decide(self, state):
        return {}
"""


def drop(play, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    button, modifiers = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    play.workbench.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, button, modifiers))


def test_the_panels_show_the_frames_own_decision_after_a_click_on_the_timeline(play):
    branch = play.start("survivezombies", "mcts-q", ticks=40).history.branch
    tab, strip = play.tab, play.tab.timeline.strip
    play.click(strip, QPoint(round(strip.x_of(30)), 25))
    play.settled()
    recorded = branch.decision_at(30)
    assert tab.game_card.view.state.fingerprint() == branch.state_at(30).fingerprint()
    assert tab.game_card.facts.facts["tick"] == "30"
    visits = dict(zip(recorded.values.actions, recorded.values.visits.tolist(), strict=True))
    assert {row[0]: row[1] for row in tab.search.view.bars.rows()[1]} == visits
    weights = tab.learned.weights
    assert np.array_equal(weights.heat_map.table.values, ordered_table(recorded.weights).values)
    weights.draw_curves()
    ticks, values = weights.plot.points(recorded.weights.columns[0].capitalize())
    assert values[ticks == 30] == pytest.approx(
        recorded.weights.values[recorded.weights.rows.index(weights.feature), 0]
    )


@pytest.mark.parametrize(
    ("game", "controllers"), [("boulderdash", "human random mcts planner"), ("rapid-roll-easy", "fvi")]
)
def test_every_page_is_filled_or_says_why_not_and_all_fits_the_smallest_screen(play, game, controllers):
    for controller in controllers.split():
        play.start(game, controller, ticks=2)
        for panel in (play.tab.search, play.tab.learned):
            for page in panel.findChildren(Page):
                panel.show_page(page)
                assert page.reason or page.tables() or page in (play.tab.settings_page, play.tab.search.view.values)
            panel.show_page(panel.findChildren(Page)[0])
        play.workbench.grab()
        assert play.workbench.minimumSizeHint().width() <= 1280
        assert play.workbench.minimumSizeHint().height() <= 640


def test_choosing_a_game_and_a_level(play):
    play.start("zelda", "random", seed=3)
    play.choose(play.tab.toolbar.games, "frogs")
    play.until(lambda s: s.state.game.name == "frogs")
    play.choose(play.tab.toolbar.levels, "2")
    snapshot = play.until(lambda s: s.state.game.level == "2")
    assert (snapshot.history.seed, play.tab.toolbar.levels.currentText()) == (3, "2")
    play.until(lambda s: play.workbench.windowTitle().startswith("frogs, level 2"))


def test_the_outcome_names_its_rule_and_the_weights_stay(play):
    play.session.load(field("ppp\npAp\nppp"), controller="mcts-q")
    snapshot = play.until(lambda s: s.state and s.state.status == "loss")
    title, detail = play.tab.game_card.view.message
    assert title == "Loss with 0 points"
    assert snapshot.state.ending in detail
    assert "game is over" not in play.tab.learned.weights_page.reason


def test_a_setting_is_edited_live_and_a_bad_one_is_refused(play, qtbot):
    play.start("zelda", "mcts")
    play.tab.learned.show_page(play.tab.settings_page)
    editor = play.tab.settings.editors["iterations"]
    qtbot.waitUntil(editor.isVisible)
    for text in ("9", "x"):
        editor.setFocus()
        editor.selectAll()
        qtbot.keyClicks(editor, text)
        qtbot.keyClick(editor, Qt.Key.Key_Return)
        assert play.until(lambda s: s.decision and s.decision.iterations == 9).phase is Phase.PAUSED
        assert editor.text() == "9"
    assert all(each.toolTip() for each in play.tab.settings.editors.values())


def test_walking_the_line_and_visiting_a_node_change_nothing(play):
    play.session.configure("mcts", iterations=200)
    before = play.start(field(), "mcts", ticks=1)
    play.press("BracketRight", "BracketRight")
    imagined = before.state.fork(0)
    for move in before.decision.line[:2]:
        imagined.step(move)
    assert (play.tab.game_card.view.state.tick, play.tab.game_card.view.state.avatar) == (3, imagined.avatar)
    diagram = play.tab.search.view.diagram
    spot = diagram.spots()[1]
    play.click(diagram, spot.centre.toPoint())
    assert play.tab.explain.moves == diagram.nodes.moves(spot.node)
    assert play.tab.game_card.view.state.tick == 2
    play.press("Escape")
    assert play.tab.game_card.view.state.data == before.state.data
    assert play.settled().history is before.history


def test_thinking_longer_and_second_opinions(play, monkeypatch):
    play.start("zelda", "mcts")
    play.press("T")
    assert play.settled().decision.iterations == 120
    assert {"dqn", "fvi", "planner"} < set(play.tab.players.advisers())
    monkeypatch.setattr(play.tab.players, "advisers", lambda: ["mcts-es", "fvi"])
    play.press("O")
    play.until(lambda s: s.opinions and s.opinions[-1].refusal)
    assert {row[0] for row in play.tab.opinions.rows()[1]} == {"ES"}
    play.workbench.grab()


def test_with_every_layer_off_nothing_is_collected(play):
    assert play.start("zelda", "mcts").decision.trails is not None
    for layer in Layer:
        play.tab.explain.switches[layer].setChecked(False)
    assert play.start("zelda", "mcts").decision.trails is None


def test_a_users_game_shows_its_warnings_and_a_broken_one_leaves_it_open(play, tmp_path):
    play.start("zelda", "random")
    (tmp_path / "émine.txt").write_text(FIELD_RULES.replace("pit > Immovable", "pit > Immovable dept=3"))
    (tmp_path / "émine_lvl1.txt").write_text("cA.")
    drop(play, tmp_path / "émine.txt")
    assert "dept" in play.banner("1 warning")
    (tmp_path / "any name.map").write_text("A..c\n...p")
    drop(play, tmp_path / "any name.map")
    play.until(lambda s: s.state.game.level == "any name.map")
    (tmp_path / "bad.txt").write_text(FIELD_RULES.replace("stepBack", "stepback"))
    (tmp_path / "bad_lvl0.txt").write_text("A")
    drop(play, tmp_path / "bad.txt")
    play.banner("stepBack")
    assert play.tab.toolbar.games.currentText().startswith("émine")


def test_a_saved_recording_opens_by_drop_with_its_branches_and_a_cut_one_is_refused(play, tmp_path):
    play.start("zelda", "mcts-q", ticks=5)
    play.press("Left", "Left", "N")
    saved = play.settled().history
    play.tab.files.save_recording(path := tmp_path / "game.rollscope")
    play.banner("Saved")
    play.start("frogs", "random")
    drop(play, path)
    opened = play.until(lambda s: s.watching and s.phase is Phase.PAUSED and s.tick == 4).history
    assert [b.actions.tolist() for b in opened.branches] == [b.actions.tolist() for b in saved.branches]
    play.tab.learned.show_page(play.tab.branches)
    assert play.tab.branches.plot.names() and play.tab.branches.table.topLevelItemCount() == 2
    path.write_bytes(path.read_bytes()[:-40])
    drop(play, path)
    play.banner("damaged")


def test_names_and_numbers_from_a_recording_cannot_break_the_window(play):
    thought = play.start("zelda", "mcts-q", ticks=3).decision
    recording = Recording(play.tab.snapshot.state.game, 0)
    odd = np.array([np.nan, np.inf, -np.inf, 1e300, 0])
    weights = dataclasses.replace(thought.weights, rows=("<h1>" * 50,), values=odd[None])
    values = dataclasses.replace(thought.values, values=odd, visits=None)
    notes = {"<b>": "x" * 900}
    recording.play(0, dataclasses.replace(thought, weights=weights, values=values, notes=notes), "<i>" + "long" * 50)
    play.workbench.open_recording(recording)
    play.until(lambda s: s.tick == 1)
    play.press("Home")
    for scale in ("raw", "normalised", "centred"):
        play.tab.learned.weights.scale.setCurrentText(scale)
        play.tab.learned.weights.draw_curves()
        play.workbench.grab()
    assert play.workbench.width() == 1280


def test_exports_are_written_in_the_background(play, tmp_path, monkeypatch):
    play.start("survivezombies", "mcts-q", ticks=4)
    monkeypatch.setattr(dialogs, "ask_save", lambda parent, title, name, *rest: tmp_path / name)
    play.tab.files.ask_save_video(".gif")
    assert play.tab.transfers.is_busy
    play.banner("Saved")
    assert Image.open(next(tmp_path.glob("*.gif"))).n_frames == 5
    menu = play.tab.search._menu
    menu.aboutToShow.emit()
    for action in menu.actions():
        action.trigger()
    assert Image.open(tmp_path / "search.png").width == 2 * play.tab.search.page().width()
    assert sum(int(row["visits"]) for row in csv.DictReader((tmp_path / "actions.csv").open())) == 12
    assert next(csv.DictReader((tmp_path / "tree.csv").open()))["visits"] == "12"


def test_closing_asks_before_it_gives_up_a_video(play, tmp_path, monkeypatch):
    play.workbench.open_recording(Recording.of_actions(field(), 0, [5] * 1500, "random"))
    play.until()
    asked = []
    monkeypatch.setattr(transfers, "confirm", lambda parent, title, text, yes: bool(asked.append(text)))
    assert play.tab.may_close()
    play.tab.files.save_video(tmp_path / "long.mp4")
    assert not play.tab.workbench.close()
    assert asked == ["Saving long.mp4 has not finished."]


def test_a_cancelled_export_leaves_no_file(play, tmp_path):
    play.workbench.open_recording(Recording.of_actions(field(), 0, [5] * 1500, "random"))
    play.until()
    play.tab.files.save_video(tmp_path / "long.mp4")
    play.tab.transfers.cancel.click()
    play.until(lambda s: not play.tab.transfers.is_busy)
    assert list(tmp_path.iterdir()) == []


@needs_gvgai
def test_a_gvgai_action_file_plays_on_the_open_game(play):
    play.start(official_file("aliens"), "random")
    drop(play, GVGAI / "actionsFile_aliens_lvl0.txt")
    assert "header claims" in play.banner("72")
    play.press("End")
    assert (play.tab.snapshot.state.status, play.tab.snapshot.state.score) == ("win", 72)


def test_an_own_agent_is_asked_about_fails_visibly_reloads_and_cannot_hold_the_window(play, tmp_path, monkeypatch):
    play.start(field(), "random", ticks=2)
    agent, asked = tmp_path / "mine.py", []
    agent.write_text(AGENT.format("'LEFT' if state.tick < 4 else missing_name"))
    monkeypatch.setattr(files, "confirm", lambda parent, title, text, yes: asked.append(text) or len(asked) > 1)
    play.workbench.open_path(agent)
    assert play.until().controller == "random"
    assert "code" in asked[0]
    play.workbench.open_path(agent)
    play.press("P")
    assert 'mine.py", line 4' in play.banner("missing_name")
    assert play.moves()[2:] == ["LEFT", "LEFT"]

    agent.write_text("class Agent(:")
    play.tab.toolbar.reload.click()
    play.banner("not valid Python")
    agent.write_text(AGENT.format("'RIGHT' if state.tick < 6 else sum(iter(int, 1))"))
    play.tab.toolbar.reload.click()
    play.press("P")
    play.until(lambda s: s.tick == 5 and s.thinking_since)
    assert play.moves()[4:] == ["RIGHT"]
    assert not play.workbench.banner.isVisible()


def test_switching_games_leaves_no_game_or_widget_behind(play):
    games, objects = [], []
    for name in ("zelda", "frogs", "rapid-roll-easy") * 3:
        games.append(weakref.ref(play.start(name, "mcts-q", ticks=1).state.game))
        play.tab.learned.weights.draw_curves()
        play.workbench.grab()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        objects.append(len(play.workbench.findChildren(QObject)))
    play.until(lambda s: gc.collect() >= 0 and not any(game() for game in games[:-2]))  # the last two can be reopened
    assert objects[-1] == objects[-4]


@pytest.mark.parametrize("seed", range(2))
def test_stress(play, seed):
    """Any exception in a slot or a paint fails the test, and the fixture then closes the window in mid-play."""
    rng, tab = random.Random(seed), play.tab
    keys = [
        "P",
        "N",
        "R",
        "H",
        "1",
        "2",
        "3",
        "4",
        "6",
        "8",
        "Left",
        "Right",
        "Up",
        "Space",
        "Home",
        "End",
        "PageUp",
        "B",
        "V",
        "T",
        "BracketRight",
        "Escape",
        "Return",
        "Plus",
    ]
    pages = [(tab.search, tab.search.search_page), (tab.search, tab.search.tree_page), (tab.learned, tab.branches)]
    pages += [(tab.learned, page) for page in (tab.learned.weights_page, tab.learned.knowledge_page, tab.settings_page)]
    play.session.load("zelda")
    for turn in range(120):
        random_command(play.session, rng) if rng.random() < 0.5 else play.press(rng.choice(keys))
        if rng.random() < 0.2:
            panel, page = rng.choice(pages)
            panel.show_page(page)
        if turn == 60:
            play.workbench.toggle_theme()
            play.workbench.resize(1500, 900)
        tab.refresh()
        QApplication.processEvents()
        snapshot = tab.snapshot
        assert snapshot.problem is None or snapshot.problem.text.startswith("FVI cannot play here.")
        assert tab.search.decision is snapshot.decision
        assert snapshot.state is None or tab.explain.imagined or tab.game_card.view.state.data == snapshot.state.data
    assert theme.current() is theme.LIGHT
    play.session.restart()
    play.session.play()


def test_a_level_of_any_usual_name_finds_its_game_and_a_py_vgdl_program_is_not_run(play, tmp_path):
    source = load_game("zelda", 1).source
    (tmp_path / "quest.txt").write_text(source.rules)
    (tmp_path / "quest_level_3.txt").write_text(source.layout)
    play.workbench.open_path(tmp_path / "quest_level_3.txt")
    snapshot = play.session.wait_until(lambda snapshot: snapshot.state.game.name == "quest")
    assert snapshot.state.game.level == "3"
    (tmp_path / "quest.py").write_text(f'game = """\n{source.rules}"""\n')
    with pytest.raises(RollscopeError, match="does not run it"):
        play.tab.files.open_path(tmp_path / "quest.py")
