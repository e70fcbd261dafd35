"""The results of a run. A score is a bot's share of the points: 1 for a win, an equal share for a draw."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Literal

from fieldcraft.core.report.rows import Row, Rows, choose_rows, with_interval
from fieldcraft.core.report.summary import Block, SummaryTable, as_html, format_count, format_number
from fieldcraft.lab.stats.intervals import Average, Estimate, Interval, Verdict
from fieldcraft.lab.stats.morris_anova import GroupAnalysis, summarise_groups

# What the verdicts hold for: the listed maps, generated maps of those kinds, or the worlds of any seed.
Scope = Literal["listed", "generated", "worlds"]

_MAX_BOTS_IN_MATRIX = 12
_RANKING_HEADER = ("", "Bot", "Rating", "95% interval", "Score", "Won", "Drawn", "Lost", "Surely above")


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
    notes: tuple[str, ...] = ()  # sentences that point out lopsided maps, if there are any

    def rows(self, table: str = "ranking") -> Rows:
        """Flat rows for `pandas.DataFrame`: of the "ranking", "meetings", "by_map" or "columns"."""
        return choose_rows(table, {name: partial(rows, self) for name, rows in _CASE_TABLES.items()})

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        return f"<Standings{f' of {self.name!r}' * bool(self.name)}: {self.summary}>"

    def _repr_html_(self) -> str:
        headline = f"{self.name}: {self.summary}" if self.name else self.summary
        return as_html([headline, *_summarise_case(self, with_matrix=True)])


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

    def rows(self, table: str = "ranking") -> Rows:
        """Flat rows for `pandas.DataFrame`: a table of `Standings.rows` for all cases, or "contrasts"."""

        def of_all_cases(name: str) -> Iterator[Row]:
            return (row for case in self.cases for row in _CASE_TABLES[name](case))

        tables = {name: partial(of_all_cases, name) for name in _CASE_TABLES}
        return choose_rows(table, {**tables, "contrasts": lambda: map(_contrast_row, self.contrasts)})

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        return f"<Findings of {self.title!r}: {self.summary}>"

    def _repr_html_(self) -> str:
        return as_html(summarise_findings(self))


def summarise_findings(findings: Findings) -> Iterator[Block]:
    """The verdict, each case's tables, the differences between cases, and any forfeits."""
    yield findings.summary
    if not findings.finished:
        yield "The run is unfinished, so this is provisional."
    for case in findings.cases:
        if case.name:
            yield f"\n{case.name}"
        if findings.cases[1:]:
            yield f"  {case.summary}"
        yield from _summarise_case(case, with_matrix=not findings.cases[1:])
    for (bot, baseline), contrasts in groupby(findings.contrasts, attrgetter("bot", "baseline")):
        yield f"\nChanges of score for {bot}, in percentage points, from {baseline}"
        yield SummaryTable(list(map(_contrast_cells, contrasts)), right_from=1, has_header=False)
    if findings.forfeits:
        yield "\nForfeits"
        reasons = [(name, reason.partition("\n")[0]) for name, reason in findings.forfeits.items()]
        yield SummaryTable(reasons, has_header=False)
    seconds = format_work_time(findings.sim_seconds, findings.bot_ticks)
    work = f" in {seconds}; digest {findings.digest}" if findings.digest else ""
    yield f"\n  {findings.matches:,} match{'es' * (findings.matches != 1)}{work}"


def summarise_notes(notes: tuple[str, ...]) -> list[Block]:
    """The `Standings.notes` as an indented paragraph."""
    return ["", *(f"  {note}" for note in notes)] if notes else []


def format_work_time(seconds: float, bot_ticks: int) -> str:
    """The time spent in matches. An external game counts no bot-ticks, and is timed by the clock."""
    return f"{seconds:.2f} CPU seconds" if bot_ticks or not seconds else f"{seconds:.2f} seconds of matches"


