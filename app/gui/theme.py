"""The light and dark looks. Series and controller colours stay apart under the common kinds of colour blindness."""

import dataclasses
import string
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from ... import assets
from ...controllers import HUMAN


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    card: str
    field: str  # inputs, buttons and the tracks of bars
    stage: str  # around the game
    border: str
    text: str
    muted: str
    accent: str
    selected: str  # behind a chosen row or a checked button
    good: str
    warning: str
    danger: str
    positive: str  # the two ends of a heat map
    negative: str
    series: tuple[str, ...]


DARK = Theme(
    name="dark",
    window="#101319",
    card="#191d26",
    field="#242a36",
    stage="#13161d",
    border="#303746",
    text="#e6e9ef",
    muted="#98a2b3",
    accent="#3f80f0",
    selected="#223a63",
    good="#56b4e9",
    warning="#f0b429",
    danger="#ff7a59",
    positive="#f0a030",
    negative="#3f94e8",
    series=(
        "#56b4e9",
        "#f0a820",
        "#2cc79b",
        "#e58fc0",
        "#f0e442",
        "#b0b8c6",
        "#f2703a",
        "#9d8cff",
        "#9fe0e0",
        "#c9a27e",
        "#f5f7fa",
        "#a8dc5a",
        "#ff9e9e",
        "#5f8dff",
        "#d9c8ff",
    ),
)
LIGHT = Theme(
    name="light",
    window="#eceff4",
    card="#ffffff",
    field="#f1f3f7",
    stage="#e2e6ed",
    border="#d3d9e3",
    text="#1a2130",
    muted="#5b6678",
    accent="#2563d9",
    selected="#dbe7fd",
    good="#0072b2",
    warning="#9a6700",
    danger="#c43e12",
    positive="#ee9420",
    negative="#4a9be8",
    series=(
        "#0072b2",
        "#d08700",
        "#00906a",
        "#c0619a",
        "#8a8400",
        "#667085",
        "#d0500a",
        "#6548d0",
        "#2d9db0",
        "#8a5a34",
        "#232a3a",
        "#8f1d5a",
        "#c2353f",
        "#1d3f9e",
        "#8e6fb0",
    ),
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}

_CONTROLLER_SERIES = {
    "mcts": 0,
    "mcts-q": 1,
    "mcts-es": 2,
    HUMAN: 3,
    "mcts-linear-q": 4,
    "random": 5,
    "dqn": 6,
    "planner": 7,
    "mcts-es4": 8,
    "fvi": 9,
    "mcts-net": 10,
    "mcts-path": 11,
    "rhea": 12,
}


class _Announcer(QObject):
    changed = Signal()


_announcer = _Announcer()
changed = _announcer.changed
"""Emitted after a change of theme or zoom. Connect a widget's method, so that the connection ends with the widget."""

_current = DARK
_zoom = 1.0


def current() -> Theme:
    return _current


def zoom() -> float:
    """How many times its usual size text is."""
    return _zoom


def zoomed(pixels: float) -> int:
    """A length that has to grow with text, such as the height of a painted row."""
    return round(pixels * _zoom)


def set_zoom(factor: float) -> None:
    global _zoom
    if factor != _zoom:
        _zoom = factor
        _restyle()


class _Follower(QObject):
    def __init__(self, parent: QObject, act: Callable[[], object]) -> None:
        super().__init__(parent)
        self._act = act
        changed.connect(self.run)

    def run(self) -> None:
        self._act()


def follow(owner: QObject, act: Callable[[], object]) -> None:
    """Call `act` now, and after each change of theme or zoom for as long as `owner` lives."""
    _Follower(owner, act).run()


def series_color(index: int) -> QColor:
    return QColor(_current.series[index % len(_current.series)])


def controller_series(name: str) -> int:
    """The index of a controller's colour among the series colours. Users' agents share those that are left over."""
    spare = zlib.crc32(name.encode(errors="replace")) % (len(DARK.series) - len(_CONTROLLER_SERIES))
    return _CONTROLLER_SERIES.get(name, len(_CONTROLLER_SERIES) + spare)


def controller_color(name: str) -> QColor:
    return series_color(controller_series(name))


def blend(start: QColor | str, end: QColor | str, share: float) -> QColor:
    first, last = QColor(start), QColor(end)
    channels = ((first.red(), last.red()), (first.green(), last.green()), (first.blue(), last.blue()))
    return QColor(*(round(a + (b - a) * share) for a, b in channels))


def ink_on(background: QColor) -> QColor:
    """Dark or white, whichever reads better on `background`."""
    luma = 0.299 * background.red() + 0.587 * background.green() + 0.114 * background.blue()
    return QColor("#11151c" if luma > 138 else "#ffffff")


def font(pixels: int = 12, bold: bool = False, *, zooms: bool = True) -> QFont:
    """The interface's font, for text that is painted by hand. Text that must fit a shape does not zoom."""
    result = QApplication.font()
    result.setPixelSize(zoomed(pixels) if zooms else pixels)
    result.setBold(bold)
    return result


def fixed_font(pixels: int) -> QFont:
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    result.setPixelSize(zoomed(pixels))
    return result


def apply(theme: Theme) -> None:
    """Restyle the whole application."""
    global _current
    application = cast(QApplication, QApplication.instance())
    if application.styleSheet() and theme is _current:
        return
    _current = theme
    if not application.styleSheet():
        application.setStyle("Fusion")
    _restyle()


def _restyle() -> None:
    application = cast(QApplication, QApplication.instance())
    application.setStyleSheet(
        ""
    )  # replacing one style sheet by another takes Qt three times as long as starting afresh
    application.setFont(font())
    application.setPalette(_palette(_current))
    sizes = {"small_px": zoomed(11), "large_px": zoomed(15)}
    template = string.Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(template.substitute(dataclasses.asdict(_current) | sizes, icons=assets.ICONS.as_posix()))
    changed.emit()


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.field), QColor(theme.window))
    for color, roles in (
        (theme.card, (role.Base, role.ToolTipBase)),
        (theme.field, (role.AlternateBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.selected, (role.Highlight,)),
        (theme.accent, (role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.WindowText, role.Text, role.ButtonText, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, blend(theme.muted, theme.card, 0.25))
    return palette
