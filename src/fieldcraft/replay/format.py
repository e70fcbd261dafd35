"""The bytes of a replay: a signature, a format version, a header of deflated JSON, and packed columns.

A column's values become whole numbers, then differences from earlier rows, then planes of bytes, which
deflate packs well. Deflate is used because browsers have it built in. web/format.js also reads this format,
and docs/replays.md specifies it.
"""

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
from fieldcraft.games.kit.recording import Sheet

FORMAT = 1
MAX_VALUES = 100_000_000  # in one replay, since a browser holds them all in memory

_SIGNATURE = b"FCREPLAY"
_PREFIX = struct.Struct("<8sII")  # the signature, the format and the size of the header
_COUNTS = "#"  # the column that has the number of rows in each frame
_SAMPLE_ROWS = 4096  # from which the best order of differences is guessed
_MAX_RANGE = 2**32  # of a column of whole numbers; a wider one is stored as float32


class ColumnEncoding(BaseModel, frozen=True):
    """How one column is packed. The names of these fields are part of the format."""

    size: int = Field(ge=0)  # of the deflated column, in bytes
    planes: int = Field(ge=0, le=4)  # bytes in each number
    step: float | None = None  # a value is (base + number) * step; with no step, the number is a float32
    base: int = 0
    order: int = Field(default=0, ge=0, le=2)  # how many times differences were taken
    stride: int = Field(default=1, ge=1)  # how far apart the subtracted rows are
    labels: tuple[str, ...] | None = None  # the words that the values stand for


class _SheetHeader(BaseModel):
    name: str
    frames: int | None = Field(ge=0)
    rows: int = Field(ge=0)
    columns: list[tuple[str, ColumnEncoding]]  # in the order of their bytes


class _Header(BaseModel):
    about: dict[str, Any]
    sheets: list[_SheetHeader]


class ReplayWriter:
    """Gathers sheets as a match is recorded, and packs them into the bytes of a replay."""

    def __init__(self) -> None:
        self.values = 0  # how many numbers have been added
        self._parts: dict[str, list[Sheet]] = {}

    def add(self, sheets: Mapping[str, Sheet]) -> None:
        """Append rows to the sheets of these names."""
        for name, sheet in sheets.items():
            numbers = {key: quantise(column, sheet.steps.get(key)) for key, column in sheet.columns.items()}
            self._parts.setdefault(name, []).append(Sheet(numbers, sheet.counts, sheet.steps, sheet.labels))
            self.values += sum(map(len, numbers.values()))

    def pack(self, about: Mapping[str, Any]) -> bytes:
        packed = [_pack_sheet(name, parts) for name, parts in self._parts.items()]
        sheets = [contents.model_dump() for contents, _ in packed]
        text = json.dumps({"about": about, "sheets": sheets}, allow_nan=False, default=np.generic.item)
        header = zlib.compress(text.encode())
        return b"".join([_PREFIX.pack(_SIGNATURE, FORMAT, len(header)), header, *(d for _, d in packed)])


def _pack_sheet(name: str, parts: list[Sheet]) -> tuple[_SheetHeader, bytes]:
    last = parts[-1]
    packed = {}
    frames = None
    stride = 1
    if last.counts is not None:
        counts = np.concatenate([part.counts for part in parts if part.counts is not None])
        packed[_COUNTS] = encode(counts, None, 1)
        frames = len(counts)
        stride = max(int(counts[0]), 1) if counts.min() == counts.max() else 1
    for key in last.columns:
        encoding, data = encode(np.concatenate([p.columns[key] for p in parts]), last.steps.get(key), stride)
        labels = tuple(last.labels[key]) if key in last.labels else None
        packed[key] = encoding.model_copy(update={"labels": labels}), data
    rows = sum(len(next(iter(part.columns.values()))) for part in parts)
    encodings = [(key, encoding) for key, (encoding, _) in packed.items()]
    contents = _SheetHeader(name=name, frames=frames, rows=rows, columns=encodings)
    return contents, b"".join(data for _, data in packed.values())


