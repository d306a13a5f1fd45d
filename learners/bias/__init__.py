"""The parts of a search: rollout policies, their features and leaf evaluators. See docs/search.md."""

from .evolution import Evolution
from .features import Distances, Offsets, PlainDistances
from .knowledge import KnowledgeBase, KnowledgeReward
from .map_keeper import MapKeeper
from .parts import Evaluator, Features, RolloutPolicy, Simulation, measured
from .path_features import PathFeatures, WalkingDistances
from .path_learning import PathLearning
from .progress import LatestProgress, ProgressReward
from .q_learning import QLearning
from .settings import EvolutionSettings, KnowledgeSettings, PathLearningSettings, QLearningSettings
from .walking import WalkingMap
