"""Local avoidance: one step of all the walkers, in which none enters a wall or another body.

1. Each walker steers round the first body that it would meet, if there is room beside that body.
2. Walkers choose their steps in order of right of way, as right_of_way.py describes.
3. Walkers move in the opposite order, each only into room that is free, so bodies never come to overlap.
"""

import math

from fieldcraft.core.geometry import clamp_length, length, unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints
from fieldcraft.terrain.agents import spatial_hash
from fieldcraft.terrain.agents.arrival import review_progress
from fieldcraft.terrain.agents.body import bend_step, shorten_step, turn
from fieldcraft.terrain.agents.collision import (
    FITS,
    MAX_STEP,
    Obstacles,
    find_edges_in_reach,
    is_clear,
    slide,
)
from fieldcraft.terrain.agents.path_following import follow_path
from fieldcraft.terrain.agents.right_of_way import choose_steps, longest_step
from fieldcraft.terrain.agents.walkers import (
    ABSENT,
    DRIVEN,
    LOOK_AHEAD,
    ROUNDING,
    Scene,
    Walker,
    has_path,
)

# Distances between two centres, in diameters.
_CONTACT_RANGE = 1.05 + MAX_STEP  # within which two bodies could meet in one step
_OVERLAPPING = 0.999
_PASSING = 1.2  # at which a walker likes to pass a body

_DRIFT_TIME = 0.15  # seconds over which a velocity is averaged
_WAIT = 0.1  # seconds after giving way in a crowd, during which a walker only edges forwards
_QUEUE_PACE = 0.5  # share of its speed at which it does so
_MOMENTUM = 0.6  # share of a blocked walker's wanted step that comes from its recent velocity
_SAME_WAY = 0.5  # share of a walker's speed; a body that goes its way this fast is followed, not passed


@entry_point
def advance(
    scene: Scene, obstacles: Obstacles, order: Ints, now: float, dt: float, turn_cos: float, turn_sin: float
) -> None:
    """Move and turn the walkers for `dt` seconds. `order` lists them all, those with right of way first."""
    spatial_hash.clear(scene.grid)
    for row in range(len(scene.walkers)):
        me = scene.walkers[row]
        if me.state != ABSENT:
            spatial_hash.insert(scene.grid, row, me.x, me.y)
    for row in range(len(scene.walkers)):
        if scene.walkers[row].state != ABSENT:
            _want_step(scene, obstacles, row, dt)
    count = choose_steps(scene, obstacles, order, dt)
    for place in range(count - 1, -1, -1):
        _move(scene, obstacles, scene.queue[place], dt)
    for place in range(count):
        me = scene.walkers[scene.queue[place]]
        if not math.isnan(me.facing_x):
            me.look_x, me.look_y = unit(me.facing_x - me.x, me.facing_y - me.y)
        turn(me, turn_cos, turn_sin)
        review_progress(scene, scene.queue[place], now, dt)


@kernel
def _want_step(scene: Scene, obstacles: Obstacles, row: int, dt: float) -> None:
    """Set the step that a walker would like to take, and the way that it looks."""
    me = scene.walkers[row]
    me.want_x = me.want_y = me.step_x = me.step_y = 0.0
    me.is_queued = me.is_decided = me.gives_way = False
    near = _find_contacts(scene, row)
    if me.state == DRIVEN:
        me.want_x, me.want_y = me.drive_x * dt, me.drive_y * dt
    elif has_path(me):
        follow_path(scene, obstacles, row, dt)
        _steer_round_bodies(scene, obstacles, me, near)
    me.look_x, me.look_y = unit(me.want_x, me.want_y)
    if has_path(me) and me.contacts > 0:
        _calm_in_crowd(me, dt)

    me.is_pushed = me.escape_left > 0 and me.state != DRIVEN
    step = longest_step(scene, me, dt)
    if me.is_pushed:
        me.want_x, me.want_y = me.escape_x * step, me.escape_y * step
    me.escape_left = max(me.escape_left - step, 0.0)


@kernel
def _find_contacts(scene: Scene, row: int) -> int:
    """List a walker's contacts. Returns how many bodies are near, and leaves those in `scene.grid.found`."""
    me, grid = scene.walkers[row], scene.grid
    reach = (LOOK_AHEAD if has_path(me) else _CONTACT_RANGE) * scene.diameter
    near = spatial_hash.find_near(grid, me.x, me.y, reach)
    me.contacts = 0
    me.is_overlapping = False
    for found in range(near):
        other = scene.walkers[grid.found[found]]
        distance = length(other.x - me.x, other.y - me.y) / scene.diameter
        if distance <= _CONTACT_RANGE and grid.found[found] != row and me.contacts < scene.contacts.shape[1]:
            scene.contacts[row, me.contacts] = grid.found[found]
            me.contacts += 1
            me.is_overlapping |= distance < _OVERLAPPING
    return near


