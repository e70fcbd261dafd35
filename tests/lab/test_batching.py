from types import SimpleNamespace

import pytest

from fieldcraft.lab.batching import in_batches


@pytest.mark.parametrize(("seconds_each", "size"), [(1 / 1024, 128), (1 / 32, 4), (60, 1)])
def test_batches_grow_to_suit_the_matches_and_results_keep_their_order(seconds_each, size):
    sizes = []

    def submit(batch):
        sizes.append(len(batch))
        return lambda: [SimpleNamespace(task=task, sim_seconds=seconds_each) for task in batch]

    results = in_batches(range(3000), submit, workers=lambda: 2, seconds=1 / 8)
    assert [result.task for result in results] == list(range(3000))
    assert (sizes[0], max(sizes)) == (1, size)
