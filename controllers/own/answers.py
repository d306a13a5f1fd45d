"""What an agent may return: an action, a `Decision`, or a dict of a decision's fields with plain dicts for tables."""

import dataclasses
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...engine import Decision, Game
from ...engine.decision import ActionValues, Table
from ...engine.errors import unknown
from ...engine.recording.packing import MAX_CELLS, pack, unpack

MAX_NOTES = 50

_FIELDS = [field.name for field in dataclasses.fields(Decision)]


class AgentMistake(Exception):
    """Its text follows the agent's name. `place` is the agent's line, in the form of a traceback."""

    def __init__(self, problem: str, place: str = "") -> None:
        super().__init__(problem)
        self.place = place


class OverBudget(AgentMistake):
    """It simulated more ticks than it may."""


def as_decision(answer: Any, game: Game) -> Decision:
    if isinstance(answer, Decision):
        answer = vars(answer)
    parts = dict(answer) if isinstance(answer, Mapping) else {"action": answer}
    try:
        action = game.action_named(parts.get("action"))
    except ValueError:
        hint = " Is a 'return' missing?" if answer is None else ""
        shown = reprlib.repr(parts.get("action", answer))
        raise AgentMistake(
            f"returned {shown}, which is not an action. Choose from: {', '.join(game.actions)}.{hint}"
        ) from None

    for name in parts.keys() - _FIELDS:
        raise AgentMistake(f"returned a dict with an odd key. {unknown('key', str(name), _FIELDS)}")
    parts = {name: part for name, part in parts.items() if name != "action" and part is not None}
    try:
        return _checked(action, parts, game) if parts else Decision(action)
    except Exception as whole_error:  # a part may be any object at all
        for name, part in parts.items():  # one at a time, so that the fault is named
            try:
                _checked(action, {name: part}, game)
            except Exception as error:
                raise AgentMistake(f"returned '{name}' that cannot be shown: {reprlib.repr(part)}. {error}") from None
        raise AgentMistake(f"returned a decision that cannot be shown: {whole_error}") from None


def _checked(action: str, parts: Mapping[str, Any], game: Game) -> Decision:
    conversions = _CONVERSIONS | {
        "values": lambda given: _values(given, game),
        "line": lambda given: tuple(map(game.action_named, given)),
    }
    converted = {name: conversions[name](part) if name in conversions else part for name, part in parts.items()}
    return unpack(pack(Decision(action, **converted)), action, game)


def _values(given: Any, game: Game) -> ActionValues:
    if isinstance(given, ActionValues):
        return given
    if not isinstance(given, Mapping):
        raise ValueError("Use a dict from actions to numbers.")
    by_action = {game.action_named(action): float(value) for action, value in given.items()}
    return ActionValues(tuple(by_action), np.array(list(by_action.values())))


def _table(given: Any) -> Table:
    """From {row: {column: number}}, or from {row: number} for a single column."""
    if isinstance(given, Mapping):
        rows = [row if isinstance(row, Mapping) else {"value": row} for row in given.values()]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        if len(rows) * len(columns) > MAX_CELLS:
            raise ValueError(f"A table may have {MAX_CELLS:,} cells.")
        cells = [[float(row.get(column, np.nan)) for column in columns] for row in rows]
        given = Table(tuple(given), tuple(columns), np.array(cells).reshape(len(cells), len(columns)))
    if not isinstance(given, Table):
        raise ValueError("Use a dict from features to numbers, or to dicts from actions to numbers.")
    return Table(tuple(map(str, given.rows)), tuple(map(str, given.columns)), np.array(given.values, np.float64))


def _notes(given: Any) -> dict[str, str]:
    if not isinstance(given, Mapping) or len(given) > MAX_NOTES:
        raise ValueError(f"Use a dict of at most {MAX_NOTES} labelled facts.")
    return {str(label)[:100]: str(note)[:1000] for label, note in given.items()}


_CONVERSIONS = {
    "weights": _table,
    "knowledge": _table,
    "notes": _notes,
    "path": lambda given: np.array(given, np.float64).reshape(len(given), 2),
}
