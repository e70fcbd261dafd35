"""`Replay`: a recorded match, which can be saved as a page and loaded again."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import FileName, read_text, write_atomically
from fieldcraft.core.report.rows import Rows, columns_to_rows, flat_rows
from fieldcraft.core.report.summary import EmbeddedPage, as_html
from fieldcraft.games.kit.recording import HasViewer
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import find_game
from fieldcraft.games.results import MatchResult
from fieldcraft.replay.format import ReplayReader
from fieldcraft.replay.page import build_page, extract_data

_MAX_INLINE_BYTES = 10_000_000  # of a page in a notebook, which is saved with every page that it shows
_INLINE_HEIGHT = 620  # pixels
_TIME_DECIMALS = 6  # so that frame 3 is at 0.3 s, and not at 0.30000000000000004


class _Result(BaseModel):
    winner: int | None
    ending: str
    ticks: int
    game_seconds: float
    bot_ticks: int
    digest: str
    teams: list[dict[str, float | None]]
    network: dict[str, float | None]


class _About(BaseModel):
    viewer: str | None = Field(pattern=r"^\w+$")  # a game's name, and never a file to run
    hide_source: bool
    teams: tuple[str, ...]
    start: float = 0.0  # the game seconds of the first frame
    interval: float = 1.0  # the game seconds between frames
    result: _Result


class Replay:
    """A recorded match, with every tick's state. Get one from `record`, `record_stored` or `Replay.load`."""

    def __init__(self, data: bytes, result: MatchResult | None = None, game: Game | None = None) -> None:
        self.data = data  # the replay's bytes, in the format that docs/replays.md gives
        self._reader = ReplayReader(data)
        self._game = game
        try:
            self._about = _About.model_validate(self._reader.about)
        except ValidationError:
            raise InputError("This replay is damaged: it does not say what match it is of.") from None
        if self._about.result.winner not in (None, *range(len(self._about.teams))):
            raise InputError("This replay is damaged: its winner is none of its teams.")
        self.bots = self._about.teams  # the name of each team's bot
        self.hides_source = self._about.hide_source  # whether the bots' source was left out
        self.result = result or _as_match_result(self._about.result, self.bots)  # how the match ended

    def __reduce__(self) -> tuple[Any, ...]:
        """Only a game's own viewer needs the game, so the replay of a user's game travels without it."""
        return type(self), (self.data, self.result, self._game if isinstance(self._game, HasViewer) else None)

    def __repr__(self) -> str:
        return f"<Replay of {self._title}: {self.result.game_seconds:g} s>"

    def _repr_html_(self) -> str:
        page, title = self.html(), f"Replay of {self._title}"
        if len(page) > _MAX_INLINE_BYTES:
            size = f"At {len(page) / 1e6:,.1f} MB, it is over the limit of {_MAX_INLINE_BYTES / 1e6:g} MB"
            cure = 'Write it with .save("replay.html"), and open that in a browser.'
            return as_html([title, f"{size} for a notebook. {cure}"])
        hint = "Click the replay to use its keys. If it is missing, run the cell again or trust the notebook."
        return as_html([title, EmbeddedPage(page, title, _INLINE_HEIGHT), hint])

    @classmethod
    def load(cls, path: FileName) -> Self:
        """Read the replay in an HTML file that `save` wrote. None of the file's scripts is run.

        The loaded `result` has no firing counts and no time series, since a replay does not store them.
        """
        with errors_in_file(path):
            replay = cls(extract_data(read_text(Path(path), errors="replace")))
            replay._reader.check()
            return replay

    def states(self) -> Mapping[str, NDArray[np.float64]]:
        """The bots' states by column name, each an array of [frame, bot], rounded as they were stored.

        Every game has at least the columns team, alive, health, x and y.
        """
        bots = self._reader.sheet("bots")
        frames = 1 if bots.counts is None else len(bots.counts)
        return {name: column.reshape(frames, -1) for name, column in bots.columns.items()}

    def rows(self) -> Rows:
        """Flat rows for `pandas.DataFrame`: the `states` of each bot in each frame, with the time."""
        states = self.states()
        frame, bot = np.indices(states["x"].shape)
        seconds = np.round(self._about.start + frame * self._about.interval, _TIME_DECIMALS)
        columns: dict[str, Any] = {"frame": frame, "game_seconds": seconds, "bot": bot, **states}
        return flat_rows(columns_to_rows({name: np.ravel(each).tolist() for name, each in columns.items()}))

    def html(self) -> str:
        """The text of a self-contained page that plays the replay, with this version's player."""
        game = self._about.viewer and (self._game or find_game(self._about.viewer))
        return build_page(self.data, self._title, game if game and isinstance(game, HasViewer) else None)

    def save(self, path: FileName) -> None:
        """Write the page to `path`, which must end in .html. The file is written whole or not at all."""
        write_atomically(page_path(path), self.html().encode(errors="replace"))

    @property
    def _title(self) -> str:
        return " against ".join(self.bots) if len(self.bots) == 2 else f"a match of {len(self.bots)} teams"


def is_page(path: FileName) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def page_path(path: FileName) -> Path:
    """Check that a replay can be saved at `path`, so that a bad path is refused before recording."""
    page = Path(path)
    if not is_page(page):
        raise InputError("A replay is a web page. Give it a name that ends in .html.", file=path)
    if not os.path.isdir(page.parent):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(f"There is no folder {page.parent}.", file=path)
    return page


def _as_match_result(stored: _Result, bots: tuple[str, ...]) -> MatchResult:
    def restore_nan(values: Mapping[str, float | None]) -> dict[str, float]:
        return {name: math.nan if value is None else value for name, value in values.items()}

    facts: dict[str, Any] = {"teams": tuple(map(restore_nan, stored.teams))}
    facts["network"] = restore_nan(stored.network)
    return MatchResult(
        **(stored.model_dump() | facts), fired=((),) * len(stored.teams), sim_seconds=0.0, bots=bots
    )
