"""Baking a terrain into the tables of `core/tactics/tables.py`, and closing doors in a copy of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Floats, Ints, columns, table
from fieldcraft.core.tactics.sight import line_cost, sees
from fieldcraft.core.tactics.spaces import NO_EDGE, exit_edge, exits_by, meets_door
from fieldcraft.core.tactics.tables import Link, TacticalSpot, TacticalTables
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.geometry import Walls, norm
from fieldcraft.terrain.graphs import group_by
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.tactical.links import link_spots
from fieldcraft.terrain.tactical.spaces import bake_costs, bake_space, with_doors
from fieldcraft.terrain.tactical.spots import choose_spots, default_spacing, grid_over

MEASURES = ("width", "curvature", "clearance", "exposure", "traffic")

_MAX_SPOTS_WITH_BITS = 5600  # their bits take 3.9 MB
_ON_WALL = 4.0  # lattice units; from a spot this near to a wall, a line may be outside from its very start
_MAX_GRID_CELLS = 1_000_000  # of the lattice of spots, walls included


class DoorOutlines(NamedTuple):
    """One door as each of a map's spaces has it, in that space's lattice units."""

    sight: Walls
    floor: Walls
    body: Walls  # grown by the body's radius


def free_spaces(pipeline: Pipeline) -> tuple[FreeSpace, FreeSpace, FreeSpace]:
    """What a map's `sight`, `floor` and `body` are baked from."""
    navigation = pipeline.navigation
    return navigation.sight_space, navigation.floor_space, navigation.agent_space


