"""Resolving a target, such as `nearestEnemy` or `freeCover`, to a bot or a position."""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf import vocabulary as words
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.sim.state import NOWHERE, BotState, LevelTables, Team, World
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.paths.route_table import nearest_hub


@kernel
def resolve_bot(world: World, me: BotState, target: int) -> int:
    """The living bot that a target names, or NOBODY."""
    index = NOBODY
    if target == words.FLAG_CARRIER:
        index = world.progress[0].carrier
    elif target == words.NEAREST_ENEMY:
        index = me.nearest_enemy
    elif target == words.NEAREST_ALLY:
        index = me.nearest_ally
    elif target == words.RANDOM_ENEMY:
        index = me.random_enemy
    elif target == words.RANDOM_ALLY:
        index = me.random_ally
    return index if index != NOBODY and world.bots[index].alive else NOBODY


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
    progress = world.progress[0]
    return progress.flag_x, progress.flag_y, NOWHERE if progress.flag_moved else state.FLAG_HOME


@kernel
def resolve_lane(world: World, me: BotState, target: int) -> tuple[float, float, int]:
    """Like `resolve_target`, for a lane. Lanes are missing once the flag has been moved."""
    if world.progress[0].flag_moved or not world.teams[me.team].knows_flag:
        return math.inf, math.inf, NOWHERE
    return world.rules[0].flag_x, world.rules[0].flag_y, state.FIRST_LANE + target - words.NARROW_LANE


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
    hub, team = nearest_hub(world.level.routes, me.cell), world.teams[me.team]
    nearest, least = NOWHERE, math.inf
    for rank in range(state.SPOTS_PER_HUB):
        spot = world.level.spots[kind, hub, rank]
        if spot.walk >= least:
            break
        walk = max(length(spot.x - me.x, spot.y - me.y), spot.walk)
        is_better = walk < least
        for index in range(team.first, team.end if is_better and must_be_free else 0):
            ally = world.bots[index]
            is_better &= (ally.spot != spot.cell) | (not ally.alive) | (index == me.index)
        if is_better:
            nearest, least = spot.cell, walk
    return nearest


@kernel
def pick_random_point(level: LevelTables, me: BotState) -> None:
    """Set the bot's `randomPoint` to the centre of a random walkable cell."""
    row, column = divmod(level.floor[random_index(me, len(level.floor))], level.clearance.shape[1])
    me.random_x, me.random_y = column + 0.5, row + 0.5


@kernel
def pick_random_bot(bots: Table[BotState], team: Team, me: BotState) -> int:
    """A random living member of `team` other than `me`, or NOBODY."""
    skip = random_index(me, team.alive - int(team.first <= me.index < team.end))
    for index in range(team.first, team.end):
        if bots[index].alive and index != me.index:
            if skip == 0:
                return index
            skip -= 1
    return NOBODY


@kernel
def find_nearest_ally(bots: Table[BotState], team: Team, me: BotState) -> int:
    """The nearest living member of `team` other than `me`, seen or not, or NOBODY."""
    nearest, least = NOBODY, math.inf
    for index in range(team.first, team.end):
        dx, dy = bots[index].x - me.x, bots[index].y - me.y
        if bots[index].alive and index != me.index and dx * dx + dy * dy < least:
            nearest, least = index, dx * dx + dy * dy
    return nearest
