"""Sensors: in each sector, the closest peer beyond the radius, or else the one closest to being that."""

import itertools
import math

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table, table
from fieldcraft.net.links import send
from fieldcraft.net.overlays.psense.state import (
    REQUEST,
    REQUEST_BYTES,
    SUGGESTION,
    SUGGESTION_BYTES,
    Request,
    Sector,
    Swarm,
)
from fieldcraft.net.sightings import Point, compose, offset, squared
from fieldcraft.net.state import HEADER_BYTES, NOBODY, Net, Packet
from fieldcraft.net.wheel import widen


def new_sectors(*, is_flat: bool) -> Table[Sector]:
    """Eight level directions; in space, the six axes and the eight diagonals of a cube."""
    steps = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)])
    steps = steps[steps[:, 2] == 0] if is_flat else steps[np.count_nonzero(steps, axis=1) != 2]
    x, y, z = (steps / np.linalg.norm(steps, axis=1, keepdims=True)).T
    return table(Sector, len(steps), x=x, y=y, z=z)


@kernel
def sector_of(sectors: Table[Sector], x: float, y: float, z: float) -> int:
    best, most = 0, -math.inf
    for index in range(len(sectors)):
        along = x * sectors[index].x + y * sectors[index].y + z * sectors[index].z
        best = index if along > most else best
        most = max(along, most)
    return best


@kernel
def _from_rim(sector: Sector, radius: float, x: float, y: float, z: float) -> float:
    """The squared distance from where the sector's bisector meets the vision circle."""
    x, y, z = x - radius * sector.x, y - radius * sector.y, z - radius * sector.z
    return x * x + y * y + z * z


@kernel
def choose_sensors(net: Net, swarm: Swarm, peer: int, radius: float) -> None:
    """Fill in the sectors, and pin the sensors among the contacts."""
    me, known, count = net.avatars[peer], net.known[peer], net.known_counts[peer]
    for sector in swarm.sectors:
        sector.sensor, sector.distance = NOBODY, math.inf
    for place in range(count):
        net.contacts[peer][place].is_pinned = False
        x, y, z = offset(me, known[place])
        distance = x * x + y * y + z * z
        if distance > radius * radius:
            sector = swarm.sectors[sector_of(swarm.sectors, x, y, z)]
            if distance < sector.distance:
                sector.sensor, sector.distance = place, distance
    for sector in swarm.sectors:
        if sector.sensor == NOBODY:
            for place in range(count):
                x, y, z = offset(me, known[place])
                distance = _from_rim(sector, radius, x, y, z)
                if distance < sector.distance:
                    sector.sensor, sector.distance = place, distance
        if sector.sensor != NOBODY:
            net.contacts[peer][sector.sensor].is_pinned = True


@kernel
def request_sensor(net: Net, swarm: Swarm, peer: int, other: int, message: int, sector: int) -> None:
    if swarm.plan[0].budget >= REQUEST_BYTES:
        swarm.plan[0].budget -= REQUEST_BYTES
        send(net, peer, other, REQUEST, message, REQUEST_BYTES - HEADER_BYTES).tag = sector


@kernel
def note_request(net: Net, swarm: Swarm, packet: Packet) -> None:
    node, waiting = swarm.nodes[packet.receiver], swarm.requests[packet.receiver]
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
    node, plan = swarm.nodes[peer], swarm.plan[0]
    for index in range(min(node.requests, plan.budget // SUGGESTION_BYTES)):
        request = swarm.requests[peer][index]
        best, least = NOBODY, _unfitness(swarm.sectors, request, net.avatars[peer], math.inf)
        for place in range(net.known_counts[peer]):
            candidate = net.known[peer][place]
            unfitness = _unfitness(swarm.sectors, request, candidate, least)
            if unfitness < least and candidate.player != request.player:
                best, least = place, unfitness
        message = own_state if best == NOBODY else compose(net, net.known[peer][best], 0.0)
        send(net, peer, widen(request.player), SUGGESTION, message, SUGGESTION_BYTES - HEADER_BYTES)
        plan.budget -= SUGGESTION_BYTES
    node.requests = 0


@kernel
def _unfitness(sectors: Table[Sector], request: Request, candidate: Point, to_beat: float) -> float:
    """Less is better. It is negative for those in the sector and beyond the radius, who beat all others."""
    sector = sectors[request.sector]
    x, y, z = offset(request, candidate)
    distance = x * x + y * y + z * z
    along = x * sector.x + y * sector.y + z * sector.z
    # No sector reaches 45 degrees from its bisector, which spares most candidates the exact test.
    may_do = (distance > squared(request.radius)) & (along > 0) & (2 * along * along > distance)
    if may_do and -1 / distance < to_beat and sector_of(sectors, x, y, z) == request.sector:
        return -1 / distance
    return _from_rim(sector, request.radius, x, y, z)
