"""A user's class, checked and filled out into a Game."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import isgeneratorfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.scripts import failure, file_of
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import is_file
from fieldcraft.core.settings import Settings, setting
from fieldcraft.games.bundled import BundledGame
from fieldcraft.games.outside.terms import OwnRules
from fieldcraft.maps.level import Level

if TYPE_CHECKING:
    from fieldcraft.games.outside.match import OutsideMatch


class OwnedVocabulary(Vocabulary):
    """By this a bot leads to its game, which no registry knows."""

    def __init__(self, vocabulary: Vocabulary, owner: "OutsideGame") -> None:
        vars(self).update(vars(vocabulary))
        self.owner = owner


class OutsideGame(BundledGame):
    rules_version = 1  # a run knows the rules by the hash of their file

    def __init__(self, source: object) -> None:
        """`source` is a class that takes no arguments, or an instance."""
        self.origin = source if isinstance(source, type) else type(source)
        self.file = file_of(self.origin)
        if not callable(getattr(source, "play", None)):
            raise self._refusal("needs a method play(self, setup), which yields a Snapshot after each tick")
        try:
            self.rules: OwnRules = source() if isinstance(source, type) else source  # type: ignore[assignment]
        except (Exception, SystemExit) as error:
            raise failure(error, self.file, f"Making the game {self.origin.__name__} raised") from error
        if not isgeneratorfunction(self.rules.play):
            raise self._refusal("must yield a Snapshot after each tick, but its method play has no yield")

        words = self._part("vocabulary", None, Vocabulary, "a fieldcraft.Vocabulary")
        self.vocabulary = OwnedVocabulary(words, self)
        self.summary = (self.origin.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        self.folder = Path(self.file or "").parent
        self.settings = self._settings(self._part("settings", {}, Mapping, "a dict of defaults"))
        self.default_map = self._part("default_map", None, str | Path | None, "the name or path of a map")
        if self.default_map and is_file(neighbour := self.folder / self.default_map):
            self.default_map = str(neighbour)
        self.team_counts = self._part("team_counts", range(2, 3), range, "a range, such as range(2, 5)")
        self.ticks_per_second = self._part("ticks_per_second", 10, int | float, "a number")
        if not (self.team_counts and min(self.team_counts) >= 2):
            raise self._refusal("needs team_counts of 2 or more")
        if not 0 < self.ticks_per_second <= 1000:
            raise self._refusal("needs ticks_per_second over 0, and at most 1,000")

    @property
    def baseline(self) -> str:
        if not self.bundled_bots:
            raise self._refusal("has no bot to beat. Name one, or put one in a folder `bots` beside its file")
        return next(iter(self.bundled_bots))

    @property
    def starters(self) -> Mapping[str, Path]:
        """Unless it has some, a new bot starts as a copy of the one to beat."""
        return super().starters or {"rules": self.bundled_bots[self.baseline]}

    def prepare(self, level: Level | None, settings: Settings) -> "OutsideArena":
        return OutsideArena(self, level, dict(settings))

    def _part(self, name: str, default: object, kind: Any, description: str) -> Any:
        if not isinstance(value := getattr(self.rules, name, default), kind):
            raise self._refusal(f"needs the attribute `{name}` to be {description}")
        return value

    def _settings(self, defaults: Mapping[str, object]) -> type[Settings]:
        size, duration = defaults.get("team_size", 5), defaults.get("duration", 60)
        fields: dict[str, Any] = {
            "team_size": (int, setting(size, "Bots in each team", "bots", ge=1, le=50_000)),
            "duration": (float, setting(duration, "The time limit", "s", ge=0.001, le=86400)),
        }
        for name, default in defaults.items():
            if not re.fullmatch(r"[a-zA-Z]\w*", str(name)) or hasattr(Settings, name):
                raise self._refusal(f"cannot have a setting called {name!r}")
            if type(default) not in (bool, int, float, str):
                raise self._refusal(f"needs a number, a bool or a text as the default of its setting {name}")
            fields.setdefault(name, (type(default), setting(default, "")))
        model: type[Settings] = create_model(f"{self.origin.__name__}Settings", __base__=Settings, **fields)
        with blaming(self.file or self.origin.__name__):
            model.parse(defaults)
        return model

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"The game {self.origin.__name__} {fault}.", file=self.file)


@dataclass(frozen=True, eq=False)
class OutsideArena:
    game: OutsideGame
    level: Level | None
    settings: Mapping[str, Any]

    def start(self, bots: Sequence[Bot], seed: int) -> "OutsideMatch":
        from fieldcraft.games.outside.match import OutsideMatch  # checking a bot needs no Numba

        return OutsideMatch(self, bots, seed)
