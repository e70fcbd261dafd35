"""The bytes of a replay: a signature, a format version, a header of deflated JSON, and packed columns."""

import json
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MAX_FILE_BYTES
from fieldcraft.games.filming import Sheet
from fieldcraft.replay.coding import Coding, decode, encode, quantised

FORMAT = 1
MOST_VALUES = 100_000_000  # a browser holds them all

_SIGNATURE = b"FCREPLAY"
_OPENING = struct.Struct("<8sII")  # the signature, the format and the size of the header
_COUNTS = "#"  # the column that has the number of rows in each frame


class _Contents(BaseModel):
    name: str
    frames: int | None = Field(ge=0)
    rows: int = Field(ge=0)
    columns: list[tuple[str, Coding]]  # in the order of their bytes


class _Header(BaseModel):
    about: dict[str, Any]
    sheets: list[_Contents]


class Reel:
    """Sheets that grow, and are then packed."""

    def __init__(self) -> None:
        self.values = 0
        self._parts: dict[str, list[Sheet]] = {}

    def add(self, sheets: Mapping[str, Sheet]) -> None:
        for name, sheet in sheets.items():
            numbers = {key: quantised(column, sheet.steps.get(key)) for key, column in sheet.columns.items()}
            self._parts.setdefault(name, []).append(Sheet(numbers, sheet.counts, sheet.steps, sheet.labels))
            self.values += sum(map(len, numbers.values()))

    def pack(self, about: Mapping[str, Any]) -> bytes:
        packed = [_pack_sheet(name, parts) for name, parts in self._parts.items()]
        sheets = [contents.model_dump() for contents, _ in packed]
        text = json.dumps({"about": about, "sheets": sheets}, allow_nan=False, default=np.generic.item)
        header = zlib.compress(text.encode())
        return b"".join([_OPENING.pack(_SIGNATURE, FORMAT, len(header)), header, *(d for _, d in packed)])


def _pack_sheet(name: str, parts: list[Sheet]) -> tuple[_Contents, bytes]:
    last, packed, frames, stride = parts[-1], {}, None, 1
    if last.counts is not None:
        counts = np.concatenate([part.counts for part in parts if part.counts is not None])
        packed[_COUNTS], frames = encode(counts, None, 1), len(counts)
        stride = max(int(counts[0]), 1) if counts.min() == counts.max() else 1
    for key in last.columns:
        coding, data = encode(np.concatenate([p.columns[key] for p in parts]), last.steps.get(key), stride)
        labels = tuple(last.labels[key]) if key in last.labels else None
        packed[key] = coding.model_copy(update={"labels": labels}), data
    rows = sum(len(next(iter(part.columns.values()))) for part in parts)
    codings = [(key, coding) for key, (coding, _) in packed.items()]
    contents = _Contents(name=name, frames=frames, rows=rows, columns=codings)
    return contents, b"".join(data for _, data in packed.values())


class Container:
    """Packed bytes, opened. Nothing in them is ever run."""

    def __init__(self, data: bytes) -> None:
        if len(data) < _OPENING.size or not data.startswith(_SIGNATURE):
            raise InputError("This is not a Fieldcraft replay.")
        _, version, size = _OPENING.unpack_from(data)
        if version > FORMAT:
            raise InputError(f"This replay has format {version}, newer than {FORMAT}. Upgrade Fieldcraft.")
        offset = _OPENING.size + size
        try:
            text = zlib.decompressobj().decompress(data[_OPENING.size : offset], MAX_FILE_BYTES)
            header = _Header.model_validate(json.loads(text))
        except (zlib.error, ValueError, RecursionError):
            raise InputError("This replay is damaged: its header cannot be read.") from None
        self.about = header.about
        self._blocks: dict[str, dict[str, tuple[Coding, bytes, int]]] = {}
        for sheet in header.sheets:
            blocks = self._blocks[sheet.name] = {}
            for key, coding in sheet.columns:
                rows = (sheet.frames or 0) if key == _COUNTS else sheet.rows
                blocks[key], offset = (
                    (coding, data[offset : offset + coding.size], rows),
                    offset + coding.size,
                )
        if offset != len(data):
            raise InputError("This replay is damaged: it is not as long as it was.")
        if sum(rows for blocks in self._blocks.values() for *_, rows in blocks.values()) > 2 * MOST_VALUES:
            raise InputError(f"This replay is over the limit of {MOST_VALUES:,} values.")

    def check(self) -> None:
        for blocks in self._blocks.values():
            for block in blocks.values():
                decode(*block)

    def sheet(self, name: str) -> Sheet:
        if name not in self._blocks:
            raise InputError(f"This replay is damaged: it has no sheet '{name}'.")
        blocks = self._blocks[name]
        values: dict[str, NDArray[Any]] = {key: decode(*block) for key, block in blocks.items()}
        counts = values.pop(_COUNTS).astype(np.int64) if _COUNTS in values else None
        labels = {key: coding.labels for key, (coding, *_) in blocks.items() if coding.labels}
        return Sheet(values, counts, labels=labels)
