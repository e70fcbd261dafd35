"""Lists of the living bots: all of them, those of a team, and those near a place.

Every list is in the order of `World.bots`, because the rules break ties by that order. A grid that sorted the
bots by cell would lose it, so this is an implicit grid (Ericson, Real-Time Collision Detection, 7.1.5): each
column and each row has a set of bits, and the bots in a box are the intersection of its columns and rows.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import table
from fieldcraft.games.ctf.sim.state import BotGrid, BotIndices, Place, World

EITHER_TEAM = 2  # in place of a team's number

_FEWEST_BOTS = 40  # in a match with a grid; fewer are quicker to search one by one
_STRIP_WIDTH = 2.0  # diameters, of a column or a row
_MOST_STRIPS = 256
_ROUNDING = 1e-6  # cells; widens a search, so that it includes whatever a caller measures to be in reach

_WORD_BITS = 62  # so that a word is never negative
_MODULUS = 67  # the powers of two in a word all leave different remainders by this prime
_EXPONENTS = np.zeros(_MODULUS, np.uint8)  # by remainder
_EXPONENTS[[2**bit % _MODULUS for bit in range(_WORD_BITS)]] = range(_WORD_BITS)


class BotList(NamedTuple):
    """Rows of `World.bots`, in a tuple because a kernel cannot return a bare array."""

    indices: BotIndices


def new_grid(bots: int, side: int, diameter: float) -> BotGrid:
    """A grid for a level whose longer side is `side` cells. For a small match it has no rows or columns."""
    if bots < _FEWEST_BOTS:
        return BotGrid(np.zeros((2, 0, 0), np.int64), table(Place, 0), np.zeros(0, np.uint32), 0.0)
    strips = min(math.ceil(side / (_STRIP_WIDTH * diameter)), _MOST_STRIPS)
    before = np.zeros((2, strips + 1, math.ceil(bots / _WORD_BITS)), np.int64)
    return BotGrid(before, table(Place, bots), np.zeros(bots, np.uint32), strips / side)


@kernel
def list_living(world: World) -> None:
    """Bring `World.living` up to date after a death."""
    count = 0
    for me in world.bots:
        world.living[count] = me.index
        count += int(me.alive)


@kernel
def living_bots(world: World, team: int = EITHER_TEAM) -> BotList:
    """A team's living bots."""
    first, end = _span(world, team)
    return BotList(world.living[first:end])


@kernel
def has_grid(world: World) -> bool:
    return len(world.grid.places) > 0


@kernel
def update_grid(world: World) -> None:
    """Enter the living bots where they now stand. The grid is valid until one moves or dies."""
    if not has_grid(world):
        return
    grid, living = world.grid, living_bots(world).indices
    columns, rows = grid.before[0], grid.before[1]
    for strip in range(len(columns)):
        for word in range(columns.shape[1]):
            columns[strip, word] = rows[strip, word] = 0
    for number in range(len(living)):
        me, place = world.bots[living[number]], grid.places[number]
        place.x, place.y = me.x, me.y
        word, bit = divmod(number, _WORD_BITS)
        columns[_strip(grid, me.x) + 1, word] |= 1 << bit
        rows[_strip(grid, me.y) + 1, word] |= 1 << bit
    for strip in range(len(columns) - 1):
        for word in range(columns.shape[1]):
            columns[strip + 1, word] |= columns[strip, word]
            rows[strip + 1, word] |= rows[strip, word]


@kernel
def bots_near(world: World, team: int, x: float, y: float, reach: float) -> BotList:
    """A team's living bots within `reach` of (x, y), and in a small match its others too.

    The next call may overwrite the list.
    """
    first, end = _span(world, team)
    if not has_grid(world):
        return BotList(world.living[first:end])
    grid, count, reach = world.grid, 0, reach + _ROUNDING
    left, right = grid.before[0, _strip(grid, x - reach)], grid.before[0, _strip(grid, x + reach) + 1]
    top, bottom = grid.before[1, _strip(grid, y - reach)], grid.before[1, _strip(grid, y + reach) + 1]
    for word in range(first // _WORD_BITS, (end - 1) // _WORD_BITS + 1):
        start = word * _WORD_BITS
        bits = (right[word] ^ left[word]) & (bottom[word] ^ top[word])
        bits &= (1 << min(end - start, _WORD_BITS)) - (1 << max(first - start, 0))
        while bits:
            number = start + int(_EXPONENTS[(bits & -bits) % _MODULUS])  # of the lowest bit
            bits &= bits - 1
            dx, dy = grid.places[number].x - x, grid.places[number].y - y
            grid.found[count] = world.living[number]  # written always, to avoid a mispredicted branch
            count += int(dx * dx + dy * dy <= reach * reach)
    return BotList(grid.found[:count])


@kernel
def _span(world: World, team: int) -> tuple[int, int]:
    """Where a team's bots start and end in `World.living`."""
    middle = world.teams[0].alive
    return middle if team == 1 else 0, middle if team == 0 else middle + world.teams[1].alive


@kernel
def _strip(grid: BotGrid, coordinate: float) -> int:
    return min(max(int(coordinate * grid.scale), 0), grid.before.shape[1] - 2)
