"""Measured round trips between real hosts: reading a matrix from a file, and storing it with a run."""

import base64
import csv
import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.files import read_text
from fieldcraft.core.tables import Floats

MAX_HOSTS = 4096
SAME_HOST_ROUND_TRIP = 1.0  # ms, between two peers that share a host, as on a LAN

_MAX_ROUND_TRIP = 600_000  # ms
_PLAUSIBLE_MEDIANS = (2, 5000)  # ms; outside these, the file's unit must be given
_MILLISECONDS = {"s": 1000.0, "ms": 1.0, "us": 0.001, "µs": 0.001}
_STORED = np.dtype("<u4")  # microseconds
_NOT_MEASURED = frozenset(("", "-", "--", "—", "–", "*", "?", "na", "n/a", "#n/a", "null", "none"))  # noqa: RUF001
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's error, such as #DIV/0!
_WITH_UNIT = re.compile(r"([\d.]+)\s*(s|ms|us|µs)")
_DIGITS = re.compile(r"\d[\d.,\s]*(s|ms|us|µs)?")  # a figure, however its digits are grouped
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class LatencyMatrix:
    """The round trip between each pair of hosts. It holds the figures, so it needs its file no more."""

    name: str  # of the file
    hosts: int
    pairs: bytes = field(repr=False)  # the upper triangle, row by row, as _STORED

    def __str__(self) -> str:
        return self.name

    @cached_property
    def round_trips(self) -> Floats:
        """[host, host]: milliseconds."""
        upper = np.zeros((self.hosts, self.hosts))
        upper[np.triu_indices(self.hosts, 1)] = np.frombuffer(self.pairs, _STORED) / 1000
        matrix = upper + upper.T
        np.fill_diagonal(matrix, SAME_HOST_ROUND_TRIP)
        return matrix

    def quantile(self, share: float) -> float:
        """The round trip, in milliseconds, that this share of the pairs do not exceed."""
        return float(np.quantile(np.frombuffer(self.pairs, _STORED), share)) / 1000

    def to_json(self) -> dict[str, object]:
        """The form in which a run stores the matrix."""
        return {"name": self.name, "hosts": self.hosts, "pairs": base64.b64encode(self.pairs).decode()}

    @classmethod
    def from_json(cls, stored: Mapping[str, object]) -> Self:
        name, hosts = stored.get("name"), stored.get("hosts")
        try:
            pairs = base64.b64decode(str(stored.get("pairs")), validate=True)
        except ValueError:
            pairs = b""
        is_named = isinstance(name, str) and isinstance(hosts, int) and 2 <= hosts <= MAX_HOSTS
        if not is_named or len(pairs) != math.comb(int(str(hosts)), 2) * _STORED.itemsize:
            raise InputError("The stored latency matrix is damaged.")
        return cls(str(name), int(str(hosts)), pairs)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_latency_matrix(path: Path, unit: str | None) -> LatencyMatrix:
    """Read a square table of round trips in `unit`. With no unit they are milliseconds, if that is plausible.

    A pair's round trip is the mean of its two directions. A pair with neither is estimated, with a warning.
    """
    with errors_in_file(path):
        rows = _with_decimal_points(_without_labels(_split(read_text(path))))
        measured = np.array([_read_row(row, unit or "ms") for row in rows])
        measured[~(measured > 0) | np.isinf(measured) | np.eye(len(rows), dtype=np.bool_)] = np.nan
        _check_scale(measured, rows, unit)
        matrix = (np.fmin(measured, measured.T) + np.fmax(measured, measured.T)) / 2
        estimated = _fill_gaps(matrix, rows)
    pairs = np.rint(1000 * matrix[np.triu_indices(len(rows), 1)]).astype(_STORED)
    if estimated:
        cause = f"{path}: {estimated:,} of its {len(pairs):,} pairs of hosts were not measured."
        warnings.warn(f"{cause} Each takes its quickest route by a third host.", InputWarning, stacklevel=2)
    return LatencyMatrix(path.name, len(rows), pairs.tobytes())


