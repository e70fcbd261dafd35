"""One match of the space game, as Python sees it."""

from dataclasses import replace
from pathlib import PurePath

from fieldcraft.brains.debug.explain import Reason
from fieldcraft.core.tables import Bools, columns
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.events import EventLog, EventNames
from fieldcraft.games.kit.match import CompiledMatch
from fieldcraft.games.kit.recording import Recorder, RecordOptions
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.protocol import Columns, Event, MatchResult
from fieldcraft.games.space.beliefs import BeliefCamera
from fieldcraft.games.space.camera import SpaceCamera
from fieldcraft.games.space.eavesdropping import ChatCamera
from fieldcraft.games.space.engine import advance
from fieldcraft.games.space.lineup import Lineup
from fieldcraft.games.space.results import AUDIENCES, CAUSES, result_of
from fieldcraft.games.space.seat import SpaceSeat
from fieldcraft.games.space.settings import MOST_POINTS, SpaceSettings
from fieldcraft.games.space.state import World
from fieldcraft.net.network import Network

_EVENTS = EventNames(
    kinds=("spawn", "leave", "shot", "hit", "death", "capture", "chat"),
    causes=CAUSES,
    details={"chat": AUDIENCES, "capture": range(MOST_POINTS)},
    not_replayed=("spawn", "leave", "shot", "chat"),  # a replay has lives, bullets and a sheet of chat
)
_COPIED = ("team", "squad", "alive", "life", "x", "y", "z", "vx", "vy", "vz")
_AXES = ("accelerate", "slide", "steer_right", "steer_up")


class SpaceMatch(CompiledMatch[World]):
    def __init__(
        self,
        world: World,
        network: Network | None,
        lineup: Lineup,
        settings: SpaceSettings,
        seed: int,
        began: float,
    ) -> None:
        self._lineup, self._settings, self._network = lineup, settings, network
        progress, kinds = world.ledger.progress[0], columns(world.ships)["controller"]
        controllers = Controllers(lineup.bots, lineup.linked, world, kinds, progress, seed)
        events = EventLog(world.ledger.events, progress, _EVENTS)
        super().__init__(world, advance, progress, controllers, events, began)

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        me = self.world.ships[self.controllers.check(index)]
        if self.world.ledger.teams[me.team].is_out:
            return None
        return self.controllers.explain(index) if me.alive else ()

    def human_controller(self, index: int, *, y_up: bool) -> SpaceSeat:
        return self.controllers.assign(index, SpaceSeat(self.world, self.controllers.check(index)))

    def result(self) -> MatchResult:
        result = result_of(
            self.world, self._lineup, self._settings, self._cpu_seconds, self.controllers.seconds
        )
        return replace(result, network=self._network.metrics()) if self._network else result

    @property
    def min_ticks(self) -> int:
        return int(self.world.rules[0].time_limit) if self._settings.victory == "kills" else 1

    def recorders(self, options: RecordOptions) -> list[Recorder]:
        self._events.restart()
        world, lineup = self.world, self._lineup
        chat = ChatCamera(world, lineup, hide_source=options.hide_source)
        recorders: list[Recorder] = [SpaceCamera(world, self._settings), self._events, chat]
        if self._network and not options.is_live:
            overlay = PurePath(self._settings.overlay).name  # it may be a file
            recorders.append(BeliefCamera(self._network, overlay, options.focus))
        if not (options.hide_source or options.is_live):
            recorders.append(DecisionRecorder(lineup.bots, lineup.programs, lineup.linked, world))
        return recorders

    def _play(self, until: int) -> None:
        """A network, if there is one, takes its turn after each tick."""
        if self._network is None:
            self._run_engine(until)
        while (
            self._network and (tick := int(self._progress.tick)) < until and self._progress.ending == PLAYING
        ):
            self._run_engine(tick + 1)
            self._network.advance(1000 // TICKS_PER_SECOND)

    def _alive(self) -> Bools:
        return columns(self.world.ships)["alive"]

    def _states(self) -> Columns:
        ships = columns(self.world.ships)
        return {name: ships[name].copy() for name in _COPIED} | {
            "heading_x": ships["east"] * ships["level"],
            "heading_y": ships["north"] * ships["level"],
            "heading_z": ships["climb"].copy(),
            "health": ships["shield"] / ships["full_shield"],
            "energy": ships["energy"] / ships["full_energy"],
            "invulnerable": ships["safe_until"] > self._progress.tick,
        }

    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        ships = columns(self.world.ships)
        controls = {name: ships[name].clip(-1, 1) * was_alive for name in _AXES}
        controls |= {name: ships[name] & was_alive for name in ("boost", "fire")}
        return controls | {"lock": ships["lock"] * was_alive + NOBODY * ~was_alive}
