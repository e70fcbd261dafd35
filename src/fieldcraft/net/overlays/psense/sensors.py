"""Sensors: in each sector, the closest peer beyond the radius, or else the best stand-in for such a peer."""

import itertools
import math

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table, table
from fieldcraft.net.contacts import Positioned, new_update
from fieldcraft.net.events import to_int64
from fieldcraft.net.links import send
from fieldcraft.net.overlays.psense import state
from fieldcraft.net.overlays.psense.state import PSenseState, best_row, exclude
from fieldcraft.net.state import HEADER_BYTES, MISSING, NetState

_ROUNDING = 1 + 1e-12  # lets a point on the border between sectors count as inside
_TINY = 1e-300  # keeps a divisor from zero


def new_sectors(*, is_flat: bool) -> Table[state.Sector]:
    """Eight directions in a flat world. In three dimensions, the six axes and a cube's eight diagonals."""
    steps = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)])
    steps = steps[steps[:, 2] == 0] if is_flat else steps[np.count_nonzero(steps, axis=1) != 2]
    x, y, z = (steps / np.linalg.norm(steps, axis=1, keepdims=True)).T
    return table(state.Sector, len(steps), x=x, y=y, z=z, depth=not is_flat)


@kernel
def _score_as_sensors(
    ranking: state.ContactRanking, count: int, centre: Positioned, radius: float, sector: state.Sector
) -> None:
    """Score contacts as sensors. Any in the sector and beyond the radius score below 0, the closest lowest.

    The others score their squared distance from the point where the sector's bisector meets the radius.
    """
    xs, ys, zs = ranking.columns[state.X], ranking.columns[state.Y], ranking.columns[state.Z]
    scores = ranking.columns[state.SCORE]
    centre_x, centre_y, centre_z = centre.x, centre.y, centre.z
    ahead_x, ahead_y, ahead_z, depth = sector.x, sector.y, sector.z, sector.depth
    slant = 1 / math.sqrt(2 + depth)
    for row in range(count):
        x, y, z = xs[row] - centre_x, ys[row] - centre_y, zs[row] - centre_z
        distance = x * x + y * y + z * z
        along = x * ahead_x + y * ahead_y + z * ahead_z
        # A point is in the sector whose bisector, an axis or a diagonal, gives the largest dot product.
        x, y, z, bound = abs(x), abs(y), abs(z) * depth, along * _ROUNDING
        is_in = (bound >= x) & (bound >= y) & (bound >= z) & (bound >= (x + y + z) * slant)
        from_rim = distance + radius * (radius - 2 * along)
        scores[row] = -1 / (distance + _TINY) if is_in & (distance > radius * radius) else abs(from_rim)


@kernel
def choose_sensors(net: NetState, psense: PSenseState, peer: int, radius: float) -> None:
    """Choose each sector's sensor, and pin the sensors so that they are not evicted."""
    count = net.known_counts[peer]
    for row in range(count):
        net.contacts[peer][row].is_pinned = False
    for sector in psense.sectors:
        _score_as_sensors(psense.ranking, count, net.avatars[peer], radius, sector)
        sector.sensor = best_row(psense.ranking, count)
        if sector.sensor != MISSING:
            net.contacts[peer][sector.sensor].is_pinned = True


@kernel
def request_sensor(net: NetState, psense: PSenseState, peer: int, to: int, message: int, sector: int) -> None:
    """Ask peer `to` for a better sensor in `sector`, if the round's budget allows."""
    if psense.plan[0].budget >= state.REQUEST_BYTES:
        psense.plan[0].budget -= state.REQUEST_BYTES
        send(net, peer, to, state.SENSOR_REQUEST, message, state.REQUEST_BYTES - HEADER_BYTES).tag = sector


@kernel
def queue_request(net: NetState, psense: PSenseState, peer: int, packet: state.InboxEntry) -> None:
    """Keep a sensor request, to answer it in the next round."""
    local, waiting = psense.peers[peer], psense.requests[peer]
    if local.requests == len(waiting):
        net.counters[0].crowded_out += 1
        return
    request, requester = waiting[local.requests], net.messages[packet.message]
    request.player = requester.player
    request.sector = packet.tag
    request.radius = requester.radius
    request.x, request.y, request.z = requester.x, requester.y, requester.z
    local.requests += 1


@kernel
def answer_requests(net: NetState, psense: PSenseState, peer: int, own_state: int) -> None:
    """Suggest to each requester the best sensor that this peer knows, which may be this peer itself."""
    local, plan, count = psense.peers[peer], psense.plan[0], net.known_counts[peer]
    for index in range(min(local.requests, plan.budget // state.SUGGESTION_BYTES)):
        request = psense.requests[peer][index]
        _score_as_sensors(
            psense.ranking, count + 1, request, np.float64(request.radius), psense.sectors[request.sector]
        )
        exclude(psense.ranking, request.player)
        best = best_row(psense.ranking, count + 1)
        message = own_state if best == count else new_update(net, net.known[peer][best], 0.0)
        payload = state.SUGGESTION_BYTES - HEADER_BYTES
        send(net, peer, to_int64(request.player), state.SENSOR_SUGGESTION, message, payload)
        plan.budget -= state.SUGGESTION_BYTES
    local.requests = 0
