"""Right of way: which walkers make way for which, and the step that each then chooses.

Walkers choose in order, and keep clear of the steps already chosen. One that is in the way of a step chooses
next, so a whole queue backs out of a corridor together. This is priority inheritance, as in PIBT (Okumura and
others, 2019), without its grid. In place of its backtracking, a cornered walker goes first for a moment.
"""

import math

import numpy as np

from fieldcraft.core.geometry import clamp_length, length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Ints
from fieldcraft.terrain.agents.body import bend_step
from fieldcraft.terrain.agents.collision import MAX_STEP, Obstacles, find_edges_in_reach, slide
from fieldcraft.terrain.agents.walkers import (
    ABSENT,
    DRIVEN,
    RETURNS,
    ROUNDING,
    TRAVELLING,
    Scene,
    Walker,
    shares_goal,
)

_SPACING = 1.02  # diameters between centres that a walker keeps from one with right of way
_INTRUSION_COST = 20.0  # of a unit of distance inside a chosen step, against a unit off the wanted step
_CROWDING_COST = 0.5  # of a unit of distance inside a body that has yet to choose

_ESCAPE_AFTER = 0.2  # seconds of being cornered
_ESCAPE = 0.5  # diameters for which a cornered walker has right of way
_CORNERED = 0.2  # share of a step; a walker that cannot get this much farther from its pusher is cornered
_SIDEWAYS = 0.7  # the cosine of the least angle between a way out of a corner and the pusher

_ANGLES = [math.tau * part / 16 for part in range(16)]
_DIRECTIONS = np.array([(math.cos(angle), math.sin(angle)) for angle in _ANGLES])


@kernel
def choose_steps(scene: Scene, obstacles: Obstacles, order: Ints, dt: float) -> int:
    """Let each walker choose its step, and then those in its way. Returns the length of `scene.queue`."""
    done = count = 0
    for first in order:
        if scene.walkers[first].state == ABSENT or scene.walkers[first].is_queued:
            continue
        scene.walkers[first].is_queued = True
        scene.queue[count] = first
        count += 1
        while done < count:
            row = scene.queue[done]
            me = scene.walkers[row]
            _choose_step(scene, obstacles, row, dt)
            me.is_decided = True
            done += 1
            for contact in range(me.contacts):
                other = scene.walkers[scene.contacts[row, contact]]
                is_free = not (other.is_queued or _must_avoid(scene, me, other))
                if is_free and _intrusion(scene, me, me.step_x, me.step_y, other) > 0:
                    other.is_queued = other.is_pushed = True
                    if scene.walkers[first].state >= TRAVELLING and not scene.walkers[first].has_arrived:
                        other.returns = RETURNS
                    scene.queue[count] = scene.contacts[row, contact]
                    count += 1
    return count


@kernel
def _must_avoid(scene: Scene, me: Walker, other: Walker) -> bool:
    """Whether `me` must keep clear of `other`, rather than have it make way."""
    if other.is_decided or other.state == DRIVEN:
        return True
    return not me.is_pushed and me.remaining <= me.group_radius and shares_goal(me, other, scene.diameter)


@kernel
def _spacing(scene: Scene, me: Walker, other: Walker) -> float:
    """The distance to keep between two bodies. Those that already stand closer need not part."""
    return min(max(length(other.x - me.x, other.y - me.y), scene.diameter), _SPACING * scene.diameter)


@kernel
def _intrusion(scene: Scene, me: Walker, dx: float, dy: float, other: Walker) -> float:
    """How far a step would take `me` inside its spacing from where `other` has chosen to be."""
    distance = length(other.x + other.step_x - me.x - dx, other.y + other.step_y - me.y - dy)
    return max(_spacing(scene, me, other) - distance - ROUNDING * scene.diameter, 0.0)


@kernel
def longest_step(scene: Scene, me: Walker, dt: float) -> float:
    speed = max(me.speed, me.usual_speed) if me.is_pushed else me.speed
    return max(min(speed * dt, MAX_STEP * scene.diameter / 2), ROUNDING * scene.diameter)


