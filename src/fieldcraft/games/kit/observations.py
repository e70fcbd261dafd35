"""A learner's observation: the senses that its brain was given, as numbers from 0 to 1.

Flags come first, then numbers, then the nearness of each place, so that each loop is free of branches.
"""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.vm.format import SCALE, SELF
from fieldcraft.brains.vocabulary import SlotLayout
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Table, table

Observations: TypeAlias = NDArray[np.float32]
Row = TypeVar("Row")

_Slot: TypeAlias = Annotated[int, np.uint32]  # unsigned, which spares each read the test for a negative index
_FINITE = sys.float_info.max
_FAR = 1e100  # stands for an agent's own missing position, since infinity less infinity is NaN


@dataclass(frozen=True)
class EnvVersion:
    """One version of what a learner sees and does. Trained policies rely on it, so it never changes."""

    # The senses in the observation, in order. A place, or a number with no upper limit, has a typical size.
    senses: Mapping[str, float | None]
    orders: Sequence[str]  # the default actions, written as a Python bot's answers
    keeps_to_ranges: bool = True  # the game's numbers are never negative, which is quicker to observe


class Flag:
    """1 while a value lies from `least` to `most`, and otherwise 0."""

    slot: _Slot
    least: float
    most: float


class Amount:
    """value / (scale + squash * value). The scale is its greatest value, or if squashed a typical one."""

    slot: _Slot
    scale: float
    squash: float


class Scaled:
    """offset + gain * x / (scale + squash * |x|), within 0 to 1, where x is the value less `origin`.

    This is the general form of Amount, for a number that may be negative or outside its declared range.
    """

    slot: _Slot
    origin: float
    scale: float
    squash: float
    offset: float
    gain: float


class Nearness:
    """scale / (scale + distance): 1 at the place, and 0 while it is missing."""

    slot: _Slot
    scale: float


class Features(NamedTuple):
    flags: Table[Flag]
    amounts: Table[Amount]
    scaled: Table[Scaled]
    places: Table[Nearness]


def features_of(
    layout: SlotLayout, version: EnvVersion, senses: Iterable[str]
) -> tuple[tuple[str, ...], Features]:
    """The names of the observation's columns, and how to fill them. `senses` are some of the version's."""
    flags: dict[str, tuple[float, ...]] = {"alive": (SELF, -math.inf, math.inf)}
    amounts: dict[str, tuple[float, ...]] = {}
    scaled: dict[str, tuple[float, ...]] = {}
    places: dict[str, tuple[float, ...]] = {}
    for name in senses:
        sense, typical = layout.senses[name], version.senses[name]
        title = f"sense {name}" if name == "alive" else name  # the first feature has that name
        if sense.is_place and sense.optional:
            flags[f"{name} is known"] = layout.slot(name), -_FINITE, _FINITE
        if sense.is_place and typical:
            places[title] = layout.slot(name), typical
        elif sense.type == "number" and not version.keeps_to_ranges:
            scaled[title] = layout.slot(name), *_scaling(*sense.range, typical or 1)
        elif sense.type == "number":
            amounts[title] = layout.slot(name), typical or sense.range[1], typical is not None
        elif sense.type == "fact":
            flags[title] = layout.slot(name), 1, 1
        for group in sense.labels:
            for index, label in enumerate(group):
                flags[f"{name} is {label}"] = layout.slot(name, label), index, index
    features = Features(
        _table(Flag, flags), _table(Amount, amounts), _table(Scaled, scaled), _table(Nearness, places)
    )
    return (*flags, *amounts, *scaled, *places), features


def _scaling(least: float, most: float, typical: float) -> tuple[float, ...]:
    """The fields of a Scaled for a number with this range, from `origin` on."""
    if math.isfinite(most - least):
        return least, most - least or 1, 0, 0, 1
    if math.isfinite(least):
        return least, typical, 1, 0, 1
    return (most, typical, 1, 1, 1) if math.isfinite(most) else (0, typical, 1, 0.5, 0.5)


def _table(row: type[Row], rows: Mapping[str, tuple[Any, ...]]) -> Table[Row]:
    return table(
        row, len(rows), **dict(zip(get_type_hints(row), zip(*rows.values(), strict=True), strict=bool(rows)))
    )


@kernel
def observe(features: Features, values: Floats, observation: Observations) -> None:
    flags, amounts, scaled, places = features.flags, features.amounts, features.scaled, features.places
    for column in range(len(flags)):
        flag = flags[column]
        observation[column] = (flag.least <= values[flag.slot]) & (values[flag.slot] <= flag.most)
    rest = observation[len(flags) :]
    for column in range(len(amounts)):
        amount = amounts[column]
        value = min(values[amount.slot], _FINITE)
        rest[column] = min(value / (amount.scale + amount.squash * value), 1.0)
    rest = rest[len(amounts) :]
    for column in range(len(scaled)):
        rule = scaled[column]
        x = min(max(values[rule.slot] - rule.origin, -_FINITE / 2), _FINITE / 2)
        rest[column] = min(max(rule.offset + rule.gain * x / (rule.scale + rule.squash * abs(x)), 0.0), 1.0)
    rest, x, y, z = rest[len(scaled) :], min(values[SELF], _FAR), values[SELF + 1], values[SELF + 2]
    for column in range(len(places)):
        slot, scale = places[column].slot, places[column].scale
        dx, dy, dz = values[slot] - x, values[slot + 1] - y, values[slot + 2] - z
        rest[column] = scale / (scale + math.sqrt(dx * dx + dy * dy + dz * dz) * values[SCALE])


@entry_point
def observe_one(features: Features, values: Floats, observation: Observations) -> None:
    observe(features, values, observation)
