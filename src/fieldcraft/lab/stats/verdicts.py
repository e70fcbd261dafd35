"""Turn a run's totals into findings: estimate everything, then correct for multiple comparisons.

There are four families of tests: within line-ups, between ratings, between cases and between sides. Holm's
method corrects each family over the whole run, so that the probability of any false verdict in a family is at
most 5%.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TypeVar

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.plan.model import Lineup, RunPlan
from fieldcraft.lab.stats import summary_text
from fieldcraft.lab.stats.early_stopping import estimate_sequential
from fieldcraft.lab.stats.findings import Contrast, Findings, Meeting, Rank, Scope, SideAdvantage, Standings
from fieldcraft.lab.stats.intervals import (
    ALPHA,
    EVEN_SCORE,
    Average,
    Estimate,
    StratifiedSample,
    estimate_side_score,
    holm_adjust,
)
from fieldcraft.lab.stats.ratings import ELO_PER_LOGIT, LineupScores, Ratings, fit_ratings
from fieldcraft.lab.stats.totals import RunTotals

_HIDDEN_REASON = "It has an error, which is hidden with the sources. Try `fieldcraft check` on it."
_MAX_CYCLES = 10

Key = TypeVar("Key", bound=Hashable)


def compute_findings(totals: RunTotals, planned: int) -> Findings:
    """The findings from the totals of one or more matches. The complete run has `planned` matches."""
    plan, match = totals.plan, totals.single_match
    maps = sorted({number for case in totals.cases for number, _ in case.scoreboard.points})
    scope: Scope = "worlds" if not plan.maps else "generated" if plan.generated and maps[1:] else "listed"
    where = summary_text.describe_scope(scope, [plan.maps[number] for number in maps if plan.maps])
    estimates = [
        _CaseEstimates(totals, number, generated=scope == "generated")
        for number, case in enumerate(totals.cases)
        if case.scoreboard.matches
    ]
    score_p_values = _adjust([{key: score.p for key, score in case.scores.items()} for case in estimates])
    rating_p_values = _adjust([case.rating_p_values() for case in estimates])
    side_p_values = _adjust([{key: side.p for key, side in case.sides.items()} for case in estimates])
    tests = zip(estimates, score_p_values, rating_p_values, side_p_values, strict=True)
    cases = tuple(_standings(plan, *test, scope, where) for test in tests)

    forfeits = {withdrawal.name: withdrawal.reason for withdrawal in plan.withdrawals}
    forfeits |= {plan.entrants[bot].name: reason for bot, reason in totals.failures.items()}
    return Findings(
        title=plan.title,
        summary=summary_text.describe_match(plan.names, match)
        if match
        else summary_text.describe_cases(cases, where),
        scope=scope,
        matches=totals.matches,
        finished=totals.is_settled or totals.matches == planned,
        cases=cases,
        contrasts=tuple(_contrasts(plan, estimates)),
        forfeits=dict.fromkeys(forfeits, _HIDDEN_REASON) if plan.hide_source else forfeits,
        bot_ticks=totals.bot_ticks,
        sim_seconds=totals.sim_seconds,
        digest="" if plan.kind == "table" else match.digest if match else totals.hash.hexdigest(),
    )


class _CaseEstimates:
    """The estimates and p-values of one case, before the correction for multiple comparisons."""

    def __init__(self, run: RunTotals, number: int, *, generated: bool) -> None:
        self.name = run.plan.cases[number].name
        self.generated = generated
        self.totals = run.cases[number]
        self.lineups = self.totals.scoreboard.lineup_scores()
        self.bots = sorted(set[int]().union(*self.lineups))  # those that have played a different bot
        self.scores = {  # by line-up and bot; of two bots only the first, since their scores sum to 1
            (lineup, bot): self._estimate_score(run, played, column)
            for lineup, played in self.lineups.items()
            for column, bot in enumerate(played.bots.tolist()[: 1 if len(played.bots) == 2 else None])
        }
        self.sides = {  # team 0's score, by map
            map_number: estimate_side_score(pairs)
            for map_number, pairs in sorted(self.totals.scoreboard.first_side.items())
        }

    @cached_property
    def ratings(self) -> Ratings:
        """The ratings, in the order of `bots`."""
        renumbered = [
            replace(each, bots=np.searchsorted(self.bots, each.bots)) for each in self.lineups.values()
        ]
        return fit_ratings(renumbered, len(self.bots), generated=self.generated)

    def rating_p_values(self) -> dict[tuple[int, int], float]:
        """For each two bots, the stronger first, the p-value of the difference between their ratings."""
        if len(self.scores) < 2:
            return {}
        order = np.argsort(-self.ratings.strengths, kind="stable").tolist()
        return {(self.bots[a], self.bots[b]): self.ratings.p_value(a, b) for a, b in combinations(order, 2)}

    def score_against_rest(self, members: Container[int]) -> Estimate | None:
        """The joint score of the bots `members`, over all the line-ups in which they played other bots."""
        sample = StratifiedSample()
        evens = []
        for lineup, played in self.lineups.items():
            is_member = [bot in members for bot in played.bots.tolist()]
            if any(is_member) and not all(is_member):
                scores = played.scores[:, is_member].sum(axis=1).tolist()
                for map_number, score in zip(played.maps.tolist(), scores, strict=True):
                    sample.strata[map_number if self.generated else (map_number, lineup)].add(score)
                sample.scatter += played.scatter_of(np.flatnonzero(is_member).tolist())
                evens += [played.team_counts[is_member].sum() / len(lineup)] * len(scores)
        return sample.estimate_score(generated=self.generated, even=float(np.mean(evens))) if evens else None

    def gain_over(self, baseline: "_CaseEstimates") -> Estimate | None:
        """The first bot's paired gain over `baseline`, if both cases play the same single line-up.

        The gain, from -1 to 1, is rescaled to (1 + gain) / 2, so that it can be estimated like a score.
        """
        if len(self.lineups) != 1 or list(self.lineups) != list(baseline.lineups):
            return None
        (now,), (before,) = self.lineups.values(), baseline.lineups.values()
        new, old = _scores_by_map(now, 0), _scores_by_map(before, 0)
        gains = [  # in an unfinished run, one case has fewer pairs
            EVEN_SCORE + (new[number][: len(old[number])] - old[number][: len(new[number])]) / 2
            for number in new
            if number in old
        ]
        if not gains:
            return None
        unpaired_variance = sum(
            played.scatter_of([0]) / max(len(played.maps) - len(by_map), 1)
            for played, by_map in ((now, new), (before, old))
        )
        dof = sum(map(len, gains)) - len(gains)
        sample = StratifiedSample.of(gains, dof * unpaired_variance / 2**2)
        return sample.estimate_score(generated=self.generated)

    def _estimate_score(self, run: RunTotals, played: LineupScores, column: int) -> Estimate:
        scores = list(_scores_by_map(played, column).values())
        if run.plan.stop_early:
            return estimate_sequential(scores, generated=self.generated, stopped=run.is_settled)
        even = float(played.team_counts[column] / played.team_counts.sum())
        sample = StratifiedSample.of(scores, played.scatter_of([column]))
        return sample.estimate_score(generated=self.generated, even=even)


def _scores_by_map(played: LineupScores, column: int) -> dict[int, Floats]:
    """One bot's pair scores, by the number of each map that was played."""
    order = np.argsort(played.maps, kind="stable")
    maps, starts = np.unique(played.maps[order], return_index=True)
    return dict(zip(maps.tolist(), np.split(played.scores[order, column], starts[1:]), strict=True))


