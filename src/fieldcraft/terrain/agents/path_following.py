"""Following a path: the step that a walker wants, and when it needs a new path."""

import math

from fieldcraft.core.geometry import clamp_length, length, project, unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.agents.collision import FITS, Obstacles, find_edges_in_reach, is_clear, slide
from fieldcraft.terrain.agents.walkers import (
    ABSENT,
    DRIVEN,
    IDLE,
    NO_PATH,
    TRAVELLING,
    Scene,
    Walker,
)

# Distances, in diameters.
REACHED = 0.01  # from a waypoint
NEARLY = 0.25  # a goal that has moved less than this needs no new path
_THREAT_MOVED = 2.0
_CORNER_RANGE = 2.0  # from a waypoint, within which a walker that is off its path may skip it
STRAYED = 4.0  # from its path, at which a walker needs a new one

_GOAL_MOVED = 0.1  # share of the remaining way that a goal must move for a new path, if over a diameter
_SLIDES_PAST = 0.5  # share of the radius; a line that clears a corner by this much is still worth following
_REPLAN_EVERY = 0.2  # seconds between paths at least, for a walker that is pushed off its path


@entry_point
def set_goals(
    scene: Scene, obstacles: Obstacles, now: float, rows: Ints, goals: Floats, threats: Floats
) -> None:
    """Give walkers goals and threats, either of which may be NaN. A path is kept while it is still good."""
    for given in range(len(rows)):
        me, x, y = scene.walkers[rows[given]], goals[given, 0], goals[given, 1]
        if me.state == ABSENT:
            continue
        has_moved = x != me.goal_x or y != me.goal_y
        me.goal_x, me.goal_y = x, y
        me.threat_x, me.threat_y = threats[given, 0], threats[given, 1]
        if has_moved:
            me.goal_age = 0.0
            me.has_arrived = False
            me.group_radius = math.inf
        if math.isnan(x):
            me.state = IDLE
            me.needs_path = False
        elif me.state in (IDLE, DRIVEN):
            _set_out(me, now)
        elif has_moved:
            _move_goal(scene, obstacles, now, rows[given])
        if me.state == TRAVELLING:
            moved = length(me.threat_x - me.planned_threat_x, me.threat_y - me.planned_threat_y)
            came_or_went = math.isnan(me.threat_x) != math.isnan(me.planned_threat_x)
            me.needs_path |= came_or_went or moved > _THREAT_MOVED * scene.diameter


@kernel
def _set_out(me: Walker, now: float) -> None:
    """Start a journey. A walker that is already on one keeps its place in the queue for right of way."""
    if me.state != TRAVELLING:
        me.waiting_since = now
        me.stalled = 0.0
    me.state = TRAVELLING
    me.needs_path = True


@kernel
def _move_goal(scene: Scene, obstacles: Obstacles, now: float, row: int) -> None:
    """Move the end of the path to a goal that has shifted a little, or else ask for a new path."""
    me, path = scene.walkers[row], scene.paths[row]
    moved = length(me.goal_x - me.planned_goal_x, me.goal_y - me.planned_goal_y)
    if me.needs_path or moved > max(scene.diameter, _GOAL_MOVED * me.remaining):
        _set_out(me, now)
    elif me.state == NO_PATH:
        if moved > NEARLY * scene.diameter:
            _set_out(me, now)
    else:
        last = me.last_waypoint
        x, y = (me.x, me.y) if me.waypoint == last else (path[last - 1, 0], path[last - 1, 1])
        if is_clear(obstacles, x, y, me.goal_x, me.goal_y, FITS):
            path[last, 0], path[last, 1] = me.path_goal_x, me.path_goal_y = me.goal_x, me.goal_y
        if me.state != TRAVELLING:
            me.state = TRAVELLING
            me.waiting_since = now
            me.is_off_path = True


