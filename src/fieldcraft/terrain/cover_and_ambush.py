"""Cover and ambush spots: places that are less exposed than the ground round them.

Candidates are spread over the floor and along its walls. The best candidates are taken in turn, and each
rules out the nearby candidates that it can see, so a pillar can have a spot on more than one side.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.level import Level
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Point, Walls, as_tuples, directions, norm

_WALL_SAMPLES = 4000  # candidates spread along the walls
_MAX_COVER_RATIO = 0.55  # a cover spot's exposure, as a share of that of the open ground near it
_MAX_AMBUSH_RATIO = 0.8  # higher, since a spot with a view of a route can also be seen from it
_OPEN_GROUND = 0.75  # the quantile of the exposure nearby that stands for open ground
_NEARBY_SAMPLES = 64  # samples that stand for the ground round a spot
_BUSY = 0.5  # a route is busy if it has this share of the level's greatest traffic
_ROUTE_SAMPLES = 24  # the nearest busy skeleton vertices, to which a spot's line of sight is tested


@dataclass(frozen=True)
class Spot:
    """A place to take cover or to wait in ambush."""

    position: Point  # where to stand
    exposure: float  # the share of the floor from which the spot is seen
    traffic: float  # on the busiest nearby route in view; 0 if none has half the level's top traffic


@dataclass(frozen=True)
class SpotSearch:
    """The inputs of the search for spots."""

    sight: FreeSpace
    floor: Floor
    samples: Floats  # points spread evenly over the floor
    reach: float  # the distance that counts as "near"
    standoff: float  # the least distance from a spot to a wall
    route: Floats  # the vertices of the skeleton
    traffic: Floats  # at each of those vertices


def choose_spot_scales(level: Level, radius: float, widths: Floats) -> tuple[float, float]:
    """The reach and standoff of a search. Reach is the median of `widths`, within limits set by the area."""
    side = math.sqrt(level.floor.area)
    reach = max(float(np.clip(np.median(np.nan_to_num(widths)), side / 25, side / 6)), 4 * radius)
    return reach, max(1.05 * radius, min(reach / 12, (level.cell_size or math.inf) / 2))


def find_spots(search: SpotSearch) -> dict[str, tuple[Spot, ...]]:
    """The "cover" and the "ambush" spots, each best first."""
    points = np.vstack([_along_walls(search.floor.walls, search.standoff), search.samples])
    points = points[search.floor.clearance(points) >= 0.99 * search.standoff]  # give or take rounding
    exposure = search.sight.exposure(points)

    ratio = exposure / _exposure_nearby(search, points)
    hidden = ratio <= _MAX_AMBUSH_RATIO
    points, exposure, ratio = points[hidden], exposure[hidden], ratio[hidden]
    traffic = _traffic_in_view(search, points)

    def spots(score: Floats) -> tuple[Spot, ...]:
        best = _suppress_neighbours(search, points, score)
        return tuple(map(Spot, as_tuples(points[best]), exposure[best].tolist(), traffic[best].tolist()))

    return {"cover": spots((1 - ratio) * (ratio <= _MAX_COVER_RATIO)), "ambush": spots((1 - ratio) * traffic)}


def _exposure_nearby(search: SpotSearch, points: Floats) -> Floats:
    """The exposure of the open ground near each point, in its own component; NaN in a tiny component."""
    ground = search.samples[: _count_for_reach(search)]
    exposure = search.sight.exposure(ground)
    nearby = np.full(len(points), np.nan)
    components, ground_components = search.floor.component_at(points), search.floor.component_at(ground)
    for component in np.intersect1d(components, ground_components):
        own = np.flatnonzero(ground_components == component)
        is_here = components == component
        _, nearest = KDTree(ground[own]).query(points[is_here], range(1, min(_NEARBY_SAMPLES, len(own)) + 1))
        nearby[is_here] = np.quantile(exposure[own[nearest]], _OPEN_GROUND, axis=1)
    return nearby


def _count_for_reach(search: SpotSearch) -> int:
    """How many floor samples to use, so that a point's nearest _NEARBY_SAMPLES extend twice the reach."""
    spacing = KDTree(search.samples).query(search.samples, [min(_NEARBY_SAMPLES, len(search.samples))])[0]
    share = (np.median(spacing) / (2 * search.reach)) ** 2
    return int(max(len(search.samples) * share, _NEARBY_SAMPLES))


def _along_walls(walls: Walls, standoff: float) -> Floats:
    lengths = norm(walls.vectors)
    ends = np.cumsum(lengths)
    places = np.linspace(0, ends[-1], _WALL_SAMPLES, endpoint=False) + ends[-1] / _WALL_SAMPLES / 2
    wall = np.searchsorted(ends, places)
    heading = directions(walls.vectors)[wall]
    offset = (places - ends[wall] + lengths[wall])[:, None]
    return np.asarray(walls.starts[wall] + heading * offset + heading[:, ::-1] * (-1, 1) * standoff)


def _traffic_in_view(search: SpotSearch, points: Floats) -> Floats:
    busy = np.flatnonzero(search.traffic >= _BUSY * search.traffic.max())
    distance, nearest = KDTree(search.route[busy]).query(points, range(1, min(_ROUTE_SAMPLES, len(busy)) + 1))
    watched = busy[nearest]
    starts = np.repeat(points, watched.shape[1], axis=0)
    is_seen = search.sight.line_of_sight(starts, search.route[watched.ravel()])
    is_watched = is_seen.reshape(watched.shape) & (distance <= 2 * search.reach)
    return np.asarray((search.traffic[watched] * is_watched).max(axis=1))


def _suppress_neighbours(search: SpotSearch, points: Floats, score: Floats) -> Ints:
    tree = KDTree(points)
    is_left = score > 0
    taken = []
    for index in np.argsort(-score, kind="stable").tolist():
        if is_left[index]:
            taken.append(index)
            rivals = np.array(tree.query_ball_point(points[index], search.reach))
            is_close = norm(points[rivals] - points[index]) < search.reach / 2
            starts = np.broadcast_to(points[index], (len(rivals), 2))
            is_seen = search.sight.line_of_sight(starts, points[rivals])
            is_left[rivals[is_seen | is_close]] = False
    return np.array(taken, np.int64)
