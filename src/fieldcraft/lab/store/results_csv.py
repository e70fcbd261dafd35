"""Writing and reading results.csv, which has a row for each match.

Its first seven columns are those of Gina Morris's results, in her order, so her file can be read too.
"""

import csv
import io
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_text
from fieldcraft.lab.outcome import FORFEIT, MatchRecord
from fieldcraft.lab.plan.model import RunPlan
from fieldcraft.lab.store.run_folder import StoredRun

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "'")  # with these, a spreadsheet's cell is not text
_NETWORK_PREFIX = "network_"

_MORRIS_COLUMNS = ("map", "bot_0", "bot_1", "winner", "ticks", "alive_0", "alive_1")
_MATCH_COLUMNS = ("match", "case", "pair", "seed", "ending", "game_seconds", "digest")
_WIN_BONUS = 5  # in Morris's score

_DELIMITERS = ",;\t|"
_LAYOUT_HINT = "Without a header, a row is: map, bot 0, bot 1, winner, ticks, alive 0, alive 1."
_DRAWS = ("draw", "-1", "-1.0")
# A spreadsheet may write 950.0 or 9.5E+02. But 1.048 is refused, since it may mean 1048.
_WHOLE_NUMBER = re.compile(r"[0-9]{1,15}(\.00?)?|[0-9](\.[0-9]+)?[eE]\+?0?[0-9]")


def write_results_csv(run: StoredRun, path: Path) -> None:
    """Write the run's table, whole or not at all. It goes a row at a time, since it may not fit in memory."""
    plan = run.plan
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    columns, network = run.column_names()
    teams = range(max(len(lineup) for case in plan.cases for lineup in case.lineups))
    own = [f"{column}_{team}" for column in ("bot", *columns) for team in teams]
    leading = [name for name in _MORRIS_COLUMNS if "alive" in columns or not name.startswith("alive")]
    header = dict.fromkeys([*leading, *_MATCH_COLUMNS, *own, *(_NETWORK_PREFIX + name for name in network)])
    try:
        with part.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(header)
            writer.writerows(map(row.get, header) for row in _rows_to_write(plan, run.records()))
        part.replace(path)
    except OSError as error:
        cure = "The run is safe, and `fieldcraft report` writes this file again."
        raise InputError(f"Cannot write it: {error.strerror}. {cure}", file=path) from None
    finally:
        if part.is_file():
            part.unlink()


def _rows_to_write(plan: RunPlan, records: Iterable[MatchRecord]) -> Iterator[dict[str, object]]:
    bots = list(map(escape_formula, plan.names))
    maps = list(map(escape_formula, plan.maps)) or [""]
    cases = [escape_formula(case.name) for case in plan.cases]
    for number, (slot, (result, _, _)) in enumerate(records):
        row: dict[str, object] = {
            "map": maps[slot.map],
            "winner": result.winner,
            "ticks": result.ticks,
            "match": number,
            "case": cases[slot.case],
            "pair": slot.pair,
            "seed": slot.seed,
            "ending": result.ending,
            "game_seconds": result.game_seconds,
            "digest": result.digest,
        }
        for team, (bot, columns) in enumerate(zip(slot.bots, result.teams, strict=True)):
            row[f"bot_{team}"] = bots[bot]
            for name, value in columns.items():
                row[f"{name}_{team}"] = value
        for name, value in result.network.items():
            row[_NETWORK_PREFIX + name] = value
        yield row


def escape_formula(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking a name for a formula."""
    return f"'{name}" if name.startswith(_FORMULA_PREFIXES) else name


@dataclass(frozen=True)
class CsvMatch:
    """One row of a CSV file of results."""

    case: str
    map: str
    bots: tuple[str, ...]
    winner: int | None
    ending: str
    ticks: int
    teams: tuple[dict[str, float], ...]
    network: dict[str, float]
    # The cells of the columns that identify a match, each empty if the file lacks that column:
    number: str
    pair: str
    seed: str
    digest: str


def read_results_csv(path: Path, team_size: int) -> list[CsvMatch]:
    """Read a results.csv, or Morris's seven columns with no header. Her score needs the `team_size`."""
    text = read_text(path)
    header_line, headings = next((row for row in _read_rows(path, text) if _is_header(row[1])), (0, []))
    with _errors_at(path, header_line):
        header = _checked_header(list(map(_column_name, headings))) if headings else _MORRIS_COLUMNS
    rows = {}
    for line, cells in _read_rows(path, text):
        if cells != headings:  # sorting may move the header, and joining files repeats it
            with _errors_at(path, line):
                rows[line] = _by_name(header, cells)
    foreign = _columns_of_other_cases(rows.values())
    matches = []
    for line, row in rows.items():
        with _errors_at(path, line):
            matches.append(_parse_match(row, foreign[row.get("case", "")], team_size))
    if not matches:
        raise InputError(f"It holds no matches. {_LAYOUT_HINT}", file=path)
    return matches


@contextmanager
def _errors_at(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, file=path, line=line) from None


def _is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the columns. The row of a match has numbers, even if a bot is called winner."""
    return "winner" in map(str.casefold, cells) and not any(map(_WHOLE_NUMBER.fullmatch, cells))


def _read_rows(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line number."""
    first = next((line for line in io.StringIO(text) if line.strip()), "")
    delimiter = max(_DELIMITERS, key=first.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"This is not valid CSV: {error}.", file=path, line=reader.line_num) from None


def _column_name(cell: str) -> str:
    """Normalise a heading, so that "Bot 0" and "bot0" are both bot_0."""
    return re.sub(r"^(bot|alive)(\d)", r"\1_\2", "_".join(cell.casefold().split()))


def _checked_header(names: list[str]) -> list[str]:
    while not names[-1]:
        names.pop()
    for name in ("bot_0", "bot_1", "ticks"):
        if name not in names:
            raise InputError(f"The header has no column {name}. It needs {', '.join(_MORRIS_COLUMNS)}.")
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"The header has the column {name} twice. Remove one.")
    return names