def _adjust(by_case: Sequence[Mapping[Key, float]]) -> list[dict[Key, float]]:
    """Apply Holm's correction to the p-values of all the cases as one family."""
    adjusted = iter(holm_adjust([p for p_values in by_case for p in p_values.values()]))
    return [{key: next(adjusted) for key in p_values} for p_values in by_case]


def _standings(
    plan: RunPlan,
    case: _CaseEstimates,
    score_p_values: Mapping[tuple[Lineup, int], float],
    rating_p_values: Mapping[tuple[int, int], float],
    side_p_values: Mapping[int, float],
    scope: Scope,
    where: str,
) -> Standings:
    """The findings of one case, given its adjusted p-values."""
    names, board, generated = plan.names, case.totals.scoreboard, case.generated
    meetings = tuple(_meeting(names, case, *key, p, plan.margin) for key, p in score_p_values.items())
    above = [(names[high], names[low]) for (high, low), p in rating_p_values.items() if p < ALPHA]
    if len(meetings) == 1 and meetings[0].verdict != "undecided":  # that verdict also orders the two ratings
        (played,) = case.lineups.values()
        first, second = (names[bot] for bot in played.bots)
        above = [(first, second) if meetings[0].verdict == "a" else (second, first)]
    ranking = tuple(sorted(_ranks(names, case, above), key=lambda rank: -round(rank.rating, 6)))
    challenge = None if plan.challenger is None else case.score_against_rest([plan.challenger])

    all_drawn = board.draws == board.matches
    if not meetings:
        is_self_play = all(len(set(lineup)) == 1 for lineup in board.lineups)
        cause = "each line-up holds only one bot" if is_self_play else "no pair of matches is complete"
        summary = f"There is no verdict between bots: {cause}."
    elif len(meetings) == 1:
        summary = summary_text.describe_meeting(meetings[0], scope, where, plan.margin, all_drawn=all_drawn)
    elif challenge and plan.challenger is not None:
        summary = summary_text.describe_challenge(names[plan.challenger], challenge, meetings, where)
    else:
        summary = summary_text.describe_ranking(ranking, meetings, where, all_drawn=all_drawn)

    by_map = defaultdict[str, dict[str, float]](dict)
    for (number, bot), points in sorted(board.points.items() if plan.maps else ()):
        by_map[plan.maps[number]][names[bot]] = points.mean
    samples = case.totals.columns
    columns = defaultdict[str, dict[str, Average]](dict)
    for (bot, column), sample in samples.by_bot.items():
        columns[names[bot]][column] = sample.estimate_mean(generated=generated)
    team_counts = set(map(len, board.lineups))
    first_group = case.score_against_rest(next(iter(plan.groups.values()))) if plan.groups else None
    sides = tuple(_side_advantage(plan, case, *test) for test in side_p_values.items())
    return Standings(
        name=case.name,
        summary=summary,
        best=next((rank.name for rank in ranking if len(rank.above) == len(ranking) - 1), None),
        matches=board.matches,
        ranking=ranking,
        meetings=meetings,
        cycles=_cycles(meetings),
        challenge=challenge,
        side_wins=tuple(board.side_wins),
        draws=board.draws,
        endings=dict(board.endings.most_common()),
        by_map=dict(by_map),
        columns=dict(columns),
        leaders={
            column: sample.estimate_score(generated=generated, even=1 / min(team_counts))
            for column, sample in samples.leaders.items()
            if len(team_counts) == 1
        },
        network={name: sample.estimate_mean(generated=generated) for name, sample in samples.network.items()},
        groups=case.totals.morris.analyse(plan, first_group),
        side_advantage=sides,
        notes=note_lopsided_maps(sides),
    )


