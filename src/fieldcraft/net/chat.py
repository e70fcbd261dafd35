"""Chat sent by unicast to each listener, as most overlays send it."""

from fieldcraft.core.jit import kernel
from fieldcraft.net.contacts import believed_distance, squared, squared_distance
from fieldcraft.net.events import CHAT, to_int64
from fieldcraft.net.game_interface import TO_AREA, TO_ONE, TO_SQUAD, OutgoingChat
from fieldcraft.net.links import send
from fieldcraft.net.state import HEADER_BYTES, MILLISECOND, NetState

CHAT_BYTES = 10  # the chat header: kind, audience, speaker and serial number


@kernel
def next_listener(net: NetState, speaker: int, audience: int, addressee: int, previous: int) -> int:
    """The listener after `previous`, in a cycle that starts and ends at the speaker. Not for TO_AREA."""
    if audience == TO_ONE:
        return addressee if previous == speaker else speaker
    member = net.avatars[previous]
    return to_int64(member.next_in_squad if audience == TO_SQUAD else member.next_in_team)


@kernel
def send_chat(net: NetState, sender: int, listener: int, message: int) -> int:
    """Send chat to one listener. Returns the packet's length in bytes."""
    payload = CHAT_BYTES + net.messages[message].payload
    send(net, sender, listener, CHAT, message, payload)
    return HEADER_BYTES + payload


@kernel
def send_to_roster(net: NetState, sender: int, message: int) -> None:
    """Send chat to each member of its squad or team, or to its addressee, if the directory lists them."""
    body = net.messages[message]
    speaker = to_int64(net.messages[message].player)
    listener = next_listener(net, speaker, body.audience, body.addressee, speaker)
    while listener != speaker:
        if net.hosts[listener].listed_until > net.clock[0].now:
            send_chat(net, sender, listener, message)
        listener = next_listener(net, speaker, body.audience, body.addressee, listener)


@kernel
def unicast_chat(net: NetState, peer: int, message: int) -> int:
    """Send chat to its roster, or for TO_AREA to the contacts in range. Returns the bytes sent to an area."""
    if net.messages[message].audience != TO_AREA:
        send_to_roster(net, peer, message)
        return 0
    spent = 0
    for row in range(net.known_counts[peer]):
        other = net.known[peer][row]
        if believed_distance(net, peer, other) <= squared(net.params[0].radius):
            spent += send_chat(net, peer, to_int64(other.player), message)
    return spent


@kernel
def deliver_chat(net: NetState, peer: int, message: int) -> None:
    """Hand chat, a shot or a verdict that a peer has received to the game."""
    counts = net.chat_counts[0]
    if net.messages[message].is_combat:
        _deliver_combat(net, peer, message)
        return
    if counts.heard == len(net.heard):
        net.counters[0].crowded_out += 1
        return
    delivery = net.heard[counts.heard]
    delivery.receiver, delivery.chat_id = peer, net.messages[message].chat_id
    counts.heard += 1
    net.counters[0].chats_heard += 1


@kernel
def _deliver_combat(net: NetState, host: int, message: int) -> None:
    counts = net.chat_counts[0]
    if counts.combat_received == len(net.combat_received):
        net.counters[0].crowded_out += 1
        return
    delivery = net.combat_received[counts.combat_received]
    delivery.receiver, delivery.message_id = host, net.messages[message].chat_id
    delivery.received_at = net.clock[0].now // MILLISECOND
    counts.combat_received += 1


@kernel
def count_audience(net: NetState, chat: OutgoingChat) -> int:
    """How many players should hear `chat`. This reads true positions, so only the metrics may use it."""
    count = 0
    players = net.players
    if chat.audience == TO_AREA:
        for other in range(len(players)):
            if squared_distance(players[chat.sender], players[other]) <= squared(net.params[0].radius):
                count += int(net.hosts[other].is_up and other != chat.sender)
        return count
    listener = next_listener(net, chat.sender, chat.audience, chat.addressee, chat.sender)
    while listener != chat.sender:
        count += int(net.hosts[listener].is_up)
        listener = next_listener(net, chat.sender, chat.audience, chat.addressee, listener)
    return count
