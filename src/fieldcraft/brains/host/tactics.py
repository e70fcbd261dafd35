"""The tactical side of a group of agents in a user's game: its map, and what its teams see and remember."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Protocol

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from scipy.spatial import KDTree

from fieldcraft.brains.debug.candidates import explain_queries
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.senses import as_array
from fieldcraft.brains.ir import Program
from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import NOW, SELF, AgentPool, Bytecode, TacticalFunction
from fieldcraft.brains.vm.tactics import runtime, team_memory
from fieldcraft.brains.vm.tactics.state import MAX_ENEMIES, Member, Tactics
from fieldcraft.brains.vm.tactics.words import GROUND_WORDS, HEADING, SIGHTING_WORDS, SIGHTINGS, check_rules
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError
from fieldcraft.core.geometry import unit
from fieldcraft.core.jit import entry_point
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.tables import Floats, Ints, columns, table
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.core.tactics.walking import nearest_spot

_SAVED_COLUMNS = ("belief", "reached_at", "cleared_at", "sighted_at", "lost_at")
_FAR = 1e100  # beyond any level, yet its square does not overflow


class HasTables(Protocol):
    """A `TacticalMap`, as far as brains need one. Its tables are replaced whenever a door changes."""

    @property
    def _tables(self) -> TacticalTables: ...


_Finite = Annotated[float, Field(allow_inf_nan=False)]


class _SavedTeam(BaseModel):
    clock: _Finite
    spread_at: float
    enemies: Annotated[
        list[tuple[Annotated[int, Field(ge=0, lt=2**53)], _Finite, _Finite, float, float, bool]],
        Field(max_length=MAX_ENEMIES),
    ]
    # For each spot of which anything is known: its x and y, and then the `_SAVED_COLUMNS`.
    spots: list[tuple[_Finite, _Finite, Annotated[float, Field(ge=0, le=1)], float, float, float, float]]


class GroupTactics:
    """Keeps a group's bytecode bound to its tactical map, while doors change and agents come and go."""

    def __init__(self, program: Program, tactical_map: HasTables | None) -> None:
        words, rules = program.tactical_words, layout_of(program.vocabulary).tactics
        if not isinstance(getattr(tactical_map, "_tables", None), TacticalTables):
            used = "a query" if "QUERY" in words else f"{min(words)}(...)"
            given = "" if tactical_map is None else f", not a {type(tactical_map).__name__}"
            raise InputError(
                f"This bot uses {used}, so it needs a tactical map{given}. "
                "Spawn it with tactical_map=fieldcraft.analyze(level, radius=...).tactical_map()."
            )
        assert tactical_map
        assert rules
        check_rules(words, rules)
        self.map, self._program = tactical_map, program
        self._needs_sightings = bool(words & SIGHTING_WORDS)
        self._needs_heading = "belief" in words and rules.field_of_view < 360
        self._remembers = self._needs_sightings or "losses" in words
        speed = (rules.enemy_speed or 0.0) if "belief" in words else 0.0
        self._rules = speed, rules.sight, rules.field_of_view, rules.memory
        self._spots = len(tactical_map._tables.spots) if words & GROUND_WORDS else 0
        self._team_rows: dict[int, int] = {}  # by the game's number for the team
        self._team_tables = runtime.new_team_tables(0, self._spots)
        self._members = table(Member, 0)
        self._pinned: Pinned[Tactics] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Typed tables cannot be pickled, so they go as bytes."""
        tables = {name: columns(rows).tobytes() for name, rows in self._team_tables.items()}
        return vars(self) | {
            "_team_tables": tables,
            "_members": columns(self._members).tolist(),
            "_pinned": None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._members = table(Member, len(state["_members"]))
        columns(self._members)[:] = state["_members"]
        self._team_tables = runtime.new_team_tables(len(self._team_rows), self._spots)
        for name, rows in self._team_tables.items():
            rows[:] = np.frombuffer(state["_team_tables"][name], rows.dtype).reshape(rows.shape)

    def bound(self, bytecode: Bytecode, pool: AgentPool) -> Pinned[Tactics]:
        """The tables for the map as it now is, and for the pool."""
        tables, pinned = self.map._tables, self._pinned
        if pinned is None or pinned.value.tables is not tables or pinned.value.pool is not pool:
            rules = runtime.memory_rules(*self._rules)
            self._pinned = pinned = runtime.bind(
                bytecode, pool, tables, rules, self._members, self._team_tables
            )
        return pinned

    def add(self, rows: Ints, teams: Ints, size: int) -> None:
        """Make new agents members of their teams. `size` is the number of rows in the pool."""
        if not self._remembers:
            teams = np.zeros_like(teams)
        for team in np.unique(teams).tolist():
            self._team_rows.setdefault(team, len(self._team_rows))
        if len(self._team_rows) > len(self._team_tables["teams"]):
            old, self._team_tables = (
                self._team_tables,
                runtime.new_team_tables(len(self._team_rows), self._spots),
            )
            for name, kept in old.items():
                self._team_tables[name][: len(kept)] = kept
        members = columns(table(Member, size))
        members[: len(self._members)] = self._members
        members["team"][rows] = [self._team_rows[team] for team in teams.tolist()]
        members["joined_at"][rows] = self._team_tables["teams"]["clock"][members["team"][rows]]
        self._members, self._pinned = members, None

    def observe(
        self, pinned: Pinned[Tactics], rows: Ints, dt: float, senses: Mapping[str, Any], is_one: bool
    ) -> None:
        """Tell the teams what the agents in `rows` see. If `is_one`, the senses are one agent's."""
        if self._remembers:
            count = 1 if is_one else len(self._members)
            ids, places = self._sightings(senses, count)
            pinned.call(_observe, rows, dt, ids, places, self._headings(senses, count))

    def note_losses(self, pinned: Pinned[Tactics], rows: Ints) -> None:
        """Record that the agents in `rows` are lost where they last stood."""
        if "losses" in self._program.tactical_words:
            pinned.call(_note_losses, rows)

    def recall(self, pinned: Pinned[Tactics], row: int, word: str, xy: Any) -> Any:
        """The value of "belief", "sightings" or "losses" at some points, for one agent's team."""
        if word not in GROUND_WORDS & self._program.tactical_words:
            raise InputError(f"A team keeps its {word} only if its bot uses {word}(...).")
        try:
            points = as_array(xy, np.float64)
            flat, results = np.array(points.reshape(-1, 2)), np.empty(points.shape[:-1])
            pinned.call(
                _recall_all, row, int(TacticalFunction[word.upper()]), flat, results.reshape(len(flat))
            )
        except (TypeError, ValueError):
            raise InputError("Give a point as (x, y), or an array of shape (..., 2).") from None
        return results if results.ndim else float(results)

    def explain(self, pinned: Pinned[Tactics], row: int) -> Iterator[Reason]:
        return explain_queries(self._program, pinned, row)

    def save(self, row: int) -> dict[str, Any] | None:
        """What an agent's team remembers, as plain data; None if the bot reads none of it."""
        if not self._remembers:
            return None
        team = self._members[row].team
        memory, enemies, ground = (self._team_tables[name][team] for name in ("teams", "enemies", "ground"))
        known = ground[list(_SAVED_COLUMNS)]
        changed = np.flatnonzero(known != runtime.new_team_tables(1, 1)["ground"][list(_SAVED_COLUMNS)][0, 0])
        places = self._spot_positions()
        return {
            "clock": float(memory.clock),
            "spread_at": float(memory.spread_at),
            "enemies": list(map(list, enemies[: memory.enemies].tolist())),
            "spots": [[*places[spot].tolist(), *known[spot].tolist()] for spot in changed.tolist()],
        }

    def read_saved(self, given: object) -> _SavedTeam | None:
        """Check what `save` returned. None if there is nothing that this bot would read."""
        if given is None or not self._remembers:
            return None
        try:
            saved = _SavedTeam.model_validate(given)
        except ValidationError:
            raise InputError("This state is damaged at 'team'.") from None
        numbers = [saved.spread_at, *(value for row in (*saved.enemies, *saved.spots) for value in row)]
        if any(map(math.isnan, numbers)):
            raise InputError("This state is damaged at 'team'.")
        return saved

    def restore(self, row: int, saved: _SavedTeam | None, pool: AgentPool) -> None:
        """Give an agent's team the memory in `saved`, if any, and set the clocks of its agents by that."""
        members, team = columns(self._members), self._members[row].team
        memory = self._team_tables["teams"][team]
        if saved:
            for name, rows in runtime.new_team_tables(1, self._spots).items():
                self._team_tables[name][team] = rows[0]
            members["joined_at"][members["team"] == team] += saved.clock - memory.clock
            memory.clock, memory.spread_at, memory.enemies = saved.clock, saved.spread_at, len(saved.enemies)
            self._team_tables["enemies"][team, : len(saved.enemies)] = saved.enemies
            if saved.spots and self._spots:
                self._restore_ground(team, np.array(saved.spots))
        own = members["team"] == team
        members["joined_at"][own] = memory.clock - pool.values[own, NOW]

    def _restore_ground(self, team: int, saved: Floats) -> None:
        """Each saved row goes to the nearest spot, since the level or its spacing may have changed."""
        saved = saved[np.argsort(saved[:, 2], kind="stable")]  # so that the likeliest row wins a spot
        nearest = KDTree(self._spot_positions()).query(saved[:, :2].clip(-_FAR, _FAR))[1]
        for name, values in zip(_SAVED_COLUMNS, saved[:, 2:].T, strict=True):
            self._team_tables["ground"][name][team, nearest] = values

    def _spot_positions(self) -> Floats:
        spots = columns(self.map._tables.spots)
        return np.column_stack([spots["x"], spots["y"]])

    def _sightings(self, senses: Mapping[str, Any], count: int) -> tuple[Ints, Floats]:
        """The enemies' ids, and where each agent sees each of them: an array of (agent, enemy, xy)."""
        if not self._needs_sightings:
            return np.zeros(0, np.int64), np.zeros((count, 0, 2))
        wanted = "a dict from the id of each enemy in view to its position, or an array of positions and NaNs"
        if SIGHTINGS not in senses:
            raise InputError(f"The bot needs the sense '{SIGHTINGS}': {wanted}.")
        given = senses[SIGHTINGS]
        try:
            ids = None
            if isinstance(given, Mapping):
                seen = {key: place for key, place in given.items() if place is not None}
                ids, given = np.array(list(seen) or np.zeros(0, np.int64)), list(seen.values())
            places = as_array([] if given is None else given, np.float64)
            places = places if places.size else np.zeros((0, self._program.vocabulary.dimensions))
            ids = np.arange(places.shape[-2]) if ids is None else ids.astype(np.int64, casting="same_kind")
            if (ids < 0).any() or places.shape[-1] != self._program.vocabulary.dimensions:
                raise ValueError
            return ids, np.array(np.broadcast_to(places[..., :2], (count, len(ids), 2)), order="C")
        except (IndexError, TypeError, ValueError):
            raise InputError(
                f"The sense '{SIGHTINGS}' must be {wanted}, not {repr(senses[SIGHTINGS])[:60]}."
            ) from None

    def _headings(self, senses: Mapping[str, Any], count: int) -> Floats:
        if not self._needs_heading:
            return np.zeros((count, 2))
        try:
            headings = np.array(
                np.broadcast_to(as_array(senses[HEADING], np.float64)[..., :2], (count, 2)), order="C"
            )
        except (LookupError, TypeError, ValueError):
            cause = (
                f"The bot needs the sense '{HEADING}': the direction in which each agent faces, as (x, y)."
            )
            raise InputError(f"{cause} With it, the team rules out the places that it sees.") from None
        return headings


