"""What bots notice: who is in view, who is shooting, and the ground that they stand on."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import Fighter, Rules, World
from fieldcraft.games.ctf.vocabulary import SNEAK
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.terrain.nav_grid import WallDistances
from fieldcraft.terrain.visibility import grid_line_of_sight

MEMORY = TICKS_PER_SECOND  # how long a shot or a hit stays news

_LOOK_EVERY = 3  # ticks: a bot's reaction time
_TOUCH = 1.5  # diameters; something this close is noticed in any direction
_CROWD = 16  # enemies in view; a bot that sees so many looks only for nearer ones, and for its quarry


@kernel
def perceive(world: World) -> None:
    progress = world.progress[0]
    is_looking = progress.tick % _LOOK_EVERY == 0 or progress.upheaval
    if is_looking:
        _look_for_enemies(world)
    for me in world.bots:
        if me.alive:
            _feel_ground(world, me)
            if is_looking:
                _look_for_flag(world, me)
            is_alert = progress.tick < me.alert_until
            me.triggered |= progress.upheaval or me.in_view != me.was_in_view
            me.prompted |= is_alert != me.was_alert
            me.was_alert, me.was_in_view = is_alert, me.in_view
    progress.upheaval = False


@kernel
def _faces(rules: Rules, me: Fighter, dx: float, dy: float, distance: float, sight: float) -> bool:
    """Whether something at (dx, dy) is within `sight` and the field of view. Walls are another matter."""
    is_ahead = dx * me.face_x + dy * me.face_y >= rules.view_cos * distance
    return (distance <= sight) & (is_ahead | (distance < _TOUCH * rules.diameter))


@kernel
def sight_of(rules: Rules, other: Fighter) -> float:
    """From how far a bot can be seen."""
    return rules.sight * rules.sneak_visibility if other.behaviour == SNEAK else rules.sight


@kernel
def can_see(rules: Rules, walls: WallDistances, me: Fighter, x: float, y: float, sight: float) -> bool:
    dx, dy = x - me.x, y - me.y
    return _faces(rules, me, dx, dy, length(dx, dy), sight) and grid_line_of_sight(walls, me.x, me.y, x, y)


@kernel
def _feel_ground(world: World, me: Fighter) -> None:
    cell = int(me.y) * world.board.legroom.shape[1] + int(me.x)
    if cell != me.cell:
        ground = world.board.ground[cell]
        me.prompted |= ground.terrain_class != me.terrain_class
        me.cell, me.pace, me.terrain_class = cell, ground.pace, ground.terrain_class


@kernel
def _look_for_enemies(world: World) -> None:
    """One line of sight serves both bots of a pair."""
    rules, bots = world.rules[0], world.bots
    for me in bots:
        me.nearest_enemy, me.enemies_in_view, me.in_view = NOBODY, 0, 0
        me.sees_quarry = me.is_seen = False
    for first in range(world.teams[0].first, world.teams[0].end):
        one = bots[first]
        if not one.alive:
            continue
        for second in range(world.teams[1].first, world.teams[1].end):
            other = bots[second]
            dx, dy = other.x - one.x, other.y - one.y
            if (dx * dx + dy * dy > rules.sight * rules.sight) | (not other.alive):
                continue
            distance = length(dx, dy)
            one_looks = _would_notice(rules, one, other, dx, dy, distance)
            other_looks = _would_notice(rules, other, one, -dx, -dy, distance)
            if (one_looks or other_looks) and grid_line_of_sight(
                world.board.sight, one.x, one.y, other.x, other.y
            ):
                if one_looks:
                    _notice(one, other, distance)
                if other_looks:
                    _notice(other, one, distance)


@kernel
def _would_notice(rules: Rules, me: Fighter, other: Fighter, dx: float, dy: float, distance: float) -> bool:
    matters = me.enemies_in_view < _CROWD or distance < me.nearest_distance or other.index == me.quarry
    return matters and _faces(rules, me, dx, dy, distance, sight_of(rules, other))


@kernel
def _notice(me: Fighter, other: Fighter, distance: float) -> None:
    if me.nearest_enemy == NOBODY or distance < me.nearest_distance:
        me.nearest_enemy, me.nearest_distance = other.index, distance
    me.in_view += other.key >> 16
    me.enemies_in_view += 1
    me.sees_quarry |= other.index == me.quarry
    me.alert_until = max(me.alert_until, other.flash_until)
    other.is_seen = True


@kernel
def _look_for_flag(world: World, me: Fighter) -> None:
    rules, progress, team = world.rules[0], world.progress[0], world.teams[me.team]
    is_carried = progress.carrier != NOBODY
    sees_flag = False
    if is_carried or not team.knows_flag:
        sight = sight_of(rules, world.bots[progress.carrier]) if is_carried else rules.sight
        sees_flag = can_see(rules, world.board.sight, me, progress.flag_x, progress.flag_y, sight)
    if sees_flag and not team.knows_flag:
        team.knows_flag = True
        for index in range(team.first, team.end):
            world.bots[index].triggered = True
    me.triggered |= me.sees_carrier != (sees_flag and is_carried)
    me.sees_carrier = sees_flag and is_carried
