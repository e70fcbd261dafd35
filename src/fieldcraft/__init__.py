"""Fieldcraft: analyse game levels, write bots, and find out which bot is better.

The names in `__all__` are the public API; everything else is internal. They load on first use, so that
`import fieldcraft` and `fieldcraft --help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "Agent": "brains.agents.agent",
    "Bot": "brains.bot",
    "BotError": "brains.problems",
    "BrainCost": "games.protocol",
    "Chokepoint": "terrain.regions",
    "Comparison": "lab.comparison",
    "CostRegion": "maps.level",
    "Crowd": "brains.agents.crowd",
    "CrowdOrders": "brains.agents.crowd",
    "DeadEnd": "terrain.branches",
    "Decision": "lab.tracing",
    "Event": "games.protocol",
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "Junction": "terrain.branches",
    "Level": "maps.level",
    "Marker": "maps.level",
    "MatchResult": "games.protocol",
    "Navigator": "terrain.paths.navigator",
    "Order": "brains.agents.orders",
    "Orders": "brains.agents.orders",
    "Path": "terrain.paths.path",
    "Reason": "brains.explaining",
    "Region": "terrain.regions",
    "Senses": "brains.pilots",
    "Spot": "terrain.spots",
    "Terrain": "terrain.analysis",
    "Tick": "games.protocol",
    "Vocabulary": "brains.vocabulary",
    "analyze": "terrain.analysis",
    "compare": "lab.comparison",
    "compile_bot": "api",
    "explain": "lab.tracing",
    "generate_map": "maps.generator",
    "load_bot": "api",
    "load_map": "maps.formats",
    "play": "lab.matches",
    "save_map": "maps.formats",
    "simulate": "lab.simulation",
    "warm_up": "api",
}

__all__ = [
    "Agent",
    "Bot",
    "BotError",
    "BrainCost",
    "Chokepoint",
    "Comparison",
    "CostRegion",
    "Crowd",
    "CrowdOrders",
    "DeadEnd",
    "Decision",
    "Event",
    "InputError",
    "InputWarning",
    "Junction",
    "Level",
    "Marker",
    "MatchResult",
    "Navigator",
    "Order",
    "Orders",
    "Path",
    "Reason",
    "Region",
    "Senses",
    "Spot",
    "Terrain",
    "Tick",
    "Vocabulary",
    "analyze",
    "compare",
    "compile_bot",
    "explain",
    "generate_map",
    "load_bot",
    "load_map",
    "play",
    "save_map",
    "simulate",
    "warm_up",
]

if TYPE_CHECKING:
    from fieldcraft.api import compile_bot, load_bot, warm_up
    from fieldcraft.brains.agents.agent import Agent
    from fieldcraft.brains.agents.crowd import Crowd, CrowdOrders
    from fieldcraft.brains.agents.orders import Order, Orders
    from fieldcraft.brains.bot import Bot
    from fieldcraft.brains.explaining import Reason
    from fieldcraft.brains.pilots import Senses
    from fieldcraft.brains.problems import BotError
    from fieldcraft.brains.vocabulary import Vocabulary
    from fieldcraft.core.errors import InputError, InputWarning
    from fieldcraft.games.protocol import BrainCost, Event, MatchResult, Tick
    from fieldcraft.lab.comparison import Comparison, compare
    from fieldcraft.lab.matches import play
    from fieldcraft.lab.simulation import simulate
    from fieldcraft.lab.tracing import Decision, explain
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
