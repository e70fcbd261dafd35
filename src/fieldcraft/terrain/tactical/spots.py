"""Choosing where the spots go.

Candidates come in rounds: chokepoints, a lattice, places beside corners, whatever ground is still far from a
spot, and places of cover against the walls. A candidate is taken unless the body can walk straight from it to
a nearby spot. Candidates that mirror each other are judged together, so a symmetric level gets symmetric
spots.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints, columns
from fieldcraft.core.tactics.grids import column_at, row_at
from fieldcraft.core.tactics.spaces import contains, is_clear
from fieldcraft.core.tactics.tables import NO_SPOT, Grid, Space
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import directions, dot
from fieldcraft.terrain.pipeline import Pipeline

_LATTICE_SPOTS = 2600  # at most, at the default spacing
_SPOTS_WITH_COVER = 4200  # places of cover are added up to this many spots, which bake in about a second
_BODY_WIDTHS = 2.0  # the default spacing on a small level without tiles
_SPOTS_FOR_A_POINT = 1000  # on a level without tiles, if the agent has no radius
_MIN_LATTICE_SPOTS = 600  # on a level without tiles, however wide the body is

# In spacings, how near a spot must be to make a candidate of each round needless.
_LATTICE_GAP = 0.3
_CORNER_GAP = 0.45
_FILL_GAP = 0.95
_NOOK_GAP = 1.5
_MIN_COVER_GAP = 0.2  # for a place of cover, the gap is this, the body's width or most of a tile, if more
_COVER_GAP_IN_TILES = 0.75

_CORNER_STANDOFF = 0.1  # spacings; between a corner and the body on the spot beside it
_MAX_MITRE = 2.0  # times the distance from the walls; how far off the tip of a sharp corner its spot may be
_FILL_DIVISIONS = 3  # of a spacing, in the finer lattice that fills corridors
_PROMINENCE_SAMPLES = 16  # on a circle round a corner
_NOOK_DEPTH = 0.9  # of the way from the middle of a triangle of the mesh to each of its corners
_TIE = 1e-6  # spacings; lengths that differ by less are equal


class _Chosen(NamedTuple):
    """The candidates that have been taken, in a linked list for each cell of a grid."""

    grid: Grid
    latest: Ints  # for each cell, the last candidate that was taken in it, or NO_SPOT
    earlier: Ints  # for each taken candidate, the one that was taken before it in its cell, or NO_SPOT


def default_spacing(level: Level, radius: float) -> float:
    """One tile or two body widths, or as much more as keeps a big level to a few thousand spots."""
    area = level.floor.area
    least = math.sqrt(area / _LATTICE_SPOTS)
    if level.cell_size:
        return level.cell_size * math.ceil(least / level.cell_size)
    wanted = _BODY_WIDTHS * 2 * radius or math.sqrt(area / _SPOTS_FOR_A_POINT)
    return max(min(wanted, math.sqrt(area / _MIN_LATTICE_SPOTS)), least)


def grid_over(level: Level, spacing: float) -> Grid:
    """A grid that is centred on the floor and covers it. Its cells' centres are the lattice of spots."""
    low, high = np.reshape(level.floor.bounds, (2, 2))
    count = np.ceil((high - low) / spacing - _TIE).astype(int) + 2
    left, top = ((low + high - count * spacing) / 2).tolist()
    return Grid(left, top, spacing, int(count[0]), int(count[1]))


