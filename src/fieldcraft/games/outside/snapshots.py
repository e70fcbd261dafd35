"""Checking what a user's game says of a tick, and filling in what it leaves out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fieldcraft.games.outside.terms import Snapshot
from fieldcraft.games.protocol import Columns, Event


def checked(snapshot: object, bots: int) -> Snapshot:
    """Like the others here, it raises ValueError for what will not do."""
    if not isinstance(snapshot, Snapshot):
        raise ValueError(f"a fieldcraft.Snapshot, not {type(snapshot).__name__}")
    if not (snapshot.ending is None or (isinstance(snapshot.ending, str) and snapshot.ending)):
        raise ValueError(f"an ending that is a word or None, not {snapshot.ending!r}")
    events = snapshot.events
    if not (isinstance(events, list | tuple) and all(isinstance(event, Event) for event in events)):
        raise ValueError("events that are a list of fieldcraft.Event")
    for event in events:
        if not (isinstance(event.kind, str) and isinstance(event.detail, str)):
            raise ValueError(f"events whose kind and detail are texts, not {event!r}")
        numbers = [event.bot] if event.other is None else [event.bot, event.other]
        if not all(isinstance(number, int | np.integer) and 0 <= number < bots for number in numbers):
            raise ValueError(f"events whose bots are numbered from 0 to {bots - 1}, not {event!r}")
    return snapshot


def states_of(snapshot: Snapshot, teams: NDArray[Any], before: Columns | None, dt: float) -> Columns:
    """`teams` has the team of each bot."""
    states = _columns(snapshot.bots, "bot", len(teams), ("x", "y"))
    for axis in "xy":
        if f"v{axis}" not in states:
            states[f"v{axis}"] = (states[axis] - (before or states)[axis].astype(float)) / dt
    alive = states["alive"].astype(bool) if "alive" in states else np.ones(len(teams), bool)
    states = {"health": alive.astype(float)} | states | {"team": teams, "alive": alive}
    if before and before.keys() != states.keys():
        raise ValueError("the same columns of bots in every tick")
    return states


def tallies_of(snapshot: Snapshot, count: int, before: Columns | None) -> Columns:
    tallies = _columns(snapshot.teams, "team", count, ("score",))
    if before and before.keys() != tallies.keys():
        raise ValueError("the same columns of teams in every tick")
    return tallies


def _columns(
    given: Mapping[str, ArrayLike], row: str, count: int, needed: tuple[str, ...]
) -> dict[str, NDArray[Any]]:
    """Copies, since the game goes on changing its own."""
    if not (isinstance(given, Mapping) and all(name in given for name in needed)):
        raise ValueError(f"{row}s that are a dict with at least {' and '.join(map(repr, needed))}")
    columns = {}
    for name, values in given.items():
        if not str(name)[:1].isalpha():
            raise ValueError(f"columns whose names start with a letter, not {name!r}")
        try:
            column = columns[str(name)] = np.array(values).reshape(count)
            is_fit = column.dtype.kind in "biu" or (column.dtype.kind == "f" and np.isfinite(column).all())
        except ValueError:
            is_fit = False
        if not is_fit:
            raise ValueError(f"{name!r} as {count} finite numbers, one for each {row}")
    return columns
