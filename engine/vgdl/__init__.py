"""The Video Game Description Language, played as GVGAI plays it."""

from .game import Firing, Reading, VgdlGame, check_rules, read_vgdl
from .problems import Problem, VgdlError

__all__ = ["Firing", "Problem", "Reading", "VgdlError", "VgdlGame", "check_rules", "read_vgdl"]