def choose_spots(pipeline: Pipeline, body: Space, grid: Grid) -> tuple[Floats, Bools]:
    """The positions of the spots, and whether each is at a chokepoint."""
    spacing = grid.side
    chokepoints = np.reshape([each.position for each in pipeline.partition.chokepoints], (-1, 2))
    chokepoints = pipeline.navigation.agent_space.nearest(chokepoints) if len(chokepoints) else chokepoints
    lattice = _where_inside(body, _lattice(grid, 1))
    corners = _where_inside(body, _beside_corners(pipeline, spacing))
    fill = _where_inside(body, _lattice(grid, _FILL_DIVISIONS))
    triangles = pipeline.navigation.agent_space.triangles
    middles = triangles.mean(axis=1, keepdims=True)
    nooks = np.concatenate([middles, middles + _NOOK_DEPTH * (triangles - middles)], axis=1).swapaxes(0, 1)
    nooks = _where_inside(body, nooks.reshape(-1, 2))
    cover = np.concatenate([_where_inside(body, _against_walls(pipeline, spacing)), corners])
    cover, cover_groups = _best_first(cover, -_prominence(body, cover, spacing), grid)
    cover_gap = max(2 * pipeline.radius, _COVER_GAP_IN_TILES * (pipeline.level.cell_size or 0))
    rounds = [
        (chokepoints, np.arange(len(chokepoints)), _TIE),
        (lattice, np.zeros(len(lattice), np.int64), _LATTICE_GAP),
        (*_best_first(corners, _prominence(body, corners, spacing), grid), _CORNER_GAP),
        (*_best_first(fill, pipeline.floor.clearance(fill) / spacing, grid), _FILL_GAP),
        (nooks, np.arange(len(nooks)), _NOOK_GAP),
        (cover, cover_groups, max(cover_gap / spacing, _MIN_COVER_GAP) - _TIE),
    ]
    points = np.concatenate([candidates for candidates, _, _ in rounds])
    opens_group = np.concatenate([np.diff(groups, prepend=-1) != 0 for _, groups, _ in rounds])
    gaps = np.concatenate([np.full(len(groups), gap * spacing) for _, groups, gap in rounds])
    chosen = _Chosen(grid, np.full(grid.columns * grid.rows, NO_SPOT), np.empty(len(points), np.int64))
    is_taken = np.zeros(len(points), bool)
    _take_candidates(body, chosen, points, opens_group, gaps, is_taken)
    first_cover = len(points) - len(cover)
    if (is_too_many := np.cumsum(is_taken)[first_cover:] > _SPOTS_WITH_COVER).any():
        is_taken[first_cover:] &= cover_groups < cover_groups[is_too_many.argmax()]
    return points[is_taken], np.flatnonzero(is_taken) < len(chokepoints)


def _lattice(grid: Grid, divisions: int) -> Floats:
    """The centres of the cells of a grid, after each side is cut into `divisions`."""
    row, column = np.indices((grid.rows * divisions, grid.columns * divisions)).reshape(2, -1)
    return np.asarray(grid[:2] + (np.column_stack([column, row]) + 0.5) * (grid.side / divisions))


def _beside_corners(pipeline: Pipeline, spacing: float) -> Floats:
    """For each corner that juts into the floor, a point on its bisector that is clear of both its walls."""
    floor = pipeline.navigation.floor_space
    corners = columns(floor.mesh.corners)
    back = np.column_stack([corners["back_x"], corners["back_y"]])
    on = np.column_stack([corners["on_x"], corners["on_y"]])
    normal = on[:, ::-1] * (-1, 1)
    juts = dot(normal, back) < -_TIE
    outward = directions(-(back + on)[juts])
    mitre = 1 / np.maximum(dot(outward, normal[juts]), 1 / _MAX_MITRE)
    return np.asarray(
        floor.corners[juts] + outward * (mitre * _distance_from_walls(pipeline, spacing))[:, None]
    )


def _against_walls(pipeline: Pipeline, spacing: float) -> Floats:
    """Two points for each corner, one against each of its walls: behind it if it juts out, or else in it."""
    floor = pipeline.navigation.floor_space
    corners = columns(floor.mesh.corners)
    back = np.column_stack([corners["back_x"], corners["back_y"]])
    on = np.column_stack([corners["on_x"], corners["on_y"]])
    offsets = np.stack([on + on[:, ::-1] * (-1, 1), back + back[:, ::-1] * (1, -1)])
    return np.asarray(floor.corners + offsets * _distance_from_walls(pipeline, spacing)).reshape(-1, 2)


