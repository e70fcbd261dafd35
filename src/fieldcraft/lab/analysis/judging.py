"""From a tally to findings.

There are three kinds of verdict: within line-ups, between ratings and between cases. Each kind is corrected
by Holm's method over the whole run, so that all of its verdicts are right together 95% of the time.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from fieldcraft.lab.analysis import sentences
from fieldcraft.lab.analysis.evidence import Evidence
from fieldcraft.lab.analysis.findings import Contrast, Findings, Scope
from fieldcraft.lab.analysis.standings import standings_of
from fieldcraft.lab.analysis.tally import Tally
from fieldcraft.lab.inference.estimates import holm
from fieldcraft.lab.planning.plan import Lineup, Plan

HIDDEN_REASON = "It has an error, which is hidden with the sources. Try `fieldcraft check` on it."

Key = TypeVar("Key", bound=Hashable)


def judge(tally: Tally, planned: int) -> Findings:
    """The tally has a match at least. `planned` is how many make the whole run."""
    plan = tally.plan
    reached = sorted({place for case in tally.cases for place, _ in case.scoreboard.points})
    scope: Scope = "worlds" if not plan.maps else "generated" if plan.generated and reached[1:] else "listed"
    place = sentences.where(scope, [plan.maps[number] for number in reached if plan.maps])
    evidence = [
        Evidence(tally, number, generated=scope == "generated")
        for number, case in enumerate(tally.cases)
        if case.scoreboard.matches
    ]
    shares = _corrected([{key: share.p for key, share in case.shares.items()} for case in evidence])
    gaps = _corrected([case.gaps for case in evidence])
    cases = tuple(
        standings_of(plan, *parts, scope, place) for parts in zip(evidence, shares, gaps, strict=True)
    )

    forfeits = {withdrawal.name: withdrawal.reason for withdrawal in plan.withdrawals}
    forfeits |= {plan.entrants[bot].name: reason for bot, reason in tally.failures.items()}
    return Findings(
        title=plan.title,
        summary=sentences.of_match(plan.names, tally.only)
        if tally.only
        else sentences.of_cases(cases, place),
        scope=scope,
        matches=tally.matches,
        finished=tally.is_settled or tally.matches == planned,
        cases=cases,
        contrasts=tuple(_contrasts(plan, evidence)),
        forfeits=dict.fromkeys(forfeits, HIDDEN_REASON) if plan.hide_source else forfeits,
        bot_ticks=tally.bot_ticks,
        sim_seconds=tally.sim_seconds,
        digest="" if plan.kind == "table" else tally.only.digest if tally.only else tally.digest,
    )


def _corrected(families: Sequence[Mapping[Key, float]]) -> list[dict[Key, float]]:
    adjusted = iter(holm([p for family in families for p in family.values()]))
    return [{key: next(adjusted) for key in family} for family in families]


def _contrasts(plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Contrast]:
    """Each case against the first that has its line-up."""
    baselines: dict[tuple[Lineup, ...], Evidence] = {}
    gains = []
    for case in evidence:
        baseline = baselines.setdefault(tuple(case.lineups), case)
        if baseline is not case and (gain := case.gain_over(baseline)):
            gains.append((case, baseline, gain))
    for (case, baseline, gain), p in zip(gains, holm([gain.p for *_, gain in gains]), strict=True):
        bot, (low, high) = plan.entrants[next(iter(case.lineups))[0]].name, gain.interval
        interval = 2 * low - 1, 2 * high - 1
        yield Contrast(bot, case.name, baseline.name, 2 * gain.score - 1, interval, p, gain.verdict_at(p))
