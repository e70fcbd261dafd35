"""The results of a run. A score is a bot's share of the points: 1 for a win, an equal share for a draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fieldcraft.lab.stats.intervals import Average, Estimate, Interval, Verdict
from fieldcraft.lab.stats.morris_anova import GroupAnalysis

# What the verdicts hold for: the listed maps, generated maps of those kinds, or the worlds of any seed.
Scope = Literal["listed", "generated", "worlds"]


@dataclass(frozen=True)
class Rank:
    """One bot's row in the ranking."""

    name: str  # the bot's name
    rating: float  # its Bradley-Terry rating in Elo points; the mean of all ratings is 0
    interval: Interval  # the 95% confidence interval of `rating`
    score: float  # its share of the points in all its matches, from 0 to 1
    matches: int  # matches played; a match counts once for each team that the bot controlled
    wins: int  # matches won
    draws: int  # matches drawn, counted like `matches`
    above: tuple[str, ...]  # the bots whose ratings are significantly lower, after Holm's correction


@dataclass(frozen=True)
class Meeting:
    """The head-to-head result of one bot in one line-up."""

    bot: str  # the bot's name
    against: tuple[str, ...]  # the bots of the other teams
    pairs: int  # complete pairs played
    score: float  # the bot's share of the points, from 0 to 1
    interval: Interval  # the confidence interval of `score`
    even: float  # the score that the bot would expect if it were as good as the others
    p: float  # the p-value of the hypothesis that the true score is `even`, after Holm's correction
    verdict: Verdict  # "a" if the bot is significantly better, "b" if significantly worse, or "undecided"
    more_needed: int | None  # about how many more pairs, or generated maps, would settle "undecided"
    within_margin: bool = False  # whether the run has a `margin`, and `interval` is that close to `even`


@dataclass(frozen=True)
class SideAdvantage:
    """How team 0 does on one map in matches of two teams, whichever bot plays it. A fair map gives 0.5."""

    map: str  # the map's name; empty in a game without maps
    pairs: int  # complete pairs played, each of which is one observation
    score: float  # team 0's share of the points, from 0 to 1
    interval: Interval  # the 95% confidence interval of `score`
    p: float  # the p-value of the hypothesis that the map is fair, after Holm's correction
    verdict: Verdict  # "a" if the map significantly favours team 0, "b" if team 1, or "undecided"


@dataclass(frozen=True)
class Standings:
    """The results of one case: a tournament, or one combination of a study's settings."""

    name: str  # the case's name; empty in a tournament
    summary: str  # the verdict as a sentence, which `str()` also gives
    best: str | None  # the bot that is significantly better than all the others, if there is one
    matches: int  # matches played
    ranking: tuple[Rank, ...]  # highest rating first
    meetings: tuple[Meeting, ...]  # each bot's result in each line-up; of two bots, only the first's
    cycles: tuple[tuple[str, str, str], ...]  # (a, b, c) where a beats b, b beats c and c beats a; up to ten
    challenge: Estimate | None  # the challenger's score against all the other bots, if there is a challenger
    side_wins: tuple[int, ...]  # matches won by team 0, team 1 and so on, whichever bot played there
    draws: int  # matches drawn
    endings: Mapping[str, int]  # how many matches ended in each way, such as "capture"
    by_map: Mapping[str, Mapping[str, float]]  # [map][bot]: the bot's score on that map
    columns: Mapping[str, Mapping[str, Average]]  # [bot][column, such as "kills"]: mean per team and match
    leaders: Mapping[str, Estimate]  # [column]: the score of whichever team had the highest value in a match
    network: Mapping[str, Average]  # the overlay's metrics, if the game was played over a network
    groups: GroupAnalysis | None  # Morris's analysis, if the bots were put in groups
    side_advantage: tuple[SideAdvantage, ...] = ()  # for each map on which two teams have played a pair

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class Contrast:
    """The paired difference between a bot's scores in two cases, which share their maps and seeds."""

    bot: str  # the first bot of the line-up that both cases play
    case: str  # the name of the later case
    baseline: str  # the name of the first case that has the same line-up
    difference: float  # the score in `case` minus the score in `baseline`, from -1 to 1
    interval: Interval  # the 95% confidence interval of `difference`
    p: float  # the p-value of the hypothesis of no difference, after Holm's correction
    verdict: Verdict  # "a" if the bot does significantly better in `case`, "b" if in `baseline`


@dataclass(frozen=True)
class Findings:
    """The result of `tournament`, `run_study` or `report`."""

    title: str  # the run's title, as on its report
    summary: str  # the verdict as a sentence, which `str()` also gives
    scope: Scope  # what the verdicts hold for: "listed" maps, "generated" maps, or the "worlds" of any seed
    matches: int  # matches played
    finished: bool  # False if the run was interrupted, which makes the verdicts provisional
    cases: tuple[Standings, ...]  # the results of each case; a tournament has one
    contrasts: tuple[Contrast, ...]  # the differences between cases
    forfeits: Mapping[str, str]  # the error message of each bot that could not be loaded or that failed
    bot_ticks: int  # the ticks simulated, summed over the living bots
    sim_seconds: float  # CPU time spent in matches
    digest: str  # a hash of what happened in all the matches; empty for a CSV file

    @property
    def ranking(self) -> tuple[Rank, ...]:
        """The ranking of the first case, which in a tournament is the only case."""
        return self.cases[0].ranking

    def __str__(self) -> str:
        return self.summary
