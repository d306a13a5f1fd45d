"""What a player can do in a tick."""

from enum import StrEnum

from .errors import unknown


class Action(StrEnum):
    UP = "UP"
    DOWN = "DOWN"
    LEFT = "LEFT"
    RIGHT = "RIGHT"
    USE = "USE"
    NIL = "NIL"


ACTIONS = tuple(Action)
"""An action's position here is its *code*: the number that kernels and stored files use."""

CODES: dict[str, int] = {action: code for code, action in enumerate(ACTIONS)}
UP, DOWN, LEFT, RIGHT, USE, NIL = range(len(ACTIONS))


def as_action(name: object) -> Action:
    """The action with this name, in any letter case."""
    if isinstance(name, str) and name.upper() in CODES:
        return Action(name.upper())
    raise unknown("action", str(name), ACTIONS)
