from collections import deque
from random import Random

from fieldcraft.net.events import FIRST_SPARE_ENTRY, dequeue, enqueue, is_empty


def test_queues_keep_their_order_and_give_their_blocks_back(testbed):
    net, random = testbed("server", 2).net, Random(0)
    queues = {queue: deque() for queue in (3000, 3001, 3002)}  # beyond the first rounds' timers
    for packet in range(1, 20_000):
        queue = random.choice(list(queues))
        if len(queues[queue]) < 100 and random.random() < (0.7 if packet // 1000 % 2 else 0.3):
            enqueue(net, queue, packet)
            queues[queue].append(packet)
        elif queues[queue]:
            assert dequeue(net, queue) == queues[queue].popleft()
        assert is_empty(net, queue) == (not queues[queue])
    assert FIRST_SPARE_ENTRY < net.clock[0].entries_used < FIRST_SPARE_ENTRY + 400
