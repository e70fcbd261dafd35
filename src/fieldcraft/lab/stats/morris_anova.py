"""The analysis of Morris's thesis (2009, chapter 5): score matrices, ANOVA between groups, and a regression.

Like the thesis, it treats every match as an independent observation. No verdict depends on it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import StatisticsError, linear_regression

import numpy as np
import scipy  # which loads its slow parts on first use

from fieldcraft.core.report.summary import Block, SummaryTable
from fieldcraft.lab.outcome import MatchRecord
from fieldcraft.lab.plan.model import RunPlan
from fieldcraft.lab.stats.intervals import Estimate, RunningSums

# In this module, a team's score is the first of these that its game has.
MEASURES = ("morris_score", "kills", "score")


@dataclass(frozen=True)
class Spread:
    """The mean and standard deviation of the scores in some matches."""

    mean: float  # in the unit of `GroupAnalysis.measure`
    deviation: float | None  # the sample standard deviation; None for a single match
    count: int  # the number of matches


@dataclass(frozen=True)
class Anova:
    """A one-way analysis of variance of the first team's scores, between groups of bots."""

    f: float | None  # the F statistic; None if the scores do not vary within the groups
    p: float | None  # the p-value of `f`
    freedom: tuple[int, int]  # the degrees of freedom between the groups, and within them
    squares: tuple[float, float]  # the sums of squares between the groups, and within them


@dataclass(frozen=True)
class BotScores:
    """One bot's row in Morris's analysis."""

    group: str  # the name of the bot's group
    as_first_team: Spread | None  # its scores as team 0; None if it never played as team 0
    totals: tuple[float, ...]  # the sum of its scores as team 0, as team 1 and so on
    ticks_to_win: float | None  # the mean length of the matches that it won
    conditions_per_rule: float | None  # the complexity of its rules; None if they are not known


@dataclass(frozen=True)
class GroupAnalysis:
    """Morris's comparison of groups of bots, such as terrain-aware bots against blind bots."""

    measure: str  # the result column that is used as the score: "morris_score", "kills" or "score"
    groups: Mapping[str, Spread]  # each group's scores as team 0
    anova: Anova  # the test of whether those scores differ between the groups
    bots: Mapping[str, BotScores]  # by the bot's name
    mean_totals: tuple[float, ...]  # the mean of `BotScores.totals` over the bots
    # matrices[team][a][b] is the mean score of that team when bot a is team 0 and bot b is team 1
    matrices: tuple[Mapping[str, Mapping[str, float]], ...]
    # for each group, the (slope, intercept) of its bots' mean scores as team 0 on conditions per rule
    regressions: Mapping[str, tuple[float, float]]
    first_against_rest: Estimate | None  # the first group's share of the points against all the other bots


class MorrisTotals:
    """The running sums from which one case's `GroupAnalysis` is computed."""

    def __init__(self) -> None:
        self.measure = ""  # which of MEASURES the game has
        self._scores = defaultdict[tuple[int, int], RunningSums](RunningSums)  # [bot, side]
        self._cells = defaultdict[tuple[int, int, int], RunningSums](RunningSums)  # [side, bot 0, bot 1]
        self._ticks_to_win = defaultdict[int, RunningSums](RunningSums)  # [bot]

    def add_match(self, record: MatchRecord) -> None:
        """Count a match, unless its result has none of the MEASURES."""
        bots, result = record.slot.bots, record.outcome.result
        if not (measure := next((name for name in MEASURES if name in result.teams[0]), None)):
            return
        self.measure = measure
        for side, team in enumerate(result.teams):
            self._scores[bots[side], side].add(team[measure])
            if len(bots) == 2:
                self._cells[side, bots[0], bots[1]].add(team[measure])
        if result.winner is not None:
            self._ticks_to_win[bots[result.winner]].add(result.ticks)

    def mean_scores(self) -> dict[tuple[int, int], float]:
        """[bot, opponent]: the bot's mean score, on both sides together."""
        sums = defaultdict[tuple[int, int], RunningSums](RunningSums)
        for (side, *bots), cell in self._cells.items():
            sums[bots[side], bots[1 - side]] += cell
        return {key: cell.mean for key, cell in sums.items()}

    def analyse(self, plan: RunPlan, first_against_rest: Estimate | None) -> GroupAnalysis | None:
        """Compare the plan's groups. Return None unless two groups have each played as the first team."""
        scores, names = self._scores, plan.names
        pooled = {
            group: sum(sums, RunningSums())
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
                tuple(float(scores[bot, side].total) if (bot, side) in scores else 0.0 for side in sides),
                self._ticks_to_win[bot].mean if bot in self._ticks_to_win else None,
                plan.entrants[bot].conditions_per_rule,
            )
            for group, members in plan.groups.items()
            for bot in members
            if any((bot, side) in scores for side in sides)
        }
        matrices = [defaultdict[str, dict[str, float]](dict) for _ in range(2 if self._cells else 0)]
        for (side, first, second), cell in sorted(self._cells.items()):
            matrices[side][names[first]][names[second]] = cell.mean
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


