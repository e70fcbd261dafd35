"""Chat that goes straight to each listener, as most overlays send it."""

from fieldcraft.core.jit import kernel
from fieldcraft.net.links import send
from fieldcraft.net.port import TO_AREA, TO_ONE, TO_SQUAD, Chat
from fieldcraft.net.sightings import squared, squared_distance
from fieldcraft.net.state import CHAT, HEADER_BYTES, Net
from fieldcraft.net.wheel import widen

CHAT_BYTES = 10  # before the payload: kind, audience, speaker and serial number


@kernel
def next_listener(net: Net, speaker: int, audience: int, addressee: int, last: int) -> int:
    """Go round a roster, starting from the speaker and ending there. The area has no roster."""
    if audience == TO_ONE:
        return addressee if last == speaker else speaker
    return widen(net.avatars[last].next_in_squad if audience == TO_SQUAD else net.avatars[last].next_in_team)


@kernel
def tell(net: Net, sender: int, listener: int, message: int) -> int:
    """Returns the bytes that it takes."""
    payload = CHAT_BYTES + net.messages[message].payload
    send(net, sender, listener, CHAT, message, payload)
    return HEADER_BYTES + payload


@kernel
def tell_roster(net: Net, sender: int, message: int) -> None:
    """Send a copy to each of a squad, a team or one player, if the directory lists them."""
    letter, speaker = net.messages[message], widen(net.messages[message].player)
    listener = next_listener(net, speaker, letter.audience, letter.addressee, speaker)
    while listener != speaker:
        if net.hosts[listener].listed_until > net.clock[0].now:
            tell(net, sender, listener, message)
        listener = next_listener(net, speaker, letter.audience, letter.addressee, listener)


@kernel
def say_directly(net: Net, peer: int, message: int) -> int:
    """Send chat to its roster, or to the contacts in range. Returns the bytes that went to the area."""
    if net.messages[message].audience != TO_AREA:
        tell_roster(net, peer, message)
        return 0
    spent = 0
    for place in range(net.known_counts[peer]):
        other = net.known[peer][place]
        if squared_distance(net.avatars[peer], other) <= squared(net.rules[0].radius):
            spent += tell(net, peer, widen(other.player), message)
    return spent


@kernel
def hear(net: Net, peer: int, message: int) -> None:
    """Pass chat up to the game."""
    tally = net.tally[0]
    if tally.heard == len(net.heard):
        net.ledger[0].crowded_out += 1
        return
    delivery = net.heard[tally.heard]
    delivery.receiver, delivery.letter = peer, net.messages[message].letter
    tally.heard += 1
    net.ledger[0].chats_heard += 1


@kernel
def count_audience(net: Net, chat: Chat) -> int:
    """How many should hear it. This reads the true world, so it is for the metrics alone."""
    count, players = 0, net.players
    if chat.audience == TO_AREA:
        for other in range(len(players)):
            if squared_distance(players[chat.sender], players[other]) <= squared(net.rules[0].radius):
                count += int(net.hosts[other].is_up and other != chat.sender)
        return count
    listener = next_listener(net, chat.sender, chat.audience, chat.addressee, chat.sender)
    while listener != chat.sender:
        count += int(net.hosts[listener].is_up)
        listener = next_listener(net, chat.sender, chat.audience, chat.addressee, listener)
    return count
