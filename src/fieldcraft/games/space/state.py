"""The tables that a match is made of. Lengths are in metres, velocities per second and times in ticks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.vm.format import AgentPool, Bytecode, Mailbox
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.games.kit.commands import Command
from fieldcraft.games.kit.events import EventRow
from fieldcraft.games.kit.state import TICKS_PER_SECOND, Progress
from fieldcraft.games.space.grid import Grid
from fieldcraft.net.game_interface import GameInterface

TICK = 1 / TICKS_PER_SECOND  # seconds
NOTHING = -1

SHIP_RADIUS = 15.0
LARGEST_ROCK = 130.0  # radius
CEILING = 400.0  # how far ships may fly above and below the belt's plane
AURA = 150.0  # how near a ship must be to a generator or a point
VIEW_SIZE = 64  # ships

TIME_UP, CONQUEST, LAST_STANDING = range(1, 4)  # endings
BY_KILLS, BY_POINTS, BY_KNOCKOUT = range(3)  # victories
AT_CENTRE, AT_BASE, AT_POINT = range(3)  # respawns
ENEMY_FIRE, FRIENDLY_FIRE, COLLISION, ASTEROID = range(4)  # causes of death; the first has precedence
FREE, OURS, THEIRS = range(3)  # what a ship believes of a point
SPAWN, LEAVE, SHOT, HIT, DEATH, CAPTURE, CHAT = range(7)  # kinds of event


class Ship:
    # The body.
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
    ready_at: int  # of the weapon

    # Who it is.
    index: int  # in the table; each team's ships are together, and so are each squad's
    team: int
    squad: int  # in its team
    first_mate: int  # its squad is first_mate to end_mate - 1
    end_mate: int
    key: int  # with `draws`, its own random numbers
    draws: int

    # Life and death.
    alive: bool
    life: int  # counts its spawns
    spawn_at: int
    safe_until: int
    shot_until: int
    wounds: float  # this tick's
    cause: int  # of the death that they would bring
    culprit: int
    suspects: int  # how many blows have that cause

    # The controls, which are the same for bots and people.
    controller: int  # the kind, as in kit/commands.py
    accelerate: float
    boost: bool
    slide: float
    steer_right: float
    steer_up: float
    fire: bool
    lock: int  # the ship that it is locked on, which then takes the steering

    # What it knows.
    seen: int  # ships in its view
    focus: float  # how far it looks: its vision, or less in a crowd
    threat: int  # an asteroid
    probe_at: int
    survey_at: int
    generator: int  # the nearest
    enemy_point: int
    free_point: int
    own_point: int
    random_x: float
    random_y: float
    random_z: float
    redraw_at: int

    # Its route round the asteroids.
    has_detour: bool
    detour_x: float
    detour_y: float
    detour_z: float
    replan_at: int
    planned_for: int  # the serial of an order


class Blip:
    """What can be seen of a ship."""

    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    health: float  # the share of its shield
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
    fuel: float  # how many more ticks it flies
    shooter: int


class Rock:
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
    is_contested: bool  # and so is one of another team
    claimant: int  # the team that is taking it
    claim: int  # ticks


class Team:
    first: int  # its ships are first to end - 1
    end: int
    program: int
    reads_sights: bool  # its brain uses the senses that take a loop of their own
    reads_others: bool
    is_out: bool
    x: float  # its base
    y: float
    z: float

    kills: int
    deaths: int
    points: int
    captures: int
    point_ticks: int
    shots: int
    hits: int  # on enemies
    messages: int
    ship_ticks: int  # of living ships
    sightings: int  # summed over those

    steps: int  # of its brains
    timed_steps: int
    timed_nanoseconds: int


class Sample:
    """One team at one moment."""

    tick: int
    kills: int
    deaths: int
    points: int


class SpaceProgress(Progress):
    turn: int  # the blip of the ship that is to decide next
    bullets: int  # how many rows of each table are in use
    samples: int
    letters: int  # written so far; each takes the next row, round and round
    delivered: int


class Rules:
    """The settings, in the units that kernels use. An angle is kept as its tangent."""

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


class Letter:
    """A message on its way. What it says is in the same row of `Post.texts`."""

    serial: int
    kind: int  # programs share a kind if they declare the same name and fields
    sender: int
    audience: int
    addressee: int


class Waypoint:
    """Scratch for A*."""

    x: float
    y: float
    z: float
    cost: float
    estimate: float  # of the whole route, while it is open, and otherwise infinite
    first: int  # the first waypoint on the way to it


class Field(NamedTuple):
    """What never moves. Every ship has this chart, less who holds the points."""

    rocks: Table[Rock]
    rock_grid: Grid
    points: Table[Landmark]
    point_grid: Grid
    generators: Table[Landmark]
    generator_grid: Grid


class Radar(NamedTuple):
    """The living ships as the tick began. It is the truth, so only the referee may read it freely."""

    blips: Table[Blip]
    grid: Grid
    picks: Ints  # scratch


class Post(NamedTuple):
    letters: Table[Letter]
    texts: Floats
    kinds: Ints  # of each of the brains' mailboxes
    slots: Table[
        Table[Mailbox]
    ]  # [program, kind]: how to deliver a text; of no extent if it is not understood


class Ledger(NamedTuple):
    """What is kept of a match."""

    progress: Table[SpaceProgress]  # one row
    teams: Table[Team]
    losses: Ints  # [team, cause]
    samples: Table[Table[Sample]]  # [sample, team]
    events: Table[EventRow]


class World(NamedTuple):
    rules: Table[Rules]  # one row
    ships: Table[Ship]
    bullets: Table[Bullet]
    field: Field
    radar: Radar
    ledger: Ledger
    in_view: Table[Blip]  # of the ship that is deciding
    beliefs: NDArray[np.int8]  # [ship, point]
    waypoints: Table[Waypoint]
    post: Post
    interface: GameInterface
    bytecode: Bytecode
    pool: AgentPool  # a row for each ship
    commands: Table[Table[Command]]  # [ship, channel]
    fired: Ints  # [team, counter], since teams may share a program
