"""The queries in a replay: their candidates, with the scores of those that pass and the faults of the rest.

Only a match in which some bot has a query imports this. docs/replays.md specifies the sheets.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.debug.candidates import FIRST_FILTER, PASSES, Judgement, ToLevel, judge, judgement_in
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.vm.format import ANSWER, ASKED_AT, ID, NONE, NOW
from fieldcraft.brains.vm.tactics.state import Tactics
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.tables import Ints
from fieldcraft.games.kit.decision_trace import rounded, sources_of
from fieldcraft.games.kit.recording import RecordOptions, Sheet, StaticData, position_step

MAX_BOTS = 12  # whose queries are recorded, besides the focused bot
MAX_CANDIDATES = 1000  # in one sample

_MIN_CANDIDATES = 40  # that a sample may hold, even if its bot's allowance is spent
_BEST_SHARE = 0.25  # of a thinned sample that is the best candidates; the rest is spread over all the others
_ALLOWANCE = 3000  # candidates that a bot may store in a burst
_REFILL = 200  # candidates a second by which the allowance grows back
_FOCUS_REFILL = 2000  # the same, for the focused bot
_REFRESH_AFTER = 0.5  # seconds, at least, between samples of an answer that has not changed
_COARSENESS = 16  # of a candidate's position, in steps of the level's outline

Answer = tuple[float, float] | int | None  # a spot's place, an entity's id, or None if nothing was found
Asker = tuple[Pinned[Tactics], int]  # the tables that hold a bot's memory, and its row in them


class _Sample(NamedTuple):
    frame: int
    bot: int
    query: int  # its index in the bot's program
    judgement: Judgement | None  # perhaps thinned; None if the bot has stopped asking
    counts: Sequence[int] = ()  # of each verdict, before thinning


@dataclass
class _Watch:
    """What has been recorded of one bot."""

    refill: float
    allowance: float = _ALLOWANCE
    seconds: float = 0.0  # when the allowance was last brought up to date
    latest: dict[int, tuple[Answer, float]] = field(default_factory=dict)  # by query: its answer, and when


class QueryLog:
    """Chooses which queries to sample, and turns the samples into the sheets "queries" and "candidates".

    A query is sampled when its answer changes, and otherwise whenever its bot's allowance of candidates is
    full. So a large query is refreshed less often than a small one, and the replay grows at a bounded rate.
    """

    def __init__(self, bots: Sequence[Bot], team_of_bot: Sequence[int], options: RecordOptions) -> None:
        self._bots = bots
        self._level = options.level
        self._queries = [program_of(bot).queries for bot in bots]
        self.queries_of = [self._queries[team] for team in team_of_bot]  # by bot
        askers = [bot for bot, queries in enumerate(self.queries_of) if queries]
        count = min(len(askers), MAX_BOTS)
        self._watches = {askers[turn * len(askers) // count]: _Watch(_REFILL) for turn in range(count)}
        if options.focus is not None and options.focus in askers:
            self._watches[options.focus] = _Watch(_FOCUS_REFILL)
        self.recorded = sorted(self._watches)  # the bots whose queries are recorded
        self._samples: list[_Sample] = []

    def add(
        self,
        frame: int,
        seconds: float,
        bot: int,
        answers: Mapping[int, Answer],
        judge: Callable[[int], Judgement | None],
    ) -> None:
        """Note the answer of each query that a bot is asking. `judge` is called for those that are due."""
        watch = self._watches[bot]
        watch.allowance = min(watch.allowance + watch.refill * (seconds - watch.seconds), _ALLOWANCE)
        watch.seconds = seconds
        is_full = watch.allowance == _ALLOWANCE
        for query in sorted(watch.latest.keys() - answers.keys()):
            del watch.latest[query]
            self._samples.append(_Sample(frame, bot, query, None))
        for query, answer in answers.items():
            earlier = watch.latest.get(query)
            is_due = (
                not earlier or earlier[0] != answer or (is_full and seconds - earlier[1] >= _REFRESH_AFTER)
            )
            if is_due and (judgement := judge(query)):
                kept = _thinned(judgement, min(max(int(watch.allowance), _MIN_CANDIDATES), MAX_CANDIDATES))
                self._samples.append(
                    _Sample(frame, bot, query, kept, np.bincount(judgement.verdicts).tolist())
                )
                watch.allowance = max(watch.allowance - len(kept.places), 0)
                watch.latest[query] = answer, seconds

    def add_reasons(self, frame: int, seconds: float, bot: int, reasons: Sequence[Reason]) -> None:
        """Like `add`, from all that `explain` says of a bot."""
        answers: dict[int, Answer] = {}
        asked: dict[int, Reason] = {}
        queries = self.queries_of[bot]
        numbers = iter(range(len(queries)))  # Reasons come in the queries' order, and names may repeat
        for reason in reasons:
            if any(reason.line == query.line for query in queries):
                key = reason.line, next(iter(reason.values))  # the first value is named after the query
                number = next(each for each in numbers if (queries[each].line, queries[each].name) == key)
                answers[number] = _answer_of(reason)
                asked[number] = reason
        self.add(frame, seconds, bot, answers, lambda number: judgement_in(asked[number], queries[number]))

    def static_data(self, frames: int) -> StaticData:
        """The sheets, and what their numbers mean."""
        facts = {"recorded": self.recorded, "of_team": list(map(_describe_queries, self._bots))}
        steps = dict.fromkeys("xy", position_step(self._level) * _COARSENESS) if self._level else {}
        sheets = {"queries": self._queries_sheet(frames, steps), "candidates": self._candidates_sheet(steps)}
        return StaticData({"queries": facts}, sheets)

    def _queries_sheet(self, frames: int, steps: Mapping[str, float]) -> Sheet:
        verdicts = FIRST_FILTER + max(len(query.filters) for queries in self._queries for query in queries)
        names = ("bot", "query", "asked", "found", "stored", "answer")
        rows = np.zeros((len(self._samples), len(names) + verdicts), np.int64)
        places = np.zeros((len(self._samples), 2))
        for row, (_, bot, query, judgement, counts) in enumerate(self._samples):
            rows[row, :2] = bot, query
            if judgement:
                answer = next(iter(judgement.is_answer.nonzero()[0]), NONE)
                figures = [True, judgement.answer is not None, len(judgement.places), answer, *counts]
                rows[row, 2 : 2 + len(figures)] = figures
                places[row] = judgement.answer or 0
        values: dict[str, Any] = dict(
            zip([*names, *(f"count{n}" for n in range(verdicts))], rows.T, strict=True)
        )
        frame = np.array([sample.frame for sample in self._samples], np.int64)
        return Sheet.sparse(frames, frame, values | {"x": places[:, 0], "y": places[:, 1]}, steps=steps)

    def _candidates_sheet(self, steps: Mapping[str, float]) -> Sheet:
        """The scores of rejected candidates are stored as 0, which takes no room."""
        judgements = [sample.judgement for sample in self._samples if sample.judgement]
        lines = max(len(query.scores) for queries in self._queries for query in queries)
        count, start = sum(len(each.places) for each in judgements), 0
        places, scores = np.zeros((count, 2)), np.zeros((count, lines))
        entities, verdicts = np.zeros((2, count), np.int64)
        for each in judgements:
            rows = slice(start, start := start + len(each.places))
            places[rows], entities[rows], verdicts[rows] = each.places, each.entities, each.verdicts
            scores[rows, : each.scores.shape[1]] = each.scores
        scores[verdicts != PASSES] = 0
        values = {"x": places[:, 0], "y": places[:, 1], "entity": entities, "verdict": verdicts}
        return Sheet(
            values | {f"score{line}": rounded(scores[:, line]) for line in range(lines)}, steps=steps
        )


def _thinned(judgement: Judgement, most: int) -> Judgement:
    """At most `most` candidates, including the answer and the best. They go row by row, to pack well."""
    rows: Ints = judgement.ranking()
    if len(rows) > most:
        rows = rows[np.argsort(~judgement.is_answer[rows], kind="stable")]
        best = math.ceil(most * _BEST_SHARE)
        rows = np.concatenate([rows[:best], rows[np.linspace(best, len(rows) - 1, most - best).astype(int)]])
    rows = rows[np.lexsort(judgement.places[rows].T)]
    places, entities, scores, verdicts, is_answer, answer = judgement
    return Judgement(places[rows], entities[rows], scores[rows], verdicts[rows], is_answer[rows], answer)


def _describe_queries(bot: Bot) -> list[dict[str, Any]]:
    files = list(sources_of(bot))
    return [
        {
            "name": query.name,
            "file": files.index(Path(query.line.file)),
            "number": query.line.number,
            "scores": [line.number for line, _ in query.scores],
            "filters": [line.number for line, _ in query.filters],
        }
        for query in program_of(bot).queries
    ]


class QueryRecorder:
    """The `Recorder` of queries, from the bots' memory. It judges only the candidates that it will store."""

    def __init__(
        self, log: QueryLog, find: Callable[[int], Asker | None], to_level: ToLevel | None, interval: float
    ) -> None:
        """`find` gives a bot's memory, or None while it is dead. `interval` is the seconds between frames."""
        self._log = log
        self._find = find
        self._to_level = to_level
        self._interval = interval
        self._thought_at = dict.fromkeys(log.recorded, -math.inf)
        self._frame = 0

    def capture(self) -> None:
        """Look at each bot that has thought or died in this tick."""
        for bot, earlier in self._thought_at.items():
            asker = self._find(bot)
            values = asker[0].value.pool.values[asker[1]] if asker else None
            now = -math.inf if values is None else values[NOW]
            if now == earlier:
                continue
            answers = {
                number: _answer_in(values[query.slot + ANSWER :])
                for number, query in enumerate(self._log.queries_of[bot])
                if values is not None and values[query.slot + ASKED_AT] == now
            }
            self._log.add(self._frame, self._frame * self._interval, bot, answers, partial(self._judge, bot))
            self._thought_at[bot] = now
        self._frame += 1

    def collect(self) -> Mapping[str, Sheet]:
        """Nothing: the sheets are small, and are made when the match has ended."""
        return {}

    def static_data(self) -> StaticData:
        return self._log.static_data(self._frame)

    def _judge(self, bot: int, number: int) -> Judgement:
        asker = self._find(bot)
        assert asker
        return judge(self._log.queries_of[bot][number], number, *asker, self._to_level)


def _answer_of(reason: Reason) -> Answer:
    for candidate in reason.candidates:
        if candidate.is_answer:
            return candidate.position if candidate.entity is None else candidate.entity
    return None


def _answer_in(place: Any) -> Answer:
    if place[0] == math.inf:
        return None
    return (float(place[0]), float(place[1])) if place[ID] == NONE else int(place[ID])
