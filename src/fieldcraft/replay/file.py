"""A recorded match, and its file."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import FileName, read_text, write_whole
from fieldcraft.games.filming import Viewable
from fieldcraft.games.protocol import Game, MatchResult
from fieldcraft.games.registry import find_game
from fieldcraft.replay.container import Container
from fieldcraft.replay.page import as_page, data_in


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
    result: _Result


class Replay:
    """A match, state by state. Make one with `record`, `record_stored` or `Replay.load`."""

    def __init__(self, data: bytes, result: MatchResult | None = None, game: Game | None = None) -> None:
        self.data, self._container, self._game = data, Container(data), game
        try:
            self._about = _About.model_validate(self._container.about)
        except ValidationError:
            raise InputError("This replay is damaged: it does not say what match it is of.") from None
        if self._about.result.winner not in (None, *range(len(self._about.teams))):
            raise InputError("This replay is damaged: its winner is none of its teams.")
        self.bots = self._about.teams  # their names, team by team
        self.hides_source = self._about.hide_source
        self.result = result or _revived(self._about.result)

    def __repr__(self) -> str:
        return f"<Replay of {self._title}: {self.result.game_seconds:g} s>"

    @classmethod
    def load(cls, path: FileName) -> Self:
        """Read the data of a page that `save` wrote. Its result has no counts of firings, and no series."""
        with blaming(path):
            replay = cls(data_in(read_text(Path(path), errors="replace")))
            replay._container.check()
            return replay

    def states(self) -> Mapping[str, NDArray[np.float64]]:
        """Columns of [frame, bot], rounded as they were stored: at least team, alive, health, x and y."""
        bots = self._container.sheet("bots")
        frames = 1 if bots.counts is None else len(bots.counts)
        return {name: column.reshape(frames, -1) for name, column in bots.columns.items()}

    def html(self) -> str:
        """The page, with this version's player."""
        game = self._about.viewer and (self._game or find_game(self._about.viewer))
        return as_page(self.data, self._title, game if game and isinstance(game, Viewable) else None)

    def save(self, path: FileName) -> None:
        write_whole(page_path(path), self.html().encode(errors="replace"))

    @property
    def _title(self) -> str:
        return " against ".join(self.bots) if len(self.bots) == 2 else f"a match of {len(self.bots)} teams"


def is_page(path: FileName) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def page_path(path: FileName) -> Path:
    """Refuse a place that a replay cannot go to, before the work of recording it."""
    page = Path(path)
    if not is_page(page):
        raise InputError("A replay is a web page. Give it a name that ends in .html.", file=path)
    if not os.path.isdir(page.parent):  # noqa: PTH112 (a name that no folder could have is no error)
        raise InputError(f"There is no folder {page.parent}.", file=path)
    return page


def _revived(stored: _Result) -> MatchResult:
    def figures(values: Mapping[str, float | None]) -> dict[str, float]:
        return {name: math.nan if value is None else value for name, value in values.items()}

    facts: dict[str, Any] = {"teams": tuple(map(figures, stored.teams)), "network": figures(stored.network)}
    return MatchResult(**(stored.model_dump() | facts), fired=((),) * len(stored.teams), sim_seconds=0.0)
