"""A policy's greedy play in many games at once."""

from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from ...engine import Game
from ...engine.frames import GOING_ON, REST, Camera, GameBatch
from ...engine.model import WIN
from ..reports import GameResults
from .policy import Policy, require_policy
from .settings import Design


@runtime_checkable
class FramePolicy(Protocol):
    """A `Policy`, or anything else that values actions from frames."""

    design: Design
    actions: tuple[str, ...]

    def values(self, stacks: np.ndarray) -> np.ndarray: ...


class GreedyGames:
    """One game for each seed, played as the `dqn` controller plays. Iterating plays a step at a time."""

    def __init__(self, game: Game, policy: FramePolicy, seeds: Sequence[int]) -> None:
        if isinstance(policy, Policy) or not isinstance(policy, FramePolicy):
            require_policy(policy, game)
        design = policy.design
        self._policy = policy
        self._codes = np.array([game.codes[action] for action in policy.actions], np.uint8)
        self._games = GameBatch(Camera(game, design.frame_view()), len(seeds), design.repeat)
        for index, seed in enumerate(seeds):
            self._games.put(index, game.start(seed))
        self._stacks = np.repeat(self._games.frames[:, None], design.stack, axis=1)

    def __iter__(self) -> Iterator[None]:
        games, stacks = self._games, self._stacks
        while len(playing := (games.results["outcome"] == GOING_ON).nonzero()[0]):
            codes = np.full(len(stacks), REST, np.uint8)
            codes[playing] = self._codes[self._policy.values(stacks[playing]).argmax(1)]
            games.step(codes)
            stacks[:, :-1] = stacks[:, 1:]
            stacks[:, -1] = games.frames
            yield

    def results(self) -> GameResults:
        results = self._games.results
        return GameResults(results["score"].copy(), results["tick"].copy(), results["status"] == WIN)


def play_games(game: Game, policy: FramePolicy, seeds: Sequence[int]) -> GameResults:
    """Play one game to its end for each seed."""
    games = GreedyGames(game, policy, seeds)
    for _ in games:
        pass
    return games.results()