@entry_point
def take_path(scene: Scene, row: int, points: Floats) -> None:
    """Start a walker on a new path. No `points` means that there is none."""
    me, path = scene.walkers[row], scene.paths[row]
    me.needs_path = False
    me.planned_goal_x, me.planned_goal_y = me.path_goal_x, me.path_goal_y = me.goal_x, me.goal_y
    me.planned_threat_x, me.planned_threat_y = me.threat_x, me.threat_y
    me.path_age = me.remaining = 0.0
    if len(points) == 0:
        me.state = NO_PATH
        return
    if me.state == NO_PATH:
        me.state = TRAVELLING
    # The path's own start has been moved if the walker touches a wall or a door. It may then be skipped.
    me.is_off_path = points[0, 0] != me.x or points[0, 1] != me.y
    me.waypoint, me.last_waypoint = 1, len(points)
    path[0, 0], path[0, 1] = me.x, me.y
    for point in range(len(points), 0, -1):
        x, y = points[point - 1, 0], points[point - 1, 1]
        if point < len(points):
            me.remaining += length(path[point + 1, 0] - x, path[point + 1, 1] - y)
        path[point, 0], path[point, 1], path[point, 2] = x, y, me.remaining


@entry_point
def move_bodies(
    scene: Scene, obstacles: Obstacles, now: float, rows: Ints, places: Floats, has_jumped: Bools
) -> None:
    """Put walkers at `places`, nudged out of walls. Those that could not have walked there `has_jumped`."""
    for given in range(len(rows)):
        me, x, y = scene.walkers[rows[given]], places[given, 0], places[given, 1]
        distance = length(x - me.x, y - me.y)
        is_near = distance <= STRAYED * scene.diameter
        has_jumped[given] = not (is_near and is_clear(obstacles, me.x, me.y, x, y, _SLIDES_PAST))
        if not has_jumped[given]:
            dx, dy = slide(obstacles, find_edges_in_reach(obstacles, x, y), x, y, 0.0, 0.0)
            x, y = x + dx, y + dy
            has_jumped[given] = not is_clear(obstacles, x, y, x, y, FITS)
        me.x, me.y = x, y
        me.is_off_path |= distance > 0
        if me.state == ABSENT:
            me.state = IDLE
        elif me.state not in (IDLE, DRIVEN) and not distance <= scene.diameter:
            _set_out(me, now)


@kernel
def follow_path(scene: Scene, obstacles: Obstacles, row: int, dt: float) -> None:
    """Set the step that a walker wants: straight to its next waypoint."""
    me, path = scene.walkers[row], scene.paths[row]
    while me.waypoint < me.last_waypoint and _has_passed_waypoint(scene, obstacles, row):
        me.waypoint += 1
        me.is_off_path = False
    x, y = path[me.waypoint, 0], path[me.waypoint, 1]
    distance, step = length(x - me.x, y - me.y), me.speed * dt
    me.remaining = distance + path[me.waypoint, 2]
    if me.is_off_path and me.path_age >= _REPLAN_EVERY:
        before = path[me.waypoint - 1]
        strayed = math.sqrt(project(me.x, me.y, before[0], before[1], x, y)[1])
        share = min(STRAYED * scene.diameter / distance, 1.0) if distance > 0 else 1.0  # to look along
        is_open = is_clear(
            obstacles, me.x, me.y, me.x + (x - me.x) * share, me.y + (y - me.y) * share, _SLIDES_PAST
        )
        me.needs_path |= strayed > STRAYED * scene.diameter or not is_open
    while distance < step and me.waypoint < me.last_waypoint:  # carry the rest of the step round the bend
        step -= distance
        me.waypoint += 1
        dx, dy = path[me.waypoint, 0] - x, path[me.waypoint, 1] - y
        distance = length(dx, dy)
        dx, dy = clamp_length(dx, dy, step)
        x, y = x + dx, y + dy
    me.ahead_x, me.ahead_y = unit(x - me.x, y - me.y)
    me.want_x, me.want_y = clamp_length(x - me.x, y - me.y, me.speed * dt) if me.speed > 0 else (0.0, 0.0)


@kernel
def _has_passed_waypoint(scene: Scene, obstacles: Obstacles, row: int) -> bool:
    """A walker that others have pushed aside need not touch a waypoint, if its way to the next is clear."""
    me = scene.walkers[row]
    point, following = scene.paths[row, me.waypoint], scene.paths[row, me.waypoint + 1]
    distance = length(point[0] - me.x, point[1] - me.y)
    if distance <= REACHED * scene.diameter:
        return True
    is_near = me.is_off_path and distance <= _CORNER_RANGE * scene.diameter
    return is_near and is_clear(obstacles, me.x, me.y, following[0], following[1], (1 + _SLIDES_PAST) / 2)
