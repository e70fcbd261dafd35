"""How a round body looks, turns and meets another. Capture the flag and the public classes share these."""

import math
from typing import Protocol

from fieldcraft.core.geometry import rotated
from fieldcraft.core.jit import kernel

TOUCH_RANGE = 1.5  # diameters; something this close is noticed in any direction


class Body(Protocol):
    """The fields of a table's row that turning and limiting a step use."""

    face_x: float  # the heading, a unit vector
    face_y: float
    look_x: float  # the heading to turn to, or zero to keep the present one
    look_y: float
    want_x: float  # the step that the body would take if it were alone
    want_y: float
    step_x: float  # that step, bent round other bodies
    step_y: float
    step_share: float  # how much of the bent step is free, from 0 to 1
    handedness: float  # 1 or -1: the side to take when both are as good
    is_blocked: bool  # whether another body has bent the step


@kernel
def in_view_cone(ahead: float, distance: float, sight: float, view_cos: float, close_range: float) -> bool:
    """Whether something is within `sight`, and either in the cone or within `close_range`, ignoring walls.

    `ahead` is how far it lies along the heading, and `view_cos` is the cosine of half the field of view.
    """
    return (distance <= sight) & ((ahead >= view_cos * distance) | (distance < close_range))


@kernel
def turn(me: Body, turn_cos: float, turn_sin: float) -> None:
    """Turn the heading towards the look direction, by at most the angle with this cosine and sine."""
    if me.look_x == 0 and me.look_y == 0:
        return
    if me.look_x * me.face_x + me.look_y * me.face_y >= turn_cos:
        me.face_x, me.face_y = me.look_x, me.look_y
    else:
        side = me.face_x * me.look_y - me.face_y * me.look_x
        sine = math.copysign(turn_sin, side if abs(side) > 1e-9 else me.handedness)
        me.face_x, me.face_y = rotated(me.face_x, me.face_y, turn_cos, sine)


@kernel
def bend_step(me: Body, x: float, y: float, allowance: float) -> None:
    """Bend the step round a body in the direction (x, y), if the wanted step goes over `allowance` that way.

    A negative allowance, for bodies that overlap, moves this one away.
    """
    advance = me.want_x * x + me.want_y * y
    if advance > allowance:
        lean = me.want_y * x - me.want_x * y
        excess = max(advance - max(allowance, 0.0), 0.0)
        aside = math.copysign(excess / 2, lean if abs(lean) > 1e-9 else me.handedness)
        me.step_x -= (advance - allowance) * x + aside * y
        me.step_y -= (advance - allowance) * y - aside * x
        me.is_blocked = True


@kernel
def shorten_step(me: Body, x: float, y: float, allowance: float) -> None:
    """Lower `step_share` until the step goes at most `allowance` in the direction (x, y)."""
    room = max(allowance, 0.0)
    advance = me.step_x * x + me.step_y * y
    if advance > room + 1e-9:
        me.step_share = min(me.step_share, room / advance)
