"""Exporting measures baked on square cells, for an engine to look up, and heightmaps."""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import check_grid_size
from fieldcraft.terrain.pipeline import Pipeline

_FORMAT = 1  # the version stored in an .npz file
_MEASURES = ("clearance", "width", "curvature", "bend", "traffic", "exposure")
_CELLS_ACROSS = 512  # by default, for a level without cells of its own
_ROUNDING = 1e-6  # cells
_EXACT_CELLS = 512 * 512  # of floor; past this, exposure is sampled more sparsely in the open
_OPEN_GROUND = 2  # clearance, in sample spacings, from which a cell sees the four samples round it
_WALL_FOOT = 100  # of 255: the grey at which a wall starts, dark enough to read back as a wall
_WALL_SLOPE = 25  # grey levels darker for each cell further into a wall


def write_grids(pipeline: Pipeline, show: tuple[str, ...], resolution: float | None) -> bytes:
    """An .npz file of the measures in `show`, or of all if it is empty. Row 0 is at the least y."""
    side, centres = _cells(pipeline.level, resolution)
    clearance = pipeline.measure("clearance", centres)
    grids = {"walkable": clearance >= pipeline.radius - _ROUNDING * side}
    for name in _MEASURES:
        if name in show or not show:
            grids[name] = _measure(pipeline, name, centres, clearance, side).astype(np.float32)
    if "regions" in show or not show:
        grids["region"] = np.array([pipeline.partition.region_at(row) for row in centres], np.int32)
    archive = io.BytesIO()
    np.savez_compressed(archive, format=_FORMAT, origin=pipeline.level.bounds[:2], resolution=side, **grids)
    return archive.getvalue()


def write_heightmap(pipeline: Pipeline, resolution: float | None) -> bytes:
    """A PNG in which darker is higher, as in Morris's renderer: white floor, and walls that slope up."""
    _, centres = _cells(pipeline.level, resolution)
    depth = np.asarray(ndimage.distance_transform_edt(np.isnan(pipeline.measure("clearance", centres))))
    greys = np.where(depth == 0, 255, np.maximum(_WALL_FOOT - _WALL_SLOPE * (depth - 1), 0)).astype(np.uint8)
    image = io.BytesIO()
    Image.fromarray(greys[::-1] if pipeline.level.y_up else greys).save(image, "png")
    return image.getvalue()


def _measure(pipeline: Pipeline, name: str, centres: Floats, clearance: Floats, side: float) -> Floats:
    if name == "exposure":
        return _exposure(pipeline, centres, clearance / side)
    return clearance if name == "clearance" else np.asarray(pipeline.measure(name, centres))


def _exposure(pipeline: Pipeline, centres: Floats, clearance: Floats) -> Floats:
    """Exposure, interpolated in the open parts of a big grid, to save time. `clearance` is in cells."""
    spacing = math.ceil(math.sqrt(np.count_nonzero(clearance >= 0) / _EXACT_CELLS))
    is_open = (clearance >= _OPEN_GROUND * spacing) & (spacing > 1)
    exposure = np.empty(clearance.shape)
    exposure[~is_open] = pipeline.measure("exposure", centres[~is_open])
    if is_open.any():
        samples = pipeline.measure("exposure", centres[::spacing, ::spacing])
        exposure[is_open] = ndimage.map_coordinates(samples, np.divide(np.nonzero(is_open), spacing), order=1)
    return exposure


def _cells(level: Level, resolution: float | None) -> tuple[float, Floats]:
    """The side of a cell, and the centres [y, x] of those that cover the level."""
    low, high = np.reshape(level.bounds, (2, 2))
    side = resolution or level.cell_size or float((high - low).max()) / _CELLS_ACROSS
    columns, rows = (int(min(count, 1e15)) for count in np.ceil((high - low) / side - _ROUNDING).clip(min=1))
    check_grid_size(columns, rows)
    return side, low + side * (np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) + 0.5)
