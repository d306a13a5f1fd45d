"""Depth-first search over every line of play on one fork, which can prove that none survives or that none wins.

The planner's searches cannot prove that: they take states that look alike for duplicates, though cooldowns and hidden
sprites may differ. Here two states are duplicates only if all their bytes agree, the random generator's apart. The
search also notes whether any tick drew a random number. If none did, its result holds whatever the seed.
"""

import numpy as np

from ...controllers.planner.novelty import CountTable, count
from ...engine import Game
from ...engine.actions import NIL
from ...engine.kernels import Span, Struct, entry, flag, i32, i64, kernel, part, u8, view_like, wrapping_add
from ...engine.kernels.rng import mix, scramble
from ...engine.model import LOSS, RUNNING, WIN, Model, advance, load, reseed, save

FOUND, EXHAUSTED, GAVE_UP = range(3)
ANY_WIN = -1  # in place of a tick to survive until

MAX_LEVELS = 1 << 17
STACK_BYTES = 128 << 20  # pages that a search does not reach are never touched
MAX_SLOTS = 1 << 22  # in the table of states that were seen


class SearchLevel(Struct):
    start: i64  # of its state in the stack
    size: i32
    tried: i32  # of its moves
    action: u8  # the one that is being tried


class ExhaustiveSearch(Struct):
    model: Model
    actions: Span[u8]  # every move that the player may ever have, NIL first
    levels: Span[SearchLevel]
    stack: Span[u8]
    seen: CountTable
    interrupted: flag

    until: i32  # the tick to be alive at, or ANY_WIN. A win always ends the search.
    ignores_clock: flag  # whether states of different ticks can be duplicates
    tick_limit: i64

    ticks: i64  # the results: how many were simulated,
    depth: i32  # the length of the line that was found,
    chance: flag  # and whether any drew a random number

    def __init__(self, game: Game) -> None:
        others = {game.codes[action] for action in (*game.actions, *game.controls.values())} - {NIL}
        super().__init__(model=game.new_model(), actions=np.array([NIL, *sorted(others)], np.uint8))
        self.set(levels=SearchLevel.array(MAX_LEVELS), stack=np.zeros(STACK_BYTES, np.uint8))
        self.seen = CountTable(MAX_SLOTS)


@entry
def search_lines(search: ExhaustiveSearch, root: Span[u8], first: int, seed: int) -> int:
    """Try the lines from `root` that begin with the move `first`. Each tick is reseeded with `seed` plus its number."""
    model, state = search.model, search.model.state
    search.seen.generation += 1
    search.ticks, search.chance = 0, False
    search.levels[0].start = search.levels[0].size = search.levels[0].tried = 0
    depth = 0
    while depth >= 0:
        level = search.levels[depth]
        if level.tried == (len(search.actions) if depth else 1):
            depth -= 1
            continue
        level.action = search.actions[level.tried] if depth else first
        level.tried += 1
        load(model, part(search.stack, level.start, level.size) if depth else root)
        tick_seed, top = seed + state.tick, level.start + level.size
        reseed(model, tick_seed)
        status = advance(model, level.action)
        search.ticks += 1
        is_full = top + state.size > len(search.stack) or depth + 1 == len(search.levels)
        if is_full or search.ticks > search.tick_limit or search.interrupted:
            return GAVE_UP
        key = _store(search, top, tick_seed)
        if search.until != ANY_WIN and status == RUNNING and not state.avatar_alive:
            status = LOSS
        if status == WIN or (status == RUNNING and search.until != ANY_WIN and state.tick >= search.until):
            search.depth = depth + 1
            return FOUND
        if status == RUNNING and not count(search.seen, key):
            depth += 1
            search.levels[depth].start, search.levels[depth].size, search.levels[depth].tried = top, state.size, 0
    return EXHAUSTED


@kernel
def _store(search: ExhaustiveSearch, start: int, tick_seed: int) -> int:
    """Put the model's state on the stack with its generator as it was before the tick, and return its hash."""
    as_played = 0
    if search.ignores_clock:
        search.model.state.tick = 1  # not 0, in which rules may differ
    if not search.chance:
        as_played = _save_and_hash(search, start)
    reseed(search.model, tick_seed)
    key = _save_and_hash(search, start)
    search.chance |= key != as_played
    return key


@kernel
def _save_and_hash(search: ExhaustiveSearch, start: int) -> int:
    saved = save(search.model, part(search.stack, start, search.model.state.size))
    words = view_like(saved, search.seen.slots)
    digest = 0
    for index in range(len(words)):
        digest = wrapping_add(digest, mix(scramble(index + 1), words[index]))
    return digest
