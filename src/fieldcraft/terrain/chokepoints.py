"""Chokepoints: the gaps of `gaps.py` that are markedly narrower than the ground on both sides of them.

Gaps are opened from the widest to the narrowest, and each joins the basins on its sides. A gap is a
chokepoint if, when its turn comes, both sides already hold a place that is markedly wider. It does not matter
whether another route has joined the two sides. Every test is a ratio, so none needs tuning to a map.

Equally wide gaps, such as those along a corridor, are opened together. No result then depends on the order in
which the walls are listed, and so a symmetric level gets symmetric chokepoints.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.gaps import Gaps, find_gaps
from fieldcraft.terrain.geometry import Point, Walls, cross, norm, weighted_median
from fieldcraft.terrain.medial_axis import OUTLINE_ROUNDING, Outline

MAJOR_IMPORTANCE = 0.2  # a chokepoint of at least this importance is major

# A chokepoint's width, as a share of the widest place on its narrower side and on its wider side, is at most:
_MAX_RATIO = 0.79  # under 0.8, which is a corridor's share of the T-junction that it meets
_MAX_WIDER_RATIO = 0.7  # under 0.707, which is a corridor's share of its crossroads
_MIN_WIDENING = 0.9  # times `Lattice.min_detail`; less may be just a bump in a wall
_STEP_DEPTH = 0.5  # cells; the corner of a staircase juts this far out of the slope that it stands for


@dataclass(frozen=True)
class Chokepoint:
    """A gap that is markedly narrower than the ground on both sides of it."""

    position: Point  # the middle of the line across the gap
    width: float  # the length of that line
    ends: tuple[Point, Point]  # the ends of that line, on the walls
    regions: tuple[int, int]  # the region on each side, as indices of `Terrain.regions`; they may be the same
    importance: float = 0.0  # 0 to 1: higher for a tighter gap, with more ground or a longer way round it
    is_major: bool = False  # whether `importance` is at least 0.2, which leaves out cracks and nooks


@dataclass(frozen=True)
class GapLines:
    """A line from wall to wall across each chokepoint. An end is both a point and a place on a wall."""

    ends: Floats  # (gap, end, xy)
    wall: Ints  # (gap, end): an index of the floor's walls
    along: Floats  # (gap, end): from 0 at the wall's start to 1 at its end
    is_passable: Bools  # whether the agent fits through
    importance: Floats


def find_gap_lines(outline: Outline, floor: Floor, radius: float) -> GapLines:
    """Find the chokepoints for an agent of `radius`, and those gaps too narrow for it that part two rooms."""
    min_width = 2 * outline.min_clearance(radius)
    gaps = find_gaps(outline, min_width)
    cuts = list(_Watershed(gaps, outline.lattice.min_detail, min_width).cuts())
    lines = np.reshape([cut.line for cut in cuts], (-1, 2, 2))
    importance = _importance(gaps, cuts, lines)
    lines, source = _split_at_pillars(lines, outline.true_walls, gaps.is_pillar)

    walls, unit = floor.walls, outline.lattice.unit
    # Each end is looked up from just inside the gap, since the far face of a thin wall may be as near.
    across = (lines[:, ::-1] - lines).reshape(-1, 2)
    inside = lines.reshape(-1, 2) + across * np.minimum(OUTLINE_ROUNDING / 2 / norm(across), 0.25)[:, None]
    wall, along, _ = floor.index.nearest(outline.lattice.to_level(inside))
    # Snap an end that is very near a corner to the start of that corner's wall.
    tolerance = 2 * OUTLINE_ROUNDING * unit / norm(walls.vectors[wall])
    wall = np.where(along >= 1 - tolerance, walls.following[wall], wall)
    along[(along >= 1 - tolerance) | (along <= tolerance)] = 0
    ends = walls.at(wall, along).reshape(-1, 2, 2)
    is_passable = norm(ends[:, 1] - ends[:, 0]) / unit >= min_width
    return GapLines(ends, wall.reshape(-1, 2), along.reshape(-1, 2), is_passable, importance[source])


class _Cut(NamedTuple):
    """A chokepoint, with what the watershed knew when it came to it."""

    gap: int
    line: Floats  # (end, xy)
    turn: int  # equally wide gaps have the same turn, and narrower gaps a later one
    peak: float  # the widest place on the narrower side
    area: float  # of the smaller side; 0 if a wider route joins the sides


class _Watershed:
    """Basins that grow as gaps are opened. A grown basin is known by its root in a union-find forest."""

    def __init__(self, gaps: Gaps, min_detail: float, min_width: float) -> None:
        self._gaps = gaps
        self._forest = _Forest(gaps.area.tolist())
        self._peak: list[float] = gaps.peak.tolist()
        self._middles: list[complex] = (gaps.ends.mean(axis=1) @ (1, 1j)).tolist()
        self._centre = complex(*gaps.walls.starts.mean(axis=0))  # every symmetry of the level keeps it fixed
        width = gaps.width + _STEP_DEPTH * min_detail * gaps.steps
        # A circle can bulge between the points of a wall, so even a plain corridor has peaks of this width.
        plain = np.sqrt(width * width + gaps.spacing * gaps.spacing)
        self._wide = np.maximum(plain / _MAX_RATIO, width + _MIN_WIDENING * min_detail).clip(min_width)
        self._very_wide = width / _MAX_WIDER_RATIO

    def cuts(self) -> Iterator[_Cut]:
        """The chokepoints, widest first."""
        gaps, forest, peak = self._gaps, self._forest, self._peak
        keys = gaps.width + 4 * OUTLINE_ROUNDING * gaps.steps  # a gap on stairs is the wider of two equals
        order = np.argsort(-keys)
        starts = np.flatnonzero(-np.diff(keys[order], prepend=math.inf) > 2 * OUTLINE_ROUNDING)
        wide_from = np.minimum.reduceat(self._wide[order], starts).tolist() if len(order) else []
        bounds, find = [*starts.tolist(), len(order)], forest.find
        rows = list(zip(order.tolist(), *gaps.basins[order].T.tolist(), strict=True))
        for turn, wide in enumerate(wide_from):
            sides = {gap: (find(a), find(b)) for gap, a, b in rows[bounds[turn] : bounds[turn + 1]]}
            if sum((peak[a] >= wide) + (peak[b] >= wide) for a, b in sides.values()) > 1:
                yield from self._cut_passages(sides, wide, turn)
            for a, b in sides.values():
                a, b = find(a), find(b)
                peak[forest.join(a, b)] = max(peak[a], peak[b])

    def _cut_passages(self, sides: dict[int, tuple[int, int]], wide: float, turn: int) -> Iterator[_Cut]:
        """Cut each passage that leads by equal gaps from a wide basin to another, perhaps through forks.

        `sides` has the two basins of each gap, and a basin is wide if its peak is at least `wide`.
        """
        peak, area = self._peak, self._forest.size
        exits, is_done = _close_dead_ends(sides, lambda basin: peak[basin] < wide)
        passages = []
        for gap, pair in sides.items():
            start = pair[0] if peak[pair[0]] >= wide else pair[1]
            if gap in is_done or peak[start] < wide:
                continue
            passage, end = [gap], sum(pair) - start
            while len(exits.get(end, ())) == 2:
                passage.append(sum(exits[end]) - passage[-1])
                end = sum(sides[passage[-1]]) - end
            is_done.add(passage[-1])
            passages.append((start, passage, end))

        # Past a fork, the widest of the other basins that its passages lead to stands for the far side.
        network = _networks(exits, sides, [end for _, _, end in passages if end in exits])
        rooms: dict[int, list[int]] = defaultdict(list)
        for start, _, end in sorted(passages, key=lambda each: (-peak[each[0]], -area[each[0]])):
            if end in exits:
                rooms[network[end]].append(start)
        for start, passage, end in passages:
            far = end
            if end in exits:
                if len(own := rooms[network[end]]) == 1:
                    continue
                far = next((room for room in own if room != start), start)
            if max(peak[start], peak[far]) >= self._very_wide[passage[0]]:
                facts = min(peak[start], peak[far]), min(area[start], area[far]) * (start != far)
                yield from (_Cut(gap, line, turn, *facts) for gap, line in self._middle_of(passage))

    def _middle_of(self, passage: list[int]) -> list[tuple[int, Floats]]:
        """The line halfway along a passage. There are two if they are mirror images, and well apart."""
        ends = self._gaps.ends
        if len(passage) == 1:
            return [(passage[0], ends[passage[0]])]
        middles = [self._middles[gap] for gap in passage]
        walked = [0.0, *accumulate(abs(b - a) for a, b in pairwise(middles))]
        half = walked[-1] / 2
        after = next(place for place in range(1, len(walked)) if walked[place] >= half)
        one, other = passage[after - 1], passage[after]
        short, over = half - walked[after - 1], walked[after] - half
        if (beside := self._line_beside(one, other)) is not None:
            return [(one, ends[one] + (beside - ends[one]) * (short / max(short + over, 1)))]
        nearer_centre = abs(middles[after - 1] - self._centre) - abs(middles[after] - self._centre)
        for lead in (short - over, nearer_centre):
            if abs(lead) > OUTLINE_ROUNDING:
                return [(one, ends[one])] if lead < 0 else [(other, ends[other])]
        is_one_door = short + over < 2 * self._gaps.width[one]
        return [(gap, ends[gap]) for gap in ([one] if is_one_door else [one, other])]

    def _line_beside(self, one: int, other: int) -> Floats | None:
        """The line of `other`, end for end with that of `one`, if a piece of wall joins each two ends."""
        points, following = self._gaps.points, self._gaps.walls.following
        for way in (slice(None), slice(None, None, -1)):
            pairs = zip(points[one].tolist(), points[other, way].tolist(), strict=True)
            if all(a == b or following[a] == b or following[b] == a for a, b in pairs):
                return np.asarray(self._gaps.ends[other, way])
        return None


def _close_dead_ends(
    sides: dict[int, tuple[int, int]], is_narrow: Callable[[int], bool]
) -> tuple[dict[int, set[int]], set[int]]:
    """The gaps out of each narrow basin that lead somewhere, and the gaps that lead into dead ends."""
    exits: dict[int, set[int]] = defaultdict(set)
    for gap, pair in sides.items():
        for basin in pair:
            if is_narrow(basin) and pair[0] != pair[1]:
                exits[basin].add(gap)
    dead_ends = [basin for basin, own in exits.items() if len(own) == 1]
    closed = set()
    for basin in dead_ends:  # the list grows, as each dead end that is closed may leave another
        if exits[basin]:
            closed.add(gap := exits[basin].pop())
            if (before := sum(sides[gap]) - basin) in exits:
                exits[before].remove(gap)
                if len(exits[before]) == 1:
                    dead_ends.append(before)
    return exits, closed


def _networks(
    exits: dict[int, set[int]], sides: dict[int, tuple[int, int]], forks: list[int]
) -> dict[int, int]:
    """Label each narrow basin with the first of `forks` that reaches it through narrow basins."""
    network: dict[int, int] = {}
    for fork in forks:
        waiting = [fork]
        while waiting:
            if (basin := waiting.pop()) in exits and basin not in network:
                network[basin] = fork
                waiting += [sum(sides[gap]) - basin for gap in exits[basin]]
    return network


class _Forest:
    """Union-find, with the total size of each set kept at its root."""

    def __init__(self, size: list[float]) -> None:
        self.size = size
        self._parent = list(range(len(size)))

    def find(self, item: int) -> int:
        parent = self._parent
        while parent[item] != item:
            parent[item] = item = parent[parent[item]]
        return item

    def join(self, one: int, other: int) -> int:
        """Join two sets, given by their roots, and return the new root."""
        if one != other:
            if self.size[one] < self.size[other]:
                one, other = other, one
            self._parent[other] = one
            self.size[one] += self.size[other]
        return one


def _importance(gaps: Gaps, cuts: list[_Cut], lines: Floats) -> Floats:
    """How much each chokepoint matters, from 0 to 1: its tightness, times what closing it would do.

    Suppose that it and all narrower gaps are closed. That either cuts off some ground, or forces a way round
    a chain of obstacles. The side of that ground, or the length of that chain, is the gap's *reach*, which is
    compared with the width of the level's typical room.
    """
    chosen = np.array([cut.gap for cut in cuts], np.int64)
    area = np.maximum([cut.area for cut in cuts], _area_cut_off(gaps.walls, gaps.points[chosen], lines))
    reach = np.sqrt(area)

    chains, rings = _Forest(gaps.ring_size.tolist()), gaps.walls.ring[gaps.points[chosen]].tolist()
    for _, equals in groupby(reversed(range(len(cuts))), lambda place: cuts[place].turn):
        places = list(equals)
        for place in places:
            if area[place] == 0:
                reach[place] = min(chains.size[chains.find(ring)] for ring in rings[place])
        for place in places:
            chains.join(*map(chains.find, rings[place]))

    typical = weighted_median(gaps.peak, gaps.area)
    tightness = np.sqrt(1 - gaps.width[chosen] / [cut.peak for cut in cuts])
    return np.asarray(np.round(tightness * reach / (reach + typical), 4))


def _area_cut_off(walls: Walls, points: Ints, lines: Floats) -> Floats:
    """The area that each line encloses with a ring, or 0 if it joins two. Its ends are beside `points`."""
    swept = cross(walls.starts, walls.vectors) / 2  # the shoelace formula, wall by wall
    before = np.cumsum(swept) - swept
    first, last = np.sort(points).T
    start, end = np.where((points[:, 0] == first)[:, None, None], lines, lines[:, ::-1]).swapaxes(0, 1)
    way_back = pairwise([walls.starts[last], end, start, walls.starts[first]])
    one = before[last] - before[first] + sum(cross(a, b) for a, b in way_back) / 2
    other = np.bincount(walls.ring, swept)[walls.ring[first]] - one
    area = np.where(np.minimum(one, other) > 0, np.minimum(one, other), np.maximum(one, other))
    return np.where(walls.ring[first] == walls.ring[last], area.clip(min=0), 0)


def _split_at_pillars(lines: Floats, walls: Walls, is_pillar: Bools) -> tuple[Floats, Ints]:
    """The parts of `lines` that are on the floor, and the index of the line that each is a part of."""
    is_used, source = is_pillar[walls.ring], np.arange(len(lines))
    if not (is_used.any() and len(lines)):
        return lines, source
    rings = shapely.linearrings(
        walls.starts[is_used], indices=(np.cumsum(is_pillar) - 1)[walls.ring[is_used]]
    )
    pillars, whole = np.asarray(shapely.polygons(rings)), np.asarray(shapely.linestrings(lines))
    line, pillar = shapely.STRtree(pillars).query(whole, "intersects")
    if len(line) == 0:
        return lines, source
    blocked, group = np.unique(line, return_inverse=True)
    rest = shapely.difference(whole[blocked], shapely.multipolygons(pillars[pillar], indices=group))
    parts, owner = shapely.get_parts(rest, return_index=True)
    is_long = shapely.length(parts) > OUTLINE_ROUNDING
    pieces = shapely.get_coordinates(parts[is_long]).reshape(-1, 2, 2)
    clear = np.delete(source, blocked)
    return np.concatenate([lines[clear], pieces]), np.concatenate([clear, blocked[owner[is_long]]])
