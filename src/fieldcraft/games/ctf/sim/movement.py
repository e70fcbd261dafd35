"""Moving bots: turning, walking, flocking, and collisions with walls and with other bots.

Effects between two bots are summed over all pairs before any is applied, so the bots' order does not matter.
"""

from typing import Any

from fieldcraft.core.geometry import clamp_length, length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.sim.grid import living_bots
from fieldcraft.games.ctf.sim.state import BOIDS, NO_FLOCKING, BotState, Rules, World
from fieldcraft.terrain.agents.body import bend_step, shorten_step, turn
from fieldcraft.terrain.nav_grid import WallDistances

NEIGHBOURS_PER_BOT = 48  # rows of the table of pairs; tightly packed bots need 30
_SEARCH_EVERY = 3  # ticks between searches for neighbours
_NEIGHBOUR_RANGE = 4.0  # diameters; bots that are further apart cannot meet before the next search

# A bot that has been blocked for this many ticks squeezes past the other bot, so that none stays stuck.
_WAIT_FOR_ALLY, _WAIT_FOR_ENEMY = 15, 40
_SQUEEZE = 8  # ticks for which a squeezing bot passes through others
_BLOCKED_BELOW = 0.2  # a bot counts as blocked if it makes less than this share of its wanted step
_SEPARATION_SPEED = 0.15  # diameters a tick at which overlapping bots separate

_PERSONAL_SPACE = 2.0  # diameters within which flockmates repel each other
_SEPARATION, _COHESION, _ALIGNMENT = 1.5, 0.05, 0.2  # the weights of the boids' three rules
_STIFFNESS = 0.6  # of the force between particles
_MAX_FLOCK_PULL = 0.5  # as a share of a step, so that a flock always makes progress


@kernel
def move(world: World) -> None:
    """Turn each bot and move it one step, as far as other bots and walls allow."""
    rules, clearance = world.rules[0], world.level.clearance
    if world.progress[0].tick % _SEARCH_EVERY == 0:
        _find_neighbours(world)
        if rules.flocking != NO_FLOCKING:
            _flock(world)
    for index in living_bots(world).indices:
        me = world.bots[index]
        turn(me, rules.turn_cos, rules.turn_sin)
        _choose_velocity(rules, clearance, me)
    _block_bodies(world)
    for index in living_bots(world).indices:
        me = world.bots[index]
        x, y = _slide(clearance, me.x, me.y, me.step_x, me.step_y, rules.wall_margin)
        me.step_x, me.step_y = x - me.x, y - me.y
        me.x, me.y = x, y
        _count_blocked_ticks(me)


@kernel
def list_for_sweep(world: World) -> None:
    """Have the next search for neighbours consider every bot, after some have come to life."""
    for me in world.bots:
        world.by_x[me.index].bot = me.index
    world.progress[0].swept = len(world.bots)


@kernel
def _choose_velocity(rules: Rules, clearance: WallDistances, me: BotState) -> None:
    """Set the wanted step: slower sideways or backwards, and bent by flocking unless a wall is adjacent."""
    x, y = me.move_x, me.move_y
    forwards = x * me.face_x + y * me.face_y
    step = me.max_step * (1 - (1 - rules.backward_speed) * (1 - forwards) / 2)
    if me.flockmates > 0 and (x != 0 or y != 0) and clearance[int(me.y), int(me.x)] > 1:
        x, y = clamp_length(x + me.flock_x, y + me.flock_y, 1.0)
    me.want_x, me.want_y = me.step_x, me.step_y = x * step, y * step
    me.step_share, me.is_blocked = 1.0, False


