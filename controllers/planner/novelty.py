"""How new a state is to a search: count-based novelty, after the width of Lipovetzky and Geffner.

A state is seen in two parts. Its *layout* is where the sprites are that only the avatar disturbs; a new layout ranks
by how often the rarest of its (type, cell) facts was seen. Its *spot* is the avatar's pose within a layout, which is
new on a first visit and grows stale as the avatar waits or comes back. Both are counted apart for each *stage*: each
combination of score, resources and form of the avatar.
"""

from ...engine.kernels import Span, Struct, clear, flag, i32, i64, kernel, shift_right, wrapping_add
from ...engine.kernels.rng import mix, scramble
from ...engine.model import AVATAR, FROM_AVATAR, NO_HIDDEN, NO_PERMANENT, Model, Seen, look, take_stock
from .simulator import avatar_cell, cell_at

WAYS = 4  # slots in which a key may lie
COUNT_BITS, ERA_BITS = 16, 10
COUNT_MASK, ERA_MASK = (1 << COUNT_BITS) - 1, (1 << ERA_BITS) - 1 << COUNT_BITS
MANY = 24  # of a type with more sprites than this, those that lie where they began are not worth counting


class Tally(Struct):
    """Counts by key in a fixed space. It forgets some when crowded, and all at once when its era changes."""

    slots: Span[i64]  # the top of a key's hash, an era and a count
    mask: i64  # one less than the number of slots in use, which is a power of two
    era: i64


class Novelty(Struct):
    counts: Tally
    restless: Span[flag]  # [types] those left out of the layout
    any_restless: flag
    population: Span[i32]  # [types] at the search's start
    scenery: Span[i64]  # [cells] a bit for each numerous type that began here
    by_census: flag  # whether the number of sprites of each type is part of the stage

    layout: i64  # these describe the state that `view` last saw
    stage: i64
    shots: i64  # a hash of what the avatar has made; 0 if nothing
    motion: i64  # a hash of where the restless sprites are


@kernel
def count(tally: Tally, key: int) -> int:
    """Count `key`, and return how often it was counted before."""
    hashed = mix(key, tally.era)
    era = tally.era << COUNT_BITS & ERA_MASK
    label = hashed & ~(COUNT_MASK | ERA_MASK) | era
    first = hashed & tally.mask & -WAYS
    free = first + shift_right(hashed, 62)
    for slot in range(first, first + WAYS):
        held = tally.slots[slot]
        if held & ~COUNT_MASK == label:
            tally.slots[slot] = held + (held & COUNT_MASK < COUNT_MASK)
            return held & COUNT_MASK
        if held & ERA_MASK != era or held == 0:
            free = slot
            break
    tally.slots[free] = label | 1
    return 0


@kernel
def note_start(novelty: Novelty, model: Model) -> None:
    clear(novelty.population)
    clear(novelty.scenery)
    novelty.any_restless = False
    for kind in range(len(novelty.restless)):
        novelty.any_restless |= novelty.restless[kind]
    sprites = look(model, NO_HIDDEN | NO_PERMANENT)
    for index in range(len(sprites)):
        novelty.population[sprites[index].type] += 1
    for index in range(len(sprites)):
        sprite = sprites[index]
        if novelty.population[sprite.type] > MANY:
            novelty.scenery[cell_at(model, sprite.x, sprite.y)] |= 1 << (sprite.type & 63)


@kernel
def view(novelty: Novelty, model: Model, sprites: Span[Seen]) -> None:
    """Describe the model's state, given its observable sprites."""
    layout = census = shots = motion = 0
    for index in range(len(sprites)):
        sprite = sprites[index]
        fact = scramble((sprite.type << 44) + (sprite.x << 22) + sprite.y + 1)
        if sprite.category == FROM_AVATAR:
            shots = wrapping_add(shots, fact)
        elif sprite.category != AVATAR and novelty.restless[sprite.type]:
            motion = wrapping_add(motion, fact)
        elif sprite.category != AVATAR:
            layout = wrapping_add(layout, fact)
            census += 1 << (sprite.type * 7 % 48)
    stage = mix(mix(model.state.score, model.state.avatar_type), census if novelty.by_census else 0)
    stock = take_stock(model)
    for kind in range(len(stock)):
        if stock[kind]:
            stage = mix(stage, kind << 32 ^ stock[kind])
    novelty.layout, novelty.stage, novelty.shots, novelty.motion = layout, stage, shots, motion


@kernel
def rank(novelty: Novelty, model: Model, sprites: Span[Seen]) -> int:
    """Count the facts of a layout that the avatar has just brought about, and return the count of the rarest."""
    least = count(novelty.counts, novelty.stage ^ avatar_cell(model))
    for index in range(len(sprites)):
        sprite = sprites[index]
        if sprite.category not in (AVATAR, FROM_AVATAR) and not novelty.restless[sprite.type]:
            cell = cell_at(model, sprite.x, sprite.y)
            if not novelty.scenery[cell] >> (sprite.type & 63) & 1:
                least = min(least, count(novelty.counts, novelty.stage ^ (sprite.type + 1 << 32 | cell)))
    return least
