"""What each of the vocabulary's targets means for one bot at one moment."""

import math

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf.state import (
    FIRST_LANE,
    FLAG_HOME,
    NOWHERE,
    POSTS_NEARBY,
    Board,
    Fighter,
    Team,
    World,
)
from fieldcraft.games.ctf.vocabulary import (
    CURRENT_POINT,
    ENEMY_BASE,
    FLAG_CARRIER,
    MY_BASE,
    NARROW_LANE,
    NEAREST_ALLY,
    NEAREST_CHOKE,
    NEAREST_ENEMY,
    RANDOM_ALLY,
    RANDOM_ENEMY,
    RANDOM_POINT,
)
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.terrain.paths.route_table import nearest_hub


@kernel
def bot_meant(world: World, me: Fighter, target: int) -> int:
    """The living bot that a target names, or NOBODY."""
    index = NOBODY
    if target == FLAG_CARRIER:
        index = world.progress[0].carrier
    elif target == NEAREST_ENEMY:
        index = me.nearest_enemy
    elif target == NEAREST_ALLY:
        index = me.nearest_ally
    elif target == RANDOM_ENEMY:
        index = me.random_enemy
    elif target == RANDOM_ALLY:
        index = me.random_ally
    return index if index != NOBODY and world.bots[index].alive else NOBODY


@kernel
def place_meant(world: World, me: Fighter, target: int) -> tuple[float, float, int]:
    """Where a target is, and which landmark if it is one. One that does not exist is infinitely far."""
    if target < FLAG_CARRIER:
        return point_meant(world, me, target)
    if target >= NARROW_LANE:
        return lane_meant(world, me, target)
    if target >= NEAREST_CHOKE:
        x, y = place_of_post(world.board, post_meant(world, me, target))
    else:
        x, y = place_of_bot(world.bots, bot_meant(world, me, target))
    return x, y, NOWHERE


@kernel
def point_meant(world: World, me: Fighter, target: int) -> tuple[float, float, int]:
    if target in (MY_BASE, ENEMY_BASE):
        team = me.team if target == MY_BASE else 1 - me.team
        return world.teams[team].base_x, world.teams[team].base_y, team
    if target == CURRENT_POINT:
        return me.x, me.y, NOWHERE
    if target == RANDOM_POINT:
        return me.random_x, me.random_y, NOWHERE
    if not world.teams[me.team].knows_flag:
        return math.inf, math.inf, NOWHERE
    progress = world.progress[0]
    return progress.flag_x, progress.flag_y, NOWHERE if progress.flag_moved else FLAG_HOME


@kernel
def lane_meant(world: World, me: Fighter, target: int) -> tuple[float, float, int]:
    if world.progress[0].flag_moved or not world.teams[me.team].knows_flag:
        return math.inf, math.inf, NOWHERE
    return world.rules[0].flag_x, world.rules[0].flag_y, FIRST_LANE + target - NARROW_LANE


@kernel
def place_of_bot(bots: Table[Fighter], index: int) -> tuple[float, float]:
    return (math.inf, math.inf) if index == NOBODY else (bots[index].x, bots[index].y)


@kernel
def place_of_post(board: Board, cell: int) -> tuple[float, float]:
    if cell == NOWHERE:
        return math.inf, math.inf
    row = int((cell + 0.5) / board.legroom.shape[1])  # several times quicker than dividing whole numbers
    return cell - row * board.legroom.shape[1] + 0.5, row + 0.5


@kernel
def post_meant(world: World, me: Fighter, target: int) -> int:
    """The cell of the chokepoint, cover or ambush spot that a target names, or NOWHERE."""
    if not NEAREST_CHOKE <= target < NARROW_LANE:
        return NOWHERE
    if target == me.target:
        return me.post
    kind, must_be_free = divmod(target - NEAREST_CHOKE, 2)
    hub, team = nearest_hub(world.board.routes, me.cell), world.teams[me.team]
    nearest, least = NOWHERE, math.inf
    for place in range(POSTS_NEARBY):
        post = world.board.posts[kind, hub, place]
        if post.walk >= least:
            break
        walk = max(length(post.x - me.x, post.y - me.y), post.walk)
        is_open = walk < least
        for index in range(team.first, team.end if is_open and must_be_free else 0):
            ally = world.bots[index]
            is_open &= (ally.post != post.cell) | (not ally.alive) | (index == me.index)
        if is_open:
            nearest, least = post.cell, walk
    return nearest


@kernel
def draw_point(board: Board, me: Fighter) -> None:
    row, column = divmod(board.floor[random_index(me, len(board.floor))], board.legroom.shape[1])
    me.random_x, me.random_y = column + 0.5, row + 0.5


@kernel
def draw_bot(bots: Table[Fighter], team: Team, me: Fighter) -> int:
    """Any living member of `team` but `me`, or NOBODY."""
    skip = random_index(me, team.alive - int(team.first <= me.index < team.end))
    for index in range(team.first, team.end):
        if bots[index].alive and index != me.index:
            if skip == 0:
                return index
            skip -= 1
    return NOBODY


@kernel
def find_nearest_ally(bots: Table[Fighter], team: Team, me: Fighter) -> int:
    nearest, least = NOBODY, math.inf
    for index in range(team.first, team.end):
        dx, dy = bots[index].x - me.x, bots[index].y - me.y
        if bots[index].alive and index != me.index and dx * dx + dy * dy < least:
            nearest, least = index, dx * dx + dy * dy
    return nearest