def regression_points(group: str, bots: Iterable[BotScores]) -> list[tuple[float, float]]:
    """The conditions per rule and the mean score as first team, for each bot of a group that has both."""
    return [
        (bot.conditions_per_rule, bot.as_first_team.mean)
        for bot in bots
        if bot.group == group and bot.conditions_per_rule is not None and bot.as_first_team
    ]


def _regression(group: str, bots: Iterable[BotScores]) -> tuple[float, float] | None:
    points = regression_points(group, bots)
    try:
        slope, intercept = linear_regression([x for x, _ in points], [y for _, y in points])
    except StatisticsError:  # the group lacks two bots of different complexity
        return None
    return slope, intercept


def _squared_deviations(sums: RunningSums) -> float:
    return float(max(sums.squares - sums.total**2 / sums.count, 0.0))


def _spread(sums: RunningSums) -> Spread:
    deviation = (_squared_deviations(sums) / (sums.count - 1)) ** 0.5 if sums.count > 1 else None
    return Spread(sums.mean, deviation, sums.count)


def _anova(groups: Sequence[RunningSums]) -> Anova:
    pooled = sum(groups, RunningSums())
    within = sum(map(_squared_deviations, groups))
    between = max(_squared_deviations(pooled) - within, 0.0)
    dof = len(groups) - 1, pooled.count - len(groups)
    if within == 0:
        return Anova(None, None, dof, (between, within))
    f = between / dof[0] / (within / dof[1])
    return Anova(f, float(scipy.special.fdtrc(*dof, f)), dof, (between, within))


def summarise_groups(analysis: GroupAnalysis) -> Iterator[Block]:
    """The scores of each group and of its bots, and the tests between the groups."""

    def cells(spread: Spread | None) -> tuple[str, ...]:
        if spread is None:
            return "", "", ""
        deviation = "" if spread.deviation is None else f"{spread.deviation:.2f}"
        return f"{spread.mean:.2f}", deviation, f"{spread.count:,}"

    rows = []
    for group, spread in analysis.groups.items():
        rows.append((group, *cells(spread)))
        rows += [
            (f"  {name}", *cells(bot.as_first_team))
            for name, bot in analysis.bots.items()
            if bot.group == group
        ]
    header = (f"{analysis.measure} as first team", "Mean", "Deviation", "Matches")
    yield from ("", SummaryTable([header, *rows], right_from=1))
    anova = analysis.anova
    test = "no score varies within a group"
    if anova.p is not None:
        test = f"F{anova.freedom} = {anova.f:.3f}, p {'< 0.001' if anova.p < 0.001 else f'= {anova.p:.3f}'}"
    totals = ", ".join(f"{total:.2f} as team {side}" for side, total in enumerate(analysis.mean_totals))
    facts = [("ANOVA", test), ("Mean total per bot", totals)]
    if slopes := [f"{group} {slope:+.2f}" for group, (slope, _) in analysis.regressions.items()]:
        facts.append(("Score per condition", ", ".join(slopes)))
    if share := analysis.first_against_rest:
        points = "{:.1%} of the points (95% interval {:.1%} to {:.1%})".format(share.score, *share.interval)
        facts.append(("Head to head", f"{next(iter(analysis.groups))} takes {points}"))
    yield from ("", SummaryTable(facts, has_header=False))
