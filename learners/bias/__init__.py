"""What biases rollouts: distance features, the knowledge base, evolution strategies and Q-learning."""

from .parts import EvolutionStrategy, FeatureSet, KnowledgeBase, QLearning
from .settings import EvolutionSettings, KnowledgeSettings, QLearningSettings

__all__ = [
    "EvolutionSettings",
    "EvolutionStrategy",
    "FeatureSet",
    "KnowledgeBase",
    "KnowledgeSettings",
    "QLearning",
    "QLearningSettings",
]
