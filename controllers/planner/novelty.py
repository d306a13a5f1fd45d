"""How new a state is to a search: a count-based form of the novelty of Lipovetzky and Geffner (2012).

A state is seen in two parts. Its *layout* is where the sprites are that only the avatar disturbs; a new layout ranks
by how often the rarest of its (type, cell) facts was seen. The avatar's *pose* is its type, position and facing,
and ranks by how often it was seen in that layout. Both are counted apart for each *partition*: each combination of
score, resources and type of the avatar.
"""

import math

import numpy as np

from ...engine.kernels import Span, Struct, clear, flag, i32, i64, inline, kernel, shift_right, wrapping_add
from ...engine.kernels.rng import mix, scramble
from ...engine.model import AVATAR, FROM_AVATAR, NO_HIDDEN, NO_PERMANENT, Model, Seen, look, take_stock
from ...engine.pages import untouched_zeros
from ...learners.mapping.cells import avatar_cell, cell_at
from . import tuning

WAYS = 4  # slots in which a key may lie
COUNT_BITS, GENERATION_BITS = 16, 10
COUNT_MASK, GENERATION_MASK = (1 << COUNT_BITS) - 1, (1 << GENERATION_BITS) - 1 << COUNT_BITS


class CountTable(Struct):
    """Counts by key in a fixed space. It forgets some when crowded, and all at once when its generation changes."""

    slots: Span[i64]  # the top of a key's hash, a generation and a count
    mask: i64  # one less than the number of slots in use, which is a power of two
    generation: i64

    def __init__(self, slots: int) -> None:
        super().__init__(slots=untouched_zeros(slots, np.int64))


class Novelty(Struct):
    counts: CountTable
    self_moving: Span[flag]  # [types] those left out of the layout
    any_self_moving: flag
    population: Span[i32]  # [types] at the search's start
    start_cells: Span[i64]  # [cells] a bit for each numerous type that began here
    by_type_counts: flag  # whether the number of sprites of each type is part of the partition

    layout: i64  # these describe the state that `describe_state` last saw
    partition: i64
    shots: i64  # a hash of what the avatar has made; 0 if nothing
    motion: i64  # a hash of where the self-moving sprites are

    def __init__(self, counts: CountTable, self_moving: Span[flag], cells: int) -> None:
        super().__init__(counts=counts, self_moving=self_moving)
        self.set(population=np.zeros(len(self_moving), np.int32), start_cells=np.zeros(cells, np.int64))


@kernel
def count(table: CountTable, key: int) -> int:
    """Count `key`, and return how often it was counted before."""
    hashed = mix(key, table.generation)
    generation = table.generation << COUNT_BITS & GENERATION_MASK
    label = hashed & ~(COUNT_MASK | GENERATION_MASK) | generation
    first = hashed & table.mask & -WAYS
    free = first + shift_right(hashed, 62)
    for slot in range(first, first + WAYS):
        held = table.slots[slot]
        if held & ~COUNT_MASK == label:
            table.slots[slot] = held + (held & COUNT_MASK < COUNT_MASK)
            return held & COUNT_MASK
        if held & GENERATION_MASK != generation or held == 0:
            free = slot
            break
    table.slots[free] = label | 1
    return 0


@inline
def signed_log(gain: float) -> float:
    return math.copysign(math.log2(1.0 + abs(gain)), gain)


@kernel
def note_start(novelty: Novelty, model: Model) -> None:
    clear(novelty.population)
    clear(novelty.start_cells)
    novelty.any_self_moving = False
    for kind in range(len(novelty.self_moving)):
        novelty.any_self_moving |= novelty.self_moving[kind]
    sprites = look(model, NO_HIDDEN | NO_PERMANENT)
    for index in range(len(sprites)):
        novelty.population[sprites[index].type] += 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        if novelty.population[sprite.type] > tuning.NUMEROUS:
            novelty.start_cells[cell_at(model, sprite.x, sprite.y)] |= 1 << (sprite.type & 63)


@kernel
def describe_state(novelty: Novelty, model: Model, sprites: Span[Seen]) -> None:
    """Describe the model's state, given its observable sprites."""
    layout = type_counts = shots = motion = 0
    for index in range(len(sprites)):
        sprite = sprites[index]
        fact = scramble((sprite.type << 44) + (sprite.x << 22) + sprite.y + 1)
        if sprite.category == FROM_AVATAR:
            shots = wrapping_add(shots, fact)
        elif sprite.category != AVATAR and novelty.self_moving[sprite.type]:
            motion = wrapping_add(motion, fact)
        elif sprite.category != AVATAR:
            layout = wrapping_add(layout, fact)
            type_counts += 1 << (sprite.type * 7 % 48)
    partition = mix(mix(model.state.score, model.state.avatar_type), type_counts if novelty.by_type_counts else 0)
    resources = take_stock(model)
    for kind in range(len(resources)):
        if resources[kind]:
            partition = mix(partition, kind << 32 ^ resources[kind])
    novelty.layout, novelty.partition, novelty.shots, novelty.motion = layout, partition, shots, motion


@kernel
def rank(novelty: Novelty, model: Model, sprites: Span[Seen]) -> int:
    """Count the facts of a layout that the avatar has just brought about, and return the count of the rarest."""
    least = count(novelty.counts, novelty.partition ^ avatar_cell(model))
    for index in range(len(sprites)):
        sprite = sprites[index]
        if sprite.category not in (AVATAR, FROM_AVATAR) and not novelty.self_moving[sprite.type]:
            cell = cell_at(model, sprite.x, sprite.y)
            if not novelty.start_cells[cell] >> (sprite.type & 63) & 1:
                least = min(least, count(novelty.counts, novelty.partition ^ (sprite.type + 1 << 32 | cell)))
    return least
