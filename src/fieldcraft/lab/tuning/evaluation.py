"""Scoring candidate bots, and picking the best by racing.

Bots that are compared meet the same opponents, on the same maps, with the same seeds.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats, Ints
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.match import ArenaSpec, MatchSpec
from fieldcraft.lab.outcome import MatchOutcome
from fieldcraft.lab.run.executor import Executor, ProgressCallback

SIDES = 2  # and so the number of matches in a pair
MIN_BUDGET = 200  # matches, for a search

_MARGIN_WEIGHT = 0.1  # small beside a win, but it guides a search in which every match is lost
_PAIRS_TO_PROVE_IDENTICAL = 4  # two bots that play this many pairs move for move alike count as one


@dataclass(frozen=True)
class Trial:
    """A pair of matches that a candidate plays, one on each side."""

    arena: ArenaSpec
    opponent: Bot
    seed: int


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How one bot did in some trials."""

    scores: Floats  # for each trial, from 0 to 1
    margins: Floats  # of kills over deaths, for each trial, from -1 to 1
    fired: Ints  # how often each of the bot's lines fired
    digests: tuple[str, ...]  # of each match

    @property
    def fitness(self) -> Floats:
        """The scores plus a little for the margins. Only searches use it, never the test."""
        return self.scores + _MARGIN_WEIGHT * self.margins


class Evaluator:
    """Plays trials, and tells `progress` how many of `total` matches are done."""

    def __init__(self, executor: Executor, total: int = 0, progress: ProgressCallback | None = None) -> None:
        self.done = 0
        self._executor = executor
        self._total = total
        self._progress = progress

    def evaluate(self, bots: Sequence[Bot], trials: Sequence[Trial]) -> list[Evaluation]:
        """Let each bot play every trial."""
        specs = (
            MatchSpec(trial.arena, teams, trial.seed)
            for bot in bots
            for trial in trials
            for teams in ((bot, trial.opponent), (trial.opponent, bot))
        )
        with closing(self._executor.play(specs)) as outcomes:
            return [_summarise(map(self._count, islice(outcomes, SIDES * len(trials)))) for _ in bots]

    def test(
        self, bots: Sequence[Bot], arena: ArenaSpec, opponents: Sequence[Bot], pairs: int, key: int
    ) -> Floats:
        """The scores on one map, indexed [bot, opponent, pair]. The seeds derive from `key`."""
        trials = [
            Trial(arena, opponent, derive_key(key, index, pair))
            for index, opponent in enumerate(opponents)
            for pair in range(pairs)
        ]
        scores = [evaluation.scores for evaluation in self.evaluate(bots, trials)]
        return np.reshape(scores, (len(bots), len(opponents), pairs))

    def advance_to(self, done: int) -> None:
        """Count `done` matches as finished, including any that were saved earlier or were not needed."""
        self.done = done
        if self._progress:
            self._progress(done, self._total)

    def _count(self, outcome: MatchOutcome) -> MatchResult:
        self.advance_to(self.done + 1)
        return outcome.result


@dataclass
class Training:
    """All that a search may play: new trials on the training maps, until its budget is spent."""

    evaluator: Evaluator
    arenas: Sequence[ArenaSpec]
    opponents: Sequence[Bot]
    pairs_left: int  # of the budget
    key: int  # from which the seeds derive
    _trials_used: int = 0

    def evaluate(self, bots: Sequence[Bot], pairs: int) -> list[Evaluation]:
        """Let each bot play the same `pairs` trials, which no earlier call has used."""
        trials = [self._trial(self._trials_used + number) for number in range(pairs)]
        self._trials_used += pairs
        return self.play(bots, trials)

    def play(self, bots: Sequence[Bot], trials: Sequence[Trial]) -> list[Evaluation]:
        """Let each bot play trials of the caller's own, out of the budget."""
        assert 0 < len(bots) * len(trials) <= self.pairs_left, "a search must keep to its budget"
        self.pairs_left -= len(bots) * len(trials)
        return self.evaluator.evaluate(bots, trials)

    def _trial(self, number: int) -> Trial:
        """Both the map and the opponent change with each trial, and every combination comes up."""
        lap, index = divmod(number, len(self.arenas))
        opponent = self.opponents[(lap + index) % len(self.opponents)]
        return Trial(self.arenas[index], opponent, derive_key(self.key, number))


@dataclass(eq=False)
class Candidate:
    """A bot in a race."""

    index: int  # into the bots that entered the race
    fired: Ints
    fitness: float = 0.0  # summed over its trials


def race(
    training: Training, bots: Sequence[Bot], pairs: int, *, places: int = 1, seeded: int = 0
) -> list[Candidate]:
    """Pick the best `places` of `bots`, best first, in at most `pairs` pairs. Ties go to the earlier bot.

    This is successive halving (Karnin, Koren and Somekh, 2013): each round gets an equal share of the pairs,
    and the worse half drop out. The first `seeded` bots always survive the first round, which is mostly luck.
    """
    remaining = [Candidate(index, np.zeros(len(bot.lines), np.int64)) for index, bot in enumerate(bots)]
    rounds = max(math.ceil(math.log2(len(remaining) / places)), 1)
    for round_number in range(rounds):
        each = max(pairs // (rounds - round_number) // len(remaining), 1)
        if each * len(remaining) > pairs:
            break
        pairs -= each * len(remaining)
        distinct: dict[object, Candidate] = {}
        merge_identical = round_number == 0 and each >= _PAIRS_TO_PROVE_IDENTICAL
        evaluations = training.evaluate([bots[c.index] for c in remaining], each)
        for candidate, evaluation in zip(remaining, evaluations, strict=True):
            candidate.fitness += float(evaluation.fitness.sum())
            candidate.fired += evaluation.fired
            distinct.setdefault(evaluation.digests if merge_identical else candidate, candidate)
        exempt = seeded if round_number == 0 else 0
        ranked = sorted(distinct.values(), key=lambda c: (c.index >= exempt, -c.fitness, c.index))
        remaining = ranked[: max(math.ceil(len(remaining) / 2), places)]
    return sorted(remaining, key=lambda c: (-c.fitness, c.index))[:places]


def kills_and_deaths(result: MatchResult, side: int) -> tuple[float, float]:
    """The two terms of a team's margin. If an external game does not count them, its scores stand in."""
    team = result.teams[side]
    if "kills" in team and "deaths" in team:
        return team["kills"], team["deaths"]
    ours, theirs = team["score"], result.teams[1 - side]["score"]
    return max(ours, 0) + max(-theirs, 0), max(theirs, 0) + max(-ours, 0)


def _summarise(results: Iterable[MatchResult]) -> Evaluation:
    scores, margins, fired, digests = [], [], [], []
    for index, result in enumerate(results):
        side = index % SIDES
        kills, deaths = kills_and_deaths(result, side)
        scores.append(0.5 if result.winner is None else float(result.winner == side))
        margins.append((kills - deaths) / (kills + deaths + 1))
        fired.append(result.fired[side])
        digests.append(result.digest)
    score, margin = (np.reshape(values, (-1, SIDES)).mean(axis=1) for values in (scores, margins))
    return Evaluation(score, margin, np.sum(fired, axis=0), tuple(digests))
