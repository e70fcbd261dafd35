"""The result of tuning a bot, and saving the tuned bot."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, write_atomically
from fieldcraft.core.report.rows import Rows, choose_rows
from fieldcraft.core.report.summary import Block, SourceText, SummaryTable, as_html, format_count
from fieldcraft.lab.stats.intervals import CONFIDENCE
from fieldcraft.lab.tuning.map_split import Unseen
from fieldcraft.lab.tuning.source_editor import SourceEditor

_BOT_SUFFIXES = (".bot", ".rules")


@dataclass(frozen=True)
class OpponentScore:
    """The mean scores of the original and of the tuned bot, against one opponent."""

    opponent: str  # its name
    before: float  # the original's score, from 0 to 1
    after: float  # the tuned bot's score


@dataclass(frozen=True)
class Exploitability:
    """What a fresh search gained against a league's bot. A longer search may gain more. `str()` says it."""

    gain: float  # the score of the fresh search's bot against the league's in the test, minus a half
    interval: tuple[float, float]  # for the gain, at 95% confidence
    source: str  # the text of the fresh search's bot
    search_matches: int  # how many matches the fresh search played
    test_matches: int  # how many matches measured the gain

    def __str__(self) -> str:
        low, high = map(format_points, self.interval)
        figures = f"{format_points(self.gain)} points against it ({CONFIDENCE:.0%} interval {low} to {high})"
        return f"A fresh search of {self.search_matches:,} matches gained {figures}."


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`. All scores are from the test, never from the search. `str()` is the verdict."""

    bot: Bot  # the best that the search found, whatever the test then said of it
    original: Bot  # the bot before tuning
    # whether the tuned bot scores "better" or "worse" than the original; or "undecided" or "unchanged"
    verdict: Literal["better", "worse", "undecided", "unchanged"]
    gain: float  # in mean score against the opponents, from -1 to 1
    interval: tuple[float, float] | None  # for the gain, at 95% confidence; None if the bot is unchanged
    showings: tuple[OpponentScore, ...]  # the test's scores against each opponent
    changes: Mapping[str, tuple[float, float]]  # the old and new value of each PARAM that changed
    unseen: Unseen  # what was new in the test: "generated maps", "listed maps" or only "seeds"
    tuning_maps: tuple[str, ...]  # the names of the maps that the search played on
    test_maps: tuple[str, ...]  # the names of the maps that the test played on
    search_matches: int  # how many matches the search played
    test_matches: int  # how many matches the test played
    exploitability: Exploitability | None = None  # None unless the search was a league

    def __str__(self) -> str:
        name = self.original.name
        if self.interval is None:
            return f"No improvement: in {self.search_matches:,} matches, nothing outplayed {name} as it is."
        low, high = map(format_points, self.interval)
        figures = f"{format_points(self.gain)} points of score ({CONFIDENCE:.0%} interval {low} to {high})"
        if self.verdict == "undecided":
            return f"No improvement shown {self._where()}: tuning changed {name} by {figures}."
        return f"Tuning made {name} {self.verdict} {self._where()}: {figures}."

    def __repr__(self) -> str:
        return f"<Tuning: {self}>"

    def _repr_html_(self) -> str:
        return as_html(summarise_tuning(self))

    def rows(self, table: str = "showings") -> Rows:
        """Flat rows for `pandas.DataFrame`: of the "showings" against each opponent, or of the "changes"."""
        changes = [
            {"parameter": name, "before": was, "after": now} for name, (was, now) in self.changes.items()
        ]
        return choose_rows(
            table, {"showings": lambda: map(asdict, self.showings), "changes": lambda: changes}
        )

    def save(self, path: FileName) -> None:
        """Write the tuned bot to `path`, which must end in .bot and must not exist yet."""
        path = Path(path)
        check_new_bot_file(path)
        write_atomically(path, tuned_file_contents(self, path))

    def _where(self) -> str:
        maps = self.test_maps
        if self.unseen == "generated maps":
            return "on generated maps that it never saw"
        if self.unseen == "listed maps":
            return f"on {maps[0] if len(maps) == 1 else f'these {len(maps)} maps'}, which it never saw"
        same_maps = f", on the map{'s' * (len(maps) > 1)} it was tuned on" if maps else ""
        return f"with seeds that it never saw{same_maps}"


def summarise_tuning(result: Tuning) -> Iterator[Block]:
    """The verdict and, if the bot changed, what changed and how it scored."""
    yield str(result)
    if result.exploitability:
        yield f"\n{result.exploitability}"
    if result.verdict == "unchanged":
        return
    yield ""
    if result.changes:
        changes = [(name, f"{was:g}", f"{now:g}") for name, (was, now) in result.changes.items()]
        yield SummaryTable([("PARAM", "Before", "After"), *changes], right_from=1)
    if result.exploitability or not result.changes:
        yield SourceText(result.bot.source)
    scores = [(each.opponent, f"{each.before:.1%}", f"{each.after:.1%}") for each in result.showings]
    yield from ("", SummaryTable([("Score against", "Before", "After"), *scores], right_from=1))
    work = [
        (stage, f"{matches:,} matches" + f" on {format_count(len(maps), 'map')}" * bool(maps))
        for stage, matches, maps in (
            ("Search", result.search_matches, result.tuning_maps),
            ("Test", result.test_matches, result.test_maps),
        )
    ]
    yield from ("", SummaryTable(work, has_header=False))


def tuned_file_contents(tuning: Tuning, path: Path) -> bytes:
    """What the tuned bot's file holds when it is saved at `path`."""
    return SourceEditor(tuning.original).relocated(tuning.bot.source, path).encode()


def format_points(share: float) -> str:
    """A difference of scores in percentage points, with its sign even if it rounds to zero."""
    return f"{100 * share:+.1f}"


def check_new_bot_file(path: Path) -> None:
    """Refuse a path at which a new bot file cannot be written."""
    if path.suffix.lower() not in _BOT_SUFFIXES:
        raise InputError("The name of a bot file ends in .bot.", file=path)
    try:
        if path.exists() or path.is_symlink():
            cause = "That file exists, and tuning overwrites nothing."
            raise InputError(f"{cause} Choose another name.", file=path)
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it first.", file=path)
    except OSError as error:
        raise InputError(f"Cannot write it: {error.strerror}.", file=path) from None
