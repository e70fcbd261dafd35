"""Levels as cells: whether one is made of them, and which of them are floor."""

import math

import numpy as np
import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools
from fieldcraft.maps.level import Level, polygons_of
from fieldcraft.maps.limits import check_grid_size, edges_of
from fieldcraft.maps.tracing import fill_cells

_SLACK = 1e-4  # cells


def is_mostly_cells(level: Level) -> bool:
    """Whether half of the length of its walls, the border aside, is in edges a whole number of cells long."""
    if level.cell_size is None:
        return False
    edges = edges_of(polygons_of(level.floor))
    low, high = np.reshape(level.bounds, (2, 2))
    on_border = ((edges == low).all(axis=1) | (edges == high).all(axis=1)).any(axis=1)
    lengths = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1)[~on_border] / level.cell_size
    return bool(2 * lengths[np.abs(lengths - lengths.round()) < _SLACK].sum() >= lengths.sum())


def as_grid(level: Level) -> tuple[Bools, list[str]]:
    """The cells whose centres are floor, the right way up, and what a file of only those would lose."""
    if level.cell_size is None:
        raise InputError("This map is drawn geometry, with no cells to write. Save it as .geojson.")
    left, top, right, bottom = level.bounds
    size = level.cell_size
    columns, rows = (math.ceil(length / size - _SLACK) for length in (right - left, bottom - top))
    check_grid_size(columns, rows)
    corner, scale = ((left, bottom), (size, -size)) if level.y_up else ((left, top), (size, size))
    floor = shapely.transform(level.floor, lambda points: (points - corner) / scale)
    walkable = fill_cells(floor, columns, rows)
    if not walkable.any():
        raise InputError("No cell of this map has floor at its centre. Save it as .geojson.")

    edges = edges_of(polygons_of(floor))
    is_exact = (
        np.abs(edges - edges.round()).max() < _SLACK and np.ptp(edges, axis=1).min(axis=1).max() < _SLACK
    )
    losses = {
        "the exact outline of walls that are off the grid": not is_exact,
        "the coordinates, which become cells from the top left": (*corner, *scale) != (0, 0, 1, 1),
        "the markers": level.markers,
        "the travel costs": level.costs,
    }
    return walkable, [loss for loss, applies in losses.items() if applies]
