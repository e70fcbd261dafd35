"""A recording of the inputs that a runtime's agents were given, as a `Match` that plays them in Python.

The first team is the agents. The second, if there is one, is the other entities that they sensed.
"""

import hashlib
import json
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.playback import FORMAT, Playback
from fieldcraft.brains.vm.tactics.words import SIGHTINGS
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import read_text
from fieldcraft.games.kit.controllers import checked_bot_index
from fieldcraft.games.results import MatchResult, Tick

if TYPE_CHECKING:
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap

_Numbered = tuple[int, dict[str, Any]]  # a line's number in the file, and what it says
_Key = int | str  # of a sensed entity: its id or, if it has none, the name of the sense
_STANDARD_COLUMNS = ("team", "alive", "x", "y", "vx", "vy")


def read_recording(path: Path) -> list[_Numbered]:
    """The lines after the heading. A last line that is cut short, as when a game crashes, is left out."""
    lines = [(number, text) for number, text in enumerate(read_text(path).split("\n"), 1) if text.strip()]
    entries: list[_Numbered] = []
    for number, text in lines:
        try:
            entry = json.loads(text)
        except (ValueError, RecursionError):
            entry = None
        if not entries and not (isinstance(entry, dict) and "recording" in entry):
            break
        if isinstance(entry, dict):
            entries.append((number, entry))
        elif number == lines[-1][0]:
            warnings.warn(f"{path}: The last line is cut short, and is left out.", InputWarning, stacklevel=2)
        else:
            raise InputError("This line is not a JSON object.", file=path, line=number)
    if not entries:
        raise InputError('This is not a recording, whose first line has the key "recording".', file=path)
    if (version := entries[0][1]["recording"]) != FORMAT:
        raise InputError(
            f"This recording has format {version!r}, not {FORMAT}. Upgrade Fieldcraft.", file=path
        )
    return entries[1:]


def _frames_of(entries: list[_Numbered]) -> Iterator[list[_Numbered]]:
    """A frame ends with the last step before some agent steps again."""
    start = end = 0
    stepped: list[object] = []
    for index, (_, entry) in enumerate(entries):
        if "step" in entry:
            if entry["step"] in stepped:
                yield entries[start:end]
                start, stepped = end, []
            stepped.append(entry["step"])
            end = index + 1
    if stepped:
        yield entries[start:end]


