"""Explaining a query: each of its candidates, with its score and why it was rejected."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fieldcraft.brains.debug.explain import Candidate, Reason, format_value
from fieldcraft.brains.ir import IRQuery, Program
from fieldcraft.brains.vm.format import ANSWER, ASKED_AT, ID, NONE, NOW
from fieldcraft.brains.vm.tactics.queries import trace
from fieldcraft.brains.vm.tactics.state import Tactics
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.tables import Floats, columns


def explain_queries(
    program: Program, tactics: Pinned[Tactics], row: int, to_level: Callable[[Floats], Floats] | None = None
) -> Iterator[Reason]:
    """A Reason for each query that an agent asked in its last step, whether or not that found anything.

    The candidates are judged again, as things now stand. `to_level` converts their positions.
    """
    values = tactics.value.pool.values[row]
    for number, query in enumerate(program.queries):
        if values[query.slot + ASKED_AT] == values[NOW]:
            candidates = candidates_of(query, number, tactics, row, to_level)
            yield Reason(query.line, _summary(query, candidates), candidates)


def candidates_of(
    query: IRQuery,
    number: int,
    tactics: Pinned[Tactics],
    row: int,
    to_level: Callable[[Floats], Floats] | None,
) -> tuple[Candidate, ...]:
    """The candidates of an agent's query: those that pass and then the rest, each with the best first."""
    results = np.empty((len(tactics.value.candidates), len(query.expressions) + 1))
    count = tactics.call(trace, row, number, results)
    rows = columns(tactics.value.candidates)[:count]
    places = np.column_stack([rows["x"], rows["y"]])
    answer = tactics.value.pool.values[row, query.slot + ANSWER :]
    is_answer = np.where(
        rows["entity"] == NONE, (places == answer[:2]).all(axis=1), rows["entity"] == answer[ID]
    )
    is_answer &= answer[0] < math.inf
    candidates = map(
        lambda *parts: _candidate(query, *parts),
        (to_level(places) if to_level else places).tolist(),
        rows["entity"].tolist(),
        results[:count].tolist(),
        is_answer.tolist(),
    )
    return tuple(sorted(candidates, key=lambda each: (each.rejection is not None, -each.score)))


def _candidate(
    query: IRQuery, place: list[float], entity: int, results: list[float], is_answer: bool
) -> Candidate:
    scores, passes = results[: len(query.scores)], results[len(query.scores) : -1]
    score = -math.inf if -math.inf in scores else float(sum(scores))
    failed = (line.code for (line, _), value in zip(query.filters, passes, strict=True) if not value)
    rejection = next(
        failed, "claimed by an ally" if results[-1] else "no score" if score == -math.inf else None
    )
    x, y = place
    return Candidate((x, y), None if entity == NONE else entity, score, tuple(scores), rejection, is_answer)


def _summary(query: IRQuery, candidates: tuple[Candidate, ...]) -> dict[str, Any]:
    answer = next((each for each in candidates if each.is_answer), None)
    found = "missing" if answer is None else f"({answer.position[0]:.4g}, {answer.position[1]:.4g})"
    summary: dict[str, Any] = {query.name: found, "candidates": float(len(candidates))}
    if answer and query.scores:
        summary["score"] = answer.score if math.isfinite(answer.score) else format_value(answer.score)
    rejections = Counter(each.rejection for each in candidates if each.rejection)
    for cause, count in rejections.items():
        summary[cause if cause in ("claimed by an ally", "no score") else f"failed {cause}"] = float(count)
    return summary
