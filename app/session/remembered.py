"""Controllers' settings from an earlier run, which may no longer be valid."""

import contextlib
from collections.abc import Mapping
from typing import Any

from ...controllers.registry import controller_class, is_agent_file
from ...engine import RollscopeError
from ...engine.settings import changed


def for_any_game(changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that can be carried to another game. Weights fit one set of rules."""
    return {name: value for name, value in changes.items() if name != "weights"}


def still_valid(controller: str, remembered: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the controller accepts today. This runs no code of an agent's."""
    return _accepted(controller, for_any_game(remembered))


def after_edits(controller: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """An agent's file may have lost a setting since it was changed, which must not keep the agent from loading."""
    return _accepted(controller, changes) if is_agent_file(controller) else dict(changes)


def _accepted(controller: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    valid: dict[str, Any] = {}
    for name, value in changes.items():
        with contextlib.suppress(RollscopeError):
            changed(controller_class(controller).Settings(), valid | {name: value})
            valid[name] = value
    return valid
