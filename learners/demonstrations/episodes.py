"""Demonstrations as the episodes of a Gymnasium environment, for other people's learners."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...engine import Action, Game, RollscopeError
from ...engine.errors import unknown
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


class EpisodeSource:
    """Iterating plays a collection in the environment that has these keywords of `gymnasium.make`."""

    def __init__(self, collection: Collection, **options: Any) -> None:
        self._stretches = collection.stretches
        self._played_by: dict[str, tuple[Demonstration, str]] = {
            stretch_name(each.name, player): (each, player)
            for each in collection.demonstrations
            for player in each.players
        }
        levels = {stretch.state.game.level_identity: stretch.state.game for stretch in self._stretches}
        self.levels: list[Game] = sorted(levels.values(), key=lambda game: game.level)
        self.options = options
        self.env = GameEnv(self.levels[0], self.levels if len(levels) > 1 else None, **options)
        self.steps = sum(len(stretch.actions) for stretch in self._stretches)
        self.players = sorted({self._played_by[stretch.name][1] for stretch in self._stretches})
        self._actions = [self._numbers_of(stretch) for stretch in self._stretches]
        space: Any = self.env.observation_space
        self.observation_dtype = np.dtype(space.dtype if space.shape else f"U{space.max_length}")

    def __len__(self) -> int:
        return len(self._stretches)

    def __iter__(self) -> Iterator[ShownEpisode]:
        return map(self._play, self._stretches, self._actions)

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

    def _play(self, stretch: Stretch, actions: list[int]) -> ShownEpisode:
        env, (demonstration, player) = self.env, self._played_by[stretch.name]
        env.state = stretch.state.copy()
        observations = np.empty((len(actions) + 1, *(env.observation_space.shape or ())), self.observation_dtype)
        observations[0] = env.observer.observe(env.state)
        rewards, terminations = np.zeros(len(actions)), np.zeros(len(actions), np.bool_)
        for step, action in enumerate(actions):
            observations[step + 1], rewards[step], terminations[step], _, _ = env.step(action)
        truncations = np.zeros_like(terminations)
        truncations[-1] = not terminations[-1]  # by the limit on ticks, or because the player stopped
        level, tick = demonstration.source.level, stretch.state.tick
        origin = EpisodeOrigin(demonstration.name, player, level, demonstration.seed, tick)
        return ShownEpisode(origin, observations, np.array(actions, np.int64), rewards, terminations, truncations)
