import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from rollscope.app.gui.shell import Workbench
from rollscope.app.gui.tabs import TABS
from support.window import Driver


@pytest.fixture
def workbench(qtbot):
    """The real window, shown, with no tab made and no game loaded. It must close and leave no worker behind."""
    gc.disable()  # as in the product: a collection on a worker's thread would destroy Qt objects there
    window = Workbench(TABS)
    window.resize(1280, 720)
    with qtbot.waitExposed(window, timeout=60_000):
        window.show()
    window.activateWindow()
    yield window
    window.close_without_asking()
    qtbot.waitUntil(window.has_shut_down, timeout=60_000)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def play(workbench, qtbot):
    """The Play tab, with small searches at top speed."""
    return Driver(workbench, qtbot)
