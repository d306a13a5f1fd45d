import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from rollscope.app.gui.demonstrations.record_button import record_button_of
from rollscope.app.gui.jobs import Job
from rollscope.controllers import make_controller
from rollscope.engine import load_game
from rollscope.learners.demonstrations import collect, demonstrations_folder, record_game


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


def record(ticks, folder=None):
    game, folder = load_game("rapid-roll-hard"), folder or demonstrations_folder()
    made = record_game(game, ticks, make_controller("scripted", game).decide, "scripted", folder, ticks)
    return folder / f"{made.name}.rolldemo"


def included():
    return sorted(
        found.ticks for found in collect(demonstrations_folder(), load_game("rapid-roll-hard")).demonstrations
    )


def select(tab, moves):
    model = tab.view.model()
    line = next(line for line in range(model.rowCount()) if model.index(line, 5).data() == moves)
    tab.view.setCurrentIndex(model.index(line, 0))
    return model.index(line, 0)


def test_excluding_deleting_and_undoing_change_what_learners_get(workbench, until):
    record(10), record(20)
    tab = workbench.show_tab("Demonstrations")
    until(lambda: len(tab.table.entries) == 2)
    assert tab.summary.text() == "Included moves: 30 scripted"
    tab.view.model().setData(select(tab, "10"), Qt.CheckState.Unchecked.value, Qt.ItemDataRole.CheckStateRole)
    assert (included(), tab.exclude.isEnabled()) == ([20], False)
    tab.include.click()
    assert included() == [10, 20]
    tab.view.selectAll()
    QTest.keyClick(workbench.windowHandle(), Qt.Key.Key_Delete)
    assert (included(), tab.table.entries) == ([], [])
    tab.undo.click()
    assert (included(), tab.undo.isEnabled()) == ([10, 20], False)
    until(lambda: len(tab.table.entries) == 2)


def test_the_selected_one_is_replayed_to_its_end_and_opens_in_play(workbench, until):
    record(5), record(6)
    tab = workbench.show_tab("Demonstrations")
    until(lambda: len(tab.table.entries) == 2)
    select(tab, "5")
    until(lambda: tab.preview.facts.facts.get("tick") == "5 of 5")
    assert (tab.preview.view.message[0], tab.preview.facts.facts["played by"]) == ("Cut short", "scripted")
    tab.open.click()
    until(lambda: workbench.session.snapshot.history)
    assert workbench.current_tab() is workbench.tab("Play")
    assert workbench.session.snapshot.history.branch.spans == ((0, 5, "scripted"),)


def test_a_damaged_file_is_listed_with_its_problem(workbench, until):
    path = record(5)
    path.write_text(path.read_text().replace("scripted", "<b>human"))
    tab = workbench.show_tab("Demonstrations")
    until(lambda: tab.table.entries)
    assert tab.table.rows()[1][0][-2:] == ("unreadable", path.name)
    assert (tab.delete.isEnabled(), tab.open.isEnabled(), tab.preview.view.state) == (True, False, None)


def test_a_file_from_elsewhere_is_added_once(workbench, until, tmp_path):
    path, tab = record(7, tmp_path), workbench.show_tab("Demonstrations")
    tab.add_file(path)
    until(lambda: tab.table.entries and not any(job.is_running for job in tab.findChildren(Job)))
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(each) for each in (path, record(8, tmp_path))])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    tab.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, *buttons))
    until(lambda: "already here" in workbench.banner.text)
    assert included() == [7, 8]


def test_record_keeps_each_move_once_through_a_rewind(workbench):
    workbench.show_tab("Play")
    session = workbench.session
    record_button_of(workbench).click()
    session.load("rapid-roll-hard", controller="human", play=False)
    for start, end in ((0, 4), (2, 6)):
        session.seek(start)
        for _ in range(start, end):
            session.step()
        session.wait_until(lambda now, end=end: now.tick == end and now.phase.name == "PAUSED")
    stretches = collect(demonstrations_folder(), load_game("rapid-roll-hard")).stretches
    assert [(stretch.state.tick, len(stretch.actions)) for stretch in stretches] == [(0, 4), (4, 2)]


def test_a_file_dropped_on_another_tab_is_replayed_and_not_given_to_learners(workbench, until, tmp_path):
    workbench.open_path(record(20, tmp_path / "theirs"))
    until(lambda: (history := workbench.session.snapshot.history) and history.branch.ticks == 20)
    assert not list(demonstrations_folder().glob("*.rolldemo"))


def test_a_listing_that_failed_is_tried_again_on_returning_to_the_tab(workbench, until, monkeypatch):
    record(20)
    tab = workbench.tab("Demonstrations")
    with monkeypatch.context() as patch:
        patch.setattr(tab.library, "entries", lambda: (demonstrations_folder() / "gone").stat())
        workbench.show_tab("Demonstrations")
        until(lambda: "gone" in workbench.banner.text)
    tab.entered()
    until(lambda: tab.table.entries)
