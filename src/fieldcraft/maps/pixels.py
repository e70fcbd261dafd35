"""Pictures as arrays, whatever their palette, alpha or depth. They are converted a band at a time."""

import struct
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.tables import Bools
from fieldcraft.maps.cells import BAND, Block, Sheet
from fieldcraft.maps.limits import MAX_SIDE, check_grid_size

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")  # PPM stands for PGM and PBM too
_DEEP_WHITE = 65535


class Band(NamedTuple):
    """Some rows of a picture."""

    image: Image.Image  # in mode L or RGBA, or of 16 bits

    @classmethod
    def of(cls, picture: Image.Image, top: int, bottom: int) -> "Band":
        rows = picture.crop((0, max(top, 0), picture.width, min(bottom, picture.height)))
        is_ready = rows.mode.startswith("I") or rows.mode == "RGBA"
        is_grey = rows.mode in ("1", "L") and not rows.has_transparency_data
        return cls(rows if is_ready else rows.convert("L" if is_grey else "RGBA"))

    def brightness(self) -> NDArray[Any]:
        """As the eye sees it, from 0 to 255. Only 16 bits give fractions."""
        if self.image.mode.startswith("I"):
            return np.asarray(self.image, np.float32) / np.float32(_DEEP_WHITE / 255)
        return np.asarray(self.image.convert("L"))

    def mean(self) -> NDArray[Any]:
        """Of red, green and blue, from 0 to 255."""
        if self.image.mode != "RGBA":
            return self.brightness()
        pixels = np.asarray(self.image)
        return np.asarray(
            (pixels[..., 0].astype(np.uint16) + pixels[..., 1] + pixels[..., 2]) / np.float32(3)
        )

    def colours(self) -> NDArray[np.uint32]:
        """As 0xrrggbb."""
        if self.image.mode != "RGBA":
            return np.asarray(self.brightness().round().astype(np.uint32) * 0x010101)
        return np.asarray(np.asarray(self.image).view(">u4")[..., 0] >> 8)

    def transparent(self) -> Bools:
        if self.image.mode == "RGBA":
            return np.asarray(self.image.getchannel("A")) < 128
        if "transparency" in self.image.info:
            return np.asarray(np.asarray(self.image) == self.image.info["transparency"])
        return np.zeros(self.image.size[::-1], bool)


def open_picture(path: Path) -> Image.Image:
    """Its size is checked before it is decoded."""
    with blaming(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of Pillow's own, larger, limit, and of damaged metadata
        try:
            with path.open("rb") as stream:
                picture = Image.open(stream, formats=_FORMATS)
                check_grid_size(*picture.size)
                picture.load()
        except InputError:
            raise
        except Image.DecompressionBombError:
            cause = f"The picture is over the limit of {MAX_SIDE} x {MAX_SIDE} pixels."
            raise InputError(f"{cause} Crop it or scale it down.") from None
        except UnidentifiedImageError:
            raise InputError("This is not a picture that Fieldcraft can read. Save it as PNG.") from None
        except (EOFError, OSError, OverflowError, SyntaxError, TypeError, ValueError, struct.error) as error:
            raise InputError(f"The picture cannot be read ({error}). Save it again.") from None
        if picture.mode in ("F", "LAB"):
            raise InputError(
                f"Pictures of mode {picture.mode} have no agreed black. Save it as 8 or 16 bits."
            )
    return picture


def classify(picture: Image.Image, kinds_of: Callable[[Band], NDArray[Any]], *, margin: int = 0) -> Sheet:
    """The small numbers that `kinds_of` gives the pixels. It sees `margin` rows beyond each band."""
    blocks = []
    for top in range(0, picture.height, BAND):
        kinds = kinds_of(Band.of(picture, top - margin, top + BAND + margin))
        blocks.append(Block(0, top, kinds[min(margin, top) :][:BAND].astype(np.uint8)))
    return Sheet(blocks)
