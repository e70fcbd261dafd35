"""Student's t distribution. Importing SciPy's takes as long as playing a whole comparison."""

import math
from functools import lru_cache
from itertools import count
from statistics import NormalDist

_TOLERANCE = 1e-14  # relative, at which an iteration ends
_NEWTON_TOLERANCE = 1e-9  # the relative size of a last step, whose own error is about its square


def two_sided_tail(t: float, dof: float) -> float:
    """The probability of a value further from zero than `t`, with `dof` degrees of freedom."""
    squared = t * t
    if squared in (0, math.inf):
        return float(squared == 0)
    # It is the regularized incomplete beta function I(x; dof / 2, 1 / 2).
    x = dof / (dof + squared)
    factor = abs(t) * _density(t, dof)  # x^a (1 - x)^b / B(a, b)
    if x < (dof + 2) / (dof + 5):
        return factor * _beta_fraction(x, dof / 2, 0.5) / (dof / 2)
    return 1 - factor * _beta_fraction(squared / (dof + squared), 0.5, dof / 2) / 0.5


@lru_cache(maxsize=1024)
def two_sided_quantile(confidence: float, dof: float) -> float:
    """The t for which a share `confidence` of the distribution lies between -t and t."""
    t = NormalDist().inv_cdf(
        (1 + confidence) / 2
    )  # too low, and the tail is convex: Newton's steps only rise
    while True:
        step = (two_sided_tail(t, dof) - (1 - confidence)) / (2 * _density(t, dof))
        t += step
        if not step > _NEWTON_TOLERANCE * t:
            return t


def _density(t: float, dof: float) -> float:
    scale = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2)
    return math.exp(scale - (dof + 1) / 2 * math.log1p(t * t / dof)) / math.sqrt(dof * math.pi)


def _beta_fraction(x: float, a: float, b: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, numerators, denominators = 1.0, 1.0, 0.0  # the last two are ratios of successive ones
    for term in count(1):
        m = term // 2
        rise = -(a + m) * (a + b + m) if term % 2 else m * (b - m)
        coefficient = rise * x / ((a + term - 1) * (a + term))
        numerators = 1 + coefficient / numerators
        denominators = 1 / (1 + coefficient * denominators)
        value *= numerators * denominators
        if term % 2 and not abs(numerators * denominators - 1) > _TOLERANCE:
            break
    return 1 / value