def _distance_from_walls(pipeline: Pipeline, spacing: float) -> float:
    """How far from the walls a spot at a corner lies."""
    standoff = _CORNER_STANDOFF * spacing
    if tile := pipeline.level.cell_size:  # no farther than the middle of a corridor that is one tile wide
        standoff = min(standoff, max(tile / 2 - pipeline.radius, _CORNER_STANDOFF * tile))
    return pipeline.radius + standoff


def _prominence(body: Space, points: Floats, spacing: float) -> Floats:
    """The share of a circle round each point that is free. It is highest at the tips that paths go round."""
    turns = np.exp(2j * np.pi * (np.arange(_PROMINENCE_SAMPLES) + 0.5) / _PROMINENCE_SAMPLES)
    around = points[:, None] + _CORNER_GAP * spacing * np.column_stack([turns.real, turns.imag])
    return np.asarray(_are_inside(body, around.reshape(-1, 2)).reshape(around.shape[:2]).mean(axis=1))


def _best_first(points: Floats, merits: Floats, grid: Grid) -> tuple[Floats, Ints]:
    """The points by falling merit, and a group's number for each. Mirror images of equal merit share one."""
    centre = np.add(grid[:2], np.multiply(grid[3:], grid.side / 2))
    offsets = np.sort(np.abs(points - centre), axis=1) / grid.side
    keys = np.round(np.column_stack([offsets, -np.nan_to_num(merits)]) / _TIE)
    order = np.lexsort(keys.T)
    return points[order], np.cumsum(np.diff(keys[order], axis=0, prepend=keys[order[:1]]).any(axis=1))


def _where_inside(space: Space, points: Floats) -> Floats:
    return points[_are_inside(space, points)]


def _are_inside(space: Space, points: Floats) -> Bools:
    is_inside = np.empty(len(points), bool)
    _test_points(space, np.ascontiguousarray(points), is_inside)
    return is_inside


@entry_point
def _test_points(space: Space, points: Floats, is_inside: Bools) -> None:
    for index in range(len(points)):
        is_inside[index] = contains(space, points[index, 0], points[index, 1])


@entry_point
def _take_candidates(
    body: Space, chosen: _Chosen, points: Floats, opens_group: Bools, gaps: Floats, is_taken: Bools
) -> None:
    """Judge the candidates in order. Those of one group do not count against each other."""
    grid = chosen.grid
    group_start = 0
    for index in range(len(points)):
        if opens_group[index]:
            group_start = index
        if not _has_spot_nearby(body, chosen, points, index, gaps[index], group_start):
            is_taken[index] = True
            cell = row_at(grid, points[index, 1]) * grid.columns + column_at(grid, points[index, 0])
            chosen.earlier[index] = chosen.latest[cell]
            chosen.latest[cell] = index


@kernel
def _has_spot_nearby(
    body: Space, chosen: _Chosen, points: Floats, index: int, gap: float, before: int
) -> bool:
    """Whether the body can go straight from a candidate to a spot within `gap`, taken before `before`."""
    grid = chosen.grid
    x, y = points[index, 0], points[index, 1]
    for row in range(row_at(grid, y - gap), row_at(grid, y + gap) + 1):
        for column in range(column_at(grid, x - gap), column_at(grid, x + gap) + 1):
            spot = chosen.latest[row * grid.columns + column]
            while spot != NO_SPOT:
                distance = length(points[spot, 0] - x, points[spot, 1] - y)
                is_near = distance <= (gap if spot < before else _TIE * grid.side)
                if is_near and is_clear(body, x, y, points[spot, 0], points[spot, 1]):
                    return True
                spot = chosen.earlier[spot]
    return False
