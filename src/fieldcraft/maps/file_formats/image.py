"""Images as maps: dark pixels are walls. In a heightmap, steep slopes are walls and others have a cost."""

import io
import math
import struct
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.tables import Bools
from fieldcraft.maps.geometry.grids import ROWS_PER_BLOCK, CellBlock, CellLayer, CellSet
from fieldcraft.maps.level import Level
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import MAX_COLOURS_NAMED, MAX_GRID_SIDE, check_grid_size, check_total
from fieldcraft.maps.wall_selection import MapPart, ReadOptions, WallSelection, parse_colour

_SHADES = ("light", "dark", "transparent")
_MID_GREY = 127.5  # brightness below which a pixel is dark
_COLOURS_OFFERED = 8  # how many of an image's commonest colours an error lists
_SLOPE_STEP = 0.1  # rise over run; each step is one cost region
_MAX_STEPS = 10  # the steepest walkable slope, in steps: 45 degrees
_TOBLER_EXPONENT = 3.5  # walking slows by exp(3.5 x slope): the hiking function of Tobler (1993)

_PILLOW_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")  # PPM stands for PGM and PBM too
_WHITE_16_BIT = 65535
_SLOPE_SPAN = 2  # pixels across which a slope is measured
# Pillow keeps only the high byte of each channel of 16-bit colour. Told the opposite byte order, it keeps the
# low one. Grey with alpha has no such mode; read as RGBA, its low byte is in the green channel.
_LOW_BYTE_MODES = {
    f"{channels};16{order}": f"{channels};16{opposite}"
    for channels in ("RGB", "RGBA", "RGBX")
    for order, opposite in (("B", "L"), ("L", "B"), ("N", "B" if sys.byteorder == "little" else "L"))
} | {"LA;16B": "RGBA"}


class PixelRows(NamedTuple):
    """A horizontal strip of an image, read as arrays whatever the image's palette, alpha or bit depth."""

    image: Image.Image  # in mode L or RGBA, or of 16 bits

    @classmethod
    def crop(cls, image: Image.Image, top: int, bottom: int) -> "PixelRows":
        """The rows from `top` up to `bottom`, clamped to the image."""
        strip = image.crop((0, max(top, 0), image.width, min(bottom, image.height)))
        is_ready = strip.mode.startswith("I") or strip.mode == "RGBA"
        is_grey = strip.mode in ("1", "L") and not strip.has_transparency_data
        return cls(strip if is_ready else strip.convert("L" if is_grey else "RGBA"))

    def brightness(self) -> NDArray[Any]:
        """Each pixel's perceived brightness, from 0 to 255. Only 16-bit images give fractions."""
        if self.image.mode.startswith("I"):
            return np.asarray(self.image, np.float32) / np.float32(_WHITE_16_BIT / 255)
        return np.asarray(self.image.convert("L"))

    def colours(self) -> NDArray[np.uint32]:
        """Each pixel's colour as the integer 0xrrggbb."""
        if self.image.mode != "RGBA":
            return np.asarray(self.brightness().round().astype(np.uint32) * 0x010101)
        return np.asarray(np.asarray(self.image).view(">u4")[..., 0] >> 8)

    def transparent(self, below: int = 128) -> Bools:
        """A mask of the pixels whose alpha is under `below`: by default, those less than half opaque."""
        if self.image.mode == "RGBA":
            return np.asarray(self.image.getchannel("A")) < below
        if "transparency" in self.image.info:
            return np.asarray(np.asarray(self.image) == self.image.info["transparency"])
        return np.zeros(self.image.size[::-1], bool)


def read_image(path: Path, options: ReadOptions) -> Level:
    """Read an image, with one cell for each pixel. With the heightmap option, read it as heights."""
    height = options.heightmap
    if height is None:
        options.check_supported("a picture", "walls", "floor", "see_through", "heightmap")
    else:
        options.check_supported("a heightmap", "heightmap")
    image = open_image(path, upright=True)
    bounds = (0, 0, image.width, image.height)
    parts = _colour_parts(image, options) if height is None else _slope_parts(path, image, height)
    del image
    selection = WallSelection(parts, options)
    return build_level(selection, bounds, name=path.stem, allow_no_walls=height is not None)


def write_png(walkable: Bools) -> bytes:
    """Encode a mask of floor cells as a PNG, with white floor and black walls."""
    stream = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(walkable)).save(stream, "PNG")
    return stream.getvalue()


def _colour_parts(image: Image.Image, options: ReadOptions) -> list[MapPart]:
    """One part for each shade (light, dark, transparent), split by the colours that the user named."""
    named = list(dict.fromkeys(filter(None, map(parse_colour, options.selectors))))
    check_total(len(named), MAX_COLOURS_NAMED, "colours named")

    def kinds_of(rows: PixelRows) -> NDArray[np.uint8]:
        kinds = (rows.brightness() < _MID_GREY).astype(np.uint8)
        colours = rows.colours() if named else None
        for number, colour in enumerate(named, 1):
            kinds += (colours == int(colour[1:], 16)) * np.uint8(number * len(_SHADES))
        kinds[rows.transparent()] = _SHADES.index("transparent")
        return kinds

    layer = classify_pixels([image], kinds_of)
    parts = []
    for value in layer.distinct_values():
        number, shade = divmod(value, len(_SHADES))
        names = {_SHADES[shade]: "shades"} | ({named[number - 1]: "colours"} if number else {})
        source = f"{_SHADES[shade]} pixels"
        parts.append(MapPart(CellSet(layer, value), source, source * (_SHADES[shade] == "dark"), names))
    # These names exist only so that errors can list them: a colour that the user names has its own part.
    offered = {colour: "colours" for colour in _commonest_colours(image) if colour not in named}
    return [replace(parts[0], names={**parts[0].names, **offered}), *parts[1:]]


