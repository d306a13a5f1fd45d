"""What the window shows until the kernels are compiled and the Play tab is loaded."""

import gc
import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from .. import warmup
from . import icons
from .jobs import Job
from .shell import Workbench
from .widgets.basics import STRETCH, Label, column, timer

_COLLECT_MS = 500


class Startup(QWidget):
    """Nothing slow begins before its first paint."""

    def __init__(self, workbench: Workbench, opening: Callable[[Workbench], object]) -> None:
        super().__init__()
        self._workbench, self._opening = workbench, opening
        self._began: float | None = None
        self._share: float | None = None  # of the compile, if there is one
        self._compile = warmup.ChildCompile()
        logo = Label()
        logo.setPixmap(icons.icon("logo").pixmap(64, 64))
        self.title, self.detail = Label("Starting…", "heading"), Label(role="muted")
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedSize(360, 8)
        layout = column(STRETCH, logo, self.title, self.bar, self.detail, STRETCH, spacing=14)
        for widget in (logo, self.title, self.bar, self.detail):
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)
        self._timer = timer(self, 200, self._show_progress, repeating=True)
        workbench.show_waiting(self)

    def cancel(self) -> None:
        self._compile.cancel()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._began is None:
            self._began = time.perf_counter()
            self._timer.start()
            QTimer.singleShot(0, self, lambda: Job(self, self._follow_compile, self._finish, self._fail))

    def _follow_compile(self) -> None:
        for share in self._compile:
            self._share = share

    def _show_progress(self) -> None:
        if self._share is not None and self._began is not None:
            self.title.setText("Compiling the engine for this computer")
            waited_s = time.perf_counter() - self._began
            self.detail.setText(f"This happens once, and takes about a minute. {waited_s:.0f} s")
            self.bar.setMaximum(100)
            self.bar.setValue(max(2, round(100 * self._share)))

    def _fail(self, error: Exception) -> None:
        """What the child could not compile is compiled, or fails with its own message, when it is used."""
        self._finish(None)
        self._workbench.report(error)

    def _finish(self, result: None) -> None:
        self._timer.stop()
        if not self._compile.is_cancelled:
            self._workbench.show_tab("Play")
            collect_on_this_thread(self._workbench)
            self._opening(self._workbench)
            self._mention_unsaved_work()

    def _mention_unsaved_work(self) -> None:
        from ..editing.recovery import has_unsaved_work

        if has_unsaved_work():
            self._workbench.report("Unsaved changes to a game were found. The Editor tab has them.", "warning")


def collect_on_this_thread(parent: QWidget) -> None:
    """Python collects cycles on whichever thread is running, and Qt objects must not die on a worker's."""

    def collect() -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    gc.freeze()  # what the imports made is never garbage, and walking it would drop frames
    timer(parent, _COLLECT_MS, collect, repeating=True).start()
