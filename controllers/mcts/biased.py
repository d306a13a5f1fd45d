"""The search controllers whose rollouts a learner biases, and their settings."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any, cast

from ...engine import MODEL, SPRITES, Game
from ...learners.bias import (
    Distances,
    Evaluator,
    Evolution,
    EvolutionSettings,
    Features,
    KnowledgeBase,
    KnowledgeReward,
    KnowledgeSettings,
    LatestProgress,
    MapKeeper,
    Offsets,
    PathFeatures,
    PathLearning,
    PathLearningSettings,
    PlainDistances,
    ProgressReward,
    QLearning,
    QLearningSettings,
    WalkingDistances,
    WalkingMap,
)
from .controller import Mcts
from .settings import SearchSettings
from .workers import Parts


def _with_default(settings: type, name: str, default: Any) -> Any:
    """One of those settings, with another default."""
    metadata = next(field.metadata for field in dataclasses.fields(settings) if field.name == name)
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True)
class EsSettings(KnowledgeSettings, EvolutionSettings, SearchSettings):
    pass


@dataclass(frozen=True)
class QSettings(KnowledgeSettings, QLearningSettings, SearchSettings):
    pass


@dataclass(frozen=True)
class LinearQSettings(QSettings):
    features: str = _with_default(QSettings, "features", "offsets")
    discount: float = _with_default(QSettings, "discount", 0.9)


@dataclass(frozen=True)
class PathSettings(PathLearningSettings, SearchSettings):
    exploration: float = _with_default(SearchSettings, "exploration", 0.7)


def _kinds(settings: KnowledgeSettings) -> tuple[str, str]:
    """Of the features and of the reward. The paper's reward has the switch that leaves only the score."""
    return settings.features, settings.reward if settings.knowledge else "straight"


class _PartMaker:
    """Makes the features and rewards that the settings name, for one thread. They share what they measure."""

    def __init__(self, game: Game, settings: KnowledgeSettings) -> None:
        self._game = game
        self._features, self._reward = _kinds(settings)

    def features(self, actions: int, for_linear_q: bool = False) -> Features:
        if self._features == "path":
            return PathFeatures(self._walking, actions)
        if self._features == "offsets":
            return Offsets(self._distances)
        return PlainDistances(self._distances) if for_linear_q else self._distances

    def step_reward(self) -> Evaluator:
        return LatestProgress(self._progress) if self._reward == "progress" else KnowledgeReward(self._base)

    def evaluator(self) -> Evaluator:
        judge = self._progress if self._reward == "progress" else KnowledgeReward(self._base)
        needs_map = self._features == "path" or self._reward != "straight"
        return MapKeeper(self._walking, judge) if needs_map else judge

    @functools.cached_property
    def _distances(self) -> Distances:
        return Distances(self._game)

    @functools.cached_property
    def _walking(self) -> WalkingMap:
        return WalkingMap(self._game)

    @functools.cached_property
    def _progress(self) -> ProgressReward:
        return ProgressReward(self._walking, self._game.horizon)

    @functools.cached_property
    def _base(self) -> KnowledgeBase:
        walks = self._reward == "walking"
        return KnowledgeBase(WalkingDistances(self._game, self._walking) if walks else self._distances)


class BiasedMcts(Mcts):
    """A search with `KnowledgeSettings`. Other features or another reward need new parts, which know nothing yet."""

    needs = (MODEL, SPRITES)
    _made_for: tuple[str, str] | None = None

    def _apply_settings(self) -> None:
        kinds = _kinds(cast(KnowledgeSettings, self.settings))
        if kinds != self._made_for:
            self._made_for = kinds
            self._workers.clear()
        super()._apply_settings()

    def _part_maker(self) -> _PartMaker:
        return _PartMaker(self.game, cast(KnowledgeSettings, self.settings))


class MctsEs(BiasedMcts):
    """KB Fast-Evo MCTS (Perez, Samothrakis and Lucas, 2014): a (1+1) ES evolves the rollout policy."""

    Settings = EsSettings
    parents = 1

    def new_parts(self) -> Parts:
        maker = self._part_maker()
        return Evolution(maker.features(len(self.actions)), self.actions, self.parents), maker.evaluator()


class MctsEs4(MctsEs):
    """KB Fast-Evo MCTS with a (4+1) ES."""

    parents = 4


class MctsQ(BiasedMcts):
    """KB Fast-Evo MCTS with Algorithm 1 of Chu, Harada and Thawonmas, as printed, in place of the ES."""

    Settings = QSettings
    linear = False

    def new_parts(self) -> Parts:
        maker = self._part_maker()
        features = maker.features(len(self.actions), self.linear)
        return QLearning(features, self.actions, maker.step_reward(), self.linear), maker.evaluator()


class MctsLinearQ(MctsQ):
    """The same with true linear Q-learning, by default on signed offsets."""

    Settings = LinearQSettings
    linear = True


class MctsPath(Mcts):
    """Rollouts biased by path features and judged by the progress reward."""

    Settings = PathSettings
    needs = (MODEL, SPRITES)

    def new_parts(self) -> Parts:
        progress = ProgressReward(WalkingMap(self.game), self.game.horizon)
        return PathLearning(progress, self.actions), MapKeeper(progress.walking, progress)
