"""A run's fixed opponent, in a two-player game."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from ...engine import RollscopeError
from ...engine.opponents import Opponent
from .levels import RunLevels
from .teaching import Teacher


def checked_opponent(opponent: object, teacher: Teacher | None) -> Opponent | None:
    if not isinstance(opponent, Opponent | None):
        raise RollscopeError(f"An opponent comes from make_opponent(name, side), and is not {opponent!r}.")
    if opponent and teacher:
        raise RollscopeError(
            "A teacher plays failed games again, which only random play on the other side repeats. "
            "Record its play against this opponent as demonstrations instead."
        )
    return opponent


def opposed(levels: RunLevels, opponent: Opponent | None) -> RunLevels:
    training, test = (tuple(level.against(opponent) for level in some) for some in (levels.training, levels.test))
    return dataclasses.replace(levels, training=training, test=test)


def require_same_opponent(name: str | None, settings: Mapping[str, Any] | None, given: Opponent | None) -> None:
    """Evaluations against different opponents cannot be compared, so a run keeps the one that it began with."""
    own, other = settings or {}, (given and given.settings) or {}
    differing = [f":{key}={own[key]}" for key in own if key in other and own[key] != other[key]]
    if name != (given and given.name) or differing:
        raise RollscopeError(
            f"this run is against {name or 'random'}{''.join(differing)}. Give that opponent again, or start a new run."
        )
