"""The tables that hold a match. Lengths are in grid cells and times in ticks, unless a row says otherwise."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.vm.format import AgentPool, Bytecode
from fieldcraft.core.callback import Callback
from fieldcraft.core.tables import Bools, Float32, Int8, Ints, Table
from fieldcraft.games.ctf.sim.two_flags_state import TwoFlagsTables
from fieldcraft.games.kit.commands import Command
from fieldcraft.games.kit.events import EventRow
from fieldcraft.games.kit.state import Progress
from fieldcraft.terrain.nav_grid import WallDistances
from fieldcraft.terrain.paths.flow_field import Heading
from fieldcraft.terrain.paths.route_table import RouteTable

NOWHERE = -1  # in place of a cell or a landmark
FLAG_HOME = 2  # a landmark is a place with a flow field: 0 and 1 are the bases, and 2 is the flag's start
FIRST_LANE = 3  # the remaining landmarks are each flag's start again, reached by each lane
SPOTS_PER_HUB = 8  # tactical spots of each kind that are listed for each hub of the route table

CAPTURED, WIPEOUT, TIME_UP = range(1, 4)  # endings
SHOT, HIT, DEATH, DROP, PICKUP, CAPTURE, SPAWN = range(7)  # kinds of event
NO_FLOCKING, BOIDS, PARTICLES = range(3)  # the `flocking` setting
OBSERVE, STEER = range(2)  # the phases of `World.tactical_phase`

# Rows of `World.bots`. An unsigned index spares compiled code the test for one that counts from the end.
BotIndex: TypeAlias = Annotated[int, np.uint32]
BotIndices: TypeAlias = NDArray[np.uint32]


class BotState:
    """One bot in a match. Its brain's memory is in `World.pool`."""

    # The body.
    x: float
    y: float
    alive: bool
    team: int
    index: int  # its row in `World.bots`, where each team's bots are adjacent
    step_x: float  # the last tick's movement
    step_y: float
    face_x: float  # a unit vector
    face_y: float
    health: float
    key: int  # with `draws`, the state of the bot's random numbers
    draws: int
    handedness: float  # 1 or -1: which way it scans and sidesteps

    # Perception.
    cell: int  # the cell that it stands in
    pace: float  # the share of its speed that the ground allows
    terrain_class: int
    nearest_enemy: int  # in view, or NOBODY
    nearest_distance: float
    enemies_in_view: int
    view_checksum: int  # of the enemies in view, to detect a change
    last_checksum: int
    sees_target: bool  # `target_bot` is in view
    sees_carrier: bool
    is_seen: bool  # by an enemy
    alert_until: int  # the tick until which it remembers seeing or hearing an enemy's shot
    was_alert: bool
    hurt_until: int  # the tick until which it remembers being hit
    threat_x: float  # where the last shot that hit it came from
    threat_y: float
    triggered: bool  # one of Morris's triggers has fired
    extra_trigger: bool  # one of the triggers that `triggers=all` adds has fired

    # The current order.
    controller: int  # the kind, as in kit/commands.py
    order: int  # the action node of a bot file, or the number of another controller's order
    action: int  # an index of `Vocabulary.actions`, or IDLE
    target: int  # an index of TARGETS, or OWN_TARGET
    target_bot: int  # the target if it is a bot, or NOBODY
    goal_x: float
    goal_y: float
    landmark: int  # the target if it is a landmark, or NOWHERE
    spot: int  # the target's cell if it is a tactical spot, or NOWHERE
    arrived: bool
    is_facing: bool  # the order gives a place to face
    is_hiding: bool  # it follows a hidden path, in the direction (hiding_x, hiding_y)
    random_x: float  # its `randomPoint`
    random_y: float
    random_enemy: int
    random_ally: int
    nearest_ally: int

    # Controls for this tick.
    fire_target: int  # the bot to shoot at, or NOBODY
    move_x: float  # a unit vector, or zero to stand still
    move_y: float
    max_step: float  # how far it can walk forwards
    walks_ready: bool  # it moves with its weapon up, which matters only with two flags
    want_x: float  # its step before collisions
    want_y: float
    look_x: float  # the direction to turn to, or zero to keep its facing
    look_y: float

    # Navigation.
    approaching: bool  # it has left the route table and walks straight to the waypoint
    waypoint_x: float
    waypoint_y: float
    replan_at: int  # the tick at which the waypoint is next chosen
    entry_cell: int  # a cache of the last route entry read: its cell, its hub and its direction
    entry_hub: int
    entry_x: int
    entry_y: int
    hiding_x: float
    hiding_y: float

    # Flocking and collisions.
    flockmates: int
    flock_x: float  # the pull of its flockmates, as a share of a step
    flock_y: float
    step_share: float  # the share of its step that other bots leave it
    is_blocked: bool  # another bot has changed its step in this tick
    blocked_ticks: int

    # The weapon.
    ready_at: int  # the tick at which it has reloaded
    flash_until: int  # the tick until which a bot that sees it knows that it has fired
    ally_in_line: bool  # an ally is in the line of fire
    blocker: int  # the body that its last shot would have met first
    pending_damage: float  # taken in this tick, and not yet subtracted from its health


