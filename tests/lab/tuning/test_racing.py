import pytest

import fieldcraft as fc
from fieldcraft.lab.tuning.racing import race
from fieldcraft.lab.tuning.trials import Practice, Referee


def anglers(*limits):
    return [fc.compile_bot(fc.load_bot("angler").source.replace("360", str(least))) for least in limits]


@pytest.fixture
def practice(fishing):
    return Practice(Referee(0, 1, None), [fishing], anglers(450), budget=1000, key=0)


def test_the_best_bots_come_first_and_the_hopeless_play_least(practice, fishing):
    bots = anglers(900, 0, 420, 700, 300, 1000, 800, 600)
    assert [runner.index for runner in race(practice, bots, 160, places=2)] == [4, 2]
    assert len(fishing.seeds) == 2 * 160
    assert len(set(fishing.seeds)) == 10 + 20


def test_bots_that_play_alike_take_one_place(practice):
    assert [runner.index for runner in race(practice, anglers(300, 300, 400, 900), 40, places=2)] == [0, 2]


def test_a_seeded_bot_passes_the_first_round_only(practice):
    bots = anglers(1000, 300, 350, 400)
    assert [runner.index for runner in race(practice, bots, 40, places=2, seeded=1)] == [1, 0]
    assert [runner.index for runner in race(practice, bots, 40, seeded=1)] == [1]
