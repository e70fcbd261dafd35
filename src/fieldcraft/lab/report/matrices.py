"""The contents of a report's shaded matrices and of its listings of bots' lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from fieldcraft.core.report.chart_style import BLUE, VERMILION
from fieldcraft.core.report.render import number, percent
from fieldcraft.lab.plan.model import Entrant
from fieldcraft.lab.stats.findings import Standings
from fieldcraft.lab.stats.intervals import EVEN_SCORE
from fieldcraft.lab.stats.morris_anova import MorrisTotals

_MAX_BOTS = 100  # with more, a matrix is left out
_MAX_MAPS = 40  # further maps are left out
_MAX_OPACITY = 0.55  # of a cell's background, so that its text stays legible


@dataclass(frozen=True)
class MatrixCell:
    """One cell of a `Matrix`."""

    text: str
    colour: str  # the background, in CSS
    tooltip: str
    is_significant: bool = False  # shown in bold


@dataclass(frozen=True)
class Matrix:
    """A shaded table, as the macro `matrix` in macros.html draws it."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: Mapping[tuple[str, str], MatrixCell]  # [row, column]; a cell that is missing is blank


def head_to_head_matrix(case: Standings) -> Matrix | None:
    """Each bot's score against each other bot. None for two bots, or for more than two teams."""
    cells = {}
    for meeting in case.meetings:
        if len(meeting.against) == 1:
            low, high = meeting.interval
            for a, b, score, ends in (
                (meeting.bot, meeting.against[0], meeting.score, (low, high)),
                (meeting.against[0], meeting.bot, 1 - meeting.score, (1 - high, 1 - low)),
            ):
                tooltip = f"{a} against {b}: {percent(score)} ({percent(ends[0])} to {percent(ends[1])})"
                colour = _shade(score - EVEN_SCORE, EVEN_SCORE)
                cells[a, b] = MatrixCell(percent(score, 0), colour, tooltip, meeting.verdict != "undecided")
    order = [rank.name for rank in case.ranking]
    return Matrix(order, order, cells) if cells and 2 < len(order) <= _MAX_BOTS else None


def measure_matrix(case: Standings, totals: MorrisTotals, names: Sequence[str]) -> Matrix | None:
    """Each bot's mean of the column `totals.measure`, such as kills, against each other bot."""
    scores = {(names[a], names[b]): score for (a, b), score in totals.mean_scores().items()}
    order = [rank.name for rank in case.ranking]
    return _shaded(order, scores) if scores and 2 < len(order) <= _MAX_BOTS else None


def side_matrices(case: Standings) -> list[Matrix]:
    """Morris's score matrices, one for each side. Rows are the first team and columns the second."""
    if not case.groups or len(case.groups.bots) > _MAX_BOTS:
        return []
    bots = list(case.groups.bots)
    return [
        _shaded(bots, {(a, b): score for a, row in rows.items() for b, score in row.items()})
        for rows in case.groups.matrices
    ]


def map_matrix(case: Standings) -> Matrix | None:
    """Each bot's score on each map. Rows are bots and columns are maps."""
    maps = list(case.by_map)[:_MAX_MAPS]
    if len(maps) < 2 or not case.ranking:
        return None
    even = 1 / len(case.side_wins)
    cells = {}
    for name in maps:
        for bot, score in case.by_map[name].items():
            tooltip = f"{bot} on {name}: {percent(score)}"
            cells[bot, name] = MatrixCell(percent(score, 0), _shade(score - even, 1 - even), tooltip)
    return Matrix([rank.name for rank in case.ranking], maps, cells)


def line_listing(entrant: Entrant, fired: Sequence[int]) -> list[tuple[str, list[tuple[int, str, int]]]]:
    """For each file of a bot, the number, text and firing count of each line that can fire."""
    files = groupby(zip(entrant.lines, fired, strict=True), lambda line: line[0][0])
    return [
        (file, [(n, text.partition("#")[0].expandtabs(4).rstrip(), count) for (_, n, text), count in lines])
        for file, lines in files
    ]


def _shaded(order: Sequence[str], scores: Mapping[tuple[str, str], float]) -> Matrix:
    mean = fmean(scores.values())
    scale = max(abs(score - mean) for score in scores.values()) or 1
    cells = {
        (a, b): MatrixCell(number(round(score, 1)), _shade(score - mean, scale), f"{a}, {b}: {number(score)}")
        for (a, b), score in scores.items()
    }
    return Matrix(order, order, cells)


def _shade(deviation: float, scale: float) -> str:
    opacity = round(255 * _MAX_OPACITY * min(abs(deviation) / scale, 1))
    return f"{BLUE if deviation > 0 else VERMILION}{opacity:02x}"
