"""Client/server: each client reports once a round, and the server sends each a batch of those in range.

The server takes its clients in turns, spread over the round. If it served all at one moment, the age of
everyone's news would hang on how that moment happened to fall between two of the game's ticks.
"""

from functools import partial
from typing import NamedTuple, cast

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net.building import Population
from fieldcraft.net.chat import CHAT_BYTES, hear, tell, tell_roster
from fieldcraft.net.contacts import forget, forget_silent, prefetch_contacts, remember
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.grid import Grid, fill_grid, find_near, new_grid
from fieldcraft.net.overlays.protocol import star_edges
from fieldcraft.net.port import TO_AREA, Sighting
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sightings import compose, copy_sighting
from fieldcraft.net.state import (
    CHAT,
    FIRST_OWN_KIND,
    HEADER_BYTES,
    LEAVE,
    MILLISECOND,
    NOBODY,
    RELAYED_CHAT,
    ROUND,
    SAY,
    Net,
    Packet,
)
from fieldcraft.net.wheel import new_message, start_rounds

REPORT, BATCH, GOODBYE = range(FIRST_OWN_KIND, FIRST_OWN_KIND + 3)

_TURNS = 20  # in a round
_MOST_PAYLOAD = 1200  # bytes in one packet
_PREAMBLE_BYTES = 8  # kind, serial number, and how many packets the batch has
_ENTRY_BYTES = 8  # a player's id and the time of its state, before the payload


class Client:
    batch: int  # the newest that it has had a part of
    parts: int  # how many of them


class Service(NamedTuple):
    grid: Grid  # the server's copy of the world
    clients: Table[Client]
    batches: Table[Table[Sighting]]  # [message, i]


class ClientServer:
    def __init__(self, net: Net, settings: NetworkSettings, population: Population) -> None:
        fitting = (_MOST_PAYLOAD - _PREAMBLE_BYTES) // (_ENTRY_BYTES + settings.update_bytes)
        batches = table(Sighting, (len(net.messages), min(fitting, len(population))))
        service = Service(
            new_grid(population), table(Client, len(population)), cast("Table[Table[Sighting]]", batches)
        )
        net.hosts[len(population)].is_up = True
        turns = min(_TURNS, len(population))
        for turn in range(turns):
            phase = int(net.rules[0].round_time * (turn + 0.5) / turns)
            start_rounds(net, len(population), phase).tag = turn
        self.run = partial(specialised(_run, net, service), net, service)
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, len(self._net.avatars))

    def metrics(self) -> dict[str, float]:
        return {}


@entry_point
def _run(net: Net, service: Service) -> None:
    while next_event(net):
        event = current_event(net)
        if event.receiver == len(net.avatars):
            _serve(net, service, event)
        else:
            _be_client(net, service, event)


@kernel
def _be_client(net: Net, service: Service, event: Packet) -> None:
    peer, server = event.receiver, len(net.avatars)
    if event.kind == ROUND:
        forget_silent(net, peer)
        report = compose(net, net.avatars[peer], net.rules[0].radius)
        send(net, peer, server, REPORT, report, _PREAMBLE_BYTES + _ENTRY_BYTES + net.rules[0].update_bytes)
    elif event.kind == BATCH:
        _take_batch(net, service, event)
    elif event.kind == SAY:
        send(net, peer, server, RELAYED_CHAT, event.message, CHAT_BYTES + net.messages[event.message].payload)
    elif event.kind == CHAT:
        hear(net, peer, event.message)
    elif event.kind == LEAVE and event.tag:
        send(net, peer, server, GOODBYE, new_message(net), _PREAMBLE_BYTES)


@kernel
def _take_batch(net: Net, service: Service, part: Packet) -> None:
    """Once a whole batch is in, whoever it did not name is out of range."""
    peer, client = part.receiver, service.clients[part.receiver]
    if part.tag < client.batch:
        return
    prefetch_contacts(net, peer)
    client.batch, client.parts = part.tag, client.parts + 1 if part.tag == client.batch else 1
    for entry in range(net.messages[part.message].entries):
        place = remember(net, peer, service.batches[part.message][entry])
        if place != NOBODY:
            net.contacts[peer][place].stamp = part.tag
    if client.parts == part.hops:
        for place in range(net.known_counts[peer] - 1, -1, -1):
            if net.contacts[peer][place].stamp != part.tag:
                forget(net, peer, place)


@kernel
def _serve(net: Net, service: Service, event: Packet) -> None:
    states, message, server = service.grid.states, net.messages[event.message], len(net.avatars)
    if event.kind == ROUND:
        _send_batches(net, service, event.tag)
    elif event.kind == GOODBYE:
        states[event.sender].player = NOBODY
    elif event.kind == REPORT:
        if message.sent_at >= states[event.sender].sent_at:
            copy_sighting(message, states[event.sender])
    elif net.messages[event.message].audience != TO_AREA:
        tell_roster(net, server, event.message)
    else:
        for place in range(find_near(net, service.grid, message)):
            tell(net, server, net.shortlist[place].player, event.message)


@kernel
def _send_batches(net: Net, service: Service, turn: int) -> None:
    """Each client's budget is its share of the server's uplink, or its own downlink if that is less."""
    rules, states, now = net.rules[0], service.grid.states, net.clock[0].now // MILLISECOND
    for client in range(len(states)):
        if states[client].sent_at < now - rules.patience:
            states[client].player = NOBODY
    shared_pace = net.hosts[len(states)].up_pace * fill_grid(net, service.grid)
    for client in range(turn, len(states), _TURNS):
        if states[client].player != NOBODY:
            budget = int(rules.byte_cap * rules.round_time / max(shared_pace, net.hosts[client].down_pace))
            _send_batch(net, service, client, budget, now)


@kernel
def _send_batch(net: Net, service: Service, client: int, budget: int, serial: int) -> None:
    overhead, each = HEADER_BYTES + _PREAMBLE_BYTES, _ENTRY_BYTES + net.rules[0].update_bytes
    fitting = len(service.batches[0])
    full_packets, rest = divmod(budget, overhead + fitting * each)
    near = find_near(net, service.grid, service.grid.states[client])
    count = min(near, full_packets * fitting + max(rest - overhead, 0) // each)
    net.ledger[0].updates_capped += near - count
    parts = max((count + fitting - 1) // fitting, int(budget >= overhead))
    for part in range(parts):
        message, entries = new_message(net), min(count - part * fitting, fitting)
        net.messages[message].entries = entries
        for entry in range(entries):
            player = net.shortlist[part * fitting + entry].player
            copy_sighting(service.grid.states[player], service.batches[message][entry])
        packet = send(net, len(net.avatars), client, BATCH, message, _PREAMBLE_BYTES + entries * each)
        packet.tag, packet.hops = serial, parts