def _commonest_colours(image: Image.Image) -> list[str]:
    sample = PixelRows.crop(image.resize((128, 128), Image.Resampling.NEAREST), 0, 128)
    colours, counts = np.unique(sample.colours()[~sample.transparent()], return_counts=True)
    return [f"#{colour:06x}" for colour in colours[np.argsort(-counts, kind="stable")][:_COLOURS_OFFERED]]


def _slope_parts(path: Path, image: Image.Image, height: float) -> list[MapPart]:
    """One part for each step of slope in a heightmap, where black is `height` pixels above white."""
    if min(image.size) < 2:
        raise InputError("A heightmap must be 2 x 2 pixels or more, to have a slope.")
    low_bytes = _read_low_bytes(path)
    if not (low_bytes or image.mode.startswith("I")) and height / 255 > _SLOPE_SPAN:
        cause = f"with --heightmap {height:g}, each step between two of its 256 shades is a cliff."
        warnings.warn(f"{path}: {cause} Use a 16-bit PNG, or a lower height.", InputWarning, stacklevel=2)

    def steps_of(rows: PixelRows, low_rows: PixelRows | None = None) -> NDArray[Any]:
        shade = rows.brightness()
        if low_rows:
            high, low = (np.asarray(strip.image.convert("F")) for strip in (rows, low_rows))
            shade = (high * 256 + low) / np.float32(_WHITE_16_BIT / 255)
        down, across = np.gradient(shade * np.float32(height / 255 / _SLOPE_STEP))
        steps = np.sqrt(down * down + across * across)
        return np.where((steps > _MAX_STEPS) | rows.transparent(), np.float32(_MAX_STEPS + 1), steps.round())

    layer = classify_pixels([image, low_bytes] if low_bytes else [image], steps_of, margin=1)
    parts = []
    for step in layer.distinct_values():
        if step > _MAX_STEPS:
            source = "slopes over 45 degrees, and transparent pixels"
            parts.append(MapPart(CellSet(layer, step), source, source))
        else:
            cost = round(math.exp(_TOBLER_EXPONENT * step * _SLOPE_STEP), 1)
            parts.append(MapPart(CellSet(layer, step), "gentler slopes", properties={"cost": cost}))
    if all(part.wall_reason for part in parts):
        raise InputError("The map has no floor: every slope is over 45 degrees. Give a lower --heightmap.")
    return parts


def open_image(path: Path, *, upright: bool = False) -> Image.Image:
    """Open and decode an image. With `upright`, turn it as its Exif orientation says, as viewers do."""
    with _undecoded_image(path) as image:
        image.load()
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
    return image


def _read_low_bytes(path: Path) -> Image.Image | None:
    """The low byte of each sample of an upright picture in 16-bit colour, or None for any other picture."""
    with _undecoded_image(path) as image:
        tiles: list[Any] = image.tile
        arguments = [tile.args if isinstance(tile.args, tuple) else (tile.args,) for tile in tiles]
        if not (tiles and all(mode in _LOW_BYTE_MODES for mode, *_ in arguments)):
            return None
        image.tile = [
            tile._replace(args=(_LOW_BYTE_MODES[mode], *rest) if rest else _LOW_BYTE_MODES[mode])
            for tile, (mode, *rest) in zip(tiles, arguments, strict=True)
        ]
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    return image.getchannel("G") if arguments[0][0].startswith("LA") else image


@contextmanager
def _undecoded_image(path: Path) -> Iterator[ImageFile]:
    """Open an image and check its size, before memory is spent. Errors in decoding it become `InputError`."""
    with errors_in_file(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow warns of its own, larger, size limit and of damaged metadata
        try:
            with path.open("rb") as stream:
                image = Image.open(stream, formats=_PILLOW_FORMATS)
                check_grid_size(*image.size)
                yield image
        except InputError:
            raise
        except Image.DecompressionBombError:
            cause = f"The picture is over the limit of {MAX_GRID_SIDE} x {MAX_GRID_SIDE} pixels."
            raise InputError(f"{cause} Crop it or scale it down.") from None
        except UnidentifiedImageError:
            raise InputError("This is not a picture that Fieldcraft can read. Save it as PNG.") from None
        except (EOFError, OSError, OverflowError, SyntaxError, TypeError, ValueError, struct.error) as error:
            raise InputError(f"The picture cannot be read ({error}). Save it again.") from None
        if image.mode in ("F", "LAB"):
            raise InputError(f"Pictures of mode {image.mode} have no agreed black. Save it as 8 or 16 bits.")


def classify_pixels(
    images: Sequence[Image.Image], classify: Callable[..., NDArray[Any]], *, margin: int = 0
) -> CellLayer:
    """A layer of the bytes that `classify` gives each strip. Strips overlap by `margin` rows on each side.

    `classify` is given the `PixelRows` of each of `images`, which are equal in size.
    """
    blocks = []
    for top in range(0, images[0].height, ROWS_PER_BLOCK):
        strips = (PixelRows.crop(image, top - margin, top + ROWS_PER_BLOCK + margin) for image in images)
        kinds = classify(*strips)
        blocks.append(CellBlock(0, top, kinds[min(margin, top) :][:ROWS_PER_BLOCK].astype(np.uint8)))
    return CellLayer(blocks)