@kernel
def _slide(
    clearance: WallDistances, x: float, y: float, dx: float, dy: float, margin: float
) -> tuple[float, float]:
    """Where a step ends if it slides along walls, keeping `margin` (under half a cell) from blocked cells."""
    longest = max(abs(dx), abs(dy))
    if longest + margin < int(clearance[int(y), int(x)]) - 1:
        return x + dx, y + dy
    pieces, safe = 1, 0.95 * margin  # no piece is long enough to enter a blocked cell
    if dx * dx + dy * dy >= safe * safe:
        pieces += int(length(dx, dy) / safe)
        dx, dy = dx / pieces, dy / pieces
    for _ in range(pieces):
        x, y = x + dx, y + dy
        column, row = int(x), int(y)
        across, down = (1 if x - column > 0.5 else -1), (1 if y - row > 0.5 else -1)
        corner_x, corner_y = column + (across + 1) // 2, row + (down + 1) // 2
        gap_x, gap_y = abs(x - corner_x), abs(y - corner_y)
        is_beside, is_below = clearance[row, column + across] == 0, clearance[row + down, column] == 0
        if is_beside and gap_x < margin:
            x = corner_x - across * margin
        if is_below and gap_y < margin:
            y = corner_y - down * margin
        if not (is_beside or is_below) and clearance[row + down, column + across] == 0:
            gap = length(gap_x, gap_y)
            if gap < margin:
                x, y = corner_x - across * gap_x * margin / gap, corner_y - down * gap_y * margin / gap
    return x, y


@kernel
def _find_neighbours(world: World) -> None:
    """List the pairs of nearby bots by sort and sweep."""
    _sort_by_x(world)
    entries: Any = world.by_x[: world.progress[0].swept]
    pairs = world.neighbours
    reach, count = _NEIGHBOUR_RANGE * world.rules[0].diameter, 0
    for rank in range(len(entries)):
        x, y, bot = entries[rank].x, entries[rank].y, entries[rank].bot
        for other in entries[rank + 1 :]:
            dx, dy = other.x - x, other.y - y
            if dx > reach or count == len(pairs):
                break
            pairs[count].one, pairs[count].other = bot, other.bot
            count += int(dx * dx + dy * dy < reach * reach)
    world.progress[0].neighbours = count


@kernel
def _sort_by_x(world: World) -> None:
    """Sort the living bots from left to right, by insertion, since the order changes little."""
    entries, count = world.by_x, 0
    for old in range(world.progress[0].swept):
        me, rank = world.bots[entries[old].bot], count
        if me.alive:
            while rank > 0 and entries[rank - 1].x > me.x:
                entries[rank] = entries[rank - 1]
                rank -= 1
            entries[rank].x, entries[rank].y, entries[rank].bot = me.x, me.y, me.index
            count += 1
    world.progress[0].swept = count


@kernel
def _separation(one: BotState, other: BotState) -> tuple[float, float, float]:
    """The distance between two bots, and the direction from one to the other."""
    dx, dy = other.x - one.x, other.y - one.y
    toward_x, toward_y = unit(dx, dy)
    return length(dx, dy), toward_x, toward_y


@kernel
def _find_contacts(world: World) -> int:
    """List the pairs that could meet in this tick, and count them."""
    bots, contacts, diameter = world.bots, world.contacts, world.rules[0].diameter
    reach, near, count = diameter + 2 * world.rules[0].speed, 0, 0
    for index in range(world.progress[0].neighbours):
        pair = world.neighbours[index]
        dx, dy = bots[pair.other].x - bots[pair.one].x, bots[pair.other].y - bots[pair.one].y
        contacts[near].one, contacts[near].other = pair.one, pair.other  # always, to avoid a branch
        near += int(dx * dx + dy * dy < reach * reach)
    for index in range(near):
        pair = contacts[index]
        one, other, contact = bots[pair.one], bots[pair.other], contacts[count]
        contact.one, contact.other = pair.one, pair.other
        distance, contact.toward_x, contact.toward_y = _separation(one, other)
        contact.allowance = max((distance - diameter) / 2, -_SEPARATION_SPEED * diameter)
        wait = _WAIT_FOR_ALLY if one.team == other.team else _WAIT_FOR_ENEMY
        count += int(one.alive & other.alive & (max(one.blocked_ticks, other.blocked_ticks) < wait))
    return count


