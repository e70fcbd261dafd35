"""The tables of a match. Lengths are in metres, velocities in m/s, and times in ticks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.vm.format import AgentPool, Bytecode, Mailbox
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.games.kit.commands import Command
from fieldcraft.games.kit.events import EventRow, log_event
from fieldcraft.games.kit.state import TICKS_PER_SECOND, Progress
from fieldcraft.games.space.sim.grid import Grid
from fieldcraft.games.space.sim.vectors import Vector
from fieldcraft.net.game_interface import GameInterface

TICK = 1 / TICKS_PER_SECOND  # seconds
NOTHING = -1  # in place of the index of an asteroid, a landmark or a row of the view

SHIP_RADIUS = 15.0
LARGEST_ASTEROID = 130.0  # radius
CEILING = 400.0  # how far ships may fly above and below the belt's plane
LANDMARK_RANGE = 150.0  # how near a ship must be to a generator or a point
VIEW_SIZE = 64  # the most ships that one ship can see

TIME_UP, CONQUEST, LAST_STANDING = range(1, 4)  # endings
BY_KILLS, BY_POINTS, BY_KNOCKOUT = range(3)  # victories
AT_CENTRE, AT_BASE, AT_POINT = range(3)  # respawns
ENEMY_FIRE, FRIENDLY_FIRE, COLLISION, ASTEROID = range(4)  # causes of death; the first has precedence
REFEREE, SERVER, SHOOTER, TARGET = range(4)  # who decides hits
UNOWNED, OWN_TEAM, ENEMY_TEAM = range(3)  # who a ship believes holds a point
SPAWN, LEAVE, SHOT, HIT, DEATH, CAPTURE, CHAT = range(7)  # kinds of event

CAUSE_NAMES = ("enemy_fire", "friendly_fire", "collision", "asteroid")
AUDIENCE_NAMES = ("squad", "team", "area", "one")


class Ship:
    # The body.
    """One ship, through all of its lives. Kernels call the ship that they are updating `me`."""

    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    step_x: float  # this tick's movement
    step_y: float
    step_z: float
    east: float  # with `north`, the unit vector of its compass heading
    north: float
    level: float  # with `climb`, the cosine and sine of its pitch
    climb: float
    shield: float
    full_shield: float
    energy: float
    full_energy: float
    speed: float  # at full thrust, without boost
    ready_at: int  # the tick at which its weapon has reloaded

    # Identity.
    index: int  # in the table; each team's ships are together, and so are each squad's
    team: int
    squad: int  # in its team
    squad_start: int  # its squad is the ships squad_start to squad_end - 1
    squad_end: int
    key: int  # with `draws`, its own random numbers
    draws: int

    # Life and death.
    alive: bool
    life: int  # counts its spawns
    spawn_at: int
    safe_until: int  # it is invulnerable before this tick
    shot_until: int  # it counts as under fire before this tick
    pending_damage: float  # taken in this tick, and not yet applied
    cause: int  # the highest-ranking cause of that damage
    attacker: int  # the ship that gets the credit for it, or NOBODY
    attacker_count: int  # how many of this tick's hits have that cause
    last_attacker: int  # the enemy whose bullet last hit it
    credit_until: int  # that enemy gets the kill if it dies of another cause before this tick

    # The controls, which are the same for bots and people.
    controller: int  # the kind, as in kit/commands.py
    accelerate: float
    boost: bool
    slide: float
    steer_right: float
    steer_up: float
    fire: bool
    lock: int  # the ship that it is locked on, or NOBODY; a lock overrides the steering

    # Perception.
    seen: int  # how many ships are in its view
    view_radius: float  # how far it looks: its vision, or less in a crowd
    obstacle: int  # the asteroid that its probe found ahead, or NOTHING
    probe_at: int
    scan_at: int  # when it next looks for the nearest landmarks
    generator: int  # this and the next three index the nearest such landmark, or are NOTHING
    enemy_point: int
    free_point: int
    own_point: int
    random_x: float  # the sense randomPoint
    random_y: float
    random_z: float
    redraw_at: int

    # Its route round the asteroids.
    has_detour: bool
    detour_x: float
    detour_y: float
    detour_z: float
    replan_at: int
    planned_for: int  # the serial of the order that the route is for


class ShipSnapshot:
    """What others can see of a ship."""

    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    health: float  # its shield, as a share of a full one
    ship: int
    life: int
    team: int


class Bullet:
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    ticks_left: float  # how many more ticks it flies
    shooter: int
    shot: int  # the serial number of its `Shot`, unless a referee decides hits


class Shot:
    """What the peers make of one bullet, if no referee decides hits."""

    x: float  # this and the next six are the bullet in its shooter's view
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    ticks_left: float
    serial: int
    shooter: int
    fired_at: int
    seen_victim: int  # the ship that it hit in its shooter's view, or NOBODY
    seen_life: int  # that ship's life, and the tick of that hit
    seen_at: int
    view_lag: int  # milliseconds by which the shooter's view of that ship was behind
    true_victim: int  # this and the next two are the same for the ships' true positions
    true_life: int
    true_at: int
    trip_to_server: int  # milliseconds, or negative until the shot has arrived there
    hearers: int  # the entries in use in its row of `Disputes.hearers`
    is_judged: bool
    damaged_at: int  # or negative if it has done no damage


class ShotTotals:
    """Counts of the shots whose time for a verdict is over."""

    shots: int
    claimed: int  # hit a ship in the shooter's view, or in truth
    agreed: int  # hit the same ship in both
    seen: int  # hit a ship in the shooter's view
    rejected: int  # of those, did no damage to that ship
    damaging: int
    phantom: int  # of those, damaged a ship that they truly missed
    delay: int  # milliseconds from the hit to the damage, summed over the damaging shots


class Asteroid:
    x: float
    y: float
    z: float
    radius: float


class Landmark:
    """A shield generator, or an upgrade point."""

    x: float
    y: float
    z: float
    owner: int  # a team
    visitor: int  # a ship that is at it in this tick
    is_contested: bool  # ships of two teams are at it in this tick
    claimant: int  # the team that is taking it
    claim: int  # the ticks that the claimant has gained


class Team:
    first: int  # its ships are first to end - 1
    end: int
    program: int
    reads_sights: bool  # its bot uses one of senses.SIGHT_WORDS
    reads_others: bool  # its bot uses one of senses.OTHER_WORDS
    is_out: bool  # it has been knocked out
    x: float  # its base
    y: float
    z: float

    kills: int
    deaths: int
    spawns: int
    points: int
    captures: int
    point_ticks: int  # points held, summed over the ticks
    shots: int
    hits: int  # on enemies
    messages: int
    ship_ticks: int  # living ships, summed over the ticks
    sightings: int  # ships in view, summed over its ships and the ticks

    steps: int  # how often its controllers have run
    timed_steps: int
    timed_nanoseconds: int


class Sample:
    """One team's totals at one moment, for the result's time series."""

    tick: int
    kills: int
    deaths: int
    points: int


class SpaceProgress(Progress):
    turn: int  # the snapshot of the ship that is to decide next
    bullets: int  # with `samples`, the rows in use in the table of that name
    samples: int
    messages: int  # sent so far; the next takes this row of the ring buffer, modulo its length
    delivered: int  # how many of them have been delivered, if there is no network
    shots: int  # opened so far; the next takes this row of `Disputes.shots`, modulo its length
    closed_shots: int  # how many of them have been counted in `Disputes.totals`


class Rules:
    """The settings, in the units that kernels use. An angle is stored as its tangent."""

    time_limit: int
    sample_period: int
    victory: int
    respawn: int
    respawn_delay: int
    invulnerability: int
    spawn_radius: float  # round the centre
    base_radius: float
    chat: bool
    is_networked: bool
    radius: float
    vision: float
    capture_time: int
    upgrade: float  # what each point is worth, where 1 is the thesis's
    repair: float  # per tick, like the next two
    recharge: float
    acceleration: float
    speed: float
    boost: float
    top_speed: float  # with boost and every upgrade
    half_turn: float  # half of the most that a ship turns in a tick
    crash_damage: float  # per m/s
    weapon_range: float
    bullet_speed: float
    spread: float
    reload: int
    damage: float
    shot_energy: float
    kill_credit: int
    hit_authority: int
    dead_reckoning: bool
    views_lag: bool  # a peer takes each update for the past, not for a prediction of the present
    max_rewind: int  # milliseconds
    shot_lifetime: int  # after which a shot gets no verdict
    warm_up: int  # of the network's metrics


class ChatMessage:
    """The envelope of a message. Its values are in the same row of `ChatBuffer.payloads`."""

    serial: int
    kind: int  # programs share a kind if they declare the same name and fields
    sender: int
    audience: int
    addressee: int


class Waypoint:
    """A vertex of the graph that A* searches."""

    x: float
    y: float
    z: float
    cost: float  # the length of the best known route to it
    estimate: float  # the whole route's estimated length while the vertex is open, else infinite
    first: int  # the first waypoint on the way to it


class Belt(NamedTuple):
    """The objects that never move. Every ship knows where they are, but not who holds the points."""

    asteroids: Table[Asteroid]
    asteroid_grid: Grid
    points: Table[Landmark]
    point_grid: Grid
    generators: Table[Landmark]
    generator_grid: Grid


class Broadphase(NamedTuple):
    """The living ships as the tick began, sorted by grid cell. It is the truth, so no bot reads it."""

    snapshots: Table[ShipSnapshot]
    grid: Grid
    picks: Ints  # scratch space for building a view


class ChatBuffer(NamedTuple):
    """A ring buffer of the messages that have been sent."""

    messages: Table[ChatMessage]
    payloads: Floats
    kinds: Ints  # the message kind of each mailbox of the bytecode
    inboxes: Table[Table[Mailbox]]  # [program, kind]; its extent is 0 if the program lacks that kind


class Disputes(NamedTuple):
    """The shots that may still get a verdict. The tables are empty if a referee decides hits."""

    shots: Table[Shot]  # a ring buffer
    hearers: NDArray[np.int32]  # [shot, i]: the ships that it has reached, if the target decides
    totals: Table[ShotTotals]  # of the shots fired during the warm-up, and of those after it


class MatchStatus(NamedTuple):
    """How the match stands: its progress, the teams' totals and the event log."""

    progress: Table[SpaceProgress]  # one row
    teams: Table[Team]
    deaths_by_cause: Ints  # [team, cause]
    samples: Table[Table[Sample]]  # [sample, team]
    events: Table[EventRow]


