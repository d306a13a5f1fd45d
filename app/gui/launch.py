"""Opening the window, or saying what it needs. Importing this module imports no Qt."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from ...engine import RollscopeError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from .shell import Workbench

_JOBS_WAIT_MS = 2000
_NO_DISPLAY = (
    "Run it from a desktop, connect with 'ssh -X', or use a virtual display: 'sudo apt-get install xvfb', then "
    "'xvfb-run rollscope'. The commands 'eval', 'train', 'reproduce' and 'check' need no window."
)


def why_no_window() -> str | None:
    """Why the window cannot open here and what to do about it, if that can be told without trying."""
    chosen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform == "linux" and not chosen:
        return f"There is no display to open the window on. {_NO_DISPLAY}"
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ModuleNotFoundError:
        return "The window needs Qt. Install it with: pip install PySide6-Essentials"
    except ImportError as error:
        return _lacking(f"Qt cannot load a system library ({error})")
    return None


def open_workbench(opening: Callable[["Workbench"], object]) -> int:
    """Show the window until it is closed. `opening` is called once the kernels are compiled and the tabs are ready."""
    if reason := why_no_window():
        raise RollscopeError(reason)
    gc.disable()  # starting makes little garbage. `Startup` then has the window's thread collect it
    application = _application()
    from .shell import Workbench
    from .startup import Startup
    from .tabs import TABS

    workbench = Workbench(TABS)
    startup = Startup(workbench, opening)

    def show_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not isinstance(error, RollscopeError | OSError):
            sys.__excepthook__(kind, error, trace)
        workbench.report(error)

    def interrupt(*arguments: object) -> None:
        workbench.close_without_asking()
        application.exit()

    sys.excepthook = show_fault
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    workbench.show()
    workbench.activateWindow()
    application.exec()
    startup.cancel()
    workbench.close_without_asking()
    workbench.wait_for_shut_down()
    sys.excepthook = sys.__excepthook__
    _abandon_jobs()
    return 0


def _abandon_jobs() -> None:
    """Qt waits for its thread pool as Python exits, so a job that is stuck would keep the process alive."""
    from PySide6.QtCore import QThreadPool

    if not QThreadPool.globalInstance().waitForDone(_JOBS_WAIT_MS):
        os._exit(0)


def _application() -> "QApplication":
    """Qt aborts the process when it cannot start, so its last message is caught and explained."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    messages: list[str] = []

    def listen(kind: QtMsgType, context: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(f"rollscope: {_why_qt_failed(messages)}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication(["Rollscope"])
    qInstallMessageHandler(None)
    if sys.platform == "linux" and not QFontDatabase.families():
        raise RollscopeError(_lacking("There is no font to write with"))
    return application


def _why_qt_failed(messages: list[str]) -> str:
    from PySide6.QtCore import QLibraryInfo

    if sys.platform == "linux":
        try:
            ctypes.CDLL(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
        except OSError as error:
            return _lacking(f"Qt cannot load a system library ({error})")
    return f"Qt cannot open a window ({messages[0].strip()}). {_NO_DISPLAY}"


def _lacking(cause: str) -> str:
    if sys.platform != "linux":
        return f"{cause}. Reinstall Qt with: pip install --force-reinstall PySide6-Essentials"
    packages = " ".join(Path(__file__).with_name("debian-packages.txt").read_text(encoding="utf-8").split())
    return f"{cause}. On Debian and Ubuntu, install what the window needs with:\n  sudo apt-get install {packages}"
