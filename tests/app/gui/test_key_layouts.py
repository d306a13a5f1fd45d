import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from rollscope.app.gui import key_layouts, theme
from rollscope.app.gui.key_layouts import meanings_of, position_of
from rollscope.app.session import Phase

Key, Modifier = Qt.Key, Qt.KeyboardModifier
PLATFORMS = ("linux", "win32", "darwin")
CODES = {  # of the US keyboard's keys, on each platform
    "W": (25, 0x11, 0x0D),
    "A": (38, 0x1E, 0x00),
    "S": (39, 0x1F, 0x01),
    "D": (40, 0x20, 0x02),
    "Z": (52, 0x2C, 0x06),
    "Y": (29, 0x15, 0x10),
    "H": (43, 0x23, 0x04),
    "P": (33, 0x19, 0x23),
    "R": (27, 0x13, 0x0F),
    "T": (28, 0x14, 0x11),
    "M": (58, 0x32, 0x2E),
    "4": (13, 0x05, 0x15),
    "5": (14, 0x06, 0x17),
    "6": (15, 0x07, 0x16),
    "0": (19, 0x0B, 0x1D),
    "-": (20, 0x0C, 0x1B),
    ",": (59, 0x33, 0x2B),
    ".": (60, 0x34, 0x2F),
    "[": (34, 0x1A, 0x21),
    "]": (35, 0x1B, 0x1E),
}


@pytest.fixture(params=PLATFORMS)
def platform(request, monkeypatch):
    monkeypatch.setattr(key_layouts, "PLATFORM", request.param)
    return request.param


def event(place, typed, modifiers=Modifier.NoModifier, kind=QEvent.Type.KeyPress):
    code = CODES[place][PLATFORMS.index(key_layouts.PLATFORM)]
    native = (0, code, 0x100) if key_layouts.PLATFORM == "darwin" else (code, 0, 0)
    return QKeyEvent(kind, ord(typed.upper()), modifiers, *native, typed)


def tap(play, place, typed, modifiers=Modifier.NoModifier):
    for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
        QApplication.sendEvent(play.tab.game_card.view, event(place, typed, modifiers, kind))
    return play.until()


def test_a_position_does_not_depend_on_what_is_typed(platform):
    assert [chr(position_of(event(place, "ж"))) for place in CODES] == list(CODES)


@pytest.mark.parametrize("key", [Key.Key_A, Key.Key_W, Key.Key_4, Key.Key_Comma, Key.Key_Left])
def test_an_event_without_a_native_code_is_its_own_key(platform, key):
    press = QKeyEvent(QEvent.Type.KeyPress, key, Modifier.NoModifier)
    assert (position_of(press), meanings_of(press)[0]) == (key, key)


@pytest.mark.parametrize(
    ("place", "typed", "meant"),
    [
        ("H", "р", "H"),
        (",", "б", ","),
        ("]", "ъ", "]"),
        ("6", "-", "6"),
        ("-", ")", "-"),
        ("M", ",", ","),
        ("R", "p", "P"),
    ],
)
def test_single_keys_of_russian_french_and_dvorak_layouts(platform, place, typed, meant):
    assert next(chr(key) for key in meanings_of(event(place, typed)) if chr(key) in "HPR6,]-") == meant


def test_shift_and_alt_gr_reach_the_number_rows_punctuation(platform):
    alt_gr = {"linux": Modifier.GroupSwitchModifier, "darwin": Modifier.AltModifier}
    alt_gr["win32"] = Modifier.ControlModifier | Modifier.AltModifier
    assert meanings_of(event("5", "[", alt_gr[platform])) == (Key.Key_BracketLeft,)
    assert meanings_of(event("0", "=", Modifier.ShiftModifier)) == (Key.Key_Equal,)


def test_backspace_also_means_delete():
    assert Key.Key_Delete in meanings_of(QKeyEvent(QEvent.Type.KeyPress, Key.Key_Backspace, Modifier.NoModifier))


def test_a_person_plays_on_russian_french_and_german_layouts(play, platform):
    play.session.configure("human", wait_for_key="always", repeat_delay_ms=2000)
    play.start("zelda", "random")
    assert tap(play, "4", "'").controller == "mcts-es"
    tap(play, "H", "р")
    play.until(lambda s: s.waits_for_key)
    for tick, (place, typed) in enumerate(zip("WASDZWAZY", "цфывяzqwz", strict=True), 1):
        tap(play, place, typed)
        play.until(lambda s, tick=tick: s.tick == tick)
    assert play.moves() == ["UP", "LEFT", "DOWN", "RIGHT", "NIL", "UP", "LEFT", "NIL", "NIL"]
    assert not play.session.keys.any_held
    assert tap(play, "P", "з").phase is Phase.PAUSED


def test_ctrl_shortcuts_work_on_a_russian_layout(play, qtbot):
    qtbot.waitUntil(play.workbench.isActiveWindow)
    before = theme.current()
    tap(play, "T", "е", Modifier.ControlModifier)
    assert theme.current() is not before


def test_a_mac_is_told_its_own_keys(monkeypatch):
    def native(keys):
        return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)

    monkeypatch.setattr(key_layouts, "PLATFORM", "darwin")
    names = [key_layouts.key_name(keys) for keys in ("Delete", "Ctrl+Enter", "Page Up", "+", ",")]
    assert names == [native("Backspace"), native("Ctrl+Return"), native("PgUp"), "+", ","]
