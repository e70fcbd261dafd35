"""Writing the senses that a game gives, as a dict of values or of arrays, into agents' values.

The two forms follow the same rules. The form for one agent avoids NumPy, which would take most of its time.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fieldcraft.brains.ir import Program
from fieldcraft.brains.vm.format import ID, NONE, SELF
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.tables import Floats

_INPUT_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_TRUTHS = {False: 0.0, True: 1.0}
_ID_LIMIT = 2**53  # a float holds every whole number below this

_Group = tuple[str, int, dict[str, int]]  # a sense, the slot of one group of its labels, and their indices


class SenseWriter:
    """Checks and writes the senses that one program uses, and ignores any others."""

    def __init__(self, program: Program) -> None:
        layout = layout_of(program.vocabulary)
        self._dimensions = program.vocabulary.dimensions
        self._senses = senses = {
            name: layout.senses[name] for name in layout.senses if name in program.senses
        }
        read = program.slots_read
        plain = [
            (name, layout.slot(name)) for name, sense in senses.items() if sense.type and not sense.is_place
        ]
        self._numbers = [
            (name, slot) for name, slot in plain if slot in read and senses[name].type == "number"
        ]
        self._facts = [(name, slot) for name, slot in plain if senses[name].type == "fact"]
        self._groups: list[_Group] = [
            (
                f"{name}.label" if sense.type else name,
                slot,
                {label: index for index, label in enumerate(group)},
            )
            for name, sense in senses.items()
            for group in sense.labels
            if (slot := layout.slot(name, group[0])) in read
        ]
        # An entity that is given no id gets a negative one, so that a variable can still follow it.
        self._places = [
            (
                name,
                layout.slot(name),
                f"{name}.id",
                NONE - 1 - index if senses[name].type == "entity" else None,
            )
            for index, name in enumerate(layout.places)
            if name in senses
        ]
        self._fields = [  # each with its entity, and its value while that is missing
            (name, name.partition(".")[0], sense.labels[0][0] if sense.labels else 0)
            for name, sense in senses.items()
            if "." in name
        ]
        self.needs_position = SELF in read
        self._tracked = [variable.slot for variable in program.variables if variable.type == "entity"]
        self._has_places = bool(
            self._places or self._tracked or program.messages or program.ranks or SELF in read
        )

    @property
    def slots(self) -> set[int]:
        """The first slot of each value that it writes from a sense."""
        plain = {slot for _, slot in (*self._numbers, *self._facts)}
        return plain | {group[1] for group in self._groups} | {place[1] for place in self._places}

    def write_one(self, flat: Any, base: int, senses: Mapping[str, Any], entities: Any) -> None:
        """Write one agent's senses. Its values start at index `base` of the memoryview `flat`."""
        name = "position"  # always the sense that is being written, for the error message
        try:
            for name, entity, default in self._fields:
                if entity in senses and (senses[entity] is None or not math.isfinite(sum(senses[entity]))):
                    senses = {**senses, name: default}
            for name, slot in self._numbers:
                value = senses[name]
                if not value == value:
                    raise ValueError
                flat[base + slot] = value
            for name, slot in self._facts:
                flat[base + slot] = _TRUTHS[senses[name]]
            for name, slot, indices in self._groups:
                flat[base + slot] = _index_of(senses[name], indices)
            if not self._has_places:
                return
            name = "position"
            if self.needs_position or name in senses:
                self._place_one(flat, base + SELF, tuple(senses[name]))
            if (name := "id") in senses:
                flat[base + SELF + ID] = _identity(senses[name])
            for name, slot, key, anonymous in self._places:
                self._place_one(flat, base + slot, senses[name])
                if anonymous is not None and flat[base + slot] < math.inf:
                    flat[base + slot + ID] = _identity(senses[name := key]) if key in senses else anonymous
            name = "entities"
            for slot in self._tracked:
                identity = int(flat[base + slot + ID])
                self._place_one(flat, base + slot, entities.get(identity) if entities is not None else None)
        except _INPUT_ERRORS:
            raise self._error(name, senses, entities) from None

    def write_many(self, values: Floats, senses: Mapping[str, Any], entities: Any) -> None:
        """Write the senses of every row of `values`."""
        name = "position"
        try:
            for name, entity, default in self._fields:
                if entity in senses:
                    senses = {**senses, name: _unless_missing(senses, name, entity, default)}
            for name, slot in self._numbers:
                values[:, slot] = column = as_array(senses[name], np.float64)
                if np.isnan(column).any():
                    raise ValueError
            for name, slot in self._facts:
                values[:, slot] = _whole_numbers(senses[name], 2)
            for name, slot, indices in self._groups:
                values[:, slot] = _indices_of(as_array(senses[name]), indices)
            name = "position"
            if self.needs_position or name in senses:
                self._place_many(values, SELF, as_array(senses[name], np.float64))
            if (name := "id") in senses:
                values[:, SELF + ID] = _whole_numbers(senses[name], _ID_LIMIT)
            for name, slot, key, anonymous in self._places:
                self._place_many(values, slot, senses[name])
                if anonymous is not None and key in senses:  # a missing entity's id may be anything
                    is_there = values[:, slot] < math.inf
                    values[:, slot + ID] = _whole_numbers(
                        np.where(is_there, as_array(senses[name := key]), 0), _ID_LIMIT
                    )
                elif anonymous is not None:
                    values[:, slot + ID] = anonymous
            name = "entities"
            known = np.empty((0, self._dimensions)) if entities is None else as_array(entities, np.float64)
            for slot in self._tracked:
                identity = values[:, slot + ID].astype(np.int64)
                is_listed = (identity >= 0) & (identity < len(known))
                places = np.full((len(values), self._dimensions), np.nan)
                places[is_listed] = known[identity[is_listed]]
                self._place_many(values, slot, places)
        except _INPUT_ERRORS:
            raise self._error(name, senses, entities, len(values)) from None

    def _place_one(self, flat: Any, slot: int, place: Any) -> None:
        if place is None:
            flat[slot] = math.inf
            return
        if self._dimensions == 2:
            (x, y), z = place, 0.0
        else:
            x, y, z = place
        flat[slot], flat[slot + 1], flat[slot + 2] = (
            (x, y, z) if math.isfinite(x + y + z) else (math.inf, 0.0, 0.0)
        )

    def _place_many(self, values: Floats, slot: int, given: Any) -> None:
        places = np.full(self._dimensions, np.nan) if given is None else as_array(given, np.float64)
        if places.shape[-1:] != (self._dimensions,):
            raise ValueError
        values[:, slot : slot + self._dimensions] = places
        is_missing = ~np.isfinite(values[:, slot : slot + self._dimensions].sum(axis=1))
        values[is_missing, slot : slot + ID] = math.inf, 0, 0

    def _error(self, name: str, senses: object, entities: object, rows: int | None = None) -> InputError:
        if not isinstance(senses, Mapping):
            return InputError(f"The senses are a dict from names to values, not {repr(senses)[:60]}.")
        given = {**senses, "entities": entities}
        missing, how_many = ("None", "") if rows is None else ("NaN", f", for all or for each of {rows:,}")
        place = "(x, y)" if self._dimensions == 2 else "(x, y, z)"
        labels = [label for key, _, indices in self._groups if key == name for label in indices]
        sense = self._senses.get(name)
        if labels:
            wanted = f"a label from {', '.join(labels)}, or several if it has several groups"
        elif sense is None:
            wanted = {"position": place, "entities": f"{place} for each id"}.get(
                name, "a whole number, 0 or more"
            )
        else:
            wanted = {"number": "a number", "fact": "true or false"}.get(
                str(sense.type), f"{place}, or {missing} if missing"
            )
        if name not in given:
            hint = suggest(name, map(str, given))
            return InputError(f"The bot needs the sense '{name}': {wanted}.{hint * hint.endswith('?')}")
        if np.ma.is_masked(given[name]) and not wanted.startswith(place):
            cause = f"The sense '{name}' has masked values, but only a place can be missing."
            return InputError(f"{cause} Replace them with .filled().")
        return InputError(f"The sense '{name}' must be {wanted}{how_many}, not {repr(given[name])[:60]}.")


