"""Dead reckoning: predicting a player from its last update, and sending one only when that is off.

The prediction is of the first order, as in DIS (IEEE 1278.1): a player keeps its last velocity. With
`dead_reckoning` off, the prediction is that the player stays where it was.
"""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints, Table
from fieldcraft.net.contacts import believed_distance, copy_update, new_update, predict
from fieldcraft.net.game_interface import StateUpdate
from fieldcraft.net.state import NetState


@kernel
def extrapolate(update: StateUpdate, now: int, predicted: StateUpdate) -> None:
    """Copy `update` with the position predicted for `now`. `sent_at` still tells the update's age."""
    copy_update(update, predicted)
    predicted.x, predicted.y, predicted.z = predict(update, now)


@kernel
def check_threshold(net: NetState, peer: int) -> None:
    """At the start of a peer's round, set `is_update_due`. If it is, the avatar becomes the last update."""
    avatar, last, params = net.avatars[peer], net.last_updates[peer], net.params[0]
    avatar.is_update_due = (
        avatar.life != last.life
        or avatar.health != last.health
        or avatar.sent_at - last.sent_at >= params.heartbeat
        or believed_distance(net, peer, last) > params.update_threshold * params.update_threshold
    )
    if avatar.is_update_due:
        copy_update(avatar, last)
        net.counters[0].updates_due += 1


@kernel
def repeat_last_update(net: NetState, peer: int, radius: float) -> int:
    """A message with a peer's last update, for a new receiver, which then predicts as the others do."""
    return new_update(net, net.last_updates[peer], radius)


@entry_point
def extrapolate_contacts(
    received: Table[Table[StateUpdate]], counts: Ints, now: int, seen: Table[Table[StateUpdate]]
) -> None:
    """Fill the table that the game and the metrics read with each peer's predictions for `now` (ms)."""
    for peer in range(len(counts)):
        for row in range(counts[peer]):
            extrapolate(received[peer][row], now, seen[peer][row])
