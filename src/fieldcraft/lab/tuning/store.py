"""The stored progress of a tuning, which is a permanent format: docs/tuning.md describes it.

A search is deterministic, given the results of its matches. So only those results are stored. To resume, the
search runs again from its start, and is answered from the database until the stored matches are used up.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice, tee
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Json, StrictStr, TypeAdapter, ValidationError
from pydantic_core import to_json

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.protocol import Game
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.match import MatchSpec
from fieldcraft.lab.outcome import MatchOutcome
from fieldcraft.lab.plan.model import Case, Entrant, FileRef, PythonClassRef
from fieldcraft.lab.run.executor import Executor
from fieldcraft.lab.run.resume import (
    MATCHES_SAMPLED,
    changed_bots,
    changed_fields,
    changed_levels,
    changed_map_files,
    changed_settings,
    check_same_digests,
    locked_folder,
    summarise_changes,
    warn_of_other_digests,
)
from fieldcraft.lab.store.database import MatchDatabase
from fieldcraft.lab.store.run_folder import describe_rule_change
from fieldcraft.lab.tuning.evaluation import kills_and_deaths
from fieldcraft.maps.level import Level

_DATABASE_FILE = "tuning.sqlite"
_FIELDS = {  # what messages call the fields of a plan
    "game": "the game",
    "league": "--league",
    "rules": "--rules",
    "blind": "--blind",
    "budget": "--budget",
    "pairs": "--pairs",
    "seed": "--seed",
}
_START_ANEW = "give --out another name to start anew"


class TuningPlan(BaseModel, frozen=True):
    """Everything that determines a tuning, apart from the contents of its maps."""

    game: str
    python_game: PythonClassRef | None  # None unless the game is the user's Python
    external_game: FileRef | None = None  # None unless the game is in another process
    rules_version: int
    entrants: tuple[Entrant, ...]  # the bot that is tuned, and then its opponents
    case: Case  # the settings
    tuning_maps: tuple[str, ...]  # their names; the table `maps` holds these, and then the test maps
    test_maps: tuple[str, ...]
    map_files: dict[int, FileRef] = {}  # by number in that table, those that an external game was given
    rules: int | None
    blind: bool
    league: bool = False
    budget: int | None  # None for the default
    pairs: int
    seed: int


class _TeamResult(BaseModel):
    kills: int | float
    deaths: int | float
    fired: tuple[int, ...]


_ROW = TypeAdapter(tuple[int, int, Literal[0, 1] | None, int, StrictStr, Json[list[_TeamResult]]])


class StoredTuning(MatchDatabase):
    """The matches that a tuning has played so far."""

    NOUN = "tuning"
    APPLICATION_ID = int.from_bytes(b"FCtn")
    FORMAT = 1
    MATCHES_TABLE = """
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL,
    winner INTEGER,
    bot_ticks INTEGER NOT NULL,
    digest TEXT NOT NULL,
    teams TEXT NOT NULL
);
"""

    def _load_plan(self, text: str) -> None:
        self.plan = TuningPlan.model_validate_json(text)


class ResumingExecutor:
    """An `Executor` that answers from `stored` while it can, and then plays matches and stores them."""

    def __init__(self, executor: Executor, stored: StoredTuning, game: Game) -> None:
        self._rule_change = describe_rule_change(stored.plan.rules_version, game)
        self._executor = executor
        self._stored = stored
        self._rows = stored.rows()
        self._stored_count = stored.count()
        self._number = 0  # of the next match

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """See `Executor.play`. A stored result has only the fields that tuning reads."""
        specs = iter(specs)
        stored_specs = islice(specs, max(self._stored_count - self._number, 0))
        answered: Iterator[tuple[MatchSpec, MatchOutcome]] = ((s, self._read(s)) for s in stored_specs)
        if self._rule_change:
            answered, to_check = tee(answered)
            digests = ((spec, outcome.result.digest) for spec, outcome in to_check)
            check_same_digests(self._executor, digests, self._rule_change, self._stored)
        elif self._stored.plan.external_game and self._number < min(MATCHES_SAMPLED, self._stored_count):
            answered, to_check = tee(answered)
            sample = [(spec, outcome.result.digest) for spec, outcome in islice(to_check, MATCHES_SAMPLED)]
            warn_of_other_digests(self._executor, sample)
        for _, outcome in answered:
            yield outcome
        to_play, to_store = tee(specs)
        with closing(self._executor.play(to_play)) as outcomes:
            for spec, outcome in zip(to_store, outcomes, strict=True):
                self._write(spec, outcome.result)
                self._number += 1
                yield outcome

    def _write(self, spec: MatchSpec, result: MatchResult) -> None:
        margins = (kills_and_deaths(result, side) for side in range(len(result.teams)))
        teams = [
            {"kills": kills, "deaths": deaths, "fired": fired}
            for (kills, deaths), fired in zip(margins, result.fired, strict=True)
        ]
        row = self._number, _fingerprint(spec), result.winner, result.bot_ticks, result.digest
        self._stored.append((*row, to_json(teams).decode()), result.sim_seconds)

    def _read(self, spec: MatchSpec) -> MatchOutcome:
        """The next stored match, which must be the match `spec`."""
        try:
            number, fingerprint, winner, bot_ticks, digest, teams = _ROW.validate_python(next(self._rows, ()))
        except ValidationError:
            raise self._damaged() from None
        if number != self._number:
            raise self._damaged()
        if fingerprint != _fingerprint(spec):
            raise InputError(
                f"Match {number} is not the one that the search now asks for. Resume with the versions of "
                f"Fieldcraft, NumPy and cmaes that began this tuning, or {_START_ANEW}.",
                file=self._stored.path,
            )
        if [len(team.fired) for team in teams] != [len(bot.lines) for bot in spec.bots]:
            raise self._damaged()
        result = MatchResult(
            winner=winner,
            ending="",
            ticks=0,
            game_seconds=0.0,
            teams=tuple({"kills": team.kills, "deaths": team.deaths} for team in teams),
            fired=tuple(team.fired for team in teams),
            bot_ticks=bot_ticks,
            sim_seconds=0.0,
            digest=digest,
        )
        self._number += 1
        return MatchOutcome(result)

    def _damaged(self) -> InputError:
        cause = f"Match {self._number} is damaged. Restore the file, or {_START_ANEW}."
        return InputError(cause, file=self._stored.path)


def progress_folder(out: Path) -> Path:
    """Where the tuning that writes the bot file `out` stores its matches."""
    return out.parent / f"{out.name}.progress"


@contextmanager
def open_tuning(
    folder: Path, plan: TuningPlan, game: Game, levels: Sequence[Level]
) -> Iterator[StoredTuning]:
    """Continue the tuning in `folder`, or start it. No other process can write it meanwhile."""
    path = folder / _DATABASE_FILE
    if is_file(folder):
        raise InputError("This file is where the tuning's folder goes. Give --out another name.", file=folder)
    with locked_folder(folder, _DATABASE_FILE):
        if not (path.exists() and _can_resume(path, plan, game, levels)):
            StoredTuning.create(path, plan, levels)
        with StoredTuning(path) as stored:
            yield stored


def _can_resume(path: Path, plan: TuningPlan, game: Game, levels: Sequence[Level]) -> bool:
    """Whether there is a tuning to continue. A tuning with no matches is simply replaced."""
    with StoredTuning(path) as stored:
        if stored.count() == 0:
            return False
        if changes := summarise_changes(_changes(stored, plan, game, levels)):
            cure = f"Repeat the first command, or {_START_ANEW}."
            raise InputError(f"The tuning here is a different one: {changes}. {cure}", file=path.parent)
    return True


def _changes(stored: StoredTuning, new: TuningPlan, game: Game, levels: Sequence[Level]) -> Iterator[str]:
    old = stored.plan
    yield from changed_fields(old, new, _FIELDS)
    if old.game != new.game:
        return
    if old.python_game and not old.python_game.is_same(new.python_game):
        yield f"the game {old.python_game.name} has changed"
        return
    if (old.external_game and old.external_game.sha256) != (new.external_game and new.external_game.sha256):
        yield "the game has changed"
        return

    names = [entrant.name for entrant in old.entrants]
    if names == [entrant.name for entrant in new.entrants]:
        yield from changed_bots(old.entrants, new.entrants)
    else:
        yield f"it tuned {names[0]} against {', '.join(names[1:])}"
    if (old.tuning_maps, old.test_maps) == (new.tuning_maps, new.test_maps):
        yield from changed_levels(stored, levels)
        yield from changed_map_files(old.map_files, new.map_files)
    else:
        yield f"it searched on {_name_maps(old.tuning_maps)} and tested on {_name_maps(old.test_maps)}"
    yield from changed_settings(old.case, new.case, game)


def _name_maps(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{len(names)} maps"


def _fingerprint(spec: MatchSpec) -> int:
    """A hash of the seed and the bots' text. The seed stands for the map too: both follow from the trial."""
    return derive_key(spec.seed, *(bot.source for bot in spec.bots))
