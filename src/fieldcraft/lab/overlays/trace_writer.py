"""Traces as CSV. docs/networks.md describes the columns, whose meanings are permanent."""

import csv
import io
from pathlib import Path

import numpy as np

from fieldcraft.core.files import write_whole
from fieldcraft.lab.overlays.trace import CHAT, EVENTS, JOIN, SPAWN, STATE, Trace
from fieldcraft.net.port import TO_ONE

VERSION = 1
COLUMNS = ("time", "event", "player", *STATE, "team", "squad", "audience", "to", "bytes", "value")
AUDIENCES = ("squad", "team", "area", "one")  # in the port's order

_ROWS_AT_ONCE = 50_000


def write_trace(trace: Trace, path: Path) -> None:
    text, population = io.StringIO(), trace.population
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for name, value in (("version", VERSION), ("vision", population.radius)):
        writer.writerow([0, name, *[""] * (len(COLUMNS) - 3), value])
    for start in range(0, len(trace.entries), _ROWS_AT_ONCE):
        entries = trace.entries[start : start + _ROWS_AT_ONCE]
        events, players = entries["event"], entries["player"]
        optional = [
            *((entries[name], events <= SPAWN) for name in STATE),
            (population.teams[players], events == JOIN),
            (population.squads[players], events == JOIN),
            (np.take(AUDIENCES, entries["audience"]), events == CHAT),
            (entries["addressee"], (events == CHAT) & (entries["audience"] == TO_ONE)),
            (entries["payload"], events == CHAT),
        ]
        cells = [entries["time"] / 1000, np.take(EVENTS, events), players]
        cells += [np.where(applies, values.astype(str), "") for values, applies in optional]
        writer.writerows(zip(*(column.tolist() for column in cells), [""] * len(entries), strict=True))
    write_whole(path, text.getvalue().encode())
