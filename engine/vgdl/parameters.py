"""Parameters, and how their values are spelt."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from .colors import COLORS, read_color, stand_in_color
from .problems import quoted, suggestion

LARGEST = 1_000_000_000
REQUIRED: Any = object()

DIRECTIONS = {"UP": (0, -1), "LEFT": (-1, 0), "DOWN": (0, 1), "RIGHT": (1, 0), "NONE": (0, 0)}
_PHYSICS = {"GRID": False, "CONT": True, "0": False, "1": True, "GridPhysics": False}
_MIXED_COLORS = ("DARKGREEN",)  # GVGAI has these too, and here they are mixed like any other shade
_INTEGER = re.compile(r"[+-]?[0-9]+")
_REAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


class Form(StrEnum):
    """The kinds of value. Each member's text completes "must be"."""

    INTEGER = "a whole number"
    REAL = "a number"
    BOOLEAN = "True or False"
    DIRECTION = "a direction"
    COLOR = "a colour"
    PHYSICS = "GRID or CONT"
    TEXT = "text"
    INTEGERS = "a list of whole numbers"
    TYPE = "a type"
    TYPES = "a list of types"
    RESOURCE = "a resource"
    RESOURCES = "a list of resources"
    EFFECT = "an effect"


@dataclass(frozen=True)
class Parameter:
    name: str
    form: Form
    default: Any
    help: str
    field: str = ""  # of the table that kernels read, if that is not the name in snake case
    low: float = -LARGEST
    high: float = LARGEST
    per_player: bool = False  # a list with an entry for each player; `for_player` reads its value
    left_out: Any = None  # what a player with no entry gets, if not the first entry
    needs_two: bool = False  # whether only a two-player game has it

    @property
    def column(self) -> str:
        return self.field or re.sub(r"[A-Z]", lambda match: f"_{match[0].lower()}", self.name)

    @property
    def choices(self) -> tuple[str, ...]:
        """The words that it takes, unless they depend on the game."""
        words = {Form.BOOLEAN: ("True", "False"), Form.DIRECTION: DIRECTIONS, Form.COLOR: COLORS}
        return tuple(words.get(self.form, ("GRID", "CONT") if self.form is Form.PHYSICS else ()))


class BadValueError(Exception):
    """Its text says what to write instead."""


class DoubtfulValueError(BadValueError):
    """A bad value that changes no rule, or that GVGAI plays with, so that `stand_in` may take its place."""

    def __init__(self, message: str, stand_in: Any) -> None:
        super().__init__(message)
        self.stand_in = stand_in


def for_player(value: Any, player: int) -> Any:
    """A `per_player` value is a pair only if the players' entries differ. So it is true if either entry is."""
    return value[player] if isinstance(value, tuple) else value


def per_player(first: Any, second: Any) -> Any:
    return first if first == second else (first, second)


def read_value(parameter: Parameter, text: str, types: Collection[str], effects: Collection[str]) -> Any:
    """The value that `text` spells, for one player. Types, resources, effects and directions stay names."""
    form = parameter.form
    if form is Form.INTEGERS:
        return _integers(parameter, text)
    if form in (Form.INTEGER, Form.REAL):
        return _number(parameter, text)
    if form is Form.BOOLEAN and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if form is Form.DIRECTION and (text in DIRECTIONS or (text[:1] == "D" and text[1:] in list(DIRECTIONS)[:4])):
        return text if text in DIRECTIONS else text[1:]
    if form is Form.COLOR:
        return _color(text)
    if form is Form.TEXT:
        return text
    if form is Form.PHYSICS and text in _PHYSICS:
        return _PHYSICS[text]
    if form in (Form.TYPE, Form.RESOURCE):
        return _name(parameter, text, "type", types)
    if form in (Form.TYPES, Form.RESOURCES):
        return tuple(_name(parameter, name, "type", types) for name in text.split(","))
    if form is Form.EFFECT:
        return _name(parameter, text, "effect", effects)
    fix = suggestion(text, parameter.choices) or f"Choose from {', '.join(parameter.choices)}."
    raise BadValueError(f"{parameter.name} must be {form}, not {quoted(text)}. {fix}")


def _integers(parameter: Parameter, text: str) -> tuple[float, ...]:
    numbers = tuple(_number(replace(parameter, form=Form.INTEGER), entry) for entry in text.split(","))
    if len(numbers) == 1:
        fix = f"Write at least two entries, as in {parameter.name}={text},0."
        raise DoubtfulValueError(f"{parameter.name} is not a list, so it is ignored, as in GVGAI. {fix}", ())
    return numbers


def _color(text: str) -> str:
    if color := read_color(text):
        if color not in COLORS and text not in _MIXED_COLORS and text[0].isalpha() and not any(map(str.isdigit, text)):
            raise DoubtfulValueError(f"GVGAI has no colour {quoted(text)}, so {color} stands in for it.", color)
        return color
    fix = suggestion(text, COLORS) or "Write a common name such as PURPLE, or red, green and blue as (128,0,255)."
    raise DoubtfulValueError(f"Unknown colour {quoted(text)}, so a stand-in is used. {fix}", stand_in_color(text))


def _number(parameter: Parameter, text: str) -> float:
    is_integer = parameter.form is Form.INTEGER
    if not (_INTEGER if is_integer else _REAL).fullmatch(text):
        fix = "Write it like 2, with no decimal point." if is_integer else "Write it like 2 or 0.5."
        raise BadValueError(f"{parameter.name} must be {parameter.form}, not {quoted(text)}. {fix}")
    number = float(text)
    if not parameter.low <= number <= parameter.high:
        raise BadValueError(f"{parameter.name} must be from {parameter.low:,} to {parameter.high:,}.")
    return int(number) if is_integer else number


def _name(parameter: Parameter, name: str, kind: str, known: Collection[str]) -> str:
    if name not in known:
        fix = suggestion(name, known) or ("Declare it in the SpriteSet." if kind == "type" else "")
        raise BadValueError(f"Unknown {kind} {quoted(name)} in {parameter.name}. {fix}".strip())
    return name
