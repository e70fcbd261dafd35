"""Traces: recording a workload, playing it back, and writing and reading it as CSV.

docs/networks.md describes the columns, whose meanings are permanent. Only time, player, x and y are required.
"""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.errors import InputError, errors_in_file, suggest
from fieldcraft.core.files import read_text, write_atomically
from fieldcraft.core.tables import Float32, Floats, Int8, Int32, Ints, columns, table
from fieldcraft.lab.netbench.workload import CHAT_PAYLOAD, MAX_PEERS, TICK_MS, WorkloadFrame
from fieldcraft.net.game_interface import TO_ONE, OutgoingChat, Population, TrueState

EVENTS = ("move", "join", "spawn", "leave", "shot", "chat")
MOVE, JOIN, SPAWN, LEAVE, SHOT, CHAT = range(len(EVENTS))  # the first three give a player's state
POSITION, VELOCITY = ("x", "y", "z"), ("vx", "vy", "vz")
STATE = (*POSITION, *VELOCITY, "health")

_MAX_RECORDED = 10_000_000  # players times ticks
_TOP_SPEED_QUANTILE = 0.99  # not the maximum, so that a glitch does not set the top speed

VERSION = 1  # of the CSV format
COLUMNS = ("time", "event", "player", *STATE, "team", "squad", "audience", "to", "bytes", "value")
AUDIENCES = ("squad", "team", "area", "one")  # in the order of TO_SQUAD and the rest

_ROWS_AT_ONCE = 50_000
_REQUIRED = ("time", "player", "x", "y")
_METADATA = ("version", "vision")  # events that give a `value` for the whole trace
_TITLE_LINES = 20  # the header must be among this many first lines
_MAX_SECONDS = 86400
_MAX_COORDINATE = 1e9  # also the limit on a velocity
_MAX_PAYLOAD = 65000  # bytes


class TraceEntry:
    time: Int32  # milliseconds
    event: Int8  # an index into EVENTS
    audience: Int8
    player: Int32
    x: Float32
    y: Float32
    z: Float32
    vx: Float32  # NaN if it is to be computed from the player's next position
    vy: Float32
    vz: Float32
    health: Float32
    addressee: Int32
    payload: Int32  # bytes


