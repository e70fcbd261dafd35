"""Shots and verdicts, which a game sends if no referee decides its hits.

They take the routes of chat to an area or to one player, so every overlay carries them with no code of its
own. Unlike chat, they count towards `bytes_up` and `bytes_down`.
"""

from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Table
from fieldcraft.net.contacts import copy_update, refresh_avatar
from fieldcraft.net.events import SAY, new_message, post_event
from fieldcraft.net.game_interface import EVERYONE_NEAR, TO_AREA, TO_ONE, OutgoingCombat
from fieldcraft.net.state import NULL_ROW, NetState


@entry_point
def submit_combat(net: NetState, sent: Table[OutgoingCombat]) -> None:
    """Turn the game's messages into local events, after `begin_tick`."""
    for index in range(net.chat_counts[0].combat_sent):
        outgoing = sent[index]
        if not net.hosts[outgoing.sender].is_up:
            continue
        message = new_message(net)
        body = net.messages[message]
        if outgoing.sender < len(net.avatars):
            refresh_avatar(net, outgoing.sender)
            copy_update(net.avatars[outgoing.sender], body)
        body.player = outgoing.sender
        body.is_combat = True
        body.chat_id = outgoing.message_id
        body.payload = outgoing.payload
        body.audience = TO_AREA if outgoing.addressee == EVERYONE_NEAR else TO_ONE
        body.addressee = outgoing.addressee
        if message != NULL_ROW:
            post_event(net, SAY, outgoing.sender, message)
    net.chat_counts[0].combat_sent = 0
