"""What an edit changed: the differences between the findings on an old level and on a new one.

Each place and chokepoint is first paired with its old self, wherever the file lists it. A difference is then
kept only if it is larger than moving things by half a cell could make it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.tables import Floats
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.geometry import Point
from fieldcraft.terrain.report.findings import Connection, Findings, Sightline
from fieldcraft.terrain.report.places import Place, Places
from fieldcraft.terrain.report.reachability import Patch, cell_size_of

_MOVE = 0.75  # cells; half a cell along both axes is 0.71
_MIN_DISTANCE_CHANGE = 0.02  # share of the distance, which a change must exceed as well as two such moves
_MIN_WIDTH_CHANGE = 0.1  # share of the width, which a change must exceed as well as one such move
_MIN_LEAD_CHANGE = 0.02  # of `Fairness.lead`
_SLIVER = 1e-3  # cells; thinner ground is left by rounding
_MAX_MATCHED = 2000  # places with one label; more of them are paired in the order of the files


@dataclass(frozen=True)
class PlaceChange:
    """A spawn or an objective that was added, removed, moved, or given to another team."""

    old: Place | None
    new: Place | None


@dataclass(frozen=True)
class DistanceChange:
    start: str
    goal: str
    old: float  # infinite if there was no path
    new: float


@dataclass(frozen=True)
class ChokepointChange:
    """A major chokepoint that appeared, went, or changed its width."""

    old: Chokepoint | None
    new: Chokepoint | None


@dataclass(frozen=True)
class RouteChange:
    """Two places between which the number of routes changed."""

    start: str
    goal: str
    old: int
    new: int


@dataclass(frozen=True)
class Changes:
    old: Findings
    floor_added: tuple[Patch, ...]  # largest first
    floor_removed: tuple[Patch, ...]
    floor_cut_off: tuple[Patch, ...]  # floor of both levels that could be reached, and now cannot
    floor_connected: tuple[Patch, ...]  # and the reverse
    places: tuple[PlaceChange, ...]
    distances: tuple[DistanceChange, ...]  # largest first
    sight_opened: tuple[Sightline, ...]
    sight_closed: tuple[Sightline, ...]
    chokepoints: tuple[ChokepointChange, ...]
    routes: tuple[RouteChange, ...]
    meeting: tuple[Point, Point] | None  # where the sides first met and now first meet, if that has moved
    has_fairness_changed: bool


def match_names(old: Places, new: Places, level: Level) -> Places:
    """The old places, each under the name that it has among the new ones. A removed place is "old NAME"."""
    names: dict[int, str] = {}
    groups: dict[tuple[str, ...], tuple[list[int], list[int]]] = {}
    for version, places in enumerate((old, new)):
        for index, place in enumerate(places.all):
            groups.setdefault((place.role, place.label, place.team), ([], []))[version].append(index)

    def match(olds: list[int], news: list[int], limit: float) -> None:
        pairs = list(zip(range(len(olds)), range(len(news)), strict=False))
        if max(len(olds), len(news)) <= _MAX_MATCHED:
            positions = _positions([old.all[at] for at in olds]), _positions([new.all[at] for at in news])
            pairs = _pair_up(cdist(*positions), limit)
        names.update((olds[one], new.all[news[other]].name) for one, other in pairs)

    for olds, news in groups.values():
        match(olds, news, math.inf)
    for role in ("spawn", "objective"):  # renamed, or given to another team, but still where it was
        taken = set(names.values())
        olds = [at for at, place in enumerate(old.all) if place.role == role and at not in names]
        news = [at for at, place in enumerate(new.all) if place.role == role and place.name not in taken]
        match(olds, news, _MOVE * cell_size_of(level))
    renamed = (replace(place, name=names.get(at, f"old {place.name}")) for at, place in enumerate(old.all))
    return replace(old, all=tuple(renamed))


def find_changes(old: Findings, new: Findings) -> Changes:
    """Compare two levels. The old level's places must have been through `match_names`."""
    cell = cell_size_of(new.level)
    added, removed = (_patches(a.level.floor - b.level.floor, cell) for a, b in ((new, old), (old, new)))
    is_ground_edited = bool(added or removed) or old.level.costs != new.level.costs
    was_lost, is_lost = (shapely.MultiPolygon([p.geometry for p in f.unreachable_floor]) for f in (old, new))
    cut_off, connected = (
        tuple(patch for patch in _patches((a - b) & level.floor, cell) if patch.area >= cell**2)
        for a, b, level in ((is_lost, was_lost, old.level), (was_lost, is_lost, new.level))
    )
    pairs = _paired_connections(old, new)
    return Changes(
        old,
        added,
        removed,
        cut_off,
        connected,
        _place_changes(old.places, new.places, cell),
        _distance_changes(old, new, pairs, cell),
        _sightlines_only_in(new, old),
        _sightlines_only_in(old, new),
        _chokepoint_changes(old, new, [*added, *removed], cell),
        tuple(
            RouteChange(now.start.name, now.goal.name, len(was.routes), len(now.routes))
            for was, now in pairs
            if is_ground_edited and len(was.routes) != len(now.routes)
        ),
        _meeting_change(old, new, cell),
        _has_fairness_changed(old, new, cell),
    )


