"""Which way a bot should walk to reach its goal."""

from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import NOWHERE, Board, Fighter, Team
from fieldcraft.terrain.paths.flow_field import HEADING_SCALE
from fieldcraft.terrain.paths.route_table import best_route_entry, final_approach, nearest_hub

_REAIM_EVERY = 3  # ticks
_HAIR = 1e-9  # cells; keeps a point on the edge of a cell inside that cell's image


@kernel
def way_to_goal(board: Board, team: Team, me: Fighter, tick: int) -> tuple[float, float]:
    """A unit vector: down a landmark's own field, or else by the route table."""
    if me.landmark != NOWHERE:
        heading = board.headings[me.landmark, me.cell]
        return _follow(board, me, int(heading.x), int(heading.y))

    goal_x, goal_y = _in_view_of(board, team, me.goal_x, me.goal_y)
    if tick >= me.reaim_at or (me.approaching and length(me.aim_x - me.x, me.aim_y - me.y) < me.stride):
        x, y = _in_view_of(board, team, me.x, me.y)
        me.approaching, x, y = final_approach(board.routes, board.legroom, x, y, goal_x, goal_y)
        me.aim_x, me.aim_y = _in_view_of(board, team, x, y)
        me.reaim_at = tick + _REAIM_EVERY
    if me.approaching:
        return unit(me.aim_x - me.x, me.aim_y - me.y)
    stride = board.legroom.shape[1]
    goal_hub = nearest_hub(board.routes, int(goal_y) * stride + int(goal_x))
    if me.cell != me.signpost_cell or goal_hub != me.signpost_hub:
        x, y = _in_view_of(board, team, me.x, me.y)
        signpost = best_route_entry(board.routes, int(y) * stride + int(x), goal_hub)
        me.signpost_cell, me.signpost_hub = me.cell, goal_hub
        me.signpost_x = -int(signpost.x) if team.flips_x else int(signpost.x)
        me.signpost_y = -int(signpost.y) if team.flips_y else int(signpost.y)
    return _follow(board, me, me.signpost_x, me.signpost_y)


@kernel
def _in_view_of(board: Board, team: Team, x: float, y: float) -> tuple[float, float]:
    """Hubs are not placed symmetrically, so on a symmetric level one team reads the table in the mirror."""
    rows, columns = board.legroom.shape
    return columns - _HAIR - x if team.flips_x else x, rows - _HAIR - y if team.flips_y else y


@kernel
def _follow(board: Board, me: Fighter, heading_x: int, heading_y: int) -> tuple[float, float]:
    if heading_x == 0 and heading_y == 0:
        return unit(me.goal_x - me.x, me.goal_y - me.y)
    dx, dy = heading_x / HEADING_SCALE, heading_y / HEADING_SCALE
    column, row = int(me.x), int(me.y)
    if board.legroom[row, column] == 1:  # beside a wall, only the line from the centre is sure to be clear
        dx, dy = column + 0.5 + dx - me.x, row + 0.5 + dy - me.y
    return unit(dx, dy)
