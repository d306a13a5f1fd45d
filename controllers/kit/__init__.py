"""All that is needed to write features, a rollout policy or a whole search that runs compiled.

docs/compiled-agents.md is its manual. A name that is not in `__all__` may change.
"""

from ...engine import Category
from ...engine.decision import Table
from ...engine.kernels import Const, KernelError, Span, Struct, clear, copy, part
from ...engine.kernels import kernel as compiled
from ...engine.kernels.rng import Rng, random_below, random_normal, random_unit
from ...engine.settings import setting
from ...learners.bias import Distances, Evaluator, Features, Offsets, RolloutPolicy, Simulation, measured
from ..base import Budget
from ..mcts import Mcts
from ..mcts.settings import SearchSettings
from ..other_player import OtherPlayerSettings
from .controller import SearchController
from .helpers import collisions, current, dot, fingerprint, nearest, outcome, points, resources, row, sprites
from .search import CompiledSearch

__all__ = [
    "Budget",
    "Category",
    "CompiledSearch",
    "Const",
    "Distances",
    "Evaluator",
    "Features",
    "KernelError",
    "Mcts",
    "Offsets",
    "OtherPlayerSettings",
    "Rng",
    "RolloutPolicy",
    "SearchController",
    "SearchSettings",
    "Simulation",
    "Span",
    "Struct",
    "Table",
    "clear",
    "collisions",
    "compiled",
    "copy",
    "current",
    "dot",
    "fingerprint",
    "measured",
    "nearest",
    "outcome",
    "part",
    "points",
    "random_below",
    "random_normal",
    "random_unit",
    "resources",
    "row",
    "setting",
    "sprites",
]
