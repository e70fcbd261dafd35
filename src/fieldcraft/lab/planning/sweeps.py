"""Sweeps: lists of values for settings and PARAMs, of which every combination is played."""

import json
import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from fieldcraft.core.errors import InputError

MAX_CASES = 1000

Axis = tuple[str | None, str]  # a bot and its PARAM, or None and a setting
Point = dict[Axis, Any]


def read_axes(table: Mapping[str, object]) -> dict[Axis, list[Any]]:
    """`speed = [...]` sweeps a setting. `dragon.caution = [...]` sweeps a PARAM, quoted or not."""
    axes: dict[Axis, list[Any]] = {}
    for key, values in _flattened(table):
        if not isinstance(values, list) or not values:
            raise InputError(f"The sweep of '{key}' takes a list of values, such as [1, 2], not {values!r}.")
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"The sweep of '{key}' has a value twice.")
        bot, _, name = key.rpartition(".")
        axes[bot or None, name] = values
    return axes


def points_of(axes: Mapping[Axis, list[Any]]) -> list[Point]:
    """The last axis changes fastest. With no axes there is one point."""
    check_case_count(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def check_case_count(count: int) -> None:
    if count > MAX_CASES:
        raise InputError(f"That makes {count:,} cases, over the limit of {MAX_CASES:,}.")


def label(point: Point) -> str:
    def spelt(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, default=str)

    return ", ".join(f"{'.'.join(filter(None, axis))}={spelt(value)}" for axis, value in point.items())


def _flattened(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", values) for inner, values in value.items())
        else:
            yield key, value
