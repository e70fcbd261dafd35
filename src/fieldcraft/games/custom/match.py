"""One match of a custom game: running its `play` generator, keeping time, and finding the winner."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from fieldcraft.brains.bot import Bot, program_of, python_class_of
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.crowd import Crowd
from fieldcraft.core.errors import BotCrashError, InputError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.user_code import error_in_user_code, file_of
from fieldcraft.games.custom.python_bots import PythonAgentGroup
from fieldcraft.games.custom.snapshot import (
    CustomRules,
    Setup,
    Snapshot,
    bot_columns,
    check_snapshot,
    team_columns,
)
from fieldcraft.games.kit.controllers import PythonTeam, checked_bot_index
from fieldcraft.games.results import Columns, Event, MatchResult, Tick
from fieldcraft.maps.level import Level

if TYPE_CHECKING:
    from fieldcraft.games.kit.recording import Recorder, RecordOptions
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap

_MOST_SAMPLES = 100  # of each series
_DIGESTED = ("x", "y", "health")


class CustomMatch:
    def __init__(
        self,
        rules: CustomRules,
        ticks_per_second: float,
        level: Level | None,
        new_tactical_map: Callable[[], "TacticalMap"],
        settings: Mapping[str, Any],
        bots: Sequence[Bot],
        seed: int,
    ) -> None:
        self._rules, self._file, self._rate, self._seed = rules, file_of(type(rules)), ticks_per_second, seed
        self.team_size: int = settings["team_size"]
        self.tick = self._bot_ticks = 0  # the number of ticks played
        self._python_teams: list[PythonTeam] = []
        self._tactical_map = cache(new_tactical_map)
        self._bots = bots
        self._crowds = [self._spawn(bot, team) for team, bot in enumerate(bots)]
        self._teams = np.repeat(np.arange(len(bots)), self.team_size)
        random = np.random.default_rng(derive_key("outside", seed))
        self._setup = Setup(
            tuple(self._crowds), dict(settings), level, random, 1 / ticks_per_second, self._tactical_map
        )
        self._snapshots = self._play()
        self._limit = max(round(settings["duration"] * ticks_per_second), 1)
        self._seconds, self._ending = 0.0, ""
        self._states: Columns = {}
        self._tallies: Columns = {}
        self._events: tuple[Event, ...] = ()
        self._samples: dict[float, Columns] = {}  # by game seconds
        self._deaths: list[tuple[int, float, float]] = []
        self._death_counts = np.zeros(len(bots), np.int64)
        self._digest = hashlib.blake2b(digest_size=8)

    def advance(self, ticks: int | None = None) -> bool:
        began, until = time.thread_time(), self._limit if ticks is None else self.tick + ticks
        while not self._ending and self.tick < until:
            snapshot = next(self._snapshots, None)
            for team in self._python_teams:
                if team.crash:
                    raise team.crash
            self.tick += 1
            try:
                self._note(snapshot)
            except ValueError as fault:
                raise InputError(
                    f"{self.whereabouts(self.tick)} must yield {fault}.", file=self._file
                ) from None
        self._seconds += time.thread_time() - began
        return not self._ending

    def step(self) -> Tick:
        result = None if self.advance(1) else self.result()
        return Tick(self.tick, self.game_seconds, self._states, {}, self._events, result)

    @property
    def game_seconds(self) -> float:
        return float(self.tick / self._rate)

    @property
    def is_over(self) -> bool:
        return bool(self._ending)

    @property
    def tallies(self) -> Columns:
        """The teams' columns as they stand, deaths among them."""
        return {**self._tallies, "deaths": self._tallies.get("deaths", self._death_counts.copy())}

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        team, row = divmod(checked_bot_index(index, len(self._teams)), self.team_size)
        return self._crowds[team][row].explain() if self._crowds[team].alive[row] else None

    def decision_recorders(self, options: "RecordOptions") -> "Sequence[Recorder]":
        """The recorders of why the bots act. Call this before the first tick."""
        from fieldcraft.games.custom.recording import decision_recorders

        return decision_recorders(
            self._bots, [crowd._group for crowd in self._crowds], 1 / self._rate, options
        )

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
            ticks=self.tick,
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

    def _spawn(self, bot: Bot, team: int) -> Crowd:
        seed = derive_key("team", self._seed, team)
        if not (bot_class := python_class_of(bot)):
            tactical_map = self._tactical_map() if program_of(bot).tactical_words else None
            return bot.spawn_many(self.team_size, seed=seed, tactical_map=tactical_map)
        controllers = PythonTeam(bot, bot_class, team, self._seed)
        self._python_teams.append(controllers)
        crowd = Crowd(PythonAgentGroup(bot, controllers, team * self.team_size, lambda: self.tick), seed)
        crowd.add(self.team_size)
        return crowd

    def whereabouts(self, tick: int) -> str:
        """The start of a message about the game's code."""
        return f"The game {type(self._rules).__name__}, at tick {tick} with seed {self._seed},"

    def _play(self) -> Iterator[Snapshot]:
        try:
            yield from self._rules.play(self._setup)
        except BotCrashError:
            return  # `advance` raises it
        except (Exception, SystemExit) as error:
            raise error_in_user_code(
                error, self._file, f"{self.whereabouts(self.tick + 1)} raised"
            ) from error

    def _note(self, given: object) -> None:
        if given is None:
            raise ValueError("a Snapshot after each tick, until the time is up or one has an ending")
        snapshot, before = check_snapshot(given, len(self._teams)), self._states
        self._states = states = bot_columns(snapshot, self._teams, before, self._setup.dt)
        self._tallies = team_columns(snapshot, len(self._crowds), self._tallies)
        self._events = tuple(snapshot.events)
        is_time_up = not snapshot.ending and self.tick == self._limit
        self._ending = snapshot.ending or ("score" if is_time_up else "")

        was_alive = before["alive"] if before else np.ones_like(states["alive"])
        self._bot_ticks += int(np.count_nonzero(was_alive))
        for bot in (was_alive & ~states["alive"]).nonzero()[0].tolist():
            self._deaths.append((bot // self.team_size, float(states["x"][bot]), float(states["y"][bot])))
            self._death_counts[bot // self.team_size] += 1
        if self._ending or self.tick % math.ceil(self._limit / _MOST_SAMPLES) == 0:
            self._samples[self.game_seconds] = self._tallies
        for column in (*(states[name] for name in _DIGESTED), *self._tallies.values()):
            self._digest.update(column.astype(np.float64).tobytes())


def _listed(columns: Columns) -> dict[str, Sequence[float]]:
    """Truth values become 0 and 1."""
    return {name: (column + 0).tolist() for name, column in columns.items()}
