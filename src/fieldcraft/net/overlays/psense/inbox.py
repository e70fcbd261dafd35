"""Packets that have arrived, and that nothing has yet needed to read.

Among thousands of peers, each packet is for one whose tables have left the processor's cache. So a peer reads
its packets together and in order: just before it acts, and at the end of the step, when the game looks.
"""

from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.net.contacts import prefetch_contacts, remember
from fieldcraft.net.overlays.psense.sensors import note_request
from fieldcraft.net.overlays.psense.state import REQUEST, UPDATE, Swarm
from fieldcraft.net.overlays.psense.updates import receive_update
from fieldcraft.net.state import NOTHING, Net, Packet
from fieldcraft.net.wheel import release, widen


@kernel
def file_packet(swarm: Swarm, packet: Packet) -> bool:
    """The inbox takes over the packet's hold on its message. Returns whether there is room for another."""
    inbox, count = swarm.inboxes[packet.receiver], swarm.unread[packet.receiver]
    arrival = inbox[count]
    arrival.message, arrival.kind = packet.message, packet.kind
    arrival.tag, arrival.hops = packet.tag, packet.hops
    packet.message, swarm.unread[packet.receiver] = NOTHING, count + 1
    return bool(count + 1 < len(inbox))


@kernel
def prefetch_inbox(net: Net, swarm: Swarm, peer: int) -> None:
    prefetch_contacts(net, peer)
    prefetch(swarm.requests, peer, 3)
    for index in range(swarm.unread[peer]):
        prefetch(net.messages, swarm.inboxes[peer][index].message, 1)


@kernel
def read_inbox(net: Net, swarm: Swarm, peer: int) -> None:
    for index in range(swarm.unread[peer]):
        arrival = swarm.inboxes[peer][index]
        if arrival.kind == UPDATE:
            receive_update(net, peer, arrival)
        elif arrival.kind == REQUEST:
            note_request(net, swarm, peer, arrival)
        else:
            remember(net, peer, net.messages[arrival.message])
        release(net, widen(arrival.message))
    swarm.unread[peer] = 0


@kernel
def read_all_inboxes(net: Net, swarm: Swarm) -> None:
    for peer in range(len(swarm.unread)):
        prefetch(swarm.inboxes, peer + 2, 3)
        prefetch_inbox(net, swarm, min(peer + 1, len(swarm.unread) - 1))
        read_inbox(net, swarm, peer)
