"""Measures baked on square cells, for an engine to look up. Row 0 is at the least y."""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import check_grid_size
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.export.request import Request

FORMAT = 1
MEASURES = ("clearance", "width", "curvature", "bend", "traffic", "exposure")

_CELLS_ACROSS = 512  # a drawn level, by default
_ROUNDING = 1e-6  # cells
_EXACT_CELLS = 512 * 512  # of floor; past this, exposure is sampled more sparsely in the open
_OPEN = 2  # spacings of clearance, at which a cell sees the four samples round it
_WALL_FOOT = 100  # of 255: the grey at which a wall starts, dark enough to read back as a wall
_WALL_SLOPE = 25  # greys for each cell into it


def write_grids(terrain: Terrain, request: Request) -> bytes:
    side, centres = _cells(terrain.level, request.resolution)
    clearance = terrain.clearance(centres)
    grids = {"walkable": clearance >= terrain.radius - _ROUNDING * side}
    for name in MEASURES:
        if name in request.show or not request.show:
            grids[name] = _measure(terrain, name, centres, clearance, side).astype(np.float32)
    if "regions" in request.show or not request.show:
        grids["region"] = np.array([terrain.region_at(row) for row in centres], np.int32)
    archive = io.BytesIO()
    np.savez_compressed(archive, format=FORMAT, origin=terrain.level.bounds[:2], resolution=side, **grids)
    return archive.getvalue()


def write_heightmap(terrain: Terrain, request: Request) -> bytes:
    """Darker is higher, as in Morris's renderer: the floor is white, and walls rise from their foot."""
    _, centres = _cells(terrain.level, request.resolution)
    depth = np.asarray(ndimage.distance_transform_edt(np.isnan(terrain.clearance(centres))))
    greys = np.where(depth == 0, 255, np.maximum(_WALL_FOOT - _WALL_SLOPE * (depth - 1), 0)).astype(np.uint8)
    image = io.BytesIO()
    Image.fromarray(greys[::-1] if terrain.level.y_up else greys).save(image, "png")
    return image.getvalue()


def _measure(terrain: Terrain, name: str, centres: Floats, clearance: Floats, side: float) -> Floats:
    if name == "exposure":
        return _exposure(terrain, centres, clearance / side)
    return clearance if name == "clearance" else np.asarray(getattr(terrain, name)(centres))


def _exposure(terrain: Terrain, centres: Floats, room: Floats) -> Floats:
    """It is slow to measure and, away from walls, slow to change. `room` is the clearance in cells."""
    spacing = math.ceil(math.sqrt(np.count_nonzero(room >= 0) / _EXACT_CELLS))
    is_open = (room >= _OPEN * spacing) & (spacing > 1)
    exposure = np.empty(room.shape)
    exposure[~is_open] = terrain.exposure(centres[~is_open])
    if is_open.any():
        samples = terrain.exposure(centres[::spacing, ::spacing])
        exposure[is_open] = ndimage.map_coordinates(samples, np.divide(np.nonzero(is_open), spacing), order=1)
    return exposure


def _cells(level: Level, resolution: float | None) -> tuple[float, Floats]:
    """The side of a cell, and the centres [y, x] of those that cover the level."""
    low, high = np.reshape(level.bounds, (2, 2))
    side = resolution or level.cell_size or float((high - low).max()) / _CELLS_ACROSS
    columns, rows = (int(min(count, 1e15)) for count in np.ceil((high - low) / side - _ROUNDING).clip(min=1))
    check_grid_size(columns, rows)
    return side, low + side * (np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) + 0.5)
