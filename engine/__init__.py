"""What a game is: VGDL, Rapid Roll, drawing and recordings."""

from . import gym as _gym  # noqa: F401 - it registers the Gymnasium environments
from .actions import Action
from .decision import Decision
from .errors import RollscopeError
from .game import Category, Game, GameSource, SpriteType
from .loading import BUNDLED_GAMES, list_levels, load_game, load_source
from .seeds import make_seeds
from .state import State

__all__ = [
    "BUNDLED_GAMES",
    "Action",
    "Category",
    "Decision",
    "Game",
    "GameSource",
    "RollscopeError",
    "SpriteType",
    "State",
    "list_levels",
    "load_game",
    "load_source",
    "make_seeds",
]
