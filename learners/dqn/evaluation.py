"""A policy's greedy play in many games at once."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from ...engine import Game
from ...engine.frames import GOING_ON, REST
from ...engine.model import WIN
from ...engine.state import as_score
from ..reports import Evaluation, GameResults, LostGame, evaluation_seeds
from .choosing import Chooser
from .levels import RunLevels
from .policy import Policy, require_policy
from .settings import Design
from .sight import batch_for

MOST_LOST_GAMES = 20


@runtime_checkable
class FramePolicy(Protocol):
    """A `Policy`, or anything else that values actions from frames."""

    design: Design
    actions: tuple[str, ...]

    def values(self, stacks: np.ndarray) -> np.ndarray: ...


class GreedyGames:
    """A game on each level with its seed, played as the `dqn` controller plays. Iterating plays a step at a time."""

    def __init__(self, policy: FramePolicy, starts: Sequence[tuple[Game, int]]) -> None:
        game = starts[0][0]
        if isinstance(policy, Policy) or not isinstance(policy, FramePolicy):
            require_policy(policy, game)
        self._policy, self._starts, design = policy, starts, policy.design
        self._codes = np.array([game.codes[action] for action in policy.actions], np.uint8)
        self._chooser = Chooser(design, len(starts), len(policy.actions))
        self._games = batch_for(game, design, len(starts), design.repeat)
        for index, (level, seed) in enumerate(starts):
            self._games.begin(index, level, seed)
        self._stacks = np.repeat(self._games.frames[:, None], design.stack, axis=1)
        self._played: list[np.ndarray] = []

    def __iter__(self) -> Iterator[None]:
        games, stacks = self._games, self._stacks
        while len(playing := (games.results["outcome"] == GOING_ON).nonzero()[0]):
            codes, seen = np.full(len(stacks), REST, np.uint8), stacks[playing]
            codes[playing] = self._codes[self._chooser.choose(playing, seen, self._policy.values(seen))]
            games.step(codes)
            self._played.append(codes)
            stacks[:, :-1] = stacks[:, 1:]
            stacks[:, -1] = games.frames
            yield

    def results(self, part: slice = slice(None)) -> GameResults:
        results = self._games.results[part]
        return GameResults(results["score"].copy(), results["tick"].copy(), results["status"] == WIN)

    def lost_games(self, count: int) -> tuple[LostGame, ...]:
        """Those among the first `count`, if they can be played again."""
        if self._starts[0][0].why_no_rewinding:
            return ()
        lost, (scores, ticks, wins), played = [], self.results(slice(count)), np.array(self._played).T
        for index in np.flatnonzero(~wins)[:MOST_LOST_GAMES].tolist():
            (level, seed), codes = self._starts[index], played[index].repeat(self._policy.design.repeat)
            actions = tuple(level.all_actions[code] for code in codes[: ticks[index]].tolist())
            lost.append(LostGame(level.source, seed, actions, as_score(scores.item(index))))
        return tuple(lost)


class Examination:
    """One evaluation of a run: on its training levels, on variations that it has not met, and on its test levels."""

    def __init__(self, policy: Policy, levels: RunLevels, held_out: Sequence[Game], count: int) -> None:
        seeds = evaluation_seeds(count)
        parts = [list(zip(itertools.cycle(some), seeds)) for some in (levels.training, held_out, levels.test)]
        self._ends = list(itertools.accumulate(map(len, parts)))
        self.games = GreedyGames(policy, [start for part in parts for start in part])

    def evaluation(self, steps: int, seconds: float) -> Evaluation:
        trained, varied, test = (self.games.results(slice(*ends)) for ends in itertools.pairwise([0, *self._ends]))
        others = {
            "varied_wins": varied.wins.sum(),
            "varied_games": len(varied.wins),
            "test_wins": test.wins.sum(),
            "test_games": len(test.wins),
        }
        return dataclasses.replace(trained.evaluation(steps, seconds), **{name: int(n) for name, n in others.items()})

    def lost_games(self) -> tuple[LostGame, ...]:
        """None is on a test level, so none can be corrected there."""
        return self.games.lost_games(self._ends[1])


def play_games(game: Game, policy: FramePolicy, seeds: Sequence[int]) -> GameResults:
    """Play one game to its end for each seed."""
    if not len(seeds):
        return GameResults(*(np.zeros(0, kind) for kind in (np.int64, np.int32, np.bool_)))
    games = GreedyGames(policy, [(game, seed) for seed in seeds])
    for _ in games:
        pass
    return games.results()
