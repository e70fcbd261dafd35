"""`Network`, the simulator as a game or a benchmark uses it, and the allocation of its tables."""

from functools import lru_cache
from statistics import NormalDist
from typing import cast

import numpy as np

from fieldcraft.core.errors import warn_or_hold
from fieldcraft.core.jit import specialised
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats, Ints, Table, aligned_table, columns, table
from fieldcraft.net import metrics, state
from fieldcraft.net.combat_messages import submit_combat
from fieldcraft.net.dead_reckoning import extrapolate_contacts
from fieldcraft.net.events import FIRST_SPARE_ENTRY, new_wheel, start_round_timer
from fieldcraft.net.faults import FaultInjector
from fieldcraft.net.game_interface import GameInterface, Population, StateUpdate, new_game_interface
from fieldcraft.net.latency_matrix import LatencyMatrix
from fieldcraft.net.links import MAX_BACKLOG
from fieldcraft.net.membership import begin_tick
from fieldcraft.net.metrics import MetricTotals
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.overlays.registry import find_overlay
from fieldcraft.net.settings import FAST_HOST_FACTOR, OVERLAYS, NetworkSettings
from fieldcraft.net.state import MILLISECOND, NetState

_SILENT_ROUNDS = 10  # rounds without an update, after which a contact is dropped
_SILENT_HEARTBEATS = 3  # likewise, with an update threshold, if they take longer
_ACCESS_SHARE = 0.25  # the access links' share of the median delay
_MEDIAN_DISTANCE = 0.512  # between two random points of the unit square
_JITTER_QUANTILES = 1024
_BYTE_AT_ONE_KILOBIT = 8 * MILLISECOND  # the time to send a byte at 1 kbit/s

# Capacities for each peer. Rows that are never used take no memory.
_MESSAGES_PER_ROUND = 96
_PACKETS_PER_MESSAGE = 4
_MAX_MESSAGES = 1 << 22  # for all peers together
_SAID_PER_TICK = 4
_HEARD_PER_TICK = 128
_COMBAT_SENT_PER_TICK = 16
_COMBAT_RECEIVED_PER_TICK = 256


class Network:
    """Peers, their links and one overlay. Only one thread may use it, and the seed fixes all that it does.

    Creating a network compiles its kernels. `overlay`, if given, replaces the one that the settings name.
    With `carries_combat`, the interface has room for shots and verdicts.
    """

    def __init__(
        self,
        settings: NetworkSettings,
        *,
        teams: Ints,
        squads: Ints,
        radius: float,
        top_speed: float,
        is_flat: bool,
        seed: int,
        overlay: OverlayFactory | None = None,
        carries_combat: bool = False,
    ) -> None:
        population = Population(np.asarray(teams), np.asarray(squads), float(radius), top_speed, is_flat)
        if overlay is None and settings.overlay in OVERLAYS and (idle := settings.model_extra):
            warn_or_hold(f"The overlay {settings.overlay} is not Python, so {', '.join(idle)} does nothing.")
        self.net, self.interface = _new_tables(settings, population, seed, carries_combat)
        self.overlay = (overlay or find_overlay(settings.overlay))(self.net, settings, population)
        self.now_ms = 0
        self._radius = population.radius
        self._faults = FaultInjector(settings, self.net.hosts, self.interface.online, seed)
        self._probe = metrics.new_accuracy_probe(len(population), settings.network_observers, seed)
        self._warm_up = round(settings.network_warm_up * 1000)
        self._baseline = self._last_sample = metrics.read_totals(self.net, self._probe)
        self._begin_tick = specialised(begin_tick, self.net, self.interface.online, self.interface.said, 0)
        self._measure_accuracy = specialised(metrics.measure_accuracy, self._probe, self.interface, 0.0, 0)
        self._has_threshold = settings.update_threshold > 0
        self._submit_combat = self._extrapolate = None
        if carries_combat:
            self._submit_combat = specialised(submit_combat, self.net, self.interface.combat_sent)
        if settings.dead_reckoning:
            known = self.net.known
            self._extrapolate = specialised(extrapolate_contacts, known, self.net.known_counts, 0, known)

    def advance(self, milliseconds: int) -> None:
        """Simulate one tick of this length. The game must first write its players and its chat."""
        if self._baseline.seconds * 1000 < self._warm_up <= self.now_ms:
            self._baseline = metrics.read_totals(self.net, self._probe)
            self._warm_up = 0
        if self._faults.next_at * 1000 <= self.now_ms:
            self._faults.inject_due(self.now_ms / 1000)
        self._begin_tick(self.net, self.interface.online, self.interface.said, milliseconds * MILLISECOND)
        if self._submit_combat:
            self._submit_combat(self.net, self.interface.combat_sent)
        self.overlay.run()
        self.now_ms += milliseconds
        if self._extrapolate:
            self._extrapolate(self.net.known, self.net.known_counts, self.now_ms, self.interface.known)
        self._measure_accuracy(self._probe, self.interface, self._radius, self.now_ms)

    def metrics(self) -> dict[str, float]:
        """The metrics of docs/networks.md, since the warm-up ended, or since the start if it has not."""
        return self._metrics_since(self._baseline) | metrics.packet_metrics(self.net) | self.overlay.metrics()

    def sample(self) -> dict[str, float]:
        """The metrics since the previous sample, for a time series."""
        start = self._last_sample
        self._last_sample = metrics.read_totals(self.net, self._probe)
        return self._metrics_since(start)

    def _metrics_since(self, start: MetricTotals) -> dict[str, float]:
        end = metrics.read_totals(self.net, self._probe)
        components = metrics.count_components(self.net, *self.overlay.edges())
        accuracy = metrics.accuracy_metrics(start, end, self._radius)
        figures = accuracy | metrics.bandwidth_metrics(start, end) | {"components": components}
        if self._has_threshold:
            figures["update_rate"] = metrics.update_rate(start, end)
        if self._submit_combat:
            figures |= metrics.combat_bandwidth(start, end)
        return figures


