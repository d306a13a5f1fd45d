import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from rollscope import assets
from rollscope.app.cli import main
from rollscope.app.editing.draft import Draft
from rollscope.app.editing.recovery import Recovery, has_unsaved_work
from rollscope.app.gui.editor import variations
from rollscope.app.gui.editor.tab import EditorTab
from rollscope.app.gui.widgets import dialogs
from rollscope.engine import load_game

WAIT_MS = 120_000
Answer, Key, Mouse = QMessageBox.StandardButton, Qt.Key, Qt.MouseButton


@pytest.fixture
def editor(workbench, qtbot):
    workbench.session.load("sokoban", 0, seed=5, controller="random", play=False)
    workbench.session.wait_until(lambda snapshot: snapshot.state)
    tab = workbench.show_tab("Editor")
    settle(qtbot, tab)
    return tab


def settle(qtbot, editor):
    qtbot.waitUntil(lambda: bool(editor.checked and editor.checked.source == editor.draft.source()), timeout=WAIT_MS)


def stroke(qtbot, editor, *cells, button=Mouse.LeftButton):
    canvas = editor.painter.canvas
    points = [canvas.place_of(cell).center().toPoint() for cell in cells]
    qtbot.mousePress(canvas, button, pos=points[0])
    for point in points[1:]:
        qtbot.mouseMove(canvas, point)
    qtbot.mouseRelease(canvas, button, pos=points[-1])


def rows(editor):
    return editor.draft.layout.text.split("\n")


def answer(monkeypatch, button):
    monkeypatch.setattr(QMessageBox, "exec", lambda box: button)


def test_it_opens_a_copy_of_the_game_that_is_played_and_fits_the_window(editor):
    assert editor.rules.text() == (assets.GAMES / "sokoban.txt").read_text()
    assert (editor.draft.path, editor.draft.is_edited, editor.problems.title.text()) == (None, False, "No problems")
    assert editor.minimumSizeHint().width() <= 1264
    assert editor.minimumSizeHint().height() <= 668


def test_a_mistake_is_marked_as_it_is_typed_and_stops_apply(editor, qtbot):
    played = editor.workbench.session.snapshot.state.game
    editor.rules.go_to(17)
    qtbot.keyClicks(editor.rules, "zz")
    settle(qtbot, editor)
    assert [(found.line, found.is_error) for found in editor.rules.findings] == [(17, True)]
    assert {mark.cursor.blockNumber() + 1 for mark in editor.rules.extraSelections()} == {17}
    editor.apply()
    assert editor.workbench.session.wait_until(bool).state.game is played
    editor.undo.click()
    settle(qtbot, editor)
    assert (editor.rules.findings, editor.draft.is_edited) == ([], False)


def test_a_rule_is_written_with_completion(editor, qtbot):
    editor.rules.go_to(17)
    qtbot.keyClick(editor.rules, Key.Key_End)
    qtbot.keyClick(editor.rules, Key.Key_Return)
    for letters in ("av", " pi", " > killSp", " sc"):
        qtbot.keyClicks(editor.rules, letters)
        qtbot.keyClick(editor.rules, Key.Key_Tab)
    qtbot.keyClicks(editor.rules, "1")
    assert editor.draft.rules.text.split("\n")[17] == "        avatar pit > killSprite scoreChange=1"


