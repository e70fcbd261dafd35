"""The contacts of the peer whose round it is, copied into columns.

A round compares every contact with every update to forward and every sector to fill. Over columns, and with
no branches, those loops run on the processor's vector units.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats
from fieldcraft.net.sightings import Point
from fieldcraft.net.state import NOBODY, Net

X, Y, Z, SCORE = range(4)


class Chart(NamedTuple):
    columns: Floats  # [column, place]: the contacts, then the peer itself, and last a place that is spare
    places: NDArray[np.int16]  # for each player; if it is not on the chart NOBODY, which is the spare place


def new_chart(peers: int, contacts: int) -> Chart:
    return Chart(np.zeros((4, contacts + 2)), np.full(peers, NOBODY, np.int16))


@kernel
def draw(net: Net, chart: Chart, peer: int) -> None:
    count = net.known_counts[peer]
    for place in range(count):
        _plot(chart, place, net.known[peer][place])
        chart.places[net.contact_ids[peer, place]] = place
    _plot(chart, count, net.avatars[peer])


@kernel
def _plot(chart: Chart, place: int, point: Point) -> None:
    chart.columns[X, place], chart.columns[Y, place], chart.columns[Z, place] = point.x, point.y, point.z


@kernel
def erase(net: Net, chart: Chart, peer: int) -> None:
    for place in range(net.known_counts[peer]):
        chart.places[net.contact_ids[peer, place]] = NOBODY


@kernel
def score_by_distance(chart: Chart, count: int, centre: Point) -> None:
    """Score each place with its squared distance from a point."""
    xs, ys, zs, scores = chart.columns[X], chart.columns[Y], chart.columns[Z], chart.columns[SCORE]
    centre_x, centre_y, centre_z = centre.x, centre.y, centre.z
    for place in range(count):
        x, y, z = xs[place] - centre_x, ys[place] - centre_y, zs[place] - centre_z
        scores[place] = x * x + y * y + z * z


@kernel
def strike_out(chart: Chart, player: int) -> None:
    chart.columns[SCORE, chart.places[player]] = math.inf


@kernel
def count_within(chart: Chart, count: int, most: float) -> int:
    scores, within = chart.columns[SCORE], 0
    for place in range(count):
        within += int(scores[place] <= most)
    return within


@kernel
def lowest(chart: Chart, count: int) -> int:
    """The place with the lowest score, or NOBODY if all are struck out."""
    scores, best, least = chart.columns[SCORE], NOBODY, math.inf
    for place in range(count):
        best = place if scores[place] < least else best
        least = scores[place] if scores[place] < least else least
    return best
