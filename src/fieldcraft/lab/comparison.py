"""`compare`: which of two bots is better, by how much, and how surely."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName
from fieldcraft.core.report.rows import Row, Rows, choose_rows, with_interval
from fieldcraft.core.report.summary import Block, SummaryTable, as_html, format_count
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.match import load_matchup
from fieldcraft.lab.plan.builder import MapsLike, build_case, build_plan
from fieldcraft.lab.plan.entrants import EntryList, renamed
from fieldcraft.lab.plan.schedule import count_matches
from fieldcraft.lab.run.executor import ProgressCallback, RunOptions
from fieldcraft.lab.run.runner import run_plan
from fieldcraft.lab.stats.findings import Scope, SideAdvantage, format_work_time, summarise_notes
from fieldcraft.lab.stats.intervals import EVEN_SCORE, Interval, Verdict
from fieldcraft.lab.stats.verdicts import note_lopsided_maps

_MAX_MAPS_SHOWN = 16


@dataclass(frozen=True)
class MapScore:
    """Bot A's mean score on one map."""

    name: str  # of the map
    score: float  # from 0 to 1


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. Scores are bot A's: 1 for a win, 0.5 for a draw. `str()` is the summary."""

    bots: tuple[str, str]  # the names of A and B
    summary: str  # the verdict, in words
    verdict: Verdict  # "a" or "b" for the better bot, or "undecided"
    score: float  # A's mean score
    interval: Interval  # for the score, at 95% confidence
    within_margin: bool  # whether a `margin` was given, and all of `interval` is that close to 0.5
    scope: Scope  # which maps the verdict holds for
    more_needed: int | None  # about how many more pairs, or generated maps, would settle "undecided"
    maps: tuple[MapScore, ...]  # the first bot's score on each map; empty in a game without maps
    matches: int  # how many were played
    stopped_early: bool  # whether `stop_early` saved any matches
    wins: tuple[int, int]  # of A and of B
    side_wins: tuple[int, int]  # of the first and of the second team
    side_advantage: tuple[SideAdvantage, ...]  # the first team's score on each map, and whether it is fair
    draws: int  # how many matches had no winner
    endings: Mapping[str, int]  # how many matches ended in each way
    fired: tuple[tuple[int, ...], ...]  # for A and for B, how often each of its `Bot.lines` fired
    bot_ticks: int  # the ticks of all living bots, in all matches
    sim_seconds: float  # CPU time in matches
    digest: str  # a hash of what happened in all matches

    def rows(self, table: str = "overall") -> Rows:
        """Flat rows for `pandas.DataFrame`: one for the "overall" result, or one for each of the "maps"."""
        bots: Row = {"bot": self.bots[0], "against": self.bots[1]}
        score = with_interval("score", self.score, self.interval)
        counts = {"matches": self.matches, "wins": self.wins[0], "draws": self.draws}
        return choose_rows(
            table,
            {
                "overall": lambda: [{**bots, **score, "verdict": self.verdict, **counts}],
                "maps": lambda: ({**bots, "map": each.name, "score": each.score} for each in self.maps),
            },
        )

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary}>"

    def _repr_html_(self) -> str:
        return as_html(summarise_comparison(self))


