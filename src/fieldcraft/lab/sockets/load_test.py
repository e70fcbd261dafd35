"""`run_load_test`: live bots as the clients of a real game server, over UDP."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from numbers import Real
from pathlib import Path
from typing import cast

import numpy as np

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import NetworkedArena, NetworkedMatch
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.netbench.bots import DEFAULT_BOTS, arrange_teams
from fieldcraft.lab.sockets.load_report import SERIES, Ending, LoadTest, find_problems
from fieldcraft.lab.sockets.pacing import is_out_of_time, short_collections, tick_metrics
from fieldcraft.net.game_interface import Population
from fieldcraft.net.overlays.user_classes import pick_class, run_file
from fieldcraft.net.settings import OWN_PREFIX, PYTHON_OVERLAY, NetworkSettings
from fieldcraft.net.sockets.address import resolve_address
from fieldcraft.net.sockets.client import GameClient
from fieldcraft.net.sockets.remote_server import CLIENT_PREFIX, Clients, RemoteServerOverlay
from fieldcraft.net.sockets.replies import VALID
from fieldcraft.net.state import MISSING, NetState

MAX_PLAYERS = 5000
MAX_UPDATES = 25_000  # per second, of all bots together
MAX_DURATION = 3600  # seconds

_RATES = 0.5, 50  # updates per bot and second: the limits of the setting network_round
_PATIENCES = 0.5, 30  # seconds
_DEFAULTS = {"duration": 60, "network_warm_up": 2}
_NO_SIMULATED_LINK = {"overlay": "ideal", "link": "lan"}  # but for chat
_SAMPLE_TICKS = 10  # between two samples of the series

# The network's settings that still mean something when the links are real.
_NETWORK_SETTINGS = (
    *("dead_reckoning", "update_threshold", "heartbeat", "max_contacts"),
    *("network_warm_up", "network_observers"),
    *("churn", "churn_scale", "churn_shape", "churn_crashes", "churn_gap", "crash_at", "crash_share"),
)
_NETWORK_METRICS = (
    *("neighbours", "recall", "precision", "position_error", "update_age", "discovery_time", "never_found"),
    *("bytes_up", "bytes_up_max", "bytes_down", "bytes_down_p95", "bytes_down_max", "crowded_out"),
)


def run_load_test(
    client: type[GameClient] | FileName,
    server: str,
    *,
    players: int = 100,
    bots: BotLike | Sequence[BotLike] = (),
    rate: float = 5,
    patience: float = 5,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> LoadTest:
    """Play the space game in real time, with every bot a UDP client of your server at `server`, "HOST:PORT".

    `client` is a `GameClient` class, or its file. `bots` gives each team's bot, and there are `players` in
    all. Each sends `rate` updates a second, and sees only what the server's replies say. The test stops early
    if no reply can be decoded for `patience` seconds. `settings` are the game's, such as `duration` (60 s by
    default), and the client's own. `progress` is called with the seconds played and their total.
    """
    players = whole_number("players", players, least=2, most=MAX_PLAYERS)
    seed = whole_number("seed", seed, least=0)
    _check_range("rate", rate, _RATES, "updates a second")
    _check_range("patience", patience, _PATIENCES, "seconds")
    if players * rate > MAX_UPDATES:
        cause = f"That makes {players * rate:,.0f} updates a second, over the limit of {MAX_UPDATES:,}."
        raise InputError(f"{cause} Use fewer players, or a lower rate.")
    address = resolve_address(server)
    given = dict(settings or {})
    bots = (bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]) or DEFAULT_BOTS
    if players % (teams := max(len(bots), 2)):
        raise InputError(
            f"{players} players do not make {teams} equal teams. Try {players - players % teams}."
        )
    matchup = arrange_teams(bots, players, _game_settings(given, rate))
    if (duration := matchup.settings.model_dump()["duration"]) > MAX_DURATION:
        raise InputError(f"A load test may last up to {MAX_DURATION:,} s, not {duration:,g} s.")
    client_class = _load_client(client)
    arena = cast(NetworkedArena, matchup.arena(None))

    with ExitStack() as stack:

        def connect(net: NetState, parsed: NetworkSettings, population: Population) -> RemoteServerOverlay:
            clients = Clients(client_class, given, address, population)
            stack.callback(clients.close)
            return RemoteServerOverlay(clients, net, parsed)

        test = _Test(arena.start(matchup.bots, seed, connect), duration, patience)
        with short_collections():
            ending = test.play(progress)
        metrics = test.metrics(players)
    return LoadTest(
        server=address.text,
        players=players,
        rate=rate,
        seed=seed,
        ending=ending,
        seconds=test.seconds,
        game_seconds=test.match.game_seconds,
        problems=tuple(find_problems(test.overlay, ending, address.text, metrics)),
        metrics=metrics,
        series=test.series,
    )


class _Test:
    """A match whose overlay is a real server."""

    def __init__(self, match: NetworkedMatch, duration: float, patience: float) -> None:
        assert match.network
        self.match = match
        self.overlay = cast(RemoteServerOverlay, match.network.overlay)
        self.series: dict[str, list[float]] = {name: [] for name in SERIES}
        self.seconds = 0.0  # by the wall clock
        self._network = match.network
        self._duration = duration
        self._patience = patience
        self._cpu_seconds = 0.0
        self._online_at_end: list[int] = []
        self._longest_silence = 0  # milliseconds without a usable reply to any bot, after the first
        self._at_last_sample = dict.fromkeys(("packets_sent", "packets_received", "late_ticks"), 0)

    def play(self, progress: Callable[[int, int], None] | None) -> Ending:
        began = time.thread_time()
        ending = None
        try:
            while ending is None:
                goes_on = self.match.advance(1)
                ending = self._reason_to_stop(goes_on)
                if ending or len(self.overlay.pacer.lags) % _SAMPLE_TICKS == 0:
                    self._sample()
                    if progress:
                        progress(int(self.match.game_seconds), int(self._duration))
        except BaseException:
            with suppress(InputError):
                self.overlay.leave()
            raise
        self.seconds, self._cpu_seconds = self.overlay.pacer.seconds, time.thread_time() - began
        self._online_at_end = list(self.overlay.clients.online)
        self.overlay.leave()
        return ending

    def metrics(self, players: int) -> dict[str, float]:
        result, counts, totals = self.match.result(), self.overlay.clients.counts, self.overlay.totals
        kills, shots, hits = (sum(team[key] for team in result.teams) for key in ("kills", "shots", "hits"))
        has_sent = np.array(self.overlay.clients.bytes_up) > 0
        heard_at = totals.heard_at[self._online_at_end]
        long_ago = totals.heard_at.max() - 1000 * self._patience
        states_by_age = totals.ages.cumsum()
        return {
            **tick_metrics(self.overlay.pacer),
            "cpu_per_tick": 1000 * self._cpu_seconds / result.ticks,
            "packets_sent": counts.sent,
            "packets_received": counts.received,
            "send_rate": counts.sent / self.seconds,
            "receive_rate": counts.received / self.seconds,
            "replies_undecodable": counts.undecodable,
            "states_received": int(totals.verdicts.sum()),
            "states_refused": int(totals.verdicts.sum() - totals.verdicts[VALID]),
            "bots_unanswered": int(np.count_nonzero(has_sent & (totals.heard_at == MISSING))),
            "bots_abandoned": int(np.count_nonzero((heard_at != MISSING) & (heard_at < long_ago))),
            "longest_silence": self._longest_silence,
            "sends_capped": counts.capped,
            "socket_errors": counts.refused + counts.failed,
            "arrival_age_median": int(states_by_age.searchsorted(0.5 * states_by_age[-1])),
            "arrival_age_p99": int(states_by_age.searchsorted(0.99 * states_by_age[-1])),
            **{key: result.network[key] for key in _NETWORK_METRICS},
            "kill_rate": kills / players / (result.game_seconds / 60),
            "hit_rate": hits / max(shots, 1),
            **self.overlay.metrics(),
        }

    def _reason_to_stop(self, goes_on: bool) -> Ending | None:
        last_news = int(self.overlay.totals.heard_at.max())
        silence = self.overlay.now() - max(last_news, 0)
        if last_news != MISSING:
            self._longest_silence = max(self._longest_silence, silence)
        if silence >= 1000 * self._patience or (not goes_on and last_news == MISSING):
            last_arrival = self.overlay.clients.last_arrival
            if last_arrival is None:
                return "no_answer"
            is_still_sending = self.overlay.now() - last_arrival < 1000 * self._patience / 2
            return "undecodable" if last_news == MISSING or is_still_sending else "server_stopped"
        if not goes_on:
            return "finished"
        return "too_slow" if is_out_of_time(self.overlay.pacer, self._duration) else None

    def _sample(self) -> None:
        counts = self.overlay.clients.counts
        totals = {
            "packets_sent": counts.sent,
            "packets_received": counts.received,
            "late_ticks": self.overlay.pacer.late_ticks,
        }
        sample = self._network.sample() | {key: totals[key] - self._at_last_sample[key] for key in totals}
        sample |= {"seconds": self.match.game_seconds, "players": len(self.overlay.clients.online)}
        self._at_last_sample = totals
        for key, values in self.series.items():
            values.append(sample[key])


def _check_range(name: str, value: object, limits: tuple[float, float], unit: str) -> None:
    if not (isinstance(value, Real) and limits[0] <= float(value) <= limits[1]):
        raise InputError(f"{name} must be from {limits[0]:g} to {limits[1]:g} {unit}, not {value!r}.")


def _game_settings(given: Mapping[str, object], rate: float) -> dict[str, object]:
    for name in map(str, given):
        if name in ("network_round", "team_size"):
            raise InputError(f"Give {'players' if name == 'team_size' else 'a rate'} instead of {name}.")
        if name in ("hit_authority", "max_rewind"):
            raise InputError(f"In a load test the game's referee decides hits, so {name} cannot be set.")
        if name.startswith(OWN_PREFIX) or (
            name in NetworkSettings.model_fields and name not in _NETWORK_SETTINGS
        ):
            raise InputError(f"The setting {name} is for a simulated network, but a load test's is real.")
    rules = {name: value for name, value in given.items() if not str(name).startswith(CLIENT_PREFIX)}
    return {**_DEFAULTS, **rules, **_NO_SIMULATED_LINK, "network_round": round(1000 / rate)}


def _load_client(client: type[GameClient] | FileName) -> type[GameClient]:
    if isinstance(client, type) and issubclass(client, GameClient):
        return client
    if not (python := PYTHON_OVERLAY.fullmatch(str(client))):
        raise InputError(
            f"A client is a class derived from fieldcraft.GameClient, or its .py file, not {client}."
        )
    path = Path(python[1])
    return pick_class(run_file(path, "client"), path, python[2], GameClient, "client")
