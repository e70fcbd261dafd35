"""The client/server overlay, and the spatial hash with which a server finds the players in range.

Each client reports its state once a round, and gets back a batch of the players in range. The server serves
its clients in turns, spread over the round. If it served them all at once, the age of everyone's updates
would depend on where that moment fell between two of the game's ticks.

With an update threshold, a client reports only when an update is due. The server remembers what it has told
each client, and sends only the changes: newer states, and the players that have come in range or left it.
"""

import math
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Int32, Ints, Table, table
from fieldcraft.net import contacts, events
from fieldcraft.net.chat import CHAT_BYTES, deliver_chat, send_chat, send_to_roster
from fieldcraft.net.contacts import copy_update, new_update, squared_distance
from fieldcraft.net.dead_reckoning import extrapolate
from fieldcraft.net.events import FIRST_OVERLAY_KIND, new_message, start_round_timer
from fieldcraft.net.game_interface import TO_AREA, Population, StateUpdate
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.protocol import Overlay, star_edges
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import HEADER_BYTES, MILLISECOND, MISSING, NetState, Packet

REPORT, BATCH, DISCONNECT, CHANGES = range(FIRST_OVERLAY_KIND, FIRST_OVERLAY_KIND + 4)

_TURNS = 20  # of the server in each round
_MAX_PAYLOAD = 1200  # bytes in one packet
_PREAMBLE_BYTES = 8  # kind, serial number, and the number of packets in the batch
_ENTRY_BYTES = 8  # a player's id and the time of its state, before the payload
_OUT_OF_RANGE = -1  # as the `life` of an entry of CHANGES, which then has no payload
_NEVER_TOLD = -2  # in `told_at`: a player in range of which the client has no state
_MIN_GRID_SIDE = 3  # cells; with fewer, a search would visit a cell twice


class SpatialHash(NamedTuple):
    """A grid whose cells are one radius of vision wide. It wraps around, so the world may be of any size."""

    states: Table[StateUpdate]  # for each player
    heads: Ints  # [x, y, z]: the first player in that cell, or MISSING
    next_in_cell: Ints  # for each player, the next in the same cell, or MISSING


class ClientState:
    batch: int  # the serial number of the newest batch of which a packet has arrived
    parts: int  # how many packets of that batch have arrived
    has_reported: bool  # since it joined


class ToldState:
    """The server's note of a state that it has sent to a client."""

    player: Int32
    sent_at: Int32  # the state's


class ClientServerState(NamedTuple):
    grid: SpatialHash  # the server's copy of the world; with dead reckoning, as predicted
    reports: Table[StateUpdate]  # each client's last; without dead reckoning, these are the grid's states
    clients: Table[ClientState]
    batches: Table[Table[StateUpdate]]  # [message, i]: the states in a BATCH or CHANGES packet
    told: Table[Table[ToldState]]  # [client, i]; this and the rest serve only an update threshold
    told_counts: Ints  # the rows of `told` that each client uses
    told_at: Ints  # scratch: for each player, the `sent_at` that one client was told, or MISSING
    changes: Table[StateUpdate]  # scratch: the entries to send to that client


class ClientServerOverlay(Overlay):
    def __init__(self, net: NetState, settings: NetworkSettings, population: Population) -> None:
        tables = _new_state(net, settings, population)
        net.hosts[len(population)].is_up = True
        turns = min(_TURNS, len(population))
        for turn in range(turns):
            phase = int(net.params[0].round_time * (turn + 0.5) / turns)
            start_round_timer(net, len(population), phase).tag = turn
        self.run = partial(specialised(_run, net, tables), net, tables)
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, len(self._net.avatars))