def _new_tables(
    settings: NetworkSettings, population: Population, seed: int, carries_combat: bool = False
) -> tuple[NetState, GameInterface]:
    peers = len(population)
    random = np.random.default_rng(derive_key("network", seed))
    params = _new_params(settings, population.radius)
    max_flight = settings.slow_round_trip * MILLISECOND + MAX_BACKLOG
    rounds_alive = 1 + max_flight / params[0].round_time
    messages = min(int((peers + 1) * _MESSAGES_PER_ROUND * rounds_alive), _MAX_MESSAGES)
    max_contacts = min(settings.max_contacts, peers)
    interface = new_game_interface(
        peers,
        known=max_contacts,
        said=peers * _SAID_PER_TICK,
        heard=peers * _HEARD_PER_TICK,
        combat_sent=peers * _COMBAT_SENT_PER_TICK * carries_combat,
        combat_received=peers * _COMBAT_RECEIVED_PER_TICK * carries_combat,
    )
    columns(interface.players)["team"] = population.teams
    columns(interface.players)["squad"] = population.squads
    wheel, entries = new_wheel(messages * _PACKETS_PER_MESSAGE)
    matrix, received = settings.latency_matrix, interface.known
    if settings.dead_reckoning:
        received = cast("Table[Table[StateUpdate]]", table(StateUpdate, (peers, max_contacts)))
    net = NetState(
        clock=table(state.NetClock, 1, packets_used=1, messages_used=1, entries_used=FIRST_SPARE_ENTRY),
        params=params,
        counters=table(state.NetCounters, 1),
        hosts=_new_hosts(settings, peers, random),
        packets=aligned_table(state.Packet, messages * _PACKETS_PER_MESSAGE),
        messages=aligned_table(state.MessageBody, messages),
        wheel=wheel,
        entries=entries,
        jitter=np.exp(settings.jitter * _normal_quantiles()),
        delays=matrix.round_trips * (MILLISECOND / 2) if matrix else np.zeros((0, 0)),
        directory=np.zeros(peers, np.int64),
        avatars=table(
            state.Avatar,
            peers,
            player=np.arange(peers),
            team=population.teams,
            squad=population.squads,
            next_in_team=_next_in_group(population.teams),
            next_in_squad=_next_in_group(population.squads),
            is_update_due=True,
            key=random.integers(1 << 63, size=peers),
        ),
        last_updates=table(StateUpdate, peers),
        contacts=cast("Table[Table[state.Contact]]", table(state.Contact, (peers, max_contacts))),
        contact_ids=np.zeros((peers, max_contacts), np.int32),
        nearest=table(state.NearbyPlayer, max_contacts),
        players=interface.players,
        known=received,
        known_counts=interface.known_counts,
        heard=interface.heard,
        combat_received=interface.combat_received,
        chat_counts=interface.chat_counts,
    )
    if matrix:
        columns(net.hosts)["site"] = _choose_sites(matrix, peers, seed)
    for peer, phase in enumerate(random.integers(params[0].round_time, size=peers).tolist()):
        start_round_timer(net, peer, phase)
    return net, interface


