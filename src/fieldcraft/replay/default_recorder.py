"""Recording a game that has no recorders of its own, from what its ticks and `Match.explain` report."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.debug.explain import Reason, format_value
from fieldcraft.brains.debug.plans import notes_among, planner_lines
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.games.kit.decision_trace import describe_files, sources_of
from fieldcraft.games.kit.recording import Recorder, RecordOptions, Sheet, StaticData, level_outline
from fieldcraft.games.protocol import Match
from fieldcraft.games.results import Columns, Tick

if TYPE_CHECKING:
    from fieldcraft.games.kit.query_trace import QueryLog

_NO_BOT = -1
_BOTS_PER_TICK = 4  # bots whose decisions are recorded in each tick, since `explain` is slow
_CONDITION = re.compile(r"^(.* THEN|ELSE) ", re.IGNORECASE)
_ROUND_FROM = 100  # values this large are shown as whole numbers


class _Readout(NamedTuple):
    """A column of values. One name may have several in a decision, as a parameter of two trees does."""

    name: str
    ordinal: int  # among the name's distinct values in the decision


class _ActiveLine(NamedTuple):
    line: Line
    reads: tuple[_Readout, ...]
    notes: tuple[tuple[str, str], ...]  # what a planner says of the line


_Plan = tuple[_ActiveLine, ...]


@runtime_checkable
class HasTallies(Protocol):
    """A Match that can give the teams' columns as they stand, which a Tick lacks."""

    @property
    def tallies(self) -> Columns: ...


@runtime_checkable
class HasChanges(Protocol):
    """A Match that knows which bots' orders changed in the last tick, so that each change is recorded."""

    @property
    def changed(self) -> Sequence[int]: ...


@runtime_checkable
class RecordsDecisions(Protocol):
    """A Match that records why its bots act, which is quicker and fuller than asking it to `explain`."""

    def decision_recorders(self, options: RecordOptions) -> Sequence[Recorder]: ...


class DefaultRecorder:
    """A recorder for any game. It steps the match itself, so its first frame is after the first tick."""

    def __init__(self, match: Match, bots: Sequence[Bot], options: RecordOptions) -> None:
        self._match = match
        self._bots = bots
        self._options = options
        self._teams = len(bots)
        asks_why = not (options.hide_source or isinstance(match, RecordsDecisions))
        self._logs = [DecisionLog(bot) for bot in bots] if asks_why else []
        self._queries: QueryLog | None = None
        self._ticks: list[Tick] = []
        self._tallied = match if isinstance(match, HasTallies) else None
        self._watched = match if isinstance(match, HasChanges) else None
        self._tallies: list[Columns] = []
        self._labels: dict[str, dict[str, int]] = {"kind": {}, "detail": {"": 0}}
        self._deaths = np.zeros(len(bots), np.int64)
        self._frames = 0

    def play_tick(self) -> bool:
        self._tick = self._match.step()
        return self._tick.result is None

    def capture(self) -> None:
        self._ticks.append(self._tick)
        self._tallies.append(self._tallied.tallies if self._tallied else {})
        teams = self._tick.states["team"].tolist() if self._logs else []
        if self._frames == 0 and teams and any(program_of(bot).queries for bot in self._bots):
            from fieldcraft.games.kit.query_trace import QueryLog

            self._queries = QueryLog(self._bots, teams, self._options)
        period = math.ceil(len(teams) / _BOTS_PER_TICK) or 1
        due = set(range(self._frames % period, len(teams), period))
        due.update(self._watched.changed if self._watched and teams else ())
        askers = self._queries.recorded if self._queries else []
        if self._options.focus in askers:
            due.add(self._options.focus)
        for bot in sorted(due):
            if (reasons := self._match.explain(bot)) is not None:
                self._logs[teams[bot]].add(self._frames, bot, reasons)
            if self._queries and bot in askers:
                self._queries.add_reasons(self._frames, self._tick.game_seconds, bot, reasons or ())
        self._frames += 1

    def collect(self) -> Mapping[str, Sheet]:
        ticks, self._ticks = self._ticks, []
        tallies, self._tallies = _stacked(self._tallies), []
        states = _stacked([tick.states for tick in ticks])
        is_in_team = states["team"][..., None] == np.arange(self._teams)
        died = np.zeros(states["team"].shape, np.int64)
        events = [(frame, event) for frame, tick in enumerate(ticks) for event in tick.events]
        for frame, event in events:
            died[frame, event.bot] += event.kind == "death"
        deaths = self._deaths + (died[..., None] * is_in_team).sum(axis=1).cumsum(axis=0)
        self._deaths = deaths[-1]
        alive = (states["alive"].astype(bool)[..., None] & is_in_team).sum(axis=1)
        rows = {
            "kind": self._label_codes("kind", (event.kind for _, event in events)),
            "bot": _int_array(event.bot for _, event in events),
            "other": _int_array(_NO_BOT if event.other is None else event.other for _, event in events),
            "detail": self._label_codes("detail", (event.detail for _, event in events)),
        }
        labels = {name: list(words) for name, words in self._labels.items()}
        return {
            "bots": Sheet.dense(states),
            "teams": Sheet.dense({"alive": alive, "deaths": deaths} | tallies),
            "events": Sheet.sparse(len(ticks), _int_array(frame for frame, _ in events), rows, labels=labels),
        }

    def static_data(self) -> StaticData:
        """The level and the decisions. The decisions' columns are not known until the match has ended."""
        level = level_outline(self._options.level) if self._options.level else StaticData()
        queries = self._queries.static_data(self._frames) if self._queries else StaticData()
        brains = {"brains": [log.describe() for log in self._logs], "brain_of_team": [*range(self._teams)]}
        thoughts = {f"thoughts/{team}": log.sheet(self._frames) for team, log in enumerate(self._logs)}
        facts = {**level.facts, **(brains if self._logs else {}), **queries.facts}
        return StaticData(facts, {**level.sheets, **thoughts, **queries.sheets})

    def _label_codes(self, column: str, words: Iterable[str]) -> Any:
        known = self._labels[column]
        return _int_array(known.setdefault(word, len(known)) for word in words)


