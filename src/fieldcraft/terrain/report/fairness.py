"""Whether the sides have equally far to go.

A fair level need not put each objective in the middle: each side may have a flag at home. So for each kind of
objective, the sides' distances to their nearest are compared, then those to their second nearest, and so on.
"""

import math
from dataclasses import dataclass

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.terrain.report.places import Places

MAX_FAIR_LEAD = 0.05  # a convention: the largest `Fairness.lead` that is called fair


@dataclass(frozen=True)
class Walk:
    """A side's way to an objective, from the nearest of its spawns."""

    side: str
    objective: str
    distance: float  # infinite if there is no path


@dataclass(frozen=True)
class Fairness:
    """The comparison in which the sides differ most."""

    shorter: Walk
    longer: Walk
    kind: str  # of both objectives
    rank: int  # 1 if each is its side's nearest of that kind, 2 if the second nearest, and so on
    lead: float  # from 0 to 1: the difference, as a share of the longer walk or, if more, of the mean walk

    @property
    def is_fair(self) -> bool:
        return self.lead <= MAX_FAIR_LEAD


def side_distances(places: Places, distances: Floats) -> Floats:
    """From `distances` as [spawn, objective], the distance from each side's nearest spawn."""
    rows = [distances[spawns].min(axis=0) for spawns in places.sides.values()]
    return np.reshape(rows, (len(rows), distances.shape[1]))


def judge_fairness(places: Places, distances: Floats) -> Fairness | None:
    """None unless there are two sides or more, and an objective that at least one of them can reach."""
    sides, objectives = list(places.sides), places.of("objective")
    by_side = side_distances(places, distances)
    if len(sides) < 2:
        return None
    comparisons = []
    for kind in dict.fromkeys(objective.kind for objective in objectives):
        chosen = np.flatnonzero([objective.kind == kind for objective in objectives])
        order = chosen[np.argsort(by_side[:, chosen], axis=1, kind="stable")]
        ranked = np.take_along_axis(by_side, order, axis=1)
        if not np.isfinite(ranked).any():
            continue
        mean = float(ranked[np.isfinite(ranked)].mean())  # so that a step more to a flag at home is no lead
        for rank in np.flatnonzero(np.isfinite(ranked).any(axis=0)).tolist():
            by_distance = np.argsort(ranked[:, rank], kind="stable")
            shorter, longer = (
                Walk(sides[side], objectives[order[side, rank]].name, float(ranked[side, rank]))
                for side in by_distance[[0, -1]]
            )
            difference = longer.distance - shorter.distance
            lead = 1.0 if difference == math.inf else difference / (max(longer.distance, mean) or 1.0)
            comparisons.append(Fairness(shorter, longer, kind, rank + 1, lead))
    return max(comparisons, key=lambda comparison: round(comparison.lead, 6), default=None)