def _split(text: str) -> list[_Row]:
    """The rows that are neither empty nor comments."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not _COMMENT.match(line)
    ]
    if len(lines) > 2 * MAX_HOSTS:
        raise InputError(f"It has {len(lines):,} rows, over the limit of {MAX_HOSTS:,} hosts.")
    middle = lines[len(lines) // 2][1].strip(" ") if lines else ""
    delimiter = next((mark for mark in "\t;|," if mark in middle), None)
    rows = []
    for number, line in lines:
        try:
            cells = (
                next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if delimiter else None
            )
        except csv.Error as error:
            raise InputError(f"This row cannot be split into cells: {error}.", line=number) from None
        cells = [cell.strip() for cell in cells or line.split()]
        if any(cells):
            rows.append(_Row(number, cells))
    return rows


def _without_labels(rows: list[_Row]) -> list[_Row]:
    """The square of figures, without titles, the hosts' names or numbers, and empty columns at the sides."""
    with_figures = [index for index, row in enumerate(rows) if _holds_figures(row)]
    if not with_figures:
        raise InputError("It holds no table of round trips. Give a row and a column for each host.")
    headers, rows = rows[: with_figures[0]], rows[with_figures[0] : with_figures[-1] + 1]
    for header in headers:
        if ordered := _by_name(header, rows):
            rows = ordered
            break
    while not any(row.cells[0] for row in rows):
        rows = [_Row(row.line, row.cells[1:]) for row in rows]
    if _is_numbering(rows[0].cells, len(rows) - 1):
        rows = rows[1:]
    firsts = [row.cells[0] for row in rows]
    is_numbered = _is_numbering(firsts, len(rows)) and len(rows[0].cells) > len(rows)
    if is_numbered or all(map(_is_name, firsts)):
        rows = [_Row(row.line, row.cells[1:]) for row in rows]

    hosts = len(rows)
    for line, cells in rows:
        if len(cells) < hosts or any(cells[hosts:]):
            raise InputError(
                f"The matrix is not square: it has {hosts:,} rows, but this row has {len(cells):,} cells. "
                "Give a row and a column for each host.",
                line=line,
            )
    if not 2 <= hosts <= MAX_HOSTS:
        raise InputError(f"A matrix needs from 2 to {MAX_HOSTS:,} hosts, not {hosts:,}.")
    return [_Row(line, cells[:hosts]) for line, cells in rows]


def _by_name(header: _Row, rows: list[_Row]) -> list[_Row]:
    """If `header` names every row, the rows with those columns in the rows' order. Otherwise, none."""
    names = [row.cells[0].casefold() for row in rows]
    width = max(len(row.cells) for row in rows)
    titles = [cell.casefold() for cell in header.cells]
    if len(titles) < width:  # it has no corner cell
        titles.insert(0, "")
    places = {title: column for column, title in enumerate(titles) if column and title}
    if len(set(names)) < len(names) or places.keys() != set(names):
        return []
    if any(len(row.cells) != len(titles) for row in rows):
        return []
    return [_Row(line, [cells[places[name]] for name in names]) for line, cells in rows]


def _is_name(cell: str) -> bool:
    """Whether a cell is text, such as the name or the IP address of a host."""
    is_figure = _DIGITS.fullmatch(cell) and cell.count(".") < 2
    return not is_figure and _milliseconds(cell, "ms") is None


def _holds_figures(row: _Row) -> bool:
    """Whether a row may belong to the matrix. A title, or a row of names, does not."""
    first, *rest = row.cells
    if rest and first.casefold() not in _NOT_MEASURED and not _is_name(first):
        return True
    return not all(_is_name(cell) for cell in rest if cell)


