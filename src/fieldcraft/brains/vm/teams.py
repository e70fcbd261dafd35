"""Ranks, messages and remembered entities: what a bot knows of other agents, which only its game can supply.

Every game, and every crowd, calls these around the interpreter's step.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from fieldcraft.brains.vm.evaluator import distance, evaluate, is_known
from fieldcraft.brains.vm.format import (
    ARRIVED,
    ID,
    NONE,
    NOW,
    RECIPIENT,
    SELF,
    SENDER,
    AgentMemory,
    AgentPool,
    Bytecode,
    Mailbox,
)
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Ints

Context = TypeVar("Context")
Position = tuple[float, float, float]  # a missing place has an infinite x


@kernel
def write_place(values: Floats, slot: int, position: Position, entity: int) -> None:
    """Write a place into an agent's values. `entity` is its id, or NONE for a point."""
    values[slot], values[slot + 1], values[slot + 2] = position
    values[slot + ID] = entity


@kernel
def update_entities(
    bytecode: Bytecode,
    program: int,
    values: Floats,
    locate: Callable[[Context, Floats, int], Position],
    context: Context,
    includes_reports: bool,
) -> None:
    """Bring the position of each entity that an agent remembers up to date.

    `locate(context, values, slot)` is the game's kernel that says where the entity in a slot now seems to be.
    Unless `includes_reports`, an entity in a message stays where the sender saw it.
    """
    header = bytecode.headers[program]
    for index in range(header.first_tracked, header.end_tracked):
        slot = bytecode.tracked[index].slot
        if values[slot + ID] != NONE and (includes_reports or not bytecode.tracked[index].is_report):
            values[slot], values[slot + 1], values[slot + 2] = locate(context, values, slot)


@kernel
def measure_rank_keys(bytecode: Bytecode, memory: AgentMemory) -> None:
    """Evaluate the expression inside each `rank(...)` of one agent, on its current senses."""
    header = bytecode.headers[memory.agent[0].program]
    for index in range(header.first_rank, header.end_rank):
        rank = bytecode.ranks[index]
        memory.values[rank.slot] = evaluate(
            bytecode.code, rank.code_start, rank.code_end, memory.values, header.stack, memory.agent[0]
        )


@kernel
def rank_one(
    bytecode: Bytecode,
    pool: AgentPool,
    agent: int,
    first: int,
    end: int,
    is_ranked: Callable[[Context, int], bool],
    context: Context,
) -> None:
    """Write one agent's ranks: how many of its allies have a lower key, or the same key and a lower id.

    Its team is the rows from `first` to `end`, less those for which `is_ranked(context, row)` is false.
    """
    header, own = bytecode.headers[pool.agents[agent][0].program], pool.values[agent]
    for index in range(header.first_rank, header.end_rank):
        slot, ahead = bytecode.ranks[index].slot, 0
        for row in range(first, end):
            ally = pool.values[row]
            is_ahead = ally[slot] < own[slot] or (
                ally[slot] == own[slot] and ally[SELF + ID] < own[SELF + ID]
            )
            ahead += int(is_ahead and is_ranked(context, row))
        own[slot + 1] = ahead


def rank_all(values: Floats, slot: int, teams: Ints) -> None:
    """Write the ranks that `rank_one` would for the key in `slot`, for all agents at once, by sorting."""
    order = np.lexsort((values[:, SELF + ID], values[:, slot], teams))
    values[order, slot + 1] = np.arange(len(order)) - np.searchsorted(teams[order], teams[order])


@kernel
def has_said(box: Mailbox, values: Floats) -> bool:
    """Whether an agent said this type of message in its last step."""
    return bool(values[box.outbox + ARRIVED] != 0)


@kernel
def broadcast(bytecode: Bytecode, pool: AgentPool, speaker: int, team: Iterable[int], now: float) -> None:
    """Deliver all that an agent said in its last step to the other rows of its team, which run its program.

    The messages arrive at the time `now`, or at a listener's own time if that is later.
    """
    header, said = bytecode.headers[pool.agents[speaker][0].program], pool.values[speaker]
    for index in range(header.first_mailbox, header.end_mailbox):
        box = bytecode.mailboxes[index]
        if has_said(box, said):
            for row in team:
                if row != speaker:
                    deliver(box, said, memory_of(pool, row), max(now, pool.values[row, NOW]))


@kernel
def deliver(box: Mailbox, sender: Floats, receiver: AgentMemory, now: float) -> None:
    """Copy a message from the sender's outbox to a receiver's inbox, and wake the receiver.

    A message is dropped if it is for someone else, or if the inbox prefers the nearer sender that it holds.
    """
    values, said, held = receiver.values, box.outbox, box.inbox
    if is_known(sender, said + RECIPIENT) and sender[said + RECIPIENT + ID] != values[SELF + ID]:
        return
    is_fresh = is_known(values, held + SENDER) and now - values[held + ARRIVED] <= box.lifetime
    if box.prefers_nearest and is_fresh and sender[said + SENDER + ID] != values[held + SENDER + ID]:
        for part in range(ID):  # an inbox does not use its recipient's slots, so the new sender goes there
            values[held + RECIPIENT + part] = sender[said + SENDER + part]
        if distance(values, SELF, held + RECIPIENT) > distance(values, SELF, held + SENDER):
            return
    for slot in range(SENDER, box.extent):
        values[held + slot] = sender[said + slot]
    values[held + ARRIVED] = now
    receiver.agent[0].wake_at = values[NOW]
