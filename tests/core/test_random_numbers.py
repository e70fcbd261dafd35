from types import SimpleNamespace

import numpy as np
from scipy import stats

from fieldcraft.core.random_numbers import derive_key, random_index, split_key, uniform


def draws(key, count=5000):
    stream = SimpleNamespace(key=key, draws=0)
    return np.array([uniform(stream) for _ in range(count)])


def test_a_stream_is_uniform_and_has_no_memory():
    values = draws(derive_key("test"))
    assert stats.kstest(values, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(values[:-1], values[1:])[0, 1]) < 0.05


def test_neighbouring_bots_draw_unrelated_numbers():
    one, other = (draws(split_key(derive_key("test"), index)) for index in (0, 1))
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.05


def test_the_first_draws_of_consecutive_seeds_are_uniform():
    firsts = [draws(split_key(derive_key("ctf", seed), 0), 1)[0] for seed in range(3000)]
    assert stats.kstest(firsts, "uniform").pvalue > 0.001


def test_pick_reaches_every_choice_and_no_other():
    stream = SimpleNamespace(key=1, draws=0)
    assert {random_index(stream, 3) for _ in range(100)} == {0, 1, 2}
