"""The bytes that an overlay's messages become on a real socket.

A value is a byte for its type and then its contents. The format is compact, so that a datagram is hardly
larger than a real protocol's would be, and unlike pickle it can only make data.
"""

import dataclasses
import struct
from collections.abc import Iterable
from enum import Enum
from numbers import Integral, Real
from typing import Any

from fieldcraft.net.overlays.peer import PlayerState
from fieldcraft.net.sockets.real_time import PACKED_STATE

_CONSTANTS = (None, False, True)  # the first three types
_COLLECTIONS = (list, tuple, set, frozenset)
_INT, _FLOAT, _TEXT, _BYTES, _STATE, _STATES, _DICT, _OWN_CLASS, _FIRST_COLLECTION = range(3, 12)
_DOUBLE = struct.Struct("=d")
_MORE = 0x80  # in a byte of a varint: another byte follows


class Wire:
    """Encodes plain data, and the named tuples, dataclasses and enums among `values`, a file's globals."""

    def __init__(self, values: Iterable[object]) -> None:
        self._classes: list[Any] = [value for value in values if _is_data_class(value)]
        self._numbers = {each: number for number, each in enumerate(self._classes)}

    def encode(self, message: object, size: int) -> bytes:
        """Padded to `size`, since a message may stand for a payload that it does not hold."""
        out = bytearray()
        self._write(message, out)
        return bytes(out.ljust(size, b"\0"))

    def decode(self, data: bytes) -> Any:
        return self._read(_Reader(data))

    def _write(self, value: Any, out: bytearray) -> None:
        kind = type(value)
        if kind is PlayerState:
            out += bytes([_STATE]) + PACKED_STATE.pack(*value)
        elif kind is list and all(type(item) is PlayerState for item in value):
            _write_head(_STATES, len(value), out)
            for state in value:
                out += PACKED_STATE.pack(*state)
        elif value is None or kind is bool:
            out.append(_CONSTANTS.index(value))
        elif kind in _COLLECTIONS:
            _write_head(_FIRST_COLLECTION + _COLLECTIONS.index(kind), len(value), out)
            for item in value:
                self._write(item, out)
        elif kind in self._numbers:
            _write_head(_OWN_CLASS, self._numbers[kind], out)
            self._write(_parts_of(value), out)
        elif kind is dict:
            _write_head(_DICT, len(value), out)
            for key, item in value.items():
                self._write(key, out)
                self._write(item, out)
        elif kind in (str, bytes):
            data = value.encode() if kind is str else value
            _write_head(_TEXT if kind is str else _BYTES, len(data), out)
            out += data
        elif isinstance(value, Integral):
            number = int(value)
            _write_head(_INT, 2 * number if number >= 0 else -2 * number - 1, out)
        elif isinstance(value, Real):
            out += bytes([_FLOAT]) + _DOUBLE.pack(value)
        else:
            raise TypeError(
                f"A real socket cannot carry the type {kind.__name__}. Send numbers, text, bytes, states, "
                "lists, tuples, sets and dicts, or the named tuples, dataclasses and enums of your file."
            )

    def _read(self, reader: "_Reader") -> Any:
        [kind] = reader.take(1)
        if kind < len(_CONSTANTS):
            return _CONSTANTS[kind]
        if kind == _STATE:
            return PlayerState._make(PACKED_STATE.unpack(reader.take(PACKED_STATE.size)))
        if kind == _FLOAT:
            return _DOUBLE.unpack(reader.take(_DOUBLE.size))[0]
        number = reader.varint()
        if kind == _STATES:
            return list(
                map(PlayerState._make, PACKED_STATE.iter_unpack(reader.take(number * PACKED_STATE.size)))
            )
        if kind == _INT:
            return -(number + 1) // 2 if number % 2 else number // 2
        if kind in (_TEXT, _BYTES):
            return reader.take(number).decode() if kind == _TEXT else reader.take(number)
        if kind == _DICT:
            return {self._read(reader): self._read(reader) for _ in range(number)}
        if kind == _OWN_CLASS:
            return _from_parts(self._classes[number], self._read(reader))
        return _COLLECTIONS[kind - _FIRST_COLLECTION](self._read(reader) for _ in range(number))


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def take(self, count: int) -> bytes:
        self._offset += count
        return self._data[self._offset - count : self._offset]

    def varint(self) -> int:
        [byte] = self.take(1)
        return byte if byte < _MORE else byte - _MORE + _MORE * self.varint()


def _write_head(kind: int, number: int, out: bytearray) -> None:
    """A type, and then a number that is not negative, seven bits to a byte."""
    out.append(kind)
    while number >= _MORE:
        number, low = divmod(number, _MORE)
        out.append(_MORE + low)
    out.append(number)


def _is_data_class(value: object) -> bool:
    if not isinstance(value, type):
        return False
    return dataclasses.is_dataclass(value) or issubclass(value, Enum) or hasattr(value, "_make")


def _parts_of(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple):
        return tuple(value)
    return tuple(getattr(value, field.name) for field in dataclasses.fields(value))


def _from_parts(kind: Any, parts: Any) -> Any:
    if issubclass(kind, Enum):
        return kind(parts)
    if issubclass(kind, tuple):
        return kind._make(parts)
    value = object.__new__(kind)
    for field, part in zip(dataclasses.fields(kind), parts, strict=True):
        object.__setattr__(value, field.name, part)
    return value
