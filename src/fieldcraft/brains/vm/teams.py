"""What a bot knows of other agents: ranks, counts, messages, team variables, roles and remembered entities.

Every game, and every crowd, calls these around the interpreter's step.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from fieldcraft.brains.vm.evaluator import distance, evaluate, is_known
from fieldcraft.brains.vm.format import (
    ANNOUNCED,
    ARRIVED,
    HOLDERS,
    HOLDS,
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
    ProgramHeader,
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
    """Evaluate the key of each `rank(...)` and `count(...)` of one agent, on its current senses."""
    agent, values = memory.agent[0], memory.values
    header = bytecode.headers[agent.program]
    for index in range(header.first_rank, header.end_rank):
        rank = bytecode.ranks[index]
        values[rank.slot] = evaluate(
            bytecode.code, rank.code_start, rank.code_end, values, header.stack, agent, bytecode.tactics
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

    A count is the number of its allies whose key is true. Its team is the rows from `first` to `end`, less
    those for which `is_ranked(context, row)` is false.
    """
    header, own = bytecode.headers[pool.agents[agent][0].program], pool.values[agent]
    for index in range(header.first_rank, header.end_rank):
        slot, ahead = bytecode.ranks[index].slot, 0
        for row in range(first, end):
            ally = pool.values[row]
            is_ahead = ally[slot] < own[slot] or (
                ally[slot] == own[slot] and ally[SELF + ID] < own[SELF + ID]
            )
            if bytecode.ranks[index].is_count:
                is_ahead = ally[slot] != 0 and row != agent
            ahead += int(is_ahead and is_ranked(context, row))
        own[slot + 1] = ahead


def rank_all(values: Floats, slot: int, teams: Ints) -> None:
    """Write the ranks that `rank_one` would for the key in `slot`, for all agents at once, by sorting."""
    order = np.lexsort((values[:, SELF + ID], values[:, slot], teams))
    values[order, slot + 1] = np.arange(len(order)) - np.searchsorted(teams[order], teams[order])


def count_all(values: Floats, slot: int, teams: Ints) -> None:
    """Write to the slot after `slot`, for all agents at once, how many of their allies have a 1 in `slot`."""
    _, team = np.unique(teams, return_inverse=True)
    values[:, slot + 1] = np.bincount(team, values[:, slot])[team] - values[:, slot]


@kernel
def shares_anything(header: ProgramHeader) -> bool:
    """Whether a program has team variables or roles, and so needs `share`."""
    return header.first_shared < header.end_shared or header.first_role < header.end_role


@kernel
def share(bytecode: Bytecode, pool: AgentPool, row: int) -> None:
    """Tell an agent's allies of the team variables that it has just set, and the roles that it now holds.

    Call it as soon as the agent has thought, so that the next ally to think cannot take the same role.
    """
    header, values = bytecode.headers[pool.agents[row][0].program], pool.values[row]
    for index in range(header.first_shared, header.end_shared):
        variable = bytecode.shared[index]
        if values[variable.end] != 0:
            values[variable.end] = 0.0
            for slot in range(variable.slot, variable.end):
                _tell_allies(pool, row, slot, values[slot], False)
    for index in range(header.first_role, header.end_role):
        values[bytecode.roles[index].slot + HOLDS] = 0.0
    for index in range(header.first_role, header.end_role):
        if pool.node_states[row][bytecode.roles[index].node].running:
            values[bytecode.roles[index].slot + HOLDS] = 1.0
    for index in range(header.first_role, header.end_role):
        _announce_role(pool, row, bytecode.roles[index].slot)


@kernel
def leave_team(bytecode: Bytecode, pool: AgentPool, row: int) -> None:
    """Free the roles of an agent that has died, and take it out of its team's ring."""
    header = bytecode.headers[pool.agents[row][0].program]
    for index in range(header.first_role, header.end_role):
        pool.values[row, bytecode.roles[index].slot + HOLDS] = 0.0
        _announce_role(pool, row, bytecode.roles[index].slot)
    before = row
    while pool.agents[before][0].next_ally != row:
        before = int(pool.agents[before][0].next_ally)
    pool.agents[before][0].next_ally = pool.agents[row][0].next_ally
    pool.agents[row][0].next_ally = row


@kernel
def rejoin_team(bytecode: Bytecode, pool: AgentPool, row: int, ally: int, is_ally_alive: bool) -> None:
    """Undo `leave_team`. The agent takes its team variables from a living ally, or else the last to leave."""
    header, values = bytecode.headers[pool.agents[row][0].program], pool.values[row]
    for index in range(header.first_shared, header.end_shared):
        for slot in range(bytecode.shared[index].slot, bytecode.shared[index].end):
            values[slot] = pool.values[ally, slot]
    for index in range(header.first_role, header.end_role):
        role = bytecode.roles[index].slot
        values[role + HOLDERS] = pool.values[ally, role + HOLDERS] + pool.values[ally, role + ANNOUNCED]
    if is_ally_alive:
        pool.agents[row][0].next_ally = pool.agents[ally][0].next_ally
        pool.agents[ally][0].next_ally = row


@kernel
def _announce_role(pool: AgentPool, row: int, role: int) -> None:
    values = pool.values[row]
    if values[role + HOLDS] != values[role + ANNOUNCED]:
        _tell_allies(pool, row, role + HOLDERS, values[role + HOLDS] - values[role + ANNOUNCED], True)
        values[role + ANNOUNCED] = values[role + HOLDS]


@kernel
def _tell_allies(pool: AgentPool, row: int, slot: int, value: float, adds: bool) -> None:
    """Write or add a value in one slot of each ally, and wake those for whom that is a change."""
    ally = int(pool.agents[row][0].next_ally)
    while ally != row:
        before = pool.values[ally, slot]
        pool.values[ally, slot] = before + value if adds else value
        if pool.values[ally, slot] != before:
            pool.agents[ally][0].wake_at = pool.values[ally, NOW]
        ally = int(pool.agents[ally][0].next_ally)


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
