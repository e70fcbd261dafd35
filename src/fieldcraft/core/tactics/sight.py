"""Straight lines on a tactical map: whether one can be seen along or walked, and what walking it costs."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.grids import clamped_index, grid_line, is_on_grid, share_on_leaving
from fieldcraft.core.tactics.spaces import is_clear
from fieldcraft.core.tactics.tables import TacticalTables


@kernel
def sees(tables: TacticalTables, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether no wall or closed door lies between two points. It is exact. A point in a wall sees nothing."""
    return is_clear(tables.sight, x0, y0, x1, y1)


@kernel
def spots_see(tables: TacticalTables, one: int, other: int) -> bool:
    """What `sees` answers for two spots. It reads one bit, if the map has the bits."""
    if len(tables.sight_bits) == 0:
        start, end = tables.spots[one], tables.spots[other]
        return sees(tables, start.x, start.y, end.x, end.y)
    return (int(tables.sight_bits[one, other >> 3]) >> (other & 7)) & 1 == 1


@kernel
def can_walk(tables: TacticalTables, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether the body can go straight from one point to another."""
    return is_clear(tables.body, x0, y0, x1, y1)


@kernel
def line_cost(tables: TacticalTables, x0: float, y0: float, x1: float, y1: float) -> float:
    """The length of a straight line, weighted by the ground's travel cost. Walls are ignored."""
    grid = tables.cost_grid
    distance = length(x1 - x0, y1 - y0)
    if len(tables.costs) == 0 or not (is_on_grid(grid, x0, y0) and is_on_grid(grid, x1, y1)):
        return distance
    line = grid_line(grid, x0, y0, x1, y1)
    share = extra = 0.0
    while share < 1:
        column = clamped_index(line.x + share * line.run, grid.columns)
        row = clamped_index(line.y + share * line.rise, grid.rows)
        cell = tables.costs[row * grid.columns + column]
        end = min(1.0, max(share, share_on_leaving(line, column, row, int(cell.skip))) + line.overshoot)
        extra += (float(cell.cost) - 1) * (end - share)
        share = end
    return distance * (1 + extra)
