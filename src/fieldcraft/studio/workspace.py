"""The studio's games, bots and maps: what the page may choose, and turning its choices into a match."""

import re
from pathlib import Path
from typing import Any

from fieldcraft.brains.debug.highlighting import scope_patterns
from fieldcraft.brains.editing.words import given_words
from fieldcraft.core.errors import InputError
from fieldcraft.core.settings import FILE_SETTINGS, Settings, parse_assignments
from fieldcraft.games.kit.recording import HasViewer
from fieldcraft.games.listing import catalogue
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import GAMES, custom_class_of, find_game
from fieldcraft.lab.match import Matchup, check_team_count
from fieldcraft.maps.generator import MAP_KINDS
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import BUNDLED_MAPS
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.studio.bots import BotStore, describe_word, starters_of
from fieldcraft.studio.folder import Folder
from fieldcraft.studio.maps.store import MapStore
from fieldcraft.studio.messages import GameOptions, MatchSetup

_EXAMPLES = 3  # seeds that are offered for each kind of generated map
_SETTING_KEYS = ("name", "default", "unit", "limits", "about")


class Workspace:
    """One folder, with the bundled games or else the one game that the user named on the command line."""

    def __init__(self, path: Path, game: Game | None = None) -> None:
        self.folder = Folder(path)
        self.games = GAMES if game is None else {game.vocabulary.game: game}
        self.bots = BotStore(self.folder, self.games)
        self.maps = MapStore(self.folder, self.games.values())

    def game(self, name: str) -> Game:
        """The game that a request names. The name is only looked up, so it can never run a file."""
        if self.games is GAMES:
            return find_game(name)
        if name not in self.games:
            raise InputError(f"This studio was started for the game '{next(iter(self.games))}' alone.")
        return self.games[name]

    def matchup(self, setup: MatchSetup) -> Matchup:
        game = self.game(setup.game)
        check_team_count(game, len(setup.bots))
        bots = {name: self.bots.entrant(name, game, setup.drafts) for name in dict.fromkeys(setup.bots)}
        return Matchup(game, tuple(bots[name] for name in setup.bots), self.settings(setup))

    def level(self, options: GameOptions) -> Level | None:
        """The chosen map with its edits, or None in a game that takes no map."""
        if (default := self.maps.default_name(self.game(options.game))) is None:
            return None
        return self.maps.level(options.map) if options.map else self.maps.original(default).level

    def settings(self, options: GameOptions) -> Settings:
        """The chosen settings. A text setting may be only one word, so that it cannot name a file."""
        values = parse_assignments(f"{name}={text}" for name, text in options.settings.items())
        for name, value in values.items():
            if name in FILE_SETTINGS or (isinstance(value, str) and not re.fullmatch(r"[\w-]*", value)):
                cure = "The studio takes no file for a setting, and runs no Python."
                raise InputError(f"The setting {name} cannot be {value!r}. {cure}")
        return self.game(options.game).settings.parse(values)

    def catalogue(self) -> dict[str, Any]:
        """The games and maps that the page offers, as the type Catalogue in web/types.js."""
        games = list(map(self._describe, self.games.values()))
        generated = [f"{kind}:{seed + 1}" for kind in MAP_KINDS for seed in range(_EXAMPLES)]
        return {
            "games": games,
            "bundledMaps": [*BUNDLED_MAPS],
            "generatedMaps": generated,
        }

    def _describe(self, game: Game) -> dict[str, Any]:
        bots = self.bots.names_for(game)
        is_custom = custom_class_of(game) is not None
        if is_custom:
            baseline = bots[0]
            example = bots[1] if len(bots) > 2 else baseline  # the last is the idle bot
        else:
            baseline = game.baseline
            example = _example_bot(game)
        default_map = self.maps.default_name(game)
        settings = [dict(zip(_SETTING_KEYS, row, strict=True)) for row in game.settings.describe()]
        return {
            "name": game.vocabulary.game,
            "summary": game.summary,
            "isCustom": is_custom,
            "unavailableTabs": _unavailable_tabs(game),
            "teams": [game.team_counts[0], game.team_counts[-1]],
            "baseline": baseline,
            "example": example,
            "bots": [name for name in bots if name in game.bundled_bots or not name.endswith(".bot")],
            "starters": [*starters_of(game)],
            "defaultMap": default_map,
            "maps": [default_map] if default_map and default_map.endswith(":map") else [],
            "settings": sorted(settings, key=lambda row: row["name"] in NetworkSettings.model_fields),
            "words": list(map(describe_word, given_words(game.vocabulary))),
            "colouring": scope_patterns(game.vocabulary),
        }


def _unavailable_tabs(game: Game) -> dict[str, str]:
    reasons = {} if game.default_map else {"map": "This game takes no map."}
    return (
        reasons if isinstance(game, HasViewer) else reasons | {"play": "A person cannot play in this game."}
    )


def _example_bot(game: Game) -> str:
    """The bot of a bundled game to show first: the first that reads the terrain, or else the last."""
    rivals = [row for row in catalogue(game.vocabulary.game, None)["bots"] if row["name"] != game.baseline]
    return str(next((row for row in rivals if row["aware"]), rivals[-1])["name"])