def _is_numbering(cells: list[str], hosts: int) -> bool:
    """Whether the cells count the hosts from 0 or 1, perhaps after a corner cell."""
    cells = [cell for cell in cells if cell]
    counts = ([str(first + host) for host in range(hosts)] for first in (0, 1))
    has_corner = len(cells) == hosts + 1 and _is_name(cells[0])
    return hosts > 1 and cells[has_corner:] in counts


def _with_decimal_points(rows: list[_Row]) -> list[_Row]:
    """The rows without commas in their figures. A comma is a decimal point, or else it groups thousands."""
    commas = [
        (row.line, cell) for row in rows if "," in "".join(row.cells) for cell in row.cells if "," in cell
    ]
    if not commas:
        return rows
    if not all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        mark = "."
    elif any("." in cell for row in rows for cell in row.cells):
        mark = ""
    else:
        line, cell = commas[0]
        cause = f"{cell!r} may be {cell.replace(',', '')} or {cell.replace(',', '.')}."
        raise InputError(f"{cause} Save the file with decimal points, and no commas in figures.", line=line)
    return [_Row(line, [cell.replace(",", mark) for cell in cells]) for line, cells in rows]


def _read_row(row: _Row, unit: str) -> Floats:
    try:
        return np.array(row.cells, np.float64) * _MILLISECONDS[unit]
    except ValueError:
        values = [_milliseconds(cell, unit) for cell in row.cells]
    if None in values:
        column = values.index(None)
        cause = f"The round trip to host {column + 1} is {row.cells[column][:40]!r}, which is not a number."
        raise InputError(f"{cause} Leave a cell empty if it was not measured.", line=row.line)
    return np.array(values)


def _milliseconds(cell: str, unit: str) -> float | None:
    """The value of a cell: NaN if it was not measured, or None if it is not a number."""
    if (cell := cell.casefold().replace("μ", "µ")) in _NOT_MEASURED:
        return math.nan
    if match := _WITH_UNIT.fullmatch(cell):
        cell, unit = match.groups()
    try:
        return float(cell) * _MILLISECONDS[unit]
    except ValueError:
        return None


def _check_scale(measured: Floats, rows: list[_Row], unit: str | None) -> None:
    if np.isnan(measured).all():
        raise InputError("No round trip in it is above 0.")
    median, (low, high) = np.nanmedian(measured), _PLAUSIBLE_MEDIANS
    if unit is None and not low <= median <= high:
        likely, name = ("s", "seconds") if median < low else ("us", "microseconds")
        raise InputError(
            f"Its median round trip is {median:g}, which looks like {name}. "
            f"Set latency_unit={likely}, or latency_unit=ms if it is milliseconds."
        )
    if median > high:
        raise InputError(f"Its median round trip is {median:,.0f} ms, over {high:,}. Check latency_unit.")
    if (longest := np.nanmax(measured)) > _MAX_ROUND_TRIP:
        cause = f"A round trip of {longest:,.0f} ms is over the limit of {_MAX_ROUND_TRIP:,}."
        line = rows[np.nanargmax(measured) // len(rows)].line
        raise InputError(f"{cause} Leave a cell empty if it was not measured.", line=line)


def _fill_gaps(matrix: Floats, rows: list[_Row]) -> int:
    """Give each pair that was not measured its quickest route by a third host. Returns how many they are."""
    np.fill_diagonal(matrix, 0)
    is_gap = np.isnan(matrix)
    measured = np.where(is_gap, np.inf, matrix)
    for host in np.argsort(-is_gap.sum(axis=1), kind="stable").tolist():  # so an error names the worst host
        others = np.flatnonzero(is_gap[host])
        matrix[host, others] = routes = (measured[host] + measured[others]).min(axis=1)
        if np.isinf(routes).any():
            raise InputError(
                f"Host {host + 1} has no round trip to host {others[routes.argmax()] + 1}, directly or by a "
                "third host. Remove its row and its column.",
                line=rows[host].line,
            )
    return int(is_gap.sum()) // 2
