"""What a game calls: to start an agent, to step it, and to tell it that an action has ended."""

import math

from fieldcraft.brains.runtime.model import (
    ARRIVED,
    FAILURE,
    NONE,
    NOW,
    RUNNING,
    SUCCESS,
    Brains,
    Header,
    Memory,
    Minds,
)
from fieldcraft.brains.runtime.tree import UNANNOUNCED, run
from fieldcraft.core.jit import kernel

_ALWAYS, _INTERRUPTS, _PLAN = range(3)


@kernel
def memory_of(minds: Minds, agent: int) -> Memory:
    return Memory(
        minds.minds[agent], minds.values[agent], minds.cells[agent], minds.channels[agent], minds.fired
    )


@kernel
def reset(brains: Brains, memory: Memory, program: int, first_slot: int = 0) -> None:
    """Give an agent the memory of a new one. Its random numbers, serials and earlier slots carry on."""
    mind = memory.mind[0]
    mind.program, mind.plan_clock, mind.wake_at = program, 0.0, 0.0
    mind.interrupted, mind.status = False, RUNNING
    for slot in range(first_slot, len(memory.values)):
        memory.values[slot] = brains.blanks[program, slot]
    for cell in memory.cells:
        cell.running, cell.time, cell.child = False, -math.inf, 0
    for channel in memory.channels:
        channel.node = channel.action = NONE


@kernel
def think(brains: Brains, memory: Memory, now: float) -> None:
    """One step at the time `now`, from the senses that the game wrote. The answer is in the channels."""
    mind, header = memory.mind[0], brains.headers[memory.mind[0].program]
    if not mind.interrupted:
        mind.plan_clock += now - memory.values[NOW]
    memory.values[NOW], mind.clock, mind.wake_at, mind.interrupted = now, now, math.inf, False
    _expire_messages(brains, header, memory)
    for channel in memory.channels:
        channel.bidder = NONE

    is_told, first = mind.is_told, _ALWAYS if header.always != NONE or header.interrupts != NONE else _PLAN
    for layer in range(len(memory.channels)) if is_told else range(first, _PLAN + 1):
        root = header.plan if layer == _PLAN else header.always if layer == _ALWAYS else header.interrupts
        if is_told:
            root = _take_up(memory, layer)
        elif root != NONE and layer == _PLAN and not mind.interrupted:
            mind.clock, memory.cells[root].mark = mind.plan_clock, RUNNING
        if root != NONE and not mind.interrupted:
            is_running = run(brains, memory, root, header.stack) == RUNNING  # once, since it is inlined
            mind.interrupted = is_running and layer == _INTERRUPTS and not is_told
    mind.status = RUNNING if header.plan == NONE or mind.interrupted else memory.cells[header.plan].mark
    if is_told:
        mind.is_told, mind.wake_at = False, now
    _award_channels(brains, memory)


@kernel
def finish(memory: Memory, channel: int, is_ok: bool) -> None:
    """End the action on a channel. Its node learns of it when a step next reaches it."""
    if memory.channels[channel].node != NONE:
        memory.cells[memory.channels[channel].node].count = SUCCESS if is_ok else FAILURE


@kernel
def _take_up(memory: Memory, number: int) -> int:
    """The action that a channel was told to run. If that has ended, it starts again."""
    channel = memory.channels[number]
    if channel.node != NONE:
        cell = memory.cells[channel.node]
        cell.running &= (channel.node == channel.told) & (cell.count == RUNNING)
    return channel.told


@kernel
def _expire_messages(brains: Brains, header: Header, memory: Memory) -> None:
    for index in range(header.first_mailbox, header.end_mailbox):
        box, values = brains.mailboxes[index], memory.values
        values[box.outbox + ARRIVED] = 0.0  # in an outbox, this says whether there is a message
        if box.lifetime + 1e-9 < values[NOW] - values[box.inbox + ARRIVED] < math.inf:
            for slot in range(box.inbox, box.inbox + box.extent):
                values[slot] = brains.blanks[memory.mind[0].program, slot]


@kernel
def _award_channels(brains: Brains, memory: Memory) -> None:
    """Only now do actions start and end, so two never run on a channel, however the tree changed its mind."""
    memory.mind[0].changed = False
    for channel in memory.channels:
        node = channel.bidder if channel.bidder != NONE and memory.cells[channel.bidder].running else NONE
        if node != channel.node or (node != NONE and memory.cells[node].mark == UNANNOUNCED):
            memory.mind[0].changed, channel.node, channel.action = True, node, NONE
            if node != NONE:
                channel.action, memory.cells[node].mark = brains.nodes[node].number, 0
                channel.serial += 1
