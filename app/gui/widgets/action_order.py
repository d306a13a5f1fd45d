"""Every panel lists actions in one order, whatever a controller's is: the six standard ones, then the game's own."""

from collections.abc import Sequence

from ....engine.actions import ACTIONS
from ....engine.decision import ActionValues, Table

_RANKS: dict[str, int] = {action: code for code, action in enumerate(ACTIONS)}


def display_order(actions: Sequence[str]) -> list[int]:
    """Positions in `actions`. Names that are no standard action keep their order."""
    return sorted(range(len(actions)), key=lambda index: _RANKS.get(actions[index], len(_RANKS)))


def ordered_values(values: ActionValues) -> ActionValues:
    order = display_order(values.actions)
    visits, priors = (None if array is None else array[order] for array in (values.visits, values.priors))
    return ActionValues(tuple(values.actions[i] for i in order), values.values[order], visits, values.unsafe, priors)


def ordered_table(table: Table) -> Table:
    order = display_order(table.columns)
    return Table(table.rows, tuple(table.columns[index] for index in order), table.values[:, order])


def is_by_action(table: Table) -> bool:
    """Whether a table has a column for each action."""
    return len(table.columns) > 1 and any(name in _RANKS for name in table.columns)
