"""The Video Game Description Language, played as GVGAI plays it."""

from .game import Firing, ParseResult, VgdlGame, check_rules, read_vgdl
from .problems import VgdlError, VgdlProblem
