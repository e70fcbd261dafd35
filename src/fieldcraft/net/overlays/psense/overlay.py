"""The life of a pSense peer.

Ours, not the paper's: sectors in space; a radius that shrinks in a crowd; bootstrapping again after a jump,
with a last update to the old neighbours; and a request to a stranger now and then, which heals partitions.
"""

from functools import partial
from typing import cast

import numpy as np

from fieldcraft.core.chance import pick, uniform
from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net.building import Population
from fieldcraft.net.chat import hear, say_directly
from fieldcraft.net.contacts import count_inside, forget, forget_silent, radius_holding
from fieldcraft.net.links import current_event, next_event
from fieldcraft.net.membership import bootstrap_peer
from fieldcraft.net.overlays.protocol import contact_edges
from fieldcraft.net.overlays.psense import state
from fieldcraft.net.overlays.psense.chart import draw, erase, new_chart
from fieldcraft.net.overlays.psense.inbox import file_packet, prefetch_inbox, read_all_inboxes, read_inbox
from fieldcraft.net.overlays.psense.sensors import (
    answer_requests,
    choose_sensors,
    new_sectors,
    request_sensor,
)
from fieldcraft.net.overlays.psense.state import Swarm
from fieldcraft.net.overlays.psense.updates import (
    address,
    apply_cap,
    draft_forwards,
    draft_own_update,
    is_addressed,
    prefetch_held,
    send_drafts,
)
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sightings import compose, squared_distance
from fieldcraft.net.state import CHAT, FIRST_OWN_KIND, JOIN, JUMP, NOBODY, ROUND, SAY, SECOND, Net
from fieldcraft.net.wheel import widen

_BOOTSTRAP_PEERS = 8
_MOST_LONELY_ROUNDS = 5
_PROBE_EVERY = 10 * SECOND
_NEAR_SHARE = 0.75  # of the contacts
_ROOMY = 0.95  # of the most near nodes; with fewer, a shrunken radius widens
_WIDENING = 1.03  # in a round
_MOST_REQUESTS = 64  # waiting at one peer
_MOST_UNREAD = 40  # packets; then they are read at once


class PSense:
    def __init__(self, net: Net, settings: NetworkSettings, population: Population) -> None:
        peers, contacts = net.contact_ids.shape
        longest_list = 1 + contacts + _BOOTSTRAP_PEERS
        swarm = Swarm(
            nodes=table(state.Node, peers),
            inboxes=cast("Table[Table[state.Arrival]]", table(state.Arrival, (peers, _MOST_UNREAD))),
            unread=np.zeros(peers, np.int16),
            requests=cast("Table[Table[state.Request]]", table(state.Request, (peers, _MOST_REQUESTS))),
            receivers=np.zeros((len(net.messages), longest_list), np.int32),
            sectors=new_sectors(is_flat=population.is_flat),
            plan=table(
                state.Plan, 1, hops=settings.psense_hops, most_near=_NEAR_SHARE * settings.max_contacts
            ),
            drafts=table(state.Draft, 1 + contacts),
            copies=table(state.Copy, (1 + contacts) * longest_list),
            chart=new_chart(peers, contacts),
        )
        self.run = partial(specialised(_run, net, swarm), net, swarm)
        self.swarm, self._net = swarm, net

    def edges(self) -> tuple[Ints, Ints]:
        return contact_edges(self._net)

    def metrics(self) -> dict[str, float]:
        return {}


@entry_point
def _run(net: Net, swarm: Swarm) -> None:
    while next_event(net):
        event = current_event(net)
        peer = event.receiver
        if event.kind == CHAT:
            hear(net, peer, event.message)
            continue
        if event.kind >= FIRST_OWN_KIND and file_packet(swarm, event):
            continue
        prefetch_inbox(net, swarm, peer)
        read_inbox(net, swarm, peer)
        node = swarm.nodes[peer]
        if event.kind == ROUND:
            _play_round(net, swarm, peer)
        elif event.kind == SAY:
            node.owed += say_directly(net, peer, event.message)
        elif event.kind == JUMP:
            node.is_joining = True
        elif event.kind == JOIN:
            node.is_joining, node.requests, node.owed = True, 0, 0
            node.probe_at = net.clock[0].now + int(uniform(net.avatars[peer]) * _PROBE_EVERY)
    read_all_inboxes(net, swarm)


@kernel
def _play_round(net: Net, swarm: Swarm, peer: int) -> None:
    rules, plan, node = net.rules[0], swarm.plan[0], swarm.nodes[peer]
    plan.budget = max(int(rules.byte_cap * rules.round_time / net.hosts[peer].up_pace) - node.owed, 0)
    node.owed = 0

    prefetch_held(net, swarm, peer)
    forget_silent(net, peer)
    radius = _fit_radius(net, node, peer, plan.most_near)
    draw(net, swarm.chart, peer)
    choose_sensors(net, swarm, peer, radius)
    own_state = compose(net, net.avatars[peer], radius)

    draft_own_update(net, swarm, peer, own_state)
    for place in range(net.known_counts[peer]):
        if node.is_joining or _is_wanted(net, peer, place, radius):
            address(swarm, 0, widen(net.contact_ids[peer, place]))
    for index in range(len(swarm.sectors)):
        if swarm.sectors[index].sensor != NOBODY:
            sensor = widen(net.contact_ids[peer, swarm.sectors[index].sensor])
            request_sensor(net, swarm, peer, sensor, own_state, index)
    _approach_strangers(net, swarm, peer, own_state)
    answer_requests(net, swarm, peer, own_state)
    draft_forwards(net, swarm, peer)
    apply_cap(net, swarm, peer)
    send_drafts(net, swarm, peer)
    erase(net, swarm.chart, peer)

    for place in range(net.known_counts[peer] - 1, -1, -1):
        if not _is_wanted(net, peer, place, radius):
            forget(net, peer, place)


@kernel
def _fit_radius(net: Net, node: state.Node, peer: int, most_near: int) -> float:
    """It shrinks at once but widens slowly, since each peer that it takes in is forwarded to by dozens."""
    widest = net.rules[0].radius
    if node.is_joining:
        node.radius = widest
    elif node.radius < widest and count_inside(net, peer, node.radius) < _ROOMY * most_near:
        node.radius = min(node.radius * _WIDENING, widest)
    node.radius = radius_holding(net, peer, most_near, node.radius)
    return node.radius


@kernel
def _is_wanted(net: Net, peer: int, place: int, radius: float) -> bool:
    """Whether a contact is a near node or a sensor."""
    is_near = squared_distance(net.avatars[peer], net.known[peer][place]) <= radius * radius
    return is_near | net.contacts[peer][place].is_pinned


@kernel
def _approach_strangers(net: Net, swarm: Swarm, peer: int, own_state: int) -> None:
    node, now = swarm.nodes[peer], net.clock[0].now
    node.lonely_rounds = node.lonely_rounds + 1 if net.known_counts[peer] == 0 else 0
    is_joining = node.is_joining or node.lonely_rounds > _MOST_LONELY_ROUNDS
    if not is_joining and now < node.probe_at:
        return
    for _ in range(_BOOTSTRAP_PEERS if is_joining else 1):
        stranger = bootstrap_peer(net, peer)
        if stranger != NOBODY and not is_addressed(swarm, stranger):
            request_sensor(net, swarm, peer, stranger, own_state, pick(net.avatars[peer], len(swarm.sectors)))
            if is_joining:
                address(swarm, 0, stranger)
    if now >= node.probe_at:
        node.probe_at += _PROBE_EVERY
    if is_joining:
        node.is_joining, node.lonely_rounds = False, 0
