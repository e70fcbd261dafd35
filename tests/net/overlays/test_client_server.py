import pytest


def test_a_batch_is_split_at_1200_bytes(testbed):
    bed = testbed("server", 41).place([(index / 50, 0) for index in range(41)])
    bed.run(1)
    metrics = bed.run(2)
    assert metrics["bytes_down"] == 5 * (2 * (28 + 8) + 40 * (8 + 32))
    assert metrics["server_bytes_up"] == 41 * metrics["bytes_down"]
    assert metrics["recall"] == 1


@pytest.mark.parametrize("limit", [{"downlink": 10}, {"server_bandwidth": 210}])
def test_a_batch_is_cut_to_the_budget_nearest_first(testbed, limit):
    bed = testbed("server", 21, **limit).place([(index / 50, 0) for index in range(21)])
    bed.run(2)
    assert bed.known(0) == {1, 2, 3, 4}  # 225 bytes a round hold a header and four states
    assert bed.network.metrics()["dropped_uplink"] == bed.network.metrics()["dropped_downlink"] == 0


def test_a_leaver_is_gone_at_once(testbed):
    bed = testbed("server", 2).place([(-0.3, 0), (0.3, 0)])
    bed.run(1)
    assert bed.known(0) == {1}
    bed.players["present"][1] = False
    bed.run(0.3)
    assert bed.known(0) == set()


@pytest.mark.parametrize("seed", range(4))
def test_an_update_waits_half_a_round_at_each_end_whatever_the_seed(testbed, seed):
    bed = testbed("server", 200, seed=seed)
    bed.run(1)
    assert bed.run(1)["update_age"] == pytest.approx(200, abs=15)