def _by_name(header: Sequence[str], cells: list[str]) -> dict[str, str]:
    cells = cells[: max(len(header), *(place + 1 for place, cell in enumerate(cells) if cell))]
    if len(cells) != len(header):
        cure = _LAYOUT_HINT if header is _MORRIS_COLUMNS else "Each row must match the header."
        raise InputError(f"This row should have {len(header)} columns, not {len(cells)}. {cure}")
    return dict(zip(header, cells, strict=True))


def _columns_of_other_cases(rows: Iterable[dict[str, str]]) -> dict[str, set[str]]:
    """For each case, the columns that only other cases fill, as when a study sweeps a game's modes."""
    filled = defaultdict[str, set[str]](set)
    for row in rows:
        filled[row.get("case", "")].update(name for name, cell in row.items() if cell)
    return {case: set[str]().union(*filled.values()) - own for case, own in filled.items()}


def _parse_match(row: dict[str, str], foreign: set[str], team_size: int) -> CsvMatch:
    bots: list[str] = []
    while name := row.get(f"bot_{len(bots)}"):
        bots.append(_unescaped(name))
    if len(bots) < 2:
        raise InputError(f"The name of bot {len(bots)} is missing. Remove any row of titles or totals.")
    winner = _parse_winner(row, len(bots))
    ending = row.get("ending", "")
    columns = [
        name[:-2]
        for name in row
        if name.endswith("_0") and name not in foreign and not name.startswith(("bot_", _NETWORK_PREFIX))
    ]
    teams = tuple(
        {name: _parse_number(row, f"{name}_{team}") for name in columns if ending != FORFEIT}
        for team in range(len(bots))
    )
    if len(teams) == 2 and "alive" in teams[0] and teams[0].keys().isdisjoint({"morris_score", "captures"}):
        alive = [_parse_count(row, f"alive_{team}") for team in range(2)]
        if max(alive) > team_size:
            raise InputError(f"{max(alive)} bots are alive, in teams of {team_size}. Give the --team-size.")
        for side, team in enumerate(teams):
            team["morris_score"] = team_size - alive[1 - side] + alive[side] + _WIN_BONUS * (side == winner)
    network = {
        name.removeprefix(_NETWORK_PREFIX): _parse_number(row, name)
        for name in row
        if name.startswith(_NETWORK_PREFIX) and row[name]
    }
    return CsvMatch(
        case=_unescaped(row.get("case", "")),
        map=_unescaped(row.get("map", "")),
        bots=tuple(bots),
        winner=winner,
        ending=ending,
        ticks=_parse_count(row, "ticks"),
        teams=teams,
        network=network,
        number=row.get("match", ""),
        pair=row.get("pair", ""),
        seed=row.get("seed", ""),
        digest=row.get("digest", ""),
    )


def _parse_winner(row: dict[str, str], teams: int) -> int | None:
    """An empty cell means a draw only if the row has an ending. Otherwise the value is missing."""
    cell = row["winner"]
    if cell.casefold() in _DRAWS or (not cell and row.get("ending")):
        return None
    if not (_WHOLE_NUMBER.fullmatch(cell) and float(cell) in range(teams)):
        raise InputError(f"The winner cannot be '{cell}'. Write a team's number, 0 to {teams - 1}, or draw.")
    return int(float(cell))


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_PREFIXES) else cell


def _parse_count(row: dict[str, str], column: str) -> int:
    if not (_WHOLE_NUMBER.fullmatch(row[column]) and float(row[column]).is_integer()):
        raise InputError(f"{column} cannot be '{row[column]}'. Write a whole number, with no separators.")
    return int(float(row[column]))


def _parse_number(row: dict[str, str], column: str) -> float:
    try:
        if math.isfinite(value := float(row.get(column, ""))):
            return value
    except ValueError:
        pass
    raise InputError(f"{column} cannot be '{row.get(column, '')}'. Write a number, such as 12 or 0.5.")
