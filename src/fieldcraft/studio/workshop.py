"""From what a page has chosen to the bots, level and settings of a match."""

import re
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.settings import Settings, parse_assignments
from fieldcraft.games.registry import find_game
from fieldcraft.lab.matches import Contest, check_teams
from fieldcraft.maps.level import Level
from fieldcraft.studio.bots import Bots
from fieldcraft.studio.folder import Folder
from fieldcraft.studio.maps import Maps
from fieldcraft.studio.messages import Setup, Venue


class Workshop:
    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        self.bots, self.maps = Bots(self.folder), Maps(self.folder)

    def contest(self, setup: Setup) -> Contest:
        game = find_game(setup.game)
        check_teams(game, len(setup.bots))
        bots = {name: self.bots.compile(name, game, setup.drafts) for name in dict.fromkeys(setup.bots)}
        return Contest(game, tuple(bots[name] for name in setup.bots), settings_of(setup))

    def level(self, venue: Venue) -> Level | None:
        """None in a game that takes no map."""
        if (default := find_game(venue.game).default_map) is None:
            return None
        return self.maps.level(venue.map) if venue.map else self.maps.original(default).level


def settings_of(venue: Venue) -> Settings:
    """A setting that is text may be only a word, so that none can name a file, least of all a Python one."""
    values = parse_assignments(f"{name}={text}" for name, text in venue.settings.items())
    for name, value in values.items():
        if isinstance(value, str) and not re.fullmatch(r"[\w-]*", value):
            cure = "The studio takes no file for a setting, and runs no Python."
            raise InputError(f"The setting {name} cannot be {value!r}. {cure}")
    return find_game(venue.game).settings.parse(values)
