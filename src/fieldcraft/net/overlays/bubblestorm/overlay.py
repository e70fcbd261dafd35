"""The life of a BubbleStorm peer."""

import math
from functools import partial
from typing import cast

import numpy as np

from fieldcraft.core.chance import uniform
from fieldcraft.core.jit import entry_point, kernel, prefetch, specialised
from fieldcraft.core.tables import Ints, Table, columns, table
from fieldcraft.net.building import Population
from fieldcraft.net.chat import say_directly
from fieldcraft.net.links import current_event, next_event, upcoming_event
from fieldcraft.net.overlays.bubblestorm import state
from fieldcraft.net.overlays.bubblestorm.bubbles import (
    LIFETIME,
    begin_bubble,
    bubblecast,
    expire_subscriptions,
    hear_once,
)
from fieldcraft.net.overlays.bubblestorm.gossip import ROUNDS_PER_CYCLE, begin_census, gossip, receive_gossip
from fieldcraft.net.overlays.bubblestorm.partners import (
    advertise,
    note_introduction,
    receive_update,
    send_updates,
)
from fieldcraft.net.overlays.bubblestorm.sizes import bubble_sizes
from fieldcraft.net.overlays.bubblestorm.state import (
    ENTRY,
    GOSSIP,
    INTRODUCTION,
    PUBLICATION,
    RELINK,
    UPDATE,
    WALK,
    Storm,
)
from fieldcraft.net.overlays.bubblestorm.topology import (
    MOVE_EVERY,
    continue_walk,
    give_up,
    maintain,
    note_traffic,
    relink,
)
from fieldcraft.net.port import TO_SQUAD, TO_TEAM
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import (
    CHAT,
    JOIN,
    JUMP,
    LEAVE,
    MILLISECOND,
    NOBODY,
    RELAYED_CHAT,
    ROUND,
    SAY,
    SECOND,
    Net,
    Packet,
)

_SILENT_CYCLES = 3  # of gossip, after which a link is cut
_LEAST_HOP_TIMEOUT = 10  # milliseconds
_SUBSCRIBE_AHEAD = 1.0  # seconds beyond the period, for bubbles and greetings to travel
_PARTNER_SHARE = 0.75  # of the contacts
_MOST_INTRODUCED = 32  # in one packet
_STORE_MARGIN = 2  # times the subscriptions that a peer of the largest degree can expect to hold


class BubbleStorm:
    def __init__(self, net: Net, settings: NetworkSettings, population: Population) -> None:
        self.storm, self._net = _new_storm(net, settings, population), net
        self.run = partial(specialised(_run, net, self.storm), net, self.storm)

    def edges(self) -> tuple[Ints, Ints]:
        others = columns(self.storm.links)["peer"]
        peers, ends = np.nonzero(others != NOBODY)
        return peers, others[peers, ends]

    def metrics(self) -> dict[str, float]:
        """Medians over the peers that are up, as things now stand."""
        censuses = columns(self.storm.censuses)[columns(self._net.hosts)["is_up"][:-1]]
        names = ("population", "degree", "stored_size", "unstored_size")
        return {
            f"bubble_{name}": float(np.median(censuses[name])) if len(censuses) else 0.0 for name in names
        }


