"""One match of the space game as Python sees it: its linked bots, its ticks and its result."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any, cast

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.planners import PlannerBinding
from fieldcraft.brains.ir import MessageType, Program
from fieldcraft.brains.vm.format import Mailbox
from fieldcraft.core.tables import Bools, Ints, Table, as_dicts, columns, table
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.events import EventLog, EventNames
from fieldcraft.games.kit.match import CompiledMatch
from fieldcraft.games.kit.recording import Recorder, RecordOptions
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.results import BrainCost, Columns, Event, MatchResult
from fieldcraft.games.space import recording
from fieldcraft.games.space.human import SpaceHumanController
from fieldcraft.games.space.settings import MOST_POINTS, SpaceSettings
from fieldcraft.games.space.sim import state
from fieldcraft.games.space.sim.engine import advance
from fieldcraft.games.space.sim.state import World
from fieldcraft.net.network import Network

_EVENTS = EventNames(
    kinds=("spawn", "leave", "shot", "hit", "death", "capture", "chat"),
    causes=state.CAUSE_NAMES,
    details={"chat": state.AUDIENCE_NAMES, "capture": range(MOST_POINTS)},
    not_replayed=("spawn", "leave", "shot", "chat"),  # a replay has lives, bullets and a sheet of chat
)
_COPIED = ("team", "squad", "alive", "life", "x", "y", "z", "vx", "vy", "vz")
_AXES = ("accelerate", "slide", "steer_right", "steer_up")

_ENDINGS = {PLAYING: "unfinished", state.CONQUEST: "conquest", state.LAST_STANDING: "knockout"}
_DIGESTED = ("x", "y", "z", "shield", "energy", "life")  # play is chaotic, so any change shows at the end


@dataclass(frozen=True)
class Lineup:
    """The teams' bots, linked into one set of tables, and the message types that they share."""

    bots: tuple[Bot, ...]  # one for each team
    linked: LinkedPrograms
    programs: tuple[int, ...]  # each team's index in `linked`; teams with the same bot share one
    kinds: Ints  # with `inboxes`, as in a ChatBuffer
    inboxes: Table[Table[Mailbox]]
    most_messages: int  # that a ship can say in a tick
    longest_message: int  # in values
    sizes: tuple[int, ...]  # the bytes of memory that one ship of each team needs


@lru_cache(maxsize=64)
def link_lineup(*bots: Bot) -> Lineup:
    """Link one bot for each team."""
    wanted = [program_of(bot) for bot in bots]
    programs = list(dict.fromkeys(wanted))
    linked = link(programs)
    kinds, inboxes = _match_messages(programs, linked)
    sizes = {program: link([program]).bytes_per_agent for program in programs}
    return Lineup(
        bots=bots,
        linked=linked,
        programs=tuple(map(programs.index, wanted)),
        kinds=kinds,
        inboxes=inboxes,
        most_messages=max(len(program.messages) for program in programs),
        longest_message=int(columns(inboxes)["extent"].max(initial=0)),
        sizes=tuple(sizes[program] for program in wanted),
    )


def _match_messages(
    programs: Sequence[Program], linked: LinkedPrograms
) -> tuple[Ints, Table[Table[Mailbox]]]:
    """Number the message types. Programs share a type if they declare the same name and fields."""
    numbers: dict[object, int] = {}
    owners = [number for number, program in enumerate(programs) for _ in program.messages]
    kinds = [
        numbers.setdefault(_signature(message), len(numbers))
        for program in programs
        for message in program.messages
    ]
    inboxes = table(Mailbox, (len(programs), len(numbers)))
    columns(inboxes)[owners, kinds] = columns(linked.bytecode.mailboxes)
    columns(inboxes)["outbox"] = 0  # a payload starts at the first value of its row
    return np.array(kinds, np.int64), cast("Table[Table[Mailbox]]", inboxes)


def _signature(message: MessageType) -> object:
    return message.name.casefold(), tuple((part.name.casefold(), part.type) for part in message.parts)


