"""A plan: the full specification of a run, as plain data. Its JSON is stored, so its fields are permanent."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from fieldcraft.brains.bot import Recipe

Lineup = tuple[int, ...]  # for each team, the number of its entrant
Kind = Literal["match", "comparison", "tournament", "study", "table"]  # a table is read from a CSV file


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True)


class PythonClass(_Data):
    """Enough to recognise a bot, game or overlay when the user names it again, and not enough to run it."""

    file: str
    name: str
    sha256: str

    def __str__(self) -> str:
        """As the user would name it."""
        return f"{self.file}:{self.name}" if self.file and self.name else self.file or self.name

    def is_same(self, other: Self | None) -> bool:
        """Wherever its file now lies."""
        return other is not None and (self.name, self.sha256) == (other.name, other.sha256)


class Entrant(_Data):
    """A bot. Its lines are kept, so that a report needs no compiler."""

    name: str
    recipe: Recipe | None = None
    python: PythonClass | None = None
    lines: tuple[tuple[str, int, str], ...] = ()  # the file, number and text of each of `Bot.lines`
    conditions_per_rule: float | None = None


class Withdrawal(_Data):
    """A bot that could not be loaded, and so forfeits."""

    name: str
    reason: str  # it may quote the source


class Case(_Data):
    """One combination of settings and PARAMs, and the line-ups that play under it."""

    name: str = ""
    lineups: tuple[Lineup, ...]
    settings: dict[str, Any] = {}  # all of them, so that a change of a default changes no stored run
    params: dict[int, dict[str, float]] = {}  # by entrant
    python_overlay: PythonClass | None = None  # if the setting `overlay` names a file


class Plan(_Data):
    kind: Kind
    title: str
    about: str = ""
    game: str
    python_game: PythonClass | None = None  # unless it is bundled
    rules_version: int
    entrants: tuple[Entrant, ...]
    withdrawals: tuple[Withdrawal, ...] = ()
    cases: tuple[Case, ...]
    maps: tuple[str, ...]  # their names; none in a game where each seed draws its own world
    generated: bool = False  # whether the maps were drawn at random
    pairs: int  # for each case, map and line-up
    seed: int
    stop_early: bool = False
    forfeit: bool = False  # whether a Python bot that fails loses the match, or ends the run
    challenger: int | None = None
    groups: dict[str, tuple[int, ...]] = {}
    hide_source: bool = False

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def map_count(self) -> int:
        """Worlds that seeds draw count as one map."""
        return len(self.maps) or 1

    @property
    def takes_maps_in_turn(self) -> bool:
        """An early verdict on listed maps must rest on all of them equally."""
        return self.stop_early and not self.generated

    @model_validator(mode="after")
    def _check_numbers(self) -> Self:
        seated = [number for case in self.cases for lineup in case.lineups for number in lineup]
        if not seated or not all(0 <= number < len(self.entrants) for number in seated):
            raise ValueError("the line-ups do not match the bots")
        return self
