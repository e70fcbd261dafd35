import pytest

import fieldcraft as fc
from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import ThreadExecutor
from fieldcraft.lab.tuning.evaluation import Evaluator, Training, race


def anglers(*limits):
    return [fc.compile_bot(fc.load_bot("angler").source.replace("360", str(least))) for least in limits]


@pytest.fixture
def training(fishing):
    arena = ArenaSpec(fishing, None, fishing.settings())
    return Training(Evaluator(ThreadExecutor(1)), [arena], anglers(450), pairs_left=500, key=0)


def test_the_best_bots_come_first_and_the_hopeless_play_least(training, fishing):
    bots = anglers(900, 0, 420, 700, 300, 1000, 800, 600)
    assert [candidate.index for candidate in race(training, bots, 160, places=2)] == [4, 2]
    assert len(fishing.seeds) == 2 * 160
    assert len(set(fishing.seeds)) == 10 + 20


def test_bots_that_play_alike_take_one_place(training):
    assert [candidate.index for candidate in race(training, anglers(300, 300, 400, 900), 40, places=2)] == [
        0,
        2,
    ]


def test_a_seeded_bot_passes_the_first_round_only(training):
    bots = anglers(1000, 300, 350, 400)
    assert [candidate.index for candidate in race(training, bots, 40, places=2, seeded=1)] == [1, 0]
    assert [candidate.index for candidate in race(training, bots, 40, seeded=1)] == [1]
