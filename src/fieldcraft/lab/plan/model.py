"""The plan of a run, as plain data. It is stored as JSON in run.sqlite, so its fields are permanent."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from fieldcraft.brains.compiler.sources import BotSource

Lineup = tuple[int, ...]  # for each team, the index of its bot in `RunPlan.entrants`
RunKind = Literal["match", "comparison", "tournament", "study", "table"]  # "table" is a CSV file


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PythonClassRef(_Frozen):
    """Identifies a Python bot, game or overlay when the user names it again. It holds no code."""

    file: str
    name: str
    sha256: str  # of the file

    def __str__(self) -> str:
        return f"{self.file}:{self.name}" if self.file and self.name else self.file or self.name

    def is_same(self, other: Self | None) -> bool:
        """Whether `other` is the same class in an unchanged file, wherever that file now is."""
        return other is not None and (self.name, self.sha256) == (other.name, other.sha256)


class FileRef(_Frozen):
    """Identifies the file of an external game, or an entrant or a map that such a game was given."""

    file: str  # for an entrant or a map in the game's folder, the path from there
    sha256: str


class Entrant(_Frozen):
    """A bot in a run. Its lines are stored too, so that a report needs no compiler."""

    name: str
    recipe: BotSource | None = None  # the source, for a bot file
    python: PythonClassRef | None = None  # the class, for a Python bot
    passed_file: FileRef | None = None  # the file, if an external game was given it as it is
    lines: tuple[tuple[str, int, str], ...] = ()  # the file, number and text of each of `Bot.lines`
    conditions_per_rule: float | None = None  # the mean; None for a bot without rules


class Withdrawal(_Frozen):
    """A bot that could not be loaded, and so forfeits."""

    name: str
    reason: str  # the error message, which may quote the bot's source


class Case(_Frozen):
    """One combination of settings and PARAMs, and the line-ups that play under it."""

    name: str = ""
    lineups: tuple[Lineup, ...]
    settings: dict[str, Any] = {}  # all of them, so that a new default cannot alter a stored run
    params: dict[int, dict[str, float]] = {}  # overrides of PARAMs, by the entrant's index
    python_overlay: PythonClassRef | None = None  # if the setting `overlay` names a file


class RunPlan(_Frozen):
    """The full specification of a run, from which all its matches follow."""

    model_config = ConfigDict(title="Plan")  # as the message about a damaged run calls it

    kind: RunKind
    title: str
    about: str = ""
    game: str
    python_game: PythonClassRef | None = None  # None unless the game is the user's Python
    external_game: FileRef | None = None  # None unless the game is in another process
    rules_version: int
    entrants: tuple[Entrant, ...]
    withdrawals: tuple[Withdrawal, ...] = ()
    cases: tuple[Case, ...]
    maps: tuple[str, ...]  # their names; none in a game where each seed generates its own world
    map_files: dict[int, FileRef] = {}  # by the map's number, those that an external game was given
    generated: bool = False  # whether the maps were generated at random
    pairs: int  # for each case, map and line-up
    seed: int
    stop_early: bool = False
    margin: float | None = None  # with `stop_early`, also stop once the score is surely this close to 0.5
    forfeit: bool = False  # whether a Python bot that fails loses the match, or ends the run
    challenger: int | None = None  # the index of the entrant that is in every line-up
    groups: dict[str, tuple[int, ...]] = {}  # the entrants of each named group
    hide_source: bool = False

    @property
    def names(self) -> list[str]:
        """The names of the entrants, in order."""
        return [entrant.name for entrant in self.entrants]

    @property
    def map_count(self) -> int:
        """The number of maps, or 1 in a game that has none."""
        return len(self.maps) or 1

    @property
    def takes_maps_in_turn(self) -> bool:
        """Whether each map gets one pair at a time, so that an early stop rests equally on all of them."""
        return self.stop_early and not self.generated

    @model_validator(mode="after")
    def _check_numbers(self) -> Self:
        playing = [number for case in self.cases for lineup in case.lineups for number in lineup]
        if not playing or not all(0 <= number < len(self.entrants) for number in playing):
            raise ValueError("the line-ups do not match the bots")
        return self