class Team:
    """One of the two teams."""

    ranked_until: int  # the tick at which its rank keys must be measured again
    is_aware: bool  # its brain may sense terrain
    first: int  # its bots are first to end - 1
    end: int
    alive: int
    shots: int
    hits: int
    taken_spots: int  # its rows of `World.taken_spots` that are in use
    flag: int  # the row of `World.flags` that it may carry
    knows_flag: bool
    base_x: float
    base_y: float
    flips_x: bool  # it reads the route table mirrored, so that the teams of a symmetric level walk alike
    flips_y: bool


class Flag:
    """The neutral flag of the classic mode, or one team's flag in the mode of two flags."""

    x: float
    y: float
    has_moved: bool  # it is away from its home
    carrier: int  # the bot that has it, or NOBODY
    home_x: float
    home_y: float
    home: int  # the landmark at its home
    first_lane: int  # the landmark of the first lane to its home
    returns_at: int  # with two flags, the tick at which it goes home if it is still on the ground


class CtfProgress(Progress):
    """The state of a match that belongs to no bot, team or flag."""

    bot_ticks: int
    force_decisions: bool  # a bot has died or taken the flag, so every bot looks and decides in the next tick
    neighbours: int  # the rows of `World.neighbours` that are in use
    swept: int  # the rows of `World.by_x` that are in use


class Place:
    """Where a bot stands. Searches read these small rows, which stay in the processor's cache."""

    x: float
    y: float


class SweepEntry(Place):
    """A bot and where it stood at the last search for neighbours."""

    bot: BotIndex


class NeighbourPair:
    """Two bots that are near each other."""

    one: BotIndex
    other: BotIndex


class Contact(NeighbourPair):
    """Two bots that could meet in this tick."""

    allowance: float  # how far each may step towards the other; negative if they must separate
    toward_x: float  # the direction from one to the other
    toward_y: float


class TakenSpot:
    """A tactical spot that is the target of some of a team's living bots."""

    cell: int
    bots: int  # how many


class Rules:
    """The settings, in the units that kernels use. An angle is kept as its cosine and sine."""

    time_limit: int
    wave_period: int  # with two flags, the time between the waves in which the dead return
    flag_known: bool
    all_triggers: bool
    thinks_periodically: bool  # every bot thinks whenever it looks, and at no other time
    hides_enemies: bool  # a team knows where an enemy is only while one of its bots sees that enemy
    runners_shoot: bool
    flocking: int
    diameter: float
    wall_margin: float  # how far a bot's centre stays from a cell that it cannot stand in
    speed: float
    backward_speed: float
    carrier_speed: float
    sneak_speed: float
    walk_speed: float  # the speed multiplier for a bot that `walks_ready`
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
    origin_x: float  # where the grid's (0, 0) is in the level
    origin_y: float
    cell_size: float  # in the level's units


class GroundCell:
    """What is read of a cell whenever a bot enters it. Only `pace` affects the rules of the game."""

    pace: Float32
    terrain_class: Int8  # changes with the class of width or of curvature


class TerrainCell:
    """The terrain senses of one cell. Lengths are in bot diameters."""

    width: Float32
    curvature: Float32
    clearance: Float32
    exposure: Float32
    traffic: Float32
    width_class: Int8
    curvature_class: Int8
    at_chokepoint: bool
    in_dead_end: bool


class TacticalSpot:
    """A chokepoint, cover or an ambush spot."""

    cell: int
    x: float
    y: float
    walk: float  # about the shortest walk from the hub that lists it; infinite in an unused row


class LevelTables(NamedTuple):
    """The tables of a baked level, which its matches share. Cells are numbered row by row."""

    walls: WallDistances  # cells to the nearest cell that is not floor, for what a bot can touch
    sight: WallDistances  # cells to the nearest cell that blocks sight and shots
    clearance: WallDistances  # cells to the nearest cell where a bot cannot stand
    ground: Table[GroundCell]
    terrain: Table[TerrainCell]
    headings: Table[Heading]  # [landmark, cell]: the flow fields
    routes: RouteTable
    spots: Table[TacticalSpot]  # [kind, hub, i]: the spots nearest to each hub, nearest first
    floor: Ints  # the cells that bots can reach
    spawns: Ints  # [team, i]: cells near the team's base


class BotGrid(NamedTuple):
    """Where the living bots are. grid.py numbers them by their places in `World.living`."""

    before: Ints  # [axis, strip, word]: a bit for each bot in an earlier column (axis 0) or row (axis 1)
    places: Table[Place]
    found: BotIndices  # scratch: the result of the last search
    scale: float  # columns or rows to a cell of the level


class World(NamedTuple):
    """All the tables of one match."""

    bots: Table[BotState]
    teams: Table[Team]
    flags: Table[Flag]  # with two flags, each team's own
    progress: Table[CtfProgress]  # one row
    rules: Table[Rules]  # one row
    neighbours: Table[NeighbourPair]
    contacts: Table[Contact]  # scratch
    by_x: Table[SweepEntry]  # from left to right
    living: BotIndices  # the living bots come first, in order
    grid: BotGrid
    taken_spots: Table[TakenSpot]  # [team, i]
    needs: Bools  # [team, word]: whether the team's brain uses each of `senses.COSTLY_WORDS`
    bytecode: Bytecode  # a program for each team
    pool: AgentPool  # a row for each bot
    commands: Table[Table[Command]]  # [bot, channel]
    events: Table[EventRow]
    level: LevelTables
    two_flags: TwoFlagsTables
    tactical_phase: Callback  # `tactical.run_phase`, which is bound only if a bot is tactical
