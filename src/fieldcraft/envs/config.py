"""What all the episodes of an environment share: the interface, the opponent and the prepared maps."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings
from fieldcraft.envs.interface import Interface, spaces_of
from fieldcraft.games.protocol import Arena, Game, Match
from fieldcraft.games.registry import BotLike, as_bot
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import as_level

Maps = Iterable[Level | FileName] | Level | FileName


class EnvConfig:
    """The arguments of an environment, checked, with its maps prepared."""

    def __init__(
        self,
        interface: Interface,
        opponent: BotLike | None,
        maps: Maps,
        settings: Mapping[str, object] | None,
        shaping: object,
    ) -> None:
        if not (isinstance(shaping, Real) and math.isfinite(shaping)):
            raise InputError(f"shaping must be a number, not {shaping!r}.")
        self.interface, self.spaces, self.shaping = interface, spaces_of(interface), float(shaping)
        game, name = self.spaces.game, interface.game
        self.opponent = None if opponent is None else as_bot(opponent, game)
        if self.opponent and self.opponent.game != name:
            raise InputError(f"{self.opponent.name} is a bot for '{self.opponent.game}', not for '{name}'.")
        parsed = game.settings.parse(settings or {})
        self.team_size: int = dict(parsed)["team_size"]
        colours = ("red",) if self.opponent else ("red", "blue")
        self.agents = tuple(f"{colour}_{index}" for colour in colours for index in range(self.team_size))
        sources = [maps] if isinstance(maps, Level | str | os.PathLike) else list(maps or ())
        self._arguments = interface, opponent, sources, dict(parsed), shaping
        self._arenas = _arenas(game, sources, parsed)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return EnvConfig, self._arguments

    def start(self, learner: Bot, seed: int) -> tuple[Match, int]:
        """The match, and red's team in it. Successive seeds alternate the sides, then change the map."""
        place, side = divmod(seed, 2)
        bots = [learner, self.opponent or learner]
        return self._arenas[place % len(self._arenas)].start(bots[::-1] if side else bots, seed), side


def _arenas(game: Game, sources: Sequence[Level | FileName], settings: Settings) -> list[Arena]:
    if game.default_map is None:
        if sources:
            raise InputError(f"The game '{game.vocabulary.game}' takes no maps.")
        return [game.prepare(None, settings)]
    arenas = []
    for level in map(as_level, sources or [game.default_map]):
        with errors_in_file(level.name):
            arenas.append(game.prepare(level, settings))
    return arenas
