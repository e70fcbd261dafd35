"""What bots notice: who is in view, who is shooting, and the ground that they stand on."""

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import NOBODY, TICKS_PER_SECOND, Fighter, Rules, World
from fieldcraft.games.ctf.vocabulary import SNEAK
from fieldcraft.terrain.grid import Room, is_clear

MEMORY = TICKS_PER_SECOND  # how long a shot or a hit stays news

_LOOK_EVERY = 2  # ticks: a bot's reaction time
_TOUCH = 1.5  # diameters; something this close is noticed in any direction
_MOST_SIGHTINGS = 16  # lines of sight traced in one look, which bounds the cost of a crowd


@kernel
def perceive(world: World) -> None:
    progress = world.progress[0]
    tick = progress.tick
    for me in world.bots:
        if not me.alive:
            continue
        _feel_ground(world, me)
        if tick % _LOOK_EVERY == 0 or progress.upheaval:
            _look_for_enemies(world, me)
            _look_for_flag(world, me)
        is_alert = tick < me.alert_until
        me.prompted |= is_alert != me.was_alert
        me.was_alert = is_alert
        me.triggered |= progress.upheaval
    progress.upheaval = False


@kernel
def faces(rules: Rules, me: Fighter, x: float, y: float, sight: float) -> bool:
    """Whether a place is within `sight` and the field of view. Walls are another matter."""
    dx, dy = x - me.x, y - me.y
    if dx * dx + dy * dy > sight * sight:
        return False
    distance = length(dx, dy)
    return dx * me.face_x + dy * me.face_y >= rules.view_cos * distance or distance < _TOUCH * rules.diameter


@kernel
def sight_of(rules: Rules, other: Fighter) -> float:
    """From how far a bot can be seen."""
    return rules.sight * rules.sneak_visibility if other.behaviour == SNEAK else rules.sight


@kernel
def can_see(rules: Rules, walls: Room, me: Fighter, x: float, y: float, sight: float) -> bool:
    return faces(rules, me, x, y, sight) and is_clear(walls, me.x, me.y, x, y)


@kernel
def _feel_ground(world: World, me: Fighter) -> None:
    cell = int(me.y) * world.board.legroom.shape[1] + int(me.x)
    if cell != me.cell:
        ground = world.board.ground[cell]
        ground_class = 3 * int(ground.width_class) + int(ground.curvature_class)
        me.prompted |= ground_class != me.ground_class
        me.cell, me.pace, me.ground_class = cell, ground.pace, ground_class


@kernel
def _look_for_enemies(world: World, me: Fighter) -> None:
    rules, tick, enemies = world.rules[0], world.progress[0].tick, world.teams[1 - me.team]
    count = enemies.end - enemies.first
    # In a crowd, start from the enemy already being watched, or else from a different one each time.
    index = (
        me.nearest_enemy
        if me.nearest_enemy != NOBODY
        else enemies.first + (tick if count > _MOST_SIGHTINGS else 0) % count
    )
    view, traced, least = 0, 0, rules.sight * rules.sight + 1
    me.nearest_enemy, me.enemies_in_view, me.sees_quarry = NOBODY, 0, False
    for _ in range(count):
        other = world.bots[index]
        index = index + 1 if index + 1 < enemies.end else enemies.first
        if not (other.alive and faces(rules, me, other.x, other.y, sight_of(rules, other))):
            continue
        traced += 1
        if traced > _MOST_SIGHTINGS:
            break
        if not is_clear(world.board.sight, me.x, me.y, other.x, other.y):
            continue
        view |= 1 << ((other.index - enemies.first) & 31)
        me.enemies_in_view += 1
        me.sees_quarry |= other.index == me.quarry
        me.alert_until = max(me.alert_until, other.flash_until)
        other.seen_until = tick + _LOOK_EVERY - tick % _LOOK_EVERY
        squared = (other.x - me.x) * (other.x - me.x) + (other.y - me.y) * (other.y - me.y)
        if squared < least:
            me.nearest_enemy, least = other.index, squared
    me.triggered |= view != me.in_view
    me.in_view = view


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
