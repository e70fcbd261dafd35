"""Packing one column of numbers. web/decoding.js unpacks it too, and docs/replays.md has the format.

Values become whole numbers, then differences from the rows before them, then planes of bytes, which deflate
packs well. Deflate is used because browsers have it built in.
"""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from fieldcraft.core.errors import InputError

_SAMPLE = 4096  # rows, from which the best number of differences is guessed
_WIDEST = 2**32


class Coding(BaseModel, frozen=True):
    """How to get a column back from its bytes."""

    size: int = Field(ge=0)
    planes: int = Field(ge=0, le=4)  # bytes in each number
    step: float | None = None  # a value is (base + number) * step; without one, the number is a float32
    base: int = 0
    order: int = Field(default=0, ge=0, le=2)  # how many times differences were taken
    stride: int = Field(default=1, ge=1)  # between rows that far apart
    labels: tuple[str, ...] | None = None


def quantised(values: NDArray[Any], step: float | None) -> NDArray[Any]:
    """Flat, and in the least room: whole numbers of steps, or else float32."""
    if step is None and values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return values.astype(np.float32).ravel()
    numbers = (values if step is None else np.rint(values / step)).astype(np.int64).ravel()
    reach = max(-int(numbers.min(initial=0)), int(numbers.max(initial=0)))
    return numbers.astype(np.min_scalar_type(-reach - 1))


def encode(numbers: NDArray[Any], step: float | None, stride: int) -> tuple[Coding, bytes]:
    """`numbers` are `quantised`. Each is likely to be near the one `stride` rows before it."""
    base = int(numbers.min()) if numbers.dtype.kind == "i" and len(numbers) else 0
    if numbers.dtype.kind == "f" or int(numbers.max(initial=base)) - base >= _WIDEST:
        data = _deflate((numbers * (step or 1)).astype(np.float32).view(np.uint32), 4)
        return Coding(size=len(data), planes=4), data

    whole = (numbers.astype(np.int64) - base).astype(np.uint32)
    middle = whole[len(whole) // 2 :][: _SAMPLE + 2 * stride]
    order = min(range(3), key=lambda n: np.log2(_residues(middle, n, stride)[2 * stride :] + 1.0).sum())
    residues = _residues(whole, order, stride)
    planes = (int(residues.max(initial=0)).bit_length() + 7) // 8
    data = _deflate(residues, planes)
    return Coding(size=len(data), planes=planes, step=step or 1, base=base, order=order, stride=stride), data


def decode(coding: Coding, data: bytes, rows: int) -> NDArray[np.float64]:
    planes, inflater = np.zeros((rows, 4), np.uint8), zlib.decompressobj()
    try:
        raw = inflater.decompress(data, rows * coding.planes + 1)
        planes[:, : coding.planes] = np.frombuffer(raw, np.uint8).reshape(coding.planes, rows).T
    except (zlib.error, ValueError):
        raise InputError("This replay is damaged: a column cannot be unpacked.") from None
    numbers = planes.view("<u4")[:, 0]
    if coding.step is None:
        return numbers.view("<f4").astype(np.float64)
    if coding.order:
        stride = min(coding.stride, max(rows, 1))
        padded = np.pad((numbers >> 1) ^ -(numbers & 1), (0, -rows % stride)).reshape(-1, stride)
        for _ in range(coding.order):
            padded = padded.cumsum(axis=0, dtype=np.uint32)
        numbers = padded.ravel()[:rows]
    return (numbers.astype(np.float64) + coding.base) * coding.step


def _residues(numbers: NDArray[np.uint32], order: int, stride: int) -> NDArray[np.uint32]:
    """Differences wrap round, and are folded so that small ones of either sign are small numbers."""
    if not order:
        return numbers
    for _ in range(order):
        numbers = np.concatenate([numbers[:stride], numbers[stride:] - numbers[:-stride]])
    signed = numbers.view(np.int32)
    return ((signed << 1) ^ (signed >> 31)).view(np.uint32)


def _deflate(numbers: NDArray[np.uint32], planes: int) -> bytes:
    """Each plane gets codes of its own."""
    deflater, rows = zlib.compressobj(level=1), numbers.astype("<u4").view(np.uint8).reshape(-1, 4)
    parts = [deflater.compress(rows[:, n].tobytes()) + deflater.flush(zlib.Z_BLOCK) for n in range(planes)]
    return b"".join([*parts, deflater.flush()])
