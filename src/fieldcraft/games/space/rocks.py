"""Asking the chart about asteroids."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import RandomStream, uniform
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.state import CEILING, LARGEST_ROCK, NOTHING, SHIP_RADIUS, Field
from fieldcraft.games.space.vectors import NEVER, Vector, along, minus, place_of, squared_gap, time_of_impact


@kernel
def first_rock(field: Field, start: Vector, step: Vector, margin: float) -> tuple[int, float]:
    """The first asteroid that a step comes within `margin` of, and when; or else NOTHING and NEVER."""
    middle, reach = along(start, step, 0.5), max(abs(step[0]), abs(step[1])) / 2 + LARGEST_ROCK + margin
    first, earliest = NOTHING, NEVER
    for row in rows(field.rock_grid, middle, reach):
        for index in strip(field.rock_grid, row, middle, reach):
            rock = field.rocks[index]
            time = time_of_impact(minus(place_of(rock), start), step, rock.radius + margin)
            if time < earliest:
                first, earliest = index, time
    return first, earliest


@kernel
def clear_place(field: Field, dice: RandomStream, middle: Vector, spread: float, radius: float) -> Vector:
    """A random place within `spread` of `middle` that is in the belt, and in no asteroid."""
    while True:
        x, y, z = 2 * uniform(dice) - 1, 2 * uniform(dice) - 1, 2 * uniform(dice) - 1
        place = middle[0] + spread * x, middle[1] + spread * y, middle[2] + min(spread, CEILING / 2) * z
        is_inside = x * x + y * y <= 1 and place[0] * place[0] + place[1] * place[1] <= radius * radius
        if is_inside and _is_clear(field, place):
            return place


@kernel
def _is_clear(field: Field, place: Vector) -> bool:
    reach = LARGEST_ROCK + SHIP_RADIUS
    for row in rows(field.rock_grid, place, reach):
        for index in strip(field.rock_grid, row, place, reach):
            rock = field.rocks[index]
            if squared_gap(place_of(rock), place) < (rock.radius + SHIP_RADIUS) * (rock.radius + SHIP_RADIUS):
                return False
    return True
