"""Hearing: which listeners hear which noises, round corners and through walls."""

import numpy as np
import scipy  # which loads its slow parts on first use

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.tactical.tactical_map import TacticalMap


def loudest_noises(
    tactical_map: TacticalMap, listeners: Floats, places: Floats, reaches: Floats, through_walls: float
) -> tuple[Ints, Ints]:
    """The listeners that hear any noise, and for each the noise that has most of its reach left.

    A sound takes the shortest of three ways: along a line of sight; along the floor, as an agent would walk;
    or straight through walls, which counts as its length divided by `through_walls`.
    """
    within_reach = scipy.spatial.KDTree(listeners).query_ball_point(places, reaches)
    noise = np.repeat(np.arange(len(places)), [len(rows) for rows in within_reach])
    listener = np.array([row for rows in within_reach for row in rows], np.int64)
    starts, ends = places[noise], listeners[listener]
    distance = norm(ends - starts)
    if through_walls < 1 and (is_hidden := ~tactical_map.sees(starts, ends)).any():
        muffled = distance[is_hidden] / through_walls if through_walls > 0 else np.inf
        distance[is_hidden] = np.minimum(tactical_map.walk(starts[is_hidden], ends[is_hidden]), muffled)
    loudness = reaches[noise] - distance
    audible = np.argsort(-loudness, kind="stable")[: np.count_nonzero(loudness >= 0)]
    hearers, loudest = np.unique(listener[audible], return_index=True)
    return hearers, noise[audible[loudest]]
