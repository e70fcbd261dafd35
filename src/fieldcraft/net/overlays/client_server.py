"""The client/server overlay, and the spatial hash with which a server finds the players in range.

Each client reports its state once a round, and gets back a batch of the players in range. The server serves
its clients in turns, spread over the round. If it served them all at once, the age of everyone's updates
would depend on where that moment fell between two of the game's ticks.
"""

import math
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net import contacts, events
from fieldcraft.net.chat import CHAT_BYTES, deliver_chat, send_chat, send_to_roster
from fieldcraft.net.contacts import copy_update, new_update, squared_distance
from fieldcraft.net.events import FIRST_OVERLAY_KIND, new_message, start_round_timer
from fieldcraft.net.game_interface import TO_AREA, Population, StateUpdate
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.protocol import Overlay, star_edges
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import HEADER_BYTES, MILLISECOND, MISSING, NetState, Packet

REPORT, BATCH, DISCONNECT = range(FIRST_OVERLAY_KIND, FIRST_OVERLAY_KIND + 3)

_TURNS = 20  # of the server in each round
_MAX_PAYLOAD = 1200  # bytes in one packet
_PREAMBLE_BYTES = 8  # kind, serial number, and the number of packets in the batch
_ENTRY_BYTES = 8  # a player's id and the time of its state, before the payload
_MIN_GRID_SIDE = 3  # cells; with fewer, a search would visit a cell twice


class SpatialHash(NamedTuple):
    """A grid whose cells are one radius of vision wide. It wraps around, so the world may be of any size."""

    states: Table[StateUpdate]  # for each player
    heads: Ints  # [x, y, z]: the first player in that cell, or MISSING
    next_in_cell: Ints  # for each player, the next in the same cell, or MISSING


class ClientState:
    batch: int  # the serial number of the newest batch of which a packet has arrived
    parts: int  # how many packets of that batch have arrived


class ClientServerState(NamedTuple):
    grid: SpatialHash  # the server's copy of the world
    clients: Table[ClientState]
    batches: Table[Table[StateUpdate]]  # [message, i]: the states in a BATCH packet


class ClientServerOverlay(Overlay):
    def __init__(self, net: NetState, settings: NetworkSettings, population: Population) -> None:
        per_packet = (_MAX_PAYLOAD - _PREAMBLE_BYTES) // (_ENTRY_BYTES + settings.update_bytes)
        shape = len(net.messages), min(per_packet, len(population))
        batches = cast("Table[Table[StateUpdate]]", table(StateUpdate, shape))
        tables = ClientServerState(new_spatial_hash(population), table(ClientState, len(population)), batches)
        net.hosts[len(population)].is_up = True
        turns = min(_TURNS, len(population))
        for turn in range(turns):
            phase = int(net.params[0].round_time * (turn + 0.5) / turns)
            start_round_timer(net, len(population), phase).tag = turn
        self.run = partial(specialised(_run, net, tables), net, tables)
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, len(self._net.avatars))


@entry_point
def _run(net: NetState, tables: ClientServerState) -> None:
    while next_event(net):
        event = current_event(net)
        if event.receiver == len(net.avatars):
            _handle_server_event(net, tables, event)
        else:
            _handle_client_event(net, tables, event)


@kernel
def _handle_client_event(net: NetState, tables: ClientServerState, event: Packet) -> None:
    peer = event.receiver
    server = len(net.avatars)
    if event.kind == events.ROUND:
        contacts.expire_contacts(net, peer)
        report = new_update(net, net.avatars[peer], net.params[0].radius)
        send(net, peer, server, REPORT, report, _PREAMBLE_BYTES + _ENTRY_BYTES + net.params[0].update_bytes)
    elif event.kind == BATCH:
        _receive_batch(net, tables, event)
    elif event.kind == events.SAY:
        payload = CHAT_BYTES + net.messages[event.message].payload
        send(net, peer, server, events.RELAYED_CHAT, event.message, payload)
    elif event.kind == events.CHAT:
        deliver_chat(net, peer, event.message)
    elif event.kind == events.LEAVE and event.tag:
        send(net, peer, server, DISCONNECT, new_message(net), _PREAMBLE_BYTES)


@kernel
def _receive_batch(net: NetState, tables: ClientServerState, part: Packet) -> None:
    """Store one packet of a batch. Once all have arrived, drop the contacts that the batch left out."""
    peer, client = part.receiver, tables.clients[part.receiver]
    if part.tag < client.batch:
        return
    contacts.prefetch_contacts(net, peer)
    client.parts = client.parts + 1 if part.tag == client.batch else 1
    client.batch = part.tag
    for entry in range(net.messages[part.message].entries):
        row = contacts.store_update(net, peer, tables.batches[part.message][entry])
        if row != MISSING:
            net.contacts[peer][row].stamp = part.tag
    if client.parts == part.hops:
        for row in range(net.known_counts[peer] - 1, -1, -1):
            if net.contacts[peer][row].stamp != part.tag:
                contacts.drop_contact(net, peer, row)


