"""Morris's six behaviours (section 3.4.3): from a plan to a step, a look and someone to shoot."""

from fieldcraft.core.geometry import length, rotated, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.navigation import way_to_goal
from fieldcraft.games.ctf.state import FIRST_LANE, NOWHERE, Fighter, World
from fieldcraft.games.ctf.vocabulary import ATTACK, CAMP, DEFEND, FLAG_POINT, FLEE, MOVE, SNEAK
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.visibility import grid_line_of_sight

IDLE = -1  # the behaviour of a bot for which no rule has yet held

_AT_PLACE = 0.5  # diameters from a place that count as being there
_BESIDE_BOT = 1.75  # diameters from a bot
_ESCORT = 3.0  # diameters from what is defended; also from a place that others already crowd
_CATCHING_UP = 7.0  # diameters; from further, a defender runs forwards
_LEEWAY = 1.5  # how many times its reach a bot that has arrived may be from its goal
_STANDOFF = 0.6  # of the weapon's range, at which an attacker stops to shoot
_SCAN_COS, _SCAN_SIN = 0.96, 0.28  # about 16 degrees a tick


@kernel
def steer(world: World) -> None:
    for me in world.bots:
        if me.alive and me.behaviour != IDLE:
            me.way_x = me.way_y = 0.0
            _track_goal(world, me)
            _choose_foe(world, me)
            _choose_step(world, me)
            _choose_look(world, me)


@kernel
def _track_goal(world: World, me: Fighter) -> None:
    """Keep up with a goal that moves, and notice arriving."""
    progress, diameter = world.progress[0], world.rules[0].diameter
    reach = _AT_PLACE
    if me.quarry != NOBODY:
        quarry = world.bots[me.quarry]
        me.goal_x, me.goal_y, reach = quarry.x, quarry.y, _BESIDE_BOT
    elif me.target == FLAG_POINT and progress.flag_moved:
        me.goal_x, me.goal_y, me.landmark = progress.flag_x, progress.flag_y, NOWHERE
        reach = _AT_PLACE if progress.carrier == NOBODY else _BESIDE_BOT

    is_after_flag = progress.carrier == NOBODY and (me.target == FLAG_POINT or me.landmark >= FIRST_LANE)
    must_touch = is_after_flag or progress.carrier == me.index
    if me.behaviour == DEFEND or ((me.jostled or me.arrived) and reach == _AT_PLACE and not must_touch):
        reach = _ESCORT
    elif me.arrived:
        reach *= _LEEWAY
    dx, dy = me.goal_x - me.x, me.goal_y - me.y
    is_near = dx * dx + dy * dy <= reach * reach * diameter * diameter
    arrived = is_near and grid_line_of_sight(world.board.sight, me.x, me.y, me.goal_x, me.goal_y)
    me.triggered |= arrived and not me.arrived
    me.arrived = arrived


@kernel
def _choose_foe(world: World, me: Fighter) -> None:
    if me.behaviour in (MOVE, SNEAK):
        me.foe = NOBODY
    else:
        me.foe = me.quarry if me.sees_quarry else me.nearest_enemy


@kernel
def _choose_step(world: World, me: Fighter) -> None:
    rules, progress = world.rules[0], world.progress[0]
    me.stride = rules.speed * me.pace
    me.stride *= rules.carrier_speed if progress.carrier == me.index else 1.0
    me.stride *= rules.sneak_speed if me.behaviour == SNEAK else 1.0

    # An attacker stops for an enemy, unless it is hunting a different one.
    is_hunting = me.quarry != NOBODY and world.bots[me.quarry].team != me.team
    if me.behaviour == ATTACK and me.foe != NOBODY and (me.foe == me.quarry or not is_hunting):
        foe = world.bots[me.foe]
        dx, dy = foe.x - me.x, foe.y - me.y
        if length(dx, dy) <= _STANDOFF * rules.weapon_range:
            if me.masked:  # step out from behind the ally
                me.way_x, me.way_y = unit(-dy * me.handedness, dx * me.handedness)
            return
        if not is_hunting and grid_line_of_sight(world.board.legroom, me.x, me.y, foe.x, foe.y):
            me.way_x, me.way_y = unit(dx, dy)
            return

    if not me.arrived:
        me.way_x, me.way_y = way_to_goal(world.board, world.teams[me.team], me, progress.tick)


@kernel
def _choose_look(world: World, me: Fighter) -> None:
    tick, diameter = world.progress[0].tick, world.rules[0].diameter
    is_armed = me.behaviour not in (MOVE, SNEAK)
    if me.foe != NOBODY:
        x, y = unit(world.bots[me.foe].x - me.x, world.bots[me.foe].y - me.y)
    elif is_armed and tick < me.hurt_until:
        x, y = unit(me.threat_x - me.x, me.threat_y - me.y)
    elif me.arrived and me.behaviour in (CAMP, ATTACK):
        x, y = rotated(me.face_x, me.face_y, _SCAN_COS, _SCAN_SIN * me.handedness)
    elif me.arrived and me.behaviour == DEFEND:
        x, y = unit(me.x - me.goal_x, me.y - me.goal_y)
    elif me.behaviour == FLEE or (
        me.behaviour == DEFEND and length(me.goal_x - me.x, me.goal_y - me.y) < _CATCHING_UP * diameter
    ):
        x, y = -me.way_x, -me.way_y
    else:
        x, y = me.way_x, me.way_y
    me.look_x, me.look_y = x, y
