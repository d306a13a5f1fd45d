"""Described settings: one frozen dataclass for each algorithm, from which forms, checks and help are made."""

import dataclasses
import math
import typing
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from .errors import RollscopeError, unknown

S = TypeVar("S")
AUTO = "auto"


@dataclasses.dataclass(frozen=True)
class Setting:
    """One field of a settings dataclass."""

    name: str
    kind: type  # bool, int, float or str
    optional: bool  # whether None is allowed
    default: Any
    help: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    live: bool = True  # whether a change applies to a controller or run that has already started
    unset: str | Callable[[Any], object] = "none"  # what None stands for: a word, or a value that a game decides
    players: int = 1  # it has no effect in a game with fewer

    def unset_text(self, game: Any = None) -> str:
        """What a form shows for None."""
        if isinstance(self.unset, str):
            return self.unset
        return AUTO if game is None else f"{AUTO}: {self.unset(game)}"

    def check(self, value: Any) -> Any:
        """`value` as this setting's kind. Text is parsed, since it may come from a command line."""
        if self.optional and (
            value is None or (isinstance(value, str) and value.lower() in ("", "none", self.unset_text()))
        ):
            return None
        converted = _convert(value, self.kind)
        if converted is None:
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[self.kind]
            raise RollscopeError(f"The setting '{self.name}' must be {wanted}, not {value!r}.")
        if self.choices and converted not in self.choices:
            raise unknown(f"value of '{self.name}'", converted, self.choices)
        if self.low is not None and converted < self.low:
            raise RollscopeError(f"The setting '{self.name}' must be at least {self.low:,}, not {value}.")
        if self.high is not None and converted > self.high:
            raise RollscopeError(f"The setting '{self.name}' must be at most {self.high:,}, not {value}.")
        return converted


def setting(
    default: Any,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = True,
    unset: str | Callable[[Any], object] = "none",
    players: int = 1,
) -> Any:
    """Declare a field of a settings dataclass. `help` becomes its tooltip.

    If None does not mean "none", `unset` says what it does mean: a word, or a function of the game.
    """
    metadata = {"help": help, "low": low, "high": high, "choices": choices, "live": live, "unset": unset}
    return dataclasses.field(default=default, metadata=metadata | {"players": players})


def describe(settings: Any) -> list[Setting]:
    """The fields of a settings dataclass or of an instance of one."""
    hints = typing.get_type_hints(settings if isinstance(settings, type) else type(settings))
    described = []
    for field in dataclasses.fields(settings):
        kinds = typing.get_args(hints[field.name]) or (hints[field.name],)
        described.append(Setting(field.name, kinds[0], type(None) in kinds, field.default, **field.metadata))
    return described


def changed(settings: S, changes: Mapping[str, Any]) -> S:
    """A copy of `settings` with the checked `changes`."""
    fields = {field.name: field for field in describe(settings)}
    for name in changes:
        if name not in fields:
            raise unknown("setting", name, fields)
    checked = {name: fields[name].check(value) for name, value in changes.items()}
    return dataclasses.replace(typing.cast(Any, settings), **checked)


def _convert(value: Any, kind: type) -> Any:
    if kind is bool:
        return {"true": True, "false": False}.get(str(value).lower())
    if isinstance(value, bool) or value is None:
        return None
    if kind is str:
        return str(value)
    if kind is int and isinstance(value, float) and not value.is_integer():
        return None
    try:
        number = kind(value)
        return number if math.isfinite(number) else None
    except (TypeError, ValueError, OverflowError):
        return None