def note_lopsided_maps(sides: Sequence[SideAdvantage]) -> tuple[str, ...]:
    """Sentences that point out the maps which significantly favour one side, if there are any."""
    sentences = summary_text.describe_lopsided_maps(sides)
    return (*sentences, "Every bot plays both sides, so that favours no bot.") if sentences else ()


def _side_advantage(plan: RunPlan, case: _CaseEstimates, map_number: int, p: float) -> SideAdvantage:
    estimate = case.sides[map_number]
    return SideAdvantage(
        map=plan.maps[map_number] if plan.maps else "",
        pairs=case.totals.scoreboard.first_side[map_number].count,
        score=estimate.score,
        interval=estimate.interval,
        p=p,
        verdict=estimate.verdict_at(p),
    )


def _meeting(
    names: Sequence[str], case: _CaseEstimates, lineup: Lineup, bot: int, p: float, margin: float | None
) -> Meeting:
    estimate = case.scores[lineup, bot]
    against = [names[other] for other in lineup]
    against.remove(names[bot])
    return Meeting(
        bot=names[bot],
        against=tuple(against),
        pairs=len(case.lineups[lineup].maps),
        score=estimate.score,
        interval=estimate.interval,
        even=estimate.even,
        p=p,
        verdict=estimate.verdict_at(p),
        more_needed=estimate.more_needed,
        within_margin=margin is not None
        and all(abs(end - estimate.even) < margin for end in estimate.interval),
    )


def _ranks(names: Sequence[str], case: _CaseEstimates, above: Sequence[tuple[str, str]]) -> Iterator[Rank]:
    board = case.totals.scoreboard
    weaker = defaultdict[str, list[str]](list)
    for higher, lower in above:
        weaker[higher].append(lower)
    for index, bot in enumerate(case.bots):
        low, high = case.ratings.interval(index)
        yield Rank(
            name=names[bot],
            rating=ELO_PER_LOGIT * float(case.ratings.strengths[index]),
            interval=(ELO_PER_LOGIT * low, ELO_PER_LOGIT * high),
            score=board.score(bot),
            matches=board.played[bot],
            wins=board.won[bot],
            draws=board.drawn[bot],
            above=tuple(weaker[names[bot]]),
        )


def _cycles(meetings: Sequence[Meeting]) -> tuple[tuple[str, str, str], ...]:
    """Triples of bots that beat each other like rock, paper and scissors, which ratings cannot show."""
    beats = defaultdict[str, set[str]](set)
    for winner, loser in summary_text.significant_wins(meetings):
        beats[winner].add(loser)
    found = (
        (a, b, c) for a in list(beats) for b in beats[a] for c in beats[b] if a in beats[c] and a < min(b, c)
    )
    return tuple(sorted(found)[:_MAX_CYCLES])


def _contrasts(plan: RunPlan, cases: Sequence[_CaseEstimates]) -> Iterator[Contrast]:
    """Compare each case with the first case that has the same line-up."""
    baselines: dict[tuple[Lineup, ...], _CaseEstimates] = {}
    gains = []
    for case in cases:
        baseline = baselines.setdefault(tuple(case.lineups), case)
        if baseline is not case and (gain := case.gain_over(baseline)):
            gains.append((case, baseline, gain))
    for (case, baseline, gain), p in zip(gains, holm_adjust([gain.p for *_, gain in gains]), strict=True):
        bot = plan.entrants[next(iter(case.lineups))[0]].name
        interval = 2 * gain.interval[0] - 1, 2 * gain.interval[1] - 1
        yield Contrast(bot, case.name, baseline.name, 2 * gain.score - 1, interval, p, gain.verdict_at(p))
