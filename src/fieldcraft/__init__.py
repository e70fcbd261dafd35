"""Fieldcraft: analyse game levels, write bots, and find out which bot is better.

The names in `__all__` are the public API; everything else is internal. They load on first use, so that
`import fieldcraft` and `fieldcraft --help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "Bot": "brains.bot",
    "BotError": "brains.problems",
    "Chokepoint": "terrain.regions",
    "Comparison": "lab.comparison",
    "CostRegion": "maps.level",
    "DeadEnd": "terrain.branches",
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "Junction": "terrain.branches",
    "Level": "maps.level",
    "Marker": "maps.level",
    "MatchResult": "games.protocol",
    "Navigator": "terrain.paths.navigator",
    "Path": "terrain.paths.path",
    "Region": "terrain.regions",
    "Spot": "terrain.spots",
    "Terrain": "terrain.analysis",
    "analyze": "terrain.analysis",
    "compare": "lab.comparison",
    "generate_map": "maps.generator",
    "load_bot": "games.registry",
    "load_map": "maps.formats",
    "play": "lab.matches",
    "save_map": "maps.formats",
}

__all__ = [
    "Bot",
    "BotError",
    "Chokepoint",
    "Comparison",
    "CostRegion",
    "DeadEnd",
    "InputError",
    "InputWarning",
    "Junction",
    "Level",
    "Marker",
    "MatchResult",
    "Navigator",
    "Path",
    "Region",
    "Spot",
    "Terrain",
    "analyze",
    "compare",
    "generate_map",
    "load_bot",
    "load_map",
    "play",
    "save_map",
]

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.brains.problems import BotError
    from fieldcraft.core.errors import InputError, InputWarning
    from fieldcraft.games.protocol import MatchResult
    from fieldcraft.games.registry import load_bot
    from fieldcraft.lab.comparison import Comparison, compare
    from fieldcraft.lab.matches import play
    from fieldcraft.maps.formats import load_map, save_map
    from fieldcraft.maps.generator import generate_map
    from fieldcraft.maps.level import CostRegion, Level, Marker
    from fieldcraft.terrain.analysis import Terrain, analyze
    from fieldcraft.terrain.branches import DeadEnd, Junction
    from fieldcraft.terrain.paths.navigator import Navigator
    from fieldcraft.terrain.paths.path import Path
    from fieldcraft.terrain.regions import Chokepoint, Region
    from fieldcraft.terrain.spots import Spot
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fieldcraft' has no attribute {name!r}")
        return getattr(import_module(f"fieldcraft.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