@entry_point
def _observe(tactics: Tactics, rows: Ints, dt: float, ids: Ints, places: Floats, headings: Floats) -> None:
    """The arrays have a row for each row of the pool, or else one for all of `rows`."""
    for row in rows:
        memory = tactics.teams[tactics.members[row].team]
        memory.clock = max(memory.clock, tactics.members[row].joined_at + tactics.pool.values[row, NOW] + dt)
    for row in rows:
        seen = places[min(row, len(places) - 1)]
        for enemy in range(len(ids)):
            if abs(seen[enemy, 0]) + abs(seen[enemy, 1]) < math.inf:
                team_memory.note_sighting(
                    tactics, tactics.members[row].team, ids[enemy], seen[enemy, 0], seen[enemy, 1]
                )
    for row in rows:
        values, heading = tactics.pool.values[row], headings[min(row, len(headings) - 1)]
        team_memory.advance(tactics, tactics.members[row].team)
        if is_known(values, SELF):
            x, y = unit(heading[0], heading[1])
            team_memory.note_view(tactics, tactics.members[row].team, values[SELF], values[SELF + 1], x, y)


@entry_point
def _note_losses(tactics: Tactics, rows: Ints) -> None:
    for row in rows:
        values = tactics.pool.values[row]
        if is_known(values, SELF):
            team_memory.note_loss(tactics, tactics.members[row].team, values[SELF], values[SELF + 1])


@entry_point
def _recall_all(tactics: Tactics, row: int, function: int, points: Floats, results: Floats) -> None:
    for index in range(len(points)):
        results[index] = 0.0
        if abs(points[index, 0]) + abs(points[index, 1]) < math.inf:
            spot = nearest_spot(tactics.tables, points[index, 0], points[index, 1])
            results[index] = team_memory.recall(tactics, tactics.members[row].team, function, spot)