def _new_params(settings: NetworkSettings, radius: float) -> Table[state.NetParams]:
    link = settings.link_model
    one_way = link.round_trip * MILLISECOND / 2
    loss = link.packet_loss
    stop_losing = 1 / link.loss_burst
    is_bursty = loss * stop_losing <= 1 - loss  # if not, such short bursts cannot reach this loss rate
    silence = _SILENT_ROUNDS * settings.network_round
    heartbeat = max(settings.heartbeat // settings.network_round, 1) * settings.network_round
    if settings.update_threshold:
        silence = max(silence, _SILENT_HEARTBEATS * heartbeat)
    return table(
        state.NetParams,
        1,
        radius=radius,
        round_time=settings.network_round * MILLISECOND,
        contact_timeout=silence + settings.slow_round_trip,
        update_bytes=settings.update_bytes,
        dead_reckoning=settings.dead_reckoning,
        update_threshold=settings.update_threshold * radius,
        heartbeat=heartbeat,
        mtu=settings.mtu,
        byte_cap=settings.byte_cap,
        access_delay=one_way * _ACCESS_SHARE,
        core_delay=one_way * (1 - _ACCESS_SHARE) / _MEDIAN_DISTANCE,
        loss_after_success=loss * stop_losing / (1 - loss) if is_bursty else loss,
        loss_after_loss=1 - stop_losing if is_bursty else loss,
    )


def _new_hosts(settings: NetworkSettings, peers: int, random: np.random.Generator) -> Table[state.Host]:
    """The peers at random places on the unit square, and then the server in the middle."""
    link = settings.link_model
    factors = np.where(random.permutation(peers) < round(settings.fast_hosts * peers), FAST_HOST_FACTOR, 1)
    return table(
        state.Host,
        peers + 1,
        x=np.append(random.random(peers), 0.5),
        y=np.append(random.random(peers), 0.5),
        up_byte_time=_BYTE_AT_ONE_KILOBIT / np.append(link.uplink * factors, settings.server_bandwidth),
        down_byte_time=_BYTE_AT_ONE_KILOBIT / np.append(link.downlink * factors, settings.server_bandwidth),
        key=random.integers(1 << 63, size=peers + 1),
    )


def _choose_sites(matrix: LatencyMatrix, peers: int, seed: int) -> Ints:
    """A random host of the matrix for each peer, shared only once all are taken, and then the server's.

    The server gets the host with the least mean round trip to the others.
    """
    order = np.random.default_rng(derive_key("sites", seed)).permutation(matrix.hosts)
    totals = np.rint(1000 * matrix.round_trips).astype(np.int64).sum(axis=1)  # exact on every platform
    return np.append(np.resize(order, peers), totals.argmin())


def _next_in_group(groups: Ints) -> Ints:
    """For each player, the next member of its group. The last member points back to the first."""
    order = np.argsort(groups, kind="stable")
    following = np.empty_like(order)
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        following[members] = np.roll(members, -1)
    return following


@lru_cache(maxsize=1)
def _normal_quantiles() -> Floats:
    shares = (np.arange(_JITTER_QUANTILES) + 0.5) / _JITTER_QUANTILES
    return np.array([NormalDist().inv_cdf(share) for share in shares])
