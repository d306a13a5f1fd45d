"""Each tab fits 1280x720, and marks one next step."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QTabBar, QWidget

from rollscope.app.gui import shell
from rollscope.app.gui.demonstrations.record_button import record_button_of
from rollscope.app.gui.tabs import TABS
from rollscope.app.gui.widgets.basics import ShortLabel
from support.sessions import field
from support.window import SMALLEST


@pytest.fixture
def small(play, monkeypatch):
    monkeypatch.setattr(shell, "room_for", lambda window: SMALLEST)
    play.workbench.resize(SMALLEST.size())
    play.qtbot.waitUntil(lambda: play.workbench.size() == SMALLEST.size())
    return play


def shown(window, kind):
    for _ in range(5):  # a layout's request is passed up a level at a time
        QApplication.processEvents()
    return [widget for widget in window.findChildren(kind) if widget.isVisible()]


def scrolls(widget):
    return widget is not None and (isinstance(widget, QScrollArea) or scrolls(widget.parentWidget()))


def is_cut(widget: QWidget):
    """Whether it is narrower than its text, or reaches out of what holds it."""
    wraps = isinstance(widget, ShortLabel) or (isinstance(widget, QLabel) and widget.wordWrap())
    if not wraps and widget.width() < widget.sizeHint().width():
        return True
    return not scrolls(widget) and widget.visibleRegion().boundingRect() != QRect(QPoint(), widget.size())


def cut_texts(window):
    texts = [widget for kind in (QAbstractButton, QLabel) for widget in shown(window, kind) if widget.text()]
    bars = [bar.tabText(0) for bar in shown(window, QTabBar) if is_cut(bar)]
    return bars + [widget.text() for widget in texts if is_cut(widget)]


def next_steps(window):
    buttons = [each for each in shown(window, QAbstractButton) if each.property("role") == "primary"]
    return [button.text() or button.accessibleName() for button in buttons if button.isEnabled()]


def test_each_tab_fits_with_no_text_cut_and_one_next_step(small):
    workbench, steps = small.workbench, {}
    for game in ("survivezombies", "snowfight"):
        workbench.show_tab("Play")
        small.start(game, "mcts-q", ticks=2)
        for title in TABS:
            tab = workbench.show_tab(title)
            if title == "Side by side":
                tab.match.pause()
                tab.match.wait_until(lambda snapshot: not snapshot.phase.is_moving)
            tab.refresh()
            assert cut_texts(workbench) == [], (game, title)
            assert workbench.minimumSizeHint().expandedTo(SMALLEST.size()) == SMALLEST.size(), (game, title)
            steps[title] = next_steps(workbench)
        assert list(steps.values()) == [["Play (P)"], ["Play (P)"], ["Start"], ["Record a game"], ["Run"], ["Apply"]]


def test_no_message_enlarges_the_window_and_every_menu_is_short(small):
    small.workbench.report("A long traceback\n" * 30)
    QApplication.processEvents()
    assert small.workbench.size() == SMALLEST.size()
    for title, menu in small.workbench.menus.items():
        assert sum(menu.actionGeometry(action).height() for action in menu.actions()) < SMALLEST.height() - 100, title


def test_the_next_step_after_a_game_is_to_start_again(play):
    play.start(field(), "random")
    play.session.play()
    play.until(lambda s: s.state.status != "running")
    assert next_steps(play.workbench) == [play.tab.toolbar.restart.accessibleName()]


def test_the_demonstrations_tab_leads_to_recording_and_then_to_training(play, qtbot):
    workbench = play.workbench
    play.start("sokoban", "random")
    workbench.show_tab("Demonstrations").record.click()
    play.until(lambda s: s.waits_for_key and s.phase.is_moving)
    play.press("Left")
    play.until(lambda s: s.tick == 1)
    record_button_of(workbench).setChecked(False)
    tab = workbench.show_tab("Demonstrations")
    qtbot.waitUntil(lambda: next_steps(workbench) == ["Train on these"])
    tab.train.click()
    assert (workbench.current_tab().setup.game.name, next_steps(workbench)) == ("sokoban", ["Start"])
