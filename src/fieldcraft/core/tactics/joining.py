"""How any point is tied to the spots: its nearest spot, and the spots at which it joins the links."""

import math

from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.grids import column_at, is_on_grid, row_at
from fieldcraft.core.tactics.searches import Searches
from fieldcraft.core.tactics.sight import line_cost
from fieldcraft.core.tactics.spaces import contains, is_clear, meets_door
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalSpot, TacticalTables

JOIN_REACH = 1.5  # spacings; a point joins the spots this near. If it can reach none, the reach doubles

_FIRST_REACH = 0.75  # spacings; on open ground the nearest spot is within this
_FAR = 1e9  # spacings; a point that is farther from the spots is taken to be this far, so nothing overflows


@kernel
def _spots_in_row(tables: TacticalTables, row: int, x: float, reach: float) -> tuple[int, int]:
    """The first and the end of a run of spots: those of a row of `spot_grid` in the cells near to `x`."""
    grid = tables.spot_grid
    first = tables.first_spots[row * grid.columns + column_at(grid, x - reach)]
    return int(first), int(tables.first_spots[row * grid.columns + column_at(grid, x + reach) + 1])


@kernel
def spot_at(tables: TacticalTables, x: float, y: float) -> int:
    """The spot that is exactly at a point, or NO_SPOT."""
    first, end = _spots_in_row(tables, row_at(tables.spot_grid, y), x, 0.0)
    while first < end and not (tables.spots[first].x == x and tables.spots[first].y == y):
        first += 1
    return first if first < end else NO_SPOT


@kernel
def nearest_spot(tables: TacticalTables, x: float, y: float) -> int:
    """The nearest spot that is not behind a wall or a closed door. For a point in a wall, the nearest of all.

    Spots on which a door has closed come last. The answer is NO_SPOT only if the map has no spots.
    """
    grid = tables.spot_grid
    far = _FAR * tables.spacing
    x = min(x, grid.left + far) if x > grid.left - far else grid.left - far
    y = min(y, grid.top + far) if y > grid.top - far else grid.top - far
    needs_line = contains(tables.floor, x, y)
    reach = _FIRST_REACH * tables.spacing if is_on_grid(grid, x, y) else math.inf
    while True:
        nearest, least = NO_SPOT, math.inf
        for row in range(row_at(grid, y - reach), row_at(grid, y + reach) + 1):
            first, end = _spots_in_row(tables, row, x, reach)
            for index in range(first, end):
                spot = tables.spots[index]
                squared = (spot.x - x) * (spot.x - x) + (spot.y - y) * (spot.y - y)
                if squared >= least or _is_under_door(tables, spot):
                    continue
                if not needs_line or is_clear(tables.floor, x, y, spot.x, spot.y):
                    nearest, least = index, squared
        if nearest != NO_SPOT and least <= reach * reach:
            return nearest
        if not _spans_map(tables, reach):
            reach *= 2
        elif nearest == NO_SPOT and needs_line:
            needs_line = False
        else:
            return 0 if nearest == NO_SPOT and len(tables.spots) > 0 else nearest


@kernel
def join(tables: TacticalTables, searches: Searches, x: float, y: float) -> int:
    """List the spots at which a point joins the links, in `joined` and `join_costs`. Returns how many.

    They are the nearby spots to which the body can go straight, or just the spot that the point is on. Where
    the body does not fit, a line over the floor will do. A point in a wall joins at its nearest spot.
    """
    grid = tables.spot_grid
    fits = contains(tables.body, x, y)
    space = tables.body if fits else tables.floor
    reach = JOIN_REACH * tables.spacing
    count = 0
    is_searching = fits or contains(tables.floor, x, y)
    while is_searching:
        for row in range(row_at(grid, y - reach), row_at(grid, y + reach) + 1):
            first, end = _spots_in_row(tables, row, x, reach)
            for index in range(first, end):
                spot = tables.spots[index]
                squared = (spot.x - x) * (spot.x - x) + (spot.y - y) * (spot.y - y)
                if squared == 0 and fits:
                    searches.joined[0], searches.join_costs[0] = index, 0.0
                    return 1
                searches.joined[count] = index
                count += squared <= reach * reach
        nearby, count = count, 0
        for place in range(nearby):
            spot = tables.spots[searches.joined[place]]
            if is_clear(space, x, y, spot.x, spot.y) and (fits or not _is_under_door(tables, spot)):
                searches.joined[count] = searches.joined[place]
                searches.join_costs[count] = line_cost(tables, x, y, spot.x, spot.y)
                count += 1
        if count > 0:
            return count
        is_searching = not _spans_map(tables, reach)
        reach *= 2
    if fits or len(tables.spots) == 0:  # doors have shut the body in, away from every spot
        return 0
    searches.joined[0] = nearest_spot(tables, x, y)
    spot = tables.spots[searches.joined[0]]
    searches.join_costs[0] = math.sqrt((spot.x - x) * (spot.x - x) + (spot.y - y) * (spot.y - y))
    return int(searches.join_costs[0] < math.inf and not _is_under_door(tables, spot))


@kernel
def _is_under_door(tables: TacticalTables, spot: TacticalSpot) -> bool:
    return meets_door(tables.body, spot.x, spot.y, spot.x, spot.y)


@kernel
def _spans_map(tables: TacticalTables, reach: float) -> bool:
    """Whether every spot is within `reach` of every point of the floor."""
    grid = tables.spot_grid
    return reach >= (grid.columns + grid.rows) * grid.side
