import math

import pytest
from scipy import stats

from fieldcraft.lab.stats.student_t import two_sided_quantile, two_sided_tail

DEGREES = [1, 1.5, 2, 3, 7.3, 39, 199, 10_000, 50_000_000]


def tolerance(dof):
    """The logarithms of two large gamma functions cancel."""
    return max(1e-11, dof * 1e-14)


@pytest.mark.parametrize("dof", DEGREES)
def test_the_tail_is_scipys(dof):
    for t in (0, 1e-3, -0.5, 1, 1.7, 1.75, 2, -4, 12, 30, 1e6, math.inf):
        assert two_sided_tail(t, dof) == pytest.approx(2 * stats.t.sf(abs(t), dof), tolerance(dof), 1e-300)


@pytest.mark.parametrize("dof", DEGREES)
def test_the_quantile_is_scipys(dof):
    for confidence in (0.5, 0.8, 0.95, 0.9999):
        expected = stats.t.isf((1 - confidence) / 2, dof)
        assert two_sided_quantile(confidence, dof) == pytest.approx(expected, max(tolerance(dof), 1e-9))