def _positions(items: Sequence[Place | Chokepoint]) -> Floats:
    return np.reshape([item.position for item in items], (-1, 2))


def _pair_up(distances: Floats, limit: float | Floats) -> list[tuple[int, int]]:
    """Pair rows with columns, one to one, as closely as can be. No pair is farther apart than `limit`."""
    is_near = distances <= limit
    # The root favours pairs that did not move at all over a chain of places that each moved a little.
    costs = np.sqrt(distances)
    rows, columns = linear_sum_assignment(np.where(is_near, costs, 1 + costs[is_near].sum()))
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if is_near[pair]]


def _patches(ground: BaseGeometry, cell: float) -> tuple[Patch, ...]:
    pieces = (piece for piece in polygons_of(ground) if piece.area > _SLIVER * cell * piece.length / 2)
    return tuple(map(Patch, sorted(pieces, key=lambda piece: -piece.area)))


def _place_changes(old: Places, new: Places, cell: float) -> tuple[PlaceChange, ...]:
    was, now = ({p.name: p for p in places.all if p.role != "marker"} for places in (old, new))
    return tuple(
        PlaceChange(was.get(name), now.get(name))
        for name in now | was
        if name not in was
        or name not in now
        or was[name].team != now[name].team
        or math.dist(was[name].position, now[name].position) > _MOVE * cell
    )


def _paired_connections(old: Findings, new: Findings) -> list[tuple[Connection, Connection]]:
    def key(connection: Connection) -> tuple[str, frozenset[str]]:
        return connection.kind, frozenset((connection.start.side, connection.goal.side))

    earlier = {key(connection): connection for connection in old.connections}
    return [(earlier[key(now)], now) for now in new.connections if key(now) in earlier]


def _distance_changes(
    old: Findings, new: Findings, pairs: list[tuple[Connection, Connection]], cell: float
) -> tuple[DistanceChange, ...]:
    """From spawns to objectives, between sides, and between the level's ends."""
    was, now = _distances_by_name(old), _distances_by_name(new)
    changes = [DistanceChange(*names, was[names], now[names]) for names in now if names in was]
    changes += [
        DistanceChange(after.start.side, after.goal.side, before.distance, after.distance)
        for before, after in pairs
        if after.kind != "objective"
    ]
    for joined, parted in ((old, new), (new, old)):
        separated = set(map(frozenset, parted.separated))
        for connection in joined.connections:
            names = connection.start.side, connection.goal.side
            if frozenset(names) in separated or (connection.kind == "ends" and not parted.connections):
                figures = (
                    (connection.distance, math.inf) if joined is old else (math.inf, connection.distance)
                )
                changes.append(DistanceChange(*names, *figures))
    kept = (change for change in changes if _is_noticeable(change.old, change.new, cell))
    return tuple(sorted(kept, key=lambda change: -abs(change.new - change.old)))


def _distances_by_name(findings: Findings) -> dict[tuple[str, str], float]:
    spawns, objectives = findings.places.of("spawn"), findings.places.of("objective")
    return {
        (spawn.name, objective.name): distance
        for spawn, row in zip(spawns, findings.distances.tolist(), strict=True)
        for objective, distance in zip(objectives, row, strict=True)
    }


