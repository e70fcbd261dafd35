"""The distinct routes between two places, the chokepoints on them, and where two sides meet along one.

Alternatives are found by the via-node method, on the visibility graph. A candidate is the shortest path from
the start to a corner, perhaps a straight line to another, and the shortest path from there to the goal. It
must be taut round those corners. It is kept if it is not much longer than the best route, makes no needless
detour, and covers new ground: it differs from the routes already kept by more than the side on which it
passes a pillar. The candidate with the greatest share of new ground for its length is taken first, so that
whole lanes come before mixtures of lanes. Last come candidates that only use another doorway.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import shapely

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Point, as_tuples, cross, directions, dot, norm
from fieldcraft.terrain.paths.navigator import Path
from fieldcraft.terrain.report.distances import Distances, PathTree

MAX_ROUTES = 4  # between two places
MAX_STRETCH = 2.0  # a route costs at most this many times as much as the best

_MIN_NEW_GROUND = 0.25  # share of a route that is behind a wall from the kept routes, or far from them
_PILLAR = 2.0  # widths of a gap; a doorway is a major chokepoint with no obstacle as small as this at an end
_FAR = 0.2  # share of the best route's length
_DETOUR_SPAN = 0.5  # share of the best route's length; each stretch this long is tested for a short cut
_MAX_DETOUR = 1.25  # a stretch is at most this many times as long as the shortest path between its ends
_SAMPLES = 40  # points along a route, at which it is compared with another
_MAX_CANDIDATES = 400
_STEPS = 256  # in which two sides are walked towards each other
_TOUCHING = 1e-6  # share of a route's length, or radians


@dataclass(frozen=True)
class Route:
    """One way between two places."""

    path: Path
    chokepoints: tuple[int, ...]  # those that it passes through, in order, as indices of the finder's list


@dataclass(frozen=True)
class Encounter:
    """What happens if two sides leave the ends of a route at once, and walk along it equally fast."""

    position: Point  # where they meet
    walked: float  # the travel cost of each, up to there
    sighting: tuple[Point, Point]  # where each is when they first see each other
    walked_to_sighting: float  # the travel cost of each, up to there


class _Candidate:
    """A path by way of some point. It remembers how it compared with others, since it is asked often."""

    def __init__(self, path: Path, via: Floats, floor: FreeSpace, far: float) -> None:
        self.path = path
        self.via = via
        self._floor = floor
        self._far = far
        along = _lengths_along(path.points)
        self._samples = _interpolate(path.points, along, np.linspace(0, along[-1], _SAMPLES))
        self._is_apart: dict[Path, Bools] = {}

    def new_ground(self, others: Iterable[Path]) -> float:
        """The share of this path that is, from every one of `others`, far away or behind a wall."""
        return float(np.all([self._apart_from(other) for other in others], axis=0).mean())

    def _apart_from(self, other: Path) -> Bools:
        if other not in self._is_apart:
            links = shapely.shortest_line(shapely.linestrings(other.points), shapely.points(self._samples))
            nearest = shapely.get_coordinates(links)[::2]
            is_far = norm(self._samples - nearest) > self._far
            self._is_apart[other] = is_far | ~self._floor.line_of_sight(self._samples, nearest)
        return self._is_apart[other]


class RouteFinder:
    """Finds routes on one terrain."""

    def __init__(self, distances: Distances, chokepoints: Sequence[Chokepoint]) -> None:
        self._distances = distances
        self._doorways = _find_doorways(distances.navigation.level, chokepoints)
        self._gaps = np.reshape([gap.ends for gap in chokepoints], (-1, 2, 2))
        self._tree = shapely.STRtree(np.asarray(shapely.linestrings(self._gaps)))

    def between(self, start: Floats, goal: Floats) -> list[Route]:
        """The distinct routes from `start` to `goal`, quickest first. Empty if there is no path."""
        if (best := self._distances.quickest(start, goal)) is None:
            return []
        longest, floor = MAX_STRETCH * best.cost, self._distances.navigation.floor_space
        candidate_for = partial(_Candidate, floor=floor, far=_FAR * best.length)
        found = self._candidates(start, goal, longest)
        candidates = [candidate_for(replace(best, points=points), via) for via, points in found]
        is_direct = cache(lambda candidate: not self._has_detour(candidate.path, _DETOUR_SPAN * best.length))
        route_of = cache(self._route)
        kept = [best]

        def is_new(candidate: _Candidate) -> bool:
            return candidate.new_ground(kept) >= _MIN_NEW_GROUND

        left = candidates
        while len(kept) < MAX_ROUTES and (left := list(filter(is_new, left))):
            ranked = sorted(left, key=lambda candidate: -candidate.new_ground(kept) / candidate.path.length)
            if (newest := next(filter(is_direct, ranked), None)) is None:
                break
            # A weave round pillars adds new ground, so take the shortest candidate that is much the same.
            alike = (other for other in left if other.new_ground([newest.path]) < _MIN_NEW_GROUND)
            chosen = next(filter(is_direct, alike), newest)
            path = self._round_slow_ground(chosen)
            if path.cost <= longest and is_new(candidate_for(path, chosen.via)):
                kept.append(path)
            left.remove(chosen)

        def has_own_doorway(path: Path) -> bool:
            unused = self._doorways.difference(*(route_of(other).chokepoints for other in kept))
            return bool(unused and unused.intersection(route_of(path).chokepoints))

        for candidate in candidates:
            if len(kept) < MAX_ROUTES and has_own_doorway(candidate.path) and is_direct(candidate):
                path = self._round_slow_ground(candidate)
                if path.cost <= longest and has_own_doorway(path):
                    kept.append(path)
        return [route_of(path) for path in sorted(kept, key=lambda path: path.cost)]

    def encounter(self, path: Path) -> Encounter:
        """Walk two sides towards each other along a path."""
        points = path.points
        if self._distances.has_costs and path.length > 0:  # short pieces each have nearly one cost
            points = shapely.get_coordinates(shapely.LineString(points).segmentize(path.length / _STEPS))
        spent = np.cumsum([0, *(replace(path, points=np.array(piece)).cost for piece in pairwise(points))])
        walked = np.linspace(0, path.cost / 2, _STEPS + 1)
        half = np.linspace(0, spent[-1] / 2, _STEPS + 1)
        one, other = _interpolate(points, spent, half), _interpolate(points, spent, spent[-1] - half)
        is_seen = self._distances.navigation.sight_space.line_of_sight(one, other)
        first = int(np.argmax(np.append(is_seen[:-1], True)))
        meeting, here, there = as_tuples(np.array([one[-1], one[first], other[first]]))
        return Encounter(meeting, float(walked[-1]), (here, there), float(walked[first]))

    def _candidates(self, start: Floats, goal: Floats, longest: float) -> Iterator[tuple[Floats, Floats]]:
        """Each candidate's via point and all its points, shortest first."""
        out, back = self._distances.tree(start), self._distances.tree(goal)
        points = out.points

        # Along a stretch that both trees share, every corner gives the same route. The first stands for all.
        corners = np.flatnonzero((out.lengths + back.lengths)[:-1] <= longest)
        corners = corners[back.parents[out.parents[corners]] != corners]
        before, after = out.points[out.parents[corners]], back.points[back.parents[corners]]
        corners = corners[self._is_taut(before, corners, after)]

        runs = [(corners, corners), *self._straight_runs(out, back, longest)]
        one, other = np.concatenate(runs, axis=1)
        vias = (points[one] + points[other]) / 2
        lengths = out.lengths[one] + norm(points[one] - points[other]) + back.lengths[other]
        for at in _shortest_first(vias, lengths):
            rest = back.path_to(other[at])[::-1]
            yield vias[at], np.vstack([out.path_to(one[at]), rest[int(one[at] == other[at]) :]])

    def _straight_runs(self, out: PathTree, back: PathTree, longest: float) -> Iterator[tuple[Ints, Ints]]:
        """The first and last corners of straight lines that leave one tree, and join the other, tautly."""
        points, (sources, targets) = out.points, self._distances.links
        link = np.flatnonzero((out.parents[targets] != sources) & np.isfinite(out.lengths[sources]))
        link = link[self._is_taut(points[out.parents[sources[link]]], sources[link], points[targets[link]])]
        first = sources[link]
        while len(link):
            last = targets[link]
            is_short = out.lengths[first] + norm(points[first] - points[last]) + back.lengths[last] <= longest
            link, first, last = link[is_short], first[is_short], last[is_short]
            joins = back.parents[sources[link]] != last  # or else a shorter run gave the same route
            joins &= self._is_taut(points[first], last, back.points[back.parents[last]])
            yield first[joins], last[joins]
            onward = self._distances.onward_links[link]
            link, first = onward[onward >= 0], first[onward >= 0]

    def _is_taut(self, before: Floats, corners: Ints, after: Floats) -> Bools:
        """Whether a path passes each corner straight, or with both the corner's walls inside its bend."""
        here = self._distances.navigation.agent_space.corners[corners]
        before, after = directions(before - here), directions(after - here)
        turn = cross(before, after)
        is_taut = np.abs(turn) > _TOUCHING
        for walls in self._distances.wall_directions():
            is_taut &= np.sign(turn) * cross(before, walls[corners]) >= -_TOUCHING
            is_taut &= np.sign(turn) * cross(walls[corners], after) >= -_TOUCHING
        return is_taut | ((np.abs(turn) <= _TOUCHING) & (dot(before, after) < 0))

    def _round_slow_ground(self, candidate: _Candidate) -> Path:
        """The quickest path by way of a candidate's via point."""
        if not self._distances.has_costs:
            return candidate.path
        (start, goal), via = candidate.path.points[[0, -1]], candidate.via
        there, on = self._distances.quickest(start, via), self._distances.quickest(via, goal)
        if there is None or on is None:
            return candidate.path
        return replace(candidate.path, points=np.vstack([there.points, on.points[1:]]))

    def _has_detour(self, route: Path, span: float) -> bool:
        """Whether some stretch of a route, `span` long, has a much shorter path between its ends."""
        points, along = route.points, _lengths_along(route.points)
        starts = np.linspace(0, along[-1] - span, int(np.ceil(4 * along[-1] / span)))
        ends = zip(
            _interpolate(points, along, starts), _interpolate(points, along, starts + span), strict=True
        )
        shortcuts = (self._distances.shortest(*pair) for pair in ends)
        return any(path and path.length * _MAX_DETOUR < span for path in shortcuts)

    def _route(self, path: Path) -> Route:
        """A path with the gaps that it crosses from one side to the other. Brushing an end does not count."""
        line, margin = shapely.LineString(path.points), _TOUCHING * path.length
        near = self._tree.query(line, "dwithin", margin)
        touching = shapely.intersection(line, shapely.buffer(self._tree.geometries[near], 2 * margin))
        points, gap = shapely.get_coordinates(touching, return_index=True)
        if len(points) == 0:
            return Route(path, ())
        at, along = shapely.line_locate_point(line, shapely.points(points)), _lengths_along(path.points)
        gap, first = np.unique(gap, return_index=True)
        enters, leaves = np.minimum.reduceat(at, first), np.maximum.reduceat(at, first)
        one, other = self._gaps[near[gap]].swapaxes(0, 1)
        before, after = (
            cross(directions(other - one), _interpolate(path.points, along, where) - one)
            for where in (enters - margin, leaves + margin)
        )
        is_crossed = (np.minimum(before, after) < -margin / 2) & (np.maximum(before, after) > margin / 2)
        return Route(path, tuple(near[gap][is_crossed][np.argsort(enters[is_crossed])].tolist()))


