"""The six standard actions. Every game accepts them, and a game may add its own."""

from enum import StrEnum


class Action(StrEnum):
    UP = "UP"
    DOWN = "DOWN"
    LEFT = "LEFT"
    RIGHT = "RIGHT"
    USE = "USE"
    NIL = "NIL"


ACTIONS = tuple(Action)
"""The start of every game's `all_actions`, so these have the same codes in all games."""

UP, DOWN, LEFT, RIGHT, USE, NIL = range(len(ACTIONS))
MAX_ACTIONS = 60  # the planner keeps a bit for each
