"""The parts of a search: rollout policies, their features and leaf evaluators. See docs/search.md."""

from .evolution import Evolution
from .features import Distances, Offsets
from .knowledge import KnowledgeBase, KnowledgeReward
from .parts import Evaluator, Features, RolloutPolicy, Simulation, measured
from .q_learning import QLearning
from .settings import EvolutionSettings, KnowledgeSettings, QLearningSettings
