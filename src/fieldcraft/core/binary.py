"""The container of the files that other languages read: `.brain` and `.tactics`. docs/brain-format.md has it.

A file is an 8-byte signature, and then its version, the size of its body and the body's CRC-32, as unsigned
32-bit numbers. All numbers are little-endian. The body is a run of values with no padding and no names.
"""

import struct
import zlib
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fieldcraft.core.errors import InputError

T = TypeVar("T")

_HEADER = struct.Struct("<8sIII")


class BinaryWriter:
    """Collects the values of a body."""

    def __init__(self) -> None:
        self._body = bytearray()

    def wholes(self, *values: int) -> None:
        """Signed 32-bit numbers. A truth value is 0 or 1."""
        self._body += struct.pack(f"<{len(values)}i", *map(int, values))

    def reals(self, *values: float) -> None:
        """IEEE 754 doubles."""
        self._body += struct.pack(f"<{len(values)}d", *values)

    def text(self, text: str) -> None:
        """Its size in bytes, and then its UTF-8."""
        self.array(np.frombuffer(text.encode(), np.uint8), np.uint8)

    def array(self, values: Any, dtype: DTypeLike) -> None:
        """How many numbers there are, and then each as a `dtype`."""
        numbers = np.ravel(values).astype(np.dtype(dtype).newbyteorder("<"))
        self.wholes(len(numbers))
        self._body += numbers.tobytes()

    def each(self, items: Collection[T], write: Callable[[T], object]) -> None:
        """How many items there are, and then each as `write` writes it."""
        self.wholes(len(items))
        for item in items:
            write(item)

    def finish(self, signature: bytes, version: int) -> bytes:
        """The whole file."""
        return _HEADER.pack(signature, version, len(self._body), zlib.crc32(self._body)) + self._body


class BinaryReader:
    """Checks a file's header, and reads what a BinaryWriter wrote. `kind` is what errors call such a file."""

    def __init__(self, data: bytes, signature: bytes, newest: int, kind: str) -> None:
        self._kind, self._offset, self._body = kind, 0, memoryview(data)[_HEADER.size :]
        if not data or not signature.startswith(data[: len(signature)]):
            raise InputError(f"This is not a {kind} file.")
        if len(data) < _HEADER.size:
            raise self.damaged("it is cut short")
        _, self.version, size, self.checksum = _HEADER.unpack_from(data)
        if not 1 <= self.version <= newest:
            raise InputError(f"This {kind} file has format {self.version}, not {newest}. Upgrade Fieldcraft.")
        if size != len(self._body):
            raise self.damaged("it is cut short" if size > len(self._body) else "it is longer than it says")
        if zlib.crc32(self._body) != self.checksum:
            raise self.damaged("its checksum is wrong")

    def damaged(self, cause: str) -> InputError:
        """The error for a file that breaks its format."""
        return InputError(
            f"This {self._kind} file is damaged: {cause}. Export it again, and copy it as binary."
        )

    def whole(self) -> int:
        """One of `BinaryWriter.wholes`."""
        return int(self._take(1, np.int32)[0])

    def real(self) -> float:
        """One of `BinaryWriter.reals`."""
        return float(self._take(1, np.float64)[0])

    def text(self) -> str:
        """What `BinaryWriter.text` wrote."""
        return self.array(np.uint8).tobytes().decode(errors="replace")

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        """What `BinaryWriter.array` wrote, as a flat array of its own."""
        return self._take(self.whole(), dtype).astype(dtype)

    def each(self, read: Callable[[], T]) -> list[T]:
        """What `BinaryWriter.each` wrote."""
        return [read() for _ in range(self.whole())]

    def _take(self, count: int, dtype: DTypeLike) -> NDArray[Any]:
        kind, start = np.dtype(dtype).newbyteorder("<"), self._offset
        self._offset += count * kind.itemsize
        if count < 0 or self._offset > len(self._body):
            raise self.damaged("a table runs past its end")
        return np.frombuffer(self._body, kind, count, start)
