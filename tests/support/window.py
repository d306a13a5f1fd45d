"""Driving the Play tab as a person does: keys go to the native window, which passes them to whatever has the focus."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest

from rollscope.app.session import Phase

from .sessions import hurry

LONG_MS = 120_000
SMALLEST = QRect(4, 40, 1272, 628)  # 1280x720, which is also 1920x1080 at 150%, less a task bar and a frame


class Driver:
    def __init__(self, workbench, qtbot):
        self.workbench, self.qtbot, self.session = workbench, qtbot, workbench.session
        self.tab = workbench.show_tab("Play")
        hurry(self.session)

    def until(self, condition=lambda snapshot: True):
        """The shown snapshot, once it follows every command so far and meets the condition."""
        self.session.wait_until(lambda snapshot: True)

        def met():
            self.tab.refresh()
            return bool(condition(self.tab.snapshot))

        self.qtbot.waitUntil(met, timeout=LONG_MS)
        return self.tab.snapshot

    def settled(self):
        return self.until(lambda s: s.phase is not Phase.STEPPING and s.thinking_since is None)

    def start(self, game, controller, ticks=0, **options):
        self.session.load(game, controller=controller, play=False, **options)
        for _ in range(ticks):
            self.session.step()
        return self.settled()

    def press(self, *keys):
        for key in keys:
            QTest.keyClick(self.workbench.windowHandle(), getattr(Qt.Key, f"Key_{key}"))
            self.until()

    def click(self, widget, point=None):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or QPoint(8, widget.height() // 2))
        self.until()

    def choose(self, box, text):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())

    def moves(self):
        history = self.session.snapshot.history
        return [history.game.all_actions[code] for code in history.branch.actions]

    def banner(self, words):
        self.until(lambda s: words in self.workbench.banner.text)
        assert self.workbench.banner.isVisible()
        return self.workbench.banner.text
