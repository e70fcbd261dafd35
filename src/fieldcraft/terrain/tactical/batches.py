"""The entry points through which `TacticalMap` asks the kernels about arrays of points.

Most take `places`, an array of (question, point, xy), and write one answer for each question.
"""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.core.tactics.hidden_path import find_path_past
from fieldcraft.core.tactics.legs import Danger, find_danger, seen_length
from fieldcraft.core.tactics.places import overlooks, vantage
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
def answer_vantage(tables: TacticalTables, searches: Searches, places: Floats, answers: Ints) -> None:
    for index in range(len(places)):
        at = places[index]
        answers[index] = vantage(tables, searches, at[0, 0], at[0, 1], at[1, 0], at[1, 1])


@entry_point
def improve_on_shortest(
    tables: TacticalTables,
    searches: Searches,
    shortest: Floats,
    threats: Floats,
    caution: float,
    points: Floats,
) -> int:
    """Write to `points` a hidden path between the ends of the `shortest` path. Returns its number of corners.

    The search on the spots is approximate, so it returns 0 if `shortest` is cheaper or less exposed.
    """
    x0, y0, x1, y1 = shortest[0, 0], shortest[0, 1], shortest[-1, 0], shortest[-1, 1]
    danger = find_danger(tables, searches, threats, caution, x0, y0)
    least_walked, most_seen = _measure(tables, searches, danger, shortest)
    if most_seen == 0:
        return 0
    count = find_path_past(tables, searches, danger, x0, y0, x1, y1, points)
    walked, seen = _measure(tables, searches, danger, points[:count])
    return count if seen < most_seen and walked + caution * seen < least_walked + caution * most_seen else 0


@kernel
def _measure(
    tables: TacticalTables, searches: Searches, danger: Danger, points: Floats
) -> tuple[float, float]:
    """A path's length weighted by the ground's travel cost, and the length of it that is seen."""
    walked = seen = 0.0
    watchers = danger.watchers
    for leg in range(1, len(points)):
        x0, y0, x1, y1 = points[leg - 1, 0], points[leg - 1, 1], points[leg, 0], points[leg, 1]
        in_sight, watchers = seen_length(tables, searches, danger.windows, watchers, x0, y0, x1, y1)
        seen += in_sight
        walked += line_cost(tables, x0, y0, x1, y1)
    return walked, seen
