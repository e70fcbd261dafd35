"""Measuring one level for the report."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import shapely

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level, Marker
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.geometry import norm
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.report.chokepoint_names import rank_chokepoints
from fieldcraft.terrain.report.distances import Distances
from fieldcraft.terrain.report.fairness import Fairness, judge_fairness
from fieldcraft.terrain.report.places import Place, Places
from fieldcraft.terrain.report.reachability import Reachability, UnreachableFloor, UnreachablePlace
from fieldcraft.terrain.report.routes import Encounter, Route, RouteFinder

MAX_CONNECTIONS = 6  # between sides, and again from sides to objectives

_END_SAMPLES = 200  # skeleton vertices, among which the level's two ends are sought


@dataclass(frozen=True)
class Connection:
    """The routes between two places: spawns of two sides, a spawn and an objective, or the level's ends."""

    kind: Literal["sides", "objective", "ends"]
    start: Place
    goal: Place
    routes: tuple[Route, ...]  # quickest first; there is at least one
    encounters: tuple[Encounter, ...] = ()  # between two sides, one for each route

    @property
    def distance(self) -> float:
        return self.routes[0].path.cost


@dataclass(frozen=True)
class Sightline:
    """Two spawns of different sides that see each other."""

    one: Place
    other: Place
    distance: float  # in a straight line


@dataclass(frozen=True)
class Findings:
    """All that the report says about one level. A distance is a travel cost: infinite if there is no path."""

    level: Level
    radius: float
    places: Places
    chokepoints: tuple[Chokepoint, ...]  # the major ones first, and then by importance
    distances: Floats  # [spawn, objective]
    fairness: Fairness | None
    sightlines: tuple[Sightline, ...]  # shortest first
    connections: tuple[Connection, ...]  # those between sides first, and the shortest of those first
    separated: tuple[tuple[str, str], ...]  # pairs of sides between which there is no path
    unreachable_floor: tuple[UnreachableFloor, ...]
    unreachable_places: tuple[UnreachablePlace, ...]

    @property
    def major_chokepoints(self) -> list[Chokepoint]:
        return [gap for gap in self.chokepoints if gap.is_major]

    @property
    def meetings(self) -> list[Connection]:
        """The connections between sides."""
        return [connection for connection in self.connections if connection.kind == "sides"]


def measure_level(pipeline: Pipeline, places: Places, ends: tuple[Place, Place] | None = None) -> Findings:
    """Measure a level. If no two places are connected, routes join `ends`, by default the level's own."""
    return _Survey(pipeline, places).findings(ends)