def _new_state(net: NetState, settings: NetworkSettings, population: Population) -> ClientServerState:
    peers, max_contacts = net.contact_ids.shape
    payload = min(_MAX_PAYLOAD, settings.mtu - HEADER_BYTES)
    per_packet = max((payload - _PREAMBLE_BYTES) // (_ENTRY_BYTES + settings.update_bytes), 1)
    grid = new_spatial_hash(population)
    return ClientServerState(
        grid=grid,
        reports=table(StateUpdate, peers, player=MISSING) if settings.dead_reckoning else grid.states,
        clients=table(ClientState, peers),
        batches=cast(
            "Table[Table[StateUpdate]]", table(StateUpdate, (len(net.messages), min(per_packet, peers)))
        ),
        told=cast("Table[Table[ToldState]]", table(ToldState, (peers, max_contacts))),
        told_counts=np.zeros(peers, np.int64),
        told_at=np.full(peers, MISSING, np.int64),
        changes=table(StateUpdate, 2 * max_contacts),
    )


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
        if net.avatars[peer].is_update_due:
            _report(net, tables.clients[peer], peer)
    elif event.kind == BATCH:
        _receive_batch(net, tables, event)
    elif event.kind == CHANGES:
        _receive_changes(net, tables, event)
    elif event.kind == events.JOIN:
        tables.clients[peer].has_reported = False
    elif event.kind == events.SAY:
        payload = CHAT_BYTES + net.messages[event.message].payload
        send(net, peer, server, events.RELAYED_CHAT, event.message, payload)
    elif event.kind == events.CHAT:
        deliver_chat(net, peer, event.message)
    elif event.kind == events.LEAVE and event.tag:
        send(net, peer, server, DISCONNECT, new_message(net), _PREAMBLE_BYTES)


@kernel
def _report(net: NetState, client: ClientState, peer: int) -> None:
    """Send the client's state. `tag` is 1 in its first report, when it knows of nobody."""
    report = new_update(net, net.avatars[peer], net.params[0].radius)
    payload = _PREAMBLE_BYTES + _ENTRY_BYTES + net.params[0].update_bytes
    send(net, peer, len(net.avatars), REPORT, report, payload).tag = int(not client.has_reported)
    client.has_reported = True


@kernel
def _receive_changes(net: NetState, tables: ClientServerState, packet: Packet) -> None:
    peer = packet.receiver
    for entry in range(net.messages[packet.message].entries):
        change = tables.batches[packet.message][entry]
        if change.life != _OUT_OF_RANGE:
            contacts.store_update(net, peer, change)
            continue
        row = contacts.find_contact(net, peer, events.to_int64(change.player))
        if row != MISSING and net.known[peer][row].sent_at <= change.sent_at:
            contacts.drop_contact(net, peer, row)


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
    states = tables.reports
    message = net.messages[event.message]
    server = len(net.avatars)
    if event.kind == events.ROUND:
        _send_batches(net, tables, event.tag)
    elif event.kind == DISCONNECT:
        states[event.sender].player = MISSING
    elif event.kind == REPORT:
        if message.sent_at >= states[event.sender].sent_at:
            copy_update(message, states[event.sender])
        if event.tag:
            tables.told_counts[event.sender] = 0
    elif net.messages[event.message].audience != TO_AREA:
        send_to_roster(net, server, event.message)
    else:
        if message.is_combat:
            deliver_chat(net, server, event.message)
        for row in range(find_near(net, tables.grid, message)):
            send_chat(net, server, net.nearest[row].player, event.message)


@kernel
def _send_batches(net: NetState, tables: ClientServerState, turn: int) -> None:
    """Serve this turn's clients. A client's budget is its share of the server's uplink, or its downlink."""
    params = net.params[0]
    states = tables.reports
    now = net.clock[0].now // MILLISECOND
    for client in range(len(states)):
        if states[client].sent_at < now - params.contact_timeout:
            states[client].player = MISSING
    if params.dead_reckoning:
        for client in range(len(states)):
            extrapolate(states[client], now, tables.grid.states[client])
    shared_byte_time = net.hosts[len(states)].up_byte_time * fill_grid(net, tables.grid)
    for client in range(turn, len(states), _TURNS):
        if states[client].player != MISSING:
            byte_time = max(shared_byte_time, net.hosts[client].down_byte_time)
            budget = int(params.byte_cap * params.round_time / byte_time)
            near = find_near(net, tables.grid, tables.grid.states[client])
            if params.update_threshold > 0:
                _send_changes(net, tables, client, _list_changes(net, tables, client, near, budget))
            else:
                _send_batch(net, tables, client, near, budget, now)


@kernel
def _send_batch(
    net: NetState, tables: ClientServerState, client: int, near: int, budget: int, serial: int
) -> None:
    """Send the nearest players that fit in `budget`. `tag` is the serial, and `hops` the packet count."""
    overhead = HEADER_BYTES + _PREAMBLE_BYTES
    entry_bytes = _ENTRY_BYTES + net.params[0].update_bytes
    per_packet = len(tables.batches[0])
    full_packets, rest = divmod(budget, overhead + per_packet * entry_bytes)
    count = min(near, full_packets * per_packet + max(rest - overhead, 0) // entry_bytes)
    net.counters[0].updates_capped += near - count
    parts = max((count + per_packet - 1) // per_packet, int(budget >= overhead))
    for part in range(parts):
        message = new_message(net)
        entries = min(count - part * per_packet, per_packet)
        net.messages[message].entries = entries
        for entry in range(entries):
            player = net.nearest[part * per_packet + entry].player
            copy_update(tables.reports[player], tables.batches[message][entry])
        packet = send(net, len(net.avatars), client, BATCH, message, _PREAMBLE_BYTES + entries * entry_bytes)
        packet.tag, packet.hops = serial, parts


@kernel
def _list_changes(net: NetState, tables: ClientServerState, client: int, near: int, budget: int) -> int:
    """Fill `changes` for a client, and note them as told. Returns their number.

    The players that have left its range come first. Newer states follow, nearest first, within `budget`.
    """
    told, told_at, count = tables.told[client], tables.told_at, 0
    for row in range(near):
        told_at[net.nearest[row].player] = _NEVER_TOLD
    for row in range(tables.told_counts[client]):
        if told_at[told[row].player] == _NEVER_TOLD:
            told_at[told[row].player] = told[row].sent_at
            continue
        change = tables.changes[count]
        change.player, change.life, change.sent_at = told[row].player, _OUT_OF_RANGE, told[row].sent_at
        budget -= _ENTRY_BYTES + _packet_overhead(tables, count)
        count += 1

    for row in range(near):
        player = net.nearest[row].player
        report, cost = tables.reports[player], _ENTRY_BYTES + net.params[0].update_bytes
        told[row].player, told[row].sent_at = player, told_at[player]
        if report.sent_at > told_at[player]:
            budget -= cost + _packet_overhead(tables, count)
            if budget >= 0:
                copy_update(report, tables.changes[count])
                told[row].sent_at = report.sent_at
                count += 1
            else:
                net.counters[0].updates_capped += 1
        told_at[player] = MISSING
    tables.told_counts[client] = near
    return count


@kernel
def _packet_overhead(tables: ClientServerState, entry: int) -> int:
    """The bytes of headers that an entry adds, if it is the first of a packet."""
    return HEADER_BYTES + _PREAMBLE_BYTES if entry % len(tables.batches[0]) == 0 else 0


@kernel
def _send_changes(net: NetState, tables: ClientServerState, client: int, count: int) -> None:
    per_packet = len(tables.batches[0])
    for first in range(0, count, per_packet):
        message, payload = new_message(net), _PREAMBLE_BYTES
        net.messages[message].entries = min(count - first, per_packet)
        for entry in range(net.messages[message].entries):
            change = tables.changes[first + entry]
            copy_update(change, tables.batches[message][entry])
            payload += _ENTRY_BYTES + (net.params[0].update_bytes if change.life != _OUT_OF_RANGE else 0)
        send(net, len(net.avatars), client, CHANGES, message, payload)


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
