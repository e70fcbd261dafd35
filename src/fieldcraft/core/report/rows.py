"""The flat rows that every tabular result gives from its method `rows`, for `pandas.DataFrame` and the like.

A table is a list of dicts that all have the same keys. A value is a str, int, float, bool or None. An
interval is two columns, such as `score_low` and `score_high`.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from fieldcraft.core.errors import InputError, suggest

Scalar: TypeAlias = str | int | float | bool | None
Rows: TypeAlias = list[dict[str, Scalar]]
Row: TypeAlias = Mapping[str, object]  # before `flat_rows` has made its values plain


def flat_rows(rows: Iterable[Row]) -> Rows:
    """The rows with plain Python values, and with None in each column that only other rows have."""
    given = list(rows)
    names = dict.fromkeys(name for row in given for name in row)
    return [{name: _scalar(row.get(name)) for name in names} for row in given]


def choose_rows(table: str, tables: Mapping[str, Callable[[], Iterable[Row]]]) -> Rows:
    """The flat rows of the table that a user has named. Only that table is built."""
    if not isinstance(table, str) or table not in tables:
        raise InputError(f"This result has no table {table!r}.{suggest(str(table), tables)}")
    return flat_rows(tables[table]())


def with_interval(name: str, value: float | None, interval: Sequence[float] | None) -> dict[str, object]:
    """The three columns of an estimate: `name`, `name_low` and `name_high`."""
    low, high = interval or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def columns_to_rows(columns: Mapping[str, Iterable[object]]) -> list[dict[str, object]]:
    """Turn columns of equal length into rows."""
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _scalar(value: object) -> Scalar:
    """A NumPy number becomes Python's own, and a list or a mapping becomes JSON text."""
    if isinstance(value, np.generic):
        value = value.item()
    return value if value is None or isinstance(value, str | int | float) else json.dumps(value, default=str)
