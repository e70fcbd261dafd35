"""A user's class as a `Game`: its attributes checked, and defaults for those that it leaves out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import isgeneratorfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from fieldcraft.brains.bot import Bot, picklable_class
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import is_file
from fieldcraft.core.settings import Settings, setting
from fieldcraft.core.user_code import error_in_user_code, file_of
from fieldcraft.games.custom.snapshot import CustomRules
from fieldcraft.games.protocol import Game, GameFolder, Match

if TYPE_CHECKING:
    from fieldcraft.maps.level import Level
    from fieldcraft.terrain.analysis import Terrain
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap


class CustomVocabulary(Vocabulary):
    """A vocabulary that knows its game, so that a bot leads to its game although no registry lists it."""

    def __init__(self, vocabulary: Vocabulary, owner: Game) -> None:
        vars(self).update(vars(vocabulary))
        self.owner = owner


class CustomGame(GameFolder):
    rules_version = 1  # a stored run identifies a custom game's rules by the hash of its file
    prepares_in_parallel = False  # there is nothing to prepare

    def __init__(self, source: object) -> None:
        """`source` is a class that takes no arguments, or an instance."""
        self.origin = source if isinstance(source, type) else type(source)
        self.file = file_of(self.origin)
        self._is_from_class = isinstance(source, type)
        if not callable(getattr(source, "play", None)):
            raise self.refusal("needs a method play(self, setup), which yields a Snapshot after each tick")
        try:
            self.rules: CustomRules = source() if isinstance(source, type) else source  # type: ignore[assignment]
        except (Exception, SystemExit) as error:
            raise error_in_user_code(
                error, self.file, f"Making the game {self.origin.__name__} raised"
            ) from error
        if not isgeneratorfunction(self.rules.play):
            raise self.refusal("must yield a Snapshot after each tick, but its method play has no yield")

        words = self.attribute("vocabulary", None, Vocabulary, "a fieldcraft.Vocabulary")
        self.vocabulary = CustomVocabulary(words, self)
        self.summary = (self.origin.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        self.folder = Path(self.file or "").parent
        self.settings = self._settings(self.attribute("settings", {}, Mapping, "a dict of defaults"))
        self.default_map = self.attribute("default_map", None, str | Path | None, "the name or path of a map")
        if self.default_map and is_file(neighbour := self.folder / self.default_map):
            self.default_map = str(neighbour)
        self.team_counts = self.attribute("team_counts", range(2, 3), range, "a range, such as range(2, 5)")
        self.ticks_per_second = self.attribute("ticks_per_second", 10, int | float, "a number")
        if not (self.team_counts and min(self.team_counts) >= 2):
            raise self.refusal("needs team_counts of 2 or more")
        if not 0 < self.ticks_per_second <= 1000:
            raise self.refusal("needs ticks_per_second over 0, and at most 1,000")

    def __reduce__(self) -> tuple[type, tuple[object]]:
        """Its model of settings is made at run time, and cannot be pickled."""
        return CustomGame, (picklable_class(self.origin, "play") if self._is_from_class else self.rules,)

    @property
    def baseline(self) -> str:
        if not self.bundled_bots:
            raise self.refusal("has no bot to beat. Name one, or put one in a folder `bots` beside its file")
        return next(iter(self.bundled_bots))

    @property
    def starters(self) -> Mapping[str, Path]:
        """If the game has no folder of starters, a new bot starts as a copy of the baseline."""
        return super().starters or {"rules": self.bundled_bots[self.baseline]}

    def prepare(self, level: "Level | None", settings: Settings) -> "CustomArena":
        return CustomArena(self, level, dict(settings))

    def attribute(self, name: str, default: object, kind: Any, description: str) -> Any:
        """An attribute of the user's class, which must be a `kind`."""
        if not isinstance(value := getattr(self.rules, name, default), kind):
            raise self.refusal(f"needs the attribute `{name}` to be {description}")
        return value

    def _settings(self, defaults: Mapping[str, object]) -> type[Settings]:
        size, duration = defaults.get("team_size", 5), defaults.get("duration", 60)
        fields: dict[str, Any] = {
            "team_size": (int, setting(size, "Bots in each team", "bots", ge=1, le=50_000)),
            "duration": (float, setting(duration, "The time limit", "s", ge=0.001, le=86400)),
        }
        for name, default in defaults.items():
            if not re.fullmatch(r"[a-zA-Z]\w*", str(name)) or hasattr(Settings, name):
                raise self.refusal(f"cannot have a setting called {name!r}")
            if type(default) not in (bool, int, float, str):
                raise self.refusal(f"needs a number, a bool or a text as the default of its setting {name}")
            fields.setdefault(name, (type(default), setting(default, "")))
        model: type[Settings] = create_model(f"{self.origin.__name__}Settings", __base__=Settings, **fields)
        with errors_in_file(self.file or self.origin.__name__):
            model.parse(defaults)
        return model

    def refusal(self, fault: str, cure: str = "") -> InputError:
        """The error for a fault in the user's class."""
        return InputError(f"The game {self.origin.__name__} {fault}.{cure}", file=self.file)


@dataclass(frozen=True, eq=False)
class CustomArena:
    game: CustomGame
    level: "Level | None"
    settings: Mapping[str, Any]

    def start(self, bots: Sequence[Bot], seed: int) -> Match:
        from fieldcraft.games.custom.match import CustomMatch  # checking a bot needs no Numba

        rules, rate = self.game.rules, self.game.ticks_per_second
        return CustomMatch(rules, rate, self.level, self._new_tactical_map, self.settings, bots, seed)

    def _new_tactical_map(self) -> "TacticalMap":
        return self._terrain.tactical_map()

    @cached_property
    def _terrain(self) -> "Terrain":
        from fieldcraft.terrain.analysis import analyze  # only tactical bots and games need it

        if self.level is None:
            raise self.game.refusal(
                "has no map, so it has no tactical map for queries. Give it a `default_map`"
            )
        return analyze(self.level, radius=self.game.attribute("agent_radius", 0.0, int | float, "a number"))