class InputsMatch:
    """A `Match` with a tick for each frame of a recording."""

    def __init__(self, path: Path, bot: Bot, tactical_map: "TacticalMap | None") -> None:
        self._path, self._bot, self._map = path, bot, tactical_map
        self._frames = list(_frames_of(read_recording(path)))
        if not self._frames:
            raise InputError("No agent takes a step in this recording.", file=path)
        senses = layout_of(program_of(bot).vocabulary).senses
        self._entity_senses = [name for name, sense in senses.items() if sense.type == "entity"]
        self._shown = [  # the senses that become columns
            name
            for name in sorted(program_of(bot).senses.difference(_STANDARD_COLUMNS))
            if senses[name].type in ("number", "fact") and "." not in name
        ]
        self._playback = Playback(partial(bot.spawn, tactical_map=tactical_map), self._change_door)
        self._list_rows()
        self._states: dict[str, Any] = {}
        self._played = self._bot_ticks = 0
        self._has_diverged = False
        self._stepped: set[int] = set()  # the agents that have taken a step, and so are shown
        self.game_seconds = 0.0
        self.changed: list[int] = []  # the agents whose orders changed in the last tick

    @property
    def has_others(self) -> bool:
        """Whether there is a second team."""
        return bool(self._others)

    def advance(self, ticks: int | None = None) -> bool:
        for frame in self._frames[self._played : None if ticks is None else self._played + ticks]:
            self._play(frame)
        return self._played < len(self._frames)

    def step(self) -> Tick:
        result = None if self.advance(1) else self.result()
        return Tick(self._played, self.game_seconds, self._states, {}, (), result)

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        row = checked_bot_index(index, len(self._agents) + len(self._others))
        agent = self._playback.agents.get(self._agents[row]) if row < len(self._agents) else None
        return agent.explain() if agent else None

    def result(self) -> MatchResult:
        digest = hashlib.blake2b(json.dumps(self._frames).encode(), digest_size=8).hexdigest()
        teams: tuple[Mapping[str, float], ...] = ({},) * (1 + self.has_others)
        return MatchResult(
            None,
            "recording",
            self._played,
            self.game_seconds,
            teams,
            ((),) * len(teams),
            self._bot_ticks,
            0.0,
            digest,
        )

    def _change_door(self, name: str, is_closed: bool) -> None:
        if self._map:
            (self._map.block if is_closed else self._map.unblock)(name)

    def _list_rows(self) -> None:
        """A replay has the same rows in every frame, so find all the agents and other entities first."""
        self._agents: list[int] = []
        senses: dict[object, dict[str, Any]] = {}
        sensed: dict[_Key, None] = {}
        own_ids = set()
        for number, entry in (line for frame in self._frames for line in frame):
            try:
                if "spawn" in entry:
                    self._agents.append(entry["spawn"])
                elif "step" in entry:
                    known = senses[entry["step"]] = senses.get(entry["step"], {}) | entry.get("senses", {})
                    own_ids.add(known.get("id"))
                    sensed |= dict.fromkeys(self._sensed(known, entry))
            except (TypeError, ValueError, AttributeError):
                raise InputError(
                    "The senses or entities here are damaged.", file=self._path, line=number
                ) from None
        others = [key for key in sensed if key not in own_ids]
        self._others = {key: row for row, key in enumerate(others, len(self._agents))}

    def _sensed(self, senses: Mapping[str, Any], step: Mapping[str, Any]) -> dict[_Key, Any]:
        """Where an agent was told that other entities are, in one step."""
        sightings = senses.get(SIGHTINGS) or []
        listed = (
            [[key, *place] for key, place in sightings.items()] if isinstance(sightings, dict) else sightings
        )
        places = {identity: place for identity, *place in (*step.get("entities", []), *listed)}
        shown = (name for name in self._entity_senses if senses.get(name) is not None)
        return places | {senses.get(f"{name}.id", name): senses[name] for name in shown}

    def _play(self, frame: list[_Numbered]) -> None:
        for number, entry in frame:
            try:
                self._playback.apply(entry)
            except InputError as error:
                raise InputError(error.cause, file=self._path, line=number) from None
            if "step" in entry:
                self._check(number, entry["step"])
        steps = [entry for _, entry in frame if entry.get("step") in self._playback.agents]
        seconds = min((float(step.get("dt", 0)) for step in steps), default=0.0)
        orders = {step["step"]: self._playback.orders[step["step"]] for step in steps}
        self.changed = [
            self._agents.index(agent) for agent, each in orders.items() if each.started or each.ended
        ]
        self._states = self._new_states(steps, seconds)
        self._played += 1
        self._bot_ticks += len(steps)
        self.game_seconds += seconds

    def _check(self, number: int, agent: int) -> None:
        given, recorded = (
            [order.line for order in self._playback.orders[agent]],
            self._playback.recorded_lines[agent],
        )
        if given != recorded and not self._has_diverged:
            self._has_diverged = True
            warnings.warn(
                f"{self._path}:{number}: At {self.game_seconds:.2f} s, agent {agent} followed the lines "
                f"{recorded} in the game, and follows {given} here. The bot or the tactical map is not the "
                f"game's. From there on, the replay shows what {self._bot.name} makes of those senses.",
                InputWarning,
                stacklevel=2,
            )

    def _new_states(self, steps: list[dict[str, Any]], seconds: float) -> dict[str, Any]:
        """Agents with no position stand in a row. An entity that nobody senses is not alive."""
        count, before = len(self._agents) + len(self._others), self._states
        start = {name: np.zeros(count) for name in (*self._shown, "y")} | {"x": np.arange(count, dtype=float)}
        states = {name: column.copy() for name, column in (before or start).items()}
        states.setdefault("health", np.ones(count))
        states["team"] = (np.arange(count) >= len(self._agents)).astype(np.int64)
        self._stepped.update(step["step"] for step in steps)
        living = self._stepped & self._playback.agents.keys()
        states["alive"] = np.array([agent in living for agent in self._agents] + [False] * len(self._others))
        for step in steps:
            senses, row = self._playback.senses[step["step"]], self._agents.index(step["step"])
            places = {self._others.get(key): place for key, place in self._sensed(senses, step).items()}
            for other, place in (places | {row: senses.get("position")}).items():
                if other is not None and _is_position(place):
                    states["x"][other], states["y"][other], states["alive"][other] = place[0], place[1], True
            for name in self._shown:
                if isinstance(value := senses.get(name), int | float) and abs(value) < math.inf:
                    states[name][row] = value
        if not before:  # the others' health is not known, and is drawn as full
            states["health"][len(self._agents) :] = max(states["health"].max(), 1)
        for axis in "xy":
            has_moved = states["alive"] & before["alive"] if before and seconds else False
            states[f"v{axis}"] = (states[axis] - (before or states)[axis]) * has_moved / (seconds or 1)
        return states


def _is_position(place: Any) -> TypeGuard[Sequence[float]]:
    is_listed = isinstance(place, list | tuple) and len(place) >= 2
    return is_listed and all(isinstance(each, int | float) and abs(each) < math.inf for each in place)
