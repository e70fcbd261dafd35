"""What a match gives back: its result, and the state and events of each tick.

The kernels' cache depends on every module that this one imports at its top level, so the code that lays out
summaries and rows is imported where it is used.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from fieldcraft.core.report.rows import Row, Rows
    from fieldcraft.core.report.summary import Block

Columns: TypeAlias = Mapping[str, NDArray[Any]]  # by name, with a row for each bot, first team first


@dataclass(frozen=True)
class BrainCost:
    """The CPU time and memory that one team's bots took to decide. Times are sampled, and vary."""

    steps: int  # how many times one of its bots thought
    seconds_per_step: float  # the mean CPU time of one of those
    bytes_per_bot: int  # the memory that the interpreter keeps for one bot


@dataclass(frozen=True)
class MatchResult:
    """How one match ended. Teams are numbered in the order in which their bots were given.

    `str()` is what `fieldcraft match` prints.
    """

    winner: int | None  # the winning team, or None for a draw
    ending: str  # why it ended, in the game's own word, such as "capture"
    ticks: int  # how many were played
    game_seconds: float  # how long it lasted in the game's time
    teams: tuple[Mapping[str, float], ...]  # each team's figures by name, such as "kills" and "deaths"
    fired: tuple[tuple[int, ...], ...]  # for each team, how often each of its `Bot.lines` fired
    bot_ticks: int  # the ticks that each bot was alive for, summed over the bots
    sim_seconds: float  # the CPU time that playing it took
    digest: str  # a hash of what happened, which is equal for equal matches
    deaths_at: tuple[tuple[int, float, float], ...] = ()  # each death's team, x and y, in a game with maps
    series_seconds: tuple[float, ...] = ()  # the game times at which `series` were sampled
    # figures such as kills over time, as series[name][team][sample]
    series: Mapping[str, tuple[tuple[float, ...], ...]] = field(default_factory=dict)
    network: Mapping[str, float] = field(default_factory=dict)  # the overlay's metrics, if there was one
    # what each team's decisions cost in time and memory; empty if the game does not measure that
    costs: tuple[BrainCost, ...] = field(default=(), compare=False)
    # the name of each team's bot; empty in the result of a learning environment
    bots: tuple[str, ...] = field(default=(), compare=False)
    # who won, how and when, in words; empty in the result of a learning environment or a loaded replay
    summary: str = field(default="", compare=False)

    def rows(self, table: str = "teams") -> "Rows":
        """Flat rows for `pandas.DataFrame`: of the "teams", or of each team at each time in the "series"."""
        from fieldcraft.core.report.rows import choose_rows

        return choose_rows(table, {"teams": self._team_rows, "series": self._series_rows})

    def __str__(self) -> str:
        from fieldcraft.core.report.summary import as_text

        return as_text(summarise_match(self))

    def __repr__(self) -> str:
        return f"<MatchResult: {_headline(self)}>"

    def _repr_html_(self) -> str:
        from fieldcraft.core.report.summary import as_html

        return as_html(summarise_match(self))

    def _team_labels(self, team: int) -> "Row":
        return {"team": team, "bot": self.bots[team] if self.bots else None}

    def _team_rows(self) -> Iterator["Row"]:
        for team, figures in enumerate(self.teams):
            yield {**self._team_labels(team), "is_winner": team == self.winner, **figures}

    def _series_rows(self) -> Iterator["Row"]:
        for sample, seconds in enumerate(self.series_seconds):
            for team in range(len(self.teams)):
                figures = {name: values[team][sample] for name, values in self.series.items()}
                yield {"game_seconds": seconds, **self._team_labels(team), **figures}


@dataclass(frozen=True)
class Event:
    """Something that a bot did, or that happened to it, in one tick."""

    kind: str  # such as "shot" or "death"; each game's page lists its kinds
    bot: int  # its index in the match, first team first
    other: int | None = None  # the other bot involved, such as the killer
    detail: str = ""  # such as the cause of a death


@dataclass(frozen=True, eq=False)
class Tick:
    """One tick of a match, as `simulate` yields it. Columns are arrays with a row for each bot."""

    number: int  # counted from 1
    game_seconds: float  # the game time at the end of the tick
    states: Columns  # columns after the tick: at least team, alive, health, x, y, vx and vy
    controls: Columns  # columns of what each bot did in the tick, such as firing
    events: tuple[Event, ...]  # what happened in the tick
    result: MatchResult | None  # None, except in the last tick

    def rows(self, table: str = "states") -> "Rows":
        """Flat rows for `pandas.DataFrame`: of each bot's "states" or "controls", or of the "events"."""
        from fieldcraft.core.report.rows import choose_rows, columns_to_rows

        time = {"tick": self.number, "game_seconds": self.game_seconds}

        def by_bot(columns: Columns) -> Iterator["Row"]:
            rows = columns_to_rows({name: column.tolist() for name, column in columns.items()})
            return ({**time, "bot": bot, **row} for bot, row in enumerate(rows))

        return choose_rows(
            table,
            {
                "states": lambda: by_bot(self.states),
                "controls": lambda: by_bot(self.controls),
                "events": lambda: (time | asdict(event) for event in self.events),
            },
        )

    def __repr__(self) -> str:
        return f"<Tick {self.number} at {self.game_seconds:g} s: events={len(self.events)}>"


def summarise_match(result: MatchResult) -> Iterator["Block"]:
    """Who won, a column of figures for each team, the network's metrics if there are any, and the digest."""
    from fieldcraft.core.report.summary import SummaryTable, format_number

    teams = [dict(figures) for figures in result.teams]
    for figures, cost in zip(teams, result.costs, strict=False):
        figures |= {"microseconds_per_step": cost.seconds_per_step * 1e6, "bytes_per_bot": cost.bytes_per_bot}
    rows: list[list[object]] = [["team", *range(len(teams))]]
    rows += [["bot", *result.bots]] if result.bots else []
    rows += [[name.replace("_", " "), *(format_number(team[name]) for team in teams)] for name in teams[0]]
    yield from (_headline(result), "", SummaryTable(rows, right_from=1, wraps=True))
    if result.network:
        from fieldcraft.net.metric_table import metric_table

        yield from ("\n  Network", metric_table(result.network))
    yield f"\n  Digest {result.digest}"


def _headline(result: MatchResult) -> str:
    outcome = "A draw" if result.winner is None else f"Team {result.winner} wins"
    return result.summary or f"{outcome} by {result.ending}."
