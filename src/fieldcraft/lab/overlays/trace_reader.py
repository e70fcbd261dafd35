"""Reading traces, ours or anyone's: only the columns time, player, x and y are needed."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fieldcraft.core.errors import InputError, blaming, suggest
from fieldcraft.core.files import read_text
from fieldcraft.core.tables import Ints, columns, table
from fieldcraft.lab.overlays.trace import CHAT, EVENTS, SPAWN, VELOCITY, Entry, Trace
from fieldcraft.lab.overlays.trace_writer import AUDIENCES, COLUMNS, VERSION
from fieldcraft.lab.overlays.workload import CHAT_PAYLOAD, MOST_PEERS
from fieldcraft.net.port import TO_ONE

_NEEDED = ("time", "player", "x", "y")
_FACTS = ("version", "vision")  # events that give a `value` for the whole trace
_TITLE_LINES = 20  # that may come before the header
_LONGEST = 86400  # seconds
_FURTHEST = 1e9  # of a coordinate or a velocity
_MOST_PAYLOAD = 65000  # bytes


def read_trace(path: Path, vision: float | None = None) -> Trace:
    """`vision`, if given, replaces the trace's own."""
    reader = _Reader()
    with blaming(path):
        reader.read(read_text(path))
        return reader.finish(vision)


class _Reader:
    def __init__(self) -> None:
        self.line = 0
        self.cells: dict[str, str] = {}
        self.may_have_decimal_commas = False
        self.marked: dict[str, str] = {}  # a number with each of "," and "." that has come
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
                self._take_row()
        except InputError as error:
            raise InputError(error.cause, line=self.line) from None
        except csv.Error as error:
            cause = f"This is not valid CSV: {error}. Check the quotes."
            raise InputError(cause, line=self.line + 1) from None

    def finish(self, vision: float | None) -> Trace:
        layout = columns(table(Entry, 0)).dtype
        entries = np.array(self.entries, layout)
        if not (entries["event"] <= SPAWN).any():
            raise InputError("The trace has no positions. Add rows with a time, a player, x and y.")
        if (radius := vision or self.vision) is None:
            raise InputError("The trace does not say how far players see. Give it, as in --set vision=100.")
        if (seconds := max(self.times) - self.origin) > _LONGEST:
            raise InputError(
                f"The trace lasts {seconds:,.0f} s, over the limit of a day. Give times in seconds."
            )
        entries["time"] = np.rint((np.array(self.times) - self.origin) * 1000)

        names = list(self.players)
        order = sorted(range(len(names)), key=lambda player: _natural(names[player]))
        numbers = np.argsort(order)
        entries["player"], entries["addressee"] = numbers[entries["player"]], numbers[entries["addressee"]]
        teams = [self.groups["team"].get(player, "") for player in order]
        squads = [
            f"{team}/{self.groups['squad'].get(player, '')}"
            for team, player in zip(teams, order, strict=True)
        ]
        return Trace(entries, _numbered(teams), _numbered(squads), radius)

    def _rows(self, text: str) -> Iterator[dict[str, str]]:
        lines = io.StringIO(text)
        names, delimiter = self._find_header(lines)
        self.may_have_decimal_commas, header_line = delimiter == ";", self.line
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
                if len({*names} & {*_NEEDED}) < 2:
                    continue
                if missing := [name for name in _NEEDED if name not in names]:
                    raise InputError(
                        f"There is no column '{missing[0]}'. A trace needs {', '.join(_NEEDED)}."
                    )
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise InputError(f"There are two columns '{twice[0]}'. Remove one.")
                return names, delimiter
        self.line = 1
        raise InputError(f"There is no header. Begin with a row that names the columns: {','.join(_NEEDED)}.")

    def _take_row(self) -> None:
        word, time = self._choice("event", (*EVENTS, *_FACTS), "move"), self._number("time", limit=math.inf)
        self.origin = min(self.origin, time)
        if word in _FACTS:
            self._take_fact(word, self._number("value"))
            return
        event, player = EVENTS.index(word), self._player("player")
        state, audience, addressee, payload = [0.0] * 7, 0, 0, 0.0
        if event <= SPAWN:
            state = [self._number("x"), self._number("y"), self._number("z", 0.0)]
            state += [*(self._number(name, math.nan) for name in VELOCITY), self._number("health", 1.0)]
        elif event == CHAT:
            audience = AUDIENCES.index(self._choice("audience", AUDIENCES, "area"))
            addressee = self._player("to") if audience == TO_ONE else 0
            payload = self._number("bytes", CHAT_PAYLOAD, limit=_MOST_PAYLOAD)
            if payload < 0:
                raise InputError(f"Chat cannot have {payload:g} bytes. Give 0 or more.")
        for column, groups in self.groups.items():
            if (group := self.cells.get(column)) and groups.setdefault(player, group) != group:
                raise InputError(
                    f"This player was in {column} '{groups[player]}'. To move it, give it a new name."
                )
        self.times.append(time)
        self.entries.append((0, event, audience, player, *state, addressee, payload))

    def _take_fact(self, name: str, value: float) -> None:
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
        if player == MOST_PEERS:
            raise InputError(f"The trace is over the limit of {MOST_PEERS:,} players.")
        return player

    def _number(self, column: str, default: float | None = None, *, limit: float = _FURTHEST) -> float:
        text = self.cells.get(column, "")
        if not text and default is not None:
            return default
        digits = self._with_point(text) if self.may_have_decimal_commas else text
        try:
            value = float(digits)
        except ValueError:
            raise InputError(f"The column '{column}' needs a number such as 12.5, not '{text}'.") from None
        if not abs(value) < limit:
            cure = f"Keep its size under {limit:g}." if math.isfinite(value) else "Give a finite number."
            raise InputError(f"The column '{column}' cannot be {text}. {cure}")
        return value

    def _with_point(self, number: str) -> str:
        """Beside 12,5 the number 1.200 may well be twelve hundred, so a file keeps to one mark."""
        self.marked |= {mark: number for mark in ",." if mark in number}
        if len(self.marked) > 1:
            examples = " and ".join(dict.fromkeys(self.marked.values()))
            raise InputError(f"Numbers have both commas and points: {examples}. Do not mark thousands.")
        return number.replace(",", ".")


def _is_comment(cells: list[str]) -> bool:
    """A row that begins with the player #7, or with a spreadsheet's #N/A, is not one."""
    return cells[0].startswith("#") and (cells[0].startswith("# ") or not any(cells[1:]))


def _natural(name: str) -> list[tuple[int, str]]:
    """A key by which 'p9' comes before 'p10'."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]


def _numbered(names: list[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names], np.int64)
