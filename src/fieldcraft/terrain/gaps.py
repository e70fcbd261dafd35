"""Gaps: every place where the floor is locally narrowest, and the basins of wider ground between them.

Points are spread along the walls and triangulated. A Delaunay edge whose opposite angles are both acute is a
saddle of the clearance, and so a *gap*. The triangles that no gap parts form a *basin*, whose widest empty
circle is its *peak*. The medial axis is not used, because it is built on smoothed walls and goes round every
pillar, while gaps are measured on the true walls with the small pillars taken away.

Lengths are in the units of the outline's lattice.
"""

import math
from dataclasses import dataclass

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.bvh import z_order
from fieldcraft.terrain.delaunay import NO_EDGE, triangulate
from fieldcraft.terrain.geometry import TOO_THIN, Walls, directions, dot, norm
from fieldcraft.terrain.graphs import enumerate_groups, label_components
from fieldcraft.terrain.medial_axis import OUTLINE_ROUNDING, Outline, find_steps

_DRAWN_SPACING = 2  # times `Lattice.min_detail`, between points along a wall. On tiles it is one cell
_MAX_ADDED_POINTS = 1_000_000  # past this, the points are spread more thinly
_FINER = 8  # the triangulation's lattice is this much finer, so that rounding keeps close walls apart
_RIGHT_ANGLE = 1e-3  # an angle with a smaller cosine than this is not acute


@dataclass(frozen=True)
class Gaps:
    """The gaps of a floor without its pillars, as a graph whose vertices are the basins."""

    ends: Floats  # (gap, end, xy), on the walls
    width: Floats
    steps: Ints  # how many of the gap's ends are corners of a staircase of tiles
    basins: Ints  # (gap, side)
    points: Ints  # (gap, end): the wall of `walls` that starts at or next to each end
    walls: Walls  # cut into short pieces
    spacing: float  # the greatest length of a piece
    peak: Floats  # for each basin, the diameter of its widest empty circle
    area: Floats  # for each basin
    ring_size: Floats  # for each ring of the outline, about its diameter
    is_pillar: Bools  # for each ring of the outline


