"""The six actions (Morris, section 3.4.3): where a bot moves, where it looks and whom it fires at."""

from fieldcraft.brains.vm.format import ID, NONE
from fieldcraft.core.geometry import length, rotated, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.sim.grid import living_bots
from fieldcraft.games.ctf.sim.navigation import direction_to_goal
from fieldcraft.games.ctf.sim.state import FIRST_LANE, NOWHERE, BotState, Rules, World
from fieldcraft.games.ctf.vocabulary import ATTACK, CAMP, DEFEND, FACING, FLAG_POINT, FLEE, MOVE, SNEAK
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.nav_grid import grid_line_of_sight

IDLE = -1  # the action of a bot that has not yet had an order

_AT_PLACE = 0.5  # diameters from a place at which a bot has arrived
_BESIDE_BOT = 1.75  # diameters from another bot at which a bot has arrived
_ESCORT = 3.0  # diameters from a defended target, or from a place that other bots already crowd
_CATCHING_UP = 7.0  # diameters from its target beyond which a defender turns round and walks forwards
_ARRIVAL_SLACK = 1.5  # multiplies the arrival radius once a bot has arrived, so that arrival does not flicker
_STANDOFF = 0.6  # the share of the weapon's range at which an attacker stops to shoot
_SCAN_COS, _SCAN_SIN = 0.96, 0.28  # a scanning bot turns about 16 degrees a tick


@kernel
def run_actions(world: World) -> None:
    """Set each bot's movement, look direction and fire target for this tick from its current action."""
    for index in living_bots(world).indices:
        me = world.bots[index]
        if me.action != IDLE:
            me.move_x = me.move_y = 0.0
            _track_goal(world, me)
            _choose_fire_target(world, me)
            _choose_step(world, me)
            _choose_look(world, me)


@kernel
def _track_goal(world: World, me: BotState) -> None:
    """Update the goal of a bot whose target moves, and trigger a decision on arrival."""
    flag, diameter = world.flags[world.teams[me.team].flag], world.rules[0].diameter
    reach = _AT_PLACE
    if me.target_bot != NOBODY:
        me.goal_x, me.goal_y = world.bots[me.target_bot].x, world.bots[me.target_bot].y
        reach = _BESIDE_BOT
    elif me.target == FLAG_POINT and flag.has_moved:
        me.goal_x, me.goal_y, me.landmark = flag.x, flag.y, NOWHERE
        reach = _AT_PLACE if flag.carrier == NOBODY else _BESIDE_BOT

    is_after_flag = flag.carrier == NOBODY and (me.target == FLAG_POINT or me.landmark >= FIRST_LANE)
    must_touch = is_after_flag or flag.carrier == me.index
    if me.action == DEFEND or ((me.is_blocked or me.arrived) and reach == _AT_PLACE and not must_touch):
        reach = _ESCORT
    elif me.arrived:
        reach *= _ARRIVAL_SLACK
    dx, dy = me.goal_x - me.x, me.goal_y - me.y
    is_near = dx * dx + dy * dy <= reach * reach * diameter * diameter
    arrived = is_near and grid_line_of_sight(world.level.walls, me.x, me.y, me.goal_x, me.goal_y)
    me.triggered |= arrived and not me.arrived
    me.arrived = arrived


@kernel
def _choose_fire_target(world: World, me: BotState) -> None:
    if _is_armed(world.rules[0], me):
        me.fire_target = me.target_bot if me.sees_target else me.nearest_enemy
    else:
        me.fire_target = NOBODY


@kernel
def _is_armed(rules: Rules, me: BotState) -> bool:
    return (me.action != SNEAK) & ((me.action != MOVE) | rules.runners_shoot)


@kernel
def _choose_step(world: World, me: BotState) -> None:
    rules, progress = world.rules[0], world.progress[0]
    me.max_step = rules.speed * me.pace
    me.max_step *= rules.carrier_speed if world.flags[world.teams[me.team].flag].carrier == me.index else 1.0
    me.max_step *= rules.sneak_speed if me.action == SNEAK else 1.0
    me.walks_ready = (me.action == ATTACK) | (me.action == FLEE)
    me.max_step *= rules.walk_speed if me.walks_ready else 1.0

    # An attacker stops for an enemy, unless it is hunting a different one.
    is_hunting = me.target_bot != NOBODY and world.bots[me.target_bot].team != me.team
    is_wrong_enemy = is_hunting and me.fire_target != me.target_bot
    if me.action == ATTACK and me.fire_target != NOBODY and not is_wrong_enemy:
        enemy = world.bots[me.fire_target]
        dx, dy = enemy.x - me.x, enemy.y - me.y
        if length(dx, dy) <= _STANDOFF * rules.weapon_range:
            if me.ally_in_line:  # step out from behind the ally
                me.move_x, me.move_y = unit(-dy * me.handedness, dx * me.handedness)
            return
        if not is_hunting and grid_line_of_sight(world.level.clearance, me.x, me.y, enemy.x, enemy.y):
            me.move_x, me.move_y = unit(dx, dy)
            return

    if me.is_hiding and not me.arrived:
        me.move_x, me.move_y = me.hiding_x, me.hiding_y
    elif not me.arrived:
        me.move_x, me.move_y = direction_to_goal(world.level, world.teams[me.team], me, progress.tick)


@kernel
def _choose_look(world: World, me: BotState) -> None:
    tick, diameter = world.progress[0].tick, world.rules[0].diameter
    if me.fire_target != NOBODY:
        x, y = unit(world.bots[me.fire_target].x - me.x, world.bots[me.fire_target].y - me.y)
    elif _is_armed(world.rules[0], me) and tick < me.hurt_until:
        x, y = unit(me.threat_x - me.x, me.threat_y - me.y)
    elif me.is_facing:
        x, y = _direction_to_face(world, me)
    elif me.arrived and me.action in (CAMP, ATTACK):
        x, y = rotated(me.face_x, me.face_y, _SCAN_COS, _SCAN_SIN * me.handedness)
    elif me.arrived and me.action == DEFEND:
        x, y = unit(me.x - me.goal_x, me.y - me.goal_y)
    elif me.action == FLEE or (
        me.action == DEFEND and length(me.goal_x - me.x, me.goal_y - me.y) < _CATCHING_UP * diameter
    ):
        x, y = -me.move_x, -me.move_y
    else:
        x, y = me.move_x, me.move_y
    me.look_x, me.look_y = x, y


@kernel
def _direction_to_face(world: World, me: BotState) -> tuple[float, float]:
    """Towards the order's `facing`, which is followed as it moves if it is a bot."""
    values = world.pool.values[me.index]
    if values[FACING + ID] == NONE:
        return unit(values[FACING] - me.x, values[FACING + 1] - me.y)
    other = world.bots[int(values[FACING + ID])]
    return unit(other.x - me.x, other.y - me.y)
