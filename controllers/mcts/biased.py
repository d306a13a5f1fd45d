"""The search controllers whose rollouts a learner biases, and their settings."""

from dataclasses import dataclass

from ...engine import MODEL, SPRITES
from ...engine.settings import setting
from ...learners.bias import (
    Distances,
    Evolution,
    EvolutionSettings,
    KnowledgeBase,
    KnowledgeReward,
    KnowledgeSettings,
    Offsets,
    QLearning,
    QLearningSettings,
)
from .controller import Mcts
from .settings import SearchSettings
from .workers import Parts


@dataclass(frozen=True)
class EsSettings(KnowledgeSettings, EvolutionSettings, SearchSettings):
    pass


@dataclass(frozen=True)
class QSettings(KnowledgeSettings, QLearningSettings, SearchSettings):
    pass


@dataclass(frozen=True)
class LinearQSettings(QSettings):
    discount: float = setting(0.9, "γ: the worth of the next move's value.", 0, 1)


class MctsEs(Mcts):
    """KB Fast-Evo MCTS (Perez, Samothrakis and Lucas, 2014): a (1+1) ES evolves the rollout policy."""

    Settings = EsSettings
    needs = (MODEL, SPRITES)
    parents = 1

    def new_parts(self) -> Parts:
        distances = Distances(self.game)
        return Evolution(distances, self.actions, self.parents), KnowledgeReward(KnowledgeBase(distances))


class MctsEs4(MctsEs):
    """KB Fast-Evo MCTS with a (4+1) ES."""

    parents = 4


class MctsQ(Mcts):
    """KB Fast-Evo MCTS with Algorithm 1 of Chu, Harada and Thawonmas, as printed, in place of the ES."""

    Settings = QSettings
    needs = (MODEL, SPRITES)
    linear = False

    def new_parts(self) -> Parts:
        base = KnowledgeBase(Distances(self.game))
        features = Offsets(base.distances) if self.linear else base.distances
        return QLearning(features, self.actions, KnowledgeReward(base), self.linear), KnowledgeReward(base)


class MctsLinearQ(MctsQ):
    """The same with true linear Q-learning on signed offsets."""

    Settings = LinearQSettings
    linear = True
