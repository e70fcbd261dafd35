import pytest

from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import ThreadExecutor
from fieldcraft.lab.tuning.evaluation import Evaluator, Training


@pytest.fixture(scope="session")
def training():
    """Makes a `Training` on one map."""

    def training(game, opponents, pairs, level=None, **settings):
        arena = ArenaSpec(game, level, game.settings(**settings))
        return Training(Evaluator(ThreadExecutor(1)), [arena], opponents, pairs, key=0)

    return training