@kernel
def _calm_in_crowd(me: Walker, dt: float) -> None:
    """Keep a jostled walker from twitching: it looks along its path, slows, and keeps some momentum."""
    me.look_x, me.look_y = me.ahead_x, me.ahead_y
    if me.undisturbed < _WAIT and me.contacts > 1:
        me.want_x, me.want_y = me.want_x * _QUEUE_PACE, me.want_y * _QUEUE_PACE
    if me.is_blocked:
        me.want_x += (me.drift_x * dt - me.want_x) * _MOMENTUM
        me.want_y += (me.drift_y * dt - me.want_y) * _MOMENTUM


@kernel
def _steer_round_bodies(scene: Scene, obstacles: Obstacles, me: Walker, near: int) -> None:
    """Aim beside the first of the `near` bodies that the walker would meet, on a side that has room."""
    passing = _PASSING * scene.diameter
    soonest, first_ahead, first_aside, first_miss = math.inf, 0.0, 0.0, 0.0
    for found in range(near):
        other = scene.walkers[scene.grid.found[found]]
        ahead, aside = _in_frame(me, other.x - me.x, other.y - me.y)
        forwards, sideways = _in_frame(me, other.drift_x, other.drift_y)
        is_going_my_way = has_path(other) and _in_frame(me, other.ahead_x, other.ahead_y)[0] > 0
        if is_going_my_way and forwards >= _SAME_WAY * me.speed:
            continue
        if 0 < ahead < me.remaining - scene.diameter / 2 and me.speed > 0:
            time = ahead / (me.speed - min(forwards, _SAME_WAY * me.speed))
            miss = aside + sideways * time
            if abs(miss) < passing and time < soonest:
                soonest, first_ahead, first_aside, first_miss = time, ahead, aside, miss
    if soonest == math.inf:
        return
    side = -math.copysign(1.0, first_miss) if abs(first_miss) > ROUNDING * passing else me.handedness
    for _ in range(2):
        dx, dy = _from_frame(me, first_ahead, first_aside + side * scene.diameter)
        if is_clear(obstacles, me.x, me.y, me.x + dx, me.y + dy, FITS):
            room = max(first_ahead - scene.diameter, scene.diameter / 2)  # in which to move across
            dx, dy = _from_frame(me, room, first_miss + side * passing)
            scale = length(me.want_x, me.want_y) / length(dx, dy)
            me.want_x, me.want_y = dx * scale, dy * scale
            me.is_off_path = True
            return
        side = -side


@kernel
def _in_frame(me: Walker, x: float, y: float) -> tuple[float, float]:
    """A vector's parts along a walker's way and across it."""
    return x * me.ahead_x + y * me.ahead_y, y * me.ahead_x - x * me.ahead_y


@kernel
def _from_frame(me: Walker, ahead: float, aside: float) -> tuple[float, float]:
    return ahead * me.ahead_x - aside * me.ahead_y, ahead * me.ahead_y + aside * me.ahead_x


@kernel
def _move(scene: Scene, obstacles: Obstacles, row: int, dt: float) -> None:
    """Take as much of the chosen step as the bodies allow, where they now stand."""
    me = scene.walkers[row]
    free_x, free_y = me.want_x, me.want_y
    me.want_x, me.want_y = me.step_x, me.step_y
    if (me.step_x != 0 or me.step_y != 0) and not _is_free(scene, row):
        for contact in range(me.contacts):
            x, y, gap = _gap(scene, me, scene.walkers[scene.contacts[row, contact]])
            bend_step(me, x, y, max(gap, 0.0))
        edges = find_edges_in_reach(obstacles, me.x, me.y)
        dx, dy = clamp_length(me.step_x, me.step_y, length(me.want_x, me.want_y))
        me.step_x, me.step_y = slide(obstacles, edges, me.x, me.y, dx, dy)
        me.step_share = 1.0
        for contact in range(me.contacts):
            x, y, gap = _gap(scene, me, scene.walkers[scene.contacts[row, contact]])
            shorten_step(me, x, y, gap)
        dx, dy = me.step_x * me.step_share, me.step_y * me.step_share
        me.step_x, me.step_y = slide(obstacles, edges, me.x, me.y, dx, dy)
        if not _is_free(scene, row):
            me.step_x = me.step_y = 0.0
    me.x, me.y = me.x + me.step_x, me.y + me.step_y
    me.is_off_path |= length(me.step_x - free_x, me.step_y - free_y) > ROUNDING * scene.diameter
    blend = dt / (dt + _DRIFT_TIME)
    me.drift_x += (me.step_x / dt - me.drift_x) * blend
    me.drift_y += (me.step_y / dt - me.drift_y) * blend


@kernel
def _gap(scene: Scene, me: Walker, other: Walker) -> tuple[float, float, float]:
    """The direction of another body, and the room between the two."""
    x, y = unit(other.x - me.x, other.y - me.y)
    return x, y, length(other.x - me.x, other.y - me.y) - scene.diameter


@kernel
def _is_free(scene: Scene, row: int) -> bool:
    """Whether a walker's step ends clear of each body that it does not overlap already."""
    me, least = scene.walkers[row], scene.diameter * (1 - ROUNDING)
    for contact in range(me.contacts):
        other = scene.walkers[scene.contacts[row, contact]]
        dx, dy = other.x - me.x, other.y - me.y
        if length(dx - me.step_x, dy - me.step_y) < least <= length(dx, dy):
            return False
    return True
