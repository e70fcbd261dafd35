"""Path following: the direction in which a bot walks to its goal, and a preview of the whole path."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.games.ctf.sim.state import NOWHERE, BotState, LevelTables, Team, World
from fieldcraft.terrain.paths.flow_field import HEADING_SCALE
from fieldcraft.terrain.paths.route_table import best_route_entry, final_approach, nearest_hub

_REPLAN_EVERY = 3  # ticks between searches for a direct approach to the goal
_EPSILON = 1e-9  # cells; keeps a mirrored point on a cell's edge inside the mirrored cell

_PREVIEW_STEP = 0.5  # cells
_MAX_PREVIEW_STEPS = 4000
_MAX_CORNERS = 96  # in one previewed path
_STRAIGHT_COS = 0.99  # the cosine of a turn that is too slight to make a corner
_SHORTEST_LEG = 1.5  # cells


@kernel
def direction_to_goal(level: LevelTables, team: Team, me: BotState, tick: int) -> tuple[float, float]:
    """The unit vector to walk along: from the flow field of a landmark, or else from the route table."""
    if me.landmark != NOWHERE:
        heading = level.headings[me.landmark, me.cell]
        return _follow(level, me, int(heading.x), int(heading.y))

    goal_x, goal_y = _mirror_for(level, team, me.goal_x, me.goal_y)
    if tick >= me.replan_at or (
        me.approaching and length(me.waypoint_x - me.x, me.waypoint_y - me.y) < me.max_step
    ):
        x, y = _mirror_for(level, team, me.x, me.y)
        me.approaching, x, y = final_approach(level.routes, level.clearance, x, y, goal_x, goal_y)
        me.waypoint_x, me.waypoint_y = _mirror_for(level, team, x, y)
        me.replan_at = tick + _REPLAN_EVERY
    if me.approaching:
        return unit(me.waypoint_x - me.x, me.waypoint_y - me.y)
    width = level.clearance.shape[1]
    goal_hub = nearest_hub(level.routes, int(goal_y) * width + int(goal_x))
    if me.cell != me.entry_cell or goal_hub != me.entry_hub:
        x, y = _mirror_for(level, team, me.x, me.y)
        entry = best_route_entry(level.routes, int(y) * width + int(x), goal_hub)
        me.entry_cell, me.entry_hub = me.cell, goal_hub
        me.entry_x = -int(entry.x) if team.flips_x else int(entry.x)
        me.entry_y = -int(entry.y) if team.flips_y else int(entry.y)
    return _follow(level, me, me.entry_x, me.entry_y)


@kernel
def _mirror_for(level: LevelTables, team: Team, x: float, y: float) -> tuple[float, float]:
    """Mirror a point if the team reads the route table mirrored. Hubs are not placed symmetrically."""
    rows, columns = level.clearance.shape
    return columns - _EPSILON - x if team.flips_x else x, rows - _EPSILON - y if team.flips_y else y


@kernel
def _follow(level: LevelTables, me: BotState, heading_x: int, heading_y: int) -> tuple[float, float]:
    if heading_x == 0 and heading_y == 0:
        return unit(me.goal_x - me.x, me.goal_y - me.y)
    dx, dy = heading_x / HEADING_SCALE, heading_y / HEADING_SCALE
    column, row = int(me.x), int(me.y)
    if level.clearance[row, column] == 1:  # beside a wall, only the line from the centre is sure to be clear
        dx, dy = column + 0.5 + dx - me.x, row + 0.5 + dy - me.y
    return unit(dx, dy)


def preview_paths(world: World, walkers: NDArray[Any]) -> tuple[Floats, Ints]:
    """The paths that bots would walk with nobody in the way: all their corners, and each path's count."""
    corners, counts = np.empty((len(walkers), _MAX_CORNERS, 2)), np.empty(len(walkers), np.int64)
    _preview_all(world.level, world.teams, walkers.copy(), corners, counts)
    return corners[np.arange(_MAX_CORNERS) < counts[:, None]], counts


@entry_point
def _preview_all(
    level: LevelTables, teams: Table[Team], walkers: Table[BotState], corners: Floats, counts: Ints
) -> None:
    for index in range(len(walkers)):
        counts[index] = _preview_path(level, teams[walkers[index].team], walkers[index], corners[index])


@kernel
def _preview_path(level: LevelTables, team: Team, me: BotState, corners: Floats) -> int:
    count, last_x, last_y, leg = 0, 0.0, 0.0, _SHORTEST_LEG
    me.max_step, me.replan_at = _PREVIEW_STEP, 0
    for tick in range(_MAX_PREVIEW_STEPS):
        if length(me.goal_x - me.x, me.goal_y - me.y) < 2 * _PREVIEW_STEP or count == _MAX_CORNERS - 1:
            break
        me.cell = int(me.y) * level.clearance.shape[1] + int(me.x)
        move_x, move_y = direction_to_goal(level, team, me, tick)
        if leg >= _SHORTEST_LEG and move_x * last_x + move_y * last_y < _STRAIGHT_COS:
            corners[count, 0], corners[count, 1] = me.x, me.y
            count, last_x, last_y, leg = count + 1, move_x, move_y, 0.0
        if level.clearance[int(me.y), int(me.x + move_x * _PREVIEW_STEP)] > 0:
            me.x += move_x * _PREVIEW_STEP
        if level.clearance[int(me.y + move_y * _PREVIEW_STEP), int(me.x)] > 0:
            me.y += move_y * _PREVIEW_STEP
        leg += _PREVIEW_STEP
    corners[count, 0], corners[count, 1] = me.x, me.y
    return count + 1
