"""Filling in the row of readings that a brain decides from."""

import math

from fieldcraft.brains.vm.format import ID, SELF
from fieldcraft.brains.vm.teams import Position, update_entities, write_place
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.ctf.perception import can_see, sight_of
from fieldcraft.games.ctf.state import Fighter, Survey, World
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
    NARROW_LANE,
    NEAREST_ALLY,
    NEAREST_CHOKE,
    TARGET_COUNT,
    TARGETS,
    VOCABULARY,
)
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

COSTLY_WORDS = (*TARGETS, "alliesInView")  # read only for a brain that uses them

_words = Bindings(VOCABULARY)
_TARGET_SLOTS = tuple(map(_words.sense, TARGETS))
_WIDTH = _words.sense("width")
_WIDTH_CLASS = _words.labels("width", "narrow", "wide", "open")
_CURVATURE = _words.sense("curvature")
_CURVATURE_CLASS = _words.labels("curvature", "tight", "normal", "loose")
_CLEARANCE = _words.sense("clearance")
_EXPOSURE = _words.sense("exposure")
_TRAFFIC = _words.sense("traffic")
_AT_CHOKEPOINT = _words.sense("atChokepoint")
_IN_DEAD_END = _words.sense("inDeadEnd")
_TEAM_WITH_FLAG = _words.labels("teamWithFlag", "noTeam", "thisTeam", "otherTeam")
_ENEMY_VISIBLE = _words.labels("enemyBot", "notVisible", "visible")
_ENEMY_SHOOTING = _words.labels("enemyBot", "notShooting", "shooting")
_CARRYING = _words.labels("thisBot", "notCarryingFlag", "carryingFlag")
_WEAK = _words.labels("thisBot", "healthy", "weak")
_CARRIER_VISIBLE = _words.labels("flagBot", "notVisible", "visible")
_HEALTH = _words.sense("health")
_INDEX = _words.sense("index")
_TIME = _words.sense("time")
_ALLIES_ALIVE = _words.sense("alliesAlive")
_ENEMIES_ALIVE = _words.sense("enemiesAlive")
_ALLIES_IN_VIEW = _words.sense("alliesInView")
_ENEMIES_IN_VIEW = _words.sense("enemiesInView")
_JUST_SHOT = _words.sense("justShot")
_SEEN_BY_ENEMY = _words.sense("seenByEnemy")
_words.check_complete()

_NO_TEAM, _THIS_TEAM, _OTHER_TEAM = range(3)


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
    update_entities(world.bytecode, me.team, readings, _locate, world.bots, True)


@kernel
def _locate(bots: Table[Fighter], readings: Floats, slot: int) -> Position:
    bot = bots[int(readings[slot + ID])]
    return bot.x if bot.alive else math.inf, bot.y, 0.0


@kernel
def _write(readings: Floats, target: int, place: tuple[float, float], bot: int) -> None:
    write_place(readings, _TARGET_SLOTS[target], (place[0], place[1], 0.0), bot)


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
