"""The yardstick: no packets, so no delay and no loss. It alone reads other players' true states."""

from functools import partial

import numpy as np

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.tables import Ints, columns
from fieldcraft.net.building import Population
from fieldcraft.net.chat import hear, next_listener
from fieldcraft.net.links import current_event, next_event
from fieldcraft.net.overlays.grid import Grid, fill_grid, find_near, new_grid
from fieldcraft.net.overlays.protocol import star_edges
from fieldcraft.net.port import TO_AREA
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sightings import copy_sighting, locate, squared, squared_distance
from fieldcraft.net.state import NOBODY, SAY, Net


class Ideal:
    def __init__(self, net: Net, settings: NetworkSettings, population: Population) -> None:
        grid = new_grid(population)
        self.run = partial(specialised(_run, net, grid), net, grid)
        self._net = net

    def edges(self) -> tuple[Ints, Ints]:
        return star_edges(self._net, int(np.argmax(columns(self._net.hosts)["is_up"])))

    def metrics(self) -> dict[str, float]:
        return {}


@entry_point
def _run(net: Net, grid: Grid) -> None:
    while next_event(net):
        if current_event(net).kind == SAY:
            _say(net, current_event(net).receiver, current_event(net).message)
    for peer in range(len(net.avatars)):
        locate(net, peer)
        copy_sighting(net.avatars[peer], grid.states[peer])
        if not net.hosts[peer].is_up:
            grid.states[peer].player = NOBODY
    fill_grid(net, grid)
    for peer in range(len(net.avatars)):
        if net.hosts[peer].is_up:
            net.known_counts[peer] = find_near(net, grid, grid.states[peer])
            for place in range(net.known_counts[peer]):
                copy_sighting(grid.states[net.shortlist[place].player], net.known[peer][place])


@kernel
def _say(net: Net, speaker: int, message: int) -> None:
    letter, players = net.messages[message], net.players
    if letter.audience == TO_AREA:
        for other in range(len(players)):
            is_near = squared_distance(players[speaker], players[other]) <= squared(net.rules[0].radius)
            if is_near and other != speaker and net.hosts[other].is_up:
                hear(net, other, message)
        return
    listener = next_listener(net, speaker, letter.audience, letter.addressee, speaker)
    while listener != speaker:
        if net.hosts[listener].is_up:
            hear(net, listener, message)
        listener = next_listener(net, speaker, letter.audience, letter.addressee, listener)
