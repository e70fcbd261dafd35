"""Explaining a query: each of its candidates, with its score and why it was rejected."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fieldcraft.brains.debug.explain import Candidate, Reason, format_value
from fieldcraft.brains.expressions import IRQuery
from fieldcraft.brains.ir import Program
from fieldcraft.brains.vm.format import ANSWER, ASKED_AT, ID, NONE, NOW
from fieldcraft.brains.vm.tactics.queries import trace
from fieldcraft.brains.vm.tactics.state import Tactics
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.tables import Bools, Floats, Ints, columns

# The verdicts on a candidate. One that fails WHERE line n, counted from 0, has FIRST_FILTER + n.
PASSES, CLAIMED, UNSCORED, FIRST_FILTER = range(4)

_MISSING = "missing"

ToLevel = Callable[[Floats], Floats]


class Judgement(NamedTuple):
    """What one query makes of its candidates. Each array has a row for each candidate."""

    places: Floats  # [candidate, xy], in the level
    entities: Ints  # ids, or NONE
    scores: Floats  # [candidate, SCORE line]
    verdicts: Ints
    is_answer: Bools
    answer: tuple[float, float] | None  # a kept answer may no longer be among the candidates

    @property
    def totals(self) -> Floats:
        """The sum of each candidate's scores. It is minus infinity if that is not a number."""
        totals = np.zeros(len(self.scores))
        with np.errstate(invalid="ignore", over="ignore"):
            for column in self.scores.T:  # in the order in which the search adds them
                totals += column
        return np.where(np.isnan(totals), -math.inf, totals)

    def ranking(self) -> Ints:
        """The rows of the candidates that pass and then of the rest, each with the best first."""
        return np.lexsort((-self.totals, self.verdicts != PASSES))


def judge(
    query: IRQuery, number: int, tactics: Pinned[Tactics], row: int, to_level: ToLevel | None = None
) -> Judgement:
    """Judge an agent's candidates again, as things now stand. `to_level` converts their positions."""
    results = np.empty((len(tactics.value.candidates), len(query.expressions) + 1))
    count = tactics.call(trace, row, number, results)
    rows, results = columns(tactics.value.candidates)[:count], results[:count]
    places, entities = np.column_stack([rows["x"], rows["y"]]), rows["entity"].astype(np.int64)
    answer = tactics.value.pool.values[row, query.slot + ANSWER :]
    is_found = bool(answer[0] < math.inf)
    is_answer = np.where(entities == NONE, (places == answer[:2]).all(axis=1), entities == answer[ID])
    convert = to_level or np.asarray
    x, y = convert(answer[None, :2])[0].tolist()

    scores, verdicts = results[:, : len(query.scores)], np.full(count, PASSES)
    judgement = Judgement(
        convert(places), entities, scores, verdicts, is_answer & is_found, (x, y) if is_found else None
    )
    verdicts[judgement.totals == -math.inf] = UNSCORED
    verdicts[results[:, -1] != 0] = CLAIMED
    for line in reversed(range(len(query.filters))):  # so that the first line that fails is the verdict
        verdicts[results[:, len(query.scores) + line] == 0] = FIRST_FILTER + line
    return judgement


def explain_queries(
    program: Program, tactics: Pinned[Tactics], row: int, to_level: ToLevel | None = None
) -> Iterator[Reason]:
    """A Reason for each query that an agent asked in its last step, whether or not that found anything."""
    values = tactics.value.pool.values[row]
    for number, query in enumerate(program.queries):
        if values[query.slot + ASKED_AT] == values[NOW]:
            judgement = judge(query, number, tactics, row, to_level)
            yield Reason(query.line, _summary(query, judgement), _candidates(query, judgement))


def judgement_in(reason: Reason, query: IRQuery) -> Judgement | None:
    """The judgement that a query's Reason reports. None if the answer is not among its candidates."""
    candidates = reason.candidates
    answer = next((each.position for each in candidates if each.is_answer), None)
    if answer is None and reason.values[query.name] != _MISSING:
        return None
    rejections = _rejections(query)
    return Judgement(
        np.array([each.position for each in candidates], np.float64).reshape(-1, 2),
        np.array([NONE if each.entity is None else each.entity for each in candidates], np.int64),
        np.array([each.scores for each in candidates], np.float64).reshape(
            len(candidates), len(query.scores)
        ),
        np.array([rejections.index(each.rejection) for each in candidates], np.int64),
        np.array([each.is_answer for each in candidates], bool),
        answer,
    )


def _rejections(query: IRQuery) -> list[str | None]:
    """`Candidate.rejection` for each verdict."""
    return [None, "claimed by an ally", "no score", *(line.code for line, _ in query.filters)]


def _candidates(query: IRQuery, judgement: Judgement) -> tuple[Candidate, ...]:
    rows, rejections = judgement.ranking(), _rejections(query)
    return tuple(
        map(
            Candidate,
            map(tuple, judgement.places[rows].tolist()),
            [None if entity == NONE else entity for entity in judgement.entities[rows].tolist()],
            judgement.totals[rows].tolist(),
            map(tuple, judgement.scores[rows].tolist()),
            [rejections[verdict] for verdict in judgement.verdicts[rows].tolist()],
            judgement.is_answer[rows].tolist(),
        )
    )


def _summary(query: IRQuery, judgement: Judgement) -> dict[str, Any]:
    answer = judgement.answer
    found = _MISSING if answer is None else f"({answer[0]:.4g}, {answer[1]:.4g})"
    summary: dict[str, Any] = {query.name: found, "candidates": float(len(judgement.places))}
    if query.scores and judgement.is_answer.any():
        score = float(judgement.totals[judgement.is_answer][0])
        summary["score"] = score if math.isfinite(score) else format_value(score)
    rejections = _rejections(query)
    for verdict, count in enumerate(np.bincount(judgement.verdicts).tolist()):
        if count and (cause := rejections[verdict]):
            summary[cause if verdict < FIRST_FILTER else f"failed {cause}"] = float(count)
    return summary
