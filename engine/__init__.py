"""What a game is: VGDL, Rapid Roll, drawing and recordings."""

from . import gym as _gym  # noqa: F401 - it registers the Gymnasium environments
from .actions import Action
from .capabilities import FRAMES, LEVEL_TEXT, MODEL, SPRITES, Capability
from .decision import Decision
from .episodes import play_episode
from .errors import RollscopeError
from .game import Category, Game, GameSource, SpriteType
from .loading import BUNDLED_GAMES, available_games, list_levels, load_game, load_source
from .seeds import make_seeds
from .state import State

__all__ = [
    "BUNDLED_GAMES",
    "FRAMES",
    "LEVEL_TEXT",
    "MODEL",
    "SPRITES",
    "Action",
    "Capability",
    "Category",
    "Decision",
    "Game",
    "GameSource",
    "RollscopeError",
    "SpriteType",
    "State",
    "available_games",
    "list_levels",
    "load_game",
    "load_source",
    "make_seeds",
    "play_episode",
]
