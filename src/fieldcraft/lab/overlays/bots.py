"""Bots as the workload: recorded once with no network in the way, or playing live over each overlay."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import columns, table
from fieldcraft.games.protocol import Match, MatchResult, Tick
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.matches import Contest, arrange
from fieldcraft.lab.overlays.trace import STATE, Trace, record
from fieldcraft.lab.overlays.trace_writer import AUDIENCES
from fieldcraft.lab.overlays.workload import CHAT_PAYLOAD, Frame
from fieldcraft.net.port import Chat, Player

DEFAULT_BOTS = ("dragon", "dragon")

_SLICE = 100  # ticks between chances to be interrupted


def enlist(bots: Sequence[BotLike], peers: int, settings: Mapping[str, object]) -> Contest:
    """A team for each bot, with `peers` players in all. One bot plays against itself."""
    bots = (*bots, *bots) if len(bots) == 1 else bots
    game = arrange(bots, None, None).game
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
    return arrange(bots, None, {**settings, "team_size": peers // len(bots)})


def record_match(contest: Contest, seed: int) -> Trace:
    ticks = _ticks(_start(contest, seed))
    first = next(ticks)
    teams = first.states["team"].astype(np.int64)
    _, squads = np.unique(teams * len(teams) + first.states["squad"], return_inverse=True)  # across all teams
    return record(
        _frames(chain([first], ticks), len(teams)), teams, squads, contest.settings.model_dump()["vision"]
    )


def play_live(contest: Contest, seed: int) -> MatchResult:
    match = _start(contest, seed)
    while match.advance(_SLICE):
        pass
    return match.result()


def effect_on_play(result: MatchResult, peers: int) -> dict[str, float]:
    kills, shots, hits = (sum(team[name] for team in result.teams) for name in ("kills", "shots", "hits"))
    return {"kill_rate": kills / peers / (result.game_seconds / 60), "hit_rate": hits / max(shots, 1)}


def _start(contest: Contest, seed: int) -> Match:
    return contest.arena(contest.level(None)).start(contest.bots, seed)


def _ticks(match: Match) -> Iterator[Tick]:
    while (tick := match.step()).result is None:
        yield tick
    yield tick


def _frames(ticks: Iterator[Tick], peers: int) -> Iterator[Frame]:
    """A player is present from its first spawn, dead or alive, until it leaves."""
    players = table(Player, peers)
    rows = columns(players)
    for tick in ticks:
        for name in (*STATE, "life"):
            rows[name] = tick.states[name]
        rows["present"][[event.bot for event in tick.events if event.kind == "leave"]] = False
        rows["present"] |= tick.states["alive"]
        said = [event for event in tick.events if event.kind == "chat"]
        chats = table(
            Chat,
            len(said),
            sender=[event.bot for event in said],
            audience=[AUDIENCES.index(event.detail) for event in said],
            addressee=[event.other or 0 for event in said],
            payload=CHAT_PAYLOAD,
        )
        yield Frame(
            players, chats, np.array([event.bot for event in tick.events if event.kind == "shot"], np.int64)
        )
