"""Writing each sense into the values that a brain reads. perception.py decides what a bot notices."""

import math

from fieldcraft.brains.vm.format import ID, SELF
from fieldcraft.brains.vm.teams import Position, update_entities, write_place
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf import vocabulary as words
from fieldcraft.games.ctf.sim import targets
from fieldcraft.games.ctf.sim.grid import bots_near
from fieldcraft.games.ctf.sim.perception import can_see, visible_range
from fieldcraft.games.ctf.sim.state import BotState, TerrainCell, World
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

COSTLY_WORDS = (*words.TARGETS, "alliesInView")  # the columns of `World.needs`
_NEEDS_ALLIES_IN_VIEW = COSTLY_WORDS.index("alliesInView")

_bindings = Bindings(words.VOCABULARY)
_TARGET_SLOTS = tuple(map(_bindings.sense, words.TARGETS))
_WIDTH = _bindings.sense("width")
_WIDTH_CLASS = _bindings.labels("width", "narrow", "wide", "open")
_CURVATURE = _bindings.sense("curvature")
_CURVATURE_CLASS = _bindings.labels("curvature", "tight", "normal", "loose")
_CLEARANCE = _bindings.sense("clearance")
_EXPOSURE = _bindings.sense("exposure")
_TRAFFIC = _bindings.sense("traffic")
_AT_CHOKEPOINT = _bindings.sense("atChokepoint")
_IN_DEAD_END = _bindings.sense("inDeadEnd")
_TEAM_WITH_FLAG = _bindings.labels("teamWithFlag", "noTeam", "thisTeam", "otherTeam")
_ENEMY_VISIBLE = _bindings.labels("enemyBot", "notVisible", "visible")
_ENEMY_SHOOTING = _bindings.labels("enemyBot", "notShooting", "shooting")
_CARRYING = _bindings.labels("thisBot", "notCarryingFlag", "carryingFlag")
_WEAK = _bindings.labels("thisBot", "healthy", "weak")
_CARRIER_VISIBLE = _bindings.labels("flagBot", "notVisible", "visible")
_HEALTH = _bindings.sense("health")
_INDEX = _bindings.sense("index")
_TIME = _bindings.sense("time")
_ALLIES_ALIVE = _bindings.sense("alliesAlive")
_ENEMIES_ALIVE = _bindings.sense("enemiesAlive")
_ALLIES_IN_VIEW = _bindings.sense("alliesInView")
_ENEMIES_IN_VIEW = _bindings.sense("enemiesInView")
_JUST_SHOT = _bindings.sense("justShot")
_SEEN_BY_ENEMY = _bindings.sense("seenByEnemy")
_bindings.check_complete(elsewhere=words.TWO_FLAGS_WORDS)

_NO_TEAM, _THIS_TEAM, _OTHER_TEAM = range(3)


@kernel
def write_senses(world: World, me: BotState, values: Floats) -> None:
    """Write what one bot senses now into its `values`. Costly senses are skipped unless they are used."""
    rules, progress = world.rules[0], world.progress[0]
    carrier = world.flags[world.teams[me.team].flag].carrier
    _write_places(world, me, values)
    if world.needs[me.team, _NEEDS_ALLIES_IN_VIEW]:
        values[_ALLIES_IN_VIEW] = _count_allies_in_view(world, me)
    if world.teams[me.team].is_aware:
        _write_terrain(values, world.level.terrain[me.cell])

    if carrier == NOBODY:
        values[_TEAM_WITH_FLAG] = _NO_TEAM
    else:
        is_ours = world.bots[carrier].team == me.team
        values[_TEAM_WITH_FLAG] = _THIS_TEAM if is_ours else _OTHER_TEAM
    values[_CARRYING] = carrier == me.index
    values[_CARRIER_VISIBLE] = me.sees_carrier
    values[_ENEMY_VISIBLE] = me.nearest_enemy != NOBODY
    values[_ENEMY_SHOOTING] = progress.tick < me.alert_until
    values[_ENEMIES_IN_VIEW] = me.enemies_in_view
    values[_JUST_SHOT] = progress.tick < me.hurt_until
    values[_SEEN_BY_ENEMY] = me.is_seen
    values[_HEALTH] = me.health
    values[_WEAK] = me.health < rules.weak_below
    values[_INDEX] = me.index - world.teams[me.team].first
    values[_TIME] = progress.tick / TICKS_PER_SECOND
    values[_ALLIES_ALIVE] = world.teams[me.team].alive - 1
    values[_ENEMIES_ALIVE] = world.teams[1 - me.team].alive


@kernel
def _write_places(world: World, me: BotState, values: Floats) -> None:
    """Write the position of each target, and of each bot that the brain remembers."""
    values[SELF], values[SELF + 1] = me.x, me.y
    if world.needs[me.team, words.NEAREST_ALLY]:
        me.nearest_ally = targets.find_nearest_ally(world, me)
    for target in range(words.FLAG_CARRIER):  # a loop for each kind, which the compiler unrolls
        x, y, _ = targets.resolve_point(world, me, target)
        _write_target(values, target, (x, y), NOBODY)
    for target in range(words.FLAG_CARRIER, words.NEAREST_CHOKE):
        index = targets.resolve_bot(world, me, target)
        _write_target(values, target, targets.bot_position(world.bots, index), index)
    for target in range(words.NEAREST_CHOKE, words.NARROW_LANE):
        if world.needs[me.team, target]:
            cell = targets.resolve_spot(world, me, target)
            _write_target(values, target, targets.spot_position(world.level, cell), NOBODY)
    for target in range(words.NARROW_LANE, len(_TARGET_SLOTS)):
        x, y, _ = targets.resolve_lane(world, me, target)
        _write_target(values, target, (x, y), NOBODY)
    update_entities(world.bytecode, me.team, values, _locate, world, True)


@kernel
def _locate(world: World, values: Floats, slot: int) -> Position:
    team, bot = world.bots[int(values[SELF + ID])].team, world.bots[int(values[slot + ID])]
    return (bot.x, bot.y, 0.0) if targets.is_located(world.rules[0], team, bot) else (math.inf, 0.0, 0.0)


@kernel
def _write_target(values: Floats, target: int, place: tuple[float, float], bot: int) -> None:
    write_place(values, _TARGET_SLOTS[target], (place[0], place[1], 0.0), bot)


@kernel
def _write_terrain(values: Floats, here: TerrainCell) -> None:
    values[_WIDTH], values[_WIDTH_CLASS] = here.width, here.width_class
    values[_CURVATURE], values[_CURVATURE_CLASS] = here.curvature, here.curvature_class
    values[_CLEARANCE] = here.clearance
    values[_EXPOSURE] = here.exposure
    values[_TRAFFIC] = here.traffic
    values[_AT_CHOKEPOINT] = here.at_chokepoint
    values[_IN_DEAD_END] = here.in_dead_end


@kernel
def _count_allies_in_view(world: World, me: BotState) -> int:
    rules, count = world.rules[0], 0
    for index in bots_near(world, me.team, me.x, me.y, rules.sight).indices:
        ally = world.bots[index]
        if ally.index != me.index:
            count += int(can_see(rules, world.level.sight, me, ally.x, ally.y, visible_range(rules, ally)))
    return count
