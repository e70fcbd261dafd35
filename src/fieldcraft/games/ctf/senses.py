"""Filling in the row of readings that a brain decides from."""

import math

from fieldcraft.brains.runtime.model import FIRST_SENSE, ID, PLACE_SIZE, SELF
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf.perception import can_see, sight_of
from fieldcraft.games.ctf.state import NOBODY, TICKS_PER_SECOND, Fighter, Survey, World
from fieldcraft.games.ctf.targets import (
    bot_meant,
    find_nearest_ally,
    lane_meant,
    place_of_bot,
    place_of_post,
    point_meant,
    post_meant,
)
from fieldcraft.games.ctf.vocabulary import (
    FLAG_CARRIER,
    LAYOUT,
    NARROW_LANE,
    NEAREST_ALLY,
    NEAREST_CHOKE,
    TARGET_COUNT,
)

COSTLY_WORDS = (*LAYOUT.places, "alliesInView")  # read only for a brain that uses them

_WIDTH = LAYOUT.slot("width")
_WIDTH_CLASS = LAYOUT.slot("width", "narrow")
_CURVATURE = LAYOUT.slot("curvature")
_CURVATURE_CLASS = LAYOUT.slot("curvature", "tight")
_CLEARANCE = LAYOUT.slot("clearance")
_EXPOSURE = LAYOUT.slot("exposure")
_TRAFFIC = LAYOUT.slot("traffic")
_AT_CHOKEPOINT = LAYOUT.slot("atChokepoint")
_IN_DEAD_END = LAYOUT.slot("inDeadEnd")
_TEAM_WITH_FLAG = LAYOUT.slot("teamWithFlag", "noTeam")
_ENEMY_VISIBLE = LAYOUT.slot("enemyBot", "visible")
_ENEMY_SHOOTING = LAYOUT.slot("enemyBot", "shooting")
_CARRYING = LAYOUT.slot("thisBot", "carryingFlag")
_WEAK = LAYOUT.slot("thisBot", "weak")
_CARRIER_VISIBLE = LAYOUT.slot("flagBot", "visible")
_HEALTH = LAYOUT.slot("health")
_INDEX = LAYOUT.slot("index")
_TIME = LAYOUT.slot("time")
_ALLIES_ALIVE = LAYOUT.slot("alliesAlive")
_ENEMIES_ALIVE = LAYOUT.slot("enemiesAlive")
_ALLIES_IN_VIEW = LAYOUT.slot("alliesInView")
_ENEMIES_IN_VIEW = LAYOUT.slot("enemiesInView")
_JUST_SHOT = LAYOUT.slot("justShot")
_SEEN_BY_ENEMY = LAYOUT.slot("seenByEnemy")

_NO_TEAM, _THIS_TEAM, _OTHER_TEAM = (
    LAYOUT.label_index("teamWithFlag", label) for label in ("noTeam", "thisTeam", "otherTeam")
)


@kernel
def read_senses(world: World, me: Fighter, readings: Floats) -> None:
    rules, progress = world.rules[0], world.progress[0]
    _read_places(world, me, readings)
    if world.needs[me.team, TARGET_COUNT]:
        readings[_ALLIES_IN_VIEW] = _count_allies_in_view(world, me)
    if world.teams[me.team].is_aware:
        _read_terrain(readings, world.board.survey[me.cell])

    if progress.carrier == NOBODY:
        readings[_TEAM_WITH_FLAG] = _NO_TEAM
    else:
        readings[_TEAM_WITH_FLAG] = (
            _THIS_TEAM if world.bots[progress.carrier].team == me.team else _OTHER_TEAM
        )
    readings[_CARRYING] = progress.carrier == me.index
    readings[_CARRIER_VISIBLE] = me.sees_carrier
    readings[_ENEMY_VISIBLE] = me.nearest_enemy != NOBODY
    readings[_ENEMY_SHOOTING] = progress.tick < me.alert_until
    readings[_ENEMIES_IN_VIEW] = me.enemies_in_view
    readings[_JUST_SHOT] = progress.tick < me.hurt_until
    readings[_SEEN_BY_ENEMY] = me.is_seen
    readings[_HEALTH], readings[_WEAK] = me.health, me.health < rules.weak_below
    readings[_INDEX] = me.index - world.teams[me.team].first
    readings[_TIME] = progress.tick / TICKS_PER_SECOND
    readings[_ALLIES_ALIVE] = world.teams[me.team].alive - 1
    readings[_ENEMIES_ALIVE] = world.teams[1 - me.team].alive


@kernel
def _read_places(world: World, me: Fighter, readings: Floats) -> None:
    """A bot that the brain remembers is known, seen or not, for as long as it lives."""
    readings[SELF], readings[SELF + 1] = me.x, me.y
    if world.needs[me.team, NEAREST_ALLY]:
        me.nearest_ally = find_nearest_ally(world.bots, world.teams[me.team], me)
    for target in range(FLAG_CARRIER):  # a loop for each kind, which the compiler unrolls
        x, y, _ = point_meant(world, me, target)
        _write(readings, target, (x, y), NOBODY)
    for target in range(FLAG_CARRIER, NEAREST_CHOKE):
        index = bot_meant(world, me, target)
        _write(readings, target, place_of_bot(world.bots, index), index)
    for target in range(NEAREST_CHOKE, NARROW_LANE):
        if world.needs[me.team, target]:
            _write(readings, target, place_of_post(world.board, post_meant(world, me, target)), NOBODY)
    for target in range(NARROW_LANE, TARGET_COUNT):
        x, y, _ = lane_meant(world, me, target)
        _write(readings, target, (x, y), NOBODY)
    header = world.brains.headers[me.team]
    for index in range(header.first_tracked, header.end_tracked):
        slot = world.brains.tracked[index].slot
        if readings[slot + ID] != NOBODY:
            other = world.bots[int(readings[slot + ID])]
            readings[slot], readings[slot + 1] = other.x if other.alive else math.inf, other.y


@kernel
def _write(readings: Floats, target: int, place: tuple[float, float], bot: int) -> None:
    slot = FIRST_SENSE + PLACE_SIZE * target
    readings[slot], readings[slot + 1], readings[slot + ID] = place[0], place[1], bot


@kernel
def _read_terrain(readings: Floats, here: Survey) -> None:
    readings[_WIDTH], readings[_WIDTH_CLASS] = here.width, here.width_class
    readings[_CURVATURE], readings[_CURVATURE_CLASS] = here.curvature, here.curvature_class
    readings[_CLEARANCE], readings[_EXPOSURE], readings[_TRAFFIC] = (
        here.clearance,
        here.exposure,
        here.traffic,
    )
    readings[_AT_CHOKEPOINT], readings[_IN_DEAD_END] = here.at_chokepoint, here.in_dead_end


@kernel
def _count_allies_in_view(world: World, me: Fighter) -> int:
    rules, team = world.rules[0], world.teams[me.team]
    count = 0
    for index in range(team.first, team.end):
        ally = world.bots[index]
        if ally.alive and index != me.index:
            count += int(can_see(rules, world.board.sight, me, ally.x, ally.y, sight_of(rules, ally)))
    return count
