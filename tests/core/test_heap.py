import numpy as np

from fieldcraft.core.heap import new_heap, pop, push


def test_items_leave_in_the_order_of_their_last_keys():
    random = np.random.default_rng(0)
    heap, size, keys = new_heap(200), 0, np.full(200, 1.0)
    for item in random.integers(200, size=600):
        keys[item] *= random.random()
        size = push(heap, size, item, keys[item])
    order = []
    while size:
        item, size = pop(heap, size)
        order.append(item)
    assert order == [item for item in np.argsort(keys) if keys[item] < 1]
