"""Colours, as people spell them. A colour changes no rule, so no spelling is an error."""

import colorsys
import re
import zlib

from PIL import ImageColor

Rgb = tuple[int, int, int]

COLORS: dict[str, Rgb] = {
    "BLACK": (38, 42, 50),
    "BLUE": (52, 120, 230),
    "BROWN": (140, 98, 62),
    "DARKBLUE": (36, 58, 140),
    "DARKGRAY": (78, 84, 94),
    "GOLD": (232, 184, 40),
    "GRAY": (138, 144, 152),
    "GREEN": (62, 168, 84),
    "LIGHTBLUE": (128, 192, 248),
    "LIGHTGRAY": (200, 204, 210),
    "LIGHTGREEN": (150, 220, 140),
    "LIGHTORANGE": (252, 196, 124),
    "LIGHTRED": (248, 130, 124),
    "LIGHTYELLOW": (252, 244, 160),
    "ORANGE": (244, 144, 40),
    "PINK": (244, 140, 190),
    "RED": (222, 58, 52),
    "WHITE": (246, 246, 246),
    "YELLOW": (248, 222, 60),
}

_CHANNELS = re.compile(r"(?:RGBA?|COLOR)?[(\[]?([0-9]{1,3}),([0-9]{1,3}),([0-9]{1,3})(?:,[0-9.]+)?[)\]]?")
_HEXADECIMAL = re.compile(r"(?:#|0X)?([0-9A-F]{6})(?:[0-9A-F]{2})?|#([0-9A-F]{3})")
_SHADES = {"LIGHT": 255, "DARK": 0}  # the grey that each is mixed with


def read_color(text: str) -> str | None:
    """A name in COLORS, or else `#rrggbb`. None if `text` spells no colour."""
    name = re.sub(r"""[-_'"]""", "", text.upper()).replace("GREY", "GRAY")
    if name in COLORS:
        return name
    rgb = _named(name) or _shaded(name) or _numeric(text.upper())
    return rgb and f"#{bytes(rgb).hex()}"


def stand_in_color(text: str) -> str:
    """The same word always gives the same colour, so that sprites which share a colour still do."""
    hue = zlib.crc32(ascii(text.upper()).encode()) / 2**32
    return f"#{bytes(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, 0.6, 0.85)).hex()}"


def rgb_of(color: str | None) -> Rgb | None:
    """The channels of what `read_color` or `stand_in_color` gave."""
    return None if color is None else COLORS.get(color) or _from_css(color)


def _from_css(color: str) -> Rgb:
    red, green, blue, *_ = ImageColor.getrgb(color)
    return red, green, blue


def _named(name: str) -> Rgb | None:
    return COLORS.get(name) or (_from_css(name) if name.lower() in ImageColor.colormap else None)


def _shaded(name: str) -> Rgb | None:
    for prefix, grey in _SHADES.items():
        if name.startswith(prefix) and (base := _named(name.removeprefix(prefix))):
            red, green, blue = ((3 * channel + 2 * grey) // 5 for channel in base)
            return red, green, blue
    return None


def _numeric(text: str) -> Rgb | None:
    if match := _CHANNELS.fullmatch(text):
        red, green, blue = map(int, match.groups())
        return (red, green, blue) if max(red, green, blue) <= 255 else None
    match = _HEXADECIMAL.fullmatch(text)
    return match and _from_css(f"#{match[1] or match[2]}")
