"""From settings and a population to the tables of a network."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import cast

import numpy as np

from fieldcraft.core.chance import derive_key
from fieldcraft.core.tables import Floats, Ints, Table, aligned_table, columns, table
from fieldcraft.net import state
from fieldcraft.net.links import MAX_BACKLOG
from fieldcraft.net.port import Port, new_port
from fieldcraft.net.settings import FAST_HOST_FACTOR, NetworkSettings
from fieldcraft.net.state import MILLISECOND, Net
from fieldcraft.net.wheel import FIRST_SPARE_ENTRY, new_wheel, start_rounds

_SILENT_ROUNDS = 10  # after which a contact is forgotten
_LAST_HOPS = 0.25  # their share of the median delay
_MEDIAN_DISTANCE = 0.512  # between two points of the unit square
_JITTER_QUANTILES = 1024
_BYTE_AT_ONE_KILOBIT = 8 * MILLISECOND

# Room for each peer. Rows that are never used take no memory.
_MESSAGES_PER_ROUND, _PACKETS_PER_MESSAGE = 96, 4
_MOST_MESSAGES = 1 << 22
_SAID_PER_STEP, _HEARD_PER_STEP = 4, 128


@dataclass(frozen=True, eq=False)
class Population:
    """What a network is told of a game beforehand."""

    teams: Ints
    squads: Ints
    radius: float  # of vision
    top_speed: float  # per second
    is_flat: bool  # z hardly varies

    def __len__(self) -> int:
        return len(self.teams)


def build(settings: NetworkSettings, population: Population, seed: int) -> tuple[Net, Port]:
    peers = len(population)
    random = np.random.default_rng(derive_key("network", seed))
    rules = _rules(settings, population.radius)
    flight = settings.link_model.round_trip * MILLISECOND + MAX_BACKLOG
    messages = min(
        int((peers + 1) * _MESSAGES_PER_ROUND * (1 + flight / rules[0].round_time)), _MOST_MESSAGES
    )
    room = min(settings.max_contacts, peers)
    port = new_port(peers, known=room, said=peers * _SAID_PER_STEP, heard=peers * _HEARD_PER_STEP)
    columns(port.players)["team"], columns(port.players)["squad"] = population.teams, population.squads
    wheel, entries = new_wheel(messages * _PACKETS_PER_MESSAGE)
    net = Net(
        clock=table(state.Clock, 1, packets_used=1, messages_used=1, entries_used=FIRST_SPARE_ENTRY),
        rules=rules,
        ledger=table(state.Ledger, 1),
        hosts=_hosts(settings, peers, random),
        packets=aligned_table(state.Packet, messages * _PACKETS_PER_MESSAGE),
        messages=aligned_table(state.Message, messages),
        wheel=wheel,
        entries=entries,
        jitter=np.exp(settings.jitter * _normal_quantiles()),
        directory=np.zeros(peers, np.int64),
        avatars=table(
            state.Avatar,
            peers,
            player=np.arange(peers),
            team=population.teams,
            squad=population.squads,
            next_in_team=_rings(population.teams),
            next_in_squad=_rings(population.squads),
            key=random.integers(1 << 63, size=peers),
        ),
        contacts=cast("Table[Table[state.Contact]]", table(state.Contact, (peers, room))),
        contact_ids=np.zeros((peers, room), np.int32),
        shortlist=table(state.Candidate, room),
        players=port.players,
        known=port.known,
        known_counts=port.known_counts,
        heard=port.heard,
        tally=port.tally,
    )
    for peer, phase in enumerate(random.integers(rules[0].round_time, size=peers).tolist()):
        start_rounds(net, peer, phase)
    return net, port


def _rules(settings: NetworkSettings, radius: float) -> Table[state.Rules]:
    link = settings.link_model
    one_way = link.round_trip * MILLISECOND / 2
    loss, stop_losing = link.packet_loss, 1 / link.loss_burst
    is_bursty = loss * stop_losing <= 1 - loss  # else bursts so short cannot add up to so much loss
    return table(
        state.Rules,
        1,
        radius=radius,
        round_time=settings.network_round * MILLISECOND,
        patience=_SILENT_ROUNDS * settings.network_round + link.round_trip,
        update_bytes=settings.update_bytes,
        byte_cap=settings.byte_cap,
        last_hops=one_way * _LAST_HOPS,
        crossing=one_way * (1 - _LAST_HOPS) / _MEDIAN_DISTANCE,
        start_losing=loss * stop_losing / (1 - loss) if is_bursty else loss,
        keep_losing=1 - stop_losing if is_bursty else loss,
    )


def _hosts(settings: NetworkSettings, peers: int, random: np.random.Generator) -> Table[state.Host]:
    """The peers at random, and then the server in the middle."""
    link = settings.link_model
    factors = np.where(random.permutation(peers) < round(settings.fast_hosts * peers), FAST_HOST_FACTOR, 1)
    return table(
        state.Host,
        peers + 1,
        x=np.append(random.random(peers), 0.5),
        y=np.append(random.random(peers), 0.5),
        up_pace=_BYTE_AT_ONE_KILOBIT / np.append(link.uplink * factors, settings.server_bandwidth),
        down_pace=_BYTE_AT_ONE_KILOBIT / np.append(link.downlink * factors, settings.server_bandwidth),
        key=random.integers(1 << 63, size=peers + 1),
    )


def _rings(groups: Ints) -> Ints:
    """For each player the next in its group, and for the last the first."""
    order = np.argsort(groups, kind="stable")
    following = np.empty_like(order)
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        following[members] = np.roll(members, -1)
    return following


@lru_cache(maxsize=1)
def _normal_quantiles() -> Floats:
    shares = (np.arange(_JITTER_QUANTILES) + 0.5) / _JITTER_QUANTILES
    return np.array([NormalDist().inv_cdf(share) for share in shares])
