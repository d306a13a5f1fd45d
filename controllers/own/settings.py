"""An agent's settings: a budget, a time limit, and those that its class declares."""

import contextlib
import dataclasses
import functools
import inspect
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...engine import RollscopeError
from ...engine.settings import Setting, describe, setting
from ..base import Budget, Controller

BUDGET = tuple(field.name for field in dataclasses.fields(Budget))
_GIVEN = ("game", "seed", "name", "player", "timeout_s")  # names that mean something else to `make_controller`
_KINDS = (bool, int, float, str)


@dataclass(frozen=True)
class AgentSettings(Budget):
    timeout_s: float = setting(
        10.0, "Seconds past its budget after which an agent that has not answered is stopped.", 0.01, 86_400
    )


def settings_of(kind: type) -> type[AgentSettings]:
    """A `Controller` declares its `Settings`. Any other class's are the parameters of `__init__` that have defaults."""
    declared = describe(kind.Settings) if issubclass(kind, Controller) else _from_parameters(kind)
    usable = (each for each in declared if each.name not in _GIVEN and _fits_a_form(each))
    return _extended(tuple(dataclasses.replace(each, choices=tuple(each.choices)) for each in usable))


def as_sent(settings: AgentSettings) -> dict[str, Any]:
    """The budget, and whatever else has been changed. For the rest, the agent's own code knows its defaults best."""
    fields = [field for field in dataclasses.fields(settings) if field.name not in _GIVEN]
    values = {field.name: getattr(settings, field.name) for field in fields}
    return {f.name: values[f.name] for f in fields if f.name in BUDGET or values[f.name] != f.default}


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    with contextlib.suppress(NameError, AttributeError, TypeError, SyntaxError, ValueError):
        return inspect.signature(function, eval_str=True).parameters
    with contextlib.suppress(ValueError):  # an annotation that only a type checker can read
        return inspect.signature(function).parameters
    return {}  # built-in


def _from_parameters(kind: type) -> Iterator[Setting]:
    for name, parameter in parameters_of(kind).items():
        if name in BUDGET or parameter.kind is parameter.POSITIONAL_ONLY:
            continue
        default, details = parameter.default, {}
        if isinstance(default, dataclasses.Field):
            default, details = default.default, dict(default.metadata)
        hint = type(default) if parameter.annotation is parameter.empty else parameter.annotation
        kinds = typing.get_args(hint) or (hint,)
        declared = Setting(name, kinds[0], type(None) in kinds or default is None, default, **details)
        yield dataclasses.replace(declared, live=False)


def _fits_a_form(declared: Setting) -> bool:
    if declared.kind not in _KINDS or not isinstance(declared.default, (*_KINDS, type(None))):
        return False
    try:
        dataclasses.replace(declared, low=None, high=None, choices=()).check(declared.default)
    except RollscopeError:
        return False
    return True


@functools.lru_cache(maxsize=256)
def _extended(declared: tuple[Setting, ...]) -> type[AgentSettings]:
    fields = []
    for each in declared:
        details = {name: getattr(each, name) for name in ("choices", "live", "unset")}
        field = setting(each.default, each.help, each.low, each.high, **details)
        fields.append((each.name, each.kind | None if each.optional else each.kind, field))
    return dataclasses.make_dataclass("AgentSettings", fields, bases=(AgentSettings,), frozen=True)
