"""Turning and walking."""

import math

from fieldcraft.core.geometry import clamp_length, length, rotated
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.crowd import (
    SURVEY_EVERY,
    block_bodies,
    find_neighbours,
    note_headway,
)
from fieldcraft.games.ctf.flocking import flock
from fieldcraft.games.ctf.state import NO_FLOCKING, Fighter, Rules, World
from fieldcraft.terrain.nav_grid import WallDistances


@kernel
def move(world: World) -> None:
    rules, legroom = world.rules[0], world.board.legroom
    if world.progress[0].tick % SURVEY_EVERY == 0:
        find_neighbours(world)
        if rules.flocking != NO_FLOCKING:
            flock(world)
    for me in world.bots:
        if me.alive:
            _turn(rules, me)
            _step_out(rules, legroom, me)
    block_bodies(world)
    for me in world.bots:
        if me.alive:
            x, y = slide(legroom, me.x, me.y, me.step_x, me.step_y, rules.wall_margin)
            me.step_x, me.step_y, me.x, me.y = x - me.x, y - me.y, x, y
            note_headway(me)


@kernel
def _turn(rules: Rules, me: Fighter) -> None:
    if me.look_x == 0 and me.look_y == 0:
        return
    if me.look_x * me.face_x + me.look_y * me.face_y >= rules.turn_cos:
        me.face_x, me.face_y = me.look_x, me.look_y
    else:
        side = me.face_x * me.look_y - me.face_y * me.look_x
        sine = math.copysign(rules.turn_sin, side if abs(side) > 1e-9 else me.handedness)
        me.face_x, me.face_y = rotated(me.face_x, me.face_y, rules.turn_cos, sine)


@kernel
def _step_out(rules: Rules, legroom: WallDistances, me: Fighter) -> None:
    """A step is shorter the further it is from forwards. The flock bends it, if no wall is beside it."""
    x, y = me.way_x, me.way_y
    forwards = x * me.face_x + y * me.face_y
    stride = me.stride * (1 - (1 - rules.backward_speed) * (1 - forwards) / 2)
    if me.flockmates > 0 and (x != 0 or y != 0) and legroom[int(me.y), int(me.x)] > 1:
        x, y = clamp_length(x + me.sway_x, y + me.sway_y, 1.0)
    me.want_x, me.want_y = me.step_x, me.step_y = x * stride, y * stride
    me.headway, me.jostled = 1.0, False


@kernel
def slide(
    legroom: WallDistances, x: float, y: float, dx: float, dy: float, margin: float
) -> tuple[float, float]:
    """Where a step ends if it keeps `margin`, under half a cell, from every blocked cell."""
    longest = max(abs(dx), abs(dy))
    if longest + margin < int(legroom[int(y), int(x)]) - 1:
        return x + dx, y + dy
    pieces, safe = 1, 0.95 * margin  # none is long enough to enter a blocked cell
    if dx * dx + dy * dy >= safe * safe:
        pieces += int(length(dx, dy) / safe)
        dx, dy = dx / pieces, dy / pieces
    for _ in range(pieces):
        x, y = x + dx, y + dy
        column, row = int(x), int(y)
        across, down = (1 if x - column > 0.5 else -1), (1 if y - row > 0.5 else -1)
        corner_x, corner_y = column + (across + 1) // 2, row + (down + 1) // 2
        gap_x, gap_y = abs(x - corner_x), abs(y - corner_y)
        is_beside, is_below = legroom[row, column + across] == 0, legroom[row + down, column] == 0
        if is_beside and gap_x < margin:
            x = corner_x - across * margin
        if is_below and gap_y < margin:
            y = corner_y - down * margin
        if not (is_beside or is_below) and legroom[row + down, column + across] == 0:
            gap = length(gap_x, gap_y)
            if gap < margin:
                x, y = corner_x - across * gap_x * margin / gap, corner_y - down * gap_y * margin / gap
    return x, y
