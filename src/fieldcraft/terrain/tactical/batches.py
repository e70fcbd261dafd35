"""The entry points through which `TacticalMap` asks the kernels about arrays of points.

Most take `places`, an array of (question, point, xy), and write one answer for each question.
"""

from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.core.tactics.hidden_path import find_hidden_path
from fieldcraft.core.tactics.legs import find_danger, seen_length
from fieldcraft.core.tactics.places import overlooks, peek
from fieldcraft.core.tactics.sight import line_cost, sees
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.core.tactics.walking import Searches, nearest_spot, search_from, walk_to


@entry_point
def answer_sees(tables: TacticalTables, searches: Searches, places: Floats, answers: Bools) -> None:
    for index in range(len(places)):
        at = places[index]
        answers[index] = sees(tables, at[0, 0], at[0, 1], at[1, 0], at[1, 1])


@entry_point
def answer_nearest_spot(tables: TacticalTables, searches: Searches, places: Floats, answers: Ints) -> None:
    for index in range(len(places)):
        answers[index] = nearest_spot(tables, places[index, 0, 0], places[index, 0, 1])


@entry_point
def answer_walk(tables: TacticalTables, searches: Searches, places: Floats, answers: Floats) -> None:
    for index in range(len(places)):
        at = places[index]
        search = search_from(tables, searches, at[0, 0], at[0, 1])
        answers[index] = walk_to(tables, searches, search, at[1, 0], at[1, 1])


@entry_point
def answer_overlooks(tables: TacticalTables, searches: Searches, places: Floats, answers: Floats) -> None:
    for index in range(len(places)):
        at = places[index]
        spot = nearest_spot(tables, at[0, 0], at[0, 1])
        answers[index] = overlooks(tables, searches, spot, at[1, 0], at[1, 1], at[2, 0], at[2, 1])


@entry_point
def answer_peek(tables: TacticalTables, searches: Searches, places: Floats, answers: Ints) -> None:
    for index in range(len(places)):
        at = places[index]
        answers[index] = peek(tables, searches, at[0, 0], at[0, 1], at[1, 0], at[1, 1])


@entry_point
def answer_path(
    tables: TacticalTables, searches: Searches, ends: Floats, threats: Floats, caution: float, points: Floats
) -> int:
    """One hidden path, between the two rows of `ends`. Returns how many of `points` it has written."""
    x0, y0, x1, y1 = ends[0, 0], ends[0, 1], ends[1, 0], ends[1, 1]
    return find_hidden_path(tables, searches, x0, y0, x1, y1, threats, caution, points)


@entry_point
def is_outdone(
    tables: TacticalTables, searches: Searches, path: Floats, rival: Floats, threats: Floats, caution: float
) -> bool:
    """Whether a `rival` path from the same start is less exposed than `path`, or cheaper."""
    danger = find_danger(tables, searches, threats, caution, path[0, 0], path[0, 1])
    more_walked = more_seen = 0.0
    for points, sign in ((path, 1.0), (rival, -1.0)):
        watchers = danger.watchers
        for leg in range(1, len(points)):
            x0, y0, x1, y1 = points[leg - 1, 0], points[leg - 1, 1], points[leg, 0], points[leg, 1]
            seen, watchers = seen_length(tables, searches, danger.windows, watchers, x0, y0, x1, y1)
            more_seen += sign * seen
            more_walked += sign * line_cost(tables, x0, y0, x1, y1)
    return more_seen > 0 or more_walked + caution * more_seen > 0
