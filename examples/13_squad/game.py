"""The rules of the game: one player against four soldiers. Lengths are in tiles, and times in seconds.

Fieldcraft supplies sight, hearing, paths and collisions, and squad.bot makes every decision. This file tells
each soldier's brain what it senses, and carries out its orders.
"""

import math
from collections import deque
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import fieldcraft as fc

HERE = Path(__file__).parent
VOCABULARY = fc.Vocabulary.load(HERE / "squad.toml")

DT = 1 / 60
PLAYER = 4  # the player's row of the bodies; the soldiers have the rows before it
RADIUS = 0.35
RUN_SPEED, SNEAK_SPEED, BULLET_SPEED = 4.0, 2.0, 24.0
SIGHT = 12.0
FIELD_OF_VIEW = 110.0  # degrees
NOTICE_TIME = 0.6  # at the limit of sight
NOISE_MEMORY = 0.2  # a noise is a sense for this long
STEP_NOISE, STONE_NOISE, DOOR_NOISE, SHOT_NOISE = 6.0, 10.0, 12.0, 22.0  # how far each sound carries
DOOR_REACH = 2.0  # the player works a door from this near
AIM_TOLERANCE = 10.0  # degrees; a soldier holds fire until it has turned this near to its target

Point = NDArray[np.float64]


@dataclass(frozen=True)
class Gun:
    interval: float  # between shots
    spread: float  # the standard deviation of a bullet's drift, for each tile that it flies
    damage: float  # a body starts with a health of 1


PLAYERS_GUN = Gun(interval=0.25, spread=0.03, damage=0.15)
SOLDIERS_GUN = Gun(interval=0.3, spread=0.08, damage=0.05)


@dataclass(frozen=True)
class Controls:
    """What the player does in one frame."""

    move: ArrayLike = (0, 0)  # a direction, or zero
    aim: ArrayLike | None = None  # a place to face
    sneak: bool = False
    fire: bool = False
    use_door: bool = False
    throw: bool = False  # a stone, which lands at `aim`


@dataclass
class Soldier:
    name: str
    row: int  # of the bodies
    brain: fc.Agent
    patrol: deque[tuple[float, ...]]  # the next stop comes first
    orders: fc.Orders | None = None
    bark: str = ""
    barked_at: float = -math.inf

    @property
    def state(self) -> str:
        """The state of squad.bot that it is in; empty before its first step."""
        return next(iter(self.brain.active), "")

    @property
    def role(self) -> str:
        """The role that it holds; empty for none."""
        return next(iter(self.brain.roles), "")


@dataclass
class Bullet:
    position: Point
    velocity: Point
    shooter: int
    damage: float


@cache
def load_terrain() -> fc.Terrain:
    return fc.analyze(fc.load_map(HERE / "depot.tmx", see_through="Low", units="cells"), radius=RADIUS)


def markers(class_name: str) -> list[fc.Marker]:
    return [marker for marker in load_terrain().level.markers if marker.class_name == class_name]


