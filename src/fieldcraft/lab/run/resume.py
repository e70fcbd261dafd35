"""Starting or resuming stored work, and refusing to resume it with anything other than it was started with.

Runs and tunings store every match, in a `MatchDatabase`. The awareness experiment stores the result of each
of its stages, in a `CheckpointFolder`. Paths are never compared, so work may move to another machine.
"""

import json
import sqlite3
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import tee
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import read_bytes, write_atomically
from fieldcraft.core.settings import FILE_SETTINGS
from fieldcraft.games.protocol import Game
from fieldcraft.lab.match import MatchSpec
from fieldcraft.lab.plan.builder import LoadedPlan
from fieldcraft.lab.plan.model import Case, Entrant, FileRef
from fieldcraft.lab.run.executor import Executor
from fieldcraft.lab.store.database import BUSY_MESSAGE, MatchDatabase
from fieldcraft.lab.store.run_folder import (
    CSV_FILE,
    DATABASE_FILE,
    REPORT_FILE,
    StoredRun,
    describe_rule_change,
)
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level

_LOCK_FILE = ".writing"
_DESIGN_FILE = "design.json"
_CHECKPOINT_FORMAT = 1
_MAX_CHANGES_NAMED = 4
MATCHES_SAMPLED = 8  # of those stored, which an external game plays again when work is resumed

_RUN_FIELDS = {  # what messages call the fields of a plan
    "kind": "the kind of run",
    "game": "the game",
    "pairs": "--pairs",
    "seed": "--seed",
    "stop_early": "--stop-early",
    "margin": "--margin",
    "forfeit": "--forfeit",
    "hide_source": "--hide-source",
}

_Entry = TypeVar("_Entry")


@contextmanager
def open_run(folder: Path, loaded: LoadedPlan, *, resume: bool) -> Iterator[StoredRun]:
    """Start a run in `folder`, or with `resume` continue the run there. No other process can write it."""
    with locked_folder(folder, DATABASE_FILE, CSV_FILE, REPORT_FILE):
        if not _can_resume(folder, loaded, resume):
            StoredRun.create(folder / DATABASE_FILE, loaded.plan, loaded.listed)
        with StoredRun(folder) as run:
            yield run


@contextmanager
def locked_folder(folder: Path, *files: str) -> Iterator[None]:
    """Make and lock `folder`, and remove the half-written copies of `files` that a killed writer left.

    The lock is SQLite's own, on an empty file: it works on every system, and ends with its process.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / _LOCK_FILE, timeout=0)
    except FileExistsError:
        raise InputError("This is a file. --out names a folder for the run.", file=folder) from None
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot write there: {getattr(error, 'strerror', error)}.", file=folder) from None
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = BUSY_MESSAGE if is_busy else f"Cannot write there: {error}."
            raise InputError(cause, file=folder) from None
        try:
            for name in files:
                for part in folder.glob(f".{name}.*.part"):
                    part.unlink()
            yield
        finally:
            lock.close()
            with suppress(OSError):
                (folder / _LOCK_FILE).unlink()


def check_same_digests(
    executor: Executor, matches: Iterable[tuple[MatchSpec, str]], rule_change: str, stored: MatchDatabase
) -> None:
    """Play stored matches again after a change of rules, and refuse to go on if any has another digest."""
    to_play, to_check = tee(matches)
    with closing(executor.play(spec for spec, _ in to_play)) as outcomes:
        for (_, digest), outcome in zip(to_check, outcomes, strict=True):
            if outcome.result.digest != digest:
                cause = f"Cannot resume this {stored.NOUN}: its matches no longer come out as stored."
                raise InputError(f"{cause} {rule_change} Give --out another name.", file=stored.path)


def warn_of_other_digests(executor: Executor, matches: Sequence[tuple[MatchSpec, str]]) -> None:
    """Play a few stored matches of an external game again, since no hash covers all of its code."""
    with closing(executor.play(spec for spec, _ in matches)) as outcomes:
        digests = [outcome.result.digest for outcome in outcomes]
    if digests != [digest for _, digest in matches]:
        cause = "Stored matches come out differently now: the game is not deterministic, or it has changed."
        cure = "If it has changed, give --out another name, or the result will mix two games."
        warnings.warn(f"{cause} {cure}", InputWarning, stacklevel=2)


def summarise_changes(changes: Iterable[str]) -> str:
    """The first few distinct changes, for an error message. Empty if there are none."""
    return "; ".join(list(dict.fromkeys(changes))[:_MAX_CHANGES_NAMED])


def changed_fields(old: BaseModel, new: BaseModel, labels: Mapping[str, str]) -> Iterator[str]:
    """Describe each field that differs, of those that have `labels`."""
    for field, label in labels.items():
        was, now = ("left out" if (value := getattr(plan, field)) is None else value for plan in (old, new))
        if was != now:
            yield f"{label} was {was}, not {now}"


def changed_bots(old: Sequence[Entrant], new: Sequence[Entrant]) -> Iterator[str]:
    """Describe each bot whose source differs from that of the stored bot in the same position."""

    def source(entrant: Entrant) -> object:
        if recipe := entrant.recipe:
            return recipe.text, [text for _, text in recipe.used], recipe.overrides
        if entrant.passed_file:
            return entrant.passed_file.sha256
        return entrant.python and (entrant.python.name, entrant.python.sha256)

    for before, now in zip(old, new, strict=True):
        if source(before) != source(now):
            yield f"the bot {now.name} has changed"


def changed_levels(stored: MatchDatabase, levels: Iterable[Level]) -> Iterator[str]:
    """Describe each level that differs from the stored map with the same number."""
    for number, level in enumerate(levels):
        before = stored.level(number)  # packed anew, since another zlib may compress it differently
        if before is None or pack_level(before) != pack_level(level):
            yield f"the map {level.name} has changed"


def changed_map_files(old: Mapping[int, FileRef], new: Mapping[int, FileRef]) -> Iterator[str]:
    """Describe each file of an external game's maps that differs from the stored one with the same number."""
    for number, file in {**old, **new}.items():
        if number not in old or number not in new or old[number].sha256 != file.sha256:
            yield f"the map {Path(file.file).stem} has changed"


