"""A binary min-heap of small integers, whose keys can be lowered in place."""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints

ABSENT = -1


class Heap(NamedTuple):
    """The caller keeps the size, so that it can live in a register."""

    items: Ints
    keys: Floats  # beside `items`
    places: Ints  # where in `items` each integer is, or ABSENT


def new_heap(capacity: int) -> Heap:
    """An empty heap for the integers below `capacity`."""
    return Heap(np.empty(capacity, np.int64), np.empty(capacity), np.full(capacity, ABSENT, np.int64))


@kernel
def _put(heap: Heap, place: int, item: int, key: float) -> None:
    heap.items[place] = item
    heap.keys[place] = key
    heap.places[item] = place


@kernel
def push(heap: Heap, size: int, item: int, key: float) -> int:
    """Add `item`, or lower its key. Returns the new size."""
    place = heap.places[item]
    if place == ABSENT:
        place = size
        size += 1
    while place > 0:
        parent = (place - 1) >> 1
        if heap.keys[parent] <= key:
            break
        _put(heap, place, heap.items[parent], heap.keys[parent])
        place = parent
    _put(heap, place, item, key)
    return size


@kernel
def pop(heap: Heap, size: int) -> tuple[int, int]:
    """Remove the item with the least key. Returns it and the new size."""
    least = heap.items[0]
    size -= 1
    item, key = heap.items[size], heap.keys[size]
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += int(heap.keys[child + 1] < heap.keys[child])
        if key <= heap.keys[child]:
            break
        _put(heap, place, heap.items[child], heap.keys[child])
        place = child
    _put(heap, place, item, key)
    heap.places[least] = ABSENT
    return least, size