class SpaceMatch(CompiledMatch[World]):
    """A `Match` of the space game. It is also `Recordable` and `Playable`."""

    def __init__(
        self,
        world: World,
        planners: PlannerBinding,
        network: Network | None,
        lineup: Lineup,
        settings: SpaceSettings,
        seed: int,
        began: float,
    ) -> None:
        self._lineup, self._settings, self._network = lineup, settings, network
        self._planners = planners  # which the world points at
        progress, kinds = world.status.progress[0], columns(world.ships)["controller"]
        controllers = Controllers(lineup.bots, lineup.linked, world, kinds, progress, seed)
        events = EventLog(world.status.events, progress, _EVENTS)
        super().__init__(world, advance, progress, controllers, events, began)

    @property
    def network(self) -> Network | None:
        return self._network

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        me = self.world.ships[self.controllers.check(index)]
        if self.world.status.teams[me.team].is_out:
            return None
        return self.controllers.explain(index) if me.alive else ()

    def human_controller(self, index: int, *, y_up: bool) -> SpaceHumanController:
        human = SpaceHumanController(self.world, self._settings, self.controllers.check(index))
        return self.controllers.assign(index, human)

    def result(self) -> MatchResult:
        world, lineup = self.world, self._lineup
        (progress,), teams = as_dicts(world.status.progress), as_dicts(world.status.teams)
        ticks, ending = progress["tick"], progress["ending"]
        results = tuple(
            _team_result(team, deaths, self._settings, ticks)
            for team, deaths in zip(teams, world.status.deaths_by_cause.tolist(), strict=True)
        )
        winner = _leader(results) if ending == state.TIME_UP else progress["winner"]
        samples = columns(world.status.samples)[: progress["samples"]].T
        series = {name: samples[name] for name in ("kills", "deaths", "points")}
        series["kills_minus_deaths"] = samples["kills"] - samples["deaths"]

        digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
        for column in (*(columns(world.ships)[name] for name in _DIGESTED), *series.values()):
            digest.update(column.tobytes())
        counters = [lineup.linked.counters[program] for program in lineup.programs]
        return MatchResult(
            winner=None if winner == NOBODY else winner,
            ending=_ENDINGS.get(ending, "score"),
            ticks=ticks,
            game_seconds=ticks / TICKS_PER_SECOND,
            teams=results,
            fired=tuple(
                tuple(fired[span][: len(bot.lines)])
                for bot, fired, span in zip(lineup.bots, world.fired.tolist(), counters, strict=True)
            ),
            bot_ticks=sum(team["ship_ticks"] for team in teams),
            sim_seconds=self._cpu_seconds,
            digest=digest.hexdigest(),
            series_seconds=tuple((samples["tick"][0] / TICKS_PER_SECOND).tolist()),
            series={name: tuple(map(tuple, values.tolist())) for name, values in series.items()},
            costs=tuple(map(_cost, teams, lineup.sizes, self.controllers.seconds)),
            network=self._network.metrics() | _hit_metrics(world) if self._network else {},
        )

    @property
    def min_ticks(self) -> int:
        return int(self.world.rules[0].time_limit) if self._settings.victory == "kills" else 1

    def recorders(self, options: RecordOptions) -> list[Recorder]:
        self._events.restart()
        world, lineup = self.world, self._lineup
        chat = recording.ChatRecorder(world, lineup.bots, hide_source=options.hide_source)
        recorders: list[Recorder] = [recording.SceneRecorder(world, self._settings), self._events, chat]
        if self._network and not options.is_live:
            overlay = PurePath(self._settings.overlay).name  # it may be a file
            recorders.append(recording.NetworkRecorder(self._network, overlay, options.focus))
        if not (options.hide_source or options.is_live):
            recorders.append(DecisionRecorder(lineup.bots, lineup.programs, lineup.linked, world.pool))
            recorders.append(recording.SpacePlaceRecorder(lineup.bots, world))
        return recorders

    def _play(self, until: int) -> None:
        """Play until a tick. A network, if there is one, advances after each tick."""
        if self._network is None:
            self._run_engine(until)
            return
        while (tick := int(self._progress.tick)) < until and self._progress.ending == PLAYING:
            self._run_engine(tick + 1)
            self._network.advance(1000 // TICKS_PER_SECOND)

    def _alive(self) -> Bools:
        return columns(self.world.ships)["alive"]

    def _states(self) -> Columns:
        ships = columns(self.world.ships)
        copied = {name: ships[name].copy() for name in _COPIED}
        return copied | recording.derived_states(ships, self._progress.tick)

    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        ships = columns(self.world.ships)
        controls = {name: ships[name].clip(-1, 1) * was_alive for name in _AXES}
        controls |= {name: ships[name] & was_alive for name in ("boost", "fire")}
        return controls | {"lock": ships["lock"] * was_alive + NOBODY * ~was_alive}


def _team_result(
    team: Mapping[str, Any], deaths: Sequence[int], settings: SpaceSettings, ticks: int
) -> dict[str, float]:
    return {
        "score": round(recording.score_of(team, settings), 9),
        "kills": team["kills"],
        "deaths": team["deaths"],
        **{f"deaths_by_{cause}": count for cause, count in zip(state.CAUSE_NAMES, deaths, strict=True)},
        "mean_lifetime": round(team["ship_ticks"] / TICKS_PER_SECOND / max(team["spawns"], 1), 1),
        "points": team["points"],
        "mean_points": round(team["point_ticks"] / max(ticks, 1), 2),
        **{name: team[name] for name in ("captures", "shots", "hits", "messages")},
        "neighbours": round(team["sightings"] / max(team["ship_ticks"], 1), 2),
    }


def _hit_metrics(world: World) -> dict[str, float]:
    """How often peers disagreed about the shots after the warm-up or, if there are none yet, during it."""
    if world.rules[0].hit_authority == state.REFEREE:
        return {}
    early, late = as_dicts(world.disputes.totals)
    totals = late if late["shots"] else early
    return {
        "hit_disagreement": (totals["claimed"] - totals["agreed"]) / max(totals["claimed"], 1),
        "rejected_hits": totals["rejected"] / max(totals["seen"], 1),
        "phantom_hits": totals["phantom"] / max(totals["damaging"], 1),
        "hit_delay": totals["delay"] / max(totals["damaging"], 1),
    }


def _leader(results: Sequence[Mapping[str, float]]) -> int:
    """The team with the highest score, or NOBODY if the lead is shared."""
    scores = [result["score"] for result in results]
    return scores.index(max(scores)) if scores.count(max(scores)) == 1 else NOBODY


def _cost(team: Mapping[str, Any], size: int, python_seconds: float) -> BrainCost:
    compiled = max(team["timed_nanoseconds"], 0) / 1e9 / max(team["timed_steps"], 1)
    return BrainCost(team["steps"], compiled + python_seconds / max(team["steps"], 1), size)
