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
    "Findings": "lab.analysis.findings",
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "Junction": "terrain.branches",
    "Level": "maps.level",
    "Marker": "maps.level",
    "MatchResult": "games.protocol",
    "Navigator": "terrain.paths.navigator",
    "Order": "brains.agents.orders",
    "Orders": "brains.agents.orders",
    "OverlayComparison": "lab.overlays.comparison",
    "OverlayRun": "lab.overlays.running",
    "Path": "terrain.paths.path",
    "Peer": "net.overlays.peer",
    "PlayerState": "net.overlays.peer",
    "Reason": "brains.explaining",
    "Region": "terrain.regions",
    "Replay": "replay.file",
    "Senses": "brains.pilots",
    "Setup": "games.outside.terms",
    "Snapshot": "games.outside.terms",
    "Spot": "terrain.spots",
    "Standings": "lab.analysis.findings",
    "Terrain": "terrain.analysis",
    "Tick": "games.protocol",
    "Tuning": "lab.tuning.outcome",
    "Vocabulary": "brains.vocabulary",
    "analyze": "terrain.analysis",
    "compare": "lab.comparison",
    "compare_overlays": "lab.overlays.comparison",
    "compile_bot": "api",
    "explain": "lab.tracing",
    "generate_map": "maps.generator",
    "load_bot": "api",
    "load_map": "maps.formats",
    "play": "lab.matches",
    "record": "lab.replays",
    "record_stored": "lab.replays",
    "report": "lab.reporting.reports",
    "run_study": "lab.competitions",
    "save_map": "maps.formats",
    "simulate": "lab.simulation",
    "tournament": "lab.competitions",
    "tune": "lab.tuning.tuner",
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
    "Findings",
    "InputError",
    "InputWarning",
    "Junction",
    "Level",
    "Marker",
    "MatchResult",
    "Navigator",
    "Order",
    "Orders",
    "OverlayComparison",
    "OverlayRun",
    "Path",
    "Peer",
    "PlayerState",
    "Reason",
    "Region",
    "Replay",
    "Senses",
    "Setup",
    "Snapshot",
    "Spot",
    "Standings",
    "Terrain",
    "Tick",
    "Tuning",
    "Vocabulary",
    "analyze",
    "compare",
    "compare_overlays",
    "compile_bot",
    "explain",
    "generate_map",
    "load_bot",
    "load_map",
    "play",
    "record",
    "record_stored",
    "report",
    "run_study",
    "save_map",
    "simulate",
    "tournament",
    "tune",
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
    from fieldcraft.games.outside.terms import Setup, Snapshot
    from fieldcraft.games.protocol import BrainCost, Event, MatchResult, Tick
    from fieldcraft.lab.analysis.findings import Findings, Standings
    from fieldcraft.lab.comparison import Comparison, compare
    from fieldcraft.lab.competitions import run_study, tournament
    from fieldcraft.lab.matches import play
    from fieldcraft.lab.overlays.comparison import OverlayComparison, compare_overlays
    from fieldcraft.lab.overlays.running import OverlayRun
    from fieldcraft.lab.replays import record, record_stored
    from fieldcraft.lab.reporting.reports import report
    from fieldcraft.lab.simulation import simulate
    from fieldcraft.lab.tracing import Decision, explain
    from fieldcraft.lab.tuning.outcome import Tuning
    from fieldcraft.lab.tuning.tuner import tune
    from fieldcraft.maps.formats import load_map, save_map
    from fieldcraft.maps.generator import generate_map
    from fieldcraft.maps.level import CostRegion, Level, Marker
    from fieldcraft.net.overlays.peer import Peer, PlayerState
    from fieldcraft.replay.file import Replay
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
