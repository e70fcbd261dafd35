"""Reading matches from a CSV file: Morris's seven columns with no header, or a results.csv of ours."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_text
from fieldcraft.lab.runs.export import FORMULA_MARKS, MORRIS_COLUMNS, NETWORK
from fieldcraft.lab.runs.records import FORFEIT

WIN_BONUS = 5  # in Morris's score

_DELIMITERS = ",;\t|"
_LAYOUT = "Without a header, a row is: map, bot 0, bot 1, winner, ticks, alive 0, alive 1."
_DRAWS = ("draw", "-1", "-1.0")
_WHOLE = re.compile(r"[0-9]{1,15}(\.00?)?|[0-9](\.[0-9]+)?[eE]\+?0?[0-9]")  # not 1.048, which may be 1048


@dataclass(frozen=True)
class Played:
    """A row of the file."""

    case: str
    map: str
    bots: tuple[str, ...]
    winner: int | None
    ending: str
    ticks: int
    teams: tuple[dict[str, float], ...]
    network: dict[str, float]


def read_matches(path: Path, team_size: int) -> list[Played]:
    """Morris's score follows from who was left alive, and so needs the `team_size`."""
    matches: list[Played] = []
    header: Sequence[str] = ()
    for line, cells in _rows(path):
        try:
            if not header and "winner" in (names := list(map(_column_name, cells))):
                header = _checked_header(names)
            else:
                header = header or MORRIS_COLUMNS
                matches.append(_match(_by_name(header, cells), team_size))
        except InputError as error:
            raise InputError(error.cause, file=path, line=line) from None
    if not matches:
        raise InputError(f"It holds no matches. {_LAYOUT}", file=path)
    return matches


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with its line."""
    text = read_text(path)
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
    """So that "Bot 0" and "bot0" are both bot_0."""
    return re.sub(r"^(bot|alive)(\d)", r"\1_\2", "_".join(cell.casefold().split()))


def _checked_header(names: list[str]) -> list[str]:
    while not names[-1]:
        names.pop()
    for name in ("bot_0", "bot_1", "ticks"):
        if name not in names:
            raise InputError(f"The header has no column {name}. It needs {', '.join(MORRIS_COLUMNS)}.")
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"The header has the column {name} twice. Remove one.")
    return names


def _by_name(header: Sequence[str], cells: list[str]) -> dict[str, str]:
    cells = cells[: max(len(header), *(place + 1 for place, cell in enumerate(cells) if cell))]
    if len(cells) != len(header):
        cure = _LAYOUT if header is MORRIS_COLUMNS else "Each row must match the header."
        raise InputError(f"This row should have {len(header)} columns, not {len(cells)}. {cure}")
    return dict(zip(header, cells, strict=True))


def _match(row: dict[str, str], team_size: int) -> Played:
    bots: list[str] = []
    while name := row.get(f"bot_{len(bots)}"):
        bots.append(_name(name))
    if len(bots) < 2:
        raise InputError(f"The name of bot {len(bots)} is missing. Remove any row of titles or totals.")
    winner = _winner(row, len(bots))
    ending = row.get("ending", "")
    columns = [name[:-2] for name in row if name.endswith("_0") and not name.startswith(("bot_", NETWORK))]
    teams = tuple(
        {name: _number(row, f"{name}_{team}") for name in columns if ending != FORFEIT}
        for team in range(len(bots))
    )
    if len(teams) == 2 and "alive" in teams[0] and "morris_score" not in teams[0]:
        alive = [_count(row, f"alive_{team}") for team in range(2)]
        if max(alive) > team_size:
            raise InputError(f"{max(alive)} bots are alive, in teams of {team_size}. Give the --team-size.")
        for side, team in enumerate(teams):
            team["morris_score"] = team_size - alive[1 - side] + alive[side] + WIN_BONUS * (side == winner)
    network = {
        name.removeprefix(NETWORK): _number(row, name)
        for name in row
        if name.startswith(NETWORK) and row[name]
    }
    case, place = _name(row.get("case", "")), _name(row.get("map", ""))
    return Played(case, place, tuple(bots), winner, ending, _count(row, "ticks"), teams, network)


def _winner(row: dict[str, str], teams: int) -> int | None:
    """An empty cell is a draw only where an ending shows that it was not just lost."""
    cell = row["winner"]
    if cell.casefold() in _DRAWS or (not cell and row.get("ending")):
        return None
    if not (_WHOLE.fullmatch(cell) and float(cell) in range(teams)):
        raise InputError(f"The winner cannot be '{cell}'. Write a team's number, 0 to {teams - 1}, or draw.")
    return int(float(cell))


def _name(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_MARKS) else cell


def _count(row: dict[str, str], column: str) -> int:
    if not (_WHOLE.fullmatch(row[column]) and float(row[column]).is_integer()):
        raise InputError(f"{column} cannot be '{row[column]}'. Write a whole number, with no separators.")
    return int(float(row[column]))


def _number(row: dict[str, str], column: str) -> float:
    try:
        if math.isfinite(value := float(row.get(column, ""))):
            return value
    except ValueError:
        pass
    raise InputError(f"{column} cannot be '{row.get(column, '')}'. Write a number, such as 12 or 0.5.")