@kernel
def _handle_server_event(net: NetState, tables: ClientServerState, event: Packet) -> None:
    states = tables.grid.states
    message = net.messages[event.message]
    server = len(net.avatars)
    if event.kind == events.ROUND:
        _send_batches(net, tables, event.tag)
    elif event.kind == DISCONNECT:
        states[event.sender].player = MISSING
    elif event.kind == REPORT:
        if message.sent_at >= states[event.sender].sent_at:
            copy_update(message, states[event.sender])
    elif net.messages[event.message].audience != TO_AREA:
        send_to_roster(net, server, event.message)
    else:
        for row in range(find_near(net, tables.grid, message)):
            send_chat(net, server, net.nearest[row].player, event.message)


@kernel
def _send_batches(net: NetState, tables: ClientServerState, turn: int) -> None:
    """Serve this turn's clients. A client's budget is its share of the server's uplink, or its downlink."""
    params = net.params[0]
    states = tables.grid.states
    now = net.clock[0].now // MILLISECOND
    for client in range(len(states)):
        if states[client].sent_at < now - params.contact_timeout:
            states[client].player = MISSING
    shared_byte_time = net.hosts[len(states)].up_byte_time * fill_grid(net, tables.grid)
    for client in range(turn, len(states), _TURNS):
        if states[client].player != MISSING:
            byte_time = max(shared_byte_time, net.hosts[client].down_byte_time)
            budget = int(params.byte_cap * params.round_time / byte_time)
            _send_batch(net, tables, client, budget, now)


@kernel
def _send_batch(net: NetState, tables: ClientServerState, client: int, budget: int, serial: int) -> None:
    """Send the nearest players that fit in `budget`. `tag` is the serial, and `hops` the packet count."""
    overhead = HEADER_BYTES + _PREAMBLE_BYTES
    entry_bytes = _ENTRY_BYTES + net.params[0].update_bytes
    per_packet = len(tables.batches[0])
    full_packets, rest = divmod(budget, overhead + per_packet * entry_bytes)
    near = find_near(net, tables.grid, tables.grid.states[client])
    count = min(near, full_packets * per_packet + max(rest - overhead, 0) // entry_bytes)
    net.counters[0].updates_capped += near - count
    parts = max((count + per_packet - 1) // per_packet, int(budget >= overhead))
    for part in range(parts):
        message = new_message(net)
        entries = min(count - part * per_packet, per_packet)
        net.messages[message].entries = entries
        for entry in range(entries):
            player = net.nearest[part * per_packet + entry].player
            copy_update(tables.grid.states[player], tables.batches[message][entry])
        packet = send(net, len(net.avatars), client, BATCH, message, _PREAMBLE_BYTES + entries * entry_bytes)
        packet.tag, packet.hops = serial, parts


def new_spatial_hash(population: Population) -> SpatialHash:
    peers = len(population)
    side = max(math.ceil(peers ** (1 / (2 if population.is_flat else 3))), _MIN_GRID_SIDE)
    heads = np.full((side, side, 1 if population.is_flat else side), MISSING, np.int64)
    return SpatialHash(table(StateUpdate, peers, player=MISSING), heads, np.zeros(peers, np.int64))


@kernel
def _cell(state: StateUpdate, width: float) -> tuple[int, int, int]:
    return math.floor(state.x / width), math.floor(state.y / width), math.floor(state.z / width)


@kernel
def fill_grid(net: NetState, grid: SpatialHash) -> int:
    """Put every state whose player is not MISSING in its cell. Returns the number of such states."""
    side, _, depth = grid.heads.shape
    for x in range(side):
        for y in range(side):
            for z in range(depth):
                grid.heads[x, y, z] = MISSING
    count = 0
    for player in range(len(grid.states)):
        if grid.states[player].player != MISSING:
            x, y, z = _cell(grid.states[player], net.params[0].radius)
            grid.next_in_cell[player] = grid.heads[x % side, y % side, z % depth]
            grid.heads[x % side, y % side, z % depth] = player
            count += 1
    return count


@kernel
def find_near(net: NetState, grid: SpatialHash, centre: StateUpdate) -> int:
    """List the other players in range of `centre` in `net.nearest`, nearest first. Returns their number."""
    radius = net.params[0].radius
    side, _, depth = grid.heads.shape
    middle_x, middle_y, middle_z = _cell(centre, radius)
    kept = found = 0
    for x in range(middle_x - 1, middle_x + 2):
        for y in range(middle_y - 1, middle_y + 2):
            for z in range(middle_z - 1, middle_z - 1 + min(depth, 3)):
                other = grid.heads[x % side, y % side, z % depth]
                while other != MISSING:
                    distance = squared_distance(centre, grid.states[other])
                    if distance <= radius * radius and other != centre.player:
                        kept = contacts.insert_nearest(net.nearest, kept, other, distance)
                        found += 1
                    other = grid.next_in_cell[other]
    net.counters[0].crowded_out += found - kept
    return kept