def _find_doorways(level: Level, chokepoints: Sequence[Chokepoint]) -> set[int]:
    """The indices of the major chokepoints that are more than one side of a pillar."""
    rings = shapely.STRtree(shapely.get_rings(polygons_of(level.floor)))
    sizes = norm(np.ptp(shapely.bounds(rings.geometries).reshape(-1, 2, 2), axis=1))
    return {
        index
        for index, gap in enumerate(chokepoints)
        if gap.is_major and sizes[rings.nearest(shapely.points(gap.ends))].min() > _PILLAR * gap.width
    }


def _shortest_first(vias: Floats, lengths: Floats) -> list[int]:
    """The order in which to try candidates. Of too many, only the shortest in each square of a grid."""
    order = np.argsort(lengths, kind="stable")
    if len(order) > _MAX_CANDIDATES:
        offsets = vias[order] - vias.min(axis=0)
        squares = np.floor(offsets * np.sqrt(_MAX_CANDIDATES) / (offsets.max() or 1)) @ (1, 1j)
        order = order[np.sort(np.unique(squares, return_index=True)[1])]
    return list(order.tolist())


def _lengths_along(points: Floats) -> Floats:
    return np.append(0, np.cumsum(norm(np.diff(points, axis=0))))


def _interpolate(points: Floats, along: Floats, at: Floats) -> Floats:
    """The places on a polyline at which a measure has the values `at`. `along` is its value at each point."""
    return np.column_stack([np.interp(at, along, points[:, 0]), np.interp(at, along, points[:, 1])])
