"""The tables in which `Steering` keeps its agents, which its kernels call walkers."""

from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.terrain.agents.spatial_hash import SpatialHash, new_spatial_hash

# What a walker is doing. A walker with a higher number has right of way.
ABSENT = 0  # it has no body
IDLE = 1  # it has no goal
NO_PATH = 2  # it cannot reach its goal
ARRIVED = 3
RETURNING = 4  # it had arrived, was pushed away, and is walking back
TRAVELLING = 5
DRIVEN = 6  # the user sets its velocity

LOOK_AHEAD = 3.0  # diameters within which a walker steers round other bodies
ROUNDING = 1e-9  # diameters; a smaller distance counts as none
RETURNS = 3  # tries after being pushed; limited, so that two walkers cannot displace each other for ever
_MAX_CONTACTS = 16  # bodies that do not overlap need 12


class Walker:
    """One agent. The fields from `face_x` to `is_blocked` are those of a `Body`."""

    state: int
    x: float
    y: float
    speed: float  # of the present order, in level units a second
    usual_speed: float  # for orders that name no speed, and for giving way
    drive_x: float  # the velocity of a driven walker
    drive_y: float
    drift_x: float  # the velocity, averaged over a moment, from which others predict where it will be
    drift_y: float
    facing_x: float  # the place to face, or NaN to face the way ahead
    facing_y: float

    goal_x: float
    goal_y: float
    goal_age: float  # seconds since the goal last moved
    threat_x: float  # NaN if there is none
    threat_y: float
    needs_path: bool
    planned_goal_x: float  # the goal and the threat when the path was found
    planned_goal_y: float
    planned_threat_x: float
    planned_threat_y: float
    path_goal_x: float  # the goal to which the end of the path was last moved
    path_goal_y: float
    path_age: float  # seconds
    waypoint: int  # the index of the point of the path that it is walking to
    last_waypoint: int
    remaining: float  # the distance left along the path
    ahead_x: float  # the direction of the waypoint
    ahead_y: float
    is_off_path: bool  # whether it has left the straight line to the waypoint
    group_radius: float  # from the goal, within which it may stop beside others; infinite until it meets them
    has_arrived: bool  # whether it has reached this goal before
    rest_x: float  # where it then stopped
    rest_y: float
    returns: int  # how many more times it will try to walk back to its goal
    holds_goal: bool  # whether it arrived on the goal itself, rather than beside others

    waiting_since: float  # the time at which it joined the queue for right of way
    stalled: float  # seconds of progress that it has lost although it had right of way
    undisturbed: float  # seconds since it last gave way
    cornered: float  # seconds for which one body has pinned it against walls
    escape_left: float  # the distance for which it has right of way, to get out of a corner
    escape_x: float  # the direction out of that corner
    escape_y: float
    contacts: int  # how many bodies it could touch in this step
    is_overlapping: bool  # whether the user or a door has put it inside another body
    is_queued: bool  # whether it has its place in this step's order
    is_decided: bool  # whether it has chosen its step
    is_pushed: bool  # whether it inherited that place from a walker that it is in the way of
    gives_way: bool  # whether it changed its step for a walker with right of way

    face_x: float
    face_y: float
    look_x: float
    look_y: float
    want_x: float
    want_y: float
    step_x: float
    step_y: float
    step_share: float
    handedness: float
    is_blocked: bool


class Scene(NamedTuple):
    """All the walkers, with their paths and the scratch arrays of a step."""

    walkers: Table[Walker]
    paths: Floats  # [walker, waypoint]: x, y, and the distance from there to the end
    contacts: Ints  # [walker]: the walkers that it could touch in this step
    queue: Ints  # the walkers, in the order in which they chose their steps
    grid: SpatialHash
    diameter: float


def new_scene(walkers: Table[Walker], paths: Floats, diameter: float) -> Scene:
    count = len(walkers)
    contacts, queue = np.zeros((count, _MAX_CONTACTS), np.int64), np.zeros(count, np.int64)
    return Scene(walkers, paths, contacts, queue, new_spatial_hash(count, LOOK_AHEAD * diameter), diameter)


@kernel
def has_path(me: Walker) -> bool:
    return me.state in (TRAVELLING, RETURNING)


@kernel
def shares_goal(me: Walker, other: Walker, diameter: float) -> bool:
    """Whether `other` has already arrived at the goal that `me` is walking to."""
    dx, dy = other.goal_x - me.goal_x, other.goal_y - me.goal_y
    return other.state == ARRIVED and has_path(me) and dx * dx + dy * dy < diameter * diameter
