"""How often each kind of verdict is wrong, by simulation: python benchmarks/verdicts.py [TRIALS [WORDS]]

No game is played. Winners are drawn by lot, and then counted and judged by the code that judges real runs.
With WORDS, only the designs whose names contain them are simulated.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log
from operator import getitem

import numpy as np

from fieldcraft.games.results import MatchResult
from fieldcraft.lab.outcome import MatchOutcome, MatchRecord
from fieldcraft.lab.plan.model import Case, Entrant, Lineup, RunPlan
from fieldcraft.lab.plan.schedule import schedule
from fieldcraft.lab.stats.findings import Findings
from fieldcraft.lab.stats.totals import RunTotals
from fieldcraft.lab.stats.verdicts import compute_findings

TRIALS = 5000
MAP_EFFECT = (
    0.5  # the deviation, in logits, of the difference between two bots from one generated map to the next
)
SIDE_EFFECT = 0.3  # the first team's advantage, in logits

DUEL = ((0, 1),)


@dataclass(frozen=True)
class Design:
    lineups: Sequence[Lineup] = DUEL
    maps: int = 1
    pairs: int = 200
    generated: bool = False
    stop_early: bool = False
    margin: float | None = None
    cases: int = 1
    side: float = SIDE_EFFECT
    mirror: bool = False  # whether the matches of a pair are the same match, as when a bot plays itself
    paired: bool = True  # if not, the matches come as from a CSV file that does not say which are pairs
    lead: Sequence[float] = (0.0,)  # of the first bot, in logits, on each map in turn

    @cached_property
    def plan(self) -> RunPlan:
        return RunPlan(
            kind="study",
            title="simulated",
            game="lots",
            rules_version=1,
            entrants=tuple(Entrant(name=f"bot{bot}") for bot in range(1 + max(map(max, self.lineups)))),
            cases=tuple(Case(name=f"case{case}", lineups=tuple(self.lineups)) for case in range(self.cases)),
            maps=tuple(f"map{place}" for place in range(self.maps)),
            generated=self.generated,
            pairs=self.pairs,
            seed=0,
            stop_early=self.stop_early,
            margin=self.margin,
        )

    @cached_property
    def _matches(self) -> tuple[np.ndarray, np.ndarray, list[list[MatchRecord]]]:
        """For each match: its map, its bots, and its record for each team's winning."""
        slots, teams = list(schedule(self.plan)), len(self.lineups[0])
        wins = [
            MatchOutcome(MatchResult(team, "lot", 0, 0, ({},) * teams, ((),) * teams, 0, 0, ""))
            for team in range(teams)
        ]
        maps, bots = np.array([[slot.map] for slot in slots]), np.array([slot.bots for slot in slots])
        return maps, bots, [[MatchRecord(slot, win) for win in wins] for slot in slots]

    def simulate(self, seed: int) -> Findings:
        dice, (maps, bots, choices), teams = np.random.default_rng(seed), self._matches, len(self.lineups[0])
        strengths = dice.normal(0, MAP_EFFECT / 2**0.5 * self.generated, (self.maps, len(self.plan.entrants)))
        strengths[:, 0] += np.resize(self.lead, self.maps)
        form = strengths[maps, bots] + dice.gumbel(size=bots.shape)  # which makes Bradley and Terry's odds
        form[:, 0] += self.side
        if self.mirror:
            form = form[::teams].repeat(teams, axis=0)
        records = list(map(getitem, choices, form.argmax(axis=1).tolist()))

        tally = RunTotals(self.plan, in_detail=False)
        if not self.paired:
            groups = defaultdict[object, dict[Lineup, list[MatchRecord]]](dict)
            for record in records:
                slot = record.slot
                groups[slot.case, slot.map, slot.lineup].setdefault(slot.bots, []).append(record)
            for group in groups.values():
                tally.add_group(list(group.values()))
            return compute_findings(tally, len(records))
        for first in range(0, len(records), teams):
            pair = records[first : first + teams]
            if pair[0].slot.pair == 0:  # the counts of matches decide no verdict, so a few will do
                for record in pair:
                    tally.add(record)
            else:
                tally.add_pair(pair)
            if tally.is_settled:
                break
        return compute_findings(tally, len(records))


def in_a_lineup(findings: Findings) -> bool:
    return any(meeting.verdict != "undecided" for case in findings.cases for meeting in case.meetings)


def between_ratings(findings: Findings) -> bool:
    return any(rank.above for case in findings.cases for rank in case.ranking)


def between_cases(findings: Findings) -> bool:
    return any(contrast.verdict != "undecided" for contrast in findings.contrasts)


def for_the_first(findings: Findings) -> bool:
    return findings.cases[0].meetings[0].verdict == "a"


def between_sides(findings: Findings) -> bool:
    return any(side.verdict != "undecided" for case in findings.cases for side in case.side_advantage)


