"""`Setup` and `Snapshot`, which a custom game receives and yields; and checking each snapshot."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError
from fieldcraft.games.results import Columns, Event

if TYPE_CHECKING:
    from fieldcraft.brains.host.crowd import Crowd
    from fieldcraft.maps.level import Level
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap


@dataclass(frozen=True, eq=False)
class Setup:
    """The argument of your game's `play` method: all that it needs for one match."""

    teams: Sequence["Crowd"]  # a Crowd for each team, with `team_size` agents of its bot
    settings: Mapping[str, Any]  # every setting by name, defaults included
    level: "Level | None"  # the map, or None if the game has no `default_map`
    random: "np.random.Generator"  # draw all random numbers from this, or matches will not repeat
    dt: float  # the game seconds in a tick
    _tactical_map: "Callable[[], TacticalMap] | None" = field(default=None, repr=False)

    @property
    def tactical_map(self) -> "TacticalMap":
        """The level's tactical map, for bodies of the game's `agent_radius`. The teams' queries use the same.

        Each match has its own, with every door open at the start.
        """
        if self._tactical_map is None:
            raise InputError("This Setup was not made by a match, so it has no tactical map.")
        return self._tactical_map()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state of a match after a tick. Your game's `play` method yields one after every tick."""

    bots: Mapping[str, ArrayLike]  # names to arrays of a number for each bot; "x" and "y" are required
    teams: Mapping[str, ArrayLike]  # names to arrays of a number for each team; the highest "score" wins
    ending: str | None = None  # a word such as "knockout", which ends the match before its time limit
    events: Sequence[Event] = ()  # what happened in this tick


class CustomRules(Protocol):
    """What a user's game class must have. Threads may call `play` at once."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def play(self, setup: Setup) -> Iterable[Snapshot]: ...


def check_snapshot(snapshot: object, bots: int) -> Snapshot:
    """Raises ValueError, as the functions below do, with words that complete 'The game must yield ...'."""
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


def bot_columns(snapshot: Snapshot, teams: NDArray[Any], before: Columns | None, dt: float) -> Columns:
    """`Tick.states`, with the columns that the game leaves out filled in. `teams` has each bot's team."""
    states = _columns(snapshot.bots, "bot", len(teams), ("x", "y"))
    for axis in "xy":
        if f"v{axis}" not in states:
            states[f"v{axis}"] = (states[axis] - (before or states)[axis].astype(float)) / dt
    alive = states["alive"].astype(bool) if "alive" in states else np.ones(len(teams), bool)
    states = {"health": alive.astype(float)} | states | {"team": teams, "alive": alive}
    if before and before.keys() != states.keys():
        raise ValueError("the same columns of bots in every tick")
    return states


def team_columns(snapshot: Snapshot, count: int, before: Columns | None) -> Columns:
    tallies = _columns(snapshot.teams, "team", count, ("score",))
    if before and before.keys() != tallies.keys():
        raise ValueError("the same columns of teams in every tick")
    return tallies


def _columns(
    given: Mapping[str, ArrayLike], row: str, count: int, needed: tuple[str, ...]
) -> dict[str, NDArray[Any]]:
    """Checked copies of the columns, since the game goes on changing its own arrays."""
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
        if not is_fit or np.ma.is_masked(values):
            raise ValueError(f"{name!r} as {count} finite numbers, one for each {row}")
    return columns
