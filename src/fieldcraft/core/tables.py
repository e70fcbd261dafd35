"""Typed tables: arrays of records that read as `me.health` in kernels, in Python and to mypy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# Narrow fields, for tables too big for the processor's cache. Pass them through int() or float() before
# arithmetic, or uncompiled code would overflow and round where compiled code does not.
Int8: TypeAlias = Annotated[int, np.int8]
Int16: TypeAlias = Annotated[int, np.int16]
Int32: TypeAlias = Annotated[int, np.int32]
Float32: TypeAlias = Annotated[float, np.float32]

Row = TypeVar("Row")
Row_co = TypeVar("Row_co", covariant=True)

CACHE_LINE = 64  # bytes

_FIELD_TYPES = {float: np.float64, int: np.int64, bool: np.bool_}


class Table(Protocol[Row_co]):
    """A NumPy array whose rows have the fields of an annotated class."""

    def __getitem__(self, index: Any, /) -> Row_co: ...

    def __setitem__(self, index: Any, row: Any, /) -> None: ...

    def __iter__(self) -> Iterator[Row_co]: ...

    def __len__(self) -> int: ...


def table(row: type[Row], shape: int | tuple[int, ...], **values: Any) -> Table[Row]:
    """A table of `row`s, with the named columns filled in and zero elsewhere."""
    rows = np.zeros(shape, _dtype(cast(type, row)))
    for name, value in values.items():
        rows[name] = value
    return cast("Table[Row]", rows)  # quoted, since subscripting a generic takes microseconds


def aligned_table(row: type[Row], count: int) -> Table[Row]:
    """A table of zeros that starts on a line of the processor's cache, so that 64-byte rows take one each."""
    dtype = _dtype(cast(type, row))
    room = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return cast("Table[Row]", np.ndarray(count, dtype, room.data, -room.ctypes.data % CACHE_LINE))


def columns(rows: Table[Any]) -> NDArray[Any]:
    """The same table typed as an array, to read or write whole columns: `columns(bots)["health"]`."""
    return cast("NDArray[Any]", rows)


def as_dicts(rows: Table[Any]) -> list[dict[str, Any]]:
    """The rows as plain Python values, which is several times quicker than reading their attributes."""
    names = columns(rows).dtype.names or ()
    return [dict(zip(names, values, strict=True)) for values in columns(rows).tolist()]


def from_dicts(row: type[Row], rows: Sequence[Mapping[str, Any]]) -> Table[Row]:
    """A table with a row for each dict. A field that a dict leaves out is 0."""
    names = {name for values in rows for name in values}
    return table(row, len(rows), **{name: [values.get(name, 0) for values in rows] for name in names})


def arrays_in(values: Iterable[object]) -> list[NDArray[Any]]:
    """Each table or number in `values` as an array, in order. Tuples are opened, however deep they nest."""
    arrays: list[NDArray[Any]] = []
    for value in values:
        arrays += arrays_in(value) if isinstance(value, tuple) else [np.asarray(value)]
    return arrays


@cache
def _dtype(row: type) -> np.dtype[Any]:
    fields = get_type_hints(row, include_extras=True)
    if taken := [name for name in fields if hasattr(np.void, name)]:
        raise TypeError(f"{row.__name__}.{taken[0]} would hide an attribute of NumPy's rows")
    layout = [(name, _FIELD_TYPES.get(hint) or hint.__metadata__[0]) for name, hint in fields.items()]
    # Uncompiled, these properties are some twenty times quicker than the attributes of a numpy.record.
    scalar = type(row.__name__, (np.void,), {name: _field(name) for name in fields})
    return np.dtype((scalar, np.dtype(layout, align=True)))


def _field(name: str) -> property:
    return property(itemgetter(name), lambda row, value: row.__setitem__(name, value))
