"""Lists of `Sprite` tuples, made quickly. Most sprites are as they were when last listed, so their tuples are kept."""

from collections.abc import Sequence

import numpy as np

from .kernels import Span, Struct, array_of, entry, i64, inline
from .kernels.rng import scramble
from .model import EVERYTHING, NO_HIDDEN, Model, Seen, look
from .state import CATEGORIES, Sprite, as_sprites

_DISTANCE_BITS = 60  # of a sort key, below the category
_FARTHEST = 2**29  # in pixels, so that a squared distance fits them


class SpriteSlots(Struct):
    """A hash table by sprite id. Its size is a power of two, and at least twice the length of a listing."""

    known: Span[Seen]  # [slots] what each slot's tuple says
    stamps: Span[i64]  # [slots] the last listing that used the slot, or 0
    stamp: i64
    listed: Span[i64]  # [slots] of the last listing: the slot of each sprite
    keys: Span[i64]  # [slots] and its category and distance, as one number
    stale: Span[i64]  # [slots] and the slots whose tuples must be made again
    ends: Span[i64]  # [categories] and where each category ends, once sorted

    def __init__(self, size: int) -> None:
        stamps, listed, keys, stale = np.zeros((4, size), np.int64)
        ends = np.zeros(len(CATEGORIES), np.int64)
        super().__init__(known=Seen.array(size), stamps=stamps, listed=listed, keys=keys, stale=stale, ends=ends)


class SpriteCache:
    """For one model, and so for one thread. It lists the state that is in the model."""

    def __init__(self, model: Model, type_names: Sequence[str]) -> None:
        self._model, self._type_names = model, type_names
        self._resize(0)

    def sprites(self) -> list[Sprite]:
        listed = self._list(EVERYTHING)
        return self._tuples.take(listed).tolist()

    def observe(self) -> dict[str, list[Sprite]]:
        listed = self._list(NO_HIDDEN)
        order = array_of(self._slots.keys)[: len(listed)].argsort(kind="stable")
        tuples, ends = self._tuples.take(listed.take(order)), array_of(self._slots.ends).tolist()
        return {
            name: tuples[start:end].tolist() for name, start, end in zip(CATEGORIES, [0, *ends], ends, strict=False)
        }

    def _list(self, leave_out: int) -> np.ndarray:
        count, stale_count = assign_slots.native(self._slots.address, self._model.address, leave_out)
        if stale_count < 0:
            self._resize(count)
            return self._list(leave_out)
        stale = array_of(self._slots.stale)[:stale_count]
        made = as_sprites(array_of(self._slots.known).take(stale), self._type_names)
        self._tuples[stale] = np.fromiter(made, object, stale_count)
        return array_of(self._slots.listed)[:count]

    def _resize(self, sprites: int) -> None:
        size = 1 << (4 * sprites).bit_length()
        self._slots, self._tuples = SpriteSlots(size), np.empty(size, object)


@entry
def assign_slots(slots: SpriteSlots, model: Model, leave_out: int) -> tuple[int, int]:
    """Returns the number of sprites, and the number of stale slots, which is −1 if the table is too small."""
    sprites, mask, stale = look(model, leave_out), len(slots.known) - 1, 0
    if 2 * len(sprites) > len(slots.known):
        return len(sprites), -1
    slots.stamp += 1
    for category in range(len(slots.ends)):
        slots.ends[category] = 0
    for index in range(len(sprites)):
        sprite = sprites[index]
        slot = scramble(sprite.id) & mask
        while slots.stamps[slot] == slots.stamp:
            slot = (slot + 1) & mask
        if slots.stamps[slot] == 0 or not _lists_alike(slots.known[slot], sprite):
            slots.known[slot], slots.stale[stale] = sprite, slot
            stale += 1
        slots.stamps[slot], slots.listed[index], slots.keys[index] = slots.stamp, slot, _sort_key(model, sprite)
        slots.ends[sprite.category] += 1
    for category in range(1, len(slots.ends)):
        slots.ends[category] += slots.ends[category - 1]
    return len(sprites), stale


@inline
def _lists_alike(a: Seen, b: Seen) -> bool:
    same_box = a.x == b.x and a.y == b.y and a.width == b.width and a.height == b.height
    return same_box and a.id == b.id and a.type == b.type and a.category == b.category


@inline
def _sort_key(model: Model, sprite: Seen) -> int:
    dx = min(abs(sprite.x - model.state.avatar_x), _FARTHEST)
    dy = min(abs(sprite.y - model.state.avatar_y), _FARTHEST)
    return sprite.category << _DISTANCE_BITS | dx * dx + dy * dy
