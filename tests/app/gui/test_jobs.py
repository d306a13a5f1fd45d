import threading

import shiboken6
from PySide6.QtCore import QObject, QThreadPool

from rollscope.app.gui.jobs import Job


def test_results_and_errors_reach_their_own_callbacks_on_the_windows_thread(qtbot):
    parent, seen = QObject(), {}

    def note(name):
        return lambda outcome: seen.update({name: (outcome, threading.current_thread())})

    Job(parent, lambda: (threading.get_ident(), None), note("done"), note("wrong"))
    Job(parent, lambda: 1 / 0, note("wrong"), note("failed"))
    qtbot.waitUntil(lambda: len(seen) == 2)
    assert seen["done"][0][0] != threading.get_ident() and isinstance(seen["failed"][0], ZeroDivisionError)
    assert {thread for _, thread in seen.values()} == {threading.main_thread()}


def test_long_jobs_hold_up_no_other_and_call_nothing_once_their_parent_is_gone(qtbot):
    gone, kept, release, seen = QObject(), QObject(), threading.Event(), []
    for _ in range(12):
        Job(gone, lambda: release.wait(60), seen.append, seen.append)
    Job(kept, lambda: "quick", seen.append, seen.append)
    qtbot.waitUntil(lambda: seen == ["quick"])
    shiboken6.delete(gone)
    release.set()
    assert QThreadPool.globalInstance().waitForDone(60_000)
    Job(kept, lambda: "last", seen.append, seen.append)
    qtbot.waitUntil(lambda: seen == ["quick", "last"])
