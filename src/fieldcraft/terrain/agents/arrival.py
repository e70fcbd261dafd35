"""Judging a walker's progress: whether it has arrived, has stalled, or has been pushed off its goal."""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.terrain.agents import spatial_hash
from fieldcraft.terrain.agents.path_following import NEARLY, REACHED, STRAYED
from fieldcraft.terrain.agents.walkers import (
    ARRIVED,
    DRIVEN,
    RETURNING,
    RETURNS,
    TRAVELLING,
    Scene,
    Walker,
    has_path,
    shares_goal,
)

_TOUCHING = 1.1  # diameters between the centres of two bodies
_GROUP_DENSITY = 0.5  # the share of its circle that a group's bodies cover, at least
_SLOW = 0.3  # share of a walker's speed below which it is stalling, or another body is standing

# Times, in seconds.
_SETTLE_AFTER = 0.2  # of stalling against others who have arrived at the same goal
_RETURN_AFTER = 0.5  # of being left alone
_PATIENCE = 1.0  # of stalling, after which a walker gives up its right of way
_CHASING = 0.5  # a goal that has moved this lately may be a moving body's position


@kernel
def review_progress(scene: Scene, row: int, now: float, dt: float) -> None:
    """Update a walker's state after its step."""
    me = scene.walkers[row]
    me.path_age += dt
    me.goal_age += dt
    me.undisturbed = 0.0 if me.gives_way else me.undisturbed + dt
    if me.state == ARRIVED:
        _go_back_if_displaced(scene, row, now)
    elif has_path(me):
        _review_journey(scene, row, now, dt)


@kernel
def _go_back_if_displaced(scene: Scene, row: int, now: float) -> None:
    """A walker that was pushed far sets out again. One that only stepped aside waits for the way to clear.

    One that stopped short, beside a body on its goal, walks on once the goal is free.
    """
    me = scene.walkers[row]
    if me.returns <= 0:
        return
    distance = length(me.x - me.rest_x, me.y - me.rest_y) / scene.diameter
    is_far = distance > STRAYED
    if is_far or (
        me.undisturbed > _RETURN_AFTER
        and (distance > REACHED if me.holds_goal else _is_goal_free(scene, row))
    ):
        me.state = TRAVELLING if is_far else RETURNING
        me.waiting_since = now
        me.returns -= 1
        me.needs_path = True


@kernel
def _is_goal_free(scene: Scene, row: int) -> bool:
    """Whether no other body is on a walker's goal, or touches a body that would stand there."""
    end, reach = scene.paths[row, scene.walkers[row].last_waypoint], _TOUCHING * scene.diameter
    for found in range(spatial_hash.find_near(scene.grid, end[0], end[1], reach)):
        other = scene.walkers[scene.grid.found[found]]
        if scene.grid.found[found] != row and length(other.x - end[0], other.y - end[1]) < reach:
            return False
    return True


@kernel
def _review_journey(scene: Scene, row: int, now: float, dt: float) -> None:
    me = scene.walkers[row]
    end = scene.paths[row, me.last_waypoint]
    if me.speed > 0 and not me.gives_way:
        progress = me.step_x * me.ahead_x + me.step_y * me.ahead_y
        me.stalled = max(me.stalled + dt - progress / (_SLOW * me.speed), 0.0)
    if length(end[0] - me.x, end[1] - me.y) <= REACHED * scene.diameter:
        if length(me.goal_x - me.path_goal_x, me.goal_y - me.path_goal_y) > NEARLY * scene.diameter:
            me.needs_path = True
        else:
            _arrive(me, True)
    elif _is_goal_taken(scene, row):
        _arrive(me, False)
    elif me.state == RETURNING:
        is_far = length(me.x - me.rest_x, me.y - me.rest_y) > STRAYED * scene.diameter
        if me.stalled > _PATIENCE or (is_far and me.gives_way):
            me.state = ARRIVED  # from which it may try again
            me.needs_path = False
            me.stalled = me.undisturbed = 0.0
    elif me.stalled > _PATIENCE:
        me.waiting_since = now
        me.stalled = 0.0
        me.needs_path = True


@kernel
def _arrive(me: Walker, holds_goal: bool) -> None:
    if not me.has_arrived:
        me.returns = RETURNS
    me.state = ARRIVED
    me.has_arrived = True
    me.holds_goal = holds_goal
    me.rest_x, me.rest_y = me.x, me.y
    me.needs_path = False
    me.stalled = me.remaining = 0.0
    me.waypoint = me.last_waypoint


@kernel
def _is_goal_taken(scene: Scene, row: int) -> bool:
    """Whether a walker touches a body that stays on its goal, or is stopped by a group that does."""
    me, diameter = scene.walkers[row], scene.diameter
    end = scene.paths[row, me.last_waypoint]
    for contact in range(me.contacts):
        other = scene.walkers[scene.contacts[row, contact]]
        if length(other.x - me.x, other.y - me.y) > _TOUCHING * diameter:
            continue
        is_fellow = shares_goal(me, other, diameter)
        if is_fellow and me.stalled > _SETTLE_AFTER:
            me.group_radius = _group_radius(scene, me)
            if me.remaining <= me.group_radius or me.stalled > _PATIENCE:
                return True
        is_standing = not has_path(other) and length(other.drift_x, other.drift_y) < _SLOW * me.speed
        may_push = me.has_arrived and other.state != DRIVEN and not is_fellow  # to take its own place back
        is_staying = (is_standing and not may_push) or me.goal_age < _CHASING
        is_on_goal = length(other.x - end[0], other.y - end[1]) < diameter
        if is_staying and is_on_goal and me.remaining < (1 + _TOUCHING) * diameter:
            return True
    return False


@kernel
def _group_radius(scene: Scene, me: Walker) -> float:
    """How far the group at a walker's goal should reach. Beyond that, the walker presses on into the group.

    Otherwise the group would grow as a tail towards the newcomers, and could block their way.
    """
    count = 0
    for other in scene.walkers:
        count += int(shares_goal(me, other, scene.diameter))
    return scene.diameter * (1 + math.sqrt(count / _GROUP_DENSITY) / 2)
