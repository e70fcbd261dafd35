"""Bots as the workload: recorded once without a network, or playing live over each overlay."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from itertools import chain
from typing import cast

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Ints, columns, table
from fieldcraft.games.protocol import Match, NetworkedArena
from fieldcraft.games.registry import BotLike
from fieldcraft.games.results import MatchResult, Tick
from fieldcraft.lab.match import Matchup, load_matchup
from fieldcraft.lab.netbench.trace import AUDIENCES, STATE, Trace, record_trace
from fieldcraft.lab.netbench.workload import CHAT_PAYLOAD, TICK_MS, WorkloadFrame, feed_frame
from fieldcraft.net.game_interface import OutgoingChat, TrueState
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.settings import NetworkSettings

DEFAULT_BOTS = ("dragon", "dragon")

_SETTINGS_OF_IDEAL = ("max_contacts", "network_warm_up", "network_observers")  # it has no links or faults
_TICKS_PER_CALL = 100  # between chances to handle Ctrl-C


def arrange_teams(bots: Sequence[BotLike], peers: int, settings: Mapping[str, object]) -> Matchup:
    """A match with one team for each bot and `peers` players in all. A single bot plays against itself."""
    bots = (*bots, *bots) if len(bots) == 1 else bots
    game = load_matchup(bots, None, None).game
    if "vision" not in game.settings.model_fields:
        raise InputError(
            f"The game '{game.vocabulary.game}' is not played over a network. Try the bot dragon."
        )
    if "team_size" in settings:
        raise InputError("The number of peers sets team_size. Give that instead.")
    if peers % len(bots):
        raise InputError(
            f"{peers} peers do not make {len(bots)} equal teams. Try {peers + -peers % len(bots)}."
        )
    return load_matchup(bots, None, {**settings, "team_size": peers // len(bots)})


def record_match(matchup: Matchup, seed: int) -> Trace:
    """Play a match, and return its movement, chat and shots as a trace."""
    ticks = _ticks(_start(matchup, seed))
    first = next(ticks)
    teams, squads = _teams_and_squads(first)
    radius = matchup.settings.model_dump()["vision"]
    return record_trace(_frames(chain([first], ticks), len(teams)), teams, squads, radius)


def play_live(
    matchup: Matchup,
    peers: int,
    seed: int,
    warm_up: float,
    stop: threading.Event,
    overlay: OverlayFactory | None = None,
) -> tuple[MatchResult, dict[str, float]]:
    """Play a match. Returns its result, and its rates of kills and of hits.

    `steady_hit_rate` leaves out the first `warm_up` seconds, in which peers are still finding each other.
    """
    match = cast(NetworkedArena, matchup.arena(None)).start(matchup.bots, seed, overlay)
    at_warm_up, goes_on = None, True
    while goes_on:
        if stop.is_set():
            raise CancelledError
        goes_on = match.advance(_TICKS_PER_CALL if at_warm_up else 1)
        if at_warm_up is None and match.game_seconds >= warm_up:
            at_warm_up = match.result()
    result = match.result()
    kills, shots, hits = _combat_totals(result)
    metrics = {"kill_rate": kills / peers / (result.game_seconds / 60), "hit_rate": hits / max(shots, 1)}
    if overlay is None and matchup.settings.model_dump()["overlay"] == "ideal":
        metrics |= _measure_ideal(matchup, seed, stop)
    _, early_shots, early_hits = _combat_totals(at_warm_up or result)
    if shots > early_shots:
        metrics["steady_hit_rate"] = (hits - early_hits) / (shots - early_shots)
    return result, metrics


def _measure_ideal(matchup: Matchup, seed: int, stop: threading.Event) -> dict[str, float]:
    """The network's metrics for a match over `ideal`. It has no network, so one watches it being replayed."""
    values, ticks = matchup.settings.model_dump(), _ticks(_start(matchup, seed))
    settings = NetworkSettings.parse({name: values[name] for name in _SETTINGS_OF_IDEAL})
    teams, squads = _teams_and_squads(first := next(ticks))
    network = Network(
        settings, teams=teams, squads=squads, radius=values["vision"], top_speed=0, is_flat=True, seed=seed
    )
    for frame in _frames(chain([first], ticks), len(teams)):
        if stop.is_set():
            raise CancelledError
        feed_frame(network, frame)
        network.advance(TICK_MS)
    return network.metrics()


def _teams_and_squads(tick: Tick) -> tuple[Ints, Ints]:
    """Each player's team, and its squad, numbered across all teams."""
    teams = tick.states["team"].astype(np.int64)
    return teams, np.unique(teams * len(teams) + tick.states["squad"], return_inverse=True)[1]


def _combat_totals(result: MatchResult) -> tuple[float, ...]:
    return tuple(sum(team[name] for team in result.teams) for name in ("kills", "shots", "hits"))


def _start(matchup: Matchup, seed: int) -> Match:
    return matchup.arena(matchup.level(None)).start(matchup.bots, seed)


def _ticks(match: Match) -> Iterator[Tick]:
    while (tick := match.step()).result is None:
        yield tick
    yield tick


def _frames(ticks: Iterator[Tick], peers: int) -> Iterator[WorkloadFrame]:
    """Convert a game's ticks to frames. A player is present from its first spawn until it leaves."""
    players = table(TrueState, peers)
    rows = columns(players)
    for tick in ticks:
        for name in (*STATE, "life"):
            rows[name] = tick.states[name]
        rows["present"][[event.bot for event in tick.events if event.kind == "leave"]] = False
        rows["present"] |= tick.states["alive"]
        said = [event for event in tick.events if event.kind == "chat"]
        chats = table(
            OutgoingChat,
            len(said),
            sender=[event.bot for event in said],
            audience=[AUDIENCES.index(event.detail) for event in said],
            addressee=[event.other or 0 for event in said],
            payload=CHAT_PAYLOAD,
        )
        shooters = [event.bot for event in tick.events if event.kind == "shot"]
        yield WorkloadFrame(players, chats, np.array(shooters, np.int64))
