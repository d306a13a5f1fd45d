"""Fonts for users' names in figures. matplotlib's own has Latin, Greek, Cyrillic, Hebrew, Arabic and a few more."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

OWN_FAMILY = "DejaVu Sans"


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Installed font families that together have the characters of `text`, and the characters that none has."""
    families = [OWN_FAMILY]
    lacking = {c for c in text if c.isprintable()} - _characters(font_manager.findfont(OWN_FAMILY))
    for path in _installed() if lacking else ():
        with contextlib.suppress(OSError, RuntimeError, NotImplementedError):  # damaged, or made of bitmaps
            if found := {character for character in lacking if _font(path).get_char_index(ord(character))}:
                font_manager.fontManager.addfont(path)  # its list is cached, and lacks any that was installed since
                families.append(_font(path).family_name)
                lacking -= found
        if not lacking:
            break
    return families, lacking


def _installed() -> Iterator[str]:
    """Plain sans-serif faces first. A last-resort font has every character, and draws each as a box."""

    def unsuitability(path: str) -> tuple[bool, bool, str]:
        name = Path(path).stem.lower()
        return any(style in name for style in ("bold", "italic", "oblique", "light", "thin")), "sans" not in name, name

    paths = sorted(font_manager.findSystemFonts(), key=unsuitability)
    return (path for path in paths if "lastresort" not in Path(path).stem.lower())


@functools.lru_cache(maxsize=1)
def _font(path: str) -> FT2Font:
    return FT2Font(path)


@functools.cache
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))
