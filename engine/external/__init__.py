"""Any Gymnasium environment as a game, which runs in a child process. See docs/any-game.md."""

from .consent import allow_module, module_to_allow
from .game import EnvironmentGame, EnvironmentState
from .host import EnvironmentFault

__all__ = ["EnvironmentFault", "EnvironmentGame", "EnvironmentState", "allow_module", "module_to_allow"]
