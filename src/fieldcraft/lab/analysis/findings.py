"""What a run found. A score is a bot's share of the points: 1 for a win, and an equal share for a draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fieldcraft.lab.analysis.morris import GroupAnalysis
from fieldcraft.lab.inference.estimates import Average, Estimate, Interval, Verdict

# The claims are about the listed maps, about generated maps of those kinds, or about the worlds of any seed.
Scope = Literal["listed", "generated", "worlds"]


@dataclass(frozen=True)
class Rank:
    name: str
    rating: float  # in Elo points, about a mean of 0
    interval: Interval
    score: float
    matches: int  # counted once for each team that it had
    wins: int
    draws: int
    above: tuple[str, ...]  # the bots that it surely rates above, after Holm's correction


@dataclass(frozen=True)
class Meeting:
    """How one bot did in one line-up. The verdict is "a" if it is better than the others, "b" if worse."""

    bot: str
    against: tuple[str, ...]  # the other teams
    pairs: int
    score: float
    interval: Interval
    even: float  # what it would score if it were as good as they are
    p: float  # after Holm's correction, as is the verdict
    verdict: Verdict
    more_needed: int | None  # about how many more pairs, or generated maps, would settle "undecided"


@dataclass(frozen=True)
class Standings:
    """One case: a tournament, or one combination of a study's settings. `str()` gives the verdict."""

    name: str
    summary: str
    best: str | None  # the bot that is surely better than all the others, if one is
    matches: int
    ranking: tuple[Rank, ...]
    meetings: tuple[Meeting, ...]
    cycles: tuple[tuple[str, str, str], ...]  # each surely beats the next, and the last the first
    challenge: Estimate | None  # the challenger's score against the whole field
    side_wins: tuple[int, ...]
    draws: int
    endings: Mapping[str, int]
    by_map: Mapping[str, Mapping[str, float]]  # [map][bot]: its score
    columns: Mapping[str, Mapping[str, Average]]  # [bot][column]: for one team in one match
    leaders: Mapping[str, Estimate]  # [column]: the score of whichever team had most of it
    network: Mapping[str, Average]
    groups: GroupAnalysis | None

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class Contrast:
    """How much more a bot scores in one case than in an earlier one, on the same maps and seeds."""

    bot: str
    case: str
    baseline: str
    difference: float
    interval: Interval
    p: float  # after Holm's correction, as is the verdict
    verdict: Verdict  # "a" if it does better in `case`, and "b" if in `baseline`


@dataclass(frozen=True)
class Findings:
    """What `tournament`, `run_study` and `report` give. `str()` gives the verdict."""

    title: str
    summary: str
    scope: Scope
    matches: int
    finished: bool  # if not, the verdicts are provisional
    cases: tuple[Standings, ...]
    contrasts: tuple[Contrast, ...]
    forfeits: Mapping[str, str]  # for each bot that could not be loaded or that failed, why
    bot_ticks: int
    sim_seconds: float  # CPU time in matches
    digest: str  # empty for a CSV file

    @property
    def ranking(self) -> tuple[Rank, ...]:
        """That of the first case, which in a tournament is the only one."""
        return self.cases[0].ranking

    def __str__(self) -> str:
        return self.summary
