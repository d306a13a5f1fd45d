"""The Video Game Description Language, played as GVGAI plays it."""

from .game import Firing, Reading, VgdlGame, read_game, read_vgdl
from .problems import Problem, VgdlError

__all__ = ["Firing", "Problem", "Reading", "VgdlError", "VgdlGame", "read_game", "read_vgdl"]