def _is_noticeable(old: float, new: float, cell: float) -> bool:
    return old != new and abs(new - old) > max(2 * _MOVE * cell, _MIN_DISTANCE_CHANGE * min(old, new))


def _sightlines_only_in(findings: Findings, other: Findings) -> tuple[Sightline, ...]:
    known = {frozenset((line.one.name, line.other.name)) for line in other.sightlines}
    return tuple(line for line in findings.sightlines if {line.one.name, line.other.name} not in known)


def _chokepoint_changes(
    old: Findings, new: Findings, edited: list[Patch], cell: float
) -> tuple[ChokepointChange, ...]:
    """The changes to major chokepoints near edited floor.

    A chokepoint far from any edit is as it was, even if it has slid along its corridor or changed its rank.
    """
    tree = shapely.STRtree([patch.geometry for patch in edited])

    def is_edited(gap: Chokepoint | None) -> bool:
        return (
            gap is not None and len(tree.query(shapely.LineString(gap.ends), "dwithin", gap.width + cell)) > 0
        )

    was, now = _near_majors(old, new, cell), _near_majors(new, old, cell)
    reach = np.maximum.outer([gap.width for gap in was], [gap.width for gap in now]) + 2 * cell
    partners = dict(_pair_up(cdist(_positions(was), _positions(now)), reach))
    unpaired = sorted(set(range(len(now))) - set(partners.values()))
    changes = [
        ChokepointChange(gap, now[partners[at]] if at in partners else None) for at, gap in enumerate(was)
    ]
    changes += [ChokepointChange(None, now[at]) for at in unpaired]

    def is_reported(change: ChokepointChange) -> bool:
        gaps = [gap for gap in (change.old, change.new) if gap]
        least = max(_MOVE * cell, _MIN_WIDTH_CHANGE * gaps[0].width)
        is_changed = len(gaps) == 1 or abs(gaps[0].width - gaps[1].width) > least
        return is_changed and any(gap.is_major for gap in gaps) and any(map(is_edited, gaps))

    return tuple(filter(is_reported, changes))


def _near_majors(findings: Findings, other: Findings, cell: float) -> list[Chokepoint]:
    """A level's major chokepoints, and those minor ones that could be a major one of the other level."""
    majors, gaps = other.major_chokepoints, findings.chokepoints
    reach = np.maximum.outer([gap.width for gap in gaps], [gap.width for gap in majors]) + 2 * cell
    is_near = np.sum(cdist(_positions(gaps), _positions(majors)) <= reach, axis=1) > 0
    return [gap for gap, near in zip(gaps, is_near, strict=True) if gap.is_major or near]


def _meeting_change(old: Findings, new: Findings, cell: float) -> tuple[Point, Point] | None:
    """Routes that are about equally quick may swap places, so each of them counts as a first meeting."""
    if not (old.meetings and new.meetings):
        return None
    was, now = (
        [
            encounter.position
            for connection in findings.meetings
            for encounter in connection.encounters
            if not _is_noticeable(2 * encounter.walked, findings.meetings[0].distance, cell)
        ]
        for findings in (old, new)
    )
    limit = max(2 * _MOVE * cell, _MIN_DISTANCE_CHANGE * new.meetings[0].distance)
    return (was[0], now[0]) if cdist(was, now).min() > limit else None


def _has_fairness_changed(old: Findings, new: Findings, cell: float) -> bool:
    """Whether the verdict changed, or else the lead, by more than small moves of the places explain."""
    was, now = old.fairness, new.fairness
    if was is None or now is None:
        return (was is None) != (now is None)
    if was.is_fair or now.is_fair:
        return was.is_fair != now.is_fair
    gaps = [fairness.longer.distance - fairness.shorter.distance for fairness in (was, now)]
    is_larger = abs(now.lead - was.lead) > _MIN_LEAD_CHANGE and abs(gaps[0] - gaps[1]) > 4 * _MOVE * cell
    return is_larger or was.shorter.side != now.shorter.side
