"""Cover and ambush spots: places on the floor that are less exposed than the ground round them.

Candidates stand along the floor's edge, and are compared with a grid of the ground. The best are taken in
turn, and each rules out the nearby candidates that it can see, so a pillar can have a spot on more than one
side. The *major* spots are picked from those in the same way, much farther apart.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from fieldcraft.core.tables import Floats, Ints
from fieldcraft.maps.level import Level
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Point, as_tuples, directions, norm
from fieldcraft.terrain.graphs import enumerate_groups, group_by

_MAX_COVER_RATIO = 0.55  # a cover spot's exposure, as a share of that of the open ground near it
_MAX_AMBUSH_RATIO = 0.8  # higher, since a spot with a view of a route can also be seen from it
_OPEN_GROUND = 0.75  # the quantile of the exposure nearby that stands for open ground
_NEARBY = 2.0  # reaches; the ground and the routes within this distance of a spot are near it
_MAJOR_SPACING = 3.0  # reaches; the least distance between two major spots
_MAJOR_SHARE = 0.25  # of the best spot's importance; a major spot has at least this
_WALL_SPACING = 0.25  # reaches between candidates along a wall
_MAX_WALL_SAMPLES = 8000
_GRID_SPACING = 0.47  # reaches between points of the grid; not a half, which would fall into step with tiles
_MAX_GRID_POINTS = 250_000  # walls included
_BUSY = 0.5  # a route is busy if it has this share of the level's greatest traffic
_ROUTE_SAMPLES = 24  # the nearest busy skeleton vertices, to which a spot's line of sight is tested
_DIGITS = 6  # scores are rounded to this many, so that mirror images tie


@dataclass(frozen=True)
class Spot:
    """A place to take cover or to wait in ambush."""

    position: Point  # where to stand
    exposure: float  # the share of the floor from which the spot is seen
    traffic: float  # on the busiest nearby route in view; 0 if none has half the level's top traffic
    importance: float = 0.0  # from 0 to 1: how much exposure cover saves, or how well an ambush is placed
    is_major: bool = False  # whether it is the best spot of its kind in its part of the level


@dataclass(frozen=True)
class SpotSearch:
    """The inputs of the search for spots."""

    sight: FreeSpace  # all the ground that sight crosses, which may be more than the floor
    floor: Floor
    reach: float  # the scale of the search: about the width of the level's passages
    standoff: float  # the least distance from a spot to a wall
    route: Floats  # the vertices of the skeleton
    traffic: Floats  # at each of those vertices


def choose_spot_scales(level: Level, radius: float, median_width: float) -> tuple[float, float]:
    """The reach and standoff of a search. Reach is the median width, within limits set by its area."""
    side = math.sqrt(level.floor.area)
    reach = max(min(max(median_width, side / 25), side / 6), 4 * radius)
    return reach, max(1.05 * radius, min(reach / 12, (level.cell_size or math.inf) / 2))


class Spots(Mapping[str, tuple[Spot, ...]]):
    """The "cover" and the "ambush" spots, each best first. Each kind is picked on first use."""

    def __init__(self, search: SpotSearch) -> None:
        self._search = search
        points = _along_walls(search)
        exposure = search.sight.exposure(points)
        open_ground = _ExposureGrid(search).open_ground_near(points)
        is_hidden = (exposure <= _MAX_AMBUSH_RATIO * open_ground) & (open_ground > 0)
        self._points, self._exposure = points[is_hidden], exposure[is_hidden]
        self._ratio = self._exposure / open_ground[is_hidden]
        self._danger = open_ground[is_hidden] / open_ground.max(initial=0)

    def __getitem__(self, kind: str) -> tuple[Spot, ...]:
        if kind not in ("cover", "ambush"):
            raise KeyError(kind)
        return self._cover if kind == "cover" else self._ambush

    def __iter__(self) -> Iterator[str]:
        return iter(("cover", "ambush"))

    def __len__(self) -> int:
        return 2

    @cached_property
    def _cover(self) -> tuple[Spot, ...]:
        return self._pick((1 - self._ratio) * self._danger * (self._ratio <= _MAX_COVER_RATIO))

    @cached_property
    def _ambush(self) -> tuple[Spot, ...]:
        traffic = _traffic_in_view(self._search, self._points)
        return self._pick((1 - self._ratio) * traffic / self._search.traffic.max())

    def _pick(self, importance: Floats) -> tuple[Spot, ...]:
        """Thin the candidates of any importance to one for each hiding place."""
        search, importance = self._search, importance.round(_DIGITS)
        from_centre = norm(self._points - np.reshape(search.floor.bounds, (2, 2)).mean(axis=0))
        order = np.lexsort((from_centre, -importance))[: np.count_nonzero(importance > 0)]
        if len(order) == 0:
            return ()
        points = self._points[order]
        pairs = KDTree(points).query_pairs(search.reach, output_type="ndarray")
        one, other = points[pairs.T]
        is_rival = norm(other - one) < search.reach / 2
        is_rival[~is_rival] = search.sight.line_of_sight(one[~is_rival], other[~is_rival])
        best = order[_take_in_turn(pairs[is_rival], len(order))]

        points, importance = self._points[best], importance[best]
        pairs = KDTree(points).query_pairs(_MAJOR_SPACING * search.reach, output_type="ndarray")
        is_major = np.isin(np.arange(len(best)), _take_in_turn(pairs, len(best)))
        is_major &= importance >= _MAJOR_SHARE * importance[0]
        fields = self._exposure[best], _traffic_in_view(search, points), importance, is_major
        return tuple(map(Spot, as_tuples(points), *(values.tolist() for values in fields)))


class _ExposureGrid:
    """The exposure on a grid that is centred on the floor, and so has the floor's symmetries."""

    def __init__(self, search: SpotSearch) -> None:
        self._floor = search.floor
        low, high = np.reshape(search.floor.bounds, (2, 2))
        self._spacing = max(_GRID_SPACING * search.reach, math.sqrt(np.prod(high - low) / _MAX_GRID_POINTS))
        margin = math.floor(_NEARBY / _GRID_SPACING)
        half = np.ceil((high - low) / 2 / self._spacing).astype(np.int64) + margin  # (columns, rows)
        self._origin, self._columns = (low + high) / 2 - half * self._spacing, 2 * half[0] + 1
        y, x = np.mgrid[-margin : margin + 1, -margin : margin + 1]
        self._window = (y * self._columns + x)[x * x + y * y <= (_NEARBY / _GRID_SPACING) ** 2]

        y, x = np.indices(2 * half[::-1] + 1).reshape(2, -1)
        points = self._origin + np.column_stack([x, y]) * self._spacing
        is_floor = search.floor.clearance(points) > 0
        self._exposure, self._component = np.zeros(len(x)), np.full(len(x), -1)
        self._exposure[is_floor] = search.sight.exposure(points[is_floor])
        self._component[is_floor] = search.floor.component_at(points[is_floor])

    def open_ground_near(self, points: Floats) -> Floats:
        """The exposure of the open ground near each point, in its own component; 0 if there is none."""
        x, y = np.round((points - self._origin) / self._spacing).astype(np.int64).T
        nearby = (y * self._columns + x)[:, None] + self._window
        is_own = self._component[nearby] == self._floor.component_at(points)[:, None]
        falling = np.sort(self._exposure[nearby] * is_own, axis=1)[:, ::-1]
        ranks = ((1 - _OPEN_GROUND) * is_own.sum(axis=1)).astype(np.int64)
        return np.asarray(falling[np.arange(len(points)), ranks])


