"""The states of tree nodes that chance has no part in, kept so that a play-out need not simulate its way to them.

If no random number can have mattered on the way to a node, every play-out finds the same state there, but for its
own seed. A play-out that starts from that state, reseeded, is therefore the very one that would have started from the
root. Most ticks of a long search lie in the tree, so this makes a deterministic game's search several times as fast.
"""

import numpy as np

from ...engine.kernels import Const, Span, Struct, apart, flag, i32, i64, inline, part, view_like
from ...engine.model import Model, load, reseed, save
from ...engine.pages import untouched_zeros

KEPT_BYTES = 32_000_000  # for each thread
MAX_KEPT = 2**15 - 1
STATES_PER_VISIT = 1024  # for every this many that are kept, a node needs one more visit
NOT_TRIED, NOT_KEPT = 0, -1  # in place of a kept state's number
WORD_BYTES = 8


class KeptState(Struct):
    end: i32  # in `words`; it begins where the one before it ends
    cell: i32  # of the avatar, for the trails


class KeptStates(Struct):
    words: Span[i64]
    states: Span[KeptState]  # the first is empty
    count: i64
    ignores_draws: Const[flag]  # whether the game is known to be deterministic

    def __init__(self, has_room: bool, ignores_draws: bool = False) -> None:
        words = untouched_zeros(KEPT_BYTES // WORD_BYTES * has_room, np.int64)
        super().__init__(words=words, states=KeptState.array(1 + MAX_KEPT * has_room), ignores_draws=ignores_draws)


@inline
def is_worth_keeping(kept: KeptStates, visits: int) -> bool:
    """Once the kept states outgrow the processor's caches, copying one costs as much as a few cheap ticks."""
    return visits * STATES_PER_VISIT > kept.count


@inline
def _is_current(model: Model, saved: Span[i64]) -> bool:
    current, differences = view_like(model.memory, saved), 0
    for index in range(len(saved)):
        differences |= saved[index] ^ current[index]
    return differences == 0


@apart
def keep(kept: KeptStates, model: Model, seed: int, cell: int) -> int:
    """Keep the model's state, and return its number. It is NOT_KEPT if there is no room, or if the play-out has drawn
    a random number, which shows in that its own `seed` does not leave the state as it is."""
    start, length = kept.states[kept.count].end, model.state.size // WORD_BYTES
    if kept.count + 1 == len(kept.states) or start + length > len(kept.words):
        return NOT_KEPT
    words = part(kept.words, start, length)
    saved = save(model, view_like(words, model.memory))
    reseed(model, seed)
    if not kept.ignores_draws and not _is_current(model, words):
        load(model, saved)
        return NOT_KEPT
    kept.count += 1
    kept.states[kept.count].end, kept.states[kept.count].cell = start + length, cell
    return kept.count


@inline
def state_at(kept: KeptStates, number: int) -> Span[i64]:
    start = kept.states[number - 1].end
    return part(kept.words, start, kept.states[number].end - start)