def _summarise_case(case: Standings, *, with_matrix: bool) -> Iterator[Block]:
    if case.meetings[1:]:
        rows = [
            (
                *(place, rank.name, f"{round(rank.rating):+}"),
                *("{:+} to {:+}".format(*map(round, rank.interval)), f"{rank.score:.1%}"),
                *(f"{count:,}" for count in (rank.wins, rank.draws, rank.matches - rank.wins - rank.draws)),
                format_count(len(rank.above), "bot"),
            )
            for place, rank in enumerate(case.ranking, 1)
        ]
        yield from ("", SummaryTable([_RANKING_HEADER, *rows], right_from=2))
        if with_matrix:
            yield from _head_to_head(case)
    for a, b, c in case.cycles:
        yield f"\n  A cycle: {a} beats {b}, {b} beats {c}, and {c} beats {a}."
    yield from summarise_notes(case.notes)
    if case.leaders and not case.meetings:
        yield from ("", _leaders(case))
    if case.groups:
        yield from summarise_groups(case.groups)


def _head_to_head(case: Standings) -> Iterator[Block]:
    cells = {}
    for meeting in case.meetings:
        if len(meeting.against) == 1:
            mark = " " if meeting.verdict == "undecided" else "*"
            cells[meeting.bot, meeting.against[0]] = f"{meeting.score:.0%}{mark}"
            cells[meeting.against[0], meeting.bot] = f"{1 - meeting.score:.0%}{mark}"
    names = [rank.name for rank in case.ranking]
    if cells and len(names) <= _MAX_BOTS_IN_MATRIX and not case.challenge:
        header = ("", "Against", *(f"{place} " for place in range(1, len(names) + 1)))
        rows = [(place, a, *(cells.get((a, b), "") for b in names)) for place, a in enumerate(names, 1)]
        yield from ("", SummaryTable([header, *rows], right_from=2))
        yield "  * marks a verdict, corrected for the number of comparisons."


def _leaders(case: Standings) -> SummaryTable:
    """For self-play, which has no verdict: how well each result column predicts the winner."""
    bot, columns = next(iter(case.columns.items()))
    rows = [
        (
            name.replace("_", " "),
            format_number(columns[name].mean),
            "{:.0%} ({:.0%} to {:.0%})".format(case.leaders[name].score, *case.leaders[name].interval),
        )
        for name in columns
        if name in case.leaders
    ]
    return SummaryTable([(bot, "Mean", "The team with most won"), *rows], right_from=1, wraps=True)


def _contrast_cells(contrast: Contrast) -> tuple[str, ...]:
    change, low, high = (f"{100 * share:+.1f}" for share in (contrast.difference, *contrast.interval))
    verdict = {"a": "higher", "b": "lower"}.get(contrast.verdict, "undecided")
    return contrast.case, change, f"({low} to {high})", verdict


def _contrast_row(contrast: Contrast) -> Row:
    names = {"case": contrast.case, "baseline": contrast.baseline, "bot": contrast.bot}
    difference = with_interval("difference", contrast.difference, contrast.interval)
    return {**names, **difference, "p": contrast.p, "verdict": contrast.verdict}


def _ranking_rows(case: Standings) -> Iterator[Row]:
    for rank in case.ranking:
        rating = with_interval("rating", rank.rating, rank.interval)
        counts = {"matches": rank.matches, "wins": rank.wins, "draws": rank.draws}
        yield {"case": case.name, "bot": rank.name, **rating, "score": rank.score, **counts}


def _meeting_rows(case: Standings) -> Iterator[Row]:
    for meeting in case.meetings:
        names = {"case": case.name, "bot": meeting.bot, "against": ", ".join(meeting.against)}
        score = with_interval("score", meeting.score, meeting.interval)
        test = {"even": meeting.even, "p": meeting.p, "verdict": meeting.verdict}
        yield {**names, "pairs": meeting.pairs, **score, **test}


def _map_rows(case: Standings) -> Iterator[Row]:
    for name, scores in case.by_map.items():
        yield from ({"case": case.name, "map": name, "bot": bot, "score": scores[bot]} for bot in scores)


def _column_rows(case: Standings) -> Iterator[Row]:
    for bot, columns in case.columns.items():
        for name, average in columns.items():
            mean = with_interval("mean", average.mean, average.interval)
            yield {"case": case.name, "bot": bot, "column": name, **mean}


_CASE_TABLES: Mapping[str, Callable[[Standings], Iterator[Row]]] = {
    "ranking": _ranking_rows,
    "meetings": _meeting_rows,
    "by_map": _map_rows,
    "columns": _column_rows,
}
