"""Resolving a target, such as `nearestEnemy` or `freeCover`, to a bot or a position."""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf import vocabulary as words
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.sim.grid import bots_near, has_grid, living_bots
from fieldcraft.games.ctf.sim.state import NOWHERE, BotState, LevelTables, Rules, World
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.paths.route_table import nearest_hub

_FIRST_REACH = 2.0  # diameters that are searched first for the nearest ally


@kernel
def resolve_bot(world: World, me: BotState, target: int) -> int:
    """The bot that a target names, or NOBODY if it is dead or hidden."""
    index = NOBODY
    if target == words.FLAG_CARRIER:
        index = world.flags[world.teams[me.team].flag].carrier
    elif target == words.NEAREST_ENEMY:
        index = me.nearest_enemy
    elif target == words.NEAREST_ALLY:
        index = me.nearest_ally
    elif target == words.RANDOM_ENEMY:
        index = me.random_enemy
    elif target == words.RANDOM_ALLY:
        index = me.random_ally
    return index if index != NOBODY and is_located(world.rules[0], me.team, world.bots[index]) else NOBODY


@kernel
def is_located(rules: Rules, team: int, other: BotState) -> bool:
    """Whether a bot is alive, and the rules let `team` know where it is."""
    return other.alive & ((other.team == team) | other.is_seen | (not rules.hides_enemies))


@kernel
def resolve_target(world: World, me: BotState, target: int) -> tuple[float, float, int]:
    """A target's x and y, which are infinite if it is missing, and its landmark or NOWHERE."""
    if target < words.FLAG_CARRIER:
        return resolve_point(world, me, target)
    if target >= words.NARROW_LANE:
        return resolve_lane(world, me, target)
    if target >= words.NEAREST_CHOKE:
        x, y = spot_position(world.level, resolve_spot(world, me, target))
    else:
        x, y = bot_position(world.bots, resolve_bot(world, me, target))
    return x, y, NOWHERE


@kernel
def resolve_point(world: World, me: BotState, target: int) -> tuple[float, float, int]:
    """Like `resolve_target`, for a base, the flag, `currentPoint` or `randomPoint`."""
    if target in (words.MY_BASE, words.ENEMY_BASE):
        team = me.team if target == words.MY_BASE else 1 - me.team
        return world.teams[team].base_x, world.teams[team].base_y, team
    if target == words.CURRENT_POINT:
        return me.x, me.y, NOWHERE
    if target == words.RANDOM_POINT:
        return me.random_x, me.random_y, NOWHERE
    if not world.teams[me.team].knows_flag:
        return math.inf, math.inf, NOWHERE
    flag = world.flags[world.teams[me.team].flag]
    return flag.x, flag.y, NOWHERE if flag.has_moved else flag.home


@kernel
def resolve_lane(world: World, me: BotState, target: int) -> tuple[float, float, int]:
    """Like `resolve_target`, for a lane. Lanes are missing while the flag is away from its home."""
    flag = world.flags[world.teams[me.team].flag]
    if flag.has_moved or not world.teams[me.team].knows_flag:
        return math.inf, math.inf, NOWHERE
    return flag.home_x, flag.home_y, flag.first_lane + target - words.NARROW_LANE


@kernel
def bot_position(bots: Table[BotState], index: int) -> tuple[float, float]:
    return (math.inf, math.inf) if index == NOBODY else (bots[index].x, bots[index].y)


@kernel
def spot_position(level: LevelTables, cell: int) -> tuple[float, float]:
    if cell == NOWHERE:
        return math.inf, math.inf
    row = int((cell + 0.5) / level.clearance.shape[1])  # several times quicker than integer division
    return cell - row * level.clearance.shape[1] + 0.5, row + 0.5


@kernel
def resolve_spot(world: World, me: BotState, target: int) -> int:
    """The cell of the chokepoint, cover or ambush spot that a target names, or NOWHERE."""
    if not words.NEAREST_CHOKE <= target < words.NARROW_LANE:
        return NOWHERE
    if target == me.target:
        return me.spot
    kind, must_be_free = divmod(target - words.NEAREST_CHOKE, 2)
    hub = nearest_hub(world.level.routes, me.cell)
    nearest, least = NOWHERE, math.inf
    for rank in range(state.SPOTS_PER_HUB):
        spot = world.level.spots[kind, hub, rank]
        if spot.walk >= least:
            break
        walk = max(length(spot.x - me.x, spot.y - me.y), spot.walk)
        if walk < least and not (must_be_free and _is_taken(world, me, spot.cell)):
            nearest, least = spot.cell, walk
    return nearest


