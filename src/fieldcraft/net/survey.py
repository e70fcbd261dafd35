"""Holding what peers believe against the true world, at the end of each step.

A fixed random panel of observers is compared with every player, by brute force. So the cost grows only in
proportion to the population, however it crowds, and no code is shared with the overlays' own searches.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.chance import derive_key
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net.port import Port
from fieldcraft.net.sightings import squared_distance

_OUTSIDE, _FOUND = 0, -1  # and otherwise the time since which a neighbour has gone unnoticed


class Sums:
    """Over all observers and steps. A neighbour is truly within the radius; a belief says that one is."""

    observations: int
    neighbours: int
    beliefs: int
    matches: int  # neighbours that were believed in
    error: float  # in their positions
    age: int  # of their sightings, in milliseconds
    discoveries: int
    discovery_time: int  # milliseconds
    misses: int  # neighbours that left again before they were found


class Spot:
    x: float  # infinite for a player who is out of the game
    y: float
    z: float


class Survey(NamedTuple):
    sums: Table[Sums]  # one row
    observers: Ints
    waits: NDArray[np.int32]  # [observer, player]
    truth: Table[Spot]  # scratch, close together
    believed: Ints  # scratch: each player's place in the observer's table, or -1


def new_survey(peers: int, most_observers: int, seed: int) -> Survey:
    random = np.random.default_rng(derive_key("observers", seed))
    observers = np.sort(random.permutation(peers)[:most_observers])
    waits = np.zeros((len(observers), peers), np.int32)
    return Survey(table(Sums, 1), observers, waits, table(Spot, peers), np.full(peers, -1, np.int64))


@entry_point
def take_survey(survey: Survey, port: Port, radius: float, now: int) -> None:
    for index in range(len(port.players)):
        player, spot = port.players[index], survey.truth[index]
        spot.x = player.x if player.present and port.online[index] else math.inf
        spot.y, spot.z = player.y, player.z
    for row in range(len(survey.observers)):
        if survey.truth[survey.observers[row]].x < math.inf:
            _observe(survey, port, row, radius * radius, now)
        else:
            for index in range(len(port.players)):
                survey.waits[row, index] = _OUTSIDE


@kernel
def _observe(survey: Survey, port: Port, row: int, reach: float, now: int) -> None:
    sums, peer, waits = survey.sums[0], survey.observers[row], survey.waits[row]
    me, known = survey.truth[peer], port.known[peer]
    sums.observations += 1
    for place in range(port.known_counts[peer]):
        if squared_distance(me, known[place]) <= reach:
            survey.believed[known[place].player] = place
            sums.beliefs += 1

    for other in range(len(survey.truth)):
        if squared_distance(me, survey.truth[other]) > reach or other == peer:
            if waits[other] != _OUTSIDE:
                sums.misses += int(waits[other] != _FOUND)
                waits[other] = _OUTSIDE
            continue
        sums.neighbours += 1
        if waits[other] == _OUTSIDE:
            waits[other] = now
        if survey.believed[other] >= 0:
            sighting = known[survey.believed[other]]
            sums.matches += 1
            sums.error += math.sqrt(squared_distance(survey.truth[other], sighting))
            sums.age += now - int(sighting.sent_at)
            if waits[other] != _FOUND:
                sums.discoveries += 1
                sums.discovery_time += now - int(waits[other])
                waits[other] = _FOUND

    for place in range(port.known_counts[peer]):
        survey.believed[known[place].player] = -1
