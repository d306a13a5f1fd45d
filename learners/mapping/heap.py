"""A binary heap of whole numbers, smallest first. Callers pack a priority above an index."""

import numpy as np

from ...engine.kernels import Span, Struct, i64, kernel
from ...engine.pages import untouched_zeros


class Heap(Struct):
    items: Span[i64]
    count: i64

    def __init__(self, capacity: int) -> None:
        super().__init__(items=untouched_zeros(capacity, np.int64))


@kernel
def push(heap: Heap, item: int) -> None:
    """Add `item`, unless the heap is full."""
    items, place = heap.items, heap.count
    if place == len(items):
        return
    heap.count += 1
    while place > 0 and items[(place - 1) >> 1] > item:
        items[place] = items[(place - 1) >> 1]
        place = (place - 1) >> 1
    items[place] = item


@kernel
def pop(heap: Heap) -> int:
    items = heap.items
    heap.count -= 1
    smallest, last = items[0], items[heap.count]
    place, child = 0, 1
    while child < heap.count:
        child += items[child + 1] < items[child]
        if items[child] >= last:
            break
        items[place] = items[child]
        place, child = child, 2 * child + 1
    items[place] = last
    return smallest
