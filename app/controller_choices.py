"""A controller with its settings, as every command takes it: `mcts:depth=5,10:label=Deep`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..engine import RollscopeError

WEIGHTS = "weights"  # the one controller setting that names a file

_BEFORE_A_SETTING = re.compile(r"[:,]\s*(?=[A-Za-z_][\w-]*\s*=)")
_BEFORE_THE_LABEL = re.compile(r"[:,]\s*label\s*=")


@dataclass(frozen=True)
class ControllerChoice:
    """A controller, or a folder of agents, with settings. Every combination of the values is played."""

    name: str
    sweep: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    label: str | None = None

    def __str__(self) -> str:
        """The form that `parse_choice` reads."""
        parts = [f"{key}={','.join(map(spelled, values))}" for key, values in self.sweep.items()]
        return ":".join([self.name, *parts, *([f"label={self.label}"] if self.label else [])])

    def only_settings(self) -> dict[str, Any]:
        """Its settings, where a single controller is wanted."""
        for key, values in self.sweep.items():
            if len(values) != 1:
                raise RollscopeError(f"One controller plays here, so give '{key}' one value, not {len(values)}.")
        return {key: value for key, (value,) in self.sweep.items()}


def spelled(value: Any) -> str:
    """A setting's value as it is typed."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def parse_choice(text: str) -> ControllerChoice:
    """Read `mcts`, `mcts:depth=5,10,20` or `mcts-es:knowledge=false:label=Fast-Evo`. A label runs to the end."""
    settings, *label = (part.strip() for part in _BEFORE_THE_LABEL.split(text, maxsplit=1))
    name, *assignments = (part.strip() for part in _BEFORE_A_SETTING.split(settings))
    sweep: dict[str, tuple[Any, ...]] = {}
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        key = key.replace("-", "_")
        if key in sweep:
            raise RollscopeError(f"'{text}' sets '{key}' twice. To try two values, write {key}=A,B.")
        if key == WEIGHTS and os.path.isfile(value):  # noqa: PTH113 - it never raises
            sweep[key] = (value,)
        else:
            sweep[key] = tuple(part.strip() for part in value.split(","))
    return ControllerChoice(name, sweep, label[0] if label else None)