def within_margin(findings: Findings) -> bool:
    return findings.cases[0].meetings[0].within_margin


def rates(design: Design, checks: Sequence[Callable[[Findings], bool]], trials: int) -> list[float]:
    """The share of the trials in which each check finds a verdict."""
    found = [[check(findings) for check in checks] for findings in map(design.simulate, range(trials))]
    return [sum(column) / trials for column in zip(*found, strict=True)]


SIX = tuple(combinations(range(6), 2))
BOTH = (in_a_lineup, between_ratings)
EQUAL_BOTS = {
    "compare, 200 pairs on one map": (Design(), (in_a_lineup,)),
    "compare, 8 listed maps x 25 pairs": (Design(maps=8, pairs=25), (in_a_lineup,)),
    "compare, 8 generated maps x 50 pairs": (Design(maps=8, pairs=50, generated=True), (in_a_lineup,)),
    "stopping early, up to 500 pairs": (Design(pairs=500, stop_early=True), (in_a_lineup,)),
    "stopping early, two maps that favour different bots": (
        Design(maps=2, pairs=100, stop_early=True, lead=(2, -2)),
        (in_a_lineup,),
    ),
    "stopping early, up to 40 generated maps x 5 pairs": (
        Design(maps=40, pairs=5, generated=True, stop_early=True),
        (in_a_lineup,),
    ),
    "six bots, 2 listed maps x 10 pairs": (Design(SIX, maps=2, pairs=10), BOTH),
    "six bots, one pair each": (Design(SIX, pairs=1), BOTH),
    "six bots, 8 generated maps x 5 pairs": (Design(SIX, maps=8, pairs=5, generated=True), BOTH),
    "four bots in threes, 20 pairs": (Design(tuple(combinations(range(4), 3)), pairs=20), BOTH),
    "one bot against two of another, 50 pairs": (Design(((0, 1, 1),), pairs=50), (in_a_lineup,)),
    "a sweep of four cases, 50 pairs": (Design(pairs=50, cases=4), (in_a_lineup, between_cases)),
    "unpaired rows, 40 matches on each side": (Design(pairs=40, paired=False), (in_a_lineup,)),
    "unpaired rows, six bots, 10 matches on each side": (Design(SIX, pairs=10, paired=False), BOTH),
    "a margin of 0.1, up to 500 pairs": (
        Design(pairs=500, stop_early=True, margin=0.1),
        (in_a_lineup, within_margin),
    ),
}
SIXTY = (log(0.6 / 0.4) + 0.009,)  # the side's advantage blunts a lead a little; this one scores 60.0%
BETTER_BOT = {
    "a 60% bot, 200 pairs": (Design(lead=SIXTY), (for_the_first,)),
    "a 60% bot, stopping early within 200 pairs": (Design(lead=SIXTY, stop_early=True), (for_the_first,)),
}
FIFTY_FIVE = (log(0.55 / 0.45) + 0.0045,)
AT_THE_MARGIN = {  # the hardest case: any smaller lead is truly within the margin
    "a 60% bot, a margin of 0.1, up to 500 pairs": (
        Design(lead=SIXTY, pairs=500, stop_early=True, margin=0.1),
        (within_margin,),
    ),
    "a 55% bot, a margin of 0.05, up to 1,000 pairs": (
        Design(lead=FIFTY_FIVE, pairs=1000, stop_early=True, margin=0.05),
        (within_margin,),
    ),
    "a 60% bot, a margin of 0.1, up to 60 generated maps x 5 pairs": (
        Design(lead=(0.438,), maps=60, pairs=5, generated=True, stop_early=True, margin=0.1),
        (within_margin,),
    ),
}
FAIR_MAPS = {
    "a fair map, two bots, 100 pairs": (Design(pairs=100, side=0), (between_sides,)),
    "a fair map, a bot against itself, 100 pairs": (Design(pairs=100, side=0, mirror=True), (between_sides,)),
    "fair maps, a bot against itself, 20 maps x 20 pairs": (
        Design(maps=20, pairs=20, side=0, mirror=True),
        (between_sides,),
    ),
    "a fair map, a 60% bot, stopping early within 200 pairs": (
        Design(lead=SIXTY, side=0, stop_early=True),
        (between_sides,),
    ),
}

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else TRIALS
    words = " ".join(sys.argv[2:])
    for heading, designs in (
        ("Equal bots", EQUAL_BOTS),
        ("A better bot", BETTER_BOT),
        ("A lead as large as the margin", AT_THE_MARGIN),
        ("Fair maps", FAIR_MAPS),
    ):
        print(f"{heading}: the share of {count:,} simulations with each verdict")
        for name, (design, checks) in designs.items():
            if words not in name:
                continue
            shares = zip(checks, rates(design, checks, count), strict=True)
            print(
                f"  {name:62}",
                ", ".join(f"{check.__name__} {share:.1%}" for check, share in shares),
                flush=True,
            )