@kernel
def set_spot(world: World, me: BotState, cell: int) -> None:
    """Make `cell`, or NOWHERE, a bot's tactical spot, and keep its team's count of the bots at each."""
    if cell != me.spot:
        for changed, change in ((me.spot, -1), (cell, 1)):
            if changed != NOWHERE:
                _count_at_spot(world, me.team, changed, change)
        me.spot = cell


@kernel
def _count_at_spot(world: World, number: int, cell: int, change: int) -> None:
    team, row = world.teams[number], _row_of_spot(world, number, cell)
    spot = world.taken_spots[number, row]
    if row == team.taken_spots:
        spot.cell, spot.bots = cell, 0
        team.taken_spots += 1
    spot.bots += change
    if spot.bots == 0:  # the last row takes its place
        team.taken_spots -= 1
        last = world.taken_spots[number, team.taken_spots]
        spot.cell, spot.bots = last.cell, last.bots


@kernel
def _is_taken(world: World, me: BotState, cell: int) -> bool:
    """Whether a spot is the target of a living ally."""
    row = _row_of_spot(world, me.team, cell)
    is_listed = row < world.teams[me.team].taken_spots
    return is_listed and world.taken_spots[me.team, row].bots > int(me.spot == cell)


@kernel
def _row_of_spot(world: World, team: int, cell: int) -> int:
    """A spot's row among a team's taken spots, or else the first unused row."""
    row = 0
    while row < world.teams[team].taken_spots and world.taken_spots[team, row].cell != cell:
        row += 1
    return row


@kernel
def nearest_standable(level: LevelTables, x: float, y: float) -> tuple[float, float]:
    """The point itself if a bot can stand there, or else the centre of the nearest cell where one can."""
    rows, columns = level.clearance.shape
    if 0 <= x < columns and 0 <= y < rows and level.clearance[int(y), int(x)] > 0:
        return x, y
    nearest, least = level.floor[0], math.inf
    for cell in level.floor:
        dx, dy = cell % columns + 0.5 - x, cell // columns + 0.5 - y
        if dx * dx + dy * dy < least:
            nearest, least = cell, dx * dx + dy * dy
    return spot_position(level, nearest)


@kernel
def pick_random_point(level: LevelTables, me: BotState) -> None:
    """Set the bot's `randomPoint` to the centre of a random walkable cell."""
    row, column = divmod(level.floor[random_index(me, len(level.floor))], level.clearance.shape[1])
    me.random_x, me.random_y = column + 0.5, row + 0.5


@kernel
def pick_random_bot(world: World, team: int, me: BotState) -> int:
    """A random living member of `team` other than `me`, and not a hidden enemy; or NOBODY."""
    members, is_member = living_bots(world, team).indices, team == me.team
    if world.rules[0].hides_enemies and not is_member:
        chosen, seen = NOBODY, 0
        for index in members:
            if world.bots[index].is_seen:
                seen += 1
                chosen = int(index) if random_index(me, seen) == 0 else chosen
        return chosen
    count = len(members) - int(is_member)
    pick = random_index(me, count)
    if count == 0:
        return NOBODY
    return int(members[pick + int(is_member and members[pick] >= me.index)])


@kernel
def find_nearest_ally(world: World, me: BotState) -> int:
    """The nearest living ally, seen or not, or NOBODY. The search widens until it finds one."""
    nearest, reach = NOBODY, _FIRST_REACH * world.rules[0].diameter if has_grid(world) else math.inf
    while nearest == NOBODY and world.teams[me.team].alive > 1:
        least = reach * reach
        for index in bots_near(world, me.team, me.x, me.y, reach).indices:
            ally = world.bots[index]
            dx, dy = ally.x - me.x, ally.y - me.y
            if (ally.index != me.index) & (dx * dx + dy * dy < least):
                nearest, least = ally.index, dx * dx + dy * dy
        reach *= 2
    return nearest
