"""Bots near each other: finding them, flocking with allies, and bodies that block bodies.

Every effect is summed over pairs before any is applied, so the order of the bots does not matter.
"""

import math

from fieldcraft.core.geometry import at_most, length
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import BOIDS, NO_FLOCKING, Fighter, Rules, World

NEIGHBOURS_PER_BOT = 48  # room in the table; tightly packed bots need 30

_FLOCK_RANGE = 4.0  # diameters
_CONTACT_RANGE = 2.0  # diameters: one, and two of the longest steps
_PERSONAL_SPACE = 2.0  # diameters
_SEPARATION, _COHESION, _ALIGNMENT = 1.5, 0.05, 0.2  # weights of Reynolds's three rules (1987)
_STIFFNESS = 0.6  # of the force between particles
_MOST_SWAY = 0.5  # of a step, so that a flock always gains ground

# No bot stays stuck: one that is held up for this many ticks squeezes past whoever is in its way.
_PATIENCE_WITH_ALLIES, _PATIENCE_WITH_ENEMIES = 6, 34
_SQUEEZE = 8  # ticks
_HELD_UP = 0.4  # of the step that it wanted
_PARTING = 0.15  # diameters a tick, at which overlapping bodies part


@kernel
def find_neighbours(world: World) -> None:
    """Sort the bots by x, which from one tick to the next is nearly free, and sweep."""
    bots, order, rules = world.bots, world.by_x, world.rules[0]
    for place in range(1, len(order)):
        index = order[place]
        while place > 0 and bots[order[place - 1]].x > bots[index].x:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index

    reach = rules.diameter * (_CONTACT_RANGE if rules.flocking == NO_FLOCKING else _FLOCK_RANGE)
    count = 0
    for place in range(len(order)):
        one = bots[order[place]]
        if not one.alive:
            continue
        for later in range(place + 1, len(order)):
            other = bots[order[later]]
            dx, dy = other.x - one.x, other.y - one.y
            if dx > reach:
                break
            if other.alive and 0 < dx * dx + dy * dy < reach * reach and count < len(world.neighbours):
                pair = world.neighbours[count]
                pair.one, pair.other, pair.distance = one.index, other.index, length(dx, dy)
                pair.toward_x, pair.toward_y = dx / pair.distance, dy / pair.distance
                count += 1
    world.progress[0].neighbours = count


@kernel
def flock(world: World) -> None:
    """Let allies bend each other's steps, except beside a wall, where there is no room to."""
    rules = world.rules[0]
    if rules.flocking == NO_FLOCKING:
        return
    for index in range(world.progress[0].neighbours):
        pair = world.neighbours[index]
        one, other = world.bots[pair.one], world.bots[pair.other]
        if one.team == other.team:
            pull = _attraction(rules, pair.distance / rules.diameter) * rules.speed
            x, y = pull * pair.toward_x, pull * pair.toward_y
            if rules.flocking == BOIDS:
                x, y = (
                    x + _ALIGNMENT * (other.step_x - one.step_x),
                    y + _ALIGNMENT * (other.step_y - one.step_y),
                )
            one.sway_x, one.sway_y, one.flockmates = one.sway_x + x, one.sway_y + y, one.flockmates + 1
            other.sway_x, other.sway_y, other.flockmates = (
                other.sway_x - x,
                other.sway_y - y,
                other.flockmates + 1,
            )

    for me in world.bots:
        if me.flockmates > 0 and world.board.legroom[int(me.y), int(me.x)] > 1:
            speed = length(me.want_x, me.want_y)
            x, y = at_most(me.sway_x / me.flockmates, me.sway_y / me.flockmates, _MOST_SWAY * speed)
            me.want_x, me.want_y = at_most(me.want_x + x, me.want_y + y, speed)
        me.sway_x, me.sway_y, me.flockmates = 0.0, 0.0, 0


@kernel
def _attraction(rules: Rules, distance: float) -> float:
    """Negative where two allies are too close. Particles follow a soft Lennard-Jones curve."""
    if rules.flocking == BOIDS:
        return _COHESION * distance - _SEPARATION * max(1 - distance / _PERSONAL_SPACE, 0.0)
    closeness = _PERSONAL_SPACE / max(distance, 1.0)
    return _STIFFNESS * closeness * (1 - closeness)


@kernel
def block_bodies(world: World) -> None:
    """Cut each step so that no two bodies can meet: each of a pair may use half the gap between them."""
    diameter = world.rules[0].diameter
    for me in world.bots:
        me.shove_x, me.shove_y, me.headway, me.jostled = 0.0, 0.0, 1.0, False
    # The first round slides steps round bodies; the second shortens any that still meet one.
    for is_final in (False, True):
        for index in range(world.progress[0].neighbours):
            pair = world.neighbours[index]
            one, other = world.bots[pair.one], world.bots[pair.other]
            patience = _PATIENCE_WITH_ALLIES if one.team == other.team else _PATIENCE_WITH_ENEMIES
            if pair.distance < _CONTACT_RANGE * diameter and max(one.stalled, other.stalled) < patience:
                allowance = max((pair.distance - diameter) / 2, -_PARTING * diameter)
                _give_way(one, pair.toward_x, pair.toward_y, allowance, is_final)
                _give_way(other, -pair.toward_x, -pair.toward_y, allowance, is_final)
    for me in world.bots:
        me.step_x, me.step_y = at_most(
            (me.want_x + me.shove_x) * me.headway,
            (me.want_y + me.shove_y) * me.headway,
            world.rules[0].speed * me.pace,
        )


@kernel
def _give_way(me: Fighter, x: float, y: float, allowance: float, is_final: bool) -> None:
    """Keep a step from going more than `allowance` in the direction (x, y)."""
    if is_final:
        advance = (me.want_x + me.shove_x) * x + (me.want_y + me.shove_y) * y
        if advance > max(allowance, 0.0) + 1e-9:
            me.headway = min(me.headway, max(allowance, 0.0) / advance)
        return
    advance = me.want_x * x + me.want_y * y
    if advance > allowance:
        lean = me.want_y * x - me.want_x * y
        aside = (
            math.copysign(
                max(advance - max(allowance, 0.0), 0.0), lean if abs(lean) > 1e-9 else me.handedness
            )
            / 2
        )
        me.shove_x -= (advance - allowance) * x + aside * y
        me.shove_y -= (advance - allowance) * y - aside * x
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
