"""Sight and hearing: which enemies, shots and flag a bot notices, and which changes trigger a decision."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.sim.grid import bots_near, living_bots
from fieldcraft.games.ctf.sim.state import BotState, Rules, World
from fieldcraft.games.ctf.vocabulary import SNEAK
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.terrain.agents.body import TOUCH_RANGE, in_view_cone
from fieldcraft.terrain.nav_grid import WallDistances, grid_line_of_sight

ALERT_TICKS = TICKS_PER_SECOND  # how long a bot remembers a shot or a hit
LOOK_EVERY = 3  # ticks: a bot's reaction time

_MAX_IN_VIEW = 16  # enemies; a bot that sees this many looks only for nearer enemies and for its target


@kernel
def perceive(world: World) -> None:
    """Update what each bot sees, and fire its triggers if that has changed."""
    progress = world.progress[0]
    is_looking = progress.tick % LOOK_EVERY == 0 or progress.force_decisions
    if is_looking:
        _look_for_enemies(world)
    for index in living_bots(world).indices:
        me = world.bots[index]
        _update_cell(world, me)
        if is_looking:
            _look_for_flag(world, me)
            me.triggered |= progress.force_decisions | (me.view_checksum != me.last_checksum)
            me.last_checksum = me.view_checksum
        is_alert = progress.tick < me.alert_until
        me.extra_trigger |= is_alert != me.was_alert
        me.was_alert = is_alert
    progress.force_decisions = False


@kernel
def hear_shot(world: World, shooter: BotState) -> None:
    """Alert every enemy within hearing of a bot that has just fired. Walls do not block the sound."""
    hearing = world.rules[0].hearing
    for index in bots_near(world, 1 - shooter.team, shooter.x, shooter.y, hearing).indices:
        listener = world.bots[index]
        dx, dy = listener.x - shooter.x, listener.y - shooter.y
        is_heard = dx * dx + dy * dy <= hearing * hearing
        listener.alert_until = max(listener.alert_until, shooter.flash_until * int(is_heard))


@kernel
def _faces(rules: Rules, me: BotState, dx: float, dy: float, distance: float, sight: float) -> bool:
    """Whether something at (dx, dy) is within `sight` and the field of view, ignoring walls."""
    ahead = dx * me.face_x + dy * me.face_y
    return in_view_cone(ahead, distance, sight, rules.view_cos, TOUCH_RANGE * rules.diameter)


@kernel
def faces_bot(rules: Rules, me: BotState, other: BotState) -> bool:
    """Whether `me` would see `other` if no wall lay between them."""
    dx, dy = other.x - me.x, other.y - me.y
    return _faces(rules, me, dx, dy, length(dx, dy), visible_range(rules, other))


@kernel
def visible_range(rules: Rules, other: BotState) -> float:
    """The distance from which `other` can be seen. Sneaking shortens it."""
    return rules.sight * rules.sneak_visibility if other.action == SNEAK else rules.sight


@kernel
def can_see(rules: Rules, blockers: WallDistances, me: BotState, x: float, y: float, sight: float) -> bool:
    """Whether (x, y) is within `sight` and the bot's field of view, with nothing in `blockers` in between."""
    dx, dy = x - me.x, y - me.y
    return _faces(rules, me, dx, dy, length(dx, dy), sight) and grid_line_of_sight(blockers, me.x, me.y, x, y)


@kernel
def _update_cell(world: World, me: BotState) -> None:
    cell = int(me.y) * world.level.clearance.shape[1] + int(me.x)
    if cell != me.cell:
        ground = world.level.ground[cell]
        me.extra_trigger |= ground.terrain_class != me.terrain_class
        me.cell, me.pace, me.terrain_class = cell, ground.pace, ground.terrain_class


@kernel
def _look_for_enemies(world: World) -> None:
    """Find the enemies that each bot sees. One line-of-sight test serves both bots of a pair."""
    rules, bots = world.rules[0], world.bots
    for me in bots:
        me.nearest_enemy, me.enemies_in_view, me.view_checksum = NOBODY, 0, 0
        me.sees_target = me.is_seen = False
    for first in living_bots(world, 0).indices:
        one = bots[first]
        for second in bots_near(world, 1, one.x, one.y, rules.sight).indices:
            other = bots[second]
            dx, dy = other.x - one.x, other.y - one.y
            if dx * dx + dy * dy > rules.sight * rules.sight:
                continue
            distance = length(dx, dy)
            one_looks = _would_notice(rules, one, other, dx, dy, distance)
            other_looks = _would_notice(rules, other, one, -dx, -dy, distance)
            if (one_looks | other_looks) and grid_line_of_sight(
                world.level.sight, one.x, one.y, other.x, other.y
            ):
                if one_looks:
                    _notice(one, other, distance)
                if other_looks:
                    _notice(other, one, distance)


@kernel
def _would_notice(rules: Rules, me: BotState, other: BotState, dx: float, dy: float, distance: float) -> bool:
    has_room = me.enemies_in_view < _MAX_IN_VIEW
    matters = has_room | (distance < me.nearest_distance) | (other.index == me.target_bot)
    return matters and _faces(rules, me, dx, dy, distance, visible_range(rules, other))


@kernel
def _notice(me: BotState, other: BotState, distance: float) -> None:
    if me.nearest_enemy == NOBODY or distance < me.nearest_distance:
        me.nearest_enemy, me.nearest_distance = other.index, distance
    me.view_checksum += other.key >> 16
    me.enemies_in_view += 1
    me.sees_target |= other.index == me.target_bot
    me.alert_until = max(me.alert_until, other.flash_until)
    other.is_seen = True


@kernel
def _look_for_flag(world: World, me: BotState) -> None:
    rules, team = world.rules[0], world.teams[me.team]
    flag = world.flags[team.flag]
    is_carried = flag.carrier != NOBODY
    sees_flag = False
    if is_carried or not team.knows_flag:
        sight = visible_range(rules, world.bots[flag.carrier]) if is_carried else rules.sight
        sees_flag = can_see(rules, world.level.sight, me, flag.x, flag.y, sight)
    if sees_flag and not team.knows_flag:
        team.knows_flag = True
        for index in range(team.first, team.end):
            world.bots[index].triggered = True
    me.triggered |= me.sees_carrier != (sees_flag and is_carried)
    me.sees_carrier = sees_flag and is_carried
