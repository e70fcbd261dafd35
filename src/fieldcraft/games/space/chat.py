"""Messages. What is said in one tick is heard in the next, or whenever a network delivers it."""

import math

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import ID, RECIPIENT, SENDER, AgentPool
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.brains.vm.teams import deliver, has_said
from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.ledger import note
from fieldcraft.games.space.senses import LIVES_APART
from fieldcraft.games.space.state import CHAT, Ledger, Letter, Post, Ship, World
from fieldcraft.games.space.vectors import place_of, squared_gap
from fieldcraft.games.space.vocabulary import WHOLE_TEAM
from fieldcraft.net.game_interface import TO_AREA, TO_ONE, TO_SQUAD, TO_TEAM, GameInterface

_BYTES_PER_VALUE = 4


@kernel
def post_letters(world: World, me: Ship, values: Floats) -> None:
    """Take what a brain has just said."""
    post, progress, team = world.post, world.ledger.progress[0], world.ledger.teams[me.team]
    header = world.bytecode.headers[team.program]
    for mailbox in range(header.first_mailbox, header.end_mailbox if world.rules[0].chat else 0):
        box = world.bytecode.mailboxes[mailbox]
        if not has_said(box, values):
            continue
        row = progress.letters % len(post.letters)
        letter, text = post.letters[row], post.texts[row]
        letter.serial, letter.kind, letter.sender = progress.letters, post.kinds[mailbox], me.index
        letter.audience, letter.addressee = _address(values, box.outbox + RECIPIENT)
        for slot in range(box.extent):
            text[slot] = values[box.outbox + slot]
        text[RECIPIENT] = math.inf
        progress.letters += 1
        team.messages += 1
        note(world.ledger, CHAT, me.index, letter.addressee, letter.audience)
        if world.rules[0].is_networked:
            _send(world.interface, letter, _BYTES_PER_VALUE * (box.extent - SENDER))


@kernel
def deliver_at_once(world: World) -> None:
    """The ideal overlay. A later letter can displace an earlier, so the round starts at random."""
    ledger, ships, radar, vision = world.ledger, world.ships, world.radar, world.rules[0].vision
    progress = ledger.progress[0]
    count = progress.letters - progress.delivered
    start = random_index(progress, count)
    for turn in range(count):
        row = (progress.delivered + (start + turn) % count) % len(world.post.letters)
        letter = world.post.letters[row]
        sender = ships[letter.sender]
        if letter.audience != TO_AREA:
            for index in _listeners(ledger, sender, letter):
                _hear(world.post, world.pool, ledger, row, ships[index])
            continue
        here = place_of(sender)
        for line in rows(radar.grid, here, vision):
            for index in strip(radar.grid, line, here, vision):
                if squared_gap(place_of(radar.blips[index]), here) <= vision * vision:
                    _hear(world.post, world.pool, ledger, row, ships[radar.blips[index].ship])
    progress.delivered = progress.letters


@kernel
def deliver_arrivals(
    port: GameInterface, post: Post, minds: AgentPool, ledger: Ledger, ships: Table[Ship]
) -> None:
    """What the network has brought. A letter so late that its row has been used again is lost."""
    for index in range(port.chat_counts[0].heard):
        delivery = port.heard[index]
        row = delivery.chat_id % len(post.letters)
        if post.letters[row].serial == delivery.chat_id:
            _hear(post, minds, ledger, row, ships[delivery.receiver])
    port.chat_counts[0].heard = 0


@kernel
def _address(values: Floats, recipient: int) -> tuple[int, int]:
    if not is_known(values, recipient):
        return TO_SQUAD, NOBODY
    entity = int(values[recipient + ID])
    if entity < 0:
        return TO_TEAM if entity == WHOLE_TEAM else TO_AREA, NOBODY
    return TO_ONE, entity % LIVES_APART


@kernel
def _send(port: GameInterface, letter: Letter, payload: int) -> None:
    if port.chat_counts[0].said < len(port.said):
        chat = port.said[port.chat_counts[0].said]
        chat.sender, chat.audience, chat.addressee = letter.sender, letter.audience, letter.addressee
        chat.chat_id, chat.payload = letter.serial, payload
        port.chat_counts[0].said += 1


@kernel
def _listeners(ledger: Ledger, sender: Ship, letter: Letter) -> range:
    if letter.audience == TO_SQUAD:
        return range(sender.first_mate, sender.end_mate)
    if letter.audience == TO_TEAM:
        return range(ledger.teams[sender.team].first, ledger.teams[sender.team].end)
    return range(letter.addressee, letter.addressee + 1)


@kernel
def _hear(post: Post, minds: AgentPool, ledger: Ledger, row: int, me: Ship) -> None:
    letter = post.letters[row]
    box = post.slots[ledger.teams[me.team].program][letter.kind]
    if me.alive and me.index != letter.sender and box.extent > 0:
        deliver(box, post.texts[row], memory_of(minds, me.index), ledger.progress[0].tick / TICKS_PER_SECOND)
