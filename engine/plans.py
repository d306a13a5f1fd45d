"""Playing many plans from one state in one call: what `State.simulate` is made of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .errors import RollscopeError
from .kernels import Span, entry, i64, u8, wrapping_add
from .kernels.rng import GOLDEN_GAMMA, as_int64
from .model import RUNNING, Model, advance, load, outcome, reseed

MAX_PLANS, MAX_MOVES = 10**7, 10**9  # in one call, which cannot be interrupted


class PlanResults(NamedTuple):
    scores: np.ndarray  # [plans] the score at the end, with what the state already had
    ticks: np.ndarray  # [plans] how many of its moves were played, which is fewer than all if the game ended
    outcomes: np.ndarray  # [plans] 1 won, 0 running, -1 lost


def checked_plans(plans: ArrayLike, actions: Sequence[str]) -> np.ndarray:
    try:
        plans = np.asarray(plans)
    except ValueError:
        raise RollscopeError("All plans must have the same length.") from None
    if plans.ndim != 2:
        raise RollscopeError(f"Plans are an array of shape [plans, ticks], and this has the shape {list(plans.shape)}.")
    if len(plans) > MAX_PLANS or plans.size > MAX_MOVES:
        limit = f"{MAX_PLANS:,} plans and {MAX_MOVES:,} moves"
        raise RollscopeError(f"One call plays at most {limit}, and this has the shape {list(plans.shape)}.")
    if plans.size and plans.dtype.kind not in "iu":
        raise RollscopeError(f"Plans hold whole numbers, which are positions in game.actions, not {plans.dtype.name}.")
    for move in (plans.min(), plans.max()) if plans.size else ():
        if not 0 <= move < len(actions):
            known = ", ".join(f"{position} ({action})" for position, action in enumerate(actions)) or "none"
            raise RollscopeError(f"A plan holds {move}, which is not a position in game.actions. Those are: {known}.")
    return plans.astype(np.uint8, order="C")


def first_fork_seed(seed: int) -> int:
    """The next plans' seeds count up from it. The plans of neighbouring seeds share none."""
    return as_int64(seed * GOLDEN_GAMMA)


@entry
def play_plans(model: Model, root: Span[u8], plans: Span[u8], codes: Span[u8], seed: int, results: Span[i64]) -> None:
    """Fill `results`, which is [3, plans] as in `PlanResults`. There is at least one plan."""
    count = len(results) // 3
    length = len(plans) // count
    for plan in range(count):
        load(model, root)
        reseed(model, wrapping_add(seed, plan))
        played, status = 0, model.state.status
        while played < length and status == RUNNING:
            status = advance(model, codes[plans[plan * length + played]])
            played += 1
        results[plan], results[count + plan], results[2 * count + plan] = model.state.score, played, outcome(model)
