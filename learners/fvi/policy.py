"""Acting on a value function: take the action whose reward and next state are worth most."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...engine import Game, RollscopeError, State
from ...engine.kernels import array_of
from ...engine.kernels.rng import Rng, as_int64
from ...engine.model import WIN
from ...engine.rapid_roll import RapidRoll
from ..reports import GameResults
from . import lookahead
from .features import FEATURE_COUNT
from .weights import Weights, require_weights


class GreedyChoice(NamedTuple):
    best: int  # an index into the game's actions
    values: np.ndarray  # [actions] r + γ·θᵀφ(next(s, a))
    features: np.ndarray  # [features] φ(s)


class SampledStates(NamedTuple):
    features: np.ndarray  # [states, features] φ(s)
    rewards: np.ndarray  # [states, actions]
    successors: np.ndarray  # [states, actions, features] φ(next(s, a)), or zeros after a death


class Greedy:
    """The one-step controller for one thread. Its `weights` may be replaced between calls."""

    def __init__(self, game: Game, weights: Weights) -> None:
        if not isinstance(game, RapidRoll):
            raise RollscopeError(f"FVI's features are made for Rapid Roll, so it cannot play {game.name}.")
        self._game = game
        self.weights = require_weights(weights, game)
        self._world = self._game.new_model()
        self._actions = len(game.actions)
        self._lookahead = lookahead.OneStepLookahead(
            world=self._world,
            saved=np.zeros(len(self._world.memory), np.uint8),
            theta=np.zeros(FEATURE_COUNT),
            rewards=np.zeros(self._actions),
            successors=np.zeros((self._actions, FEATURE_COUNT)),
            values=np.zeros(self._actions),
        )
        lookahead.choose_action.load()

    def choose(self, state: State) -> GreedyChoice:
        state.load_into(self._world)
        features = np.empty(FEATURE_COUNT)
        best = lookahead.choose_action(self._ready(), features)
        return GreedyChoice(best, array_of(self._lookahead.values).copy(), features)

    def play(self, seeds: Iterable[int]) -> GameResults:
        ends, end = [], self._world.state
        for seed in seeds:
            lookahead.play_greedily(self._ready(), as_int64(int(seed)))
            ends.append((end.score, end.tick, end.status))
        scores, ticks, statuses = np.array(ends, np.int64).reshape(-1, 3).T
        return GameResults(scores, ticks, statuses == WIN)

    def sample(self, states: int, exploration: float, seed: int) -> SampledStates:
        """States that this policy meets when it sometimes slips, each with what every action leads to."""
        shape = (states, self._actions, FEATURE_COUNT)
        found = SampledStates(np.empty((states, FEATURE_COUNT)), np.empty(shape[:2]), np.empty(shape))
        samples = lookahead.Samples(**found._asdict(), rng=Rng(state=as_int64(seed)))
        lookahead.sample_states(self._ready(), samples, exploration)
        return found

    def _ready(self) -> lookahead.OneStepLookahead:
        weights = require_weights(self.weights, self._game)
        array_of(self._lookahead.theta)[:] = weights.theta
        self._lookahead.discount = weights.discount
        return self._lookahead


def play_games(game: Game, weights: Weights, seeds: Iterable[int]) -> GameResults:
    """The results that the `fvi` controller gets on these seeds, from compiled play."""
    return Greedy(game, weights).play(seeds)