class ReplayReader:
    """Reads the bytes of a replay. Nothing in them is ever run."""

    def __init__(self, data: bytes) -> None:
        if len(data) < _PREFIX.size or not data.startswith(_SIGNATURE):
            raise InputError("This is not a Fieldcraft replay.")
        _, version, size = _PREFIX.unpack_from(data)
        if version > FORMAT:
            raise InputError(f"This replay has format {version}, newer than {FORMAT}. Upgrade Fieldcraft.")
        offset = _PREFIX.size + size
        try:
            text = zlib.decompressobj().decompress(data[_PREFIX.size : offset], MAX_FILE_BYTES)
            header = _Header.model_validate(json.loads(text))
        except (zlib.error, ValueError, RecursionError):
            raise InputError("This replay is damaged: its header cannot be read.") from None
        self.about = header.about  # the match, its result and the game's facts
        self._blocks: dict[str, dict[str, tuple[ColumnEncoding, bytes, int]]] = {}
        for sheet in header.sheets:
            blocks = self._blocks[sheet.name] = {}
            for key, encoding in sheet.columns:
                rows = (sheet.frames or 0) if key == _COUNTS else sheet.rows
                blocks[key] = encoding, data[offset : offset + encoding.size], rows
                offset += encoding.size
        if offset != len(data):
            raise InputError("This replay is damaged: it is not as long as it was.")
        if sum(rows for blocks in self._blocks.values() for *_, rows in blocks.values()) > 2 * MAX_VALUES:
            raise InputError(f"This replay is over the limit of {MAX_VALUES:,} values.")

    def check(self) -> None:
        """Raise InputError if any column is damaged."""
        for blocks in self._blocks.values():
            for block in blocks.values():
                decode(*block)

    def sheet(self, name: str) -> Sheet:
        if name not in self._blocks:
            raise InputError(f"This replay is damaged: it has no sheet '{name}'.")
        blocks = self._blocks[name]
        values: dict[str, NDArray[Any]] = {key: decode(*block) for key, block in blocks.items()}
        counts = values.pop(_COUNTS).astype(np.int64) if _COUNTS in values else None
        labels = {key: encoding.labels for key, (encoding, *_) in blocks.items() if encoding.labels}
        return Sheet(values, counts, labels=labels)


def quantise(values: NDArray[Any], step: float | None) -> NDArray[Any]:
    """Flatten values into the smallest type that holds them: whole numbers of `step`, or else float32."""
    if step is None and values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return values.astype(np.float32).ravel()
    numbers = (values if step is None else np.rint(values / step)).astype(np.int64).ravel()
    reach = max(-int(numbers.min(initial=0)), int(numbers.max(initial=0)))
    return numbers.astype(np.min_scalar_type(-reach - 1))


def encode(numbers: NDArray[Any], step: float | None, stride: int) -> tuple[ColumnEncoding, bytes]:
    """Pack numbers from `quantise`. They pack best if each is near the number `stride` rows before it."""
    base = int(numbers.min()) if numbers.dtype.kind == "i" and len(numbers) else 0
    if numbers.dtype.kind == "f" or int(numbers.max(initial=base)) - base >= _MAX_RANGE:
        data = _deflate((numbers * (step or 1)).astype(np.float32).view(np.uint32), 4)
        return ColumnEncoding(size=len(data), planes=4), data

    whole = (numbers.astype(np.int64) - base).astype(np.uint32)
    middle = whole[len(whole) // 2 :][: _SAMPLE_ROWS + 2 * stride]
    orders = range(3 if middle.any() else 1)  # a constant needs no differences
    order = min(orders, key=lambda n: np.log2(_residuals(middle, n, stride)[2 * stride :] + 1.0).sum())
    residuals = _residuals(whole, order, stride)
    planes = (int(residuals.max(initial=0)).bit_length() + 7) // 8
    data = _deflate(residuals, planes)
    return ColumnEncoding(
        size=len(data), planes=planes, step=step or 1, base=base, order=order, stride=stride
    ), data


def decode(encoding: ColumnEncoding, data: bytes, rows: int) -> NDArray[np.float64]:
    planes = np.zeros((rows, 4), np.uint8)
    try:
        raw = zlib.decompressobj().decompress(data, rows * encoding.planes + 1)
        planes[:, : encoding.planes] = np.frombuffer(raw, np.uint8).reshape(encoding.planes, rows).T
    except (zlib.error, ValueError):
        raise InputError("This replay is damaged: a column cannot be unpacked.") from None
    numbers = planes.view("<u4")[:, 0]
    if encoding.step is None:
        return numbers.view("<f4").astype(np.float64)
    if encoding.order:
        stride = min(encoding.stride, max(rows, 1))
        padded = np.pad((numbers >> 1) ^ -(numbers & 1), (0, -rows % stride)).reshape(-1, stride)
        for _ in range(encoding.order):
            padded = padded.cumsum(axis=0, dtype=np.uint32)
        numbers = padded.ravel()[:rows]
    return (numbers.astype(np.float64) + encoding.base) * encoding.step


def _residuals(numbers: NDArray[np.uint32], order: int, stride: int) -> NDArray[np.uint32]:
    """Take differences modulo 2**32, and zigzag-code them so that small ones of either sign stay small."""
    if not order:
        return numbers
    for _ in range(order):
        numbers = np.concatenate([numbers[:stride], numbers[stride:] - numbers[:-stride]])
    signed = numbers.view(np.int32)
    return ((signed << 1) ^ (signed >> 31)).view(np.uint32)


def _deflate(numbers: NDArray[np.uint32], planes: int) -> bytes:
    """Deflate plane by plane, so that each plane gets Huffman codes of its own."""
    deflater = zlib.compressobj(level=1)
    rows = numbers.astype("<u4").view(np.uint8).reshape(-1, 4)
    parts = [deflater.compress(rows[:, n].tobytes()) + deflater.flush(zlib.Z_BLOCK) for n in range(planes)]
    return b"".join([*parts, deflater.flush()])
