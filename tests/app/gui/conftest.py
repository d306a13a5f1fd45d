import functools
import gc

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from rollscope.app.gui.shell import Workbench
from rollscope.app.gui.tabs import TABS
from support.window import LONG_MS, Driver


@pytest.fixture(scope="module", autouse=True)
def collected_on_this_thread():
    """As in the product: a collection on a worker's thread would destroy Qt objects there."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def no_modifier_is_held(qapp):
    """Qt takes Ctrl to be down after a shortcut until it sees another key, and a list then selects differently."""
    QTest.keyRelease(QWidget(), Qt.Key.Key_F20)
    assert qapp.keyboardModifiers() == Qt.KeyboardModifier.NoModifier


@pytest.fixture
def qtbot(qtbot):
    """Its own limit of five seconds is too short for a busy machine."""
    for name in ("waitUntil", "waitSignal", "waitExposed", "waitActive"):
        setattr(qtbot, name, functools.partial(getattr(qtbot, name), timeout=LONG_MS))
    return qtbot


@pytest.fixture
def workbench(qtbot):
    """The real window, shown, with no tab made and no game loaded. It must close and leave no worker behind."""
    window = Workbench(TABS)
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    window.activateWindow()
    yield window
    window.close_without_asking()
    qtbot.waitUntil(window.has_shut_down)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)


@pytest.fixture
def play(workbench, qtbot):
    """The Play tab, with small searches at top speed."""
    return Driver(workbench, qtbot)