def compare(
    a: BotLike,
    b: BotLike,
    *,
    maps: MapsLike = (),
    generate: int = 0,
    family: str | None = None,
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    stop_early: bool = False,
    margin: float | None = None,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: ProgressCallback | None = None,
) -> Comparison:
    """Find out which of two bots is better, from pairs of matches that share a seed and swap sides.

    It plays `pairs` pairs on each of `maps`, or on `generate` generated maps of a `family`: "standard", the
    default, or "varied". With `stop_early`, play ends as soon as the verdict is sure; with a `margin` too,
    such as 0.05, it also ends as soon as A's score is surely that close to 0.5. The run and its report are
    stored in the folder `out`, `resume` continues the run there, and `hide_source` keeps the bots' text out
    of the report. Matches are played on `workers` threads, or by the Dask scheduler at the address `cluster`;
    the result depends on neither. `progress` is called with the number of matches played and their total. The
    other arguments are those of `play`.
    """
    options = RunOptions(workers, cluster, out, resume, progress)
    margin = _checked_margin(margin, stop_early)
    first, second = load_matchup([a, b], game, settings).bots
    if first.name == second.name:
        first, second = renamed(first, f"{first.name} (A)"), renamed(second, f"{second.name} (B)")
    entries = EntryList((first, second))
    loaded = build_plan(
        entries,
        [build_case(entries, [(0, 1)], settings)],
        maps=maps,
        generate=generate,
        family=family,
        pairs=pairs,
        seed=seed,
        kind="comparison",
        title=f"{first.name} against {second.name}",
        stop_early=stop_early,
        margin=margin,
        hide_source=hide_source,
    )
    findings, tally = run_plan(loaded, options)

    (standings,) = findings.cases
    board = tally.cases[0].scoreboard
    (meeting,) = standings.meetings
    return Comparison(
        bots=(first.name, second.name),
        summary=findings.summary,
        verdict=meeting.verdict,
        score=meeting.score,
        interval=meeting.interval,
        within_margin=meeting.within_margin,
        scope=findings.scope,
        more_needed=meeting.more_needed,
        maps=tuple(MapScore(name, scores[first.name]) for name, scores in standings.by_map.items()),
        matches=findings.matches,
        stopped_early=findings.matches < count_matches(loaded.plan),
        wins=(board.won[0], board.won[1]),
        side_wins=(board.side_wins[0], board.side_wins[1]),
        side_advantage=standings.side_advantage,
        draws=board.draws,
        endings=standings.endings,
        fired=(tuple(board.fired[0]), tuple(board.fired[1])),
        bot_ticks=findings.bot_ticks,
        sim_seconds=findings.sim_seconds,
        digest=findings.digest,
    )


def summarise_comparison(result: Comparison) -> Iterator[Block]:
    """The verdict, the counts behind it, and the score on each map if there are few."""
    (a, b), (first, second) = result.bots, result.side_wins
    where = f" on {format_count(len(result.maps), 'map')}" if result.maps else ""
    early = "; stopped early" if result.stopped_early else ""
    by_side = f"first {first:,}, second {second:,}"
    if len(sides := result.side_advantage) == 1:
        by_side += "; first scores {:.1%} (95% interval {:.1%} to {:.1%})".format(
            sides[0].score, *sides[0].interval
        )
    work = f"{result.bot_ticks:,} bot-ticks in " * bool(result.bot_ticks)
    work += format_work_time(result.sim_seconds, result.bot_ticks)
    facts = [
        ("Matches", f"{result.matches:,}{where}, in pairs with the sides swapped{early}"),
        ("Wins", f"{a} {result.wins[0]:,}, {b} {result.wins[1]:,}, drawn {result.draws:,}"),
        ("By side", by_side),
        ("Endings", ", ".join(f"{ending} {count:,}" for ending, count in result.endings.items())),
        ("Work", work),
        ("Digest", result.digest),
    ]
    yield from (result.summary, "", SummaryTable(facts, has_header=False))
    yield from summarise_notes(note_lopsided_maps(sides))
    if 1 < len(result.maps) <= _MAX_MAPS_SHOWN:
        scores = [(each.name, f"{each.score:.1%}") for each in result.maps]
        yield from ("", SummaryTable([("Map", a), *scores], right_from=1))


def _checked_margin(margin: object, stop_early: bool) -> float | None:
    if margin is None:
        return None
    if not isinstance(margin, Real) or not 0 < float(margin) < EVEN_SCORE:
        cure = "For a score from 45% to 55%, give 0.05."
        raise InputError(f"margin must be a number above 0 and below {EVEN_SCORE}, not {margin!r}. {cure}")
    if not stop_early:
        raise InputError("A margin says when to stop early. Give --stop-early too.")
    return float(margin)
