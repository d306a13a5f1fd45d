"""The ways in which a game can be turned over and still be the same game."""

from typing import NamedTuple


class Symmetries(NamedTuple):
    left_right: bool = False
    up_down: bool = False
    diagonal: bool = False  # rows become columns
