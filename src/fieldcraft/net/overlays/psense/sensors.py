"""Sensors: in each sector, the closest peer beyond the radius, or else the one closest to being that."""

import itertools
import math

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table, table
from fieldcraft.net.links import send
from fieldcraft.net.overlays.psense.chart import SCORE, Chart, X, Y, Z, lowest, strike_out
from fieldcraft.net.overlays.psense.state import (
    REQUEST,
    REQUEST_BYTES,
    SUGGESTION,
    SUGGESTION_BYTES,
    Arrival,
    Sector,
    Swarm,
)
from fieldcraft.net.sightings import Point, compose
from fieldcraft.net.state import HEADER_BYTES, NOBODY, Net
from fieldcraft.net.wheel import widen

_ROUNDING = 1 + 1e-12
_TINY = 1e-300  # keeps a divisor from zero


def new_sectors(*, is_flat: bool) -> Table[Sector]:
    """Eight level directions; in space, the six axes and the eight diagonals of a cube."""
    steps = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)])
    steps = steps[steps[:, 2] == 0] if is_flat else steps[np.count_nonzero(steps, axis=1) != 2]
    x, y, z = (steps / np.linalg.norm(steps, axis=1, keepdims=True)).T
    return table(Sector, len(steps), x=x, y=y, z=z, depth=not is_flat)


@kernel
def _score_as_sensors(chart: Chart, count: int, centre: Point, radius: float, sector: Sector) -> None:
    """Those in the sector and beyond the radius score below 0, the closest lowest.

    The rest score their squared distance from where the sector's bisector meets the vision circle.
    """
    xs, ys, zs, scores = chart.columns[X], chart.columns[Y], chart.columns[Z], chart.columns[SCORE]
    centre_x, centre_y, centre_z = centre.x, centre.y, centre.z
    ahead_x, ahead_y, ahead_z, depth = sector.x, sector.y, sector.z, sector.depth
    slant = 1 / math.sqrt(2 + depth)
    for place in range(count):
        x, y, z = xs[place] - centre_x, ys[place] - centre_y, zs[place] - centre_z
        distance, along = x * x + y * y + z * z, x * ahead_x + y * ahead_y + z * ahead_z
        # A point is in the sector along whose bisector it lies furthest: that of an axis or of a diagonal.
        x, y, z, bound = abs(x), abs(y), abs(z) * depth, along * _ROUNDING
        is_in = (bound >= x) & (bound >= y) & (bound >= z) & (bound >= (x + y + z) * slant)
        from_rim = distance + radius * (radius - 2 * along)
        scores[place] = -1 / (distance + _TINY) if is_in & (distance > radius * radius) else abs(from_rim)


@kernel
def choose_sensors(net: Net, swarm: Swarm, peer: int, radius: float) -> None:
    """Fill in the sectors, and pin the sensors among the contacts."""
    count = net.known_counts[peer]
    for place in range(count):
        net.contacts[peer][place].is_pinned = False
    for sector in swarm.sectors:
        _score_as_sensors(swarm.chart, count, net.avatars[peer], radius, sector)
        sector.sensor = lowest(swarm.chart, count)
        if sector.sensor != NOBODY:
            net.contacts[peer][sector.sensor].is_pinned = True


@kernel
def request_sensor(net: Net, swarm: Swarm, peer: int, other: int, message: int, sector: int) -> None:
    if swarm.plan[0].budget >= REQUEST_BYTES:
        swarm.plan[0].budget -= REQUEST_BYTES
        send(net, peer, other, REQUEST, message, REQUEST_BYTES - HEADER_BYTES).tag = sector


@kernel
def note_request(net: Net, swarm: Swarm, peer: int, packet: Arrival) -> None:
    node, waiting = swarm.nodes[peer], swarm.requests[peer]
    if node.requests == len(waiting):
        net.ledger[0].crowded_out += 1
        return
    request, asker = waiting[node.requests], net.messages[packet.message]
    request.player, request.sector, request.radius = asker.player, packet.tag, asker.radius
    request.x, request.y, request.z = asker.x, asker.y, asker.z
    node.requests += 1


@kernel
def answer_requests(net: Net, swarm: Swarm, peer: int, own_state: int) -> None:
    """Suggest to each asker the best sensor that this peer knows of, which may be itself."""
    node, plan, count = swarm.nodes[peer], swarm.plan[0], net.known_counts[peer]
    for index in range(min(node.requests, plan.budget // SUGGESTION_BYTES)):
        request = swarm.requests[peer][index]
        _score_as_sensors(
            swarm.chart, count + 1, request, np.float64(request.radius), swarm.sectors[request.sector]
        )
        strike_out(swarm.chart, request.player)
        best = lowest(swarm.chart, count + 1)
        message = own_state if best == count else compose(net, net.known[peer][best], 0.0)
        send(net, peer, widen(request.player), SUGGESTION, message, SUGGESTION_BYTES - HEADER_BYTES)
        plan.budget -= SUGGESTION_BYTES
    node.requests = 0
