"""Trying bots out. Bots that are compared meet the same opponents on the same maps with the same seeds."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.chance import derive_key
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.games.protocol import Arena, MatchResult
from fieldcraft.lab.matches import Fixture, play_all

SIDES = 2  # and so the matches in a pair
LEAST_BUDGET = 200  # matches, for a search

_MARGIN_WEIGHT = 0.1  # small beside a win, but it shows the way when every match is lost


@dataclass(frozen=True)
class Trial:
    """A pair of matches, one on each side."""

    arena: Arena
    opponent: Bot
    seed: int


@dataclass(frozen=True, eq=False)
class Record:
    """How one bot did in some trials."""

    scores: Floats  # for each trial, from 0 to 1
    merits: Floats  # the same, plus a little for the margin of kills. It guides searches and judges nothing
    fired: Ints  # for each of the bot's lines
    digest: str


class Referee:
    """Plays trials, and reports how many of `total` matches are done."""

    def __init__(self, total: int, workers: int | None, progress: Callable[[int, int], None] | None) -> None:
        self.total, self.done = total, 0
        self._workers, self._progress = workers, progress

    def play(self, bots: Sequence[Bot], trials: Sequence[Trial]) -> list[Record]:
        fixtures = (
            Fixture(trial.arena, teams, trial.seed)
            for bot in bots
            for trial in trials
            for teams in ((bot, trial.opponent), (trial.opponent, bot))
        )
        records = []
        with closing(play_all(fixtures, self._workers)) as results:
            for _ in bots:
                records.append(_record(list(map(self._count, islice(results, SIDES * len(trials))))))
        return records

    def examine(
        self, bots: Sequence[Bot], arena: Arena, opponents: Sequence[Bot], pairs: int, key: int
    ) -> Floats:
        """The scores on one map, as [bot, opponent, pair]."""
        trials = [
            Trial(arena, opponent, derive_key(key, place, pair))
            for place, opponent in enumerate(opponents)
            for pair in range(pairs)
        ]
        scores = [record.scores for record in self.play(bots, trials)]
        return np.reshape(scores, (len(bots), len(opponents), pairs))

    def reach(self, done: int) -> None:
        """Move on to this many matches, for work that was saved earlier or proved needless."""
        self.done = done
        if self._progress:
            self._progress(done, self.total)

    def _count(self, result: MatchResult) -> MatchResult:
        self.reach(self.done + 1)
        return result


class Practice:
    """All that a search may see: fresh trials on its own maps, until its budget of matches is spent."""

    def __init__(
        self, referee: Referee, arenas: Sequence[Arena], opponents: Sequence[Bot], budget: int, key: int
    ) -> None:
        self._referee, self._arenas, self._opponents, self._key = referee, arenas, opponents, key
        self._drawn = 0
        self.pairs_left = budget // SIDES

    def play(self, bots: Sequence[Bot], pairs: int) -> list[Record]:
        assert 0 < len(bots) * pairs <= self.pairs_left, "a search must keep to its budget"
        self.pairs_left -= len(bots) * pairs
        self._drawn += pairs
        return self._referee.play(bots, [self._trial(n) for n in range(self._drawn - pairs, self._drawn)])

    def _trial(self, number: int) -> Trial:
        """Both the map and the opponent change with each trial, and every combination has its turn."""
        lap, place = divmod(number, len(self._arenas))
        opponent = self._opponents[(lap + place) % len(self._opponents)]
        return Trial(self._arenas[place], opponent, derive_key(self._key, number))


def _record(results: Sequence[MatchResult]) -> Record:
    scores, margins, fired = [], [], []
    digest = hashlib.blake2b(digest_size=8)
    for index, result in enumerate(results):
        side = index % SIDES
        kills, deaths = result.teams[side]["kills"], result.teams[side]["deaths"]
        scores.append(0.5 if result.winner is None else float(result.winner == side))
        margins.append((kills - deaths) / (kills + deaths + 1))
        fired.append(result.fired[side])
        digest.update(result.digest.encode())
    score, margin = (np.reshape(values, (-1, SIDES)).mean(axis=1) for values in (scores, margins))
    return Record(score, score + _MARGIN_WEIGHT * margin, np.sum(fired, axis=0), digest.hexdigest())
