"""ROS occupancy maps: a YAML file that places a picture in the map frame and says how to read its shades."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import shapely
import yaml
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import KILOBYTE, beside, is_file, read_text
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.cells import Cells, whole_grid
from fieldcraft.maps.choice import Choice
from fieldcraft.maps.documents import Coordinate, Model, validate
from fieldcraft.maps.level import Level, area_of
from fieldcraft.maps.limits import MAX_NESTING
from fieldcraft.maps.parts import Part
from fieldcraft.maps.pixels import Band, classify, open_picture
from fieldcraft.maps.shapes import placed

_STATES = ("free", "unknown", "occupied")
_FREE, _UNKNOWN, _OCCUPIED = np.arange(3, dtype=np.uint8)
_UNKNOWN_GREY = 205  # what ROS's map saver writes
_MAX_BYTES = 64 * KILOBYTE


class _Description(Model):
    image: str
    resolution: float = Field(ge=1e-6, le=1e6)  # metres a pixel
    origin: tuple[Coordinate, Coordinate, Coordinate]  # x, y and yaw of the lower left corner
    negate: bool = False
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda v: str(v).lower())] = "trinary"


def read_ros(path: Path, choice: Choice) -> Level:
    choice.allow("a ROS map", "walls", "floor")
    described = validate(_Description, read_yaml(path), "ROS map")
    if not is_file(image := beside(path, described.image)):
        raise InputError(f"Its picture {image} is missing. Put it there, or correct 'image'.")
    picture, freed = open_picture(image), 0

    def states_of(band: Band) -> NDArray[np.uint8]:
        nonlocal freed
        shade = band.mean()
        states = _states(shade, described)
        states[band.transparent()] = _UNKNOWN
        freed += int(np.count_nonzero((shade == _UNKNOWN_GREY) & (states == _FREE)))
        return states

    (width, height), sheet = picture.size, classify(picture, states_of)
    del picture
    parts, notes = [], []
    for value in sheet.values():
        source = f"{_STATES[value]} cells"
        parts.append(
            Part(Cells(sheet, value), source, source * int(value != _FREE), {_STATES[value]: "cells"})
        )
    if freed:
        notes.append(
            f"free_thresh {described.free_thresh:g} makes {freed:,} pixels of the grey that means unknown "
            "count as free. Lower it to 0.196 to make them walls."
        )
        warnings.warn(f"{path}: {notes[0]}", InputWarning, stacklevel=2)
    ground, bounds = whole_grid(width, height), (0, 0, width, height)
    level = assemble(Roles(parts, choice), ground, bounds, name=path.stem, cell_size=1.0, notes=notes)
    return _in_map_frame(level, described)


def _states(shade: NDArray[Any], described: _Description) -> NDArray[np.uint8]:
    """As the map server decides. Whatever is neither free nor occupied is unknown, in every mode."""
    is_raw = described.mode == "raw"
    is_direct, full = is_raw or described.negate, 100 if is_raw else 255
    occupancy = shade if is_direct else 255 - shade
    states = np.full(shade.shape, _UNKNOWN)
    states -= occupancy < described.free_thresh * full
    states[(occupancy > described.occupied_thresh * full) & (occupancy <= full)] = _OCCUPIED
    return states


def _in_map_frame(level: Level, described: _Description) -> Level:
    size, (x, y, yaw) = described.resolution, described.origin
    level = level.transformed((size, -size), (0.0, level.bounds[3] * size))
    floor, frame = (
        placed(shape, x, y, np.degrees(yaw)) for shape in (level.floor, shapely.box(*level.bounds))
    )
    return replace(level, floor=area_of(floor), bounds=frame.bounds)


def read_yaml(path: Path) -> Any:
    """Every scalar is left as text, for the model to convert."""
    text, depth = read_text(path, limit=_MAX_BYTES), 0
    if not text.strip():
        raise InputError("The file is empty.")
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > MAX_NESTING:
                cause = "YAML with aliases or deep nesting is refused. Write the values out plainly."
                raise InputError(cause, line=event.start_mark.line + 1 if event.start_mark else None)
        return yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"This is not valid YAML: {error.problem}.", line=line) from None
    except InputError:
        raise
    except (OverflowError, ValueError, yaml.YAMLError):
        raise InputError("This is not valid YAML: it holds a character that YAML forbids.") from None
