"""Bots near each other: finding them, and bodies that block bodies.

Every effect is summed over pairs before any is applied, so the order of the bots does not matter.
"""

import math

from fieldcraft.core.geometry import clamp_length, length, unit
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import Fighter, Neighbours, World

NEIGHBOURS_PER_BOT = 48  # room in the table; tightly packed bots need 30
SURVEY_EVERY = 3  # ticks between searches for neighbours

_RANGE = 4.0  # diameters; from further, two bots at the greatest speed cannot meet before the next search

# No bot stays stuck: one that is held up for this many ticks squeezes past whoever is in its way.
_PATIENCE_WITH_ALLIES, _PATIENCE_WITH_ENEMIES = 15, 40
_SQUEEZE = 8  # ticks
_HELD_UP = 0.2  # of the step that it wanted
_PARTING = 0.15  # diameters a tick, at which overlapping bodies part


@kernel
def find_neighbours(world: World) -> None:
    """Sort the bots by x, which from one tick to the next is nearly free, and sweep."""
    bots, order = world.bots, world.by_x
    for place in range(1, len(order)):
        index = order[place]
        while place > 0 and bots[order[place - 1]].x > bots[index].x:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index

    reach, count = _RANGE * world.rules[0].diameter, 0
    for place in range(len(order)):
        one = bots[order[place]]
        if not one.alive:
            continue
        for later in range(place + 1, len(order)):
            other = bots[order[later]]
            dx, dy = other.x - one.x, other.y - one.y
            if dx > reach:
                break
            if count < len(world.neighbours):
                world.neighbours[count].one, world.neighbours[count].other = one.index, other.index
                count += int(other.alive & (dx * dx + dy * dy < reach * reach))
    world.progress[0].neighbours = count


@kernel
def aim(pair: Neighbours, one: Fighter, other: Fighter) -> None:
    dx, dy = other.x - one.x, other.y - one.y
    pair.distance, (pair.toward_x, pair.toward_y) = length(dx, dy), unit(dx, dy)


@kernel
def _find_contacts(world: World) -> int:
    """List the pairs that could meet in this tick, and count them."""
    reach, count = world.rules[0].diameter + 2 * world.rules[0].speed, 0
    for index in range(world.progress[0].neighbours):
        pair = world.neighbours[index]
        one, other = world.bots[pair.one], world.bots[pair.other]
        dx, dy = other.x - one.x, other.y - one.y
        patience = _PATIENCE_WITH_ALLIES if one.team == other.team else _PATIENCE_WITH_ENEMIES
        is_solid = one.alive & other.alive & (max(one.stalled, other.stalled) < patience)
        world.contacts[count] = index  # with no branch for the processor to mispredict
        count += int(is_solid & (dx * dx + dy * dy < reach * reach))
    for index in range(count):
        pair = world.neighbours[world.contacts[index]]
        aim(pair, world.bots[pair.one], world.bots[pair.other])
    return count


@kernel
def block_bodies(world: World) -> None:
    """Cut each step so that no two bodies can meet: each of a pair may use half the gap between them."""
    rules, contacts = world.rules[0], _find_contacts(world)
    # The first round slides steps round bodies; the second shortens any that still meet one.
    for is_final in (False, True):
        is_tight = False
        for index in range(contacts):
            pair = world.neighbours[world.contacts[index]]
            one, other = world.bots[pair.one], world.bots[pair.other]
            allowance = max((pair.distance - rules.diameter) / 2, -_PARTING * rules.diameter)
            _give_way(one, pair.toward_x, pair.toward_y, allowance, is_final)
            _give_way(other, -pair.toward_x, -pair.toward_y, allowance, is_final)
            is_tight |= one.jostled | other.jostled
        if not is_tight:
            return
    for me in world.bots:
        if me.jostled:
            me.step_x, me.step_y = clamp_length(
                me.step_x * me.headway, me.step_y * me.headway, rules.speed * me.pace
            )


@kernel
def _give_way(me: Fighter, x: float, y: float, allowance: float, is_final: bool) -> None:
    """Keep a step from going more than `allowance` in the direction (x, y)."""
    room = max(allowance, 0.0)
    if is_final:
        advance = me.step_x * x + me.step_y * y
        if advance > room + 1e-9:
            me.headway = min(me.headway, room / advance)
        return
    advance = me.want_x * x + me.want_y * y
    if advance > allowance:
        lean = me.want_y * x - me.want_x * y
        aside = math.copysign(max(advance - room, 0.0) / 2, lean if abs(lean) > 1e-9 else me.handedness)
        me.step_x -= (advance - allowance) * x + aside * y
        me.step_y -= (advance - allowance) * y - aside * x
        me.jostled = True


@kernel
def note_headway(me: Fighter) -> None:
    """Count how long bodies have held a bot up. The count jumps when patience ends, then drains."""
    wanted = me.want_x * me.want_x + me.want_y * me.want_y
    if me.jostled and me.step_x * me.want_x + me.step_y * me.want_y < _HELD_UP * wanted:
        me.stalled += 1
        if me.stalled in (_PATIENCE_WITH_ALLIES, _PATIENCE_WITH_ENEMIES):
            me.stalled += _SQUEEZE
    elif me.stalled > 0:
        me.stalled -= 1
