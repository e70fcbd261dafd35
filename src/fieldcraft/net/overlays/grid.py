"""Finding the players near a point, for an overlay that has all their states in one place.

The grid's cells are one radius wide and it wraps round, so the world may be of any size.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net.building import Population
from fieldcraft.net.contacts import shortlist
from fieldcraft.net.port import Sighting
from fieldcraft.net.sightings import squared_distance
from fieldcraft.net.state import NOBODY, Net

_LEAST_SIDE = 3  # cells; with fewer, a search would meet the same one twice


class Grid(NamedTuple):
    states: Table[Sighting]  # for each player
    firsts: Ints  # [x, y, z]: a player in that cell, or NOBODY
    nexts: Ints  # another in the same cell as this one


def new_grid(population: Population) -> Grid:
    peers = len(population)
    side = max(math.ceil(peers ** (1 / (2 if population.is_flat else 3))), _LEAST_SIDE)
    firsts = np.full((side, side, 1 if population.is_flat else side), NOBODY, np.int64)
    return Grid(table(Sighting, peers, player=NOBODY), firsts, np.zeros(peers, np.int64))


@kernel
def _cell(state: Sighting, width: float) -> tuple[int, int, int]:
    return math.floor(state.x / width), math.floor(state.y / width), math.floor(state.z / width)


@kernel
def fill_grid(net: Net, grid: Grid) -> int:
    """Sort the states into cells, less those whose player is NOBODY. Returns how many there are."""
    side, _, depth = grid.firsts.shape
    for x in range(side):
        for y in range(side):
            for z in range(depth):
                grid.firsts[x, y, z] = NOBODY
    count = 0
    for player in range(len(grid.states)):
        if grid.states[player].player != NOBODY:
            x, y, z = _cell(grid.states[player], net.rules[0].radius)
            grid.nexts[player] = grid.firsts[x % side, y % side, z % depth]
            grid.firsts[x % side, y % side, z % depth] = player
            count += 1
    return count


@kernel
def find_near(net: Net, grid: Grid, centre: Sighting) -> int:
    """Shortlist the other players within the radius of one, nearest first. Returns how many were kept."""
    radius = net.rules[0].radius
    side, _, depth = grid.firsts.shape
    middle_x, middle_y, middle_z = _cell(centre, radius)
    kept = found = 0
    for x in range(middle_x - 1, middle_x + 2):
        for y in range(middle_y - 1, middle_y + 2):
            for z in range(middle_z - 1, middle_z - 1 + min(depth, 3)):
                other = grid.firsts[x % side, y % side, z % depth]
                while other != NOBODY:
                    distance = squared_distance(centre, grid.states[other])
                    if distance <= radius * radius and other != centre.player:
                        kept = shortlist(net.shortlist, kept, other, distance)
                        found += 1
                    other = grid.nexts[other]
    net.ledger[0].crowded_out += found - kept
    return kept