class Trace:
    """A recorded workload. A player is present from its first state until it leaves, and moves linearly."""

    def __init__(self, entries: NDArray[Any], teams: Ints, squads: Ints, radius: float) -> None:
        self.entries = entries[np.argsort(entries["time"], kind="stable")]
        self.ticks = max(-(-int(self.entries["time"][-1]) // TICK_MS), 1)
        self._velocities = _segment_velocities(self.entries)
        for axis, name in enumerate(VELOCITY):
            self.entries[name] = np.where(
                np.isnan(self.entries[name]), self._velocities[:, axis], self.entries[name]
            )
        states = self.entries[self.entries["event"] <= SPAWN]
        top_speed = np.quantile(np.linalg.norm(_vectors(states, VELOCITY), axis=1), _TOP_SPEED_QUANTILE)
        low, high = np.quantile(states["z"], (0.05, 0.95))
        self.population = Population(
            teams, squads, radius, float(top_speed), is_flat=bool(high - low < radius)
        )

    def frames(self, ticks: int) -> Iterator[WorkloadFrame]:
        players = table(TrueState, len(self.population))
        rows = columns(players)
        latest = np.zeros(len(players), np.int64)
        ends = np.searchsorted(self.entries["time"], TICK_MS * np.arange(1, ticks + 1), side="right")
        for tick, (start, end) in enumerate(zip((0, *ends), ends, strict=False), 1):
            current = self.entries[start:end]
            changes = np.flatnonzero(current["event"] <= LEAVE)
            np.maximum.at(latest, current["player"][changes], start + changes)
            rows["life"][current["player"][current["event"] == SPAWN]] += 1
            states = self.entries[latest]
            rows["present"] = (
                (states["player"] == np.arange(len(rows))) & (states["event"] <= SPAWN) & (end > 0)
            )
            for name in STATE:
                rows[name] = states[name]
            for axis, name in enumerate(POSITION):
                rows[name] += self._velocities[latest, axis] * (tick * TICK_MS - states["time"]) / 1000
            said = current[current["event"] == CHAT]
            content = {name: said[name] for name in ("audience", "addressee", "payload")}
            chats = table(OutgoingChat, len(said), sender=said["player"], **content)
            yield WorkloadFrame(players, chats, current["player"][current["event"] == SHOT].astype(np.int64))


def record_trace(frames: Iterable[WorkloadFrame], teams: Ints, squads: Ints, radius: float) -> Trace:
    """Store every frame of a workload as a trace."""
    parts = []
    before = columns(table(TrueState, len(teams)))
    for tick, frame in enumerate(frames, 1):
        now = columns(frame.players)
        chats = columns(frame.chats)
        events = np.select(
            [~now["present"], ~before["present"], now["life"] != before["life"]], [LEAVE, JOIN, SPAWN], MOVE
        )
        players = np.flatnonzero(now["present"] | before["present"])
        state = {name: now[name][players] * now["present"][players] for name in STATE}
        content = {name: chats[name] for name in ("audience", "addressee", "payload")}
        parts += [
            table(
                TraceEntry, len(players), time=tick * TICK_MS, event=events[players], player=players, **state
            ),
            table(TraceEntry, len(frame.shooters), time=tick * TICK_MS, event=SHOT, player=frame.shooters),
            table(TraceEntry, len(chats), time=tick * TICK_MS, event=CHAT, player=chats["sender"], **content),
        ]
        before = now.copy()
    return Trace(np.concatenate([columns(part) for part in parts]), teams, squads, radius)


def refuse_if_too_long(players: int, ticks: int) -> None:
    """Raise InputError if a recording would be too large, before any time is spent on it."""
    if players * ticks > _MAX_RECORDED:
        longest = _MAX_RECORDED // players * TICK_MS / 1000
        raise InputError(f"A recording of {players:,} players may last {longest:g} s. Lower the duration.")


def _vectors(entries: NDArray[Any], names: tuple[str, ...]) -> Floats:
    return np.stack([entries[name] for name in names], axis=1, dtype=np.float64)


def _segment_velocities(entries: NDArray[Any]) -> Floats:
    """For each entry, the velocity that leads to its player's next entry if that is a move; otherwise 0."""
    states = np.flatnonzero(entries["event"] <= LEAVE)
    states = states[np.argsort(entries["player"][states], kind="stable")]
    starts, ends = entries[states[:-1]], entries[states[1:]]
    seconds = (ends["time"] - starts["time"]) / 1000
    moves = (starts["player"] == ends["player"]) & (ends["event"] == MOVE) & (seconds > 0)
    velocities = np.zeros((len(entries), 3))
    shifts = _vectors(ends[moves], POSITION) - _vectors(starts[moves], POSITION)
    velocities[states[:-1][moves]] = shifts / seconds[moves, None]
    return velocities


def write_trace(trace: Trace, path: Path) -> None:
    """Write a trace as CSV, leaving empty the cells that do not apply to a row's event."""
    text = io.StringIO()
    population = trace.population
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for name, value in (("version", VERSION), ("vision", population.radius)):
        writer.writerow([0, name, *[""] * (len(COLUMNS) - 3), value])
    for start in range(0, len(trace.entries), _ROWS_AT_ONCE):
        entries = trace.entries[start : start + _ROWS_AT_ONCE]
        events, players = entries["event"], entries["player"]
        optional = [
            *((entries[name], events <= SPAWN) for name in STATE),
            (population.teams[players], events == JOIN),
            (population.squads[players], events == JOIN),
            (np.take(AUDIENCES, entries["audience"]), events == CHAT),
            (entries["addressee"], (events == CHAT) & (entries["audience"] == TO_ONE)),
            (entries["payload"], events == CHAT),
        ]
        cells = [entries["time"] / 1000, np.take(EVENTS, events), players]
        cells += [np.where(applies, values.astype(str), "") for values, applies in optional]
        writer.writerows(zip(*(column.tolist() for column in cells), [""] * len(entries), strict=True))
    write_atomically(path, text.getvalue().encode())


def read_trace(path: Path, vision: float | None = None) -> Trace:
    """Read a CSV trace. `vision`, if given, replaces the radius of vision in the file."""
    reader = _TraceReader()
    with errors_in_file(path):
        reader.read(read_text(path))
        return reader.finish(vision)


class _TraceReader:
    def __init__(self) -> None:
        self.line = 0
        self.cells: dict[str, str] = {}
        self.may_have_decimal_commas = False
        self.decimal_marks: dict[str, str] = {}  # an example number for each of "," and "." seen so far
        self.vision: float | None = None
        self.times: list[float] = []
        self.origin = math.inf
        self.entries: list[tuple[float, ...]] = []
        self.players: dict[str, int] = {}  # numbered as they appear
        self.groups: dict[str, dict[int, str]] = {"team": {}, "squad": {}}

    def read(self, text: str) -> None:
        try:
            for cells in self._rows(text):
                self.cells = cells
                self._read_row()
        except InputError as error:
            raise InputError(error.cause, line=self.line) from None
        except csv.Error as error:
            cause = f"This is not valid CSV: {error}. Check the quotes."
            raise InputError(cause, line=self.line + 1) from None

    def finish(self, vision: float | None) -> Trace:
        layout = columns(table(TraceEntry, 0)).dtype
        entries = np.array(self.entries, layout)
        if not (entries["event"] <= SPAWN).any():
            raise InputError("The trace has no positions. Add rows with a time, a player, x and y.")
        if (radius := vision or self.vision) is None:
            raise InputError("The trace does not say how far players see. Give it, as in --set vision=100.")
        if (seconds := max(self.times) - self.origin) > _MAX_SECONDS:
            raise InputError(
                f"The trace lasts {seconds:,.0f} s, over the limit of a day. Give times in seconds."
            )
        entries["time"] = np.rint((np.array(self.times) - self.origin) * 1000)

        names = list(self.players)
        order = sorted(range(len(names)), key=lambda player: _natural_sort_key(names[player]))
        numbers = np.argsort(order)
        entries["player"] = numbers[entries["player"]]
        entries["addressee"] = numbers[entries["addressee"]]
        teams = [self.groups["team"].get(player, "") for player in order]
        squads = [
            f"{team}/{self.groups['squad'].get(player, '')}"
            for team, player in zip(teams, order, strict=True)
        ]
        return Trace(entries, _numbered(teams), _numbered(squads), radius)

    def _rows(self, text: str) -> Iterator[dict[str, str]]:
        lines = io.StringIO(text)
        names, delimiter = self._find_header(lines)
        self.may_have_decimal_commas = delimiter == ";"
        header_line = self.line
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        for row in rows:
            self.line = header_line + rows.line_num
            cells = [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise InputError(f"This row has {len(cells)} cells, but the header has {len(names)}.")
            if any(cells) and not _is_comment(cells):
                yield dict(zip(names, cells, strict=False))

    def _find_header(self, lines: io.StringIO) -> tuple[list[str], str]:
        while self.line < _TITLE_LINES:
            self.line += 1
            line = lines.readline()
            for delimiter in ",;\t|":
                names = [
                    name.strip().casefold() for name in next(csv.reader([line], delimiter=delimiter), [])
                ]
                if len({*names} & {*_REQUIRED}) < 2:
                    continue
                if missing := [name for name in _REQUIRED if name not in names]:
                    raise InputError(
                        f"There is no column '{missing[0]}'. A trace needs {', '.join(_REQUIRED)}."
                    )
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise InputError(f"There are two columns '{twice[0]}'. Remove one.")
                return names, delimiter
        self.line = 1
        raise InputError(
            f"There is no header. Begin with a row that names the columns: {','.join(_REQUIRED)}."
        )

    def _read_row(self) -> None:
        word = self._choice("event", (*EVENTS, *_METADATA), "move")
        time = self._number("time", limit=math.inf)
        self.origin = min(self.origin, time)
        if word in _METADATA:
            self._read_metadata(word, self._number("value"))
            return
        event = EVENTS.index(word)
        player = self._player("player")
        state = [0.0] * 7
        audience = 0
        addressee = 0
        payload = 0.0
        if event <= SPAWN:
            state = [self._number("x"), self._number("y"), self._number("z", 0.0)]
            state += [*(self._number(name, math.nan) for name in VELOCITY), self._number("health", 1.0)]
        elif event == CHAT:
            audience = AUDIENCES.index(self._choice("audience", AUDIENCES, "area"))
            addressee = self._player("to") if audience == TO_ONE else 0
            payload = self._number("bytes", CHAT_PAYLOAD, limit=_MAX_PAYLOAD)
            if payload < 0:
                raise InputError(f"Chat cannot have {payload:g} bytes. Give 0 or more.")
        for column, groups in self.groups.items():
            if (group := self.cells.get(column)) and groups.setdefault(player, group) != group:
                raise InputError(
                    f"This player was in {column} '{groups[player]}'. To move it, give it a new name."
                )
        self.times.append(time)
        self.entries.append((0, event, audience, player, *state, addressee, payload))

    def _read_metadata(self, name: str, value: float) -> None:
        if name == "version" and value != VERSION:
            raise InputError(f"This trace is of version {value:g}, not {VERSION}. Upgrade Fieldcraft.")
        if name == "vision":
            if value <= 0:
                raise InputError(f"The vision cannot be {value:g}. Give a radius over 0.")
            self.vision = value

    def _choice(self, column: str, words: tuple[str, ...], default: str) -> str:
        word = self.cells.get(column, "").casefold() or default
        if word not in words:
            raise InputError(f"There is no {column} '{word}'.{suggest(word, words)}")
        return word

    def _player(self, column: str) -> int:
        if not (name := self.cells.get(column)):
            raise InputError(f"The column '{column}' is empty. Name a player there.")
        player = self.players.setdefault(name, len(self.players))
        if player == MAX_PEERS:
            raise InputError(f"The trace is over the limit of {MAX_PEERS:,} players.")
        return player

    def _number(self, column: str, default: float | None = None, *, limit: float = _MAX_COORDINATE) -> float:
        text = self.cells.get(column, "")
        if not text and default is not None:
            return default
        digits = self._with_decimal_point(text) if self.may_have_decimal_commas else text
        try:
            value = float(digits)
        except ValueError:
            raise InputError(f"The column '{column}' needs a number such as 12.5, not '{text}'.") from None
        if not abs(value) < limit:
            cure = f"Keep its size under {limit:g}." if math.isfinite(value) else "Give a finite number."
            raise InputError(f"The column '{column}' cannot be {text}. {cure}")
        return value

    def _with_decimal_point(self, number: str) -> str:
        """Refuse a file that uses both marks: beside 12,5, the number 1.200 may mean twelve hundred."""
        self.decimal_marks |= {mark: number for mark in ",." if mark in number}
        if len(self.decimal_marks) > 1:
            examples = " and ".join(dict.fromkeys(self.decimal_marks.values()))
            raise InputError(f"Numbers have both commas and points: {examples}. Do not mark thousands.")
        return number.replace(",", ".")


def _is_comment(cells: list[str]) -> bool:
    """Whether a row is a comment. A row that starts with the player #7, or a spreadsheet's #N/A, is data."""
    return cells[0].startswith("#") and (cells[0].startswith("# ") or not any(cells[1:]))


def _natural_sort_key(name: str) -> list[tuple[int, str]]:
    """A key by which 'p9' comes before 'p10'."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]


def _numbered(names: list[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names], np.int64)
