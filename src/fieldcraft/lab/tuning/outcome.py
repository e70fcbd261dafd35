"""What came of tuning a bot."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, write_whole
from fieldcraft.lab.inference.estimates import CONFIDENCE
from fieldcraft.lab.tuning.grounds import Unseen
from fieldcraft.lab.tuning.manuscript import Manuscript

_ENDINGS = (".bot", ".rules")


@dataclass(frozen=True)
class Showing:
    """The mean scores of the original and of the tuned bot, against one opponent."""

    opponent: str
    before: float
    after: float


@dataclass(frozen=True)
class Tuning:
    """What `tune` found. Scores are from the test, never from the search. `str()` gives the verdict."""

    bot: Bot  # the best that the search found, whatever the test then said of it
    original: Bot
    verdict: Literal["better", "worse", "undecided", "unchanged"]
    gain: float  # in mean score against the opponents, from -1 to 1
    interval: tuple[float, float] | None  # at 95% confidence. An unchanged bot is not tested
    showings: tuple[Showing, ...]
    changes: Mapping[str, tuple[float, float]]  # of PARAMs, from and to
    unseen: Unseen
    tuning_maps: tuple[str, ...]
    test_maps: tuple[str, ...]
    search_matches: int
    test_matches: int

    def __str__(self) -> str:
        name = self.original.name
        if self.interval is None:
            return f"No improvement: in {self.search_matches:,} matches, nothing outplayed {name} as it is."
        low, high = map(points, self.interval)
        figures = f"{points(self.gain)} points of score ({CONFIDENCE:.0%} interval {low} to {high})"
        if self.verdict == "undecided":
            return f"No improvement shown {self._where()}: tuning changed {name} by {figures}."
        return f"Tuning made {name} {self.verdict} {self._where()}: {figures}."

    def save(self, path: FileName) -> None:
        """Write the tuned bot as a new file."""
        path = Path(path)
        check_unused(path)
        write_whole(path, Manuscript(self.original).moved(self.bot.source, path).encode())

    def _where(self) -> str:
        maps = self.test_maps
        if self.unseen == "generated maps":
            return "on generated maps that it never saw"
        if self.unseen == "listed maps":
            return f"on {maps[0] if len(maps) == 1 else f'these {len(maps)} maps'}, which it never saw"
        return "with seeds that it never saw" + f", on the map{'s' * (len(maps) > 1)} it was tuned on" * bool(
            maps
        )


def points(share: float) -> str:
    """A difference of scores, in hundredths and with its sign even if it rounds to zero."""
    return f"{100 * share:+.1f}"


def check_unused(path: Path) -> None:
    if path.suffix.lower() not in _ENDINGS:
        raise InputError("The name of a bot file ends in .bot.", file=path)
    try:
        if path.exists() or path.is_symlink():
            raise InputError(
                "That file exists, and tuning overwrites nothing. Choose another name.", file=path
            )
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it first.", file=path)
    except OSError as error:
        raise InputError(f"Cannot write it: {error.strerror}.", file=path) from None
