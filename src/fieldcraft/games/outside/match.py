"""One match of a user's game: its generator, with a clock, a referee and a record."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.explaining import Reason
from fieldcraft.brains.scripts import failure
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError
from fieldcraft.games.outside.snapshots import checked, states_of, tallies_of
from fieldcraft.games.outside.terms import Setup, Snapshot
from fieldcraft.games.protocol import Columns, Event, MatchResult, Tick

if TYPE_CHECKING:
    from fieldcraft.games.outside.game import OutsideArena

_MOST_SAMPLES = 100  # of each series
_DIGESTED = ("x", "y", "health")


class OutsideMatch:
    def __init__(self, arena: "OutsideArena", bots: Sequence[Bot], seed: int) -> None:
        self._game, self._seed, self._size = arena.game, seed, arena.settings["team_size"]
        self._crowds = [
            bot.spawn_many(self._size, seed=derive_key("team", seed, team)) for team, bot in enumerate(bots)
        ]
        self._teams = np.repeat(np.arange(len(bots)), self._size)
        rate, random = arena.game.ticks_per_second, np.random.default_rng(derive_key("outside", seed))
        self._setup = Setup(tuple(self._crowds), dict(arena.settings), arena.level, random, 1 / rate)
        self._snapshots = self._play()
        self._limit = max(round(arena.settings["duration"] * rate), 1)
        self._tick = self._bot_ticks = 0
        self._seconds, self._ending = 0.0, ""
        self._states: Columns = {}
        self._tallies: Columns = {}
        self._events: tuple[Event, ...] = ()
        self._samples: dict[float, Columns] = {}  # by game seconds
        self._deaths: list[tuple[int, float, float]] = []
        self._death_counts = np.zeros(len(bots), np.int64)
        self._digest = hashlib.blake2b(digest_size=8)

    def advance(self, ticks: int | None = None) -> bool:
        began, until = time.thread_time(), self._limit if ticks is None else self._tick + ticks
        while not self._ending and self._tick < until:
            self._tick += 1
            snapshot = next(self._snapshots, None)
            try:
                self._note(snapshot)
            except ValueError as fault:
                raise InputError(f"{self._whereabouts} must yield {fault}.", file=self._game.file) from None
        self._seconds += time.thread_time() - began
        return not self._ending

    def step(self) -> Tick:
        result = None if self.advance(1) else self.result()
        return Tick(self._tick, self.game_seconds, self._states, {}, self._events, result)

    @property
    def game_seconds(self) -> float:
        return float(self._tick / self._game.ticks_per_second)

    @property
    def tallies(self) -> Columns:
        """The teams' columns as they stand, deaths among them."""
        return {**self._tallies, "deaths": self._tallies.get("deaths", self._death_counts.copy())}

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        if not 0 <= index < (count := len(self._teams)):
            raise InputError(f"There is no bot {index}. They are 0 to {count - 1}, first team first.")
        crowd, row = self._crowds[index // self._size], index % self._size
        return crowd[row].explain() if crowd.alive[row] else None

    def result(self) -> MatchResult:
        count, tallies = len(self._crowds), _listed(self._tallies)
        scores = tallies.get("score", [0] * count)
        is_won = self._ending and scores.count(max(scores)) == 1
        deaths = self._death_counts.tolist()
        tallies |= {"kills": tallies.get("kills", [0] * count), "deaths": tallies.get("deaths", deaths)}
        samples = list(map(_listed, self._samples.values()))
        return MatchResult(
            winner=scores.index(max(scores)) if is_won else None,
            ending=self._ending or "unfinished",
            ticks=self._tick,
            game_seconds=self.game_seconds,
            teams=tuple({name: values[team] for name, values in tallies.items()} for team in range(count)),
            fired=tuple(tuple(crowd.fired.values()) for crowd in self._crowds),
            bot_ticks=self._bot_ticks,
            sim_seconds=self._seconds,
            digest=self._digest.hexdigest(),
            deaths_at=tuple(self._deaths) if self._setup.level else (),
            series_seconds=tuple(self._samples),
            series={
                name: tuple(zip(*(sample[name] for sample in samples), strict=True)) for name in self._tallies
            },
        )

    @property
    def _whereabouts(self) -> str:
        return f"The game {self._game.origin.__name__}, at tick {self._tick} with seed {self._seed},"

    def _play(self) -> Iterator[Snapshot]:
        try:
            yield from self._game.rules.play(self._setup)
        except (Exception, SystemExit) as error:
            raise failure(error, self._game.file, f"{self._whereabouts} raised") from error

    def _note(self, given: object) -> None:
        if given is None:
            raise ValueError("a Snapshot after each tick, until the time is up or one has an ending")
        snapshot, before = checked(given, len(self._teams)), self._states
        self._states = states = states_of(snapshot, self._teams, before, self._setup.dt)
        self._tallies = tallies_of(snapshot, len(self._crowds), self._tallies)
        self._events = tuple(snapshot.events)
        self._ending = snapshot.ending or ("score" if self._tick == self._limit else "")

        was_alive = before["alive"] if before else np.ones_like(states["alive"])
        self._bot_ticks += int(np.count_nonzero(was_alive))
        for bot in (was_alive & ~states["alive"]).nonzero()[0].tolist():
            self._deaths.append((bot // self._size, float(states["x"][bot]), float(states["y"][bot])))
            self._death_counts[bot // self._size] += 1
        if self._ending or self._tick % math.ceil(self._limit / _MOST_SAMPLES) == 0:
            self._samples[self.game_seconds] = self._tallies
        for column in (*(states[name] for name in _DIGESTED), *self._tallies.values()):
            self._digest.update(column.astype(np.float64).tobytes())


def _listed(columns: Columns) -> dict[str, Sequence[float]]:
    """Truth values become 0 and 1."""
    return {name: (column + 0).tolist() for name, column in columns.items()}