def _new_storm(net: Net, settings: NetworkSettings, population: Population) -> Storm:
    peers, contacts = net.contact_ids.shape
    paces, link = columns(net.hosts)["up_pace"][:-1], settings.link_model
    ends = settings.bubble_degree * np.rint(paces.max() / paces).astype(np.int64)
    most_ends = int(ends.max())
    _, size = bubble_sizes(int(ends.sum()), int((ends * ends).sum()), most_ends, settings.bubble_certainty)
    held = math.ceil(_STORE_MARGIN * LIFETIME * size * most_ends / ends.mean())
    tuning = table(
        state.Tuning,
        1,
        certainty=settings.bubble_certainty,
        period=settings.bubble_period * SECOND,
        reach=population.radius + 2 * population.top_speed * (settings.bubble_period + _SUBSCRIBE_AHEAD),
        most_partners=_PARTNER_SHARE * settings.max_contacts,
        least_ends=settings.bubble_degree,
        link_timeout=(_SILENT_CYCLES * ROUNDS_PER_CYCLE + 1) * settings.network_round + link.round_trip,
        hop_timeout=(link.round_trip / 2 + _LEAST_HOP_TIMEOUT) * MILLISECOND,
    )
    return Storm(
        tuning=tuning,
        nodes=table(state.Node, peers, ends=ends),
        censuses=table(state.Census, peers),
        links=cast("Table[Table[state.Link]]", table(state.Link, (peers, most_ends), peer=NOBODY)),
        walking_until=np.zeros((peers, most_ends // 2), np.int64),
        stores=cast("Table[Table[state.Subscription]]", table(state.Subscription, (peers, held))),
        strangers=np.zeros((peers, contacts), np.int32),
        recent_chats=np.zeros((peers, state.RECENT_CHATS), np.int64),
        shares=table(state.Census, len(net.messages)),
        splices=table(state.Splice, len(net.messages)),
        introduced=np.zeros((len(net.messages), _MOST_INTRODUCED), np.int32),
    )


@entry_point
def _run(net: Net, storm: Storm) -> None:
    while next_event(net):
        event = current_event(net)
        peer = event.receiver
        _prefetch_for(net, storm, upcoming_event(net))
        if event.kind == UPDATE:
            receive_update(net, storm, event)
        elif RELAYED_CHAT <= event.kind <= PUBLICATION:
            note_traffic(net, storm, event)
            bubblecast(net, storm, event)
        elif event.kind == INTRODUCTION:
            note_introduction(net, storm, event)
        elif event.kind == CHAT:
            hear_once(net, storm, peer, event.message)
        elif event.kind == GOSSIP:
            note_traffic(net, storm, event)
            receive_gossip(net, storm, event)
        elif WALK <= event.kind <= ENTRY:
            continue_walk(net, storm, event)
        elif event.kind == RELINK:
            relink(net, storm, event)
        elif event.kind == ROUND:
            maintain(net, storm, peer)
            gossip(net, storm, peer)
            expire_subscriptions(net, storm, peer)
            send_updates(net, storm, peer)
            advertise(net, storm, peer)
        elif event.kind == SAY:
            _say(net, storm, peer, event.message)
        elif event.kind == JUMP:
            storm.nodes[peer].cast_at = net.clock[0].now
        elif event.kind == JOIN:
            _join(net, storm, peer)
        elif event.kind == LEAVE:
            _leave(net, storm, event)


@kernel
def _prefetch_for(net: Net, storm: Storm, packet: Packet) -> None:
    prefetch(net.messages, packet.message, 1)
    prefetch(storm.nodes, packet.receiver, 2)
    if packet.kind == UPDATE:
        prefetch(net.contact_ids, packet.receiver, 4)
        prefetch(net.contacts, packet.receiver, 18)
    elif packet.kind == INTRODUCTION:
        prefetch(net.contact_ids, packet.receiver, 4)
        prefetch(storm.introduced, packet.message, 1)
    else:
        prefetch(storm.links, packet.receiver, 7)


@kernel
def _say(net: Net, storm: Storm, peer: int, message: int) -> None:
    if TO_SQUAD <= net.messages[message].audience <= TO_TEAM:
        begin_bubble(net, peer, RELAYED_CHAT, message, storm.censuses[peer].unstored_size)
    else:
        say_directly(net, peer, message)


@kernel
def _join(net: Net, storm: Storm, peer: int) -> None:
    """Until it hears of an estimate, a peer sizes its bubbles as if it and its neighbours were everyone."""
    node, census, tuning, now = storm.nodes[peer], storm.censuses[peer], storm.tuning[0], net.clock[0].now
    node.move_at = now + int((0.5 + uniform(net.avatars[peer])) * MOVE_EVERY)
    node.cast_at = now + int(uniform(net.avatars[peer]) * tuning.period)
    node.reach, node.expired, node.strangers = tuning.reach, node.stored, 0
    begin_census(net, storm, peer)
    degrees = (node.ends + 1.0) * node.ends
    census.unstored_size, census.stored_size = bubble_sizes(
        degrees, degrees * node.ends, node.ends, tuning.certainty
    )


@kernel
def _leave(net: Net, storm: Storm, event: Packet) -> None:
    peer = event.receiver
    for place in range(storm.nodes[peer].ends // 2):
        if event.tag:
            give_up(net, storm, peer, place)
        storm.links[peer][2 * place].peer = storm.links[peer][2 * place + 1].peer = NOBODY
        storm.walking_until[peer, place] = 0