class Game:
    """One game. Every soldier runs `bot`, which is squad.bot by default."""

    def __init__(self, seed: int = 0, bot: fc.Bot | None = None) -> None:
        self.time = 0.0
        self.random = np.random.default_rng(seed)
        self.tactical = load_terrain().tactical_map()
        self.is_closed = dict.fromkeys(markers("Door"), True)
        for door in self.is_closed:
            self.tactical.block(door)

        bot = bot or fc.load_bot(HERE / "squad.bot", vocabulary=VOCABULARY)
        self.soldiers: list[Soldier] = []  # those who are alive
        for row, route in enumerate(markers("Patrol")):
            ally = self.soldiers[0].brain if self.soldiers else None
            brain = bot.spawn(seed=seed * PLAYER + row, ally=ally, tactical_map=self.tactical)
            patrol = deque(route.geometry.coords)
            patrol.rotate(int(self.random.integers(len(patrol))))
            self.soldiers.append(Soldier(route.name, row, brain, patrol))

        starts = [soldier.patrol[0] for soldier in self.soldiers] + [markers("Start")[0].position]
        self.bodies = fc.Steering(self.tactical, starts, speed=RUN_SPEED)
        self.eyes = fc.Perception(
            self.tactical,
            observers=PLAYER,
            targets=1,
            sight=SIGHT,
            field_of_view=FIELD_OF_VIEW,
            notice_time=NOTICE_TIME,
            memory=NOISE_MEMORY,
        )
        self.health = np.ones(len(starts))
        self.was_hit = np.zeros(len(starts), bool)  # in the last frame
        self.next_shot = np.zeros(len(starts))  # the time from which each body may shoot again
        self.bullets: list[Bullet] = []

    @property
    def is_over(self) -> bool:
        return bool(self.health[PLAYER] <= 0 or not self.soldiers)

    def step(self, controls: Controls) -> None:
        """Play one frame."""
        self.time += DT
        self.control_player(controls)
        positions, headings = self.bodies.positions, self.bodies.headings
        self.eyes.step(DT, positions[:PLAYER], headings[:PLAYER], positions[PLAYER])
        for soldier in self.soldiers:
            soldier.orders = soldier.brain.step(DT, self.senses(soldier))
            self.obey(soldier, soldier.orders)
        self.bodies.step(DT)
        self.move_bullets()

    def control_player(self, controls: Controls) -> None:
        here, move = self.bodies.positions[PLAYER], np.asarray(controls.move, float)
        speed = SNEAK_SPEED if controls.sneak else RUN_SPEED
        self.bodies.drive(PLAYER, speed * move / (math.hypot(*move) or 1), facing=controls.aim)
        if move.any() and not controls.sneak:
            self.eyes.report_noise(here, STEP_NOISE)
        if controls.fire and self.shoot(PLAYER, PLAYERS_GUN):
            self.eyes.report_noise(here, SHOT_NOISE)
        if controls.throw and controls.aim is not None:
            self.eyes.report_noise(controls.aim, STONE_NOISE)
        for door, is_closed in self.is_closed.items():
            if controls.use_door and math.dist(here, door.position) < DOOR_REACH:
                (self.tactical.unblock if is_closed else self.tactical.block)(door)
                self.is_closed[door] = not is_closed
                self.eyes.report_noise(here, DOOR_NOISE)

    def senses(self, soldier: Soldier) -> dict[str, object]:
        """What squad.toml declares, and the two senses that feed the team's memory."""
        row, positions = soldier.row, self.bodies.positions
        knows_player = self.eyes.nearest_id[row] >= 0 or self.was_hit[row]
        return {
            "position": positions[row],
            "player": positions[PLAYER] if knows_player else None,
            "noise": self.eyes.heard[row] if self.eyes.heard_age[row] < math.inf else None,
            "waypoint": soldier.patrol[0],
            "clock": self.time,
            "self.sightings": {0: positions[PLAYER]} if knows_player else {},
            "self.heading": self.bodies.headings[row],
        }

    def obey(self, soldier: Soldier, orders: fc.Orders) -> None:
        row, bodies = soldier.row, self.bodies
        legs, fire, bark = orders.on("movement"), orders.on("weapon"), orders.on("voice")
        aim = fire.position if fire else None

        if legs and legs.action == "Move":
            speed, facing, avoid = (legs.arguments[name] for name in ("speed", "facing", "avoid"))
            bodies.move_to(row, legs.position, speed=speed, facing=aim or facing, avoid=avoid)
            if bodies.arrived[row] or bodies.no_path[row]:
                soldier.brain.done(legs, ok=bool(bodies.arrived[row]))
                if legs.target == "waypoint":
                    soldier.patrol.rotate(-1)
        else:
            bodies.move_to(row, None, facing=aim or (legs.position if legs else None))

        here = bodies.positions[row]
        if aim and self.tactical.angle(here, here + bodies.headings[row], aim) < AIM_TOLERANCE:
            self.shoot(row, SOLDIERS_GUN)
        if bark:
            soldier.bark, soldier.barked_at = bark.arguments["line"], self.time
            soldier.brain.done(bark)

    def shoot(self, row: int, gun: Gun) -> bool:
        """Fire the way that a body faces. Returns whether its gun was ready."""
        if self.time < self.next_shot[row]:
            return False
        self.next_shot[row] = self.time + gun.interval
        direction = self.bodies.headings[row] + self.random.normal(0, gun.spread, 2)
        self.bullets.append(Bullet(self.bodies.positions[row], BULLET_SPEED * direction, row, gun.damage))
        return True

    def move_bullets(self) -> None:
        """A bullet stops at whatever blocks sight, and at a body of the other side."""
        self.was_hit[:] = False
        positions, flying = self.bodies.positions, []
        for bullet in self.bullets:
            before, bullet.position = bullet.position, bullet.position + bullet.velocity * DT
            if not self.tactical.sees(before, bullet.position):
                continue
            targets = range(PLAYER) if bullet.shooter == PLAYER else [PLAYER]
            hit = [row for row in targets if math.dist(positions[row], bullet.position) < RADIUS]
            self.health[hit] -= bullet.damage
            self.was_hit[hit] = True
            if not hit:
                flying.append(bullet)
        self.bullets = flying
        for soldier in [soldier for soldier in self.soldiers if self.health[soldier.row] <= 0]:
            self.soldiers.remove(soldier)
            self.bodies.remove(soldier.row)
            soldier.brain.remove()
