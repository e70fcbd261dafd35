"""Layers: taking them out of their groups, and decoding their tiles."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.maps.cells import Block, read_cells
from fieldcraft.maps.documents import inflate
from fieldcraft.maps.limits import MAX_CELLS, check_grid_size, check_total
from fieldcraft.maps.parts import wall_name
from fieldcraft.maps.tiled.model import Chunk, Layer

_CSV = re.compile(r"\s*+(?:[0-9]{1,10}+\s*+(?:,\s*+|\Z))*+", re.ASCII)


@dataclass(frozen=True)
class Leaf:
    """A layer, with what it inherits from the groups that hold it."""

    layer: Layer
    offset: tuple[float, float]
    names: dict[str, str]
    properties: dict[str, Any]
    wall_because: str

    @property
    def source(self) -> str:
        return f"layer '{self.layer.name}'"


def leaves_of(layers: Iterable[Layer], group: Leaf | None = None) -> Iterator[Leaf]:
    group = group or Leaf(Layer.model_validate({}), (0, 0), {}, {}, "")
    for layer in layers:
        leaf = Leaf(
            layer,
            (group.offset[0] + layer.offsetx, group.offset[1] + layer.offsety),
            group.names | {layer.class_name: "classes", layer.name: "layers"},
            group.properties | layer.properties,
            wall_name("layer", layer.name) or wall_name("class", layer.class_name) or group.wall_because,
        )
        yield from leaves_of(layer.layers, leaf) if layer.type == "group" else [leaf]


def check_declared_sizes(layers: Iterable[Layer], is_infinite: bool) -> None:
    """Refuse what is too big by its own account, before decoding any of it."""
    chunks = [chunk for layer in layers for chunk in _chunks_of(layer, is_infinite)]
    if chunks:
        columns = max(chunk.x + chunk.width for chunk in chunks) - min(chunk.x for chunk in chunks)
        rows = max(chunk.y + chunk.height for chunk in chunks) - min(chunk.y for chunk in chunks)
        check_grid_size(columns, rows)
    check_total(sum(chunk.width * chunk.height for chunk in chunks), MAX_CELLS, "tiles in all its layers")


def decode(layer: Layer, is_infinite: bool) -> Iterator[Block]:
    """A layer's global tile ids, with their flip bits."""
    for chunk in _chunks_of(layer, is_infinite):
        try:
            yield Block(chunk.x, chunk.y, read_cells(_numbers(chunk, layer), chunk.width, chunk.height))
        except InputError as error:
            raise InputError(f"Layer '{layer.name}': {error.cause}", line=error.line or chunk.line) from None


def _chunks_of(layer: Layer, is_infinite: bool) -> list[Chunk]:
    is_blank = not (layer.data.strip() if isinstance(layer.data, str) else layer.data)
    if layer.type != "tilelayer" or (is_infinite and is_blank and not layer.chunks):
        return []
    return layer.chunks or [layer]


def _numbers(chunk: Chunk, layer: Layer) -> Any:
    if isinstance(chunk.data, list):
        return chunk.data
    if not isinstance(chunk.data, str):
        raise InputError("Its tile data is missing. Save the map again.")
    if layer.encoding == "csv":
        end = match.end() if (match := _CSV.match(chunk.data)) else 0
        if end < len(chunk.data):
            line = chunk.line and chunk.line + chunk.data.count("\n", 0, end)
            found = chunk.data[end : end + 20].split("\n")[0]
            raise InputError(f"Its tiles must be numbers between commas, not '{found}'.", line=line)
        text = chunk.data.strip().rstrip(",")
        return np.fromstring(text, np.int64, sep=",") if text else []
    try:
        data: bytes | bytearray = base64.b64decode("".join(chunk.data.split()), validate=True)
    except ValueError:
        raise InputError("Its base64 text is damaged. Save the map again.") from None
    size = 4 * chunk.width * chunk.height
    if layer.compression:
        data = inflate(bytes(data), layer.compression, size)
    if len(data) != size:
        cause = f"Its data holds {'more' if len(data) > size else 'fewer'} tiles than its size"
        raise InputError(f"{cause} of {chunk.width} x {chunk.height}. Save the map again.")
    return np.frombuffer(data, "<u4")
