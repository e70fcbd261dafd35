"""The table of the bundled study `wulffert-table`: what one strategy costs in each of five architectures.

The study's matches give playing strength and CPU time. Memory and sizes are measured here, from its bots.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.compiler.linker import link
from fieldcraft.brains.host.planners import bind_planners
from fieldcraft.core.tables import arrays_in
from fieldcraft.games.registry import as_bot
from fieldcraft.lab.plan.study_file import STUDIES_FOLDER
from fieldcraft.lab.stats.findings import Findings, Standings
from fieldcraft.lab.stats.intervals import Average, Interval

STUDY = "wulffert-table"
_ARCHITECTURES = ("rules", "states", "tree", "goap", "htn")  # each has the bots NAME and NAME2
_TOKEN = re.compile(r"[\w.]+|[<>=!]=|\S")


@dataclass(frozen=True)
class BotMeasures:
    """One bot of the study."""

    microseconds: Average  # the time of one decision
    agent_bytes: int  # the memory that each agent has
    workspace_bytes: int  # the memory in which a planner searches, which all the agents of a match share
    lines: int  # of source, without blank lines and comments
    tokens: int  # names, numbers and signs in those lines
    score: float  # against the study's challenger, from 0 to 1
    interval: Interval  # the confidence interval of `score`


@dataclass(frozen=True)
class Edit:
    """The difference between two versions of a bot. A changed line counts as one removed and one added."""

    places: int  # runs of neighbouring lines that differ
    lines: int  # added or removed
    tokens: int  # in those lines


@dataclass(frozen=True)
class Architecture:
    """One architecture's bot before and after it gains an ability."""

    name: str
    before: BotMeasures
    after: BotMeasures
    edit: Edit


def measure_architectures(findings: Findings) -> list[Architecture]:
    """The table, from the findings of the study."""
    [case], rows = findings.cases, []
    for name in _ARCHITECTURES:
        old, new = (as_bot(STUDIES_FOLDER / STUDY / f"{name}{version}.bot", None) for version in ("", "2"))
        rows.append(
            Architecture(name, _measure(old, case), _measure(new, case), edit(old.source, new.source))
        )
    return rows


def edit(old: str, new: str) -> Edit:
    """The size of the edit that turns one source into another."""
    before, after = _code_lines(old), _code_lines(new)
    changes = [
        before[start:end] + after[new_start:new_end]
        for kind, start, end, new_start, new_end in SequenceMatcher(
            a=before, b=after, autojunk=False
        ).get_opcodes()
        if kind != "equal"
    ]
    return Edit(len(changes), sum(map(len, changes)), sum(map(_count_tokens, changes)))


def workspace_bytes(bot: Bot) -> int:
    """The size of the workspace that a crowd of this bot is given; 0 if it has no PLAN."""
    linked = link([program_of(bot)])
    _, binding = bind_planners(linked, linked.bytecode, linked.new_pool(1))
    if binding is None:
        return 0
    shared = {"bytecode", "pool", "tables", "number_bits"}  # the last is a view of `numbers`
    scratch = [table for name, table in binding.value._asdict().items() if name not in shared]
    return sum(table.nbytes for table in arrays_in(scratch))


def _measure(bot: Bot, case: Standings) -> BotMeasures:
    [meeting] = (each for each in case.meetings if bot.name in (each.bot, *each.against))
    score, (low, high) = meeting.score, meeting.interval
    if meeting.bot != bot.name:
        score, low, high = 1 - score, 1 - high, 1 - low
    lines = _code_lines(bot.source)
    return BotMeasures(
        microseconds=case.columns[bot.name]["microseconds_per_step"],
        agent_bytes=link([program_of(bot)]).bytes_per_agent,
        workspace_bytes=workspace_bytes(bot),
        lines=len(lines),
        tokens=_count_tokens(lines),
        score=score,
        interval=(low, high),
    )


def _code_lines(source: str) -> list[str]:
    return [code for line in source.splitlines() if (code := line.partition("#")[0].rstrip())]


def _count_tokens(lines: list[str]) -> int:
    return sum(len(_TOKEN.findall(line)) for line in lines)