@kernel
def _block_bodies(world: World) -> None:
    """Limit each step so that no two bots collide: each bot of a pair may use half the gap between them."""
    rules, contacts = world.rules[0], _find_contacts(world)
    # The first round slides steps round bodies; the second shortens any that still meet one.
    for is_final in (False, True):
        is_tight = False
        for index in range(contacts):
            pair = world.contacts[index]
            one, other = world.bots[pair.one], world.bots[pair.other]
            _limit_step(one, pair.toward_x, pair.toward_y, pair.allowance, is_final)
            _limit_step(other, -pair.toward_x, -pair.toward_y, pair.allowance, is_final)
            is_tight |= one.is_blocked | other.is_blocked
        if not is_tight:
            return
    for index in living_bots(world).indices:
        me = world.bots[index]
        if me.is_blocked:
            x, y = me.step_x * me.step_share, me.step_y * me.step_share
            me.step_x, me.step_y = clamp_length(x, y, rules.speed * me.pace)


@kernel
def _limit_step(me: BotState, x: float, y: float, allowance: float, is_final: bool) -> None:
    """Keep a step from going more than `allowance` in the direction (x, y)."""
    if is_final:
        shorten_step(me, x, y, allowance)
    else:
        bend_step(me, x, y, allowance)


@kernel
def _count_blocked_ticks(me: BotState) -> None:
    """Count how long other bots have blocked this bot. At a waiting limit the count jumps, then drains."""
    wanted = me.want_x * me.want_x + me.want_y * me.want_y
    if me.is_blocked and me.step_x * me.want_x + me.step_y * me.want_y < _BLOCKED_BELOW * wanted:
        me.blocked_ticks += 1
        if me.blocked_ticks in (_WAIT_FOR_ALLY, _WAIT_FOR_ENEMY):
            me.blocked_ticks += _SQUEEZE
    elif me.blocked_ticks > 0:
        me.blocked_ticks -= 1


@kernel
def _flock(world: World) -> None:
    """Give each bot the mean pull of nearby allies, as Reynolds's boids or as particles."""
    rules = world.rules[0]
    alignment = _ALIGNMENT / rules.speed if rules.flocking == BOIDS else 0.0
    for index in living_bots(world).indices:
        me = world.bots[index]
        me.flock_x, me.flock_y, me.flockmates = 0.0, 0.0, 0
    for row in range(world.progress[0].neighbours):
        pair = world.neighbours[row]
        one, other = world.bots[pair.one], world.bots[pair.other]
        if one.team == other.team:
            distance, toward_x, toward_y = _separation(one, other)
            pull = _attraction(rules, distance / rules.diameter)
            x = pull * toward_x + alignment * (other.step_x - one.step_x)
            y = pull * toward_y + alignment * (other.step_y - one.step_y)
            one.flock_x, one.flock_y = one.flock_x + x, one.flock_y + y
            other.flock_x, other.flock_y = other.flock_x - x, other.flock_y - y
            one.flockmates += 1
            other.flockmates += 1
    for index in living_bots(world).indices:
        me = world.bots[index]
        if me.flockmates > 0:
            x, y = me.flock_x / me.flockmates, me.flock_y / me.flockmates
            me.flock_x, me.flock_y = clamp_length(x, y, _MAX_FLOCK_PULL)


@kernel
def _attraction(rules: Rules, distance: float) -> float:
    """The pull between two allies; negative if too close. Particles follow a soft Lennard-Jones curve."""
    if rules.flocking == BOIDS:
        return _COHESION * distance - _SEPARATION * max(1 - distance / _PERSONAL_SPACE, 0.0)
    closeness = _PERSONAL_SPACE / max(distance, 1.0)
    return _STIFFNESS * closeness * (1 - closeness)
