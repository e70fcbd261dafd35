"""Cover and ambush spots: places that are hidden, compared with the ground round them.

Candidates are spread over the floor and along its walls. The best are taken in turn, each ruling out the
others that it sees nearby, so that a pillar can have a spot on more than one side.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.terrain.floor import Floor
from fieldcraft.terrain.points import Point, as_tuples
from fieldcraft.terrain.space import Space
from fieldcraft.terrain.walls import Walls, directions, norm

_WALL_SAMPLES = 4000
# A spot's exposure is at most this share of that of the open ground near it. To have a view is to be seen.
_COVER, _AMBUSH = 0.55, 0.8
_OPEN_GROUND = 0.75  # the quantile of the exposure nearby that stands for open ground
_NEAREST = 64  # samples that stand for the ground round a spot
_BUSY = 0.5  # of the greatest traffic on the level
_WATCHED = 24  # busy places that a spot is tried against


@dataclass(frozen=True)
class Spot:
    position: Point
    exposure: float
    traffic: float  # the most that it overlooks on the busy routes near it, or 0


@dataclass(frozen=True)
class Survey:
    """What the search for spots needs to know of a terrain."""

    sight: Space
    floor: Floor
    samples: Floats  # points spread evenly over it
    reach: float  # how far "near" is
    standoff: float  # from a wall
    route: Floats  # points of the skeleton
    traffic: Floats  # at each


def find_spots(survey: Survey) -> tuple[tuple[Spot, ...], tuple[Spot, ...]]:
    """The cover and the ambush spots, best first."""
    points = np.vstack([_along_walls(survey.floor.walls, survey.standoff), survey.samples])
    points = points[survey.floor.clearance(points) >= 0.99 * survey.standoff]  # give or take rounding
    exposure = survey.sight.share_seen(points)

    contrast = exposure / _exposure_nearby(survey, points)
    hidden = contrast <= _AMBUSH
    points, exposure, contrast = points[hidden], exposure[hidden], contrast[hidden]
    overlooked = _overlooked(survey, points)

    def spots(merit: Floats) -> tuple[Spot, ...]:
        best = _thin(survey, points, merit)
        return tuple(map(Spot, as_tuples(points[best]), exposure[best].tolist(), overlooked[best].tolist()))

    return spots((1 - contrast) * (contrast <= _COVER)), spots((1 - contrast) * overlooked)


def _exposure_nearby(survey: Survey, points: Floats) -> Floats:
    """That of the open ground round each point, on its own piece of floor; NaN on a piece too small."""
    ground = survey.samples[: _count_for_reach(survey)]
    exposure, nearby = survey.sight.share_seen(ground), np.full(len(points), np.nan)
    pieces, ground_pieces = survey.floor.piece_at(points), survey.floor.piece_at(ground)
    for piece in np.intersect1d(pieces, ground_pieces):
        own, is_here = np.flatnonzero(ground_pieces == piece), pieces == piece
        _, nearest = KDTree(ground[own]).query(points[is_here], range(1, min(_NEAREST, len(own)) + 1))
        nearby[is_here] = np.quantile(exposure[own[nearest]], _OPEN_GROUND, axis=1)
    return nearby


def _count_for_reach(survey: Survey) -> int:
    """How many samples to keep, so that the nearest few span the ground near a spot."""
    spacing = KDTree(survey.samples).query(survey.samples, [min(_NEAREST, len(survey.samples))])[0]
    share = (np.median(spacing) / (2 * survey.reach)) ** 2
    return int(max(len(survey.samples) * share, _NEAREST))


def _along_walls(walls: Walls, standoff: float) -> Floats:
    lengths = norm(walls.vectors)
    ends = np.cumsum(lengths)
    places = np.linspace(0, ends[-1], _WALL_SAMPLES, endpoint=False) + ends[-1] / _WALL_SAMPLES / 2
    wall = np.searchsorted(ends, places)
    heading = directions(walls.vectors)[wall]
    offset = (places - ends[wall] + lengths[wall])[:, None]
    return np.asarray(walls.starts[wall] + heading * offset + heading[:, ::-1] * (-1, 1) * standoff)


def _overlooked(survey: Survey, points: Floats) -> Floats:
    busy = np.flatnonzero(survey.traffic >= _BUSY * survey.traffic.max())
    distance, nearest = KDTree(survey.route[busy]).query(points, range(1, min(_WATCHED, len(busy)) + 1))
    watched = busy[nearest]
    is_seen = survey.sight.are_clear(
        np.repeat(points, watched.shape[1], axis=0), survey.route[watched.ravel()]
    )
    is_watched = is_seen.reshape(watched.shape) & (distance <= 2 * survey.reach)
    return np.asarray((survey.traffic[watched] * is_watched).max(axis=1))


def _thin(survey: Survey, points: Floats, merit: Floats) -> Ints:
    tree, is_left, taken = KDTree(points), merit > 0, []
    for index in np.argsort(-merit, kind="stable").tolist():
        if is_left[index]:
            taken.append(index)
            rivals = np.array(tree.query_ball_point(points[index], survey.reach))
            is_close = norm(points[rivals] - points[index]) < survey.reach / 2
            is_seen = survey.sight.are_clear(np.broadcast_to(points[index], (len(rivals), 2)), points[rivals])
            is_left[rivals[is_seen | is_close]] = False
    return np.array(taken, np.int64)
