"""Turning and walking."""

import math

from fieldcraft.core.geometry import length, rotated
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.crowd import block_bodies, find_neighbours, flock, note_headway
from fieldcraft.games.ctf.state import Fighter, Rules, World
from fieldcraft.terrain.grid import Room


@kernel
def move(world: World) -> None:
    rules = world.rules[0]
    find_neighbours(world)
    flock(world)
    for me in world.bots:
        if me.alive:
            _turn(rules, me)
    block_bodies(world)
    for me in world.bots:
        if me.alive:
            x, y = slide(world.board.legroom, me.x, me.y, me.step_x, me.step_y, rules.wall_margin)
            me.step_x, me.step_y, me.x, me.y = x - me.x, y - me.y, x, y
            note_headway(me)


@kernel
def _turn(rules: Rules, me: Fighter) -> None:
    """Turn towards the look, and slow the step by how far from forwards it is."""
    if me.look_x * me.face_x + me.look_y * me.face_y >= rules.turn_cos and (me.look_x != 0 or me.look_y != 0):
        me.face_x, me.face_y = me.look_x, me.look_y
    elif me.look_x != 0 or me.look_y != 0:
        side = me.face_x * me.look_y - me.face_y * me.look_x
        sine = math.copysign(rules.turn_sin, side if abs(side) > 1e-9 else me.handedness)
        me.face_x, me.face_y = rotated(me.face_x, me.face_y, rules.turn_cos, sine)

    if me.want_x != 0 or me.want_y != 0:
        forwards = (me.want_x * me.face_x + me.want_y * me.face_y) / length(me.want_x, me.want_y)
        pace = 1 - (1 - rules.backward_speed) * (1 - forwards) / 2
        me.want_x, me.want_y = me.want_x * pace, me.want_y * pace


@kernel
def slide(legroom: Room, x: float, y: float, dx: float, dy: float, margin: float) -> tuple[float, float]:
    """Where a step ends if it keeps `margin`, under half a cell, from every blocked cell."""
    longest = max(abs(dx), abs(dy))
    if longest + margin < int(legroom[int(y), int(x)]) - 1:
        return x + dx, y + dy
    pieces = int(length(dx, dy) / (0.95 * margin)) + 1  # none long enough to enter a blocked cell
    for _ in range(pieces):
        x, y = x + dx / pieces, y + dy / pieces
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
