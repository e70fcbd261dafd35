"""A recording of play, which can be played to one overlay after another."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Float32, Floats, Int8, Int32, Ints, columns, table
from fieldcraft.lab.overlays.workload import STEP, Frame
from fieldcraft.net.building import Population
from fieldcraft.net.port import Chat, Player

EVENTS = ("move", "join", "spawn", "leave", "shot", "chat")
MOVE, JOIN, SPAWN, LEAVE, SHOT, CHAT = range(len(EVENTS))  # the first three give a player's state
POSITION, VELOCITY = ("x", "y", "z"), ("vx", "vy", "vz")
STATE = (*POSITION, *VELOCITY, "health")

_MOST_RECORDED = 10_000_000  # players times steps
_FAST = 0.99  # the quantile of the speeds that counts as the top speed, so that a glitch does not


class Entry:
    time: Int32  # milliseconds
    event: Int8
    audience: Int8
    player: Int32
    x: Float32
    y: Float32
    z: Float32
    vx: Float32  # NaN where it is to be worked out from the next position
    vy: Float32
    vz: Float32
    health: Float32
    addressee: Int32
    payload: Int32  # bytes


class Trace:
    """A player is present from its first state until it leaves, and goes straight from each to the next."""

    def __init__(self, entries: NDArray[Any], teams: Ints, squads: Ints, radius: float) -> None:
        self.entries = entries[np.argsort(entries["time"], kind="stable")]
        self.steps = max(-(-int(self.entries["time"][-1]) // STEP), 1)
        self._drifts = _drifts(self.entries)
        for axis, name in enumerate(VELOCITY):
            self.entries[name] = np.where(
                np.isnan(self.entries[name]), self._drifts[:, axis], self.entries[name]
            )
        states = self.entries[self.entries["event"] <= SPAWN]
        top_speed = np.quantile(np.linalg.norm(_vectors(states, VELOCITY), axis=1), _FAST)
        low, high = np.quantile(states["z"], (0.05, 0.95))
        self.population = Population(
            teams, squads, radius, float(top_speed), is_flat=bool(high - low < radius)
        )

    def frames(self, steps: int) -> Iterator[Frame]:
        players = table(Player, len(self.population))
        rows, latest = columns(players), np.zeros(len(players), np.int64)
        ends = np.searchsorted(self.entries["time"], STEP * np.arange(1, steps + 1), side="right")
        for step, (start, end) in enumerate(zip((0, *ends), ends, strict=False), 1):
            news = self.entries[start:end]
            changes = np.flatnonzero(news["event"] <= LEAVE)
            np.maximum.at(latest, news["player"][changes], start + changes)
            rows["life"][news["player"][news["event"] == SPAWN]] += 1
            states = self.entries[latest]
            rows["present"] = (
                (states["player"] == np.arange(len(rows))) & (states["event"] <= SPAWN) & (end > 0)
            )
            for name in STATE:
                rows[name] = states[name]
            for axis, name in enumerate(POSITION):
                rows[name] += self._drifts[latest, axis] * (step * STEP - states["time"]) / 1000
            said = news[news["event"] == CHAT]
            content = {name: said[name] for name in ("audience", "addressee", "payload")}
            chats = table(Chat, len(said), sender=said["player"], **content)
            yield Frame(players, chats, news["player"][news["event"] == SHOT].astype(np.int64))


def record(frames: Iterable[Frame], teams: Ints, squads: Ints, radius: float) -> Trace:
    parts, before = [], columns(table(Player, len(teams)))
    for step, frame in enumerate(frames, 1):
        now, chats = columns(frame.players), columns(frame.chats)
        events = np.select(
            [~now["present"], ~before["present"], now["life"] != before["life"]], [LEAVE, JOIN, SPAWN], MOVE
        )
        players = np.flatnonzero(now["present"] | before["present"])
        state = {name: now[name][players] * now["present"][players] for name in STATE}
        content = {name: chats[name] for name in ("audience", "addressee", "payload")}
        parts += [
            table(Entry, len(players), time=step * STEP, event=events[players], player=players, **state),
            table(Entry, len(frame.shooters), time=step * STEP, event=SHOT, player=frame.shooters),
            table(Entry, len(chats), time=step * STEP, event=CHAT, player=chats["sender"], **content),
        ]
        before = now.copy()
    return Trace(np.concatenate([columns(part) for part in parts]), teams, squads, radius)


def refuse_if_too_long(players: int, steps: int) -> None:
    if players * steps > _MOST_RECORDED:
        longest = _MOST_RECORDED // players * STEP / 1000
        raise InputError(f"A recording of {players:,} players may last {longest:g} s. Lower the duration.")


def _vectors(entries: NDArray[Any], names: tuple[str, ...]) -> Floats:
    return np.stack([entries[name] for name in names], axis=1, dtype=np.float64)


def _drifts(entries: NDArray[Any]) -> Floats:
    """For each entry, the velocity that leads to its player's next one, if that is a move."""
    states = np.flatnonzero(entries["event"] <= LEAVE)
    states = states[np.argsort(entries["player"][states], kind="stable")]
    starts, ends = entries[states[:-1]], entries[states[1:]]
    seconds = (ends["time"] - starts["time"]) / 1000
    moves = (starts["player"] == ends["player"]) & (ends["event"] == MOVE) & (seconds > 0)
    drifts = np.zeros((len(entries), 3))
    shifts = _vectors(ends[moves], POSITION) - _vectors(starts[moves], POSITION)
    drifts[states[:-1][moves]] = shifts / seconds[moves, None]
    return drifts