def _stacked(frames: Sequence[Columns]) -> dict[str, Any]:
    """The numeric columns of several frames, each as [frame, row]."""
    return {
        name: np.stack([frame[name] for frame in frames])
        for name, column in frames[0].items()
        if column.ndim == 1 and column.dtype.kind in "biuf"
    }


def _int_array(numbers: Iterable[int]) -> Any:
    return np.fromiter(numbers, np.int64)


class DecisionLog:
    """One team's decisions. Every value is stored as a label, as it may be a number now and a word later."""

    def __init__(self, bot: Bot) -> None:
        program = program_of(bot)
        self._bot = bot
        self._query_lines = {query.line for query in program.queries}
        self._planner_lines = planner_lines(program)
        self._action_lines = {node.line for node in program.nodes if node.kind == NodeKind.ACTION}
        self._plans: dict[_Plan, int] = {}
        self._labels: dict[_Readout, dict[str, int]] = {}
        self._decisions: list[tuple[int, int, int]] = []  # the frame, the bot and its plan
        self._readings: list[dict[_Readout, int]] = []

    def add(self, frame: int, bot: int, reasons: Sequence[Reason]) -> None:
        """The Reasons of queries are no part of a plan, and are left to the QueryLog."""
        plan: list[_ActiveLine] = []
        readings: dict[_Readout, int] = {}
        texts: dict[str, dict[str, int]] = {}  # for each name, the distinct values that it has had so far
        for reason in reasons:
            if reason.line in self._query_lines:
                continue
            notes = notes_among(reason.values) if reason.line in self._planner_lines else {}
            reads = []
            for name, value in reason.values.items():
                if name not in notes:
                    text, earlier = _text(value), texts.setdefault(name, {})
                    reads.append(_Readout(name, earlier.setdefault(text, len(earlier))))
                    labels = self._labels.setdefault(reads[-1], {"": 0})
                    readings[reads[-1]] = labels.setdefault(text, len(labels))
            plan.append(_ActiveLine(reason.line, tuple(reads), tuple(notes.items())))
        self._decisions.append((frame, bot, self._plans.setdefault(tuple(plan), len(self._plans))))
        self._readings.append(readings)

    def sheet(self, frames: int) -> Sheet:
        frame, bot, plan = np.array(self._decisions, np.int64).reshape(-1, 3).T
        rows = {"bot": bot, "plan": plan}
        for index, readout in enumerate(self._labels):
            rows[str(index)] = np.array([readings.get(readout, 0) for readings in self._readings])
        return Sheet.sparse(frames, frame, rows)

    def describe(self) -> dict[str, Any]:
        readouts = [
            {"name": readout.name, "kind": "label", "labels": list(labels), "help": ""}
            for readout, labels in self._labels.items()
        ]
        plans = list(map(self._describe, self._plans))
        return {"files": describe_files(self._bot), "readouts": readouts, "plans": plans}

    def _describe(self, plan: _Plan) -> dict[str, Any]:
        files = list(sources_of(self._bot))
        readouts = list(self._labels)
        order = self._order_of(plan)
        lines = [
            {
                "file": files.index(Path(line.file)),
                "number": line.number,
                "role": "blocked" if "no plan" in dict(notes) else "acts" if line == order else "leads",
                "reads": list(map(readouts.index, reads)),
            }
            | ({"notes": dict(notes)} if notes else {})
            for line, reads, notes in plan
            if Path(line.file) in files
        ]
        orders = [_CONDITION.sub("", order.code)] if order else []
        return {"names": [], "actions": orders, "lines": lines, "goals": []}

    def _order_of(self, plan: _Plan) -> Line | None:
        """The last line is taken for the order. If it is a planner's, only an action before it will do."""
        lines = [each.line for each in plan]
        if lines and lines[-1] in self._planner_lines:
            lines = [line for line in lines if line in self._action_lines]
        return lines[-1] if lines else None


def _text(value: float | bool | str) -> str:
    return f"{value:,.0f}" if isinstance(value, float) and abs(value) >= _ROUND_FROM else format_value(value)