def test_enter_ends_the_line_unless_a_suggestion_was_chosen(editor, qtbot):
    editor.rules.go_to(17)
    qtbot.keyClick(editor.rules, Key.Key_End)
    qtbot.keyClicks(editor.rules, " rep")
    qtbot.keyClick(editor.rules, Key.Key_Return)
    qtbot.keyClicks(editor.rules, "w")
    qtbot.keyClick(editor.rules, Key.Key_Escape)
    qtbot.keyClick(editor.rules, Key.Key_Space, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClick(editor.rules, Key.Key_Return)
    assert editor.draft.rules.text.split("\n")[16:18] == ["        avatar wall > stepBack rep", "        wall"]


def test_a_click_closes_the_list_of_suggestions_and_still_counts(editor, qtbot):
    def click(widget, point):
        QTest.mouseClick(editor.window().windowHandle(), Mouse.LeftButton, pos=widget.mapTo(editor.window(), point))

    editor.rules.go_to(17)
    qtbot.keyClick(editor.rules, Key.Key_End)
    qtbot.keyClicks(editor.rules, " sc")
    popup = editor.rules.popup
    click(popup, popup.visualItemRect(popup.item(0)).center())
    assert editor.draft.rules.text.split("\n")[16].endswith("stepBack scoreChange=")
    qtbot.keyClicks(editor.rules, "1 r")
    assert popup.isVisible()
    click(editor.undo, editor.undo.rect().center())
    assert not popup.isVisible() and not editor.draft.rules.text.split("\n")[16].endswith(" r")


def test_img_offers_the_users_pictures_and_ours_without_their_further_frames(editor, qtbot, tmp_path):
    (tmp_path / "sprites").mkdir()
    for name in ("hero_0", "hero_1", "two words"):
        shutil.copy(assets.SPRITES / "zelda" / "key.png", tmp_path / "sprites" / f"{name}.png")
    editor.files.save_to(tmp_path / "examples" / "grid" / "mine.txt")
    editor.rules.go_to(4)
    qtbot.keyClick(editor.rules, Key.Key_End)
    qtbot.keyClicks(editor.rules, " orientedImg=")
    popup = editor.rules.popup
    names = [popup.item(row).text() for row in range(popup.count())]
    assert names[:2] == ["hero", "aliens/bomb"] and "aliens/sky" in names and "aliens/sky_1" not in names
    assert not popup.item(0).icon().pixmap(24).isNull()
    qtbot.keyClicks(editor.rules, "knight-w")
    qtbot.keyClick(editor.rules, Key.Key_Tab)
    assert editor.draft.rules.text.split("\n")[3].endswith("orientedImg=zelda/knight-with-key")


def test_a_game_that_is_saved_after_apply_has_its_file_in_play(editor, qtbot, tmp_path):
    workbench = editor.workbench
    editor.files.open(Draft.new)
    editor.apply()
    workbench.session.wait_until(lambda snapshot: snapshot.game.name == "my-game")
    editor.files.save_to(tmp_path / "coins.txt")
    toolbar = workbench.show_tab("Play").toolbar
    qtbot.waitUntil(lambda: toolbar.games.currentText() == f"coins ({tmp_path.name})", timeout=WAIT_MS)
    workbench.show_tab("Editor").add_level(editor.draft.layout.text)
    editor.files.save()
    workbench.show_tab("Play")
    assert [toolbar.levels.itemText(row) for row in range(2)] == ["0", "1"]


def test_a_level_that_is_won_before_the_first_move_gets_a_warning(editor, qtbot, tmp_path, capsys):
    editor.files.open(Draft.new)
    editor.level_text.replace_text(editor.draft.layout.text.replace("c", "."))
    settle(qtbot, editor)
    message = "Level 0 is won before the first move. The level has no coin."
    assert [(found.line, found.is_error, found.message) for found in editor.checked.findings] == [(24, False, message)]
    editor.files.save_to(tmp_path / "empty.txt")
    assert main(["check", str(tmp_path / "empty.txt")]) == 0 and message in capsys.readouterr().out
    editor.apply()
    editor.workbench.show_tab("Play")
    qtbot.waitUntil(lambda: editor.workbench.banner.text == message, timeout=WAIT_MS)


def test_each_stroke_is_one_undo_and_each_level_has_its_own(editor, qtbot):
    before = rows(editor)
    editor.painter.pick("c")
    stroke(qtbot, editor, (2, 1), (5, 1))
    stroke(qtbot, editor, (3, 1), button=Mouse.RightButton)
    assert rows(editor)[1] == "w.c.cc....w"
    editor.add_level(editor.painter.blank_level())
    assert (editor.draft.level, rows(editor)[2], editor.undo.isEnabled()) == ("5", "w.A.......w", False)
    editor.levels.setCurrentIndex(0)
    editor.levels.activated.emit(0)
    editor.undo.click()
    assert editor.painter.canvas.grid.rows[1] == "w.cccc....w"
    editor.undo.click()
    assert rows(editor) == before
    editor.redo.click()
    assert rows(editor)[1] == "w.cccc....w"


def test_painting_the_avatar_moves_it(editor, qtbot):
    editor.painter.pick("A")
    stroke(qtbot, editor, (1, 1), (4, 1))
    assert editor.painter.canvas.grid.find("A") == [(4, 1)]


def test_apply_keeps_the_controller_and_seed_and_shows_rules_and_sprites(editor, qtbot):
    session, debugger = editor.workbench.session, editor.debugger
    editor.level_text.replace_text("wwwww\nwAwcO\nwwwww\n")
    editor.apply()
    snapshot = session.wait_until(lambda snapshot: snapshot.tick)
    assert (snapshot.state.game.width, snapshot.controller, snapshot.history.seed) == (5, "random", 5)
    session.pause()
    qtbot.waitUntil(lambda: bool(debugger.fired), timeout=WAIT_MS)
    assert debugger.fired == [(17, "avatar wall > stepBack", 1)]
    assert editor.rules.fired_lines == {17}
    for title in ("crate (Passive)", "boards (Immovable)"):
        qtbot.mouseClick(debugger.view, Mouse.LeftButton, pos=debugger.view.point_of(140, 60))
        assert debugger.facts_title.text() == title
        assert debugger.facts.topLevelItem(0).text(1) == "120, 40"
    editor.rules.replace_text("\n" + editor.rules.text())
    assert not editor.rules.fired_lines


def test_deaths_appear_on_the_level_until_it_changes(editor, qtbot):
    editor.files.open(lambda: Draft.open(assets.GAMES / "portals.txt"))
    editor.level_text.replace_text("wwwww\nwA^wS\nwwwww\n")
    editor.trials.agent.setCurrentIndex(editor.trials.agent.findData("random"))
    editor.trials.button.click()
    qtbot.waitUntil(lambda: not editor.trials.is_running, timeout=WAIT_MS)
    assert editor.trials.headline.text().startswith("Won 0 of 10")
    assert editor.painter.canvas.deaths == {(2, 1): 10}
    assert not editor.grab().isNull()
    stroke(qtbot, editor, (2, 1))
    assert not editor.painter.canvas.deaths


def test_a_long_test_stops_when_asked(editor, qtbot):
    editor.trials.agent.setCurrentIndex(editor.trials.agent.findData("mcts"))
    editor.trials.budget.setValue(1000)
    editor.trials.button.click()
    editor.trials.button.click()
    qtbot.waitUntil(lambda: editor.trials.is_idle, timeout=WAIT_MS)
    assert editor.trials.test.trials == ()


def await_verdict(qtbot, editor):
    qtbot.waitUntil(lambda: editor.variations.is_idle, timeout=WAIT_MS)
    return editor.variations.headline.text()


@pytest.mark.parametrize("button", ["vary", "generate"])
def test_a_new_level_is_one_step_to_undo_and_gets_a_verdict(editor, qtbot, monkeypatch, button):
    monkeypatch.setattr(variations, "fresh_seed", lambda: 1)
    editor.files.open(Draft.new)
    settle(qtbot, editor)
    stroke(qtbot, editor, (1, 1))
    painted = editor.draft.layout.text
    getattr(editor.variations, button).click()
    assert await_verdict(qtbot, editor).startswith("It can be won")
    assert painted != (made := editor.draft.layout.text) == editor.painter.canvas.grid.text
    assert editor.minimumSizeHint().width() <= 1264 and editor.minimumSizeHint().height() <= 668
    editor.undo.click()
    assert (editor.draft.layout.text, editor.variations.verdict) == (painted, None)
    editor.redo.click()
    assert editor.draft.layout.text == made


def test_generating_again_starts_from_the_users_own_level(editor, qtbot, monkeypatch):
    monkeypatch.setattr(variations, "fresh_seed", lambda: 1)
    editor.files.open(Draft.new)
    made = set()
    for _ in range(2):
        editor.variations.generate.click()
        await_verdict(qtbot, editor)
        made.add(editor.draft.layout.text)
    assert len(made) == 1 and editor.draft.is_edited


@pytest.mark.parametrize("event", ["stop", "edit", "another level"])
def test_a_level_that_is_no_longer_wanted_replaces_nothing(editor, qtbot, event):
    editor.variations.generate.click()
    if event == "stop":
        editor.variations.stop.click()
    elif event == "edit":
        editor.level_text.replace_text(editor.draft.layout.text.replace(".", "w", 1))
    else:
        editor.add_level(editor.draft.layout.text)
    texts = [sheet.text for sheet in editor.draft.levels.values()]
    assert await_verdict(qtbot, editor) == "" == editor.workbench.banner.text
    assert [sheet.text for sheet in editor.draft.levels.values()] == texts


def test_a_draft_that_cannot_be_varied_is_left_alone_with_the_reason(editor, qtbot):
    editor.add_level(blank := editor.painter.blank_level())
    editor.variations.generate.click()
    await_verdict(qtbot, editor)
    assert "this one is over at once" in editor.workbench.banner.text
    editor.rules.replace_text(editor.rules.text().replace("stepBack", "stepBak"))
    editor.variations.vary.click()
    assert "cannot be played yet" in editor.workbench.banner.text and "stepBak" in editor.workbench.banner.text
    assert (editor.draft.layout.text, editor.variations.is_idle) == (blank, True)


def test_closing_asks_and_can_be_cancelled_or_save(editor, qtbot, monkeypatch, tmp_path):
    stroke(qtbot, editor, (1, 1))
    answer(monkeypatch, Answer.Cancel)
    assert not editor.workbench.close()
    answer(monkeypatch, Answer.Save)
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: None)
    assert not editor.workbench.close()
    monkeypatch.setattr(dialogs, "ask_save", lambda *_: tmp_path / "mine.txt")
    assert editor.workbench.close()
    assert load_game(tmp_path / "mine.txt").source.layout.split("\n")[1] == "ww........w"
    assert not has_unsaved_work()