@kernel
def _choose_step(scene: Scene, obstacles: Obstacles, row: int, dt: float) -> None:
    """Bend the wanted step round the bodies to avoid. If that does not clear them, try every direction."""
    me = scene.walkers[row]
    me.step_x, me.step_y = me.want_x, me.want_y
    me.is_blocked = False
    me.cornered = max(me.cornered - dt, 0.0)
    for contact in range(me.contacts if me.state != DRIVEN else 0):
        other = scene.walkers[scene.contacts[row, contact]]
        if _must_avoid(scene, me, other) and _intrusion(scene, me, me.want_x, me.want_y, other) > 0:
            dx, dy = other.x + other.step_x - me.x, other.y + other.step_y - me.y
            x, y = unit(dx, dy)
            bend_step(me, x, y, length(dx, dy) - _spacing(scene, me, other))
            me.is_blocked = True
            me.gives_way |= me.is_pushed or (other.is_decided and other.state == TRAVELLING)
    if not me.is_blocked and me.step_x == 0 and me.step_y == 0:
        return
    longest, edges = longest_step(scene, me, dt), find_edges_in_reach(obstacles, me.x, me.y)
    dx, dy = clamp_length(me.step_x, me.step_y, longest)
    me.step_x, me.step_y = slide(obstacles, edges, me.x, me.y, dx, dy)
    if me.state == DRIVEN:
        return
    least, intrusion = _cost(scene, row, me.step_x, me.step_y)
    if intrusion == 0:
        return
    for choice in range(len(_DIRECTIONS) + 1):
        dx = dy = 0.0  # the last choice is to stand still
        if choice < len(_DIRECTIONS):
            dx, dy = _DIRECTIONS[choice, 0] * longest, _DIRECTIONS[choice, 1] * longest
        dx, dy = slide(obstacles, edges, me.x, me.y, dx, dy)
        cost, _ = _cost(scene, row, dx, dy)
        if cost < least:
            least = cost
            me.step_x, me.step_y = dx, dy
    if me.is_pushed and edges > 0 and me.escape_left <= 0:
        _escape_if_cornered(scene, obstacles, edges, row, dt)


@kernel
def _escape_if_cornered(scene: Scene, obstacles: Obstacles, edges: int, row: int, dt: float) -> None:
    """If one body pins a walker against walls, give the walker right of way to slip out sideways."""
    me = scene.walkers[row]
    step = longest_step(scene, me, dt)
    pushers, x, y, gain = 0, 0.0, 0.0, 0.0
    for contact in range(me.contacts):
        other = scene.walkers[scene.contacts[row, contact]]
        if other.is_decided and _intrusion(scene, me, 0.0, 0.0, other) > 0:
            pushers += 1
            x, y = unit(other.x - me.x, other.y - me.y)
            left = _intrusion(scene, me, me.step_x, me.step_y, other)
            gain = _intrusion(scene, me, 0.0, 0.0, other) - left if left > 0 else step
    if pushers != 1 or gain >= _CORNERED * step:
        return
    me.cornered += 2 * dt  # of which every step takes back half
    if me.cornered < _ESCAPE_AFTER:
        return
    me.cornered = 0.0
    least = _SIDEWAYS
    for choice in range(len(_DIRECTIONS)):
        dx, dy = slide(
            obstacles, edges, me.x, me.y, _DIRECTIONS[choice, 0] * step, _DIRECTIONS[choice, 1] * step
        )
        way_x, way_y = unit(dx, dy)
        if length(dx, dy) > step / 2 and way_x * x + way_y * y < least:
            least = way_x * x + way_y * y
            me.escape_x, me.escape_y = way_x, way_y
            me.escape_left = _ESCAPE * scene.diameter


@kernel
def _cost(scene: Scene, row: int, dx: float, dy: float) -> tuple[float, float]:
    """How bad a step is in all, and how far it intrudes on the bodies that the walker must avoid."""
    me = scene.walkers[row]
    intrusion = crowding = 0.0
    for contact in range(me.contacts):
        other = scene.walkers[scene.contacts[row, contact]]
        if _must_avoid(scene, me, other):
            intrusion += _intrusion(scene, me, dx, dy, other)
        else:
            crowding += _intrusion(scene, me, dx, dy, other)
    detour = length(dx - me.want_x, dy - me.want_y)
    return _INTRUSION_COST * intrusion + _CROWDING_COST * crowding + detour, intrusion