def find_gaps(outline: Outline, min_width: float) -> Gaps:
    """Find the gaps. An obstacle is no pillar if an agent that needs `min_width` cannot pass it."""
    spacing = _choose_spacing(outline)
    pieces, is_on_stairs = _cut_walls(outline, spacing)
    _, sizes = _circles_round(outline.true_walls, outline.true_walls.ring)
    mesh = _Mesh(pieces)
    is_pillar = _find_pillars(mesh, sizes, min_width)
    if is_pillar.any():
        is_kept = ~is_pillar[pieces.ring]
        pieces, is_on_stairs = (
            Walls.from_rings(pieces.starts[is_kept], pieces.ring[is_kept]),
            is_on_stairs[is_kept],
        )
        mesh = _Mesh(pieces)

    # Side i of a triangle runs from its corner i to the next, and so faces the corner before.
    x, y = pieces.starts[:, 0][mesh.corners], pieces.starts[:, 1][mesh.corners]
    run, rise = x[:, [1, 2, 0]] - x, y[:, [1, 2, 0]] - y
    squares = run * run + rise * rise
    lengths = np.sqrt(squares)
    others = squares[:, [1, 2, 0]] + squares[:, [2, 0, 1]]
    is_acute = others - squares > 2 * _RIGHT_ANGLE * lengths[:, [1, 2, 0]] * lengths[:, [2, 0, 1]]
    areas = (run[:, 0] * rise[:, 1] - rise[:, 0] * run[:, 1]) / 2
    (a, b, c), has_centre = lengths.T, is_acute[:, 0] & is_acute[:, 1] & is_acute[:, 2]
    diameters = np.divide(a * b * c, 2 * areas, out=np.maximum(np.maximum(a, b), c), where=has_centre)

    one, other = mesh.inner, mesh.twin[mesh.inner]
    is_gap = is_acute.ravel()[one] & is_acute.ravel()[other]
    basin = label_components(one[~is_gap] // 3, other[~is_gap] // 3, len(areas))
    peak = np.zeros(basin.max() + 1)
    np.maximum.at(peak, basin, diameters)

    halves = np.column_stack([one[is_gap], other[is_gap]])
    points = mesh.corners.ravel()[halves]
    ends = _shortest_lines(pieces, points)
    width, steps = norm(ends[:, 1] - ends[:, 0]), is_on_stairs[points].sum(axis=1)
    area = np.bincount(basin, areas).astype(float)
    return Gaps(ends, width, steps, basin[halves // 3], points, pieces, spacing, peak, area, sizes, is_pillar)


def _choose_spacing(outline: Outline) -> float:
    detail = outline.lattice.min_detail
    affordable = math.ceil(norm(outline.true_walls.vectors).sum() / detail / _MAX_ADDED_POINTS)
    return float(detail * max(1 if outline.is_tiled else _DRAWN_SPACING, affordable))


def _cut_walls(outline: Outline, spacing: float) -> tuple[Walls, Bools]:
    """The walls in short, even pieces, and whether each piece starts at a corner of a staircase."""
    walls = outline.true_walls
    lengths = norm(walls.vectors)
    counts = np.ceil((lengths - OUTLINE_ROUNDING) / spacing).clip(min=1).astype(np.int64)
    wall, ordinal = enumerate_groups(counts)
    is_step = find_steps(walls, outline.lattice.min_detail) & outline.is_tiled
    is_on_stairs = (is_step | is_step[walls.preceding])[wall] & (ordinal == 0)
    return Walls.from_rings(walls.at(wall, ordinal / counts[wall]), walls.ring[wall]), is_on_stairs


class _Mesh:
    """The Delaunay triangles of the floor inside `walls`. Half-edge 3t + i leaves corner i of triangle t."""

    def __init__(self, walls: Walls) -> None:
        self.walls = walls
        points = np.round(walls.starts * _FINER).astype(np.int64)
        pairs = np.column_stack([np.arange(len(points)), walls.following])
        whole, wall_edges = triangulate(points, pairs, z_order(walls.starts))
        if (wall_edges == NO_EDGE).any():
            raise InputError(TOO_THIN)
        twin, behind = whole.twin, whole.twin[wall_edges]
        twin[behind] = twin[wall_edges] = NO_EDGE
        inner = np.flatnonzero(twin > np.arange(len(twin)))
        part = label_components(inner // 3, twin[inner] // 3, len(twin) // 3)
        is_floor = np.isin(part, part[wall_edges // 3], kind="table")
        is_kept = np.repeat(is_floor, 3)
        number = np.cumsum(is_kept) - 1

        self.corners = whole.origin[is_kept].reshape(-1, 3)  # (triangle, corner): the wall that starts there
        self.twin = number[twin[is_kept]]  # for each inner half-edge, its reverse
        self.inner = number[inner[is_kept[inner]]]  # one half of each edge that is not a wall
        self.solid = part[behind[np.flatnonzero(np.diff(walls.ring, prepend=-1))] // 3]  # behind each ring


def _circles_round(walls: Walls, group: Ints) -> tuple[Floats, Floats]:
    """The centre and diameter of a circle round each group of walls. The centre is that of their length."""
    lengths, middles = norm(walls.vectors), walls.starts + walls.vectors / 2
    sums = [np.bincount(group, lengths * values) for values in middles.T]
    centres = np.column_stack(sums) / np.bincount(group, lengths)[:, None]
    radii = np.zeros(len(centres))
    np.maximum.at(radii, group, norm(walls.starts - centres.take(group, axis=0)))
    return centres, 2 * radii


def _find_pillars(mesh: _Mesh, sizes: Floats, min_width: float) -> Bools:
    """Which rings are pillars: obstacles with no floor inside that are small, alone or as a tight cluster."""
    walls = mesh.walls
    is_solid = walls.are_holes & (np.bincount(mesh.solid)[mesh.solid] == 1)
    links = mesh.corners.ravel()[[mesh.inner, mesh.twin[mesh.inner]]]
    one, other = walls.ring[links]
    links = links[:, (one != other) & (is_solid[one] | is_solid[other])]
    lengths = norm(walls.starts.take(links[0], axis=0) - walls.starts.take(links[1], axis=0))
    is_pillar = _is_small(walls, walls.ring, links, lengths, min_width)

    one, other = walls.ring[links]
    is_close = lengths + OUTLINE_ROUNDING < np.minimum(sizes[one], sizes[other])
    is_close &= is_solid[one] & is_solid[other]
    if is_close.any():
        cluster = label_components(one[is_close], other[is_close], len(sizes))
        is_pillar |= _is_small(walls, cluster[walls.ring], links, lengths, min_width)[cluster]
    return np.asarray(is_pillar & is_solid)


def _is_small(walls: Walls, group: Ints, links: Ints, lengths: Floats, min_width: float) -> Bools:
    """Whether each group of walls is smaller than the room to pass it. `links` are (end, Delaunay edge).

    That room is the geometric mean of the distance to the nearest other wall, and the distance to the nearest
    on the opposite side. So a post is small even near a wall, and the pier between two doors is not.
    """
    centres, sizes = _circles_round(walls, group)
    near, far = group[links.ravel()], links[::-1].ravel()
    is_outward = near != group[far]
    near, far, lengths = near[is_outward], far[is_outward], np.tile(lengths, 2)[is_outward]
    headings = directions(walls.starts.take(far, axis=0) - centres.take(near, axis=0))

    nearest, opposite = np.full((2, len(sizes)), np.inf)
    np.minimum.at(nearest, near, lengths)
    is_nearest = lengths <= nearest[near] + OUTLINE_ROUNDING  # ties count alike, which keeps symmetry
    side = np.column_stack([np.bincount(near, is_nearest * values, len(sizes)) for values in headings.T])
    is_opposite = dot(headings, side.take(near, axis=0)) < _RIGHT_ANGLE
    np.minimum.at(opposite, near[is_opposite], lengths[is_opposite])
    return np.asarray((sizes + OUTLINE_ROUNDING < np.sqrt(nearest * opposite)) & (opposite >= min_width))


def _shortest_lines(walls: Walls, points: Ints) -> Floats:
    """Make each line between two points exact: keep one end, and slide the other along a wall beside it."""
    lines = walls.starts.take(points, axis=0)
    best, least = lines.copy(), norm(lines[:, 1] - lines[:, 0])
    for end in (0, 1):
        fixed = lines[:, 1 - end]
        for wall in (points[:, end], walls.preceding[points[:, end]]):
            vectors = walls.vectors.take(wall, axis=0)
            foot = walls.at(
                wall,
                (dot(fixed - walls.starts.take(wall, axis=0), vectors) / dot(vectors, vectors)).clip(0, 1),
            )
            lengths = norm(foot - fixed)
            shorter = np.flatnonzero(lengths < least - 1)
            best[shorter, end], best[shorter, 1 - end] = foot[shorter], fixed[shorter]
            least[shorter] = lengths[shorter]
    return np.asarray(best)
