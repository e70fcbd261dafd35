"""ROS occupancy maps: an image, and a YAML file that places it in the map frame and gives its thresholds."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import is_file, resolve_reference
from fieldcraft.maps.file_formats.image import PixelRows, classify_pixels, open_image
from fieldcraft.maps.geometry.grids import CellSet
from fieldcraft.maps.geometry.polygons import polygonal_part
from fieldcraft.maps.geometry.shapes import place
from fieldcraft.maps.level import Level
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.parsing import Coordinate, FileSchema, read_yaml, validate
from fieldcraft.maps.wall_selection import MapPart, ReadOptions, WallSelection

_STATES = ("free", "unknown", "occupied")
_FREE, _UNKNOWN, _OCCUPIED = np.arange(3, dtype=np.uint8)
_UNKNOWN_GREY = 205  # the shade that ROS's map saver writes for unknown cells


class _RosMetadata(FileSchema):
    image: str
    resolution: float = Field(ge=1e-6, le=1e6)  # metres per pixel
    origin: tuple[Coordinate, Coordinate, Coordinate]  # x, y and yaw of the lower left corner
    negate: bool = False
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda v: str(v).lower())] = "trinary"


def read_ros(path: Path, options: ReadOptions) -> Level:
    """Read a ROS map from its YAML file. By default, occupied and unknown cells are walls."""
    options.check_supported("a ROS map", "walls", "floor", "see_through")
    metadata = validate(_RosMetadata, read_yaml(path), "ROS map")
    if not is_file(image_path := resolve_reference(path, metadata.image)):
        raise InputError(f"Its picture {image_path} is missing. Put it there, or correct 'image'.")
    image = open_image(image_path)
    unknown_as_free = 0  # pixels of _UNKNOWN_GREY that the thresholds make free

    def states_of(rows: PixelRows) -> NDArray[np.uint8]:
        nonlocal unknown_as_free
        shade = rows.brightness()
        states = _occupancy_states(shade, metadata)
        if metadata.mode != "raw":
            states[rows.transparent(below=255)] = _UNKNOWN
        unknown_as_free += int(np.count_nonzero((shade == _UNKNOWN_GREY) & (states == _FREE)))
        return states

    bounds = (0, 0, image.width, image.height)
    layer = classify_pixels([image], states_of)
    del image
    parts = []
    for value in layer.distinct_values():
        source = f"{_STATES[value]} cells"
        reason = "" if value == _FREE else source
        parts.append(MapPart(CellSet(layer, value), source, reason, {_STATES[value]: "cells"}))
    notes = []
    if unknown_as_free:
        cause = f"free_thresh {metadata.free_thresh:g} makes {unknown_as_free:,} pixels of the grey"
        notes.append(f"{cause} that means unknown count as free. Lower it to 0.196 to make them walls.")
        warnings.warn(f"{path}: {notes[0]}", InputWarning, stacklevel=2)
    level = build_level(WallSelection(parts, options), bounds, name=path.stem, notes=notes)
    return _to_map_frame(level, metadata)


def _occupancy_states(shade: NDArray[Any], metadata: _RosMetadata) -> NDArray[np.uint8]:
    """Classify shades as Nav2's map server does. In every mode, what is not free or occupied is unknown.

    Each threshold includes its end. Nav2 compares 32-bit floats, which decides a shade that is right on one.
    """
    is_raw = metadata.mode == "raw"
    fraction = shade.astype(np.float32) / np.float32(100 if is_raw else 255)
    occupancy = fraction if is_raw or metadata.negate else 1 - fraction
    states = np.full(shade.shape, _UNKNOWN)
    states[(occupancy >= np.float32(metadata.occupied_thresh)) & (occupancy <= 1)] = _OCCUPIED
    states[occupancy <= np.float32(metadata.free_thresh)] = _FREE
    return states


def _to_map_frame(level: Level, metadata: _RosMetadata) -> Level:
    """Convert a level from pixels with y down to metres in the ROS map frame."""
    size = metadata.resolution
    x, y, yaw = metadata.origin
    level = level.transformed((size, -size), (0.0, level.bounds[3] * size))
    areas = level.floor, level.see_through, shapely.box(*level.bounds)
    floor, see_through, frame = (polygonal_part(place(area, x, y, np.degrees(yaw))) for area in areas)
    return replace(level, floor=floor, see_through=see_through, bounds=frame.bounds)
