"""The Video Game Description Language, played as GVGAI plays it."""

from .game import VgdlGame, read_game

__all__ = ["VgdlGame", "read_game"]