def bake(pipeline: Pipeline, spacing: float | None) -> TacticalTables:
    """The tables of a terrain with every door open. Without a `spacing`, one is chosen to suit the level."""
    level, navigation = pipeline.level, pipeline.navigation
    left, top, right, bottom = level.floor.bounds
    width, height = right - left, bottom - top
    least = max(math.sqrt(width * height / _MAX_GRID_CELLS), max(width, height) / _MAX_GRID_CELLS)
    if spacing is None:
        spacing = max(default_spacing(level, pipeline.radius), least)
    elif spacing < least:
        raise InputError(f"A spacing of {spacing:g} makes too many spots. Give at least {1.01 * least:.3g}.")
    baked = {free: bake_space(free) for free in set(free_spaces(pipeline))}
    (sight, reflex_corners), (floor, _), (body, _) = (baked[free] for free in free_spaces(pipeline))

    grid = grid_over(level, spacing)
    points, is_chokepoint = choose_spots(pipeline, body, grid)
    if len(points) == 0:
        cause = f"The tactical map has no spots: a body of radius {pipeline.radius:g} has no room to stand."
        raise InputError(f"{cause} Analyse the level with a smaller radius.")
    points, pairs = link_spots(navigation.agent_space, body, points, spacing)
    count = len(points)
    column, row = ((points - grid[:2]) / spacing).astype(np.int64).T
    first_spots, order = group_by(row * grid.columns + column, grid.columns * grid.rows)
    points, is_chokepoint = points[order], np.pad(is_chokepoint, (0, count - len(is_chokepoint)))[order]
    tails, heads = np.argsort(order)[np.concatenate([pairs, pairs[:, ::-1]])].T
    first_links, _ = group_by(tails, count)
    link_order = np.lexsort([norm(points[heads] - points[tails]), tails])

    spots = table(
        TacticalSpot,
        count,
        x=points[:, 0],
        y=points[:, 1],
        first_link=first_links[:-1],
        end_link=first_links[1:],
        is_chokepoint=is_chokepoint,
        **{name: _measure(pipeline, name, points) for name in MEASURES},
    )
    cost_grid, costs = bake_costs(level)
    tables = TacticalTables(
        spots=spots,
        links=table(Link, len(heads), spot=heads[link_order]),
        spacing=spacing,
        detail=min(level.cell_size or math.inf, spacing / 2) / 2,
        sight_bits=np.zeros((count if count <= _MAX_SPOTS_WITH_BITS else 0, (count + 7) // 8), np.uint8),
        spot_grid=grid,
        first_spots=first_spots.astype(np.int32),
        sight=sight,
        reflex_corners=reflex_corners,
        floor=floor,
        body=body,
        cost_grid=cost_grid,
        costs=costs,
    )
    _fill_link_costs(tables)
    _fill_sight_bits(
        tables, navigation.sight_space.lattice.rounded(points), np.full(count, sight.edges[0], np.int64)
    )
    return tables


def close_doors(tables: TacticalTables, doors: Sequence[DoorOutlines]) -> TacticalTables:
    """A copy of open `tables` with some doors closed. It is a new object even if there are none."""
    if not doors:
        return tables._replace()
    closed = tables._replace(
        links=columns(tables.links).copy(),
        sight_bits=tables.sight_bits.copy(),
        sight=with_doors(tables.sight, [door.sight for door in doors]),
        floor=with_doors(tables.floor, [door.floor for door in doors]),
        body=with_doors(tables.body, [door.body for door in doors]),
    )
    _cut_links_and_bits(closed)
    return closed


def _measure(pipeline: Pipeline, name: str, points: Floats) -> Floats:
    """A measure at each spot. It is 0 in a pocket of floor that is too small to have a skeleton."""
    return np.asarray(np.nan_to_num(pipeline.measure(name, points)))


@entry_point
def _fill_link_costs(tables: TacticalTables) -> None:
    spots = tables.spots
    for one in range(len(spots)):
        for link in range(spots[one].first_link, spots[one].end_link):
            other = int(tables.links[link].spot)
            start, end = spots[min(one, other)], spots[max(one, other)]  # so that both ways round alike
            tables.links[link].cost = line_cost(tables, start.x, start.y, end.x, end.y)


@entry_point
def _fill_sight_bits(tables: TacticalTables, points: Floats, screens: Ints) -> None:
    """Set the bits. `points` are the spots on the lattice, and `screens` holds any edge for each spot.

    Neighbouring lines are mostly blocked by the same edge, so two edges are tried before a line is traced:
    the one that hid the spot before this one, and the one that hid this spot from the viewpoint before.
    """
    space, spots, bits = tables.sight, tables.spots, tables.sight_bits
    for one in range(len(bits)):
        ax, ay = points[one, 0], points[one, 1]
        is_on_wall = spots[one].clearance <= _ON_WALL * space.unit
        screen = screens[one]
        for other in range(one + 1):
            bx, by = points[other, 0], points[other, 1]
            if exits_by(space, screen, ax, ay, bx, by):
                screens[other] = screen
            elif exits_by(space, screens[other], ax, ay, bx, by):
                screen = screens[other]
            else:
                found = exit_edge(space, ax, ay, bx, by)
                if found != NO_EDGE:
                    screen = screens[other] = found
                elif not is_on_wall or sees(
                    tables, spots[one].x, spots[one].y, spots[other].x, spots[other].y
                ):
                    bits[one, other >> 3] |= 1 << (other & 7)
                    bits[other, one >> 3] |= 1 << (one & 7)


@entry_point
def _cut_links_and_bits(tables: TacticalTables) -> None:
    spots, bits = tables.spots, tables.sight_bits
    for one in range(len(spots)):
        for link in range(spots[one].first_link, spots[one].end_link):
            other = int(tables.links[link].spot)
            start, end = spots[min(one, other)], spots[max(one, other)]
            if meets_door(tables.body, start.x, start.y, end.x, end.y):
                tables.links[link].cost = math.inf
    for one in range(len(bits)):
        for byte in range((one >> 3) + 1):
            if bits[one, byte] == 0:
                continue
            for other in range(8 * byte, min(8 * byte + 8, one + 1)):
                start, end = spots[one], spots[other]
                if meets_door(tables.sight, start.x, start.y, end.x, end.y):
                    bits[one, byte] &= 255 - (1 << (other & 7))
                    bits[other, one >> 3] &= 255 - (1 << (one & 7))
