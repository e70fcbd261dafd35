"""The teams' bots, linked into one set of tables, and the messages that they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.compiler.linker import LinkedPrograms, link
from fieldcraft.brains.ir import MessageType, Program
from fieldcraft.brains.vm.format import Mailbox
from fieldcraft.core.tables import Ints, Table, columns, table


@dataclass(frozen=True)
class Lineup:
    bots: tuple[Bot, ...]
    linked: LinkedPrograms
    programs: tuple[int, ...]  # of each team; teams with the same bot share one
    kinds: Ints  # with `slots`, as in a Post
    slots: Table[Table[Mailbox]]
    most_messages: int  # that a ship can say in a tick
    longest_message: int  # values
    sizes: tuple[int, ...]  # the bytes that one of each team's brains needs


@lru_cache(maxsize=64)
def line_up(*bots: Bot) -> Lineup:
    wanted = [program_of(bot) for bot in bots]
    programs = list(dict.fromkeys(wanted))
    linked = link(programs)
    kinds, slots = _match_messages(programs, linked)
    sizes = {program: link([program]).bytes_per_agent for program in programs}
    return Lineup(
        bots=bots,
        linked=linked,
        programs=tuple(map(programs.index, wanted)),
        kinds=kinds,
        slots=slots,
        most_messages=max(len(program.messages) for program in programs),
        longest_message=int(columns(slots)["extent"].max(initial=0)),
        sizes=tuple(sizes[program] for program in wanted),
    )


def _match_messages(
    programs: Sequence[Program], linked: LinkedPrograms
) -> tuple[Ints, Table[Table[Mailbox]]]:
    numbers: dict[object, int] = {}
    owners = [number for number, program in enumerate(programs) for _ in program.messages]
    kinds = [
        numbers.setdefault(_form(message), len(numbers))
        for program in programs
        for message in program.messages
    ]
    slots = table(Mailbox, (len(programs), len(numbers)))
    columns(slots)[owners, kinds] = columns(linked.bytecode.mailboxes)
    columns(slots)["outbox"] = 0  # a text has nothing before it
    return np.array(kinds, np.int64), cast("Table[Table[Mailbox]]", slots)


def _form(message: MessageType) -> object:
    return message.name.casefold(), tuple((part.name.casefold(), part.type) for part in message.parts)
