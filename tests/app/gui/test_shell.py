import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QSplitter

from rollscope.app import warmup
from rollscope.app.cli import main
from rollscope.app.gui import launch, shell, tabs, theme
from rollscope.app.gui.preferences import Preferences
from rollscope.app.gui.startup import Startup
from rollscope.app.session import Phase
from rollscope.engine.child_process import ChildProcess
from rollscope.engine.files import data_folder
from support.processes import is_gone
from support.sessions import field
from support.window import LONG_MS

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="displays and system libraries are Linux's concern")

# The real command, which sends itself Ctrl-C once a move has been painted.
WATCH_AND_INTERRUPT = """
import signal, sys
from rollscope.app import cli
from rollscope.app.gui.widgets.game_view import GameView

def paint(self, event, paint=GameView.paintEvent):
    paint(self, event)
    if self.state and self.state.tick and self.window().isVisible():
        print(self.state.game.name, self.window().session.snapshot.controller, "torch" in sys.modules)
        signal.raise_signal(signal.SIGINT)

GameView.paintEvent = paint
sys.exit(cli.main([]))
"""


class Stubborn(tabs.Tab):
    def __init__(self, workbench):
        super().__init__(workbench)
        self.heard, self.willing = [], False

    def may_close(self):
        return self.willing

    def shut_down(self):
        self.heard.append("shut down")


@pytest.fixture
def stubborn(monkeypatch):
    monkeypatch.setitem(tabs.TABS, "Stubborn", "tabs:Stubborn")
    monkeypatch.setattr(tabs, "Stubborn", Stubborn, raising=False)


def test_a_tab_hears_of_themes_can_veto_closing_and_pauses_play_while_it_shows(stubborn, play):
    workbench = play.workbench
    play.session.set_speed(1)
    play.session.load(field(), controller="random")
    play.until()
    tab = workbench.show_tab("Stubborn")
    assert play.until().phase is Phase.PAUSED
    workbench.show_tab("Play")
    assert play.until().phase is Phase.PLAYING
    assert not workbench.close()
    tab.willing = True
    assert workbench.close()
    assert tab.heard == ["shut down"]


def test_quit_is_the_last_action_of_the_file_menu(play):
    menu = play.workbench.menus["File"]
    menu.aboutToShow.emit()
    texts = [action.text() for action in menu.actions()]
    assert (texts[0], texts[-1], texts.count("Quit")) == ("Browse the installed games…", "Quit", 1)


def test_the_layout_and_the_theme_are_remembered(play, qtbot):
    def halves(workbench):
        return workbench.tab("Play").findChild(QSplitter).sizes()

    play.workbench.tab("Play").findChild(QSplitter).setSizes([800, 456])
    play.workbench.toggle_theme()
    play.workbench.close()
    theme.apply(theme.DARK)
    again = shell.Workbench(tabs.TABS)
    qtbot.addWidget(again)
    again.resize(1280, 720)
    again.show()
    again.show_tab("Play")
    qtbot.waitUntil(lambda: halves(again) == halves(play.workbench))
    assert theme.current() is theme.LIGHT
    again.close()
    again.wait_for_shut_down()


@pytest.mark.parametrize("text", ["", "{", "[1]", "null", '{"theme": 7}', "[" * 100_000], ids=range(6))
def test_damaged_preferences_are_ignored(data_folder, text):
    (data_folder / "window.json").write_text(text)
    assert Preferences().get("theme", "dark") == "dark"


def test_preferences_of_format_1_still_open(data_folder):
    (data_folder / "window.json").write_bytes(Path(__file__).with_name("window-1.json").read_bytes())
    assert (Preferences().get("theme", "dark"), Preferences().get("layer Deaths", True)) == ("light", False)


def test_the_first_compile_shows_progress_and_closing_cancels_it(workbench, qtbot, monkeypatch, tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef compile(parent):\n    parent.send(b'0.5'); time.sleep(500)")
    monkeypatch.syspath_prepend(tmp_path)
    child = ChildProcess("slow:compile")
    monkeypatch.setattr(warmup, "missing", lambda: ["a kernel"])
    monkeypatch.setattr(warmup, "ChildProcess", lambda function: child)
    startup = Startup(workbench, lambda workbench: pytest.fail("It opened after it was cancelled."))
    qtbot.waitUntil(lambda: startup.bar.value() == 50, timeout=LONG_MS)
    assert "Compiling" in startup.title.text()
    startup.cancel()
    qtbot.waitUntil(lambda: is_gone(child.pid), timeout=LONG_MS)
    assert workbench.current_tab() is None


def test_the_start_says_that_a_crash_left_unsaved_work(workbench, qtbot, monkeypatch):
    monkeypatch.setattr(warmup, "missing", list)
    monkeypatch.setattr("rollscope.app.gui.startup.collect_on_this_thread", lambda parent: None)
    folder = data_folder() / "drafts"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "editing" / "backup-format-1.json", folder)
    Startup(workbench, lambda workbench: None)
    qtbot.waitUntil(lambda: "Unsaved changes" in workbench.banner.text, timeout=LONG_MS)


def test_rollscope_alone_opens_with_mcts_path_playing_and_ctrl_c_closes_it():
    result = subprocess.run([sys.executable, "-P", "-c", WATCH_AND_INTERRUPT], capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[:1]) == (0, ["survivezombies mcts-path False"]), result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("zeldaa", "Did you mean 'zelda'"),
        ("zelda --level 9", "no level 9"),
        ("zelda --controller mtcs", "Unknown controller"),
        ("zelda --iterations 0", "at least 1"),
        ("zelda --controller absent.py", "no such file"),
    ],
)
def test_a_bad_argument_is_reported_before_any_window(words, message, capsys):
    assert main(["play", *words.split()]) == 1
    assert message in capsys.readouterr().err


@linux_only
def test_without_a_display_it_says_what_to_do(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "xvfb-run rollscope" in capsys.readouterr().err


@linux_only
def test_a_library_that_qt_lacks_is_named_with_the_packages_to_install(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").write_text("not a library")
    changes = {"LD_LIBRARY_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    command = [sys.executable, "-P", "-m", "rollscope.app"]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | changes)
    packages = Path(launch.__file__).with_name("debian-packages.txt").read_text().split()
    assert result.returncode == 1
    assert "libxcb-cursor.so.0" in result.stderr
    assert f"apt-get install {' '.join(packages)}" in result.stderr


def test_a_window_at_rest_is_not_laid_out_again_and_again(workbench):
    class Counter(QObject):
        requests = 0

        def eventFilter(self, watched, event):
            self.requests += event.type() == QEvent.Type.LayoutRequest
            return False

    workbench.resize(1280, 720)
    workbench.installEventFilter(counter := Counter())
    for _ in range(200):
        QApplication.processEvents()
    assert counter.requests < 20
