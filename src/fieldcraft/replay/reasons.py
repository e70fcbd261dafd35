"""Thoughts from `Match.explain`, in the form that a Diary gives them, for a game that keeps none."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.explaining import Reason, as_text
from fieldcraft.brains.problems import Line
from fieldcraft.games.filming import Sheet
from fieldcraft.games.plans import describe_files, sources_of

_CONDITION = re.compile(r"^(.* THEN|ELSE) ", re.IGNORECASE)
_WHOLE_FROM = 100

_Plan = tuple[tuple[Line, tuple[str, ...]], ...]  # each line, and the names of the values that it read


class ReasonBook:
    """Every value is kept as a label, since a Reason may give a number now and a word later."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._plans: dict[_Plan, int] = {}
        self._labels: dict[str, dict[str, int]] = {}
        self._notes: list[tuple[int, int, int]] = []  # the frame, the bot and its plan
        self._readings: list[dict[str, int]] = []

    def note(self, frame: int, bot: int, reasons: Sequence[Reason]) -> None:
        plan = tuple((reason.line, tuple(reason.values)) for reason in reasons)
        readings = {}
        for name, value in (pair for reason in reasons for pair in reason.values.items()):
            labels = self._labels.setdefault(name, {"": 0})
            readings[name] = labels.setdefault(_text(value), len(labels))
        self._notes.append((frame, bot, self._plans.setdefault(plan, len(self._plans))))
        self._readings.append(readings)

    def sheet(self, frames: int) -> Sheet:
        frame, bot, plan = np.array(self._notes, np.int64).reshape(-1, 3).T
        rows = {"bot": bot, "plan": plan}
        for index, name in enumerate(self._labels):
            rows[str(index)] = np.array([readings.get(name, 0) for readings in self._readings])
        return Sheet.sparse(frames, frame, rows)

    def describe(self) -> dict[str, Any]:
        readouts = [
            {"name": name, "kind": "label", "labels": list(labels), "help": ""}
            for name, labels in self._labels.items()
        ]
        plans = list(map(self._describe, self._plans))
        return {"files": describe_files(self._bot), "readouts": readouts, "plans": plans}

    def _describe(self, plan: _Plan) -> dict[str, Any]:
        files, names = list(sources_of(self._bot)), list(self._labels)
        lines = [
            {
                "file": files.index(Path(line.file)),
                "number": line.number,
                "role": "acts" if line == plan[-1][0] else "leads",
                "reads": list(map(names.index, reads)),
            }
            for line, reads in plan
            if Path(line.file) in files
        ]
        orders = [_CONDITION.sub("", line.code) for line, _ in plan[-1:]]
        return {"names": [], "actions": orders, "lines": lines, "goals": []}


def _text(value: float | bool | str) -> str:
    return f"{value:,.0f}" if isinstance(value, float) and abs(value) >= _WHOLE_FROM else as_text(value)
