"""Filling in the row of readings that a brain decides from."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf.perception import can_see, sight_of
from fieldcraft.games.ctf.state import NOBODY, TICKS_PER_SECOND, Fighter, Survey, World
from fieldcraft.games.ctf.targets import place_meant
from fieldcraft.games.ctf.vocabulary import VOCABULARY

_TARGET_COUNT = len(VOCABULARY.targets)
_WIDTH = VOCABULARY.slot("width")
_WIDTH_CLASS = VOCABULARY.slot("width", "narrow")
_CURVATURE = VOCABULARY.slot("curvature")
_CURVATURE_CLASS = VOCABULARY.slot("curvature", "tight")
_CLEARANCE = VOCABULARY.slot("clearance")
_EXPOSURE = VOCABULARY.slot("exposure")
_TRAFFIC = VOCABULARY.slot("traffic")
_AT_CHOKEPOINT = VOCABULARY.slot("atChokepoint")
_IN_DEAD_END = VOCABULARY.slot("inDeadEnd")
_TEAM_WITH_FLAG = VOCABULARY.slot("teamWithFlag", "noTeam")
_ENEMY_VISIBLE = VOCABULARY.slot("enemyBot", "visible")
_ENEMY_SHOOTING = VOCABULARY.slot("enemyBot", "shooting")
_CARRYING = VOCABULARY.slot("thisBot", "carryingFlag")
_WEAK = VOCABULARY.slot("thisBot", "weak")
_CARRIER_VISIBLE = VOCABULARY.slot("flagBot", "visible")
_HEALTH = VOCABULARY.slot("health")
_INDEX = VOCABULARY.slot("index")
_TIME = VOCABULARY.slot("time")
_ALLIES_ALIVE = VOCABULARY.slot("alliesAlive")
_ENEMIES_ALIVE = VOCABULARY.slot("enemiesAlive")
_ALLIES_IN_VIEW = VOCABULARY.slot("alliesInView")
_ENEMIES_IN_VIEW = VOCABULARY.slot("enemiesInView")
_JUST_SHOT = VOCABULARY.slot("justShot")
_SEEN_BY_ENEMY = VOCABULARY.slot("seenByEnemy")

_NO_TEAM, _THIS_TEAM, _OTHER_TEAM = (
    VOCABULARY.label_index("teamWithFlag", label) for label in ("noTeam", "thisTeam", "otherTeam")
)


@kernel
def read_senses(world: World, me: Fighter) -> None:
    """Costly readings are taken only for a brain that needs them."""
    readings, rules, progress = world.readings, world.rules[0], world.progress[0]
    for target in range(_TARGET_COUNT):
        if world.needs[me.team, target]:
            x, y, _ = place_meant(world, me, target)
            readings[target] = length(x - me.x, y - me.y) / rules.diameter
    if world.needs[me.team, _ALLIES_IN_VIEW]:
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