def as_array(given: Any, dtype: type | None = None) -> Any:
    """Like `np.asarray`, but a masked value becomes NaN, rather than whatever lies under the mask."""
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        return np.ma.filled(given.astype(np.float64), np.nan)
    return np.asarray(given, dtype)


def _unless_missing(senses: Mapping[str, Any], field: str, entity: str, default: str | int) -> Any:
    """A field's values, with `default` wherever its entity is missing. There, they need not be given."""
    place = np.nan if senses[entity] is None else as_array(senses[entity], np.float64).sum(axis=-1)
    if not (is_there := np.isfinite(place)).any():
        return default
    given = as_array(senses[field])
    return np.where(is_there, given, default if given.dtype.kind in "UO" else 0)


def _identity(value: Any) -> int:
    if not 0 <= value < _ID_LIMIT or value != int(value):
        raise ValueError
    return int(value)


def _index_of(given: Any, indices: Mapping[str, int]) -> int:
    if isinstance(given, str):
        return indices[given]
    [index] = [indices[label] for label in given if label in indices]
    return index


def _whole_numbers(given: Any, end: int) -> Any:
    array = as_array(given)
    if array.dtype.kind != "b" and (
        array.dtype.kind not in "iuf" or ((array < 0) | (array >= end) | (array % 1 != 0)).any()
    ):
        raise ValueError
    return array


def _indices_of(given: Any, indices: Mapping[str, int]) -> Any:
    """Label indices, from text (a column for each group, if several) or from indices (for one group)."""
    if given.dtype.kind not in "UO":
        return _whole_numbers(given, len(indices))
    matches = given[..., None] == np.array(list(indices))
    if given.ndim > 1:
        matches = matches.any(axis=-2)
    if (matches.sum(axis=-1) != 1).any():
        raise ValueError
    return matches.argmax(axis=-1)