class World(NamedTuple):
    """Everything that the engine reads and writes in one match."""

    rules: Table[Rules]  # one row
    ships: Table[Ship]
    bullets: Table[Bullet]
    disputes: Disputes
    belt: Belt
    broadphase: Broadphase
    status: MatchStatus
    in_view: Table[ShipSnapshot]  # the view of the ship that is deciding
    known_owners: NDArray[np.int8]  # [ship, point]: UNOWNED, OWN_TEAM or ENEMY_TEAM, as last seen
    waypoints: Table[Waypoint]
    chat: ChatBuffer
    interface: GameInterface
    bytecode: Bytecode
    pool: AgentPool  # a row for each ship
    commands: Table[Table[Command]]  # [ship, channel]
    fired: Ints  # [team, counter], since teams may share a program


@kernel
def heading_of(me: Ship) -> Vector:
    """The unit vector along a ship's nose."""
    return me.east * me.level, me.north * me.level, me.climb


@kernel
def starboard_of(me: Ship) -> Vector:
    """The level unit vector to a ship's right."""
    return me.north, -me.east, 0.0


@kernel
def step_of(me: Ship) -> Vector:
    return me.step_x, me.step_y, me.step_z


@kernel
def add_event(status: MatchStatus, kind: int, ship: int, other: int, detail: int) -> None:
    """Write an event to the match's log. `other` is a ship, or NOBODY."""
    log_event(status.events, status.progress[0], kind, ship, other, detail)
