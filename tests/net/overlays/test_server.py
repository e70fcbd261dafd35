import pytest


def test_a_batch_is_split_at_1200_bytes(world):
    game = world("server", 41).place([(index / 50, 0) for index in range(41)])
    game.run(1)
    figures = game.run(2)
    assert figures["bytes_down"] == 5 * (2 * (28 + 8) + 40 * (8 + 32))
    assert figures["server_bytes_up"] == 41 * figures["bytes_down"]
    assert figures["recall"] == 1


@pytest.mark.parametrize("limit", [{"downlink": 10}, {"server_bandwidth": 210}])
def test_a_batch_is_cut_to_the_budget_nearest_first(world, limit):
    game = world("server", 21, **limit).place([(index / 50, 0) for index in range(21)])
    game.run(2)
    assert game.known(0) == {1, 2, 3, 4}  # 225 bytes a round hold a header and four states
    assert game.network.metrics()["dropped_uplink"] == game.network.metrics()["dropped_downlink"] == 0


def test_a_leaver_is_gone_at_once(world):
    game = world("server", 2).place([(-0.3, 0), (0.3, 0)])
    game.run(1)
    assert game.known(0) == {1}
    game.players["present"][1] = False
    game.run(0.3)
    assert game.known(0) == set()


@pytest.mark.parametrize("seed", range(4))
def test_news_waits_half_a_round_at_each_end_whatever_the_seed(world, seed):
    game = world("server", 200, seed=seed)
    game.run(1)
    assert game.run(1)["update_age"] == pytest.approx(200, abs=15)
