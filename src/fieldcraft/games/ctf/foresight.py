"""The way that a bot means to walk: where its own navigation would take it, with nobody in the way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.games.ctf.navigation import way_to_goal
from fieldcraft.games.ctf.state import Board, Fighter, Team, World

_STRIDE = 0.5  # cells
_MOST_STRIDES = 4000
_MOST_CORNERS = 96
_STRAIGHT = 0.99  # the cosine of a turn that is too slight to make a corner
_SHORTEST_LEG = 1.5  # cells


def foresee(world: World, walkers: NDArray[Any]) -> tuple[Floats, Ints]:
    """The corners of the ways of some copies of bots, one way after another, and how many each has."""
    corners, counts = np.empty((len(walkers), _MOST_CORNERS, 2)), np.empty(len(walkers), np.int64)
    _walk_all(world.board, world.teams, walkers.copy(), corners, counts)
    return corners[np.arange(_MOST_CORNERS) < counts[:, None]], counts


@entry_point
def _walk_all(
    board: Board, teams: Table[Team], walkers: Table[Fighter], corners: Floats, counts: Ints
) -> None:
    for index in range(len(walkers)):
        counts[index] = _walk(board, teams[walkers[index].team], walkers[index], corners[index])


@kernel
def _walk(board: Board, team: Team, me: Fighter, corners: Floats) -> int:
    count, last_x, last_y, leg = 0, 0.0, 0.0, _SHORTEST_LEG
    me.stride, me.reaim_at = _STRIDE, 0
    for tick in range(_MOST_STRIDES):
        if length(me.goal_x - me.x, me.goal_y - me.y) < 2 * _STRIDE or count == _MOST_CORNERS - 1:
            break
        me.cell = int(me.y) * board.legroom.shape[1] + int(me.x)
        way_x, way_y = way_to_goal(board, team, me, tick)
        if leg >= _SHORTEST_LEG and way_x * last_x + way_y * last_y < _STRAIGHT:
            corners[count, 0], corners[count, 1] = me.x, me.y
            count, last_x, last_y, leg = count + 1, way_x, way_y, 0.0
        if board.legroom[int(me.y), int(me.x + way_x * _STRIDE)] > 0:
            me.x += way_x * _STRIDE
        if board.legroom[int(me.y + way_y * _STRIDE), int(me.x)] > 0:
            me.y += way_y * _STRIDE
        leg += _STRIDE
    corners[count, 0], corners[count, 1] = me.x, me.y
    return count + 1