class _Survey:
    def __init__(self, pipeline: Pipeline, places: Places) -> None:
        self._pipeline = pipeline
        self._places = places
        self._spawns, self._objectives = places.of("spawn"), places.of("objective")
        self._chokepoints = rank_chokepoints(pipeline.partition.chokepoints)
        self._reachability = Reachability(pipeline)
        self._distances = Distances(pipeline.navigation)
        self._finder = RouteFinder(self._distances, self._chokepoints)
        self._starts = self._reachability.standing_points(self._spawns)
        self._goals = self._reachability.standing_points(self._objectives)
        side = np.unique([spawn.side for spawn in self._spawns], return_inverse=True)[1]
        is_standing = np.isfinite(self._starts[:, 0])
        self._opponents = np.argwhere(np.triu(side[:, None] != side) & is_standing[:, None] & is_standing)

    def findings(self, ends: tuple[Place, Place] | None) -> Findings:
        distances = self._distances.costs(self._starts, self._goals)
        apart = (
            self._distances.lengths(self._starts, self._starts) if len(self._opponents) else np.empty((0, 0))
        )
        in_play = self._reachability.pieces_in_play(self._starts, self._places.all)
        connections = [*self._between_sides(apart), *self._to_objectives(distances)]
        return Findings(
            self._pipeline.level,
            self._pipeline.radius,
            self._places,
            self._chokepoints,
            distances,
            judge_fairness(self._places, distances),
            self._sightlines(),
            tuple(connections or self._between_ends(ends or self._find_ends(in_play))),
            self._separated_sides(apart),
            tuple(self._reachability.unreachable_floor(in_play)),
            tuple(self._reachability.unreachable_places(self._places.all, in_play)),
        )

    def _sightlines(self) -> tuple[Sightline, ...]:
        one, other = self._starts[self._opponents.T]
        seen = np.flatnonzero(self._pipeline.navigation.sight_space.line_of_sight(one, other))
        lengths = norm(one - other)
        seen = seen[np.argsort(lengths[seen], kind="stable")]
        return tuple(
            Sightline(self._spawns[first], self._spawns[second], length)
            for (first, second), length in zip(self._opponents[seen], lengths[seen].tolist(), strict=True)
        )

    def _between_sides(self, apart: Floats) -> list[Connection]:
        """The pairs of sides that are nearest to each other, each joined at its two nearest spawns."""
        lengths = apart[tuple(self._opponents.T)]
        count = len(self._places.sides)
        wanted = min(MAX_CONNECTIONS, count * (count - 1) // 2)
        best: dict[frozenset[str], tuple[float, int, int]] = {}
        for pair in np.argsort(lengths, kind="stable"):
            costs = sorted(cost for cost, _, _ in best.values())
            if lengths[pair] >= (costs[wanted - 1] if len(costs) >= wanted else np.inf):
                break  # a cost is never less than a length
            one, other = self._opponents[pair].tolist()
            sides = frozenset((self._spawns[one].side, self._spawns[other].side))
            known = best.get(sides, (np.inf, one, other))
            if lengths[pair] < known[0] and (path := self._distances.quickest(*self._starts[[one, other]])):
                best[sides] = min(known, (path.cost, one, other))
        connections = []
        for _, one, other in sorted(best.values())[:wanted]:
            routes = tuple(self._finder.between(self._starts[one], self._starts[other]))
            encounters = tuple(self._finder.encounter(route.path) for route in routes)
            connections.append(
                Connection("sides", self._spawns[one], self._spawns[other], routes, encounters)
            )
        return connections

    def _to_objectives(self, distances: Floats) -> list[Connection]:
        """Each side's way to its nearest objective, then to its second nearest, and so on up to the limit."""
        pairs = []
        for spawns in self._places.sides.values():
            costs = distances[spawns].min(axis=0)
            for rank, goal in enumerate(np.argsort(costs, kind="stable")[:MAX_CONNECTIONS].tolist()):
                if costs[goal] < np.inf:
                    pairs.append((rank, spawns[int(distances[spawns, goal].argmin())], goal))
        return [
            Connection("objective", self._spawns[start], self._objectives[goal], tuple(routes))
            for _, start, goal in sorted(pairs)[:MAX_CONNECTIONS]
            if (routes := self._finder.between(self._starts[start], self._goals[goal]))
        ]

    def _between_ends(self, ends: tuple[Place, Place]) -> list[Connection]:
        start, goal = points = self._reachability.standing_points(ends)
        routes = self._finder.between(start, goal) if np.isfinite(points).all() else []
        return [Connection("ends", *ends, tuple(routes))] if routes and routes[0].path.length > 0 else []

    def _find_ends(self, in_play: list[shapely.Polygon]) -> tuple[Place, Place]:
        """Two points of the skeleton that are about the longest walk apart, found by a double sweep."""
        piece = max(in_play, key=lambda piece: piece.area)
        points = self._pipeline.skeleton.points
        points = points[shapely.contains_xy(piece, *points.T)]
        points = np.vstack([piece.point_on_surface().coords, points[:: len(points) // _END_SAMPLES + 1]])
        first = self._distances.lengths(points[:1], points)[0].argmax()
        second = self._distances.lengths(points[[first]], points)[0].argmax()
        one, other = (Marker(shapely.Point(end)) for end in sorted(points[[first, second]].tolist()))
        return Place("end A", "end", one), Place("end B", "end", other)

    def _separated_sides(self, apart: Floats) -> tuple[tuple[str, str], ...]:
        """A side none of whose spawns can be stood on is left to `unreachable_places`."""
        is_joined = np.isfinite(apart[tuple(self._opponents.T)])
        if is_joined.all():
            return ()
        sides = [spawn.side for spawn in self._spawns]
        joined = {frozenset((sides[one], sides[other])) for one, other in self._opponents[is_joined].tolist()}
        standing = dict.fromkeys(sides[spawn] for spawn in np.unique(self._opponents))
        return tuple(pair for pair in combinations(standing, 2) if frozenset(pair) not in joined)
