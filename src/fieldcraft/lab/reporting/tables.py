"""Findings laid out as the report's templates want them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from fieldcraft.lab.analysis.findings import Standings
from fieldcraft.lab.analysis.morris import ScoreSheet
from fieldcraft.lab.inference.estimates import EVEN
from fieldcraft.lab.pages.palette import BLUE, VERMILION
from fieldcraft.lab.pages.rendering import number, percent
from fieldcraft.lab.planning.plan import Entrant

MOST_IN_MATRIX = 100
MOST_MAPS = 40

_DEEPEST_SHADE = 0.55  # of the full colour, so that the figures on it stay legible


@dataclass(frozen=True)
class Cell:
    text: str
    colour: str
    tip: str = ""
    is_sure: bool = False


@dataclass(frozen=True)
class Matrix:
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Mapping[tuple[str, str], Cell]


def win_matrix(case: Standings) -> Matrix | None:
    cells = {}
    for meeting in case.meetings:
        if len(meeting.against) == 1:
            (other,), (low, high), is_sure = meeting.against, meeting.interval, meeting.verdict != "undecided"
            for a, b, score, ends in (
                (meeting.bot, other, meeting.score, (low, high)),
                (other, meeting.bot, 1 - meeting.score, (1 - high, 1 - low)),
            ):
                tip = f"{a} against {b}: {percent(score)} ({percent(ends[0])} to {percent(ends[1])})"
                cells[a, b] = Cell(percent(score, 0), _shade(score - EVEN, EVEN), tip, is_sure)
    order = [rank.name for rank in case.ranking]
    return Matrix(order, order, cells) if cells and 2 < len(order) <= MOST_IN_MATRIX else None


def score_matrix(case: Standings, sheet: ScoreSheet, names: Sequence[str]) -> Matrix | None:
    scores = {(names[a], names[b]): score for (a, b), score in sheet.matrix().items()}
    order = [rank.name for rank in case.ranking]
    return _shaded(order, scores) if scores and 2 < len(order) <= MOST_IN_MATRIX else None


def side_matrices(case: Standings) -> list[Matrix]:
    """Morris's two: rows are the first team and columns the second."""
    if not case.groups or len(case.groups.bots) > MOST_IN_MATRIX:
        return []
    return [
        _shaded(
            list(case.groups.bots), {(a, b): score for a, row in rows.items() for b, score in row.items()}
        )
        for rows in case.groups.matrices
    ]


def map_matrix(case: Standings) -> Matrix | None:
    """Rows are bots and columns are maps."""
    maps, bots = list(case.by_map)[:MOST_MAPS], [rank.name for rank in case.ranking]
    if len(maps) < 2 or not bots:
        return None
    even = 1 / len(case.side_wins)
    cells = {
        (bot, place): Cell(
            percent(score, 0), _shade(score - even, 1 - even), f"{bot} on {place}: {percent(score)}"
        )
        for place in maps
        for bot, score in case.by_map[place].items()
    }
    return Matrix(bots, maps, cells)


def listing(entrant: Entrant, fired: Sequence[int]) -> list[tuple[str, list[tuple[int, str, int]]]]:
    """For each file of a bot: the number, text and count of each line that can fire."""
    lines = zip(entrant.lines, fired, strict=True)
    return [
        (
            file,
            [
                (line, text.partition("#")[0].expandtabs(4).rstrip(), count)
                for (_, line, text), count in group
            ],
        )
        for file, group in groupby(lines, lambda line: line[0][0])
    ]


def _shaded(order: Sequence[str], scores: Mapping[tuple[str, str], float]) -> Matrix:
    middle = fmean(scores.values())
    reach = max(abs(score - middle) for score in scores.values()) or 1
    cells = {
        (a, b): Cell(number(round(score, 1)), _shade(score - middle, reach), f"{a}, {b}: {number(score)}")
        for (a, b), score in scores.items()
    }
    return Matrix(order, order, cells)


def _shade(surplus: float, reach: float) -> str:
    opacity = round(255 * _DEEPEST_SHADE * min(abs(surplus) / reach, 1))
    return f"{BLUE if surplus > 0 else VERMILION}{opacity:02x}"