def _along_walls(search: SpotSearch) -> Floats:
    """Places to stand by the walls: in each corner, and evenly between."""
    walls, standoff = search.floor.walls, search.standoff
    lengths = norm(walls.vectors)
    spans = (lengths - 2 * standoff).clip(min=0)
    counts = np.ceil((spans / (_WALL_SPACING * search.reach)).round(_DIGITS)).astype(np.int64) + 1
    wall, ordinal = (
        each[:: math.ceil(counts.sum() / _MAX_WALL_SAMPLES)] for each in enumerate_groups(counts)
    )
    from_middle = (ordinal - (counts[wall] - 1) / 2) * (spans / np.maximum(counts - 1, 1))[wall]
    inward = directions(walls.vectors)[wall, ::-1] * (-1, 1)
    points = walls.at(wall, 0.5 + from_middle / lengths[wall]) + inward * standoff

    # On a rough wall, a neighbouring stretch may be too close. Step away from it, once.
    wall, along, distance = search.floor.nearest(points)
    feet = walls.at(wall, along)
    points = np.where(
        (distance > 0)[:, None],
        feet + directions(points - feet) * np.maximum(distance, standoff)[:, None],
        points,
    )
    return np.asarray(points[search.floor.clearance(points) >= 0.99 * standoff])  # give or take rounding


def _traffic_in_view(search: SpotSearch, points: Floats) -> Floats:
    """For each point, the greatest traffic that it sees on a busy route nearby."""
    busy = np.flatnonzero(search.traffic >= _BUSY * search.traffic.max())
    ranks, farthest = range(1, _ROUTE_SAMPLES + 1), _NEARBY * search.reach
    distance, nearest = KDTree(search.route[busy]).query(points, ranks, distance_upper_bound=farthest)
    point, rank = np.nonzero(np.isfinite(distance))
    watched = busy[np.asarray(nearest)[point, rank]]
    is_seen = search.sight.line_of_sight(points[point], search.route[watched])
    traffic = np.zeros(len(points))
    np.maximum.at(traffic, point[is_seen], search.traffic[watched[is_seen]])
    return traffic


def _take_in_turn(rivals: Ints, count: int) -> list[int]:
    """Take each of `count` items, unless an earlier rival was taken. `rivals` are (earlier, later) pairs."""
    first, order = group_by(rivals[:, 0], count)
    later, is_left, taken = rivals[order, 1], np.ones(count, bool), []
    for item in range(count):
        if is_left[item]:
            taken.append(item)
            is_left[later[first[item] : first[item + 1]]] = False
    return taken