def test_discarded_work_does_not_come_back(editor, qtbot, monkeypatch):
    stroke(qtbot, editor, (1, 1))
    answer(monkeypatch, Answer.Discard)
    assert editor.workbench.close()
    assert Recovery().adopt() is None


def test_unsaved_work_is_backed_up_and_comes_back_after_a_forced_close(editor, qtbot, data_folder):
    stroke(qtbot, editor, (1, 1))
    qtbot.waitUntil(lambda: any(data_folder.glob("drafts/[!.]*.json")), timeout=WAIT_MS)
    stroke(qtbot, editor, (2, 1))
    editor.workbench.close_without_asking()
    second = EditorTab(editor.workbench)
    second.setParent(editor)
    assert (second.draft, second.level_text.text()) == (editor.draft, editor.draft.layout.text)
    assert "recovered" in editor.workbench.banner.text
    second.shut_down()


def test_it_follows_the_play_tab_only_while_nothing_is_unsaved(editor, qtbot):
    session = editor.workbench.session
    for name in ("zelda", "frogs"):
        session.load(name, 1, play=False)
        session.wait_until(bool)
        editor.entered()
        assert (editor.draft.name, editor.draft.level) == ("zelda", "1")
        editor.rules.replace_text(editor.rules.text() + "# mine\n")