def changed_settings(old: Case, new: Case, game: Game) -> Iterator[str]:
    """Describe each setting that differs. A setting that the game has gained since counts as its default."""
    stored = game.settings.parse(old.settings).model_dump(mode="json")
    for name in stored | new.settings:  # an external game may take settings that have no default
        value, now = stored.get(name, "left out"), new.settings.get(name, "left out")
        if name == "overlay" and old.python_overlay and new.python_overlay:
            if not old.python_overlay.is_same(new.python_overlay):
                yield f"the overlay {new.python_overlay} has changed"
        elif value != now and name in FILE_SETTINGS:
            yield f"the file of the setting {name} has changed"
        elif value != now:
            yield f"the setting {name} was {value}, not {now}"


def _can_resume(folder: Path, loaded: LoadedPlan, resume: bool) -> bool:
    """Whether the folder has a run to continue. A run with no matches is simply replaced."""
    if not (folder / DATABASE_FILE).exists():
        for file in (folder / CSV_FILE, folder / REPORT_FILE):
            if file.exists():
                raise InputError("A run would overwrite this file. Give --out another folder.", file=file)
        return False
    with StoredRun(folder) as stored:
        if stored.count() == 0:
            return False
        if not resume:
            cure = "Give --resume to go on with it, or give --out another folder."
            raise InputError(f"This folder holds a run already. {cure}", file=folder)
        if changes := summarise_changes(_changes_to_run(stored, loaded)):
            cure = "Repeat the first command, or give --out another folder."
            raise InputError(f"The run here is a different one: {changes}. {cure}", file=folder)
    return True


def _changes_to_run(stored: StoredRun, loaded: LoadedPlan) -> Iterator[str]:
    old, new = stored.plan, loaded.plan
    game = stored.game_to_play("resume this run", loaded.game)
    yield from changed_fields(old, new, _RUN_FIELDS)
    if old.game != new.game:
        return

    if old.names == new.names:
        yield from changed_bots(old.entrants, new.entrants)
    else:
        odd = sorted(set(old.names) ^ set(new.names))
        yield f"only one of the two has the bot {odd[0]}" if odd else "the bots came in another order"

    if (old.maps, old.generated) == (new.maps, new.generated):
        yield from changed_levels(stored, loaded.listed)
        yield from changed_map_files(old.map_files, new.map_files)
    elif old.generated:
        yield f"the maps were {len(old.maps)} generated ones, starting with {old.maps[0]}"
    else:
        yield f"the maps were {', '.join(old.maps) or 'left out'}"

    if len(old.cases) != len(new.cases):
        yield f"it had {len(old.cases)} cases, not {len(new.cases)}"
        return
    for before, now in zip(old.cases, new.cases, strict=True):
        yield from changed_settings(before, now, game)
        if before.params != now.params:
            yield "the PARAMs have changed"
        if before.lineups != now.lineups and old.names == new.names:
            yield "the line-ups have changed"


class CheckpointFolder:
    """A folder of JSON results that follow from `design` alone. If `folder` is None, nothing is kept."""

    def __init__(
        self, folder: Path | None, design: Mapping[str, object], game: Game, *, resume: bool
    ) -> None:
        self._folder = folder
        self._rule_change = ""
        if folder is None:
            if resume:
                raise InputError("There is nothing to resume without a folder. Name it with --out.")
            return
        try:
            is_used = folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
        except OSError as error:
            raise InputError(f"Cannot use it as a folder: {error.strerror}.", file=folder) from None
        if is_used and not (folder / _DESIGN_FILE).is_file():
            raise InputError("This folder holds something else. Choose another.", file=folder)
        if is_used and not resume:
            raise InputError("This folder holds an experiment. Add --resume, or choose another.", file=folder)
        wanted = {"format": _CHECKPOINT_FORMAT, **design}
        started = wanted | {"rules_version": game.rules_version}
        found = self.load_or_compute(_DESIGN_FILE, dict[str, Any], lambda: started)
        self._rule_change = describe_rule_change(found.get("rules_version", 0), game)
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            were = ", ".join(f"{name} = {json.dumps(found.get(name))}" for name in changed)
            cause = f"This experiment was begun with {were}."
            raise InputError(f"{cause} Use that, or another folder.", file=folder)

    def load_or_compute(self, name: str, kind: type[_Entry], compute: Callable[[], _Entry]) -> _Entry:
        """The result in the file `name`, which is computed and saved if that file does not exist yet."""
        adapter = TypeAdapter(kind)
        if self._folder is None or not (path := self._folder / name).exists():
            if self._rule_change:  # no digests are stored, so the old matches cannot be checked
                cause = f"Cannot go on with this experiment. {self._rule_change}"
                raise InputError(f"{cause} Start it in another folder.", file=self._folder)
            entry = compute()
            self.write(name, adapter.dump_json(entry).decode())
            return entry
        try:
            return adapter.validate_json(read_bytes(path))
        except ValidationError:
            raise InputError("This file is damaged. Delete it, and resume again.", file=path) from None

    def write(self, name: str, text: str) -> None:
        """Write the file `name` in the folder, whole or not at all."""
        if self._folder is None:
            return
        path = self._folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make this folder: {error.strerror}.", file=path.parent) from None
        write_atomically(path, text.encode())
