"""Allies that bend each other's way: Reynolds's boids, or forces between particles."""

from fieldcraft.core.geometry import clamp_length
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.crowd import aim
from fieldcraft.games.ctf.state import BOIDS, Rules, World

_PERSONAL_SPACE = 2.0  # diameters
_SEPARATION, _COHESION, _ALIGNMENT = 1.5, 0.05, 0.2  # the weights of the boids' three rules
_STIFFNESS = 0.6  # of the force between particles
_MOST_SWAY = 0.5  # strides, so that a flock always gains ground


@kernel
def flock(world: World) -> None:
    """Give each bot the mean of its allied neighbours' pulls, which it keeps until the next survey."""
    rules = world.rules[0]
    alignment = _ALIGNMENT / rules.speed if rules.flocking == BOIDS else 0.0
    for me in world.bots:
        me.sway_x, me.sway_y, me.flockmates = 0.0, 0.0, 0
    for index in range(world.progress[0].neighbours):
        pair = world.neighbours[index]
        one, other = world.bots[pair.one], world.bots[pair.other]
        if one.team == other.team:
            aim(pair, one, other)
            pull = _attraction(rules, pair.distance / rules.diameter)
            x = pull * pair.toward_x + alignment * (other.step_x - one.step_x)
            y = pull * pair.toward_y + alignment * (other.step_y - one.step_y)
            one.sway_x, one.sway_y = one.sway_x + x, one.sway_y + y
            other.sway_x, other.sway_y = other.sway_x - x, other.sway_y - y
            one.flockmates += 1
            other.flockmates += 1
    for me in world.bots:
        if me.flockmates > 0:
            me.sway_x, me.sway_y = clamp_length(
                me.sway_x / me.flockmates, me.sway_y / me.flockmates, _MOST_SWAY
            )


@kernel
def _attraction(rules: Rules, distance: float) -> float:
    """Negative where two allies are too close. Particles follow a soft Lennard-Jones curve."""
    if rules.flocking == BOIDS:
        return _COHESION * distance - _SEPARATION * max(1 - distance / _PERSONAL_SPACE, 0.0)
    closeness = _PERSONAL_SPACE / max(distance, 1.0)
    return _STIFFNESS * closeness * (1 - closeness)
