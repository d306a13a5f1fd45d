"""Demonstrations as the episodes of a Gymnasium environment, for other people's learners."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ...engine import Action, Game, RollscopeError, State
from ...engine.errors import unknown
from ...engine.external import EnvironmentGame
from ...engine.frames import View
from ...engine.gym.environment import GameEnv
from .demonstration import Demonstration, Stretch, stretch_name
from .library import Collection, collect_entries, included_entries


class EpisodeOrigin(NamedTuple):
    demonstration: str  # its name
    player: str
    level: str
    game_seed: int
    first_tick: int


class ShownEpisode(NamedTuple):
    """One player's unbroken play. Its last step is a termination or a truncation, and no other is."""

    origin: EpisodeOrigin
    observations: np.ndarray  # [steps + 1, ...]
    actions: np.ndarray  # [steps], and so are the rest
    rewards: np.ndarray
    terminations: np.ndarray
    truncations: np.ndarray


def collect_one_game(locations: Sequence[Path], name: str | None = None) -> Collection:
    """The play in some files and folders. `name` chooses a game, which is needed if they hold several."""
    if missing := next((location for location in locations if not location.exists()), None):
        raise RollscopeError(f"{missing}: there is no such file or folder.")
    entries = [entry for location in locations for entry in included_entries(location)]
    if problems := [entry.problem for entry in entries if entry.problem]:
        raise RollscopeError("\n".join(problems))
    found = [entry.demonstration for entry in entries if entry.demonstration]
    names = sorted({each.source.name for each in found})
    if not names:
        raise RollscopeError(f"{', '.join(map(str, locations))}: there is no included demonstration here.")
    if name is None and len(names) > 1:
        raise RollscopeError(f"These demonstrations are of several games. Choose one with --game: {', '.join(names)}.")
    if name is not None and name not in names:
        raise unknown("game", name, names)
    newest = max((each for each in found if name in (None, each.source.name)), key=lambda each: each.created)
    return collect_entries(entries, newest.load_game(), locations[0]).required()


class EpisodeSource(ABC):
    """Iterating plays a collection's stretches."""

    observation_space: Any
    actions: tuple[str, ...]

    def __init__(self, collection: Collection) -> None:
        self._stretches = collection.stretches
        self._played_by: dict[str, tuple[Demonstration, str]] = {
            stretch_name(each.name, player): (each, player)
            for each in collection.demonstrations
            for player in each.players
        }
        levels = {stretch.state.game.level_identity: stretch.state.game for stretch in self._stretches}
        self.levels: list[Game] = sorted(levels.values(), key=lambda game: game.level)
        self.steps = sum(len(stretch.actions) for stretch in self._stretches)
        self.players = sorted({self._played_by[stretch.name][1] for stretch in self._stretches})

    @property
    def observation_dtype(self) -> np.dtype:
        space = self.observation_space
        return np.dtype(f"U{space.max_length}" if isinstance(space, spaces.Text) else space.dtype)

    def __len__(self) -> int:
        return len(self._stretches)

    def __iter__(self) -> Iterator[ShownEpisode]:
        return map(self._play, self._stretches)

    @abstractmethod
    def _numbers_of(self, stretch: Stretch) -> list[int]: ...

    @abstractmethod
    def _steps(self, state: State, actions: list[int]) -> Iterator[tuple[Any, Any, bool]]:
        """The observation, the reward and whether it has terminated: at first, and then after each action."""

    def _play(self, stretch: Stretch) -> ShownEpisode:
        actions, (demonstration, player) = self._numbers_of(stretch), self._played_by[stretch.name]
        observations = np.empty((len(actions) + 1, *(self.observation_space.shape or ())), self.observation_dtype)
        rewards, ended = np.zeros(len(observations)), np.zeros(len(observations), np.bool_)
        for step, result in enumerate(self._steps(stretch.state.copy(), actions)):
            observations[step], rewards[step], ended[step] = result
        truncations = np.zeros(len(actions), np.bool_)
        truncations[-1] = not ended[-1]  # by the limit on ticks, or because the player stopped
        level, tick = demonstration.source.level, stretch.state.tick
        origin = EpisodeOrigin(demonstration.name, player, level, demonstration.seed, tick)
        return ShownEpisode(origin, observations, np.array(actions, np.int64), rewards[1:], ended[1:], truncations)


class ReplayedEpisodes(EpisodeSource):
    """One of our games, played again in the environment that has these keywords of `gymnasium.make`."""

    def __init__(self, collection: Collection, **options: Any) -> None:
        super().__init__(collection)
        self.options = options
        self.env = GameEnv(self.levels[0], self.levels if len(self.levels) > 1 else None, **options)
        self.observation_space, self.actions = self.env.observation_space, tuple(self.env.get_action_meanings())

    def _numbers_of(self, stretch: Stretch) -> list[int]:
        """An action that the environment lacks becomes NIL, provided that NIL plays the same."""
        numbers = {action: number for number, action in enumerate(self.env.actions)}
        if not numbers.keys() >= set(stretch.actions):
            real, written = stretch.state.copy(), stretch.state.copy()
            for action in stretch.actions:
                real.step(action)
                written.step(action if action in numbers else Action.NIL)
                if (real.fingerprint(), real.score) != (written.fingerprint(), written.score):
                    raise RollscopeError(
                        f"{stretch.name} uses an action that the avatar does not start with. Add --full-action-space."
                    )
        return [numbers.get(action, numbers[Action.NIL]) for action in stretch.actions]

    def _steps(self, state: State, actions: list[int]) -> Iterator[tuple[Any, Any, bool]]:
        self.env.state = state
        yield self.env.observer.observe(state), 0.0, False
        yield from (self.env.step(action)[:3] for action in actions)


class SeenEpisodes(EpisodeSource):
    """What a Gymnasium environment really gave, which the files hold. So it is not run."""

    def __init__(self, collection: Collection, game: EnvironmentGame, of_pictures: bool) -> None:
        super().__init__(collection)
        self._game, self._of_pictures, self.actions = game, of_pictures, game.actions
        pictures = spaces.Box(0, 255, (*game.facts.picture, 3), np.uint8)
        self.observation_space = pictures if of_pictures else game.facts.observations.space()

    def _numbers_of(self, stretch: Stretch) -> list[int]:
        return [self._game.number_of(action) for action in stretch.actions]

    def _steps(self, state: Any, actions: list[int]) -> Iterator[tuple[Any, Any, bool]]:
        for action in (None, *actions):
            if action is not None:
                state.step(action)
            yield state.draw() if self._of_pictures else state.observation, state.reward, state.terminated


def episode_source(
    collection: Collection, observation: str | None = None, view: View | None = None, full_action_space: bool = False
) -> EpisodeSource:
    """Without an `observation`, our games give pixels and an environment gives its own."""
    game = collection.stretches[0].state.game
    if not isinstance(game, EnvironmentGame):
        options = {"observation": observation or "pixels", "view": view, "full_action_space": full_action_space}
        return ReplayedEpisodes(collection, **options)
    if observation not in (None, "pixels") or view or full_action_space:
        raise RollscopeError(
            f"{game.name} has its own observations and actions. Its only option is --observation pixels."
        )
    return SeenEpisodes(collection, game, of_pictures=observation is not None)
