"""Pictures: dark pixels are walls, or, in a heightmap, steep ones."""

import io
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Bools
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.cells import Cells, whole_grid
from fieldcraft.maps.choice import Choice, colour_of
from fieldcraft.maps.level import Level
from fieldcraft.maps.limits import check_total
from fieldcraft.maps.parts import Part
from fieldcraft.maps.pixels import Band, classify, open_picture

_SHADES = ("light", "dark", "transparent")
_MID_GREY = 127.5
_MOST_COLOURS_NAMED, _COLOURS_OFFERED = 64, 8

_SLOPE_STEP = 0.1  # rise over run; each step is one cost region
_STEEPEST = 10  # steps, so 45 degrees
_TOBLER = 3.5  # walking slows by exp(3.5 x slope): the hiking function of Tobler (1993)


def read_image(path: Path, choice: Choice) -> Level:
    if choice.heightmap is None:
        choice.allow("a picture", "walls", "floor", "heightmap")
    else:
        choice.allow("a heightmap", "heightmap")
    picture = open_picture(path)
    width, height = picture.size
    parts = _colours(picture, choice) if choice.heightmap is None else _slopes(picture, choice.heightmap)
    del picture
    return assemble(
        Roles(parts, choice),
        whole_grid(width, height),
        (0, 0, width, height),
        name=path.stem,
        cell_size=1.0,
        may_be_open=choice.heightmap is not None,
    )


def write_png(walkable: Bools) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(walkable)).save(stream, "PNG")
    return stream.getvalue()


def _colours(picture: Image.Image, choice: Choice) -> list[Part]:
    """A part for each shade, split by the colours that the user named."""
    named = list(dict.fromkeys(filter(None, map(colour_of, (*choice.walls, *choice.floor)))))
    check_total(len(named), _MOST_COLOURS_NAMED, "colours named")

    def kinds_of(band: Band) -> NDArray[np.uint8]:
        kinds = (band.brightness() < _MID_GREY).astype(np.uint8)
        colours = band.colours() if named else None
        for number, colour in enumerate(named, 1):
            kinds += (colours == int(colour[1:], 16)) * np.uint8(number * len(_SHADES))
        kinds[band.transparent()] = _SHADES.index("transparent")
        return kinds

    sheet, parts = classify(picture, kinds_of), []
    for value in sheet.values():
        number, shade = divmod(value, len(_SHADES))
        names = {_SHADES[shade]: "shades"} | ({named[number - 1]: "colours"} if number else {})
        source = f"{_SHADES[shade]} pixels"
        parts.append(Part(Cells(sheet, value), source, source * (_SHADES[shade] == "dark"), names))
    # Only for messages to offer: a colour among these that the user names has a part of its own.
    offered = {colour: "colours" for colour in _commonest(picture) if colour not in named}
    return [replace(parts[0], names={**parts[0].names, **offered}), *parts[1:]]


def _commonest(picture: Image.Image) -> list[str]:
    sample = Band.of(picture.resize((128, 128), Image.Resampling.NEAREST), 0, 128)
    colours, counts = np.unique(sample.colours()[~sample.transparent()], return_counts=True)
    return [f"#{colour:06x}" for colour in colours[np.argsort(-counts, kind="stable")][:_COLOURS_OFFERED]]


def _slopes(picture: Image.Image, height: float) -> list[Part]:
    """A part for each step of slope, where black and white lie `height` pixels apart."""
    if min(picture.size) < 2:
        raise InputError("A heightmap must be 2 x 2 pixels or more, to have a slope.")

    def steps_of(band: Band) -> NDArray[Any]:
        down, across = np.gradient(band.brightness() * np.float32(height / 255 / _SLOPE_STEP))
        steps = np.sqrt(down * down + across * across)
        return np.where((steps > _STEEPEST) | band.transparent(), np.float32(_STEEPEST + 1), steps.round())

    sheet, parts = classify(picture, steps_of, margin=1), []
    for step in sheet.values():
        if step > _STEEPEST:
            source = "slopes over 45 degrees, and transparent pixels"
            parts.append(Part(Cells(sheet, step), source, source))
        else:
            cost = round(math.exp(_TOBLER * step * _SLOPE_STEP), 1)
            parts.append(Part(Cells(sheet, step), "gentler slopes", properties={"cost": cost}))
    if all(part.wall_because for part in parts):
        raise InputError("The map has no floor: every slope is over 45 degrees. Give a lower --heightmap.")
    return parts
