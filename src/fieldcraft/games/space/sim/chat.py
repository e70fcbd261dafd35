"""Messages between ships. A message arrives in the next tick, or whenever a network delivers it."""

import math

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import ID, RECIPIENT, SENDER, AgentPool
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.brains.vm.teams import deliver, has_said
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.sim import state
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.senses import LIFE_STRIDE
from fieldcraft.games.space.sim.state import ChatBuffer, ChatMessage, MatchStatus, Ship, World, add_event
from fieldcraft.games.space.sim.vectors import is_within, place_of
from fieldcraft.games.space.vocabulary import WHOLE_TEAM
from fieldcraft.net.game_interface import TO_AREA, TO_ONE, TO_SQUAD, TO_TEAM, GameInterface

_BYTES_PER_VALUE = 4


@kernel
def send_messages(world: World, me: Ship, values: Floats) -> None:
    """Put the messages that a ship's bot has just said into the chat buffer, and on to any network."""
    chat, progress, team = world.chat, world.status.progress[0], world.status.teams[me.team]
    header = world.bytecode.headers[team.program]
    for mailbox in range(header.first_mailbox, header.end_mailbox if world.rules[0].chat else 0):
        box = world.bytecode.mailboxes[mailbox]
        if not has_said(box, values):
            continue
        row = progress.messages % len(chat.messages)
        message, payload = chat.messages[row], chat.payloads[row]
        message.serial, message.kind, message.sender = progress.messages, chat.kinds[mailbox], me.index
        message.audience, message.addressee = _address(values, box.outbox + RECIPIENT)
        for slot in range(box.extent):
            payload[slot] = values[box.outbox + slot]
        payload[RECIPIENT] = math.inf
        progress.messages += 1
        team.messages += 1
        add_event(world.status, state.CHAT, me.index, message.addressee, message.audience)
        if world.rules[0].is_networked:
            _send(world.interface, message, _BYTES_PER_VALUE * (box.extent - SENDER))


@kernel
def deliver_at_once(world: World) -> None:
    """Deliver without a network. A later message can overwrite an earlier one, so start at a random one."""
    status, ships, broadphase, vision = world.status, world.ships, world.broadphase, world.rules[0].vision
    progress = status.progress[0]
    count = progress.messages - progress.delivered
    start = random_index(progress, count)
    for turn in range(count):
        row = (progress.delivered + (start + turn) % count) % len(world.chat.messages)
        message = world.chat.messages[row]
        sender = ships[message.sender]
        if message.audience != TO_AREA:
            for index in _listeners(status, sender, message):
                _receive(world.chat, world.pool, status, row, ships[index])
            continue
        here = place_of(sender)
        for line in rows_near(broadphase.grid, here, vision):
            for index in items_near(broadphase.grid, line, here, vision):
                if is_within(place_of(broadphase.snapshots[index]), here, vision):
                    _receive(world.chat, world.pool, status, row, ships[broadphase.snapshots[index].ship])
    progress.delivered = progress.messages


@kernel
def deliver_arrivals(
    interface: GameInterface, chat: ChatBuffer, pool: AgentPool, status: MatchStatus, ships: Table[Ship]
) -> None:
    """Deliver what the network has brought. A message is lost if its row has been reused meanwhile."""
    for index in range(interface.chat_counts[0].heard):
        delivery = interface.heard[index]
        row = delivery.chat_id % len(chat.messages)
        if chat.messages[row].serial == delivery.chat_id:
            _receive(chat, pool, status, row, ships[delivery.receiver])
    interface.chat_counts[0].heard = 0


@kernel
def _address(values: Floats, recipient: int) -> tuple[int, int]:
    if not is_known(values, recipient):
        return TO_SQUAD, NOBODY
    entity = int(values[recipient + ID])
    if entity < 0:
        return TO_TEAM if entity == WHOLE_TEAM else TO_AREA, NOBODY
    return TO_ONE, entity % LIFE_STRIDE


@kernel
def _send(interface: GameInterface, message: ChatMessage, size: int) -> None:
    if interface.chat_counts[0].said < len(interface.said):
        outgoing = interface.said[interface.chat_counts[0].said]
        outgoing.sender = message.sender
        outgoing.audience, outgoing.addressee = message.audience, message.addressee
        outgoing.chat_id, outgoing.payload = message.serial, size
        interface.chat_counts[0].said += 1


@kernel
def _listeners(status: MatchStatus, sender: Ship, message: ChatMessage) -> range:
    if message.audience == TO_SQUAD:
        return range(sender.squad_start, sender.squad_end)
    if message.audience == TO_TEAM:
        return range(status.teams[sender.team].first, status.teams[sender.team].end)
    return range(message.addressee, message.addressee + 1)


@kernel
def _receive(chat: ChatBuffer, pool: AgentPool, status: MatchStatus, row: int, me: Ship) -> None:
    message = chat.messages[row]
    box = chat.inboxes[status.teams[me.team].program][message.kind]
    if me.alive and me.index != message.sender and box.extent > 0:
        now = status.progress[0].tick / TICKS_PER_SECOND
        deliver(box, chat.payloads[row], memory_of(pool, me.index), now)
