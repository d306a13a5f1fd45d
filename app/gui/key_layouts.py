"""Keyboard layouts: where a key is, what it stands for, and what this system calls it."""

import string
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

Key, Modifier = Qt.Key, Qt.KeyboardModifier
PLATFORM = sys.platform

# What a US keyboard types at each native code. Windows gives the PC's scan codes, and X11 and Wayland those plus 8.
_PC_ROWS = {2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 43: "\\ZXCVBNM,./"}
_MAC_ROWS = {0: "ASDFHGZXCV", 11: "BQWERYT123465=97-80]OU[IP", 37: "LJ'K;\\,/NM.", 50: "`"}
_PC_CODES, _MAC_CODES = (
    {code: character for first, row in rows.items() for code, character in enumerate(row, first)}
    for rows in (_PC_ROWS, _MAC_ROWS)
)
_XKB_OFFSET = 8
_MAC_KEYS = {"Enter": "Return", "Delete": "Backspace"}
_ALT_GR = Modifier.ControlModifier | Modifier.AltModifier  # as Windows reports it
_COMMANDS = _ALT_GR | Modifier.MetaModifier


def position_of(event: QKeyEvent) -> int:
    """The key that a US keyboard has in this place. Where the event does not tell the place, its own key."""
    key = event.key()
    if not _is_character(key) or event.modifiers() & Modifier.KeypadModifier:
        return key
    if PLATFORM == "darwin":  # A's code is 0, which is also that of an event without one
        is_native = event.nativeVirtualKey() or event.nativeScanCode() or event.nativeModifiers() or not _is_ascii(key)
        character = _MAC_CODES.get(event.nativeVirtualKey()) if is_native else None
    else:
        character = _PC_CODES.get(event.nativeScanCode() - (0 if PLATFORM == "win32" else _XKB_OFFSET))
    # No layout has A to Z in the number row, so that is an X server with codes of its own, as a remote one may be.
    if character is None or (_is_letter(key) and character in _PC_ROWS[2]):
        return key
    return ord(character)


def meanings_of(event: QKeyEvent) -> tuple[int, ...]:
    """The single-key shortcuts that a press may stand for, best first.

    The number row gives digits first. Any other key gives what it types or, if that is no Latin letter, its position.
    """
    key, position, modifiers = event.key(), position_of(event), event.modifiers()
    if _is_alt_gr(event):
        return (ord(event.text()),) if len(event.text()) == 1 and event.text() in string.punctuation else ()
    if modifiers & _COMMANDS:
        return ()
    if key == Key.Key_Backspace:  # which a Mac's Delete sends
        return key, Key.Key_Delete
    is_shifted = modifiers & (Modifier.ShiftModifier | Modifier.GroupSwitchModifier)
    if _is_letter(key) or (is_shifted and _is_ascii(key)):
        return (key,)
    return (position, key) if _is_digit(position) else (key, position)


def is_command(event: QKeyEvent) -> bool:
    return bool(event.modifiers() & _COMMANDS)


def as_latin_command(event: QKeyEvent) -> QKeyEvent | None:
    """Ctrl or Alt with a digit or a non-Latin letter, as a US keyboard would send it, if that is any different."""
    key, position = event.key(), position_of(event)
    if not is_command(event) or _is_alt_gr(event) or position == key or (_is_ascii(key) and not _is_digit(position)):
        return None
    return QKeyEvent(event.type(), position, event.modifiers(), "", event.isAutoRepeat())


def key_name(keys: str) -> str:
    """Keys such as "Ctrl+Enter" as this system writes them, which on a Mac is with its symbols."""
    if PLATFORM != "darwin":
        return keys
    *modifiers, key = keys.split("+") if keys != "+" else [keys]
    is_click = key == "click"
    sequence = QKeySequence("+".join([*modifiers, "A" if is_click else _MAC_KEYS.get(key, key)]))
    name = sequence.toString(QKeySequence.SequenceFormat.NativeText)
    return f"{name[:-1]}-click" if is_click else name or keys


def _is_alt_gr(event: QKeyEvent) -> bool:
    """Whether the modifiers only choose a key's third character, as AltGr does on Windows and Option on a Mac."""
    return event.modifiers() & _COMMANDS == {"win32": _ALT_GR, "darwin": Modifier.AltModifier}.get(PLATFORM)


def _is_character(key: int) -> bool:
    is_dead = Key.Key_Dead_Grave <= key <= Key.Key_Dead_Longsolidusoverlay
    return Key.Key_Space < key < Key.Key_Escape or is_dead or key in (0, Key.Key_unknown)


def _is_ascii(key: int) -> bool:
    return Key.Key_Space <= key <= Key.Key_AsciiTilde


def _is_letter(key: int) -> bool:
    return Key.Key_A <= key <= Key.Key_Z


def _is_digit(key: int) -> bool:
    return Key.Key_0 <= key <= Key.Key_9
