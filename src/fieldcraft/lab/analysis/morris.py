"""The analysis of Morris's thesis (2009, chapter 5): score matrices, ANOVA between groups, and a regression.

It takes every match for an independent observation, as she did. The verdicts elsewhere do not rest on it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import StatisticsError, linear_regression

import numpy as np
from scipy import special

from fieldcraft.core.tables import Floats
from fieldcraft.lab.inference.estimates import Estimate
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.lab.runs.records import Record

MEASURES = ("morris_score", "kills")  # a team's score is the first of these that its game has


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float | None  # None for a single match
    count: int


@dataclass(frozen=True)
class Anova:
    f: float | None  # None if the scores do not vary within the groups
    p: float | None
    freedom: tuple[int, int]  # between the groups, and within them
    squares: tuple[float, float]


@dataclass(frozen=True)
class BotScores:
    group: str
    as_first_team: Spread | None
    totals: tuple[float, ...]  # on each side
    ticks_to_win: float | None
    conditions_per_rule: float | None


@dataclass(frozen=True)
class GroupAnalysis:
    measure: str  # the column that is taken for the score
    groups: Mapping[str, Spread]  # of the first team's scores
    anova: Anova
    bots: Mapping[str, BotScores]
    mean_totals: tuple[float, ...]  # of a bot, on each side
    matrices: tuple[Mapping[str, Mapping[str, float]], ...]  # [side][first bot][second bot]: the mean score
    regressions: Mapping[str, tuple[float, float]]  # each group's slope and intercept, on conditions per rule
    first_against_rest: Estimate | None  # the first group's share of the points, by pairs


class ScoreSheet:
    """Running sums: the count, the sum and the sum of squares."""

    def __init__(self) -> None:
        self.measure = ""
        self._scores = defaultdict[tuple[int, int], list[float]](_no_sums)  # [bot, side]
        self._cells = defaultdict[tuple[int, int, int], list[float]](_no_sums)  # [side, first, second]
        self._wins = defaultdict[int, list[float]](_no_sums)  # of ticks

    def add_match(self, record: Record) -> None:
        bots, result = record.slot.bots, record.outcome.result
        if not (measure := next((name for name in MEASURES if name in result.teams[0]), None)):
            return
        self.measure = measure
        for side, team in enumerate(result.teams):
            _add(self._scores[bots[side], side], team[measure])
            if len(bots) == 2:
                _add(self._cells[side, bots[0], bots[1]], team[measure])
        if result.winner is not None:
            _add(self._wins[bots[result.winner]], result.ticks)

    def matrix(self) -> dict[tuple[int, int], float]:
        """[bot, opponent]: its mean score, on both sides together."""
        sums = defaultdict[tuple[int, int], Floats](lambda: np.zeros(3))
        for (side, *bots), cell in self._cells.items():
            sums[bots[side], bots[1 - side]] += cell
        return {key: _spread(cell).mean for key, cell in sums.items()}

    def analyse(self, plan: Plan, first_against_rest: Estimate | None) -> GroupAnalysis | None:
        """None until two groups have each been the first team."""
        scores, names = dict(self._scores), plan.names
        pooled = {
            group: np.sum(sums, axis=0)
            for group, members in plan.groups.items()
            if (sums := [scores[bot, 0] for bot in members if (bot, 0) in scores])
        }
        if len(pooled) < 2:
            return None
        sides = range(1 + max(side for _, side in scores))
        bots = {
            names[bot]: BotScores(
                group,
                _spread(scores[bot, 0]) if (bot, 0) in scores else None,
                tuple(float(scores[bot, side][1]) if (bot, side) in scores else 0.0 for side in sides),
                _spread(self._wins[bot]).mean if bot in self._wins else None,
                plan.entrants[bot].conditions_per_rule,
            )
            for group, members in plan.groups.items()
            for bot in members
            if any((bot, side) in scores for side in sides)
        }
        matrices = [defaultdict[str, dict[str, float]](dict) for _ in range(2 if self._cells else 0)]
        for (side, first, second), cell in sorted(self._cells.items()):
            matrices[side][names[first]][names[second]] = _spread(cell).mean
        return GroupAnalysis(
            measure=self.measure,
            groups={group: _spread(sums) for group, sums in pooled.items()},
            anova=_anova(list(pooled.values())),
            bots=bots,
            mean_totals=tuple(np.mean([bot.totals for bot in bots.values()], axis=0).tolist()),
            matrices=tuple(map(dict, matrices)),
            regressions={group: line for group in pooled if (line := _regression(group, bots.values()))},
            first_against_rest=first_against_rest,
        )


def _no_sums() -> list[float]:
    return [0.0, 0.0, 0.0]


def _add(sums: list[float], value: float) -> None:
    sums[0] += 1
    sums[1] += value
    sums[2] += value * value


def _squares(sums: Floats | list[float]) -> float:
    count, total, squares = sums
    return float(max(squares - total**2 / count, 0.0))


def _spread(sums: Floats | list[float]) -> Spread:
    count = int(sums[0])
    return Spread(float(sums[1]) / count, (_squares(sums) / (count - 1)) ** 0.5 if count > 1 else None, count)


def _anova(groups: Sequence[Floats]) -> Anova:
    everything = np.sum(groups, axis=0)
    within = sum(map(_squares, groups))
    between = max(_squares(everything) - within, 0.0)
    freedom = len(groups) - 1, int(everything[0]) - len(groups)
    if within == 0:
        return Anova(None, None, freedom, (between, within))
    f = between / freedom[0] / (within / freedom[1])
    return Anova(f, float(special.fdtrc(*freedom, f)), freedom, (between, within))


def _regression(group: str, bots: Iterable[BotScores]) -> tuple[float, float] | None:
    """None unless the group has bots of two different complexities."""
    points = [
        (bot.conditions_per_rule, bot.as_first_team.mean)
        for bot in bots
        if bot.group == group and bot.conditions_per_rule is not None and bot.as_first_team
    ]
    try:
        slope, intercept = linear_regression([x for x, _ in points], [y for _, y in points])
    except StatisticsError:
        return None
    return slope, intercept
