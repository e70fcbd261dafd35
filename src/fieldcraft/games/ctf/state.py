"""The tables that a match is made of. Lengths are in grid cells and times in ticks."""

from typing import NamedTuple

from fieldcraft.brains.vm.format import AgentPool, Bytecode
from fieldcraft.core.tables import Bools, Float32, Int8, Ints, Table
from fieldcraft.games.kit.commands import Command
from fieldcraft.games.kit.events import EventRow
from fieldcraft.games.kit.state import Progress
from fieldcraft.terrain.nav_grid import WallDistances
from fieldcraft.terrain.paths.flow_field import Heading
from fieldcraft.terrain.paths.route_table import RouteTable

NOWHERE = -1
FLAG_HOME = 2  # landmarks 0 and 1 are the teams' bases
FIRST_LANE = 3  # and the rest are the flag's home again, by other ways
POSTS_NEARBY = 8

CAPTURED, WIPEOUT, TIME_UP = range(1, 4)  # endings
SHOT, HIT, DEATH, DROP, PICKUP, CAPTURE = range(6)  # kinds of event
NO_FLOCKING, BOIDS, PARTICLES = range(3)


class Fighter:
    # The body.
    x: float
    y: float
    step_x: float  # the last tick's movement
    step_y: float
    face_x: float  # a unit vector
    face_y: float
    health: float
    alive: bool
    team: int
    index: int  # in the table; each team's bots are together
    key: int  # with `draws`, its own random numbers
    draws: int
    handedness: float  # 1 or -1: which way it scans and sidesteps

    # What it knows.
    cell: int
    pace: float  # the share of its speed that the ground allows
    terrain_class: int
    nearest_enemy: int  # in view
    nearest_distance: float
    enemies_in_view: int
    in_view: int  # a checksum of who they are, to notice changes
    was_in_view: int
    sees_quarry: bool
    sees_carrier: bool
    is_seen: bool
    alert_until: int  # an enemy's shot was seen or heard
    was_alert: bool
    hurt_until: int
    threat_x: float  # where the last shot came from
    threat_y: float
    triggered: bool  # one of Morris's triggers has fired
    prompted: bool  # one of ours has

    # Its plan.
    controller: int  # the kind, as in kit/commands.py
    rule: int  # what gave the order: an action node of a bot file, or the number of a controller's order
    behaviour: int
    target: int
    quarry: int  # the target, if that is a bot
    goal_x: float
    goal_y: float
    landmark: int  # the target, if that is one
    post: int  # the cell of the target, if that is one
    arrived: bool
    random_x: float
    random_y: float
    random_enemy: int
    random_ally: int
    nearest_ally: int

    # What it means to do this tick.
    foe: int  # whom to shoot
    way_x: float  # a unit vector, or zero to stand still
    way_y: float
    stride: float  # how far it can walk
    want_x: float  # its step, before other bodies and walls have their say
    want_y: float
    look_x: float
    look_y: float

    # Finding the way.
    approaching: bool  # it has left the route table for the point `aim`
    aim_x: float
    aim_y: float
    reaim_at: int
    signpost_cell: int  # where it last read the route table, for which hub, and what it read
    signpost_hub: int
    signpost_x: int
    signpost_y: int

    # Other bodies.
    flockmates: int
    sway_x: float  # in strides
    sway_y: float
    headway: float  # the share of its step that they leave it
    jostled: bool
    stalled: int

    # The weapon.
    ready_at: int
    flash_until: int  # it can be seen to have shot
    masked: bool  # an ally is in the line of fire
    wounds: float  # this tick's


class Team:
    ranked_until: int
    is_aware: bool  # of terrain
    first: int  # its bots are first to end - 1
    end: int
    alive: int
    shots: int
    hits: int
    knows_flag: bool
    base_x: float
    base_y: float
    flips_x: bool  # it reads the route table through the symmetry that swaps the bases
    flips_y: bool


class CtfProgress(Progress):
    bot_ticks: int
    flag_x: float
    flag_y: float
    flag_moved: bool
    carrier: int
    upheaval: bool  # a bot has died or the flag has changed hands: everyone looks round and thinks again
    neighbours: int  # how many rows of that table are in use


class Neighbours:
    """Two bots that are near each other."""

    one: int
    other: int
    distance: float  # this and the direction are measured only when they are needed
    toward_x: float  # the direction from one to the other
    toward_y: float


class Rules:
    """The settings, in the units that kernels use. An angle is kept as its cosine and sine."""

    time_limit: int
    flag_known: bool
    all_triggers: bool
    flocking: int
    diameter: float
    wall_margin: float  # how far a bot's centre stays from a cell that it cannot stand in
    speed: float
    backward_speed: float
    carrier_speed: float
    sneak_speed: float
    turn_cos: float
    turn_sin: float
    sight: float
    view_cos: float
    sneak_visibility: float
    hearing: float
    weapon_range: float
    reload: int
    damage: float
    accuracy: float
    range_penalty: float
    moving_penalty: float
    dodging_penalty: float
    weak_below: float
    flag_x: float
    flag_y: float


class Ground:
    """One cell, as a bot feels it with every step. Only `pace` enters the rules of the game."""

    pace: Float32
    terrain_class: Int8  # changes with the class of width or of curvature


class Survey:
    """One cell, as a brain senses it. Lengths are in bot diameters."""

    width: Float32
    curvature: Float32
    clearance: Float32
    exposure: Float32
    traffic: Float32
    width_class: Int8
    curvature_class: Int8
    at_chokepoint: bool
    in_dead_end: bool


class Post:
    """A chokepoint, cover or an ambush spot."""

    cell: int
    x: float
    y: float
    walk: float  # about the least from near the hub that lists it; infinite if there are no more


class Board(NamedTuple):
    """The level, baked. Cells are numbered row by row."""

    sight: WallDistances  # open where there is no wall
    legroom: WallDistances  # open where a bot's centre can be
    ground: Table[Ground]
    survey: Table[Survey]
    headings: Table[Heading]  # [landmark, cell]
    routes: RouteTable
    posts: Table[Post]  # [kind, hub, i]: those nearest to each hub, in order
    floor: Ints  # the cells that bots can reach
    spawns: Ints  # [team, i]: cells near its base


class World(NamedTuple):
    bots: Table[Fighter]
    teams: Table[Team]
    progress: Table[CtfProgress]  # one row
    rules: Table[Rules]  # one row
    neighbours: Table[Neighbours]
    contacts: Ints  # scratch: the neighbours that could meet in this tick
    by_x: Ints  # the bots, from left to right
    needs: Bools  # [team, word]: whether that team's brain uses each of the costly words
    bytecode: Bytecode  # a program for each team
    pool: AgentPool  # a row for each bot
    commands: Table[Table[Command]]  # [bot, channel]
    events: Table[EventRow]
    board: Board
