"""The ideal overlay: a baseline with no packets, delay or loss. It alone reads everyone's true state."""

from functools import partial

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Ints, columns
from fieldcraft.net.chat import deliver_chat, next_listener
from fieldcraft.net.contacts import copy_update, refresh_avatar, squared, squared_distance
from fieldcraft.net.events import SAY
from fieldcraft.net.game_interface import TO_AREA, Population
from fieldcraft.net.links import current_event, next_event
from fieldcraft.net.overlays.client_server import SpatialHash, fill_grid, find_near, new_spatial_hash
from fieldcraft.net.overlays.protocol import Overlay, star_edges
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import MISSING, NetState


class IdealOverlay(Overlay):
    def __init__(self, net: NetState, settings: NetworkSettings, population: Population) -> None:
        grid = new_spatial_hash(population)
        self.run = partial(specialised(_run, net, grid), net, grid)
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, int(np.argmax(columns(self._net.hosts)["is_up"])))


@entry_point
def _run(net: NetState, grid: SpatialHash) -> None:
    while next_event(net):
        if current_event(net).kind == SAY:
            _say(net, current_event(net).receiver, current_event(net).message)
    for peer in range(len(net.avatars)):
        refresh_avatar(net, peer)
        copy_update(net.avatars[peer], grid.states[peer])
        if not net.hosts[peer].is_up:
            grid.states[peer].player = MISSING
    fill_grid(net, grid)
    for peer in range(len(net.avatars)):
        if net.hosts[peer].is_up:
            net.known_counts[peer] = find_near(net, grid, grid.states[peer])
            for row in range(net.known_counts[peer]):
                copy_update(grid.states[net.nearest[row].player], net.known[peer][row])


@kernel
def _say(net: NetState, speaker: int, message: int) -> None:
    body, players = net.messages[message], net.players
    if body.audience == TO_AREA:
        for other in range(len(players)):
            is_near = squared_distance(players[speaker], players[other]) <= squared(net.params[0].radius)
            if is_near and other != speaker and net.hosts[other].is_up:
                deliver_chat(net, other, message)
        return
    listener = next_listener(net, speaker, body.audience, body.addressee, speaker)
    while listener != speaker:
        if net.hosts[listener].is_up:
            deliver_chat(net, listener, message)
        listener = next_listener(net, speaker, body.audience, body.addressee, listener)
