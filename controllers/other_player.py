"""How a search takes the other player of a two-player game to move, and what it makes of that player's points.

The moves are simultaneous: the other's simulated move is drawn without regard to the search's own in that tick.
Drawing from the moves seen so far is the probabilistic model of Gonzalez-Castro and Perez-Liebana (2017), here given
the last move.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine import Game, State
from ..engine.actions import NIL
from ..engine.kernels import Span, entry, u8
from ..engine.model import LIKELY_ACTION, RANDOM_ACTION, Model, advance, reseed
from ..engine.settings import setting

MEMORY = 0.98  # what a move that was seen still counts, for each later one that followed the same move
PRIOR_MOVES = 1.0  # before anything is seen, this many moves are shared equally among the actions
_ACTIONS = {"recent": LIKELY_ACTION, "random": RANDOM_ACTION, "still": NIL}
_WEIGHTS = {"subtract": -1, "ignore": 0, "add": 1}


@dataclass(frozen=True, kw_only=True)
class OtherPlayerSettings:
    other_moves: str = setting(
        "recent",
        "How the other player moves in simulation: as it has lately after the same last move, uniformly at random, or "
        "not at all.",
        choices=tuple(_ACTIONS),
        players=2,
    )
    other_score: str = setting(
        "auto",
        "What the other player's points do to a reward. With auto, they are subtracted where the higher score can win, "
        "added where the players can only win together, and otherwise ignored.",
        choices=("auto", *_WEIGHTS),
        players=2,
    )


def score_weight(game: Game, choice: str) -> int:
    """What each of the other player's points is worth to a search with this `other_score`."""
    if choice != "auto":
        return _WEIGHTS[choice]
    return 1 if game.is_cooperative else -1 if game.is_won_on_points else 0


class OtherPlayerModel:
    """Sets how the other player moves in one `Model`. In a one-player game it does nothing."""

    def __init__(self, game: Game, model: Model) -> None:
        self._game, self._model = game, model
        self.learned: list[np.ndarray] = []  # all that lasts from move to move
        if game.players > 1:
            codes = [game.codes[action] for action in game.side(1 - (game.player or 0)).actions]
            self._columns = {code: column for column, code in enumerate(codes)}
            self._counts = np.zeros((len(game.codes), len(codes)))  # of its moves, by the move before
            self._odds = np.empty(self._counts.shape, np.float32)
            self._last = np.array([-2, NIL])  # the tick of the last state that was seen, and the other's move in it
            self._update_odds(slice(None))
            model.set(other_odds=self._odds)
            self.learned = [self._counts, self._odds, self._last]

    def configure(self, settings: object) -> None:
        """A search that lacks these settings keeps the model's own: random moves, and points that do not count."""
        if self.learned and isinstance(settings, OtherPlayerSettings):
            weight = score_weight(self._game, settings.other_score)
            self._model.set(other_action=_ACTIONS[settings.other_moves], other_weight=weight)

    def observe(self) -> None:
        """Count the move that led to the model's state, if the state that was seen last was a tick earlier."""
        if not self.learned:
            return
        tick, move = self._model.state.tick, self._model.other.last_action
        last_tick, last_move = self._last.tolist()
        if tick == last_tick + 1 and move in self._columns:
            self._counts[last_move] *= MEMORY
            self._counts[last_move, self._columns[move]] += 1
            self._update_odds(last_move)
        self._last[:] = tick, move

    def replies(self, root: State, seed: int, moves: Sequence[str]) -> tuple[str, ...]:
        """What the other player did in the play-out with this seed and these moves. It overwrites the model's state."""
        if not self.learned:
            return ()
        codes = np.array([self._game.codes[move] for move in moves], np.uint8)
        _replace_by_replies(root.load_into(self._model), seed, codes)  # pyright: ignore[reportArgumentType]
        return tuple(self._game.all_actions[code] for code in codes.tolist())

    def _update_odds(self, rows: int | slice) -> None:
        totals = (self._counts[rows] + PRIOR_MOVES / len(self._columns)).cumsum(axis=-1)
        self._odds[rows] = totals / totals[..., -1:]


@entry
def _replace_by_replies(model: Model, seed: int, codes: Span[u8]) -> None:
    reseed(model, seed)
    for index in range(len(codes)):
        advance(model, codes[index])
        codes[index] = model.other.last_action
