"""A player's state as it travels: from the game to its own peer, into a message, and on to other peers."""

from typing import Protocol

import numpy as np

from fieldcraft.core.jit import kernel
from fieldcraft.net.port import Sighting
from fieldcraft.net.state import MILLISECOND, SECOND, Net
from fieldcraft.net.wheel import new_message


class Point(Protocol):
    x: float
    y: float
    z: float


@kernel
def offset(start: Point, end: Point) -> tuple[float, float, float]:
    # Compiled, float() would leave a 32-bit number as it is.
    return np.float64(end.x - start.x), np.float64(end.y - start.y), np.float64(end.z - start.z)


@kernel
def squared_distance(one: Point, other: Point) -> float:
    x, y, z = offset(one, other)
    return x * x + y * y + z * z


@kernel
def squared(radius: float) -> float:
    return np.float64(radius) * np.float64(radius)


@kernel
def copy_sighting(source: Sighting, target: Sighting) -> None:
    target.player, target.life, target.sent_at = source.player, source.life, source.sent_at
    target.x, target.y, target.z = source.x, source.y, source.z
    target.vx, target.vy, target.vz = source.vx, source.vy, source.vz
    target.health = source.health


@kernel
def locate(net: Net, peer: int) -> None:
    """Let a peer read its own player. The game gives the end of the step, so go back along the velocity."""
    player, me, clock = net.players[peer], net.avatars[peer], net.clock[0]
    early = (clock.until - clock.now) / SECOND
    me.life, me.sent_at, me.health = player.life, clock.now // MILLISECOND, player.health
    me.x, me.y, me.z = (
        player.x - early * player.vx,
        player.y - early * player.vy,
        player.z - early * player.vz,
    )
    me.vx, me.vy, me.vz = player.vx, player.vy, player.vz


@kernel
def compose(net: Net, about: Sighting, radius: float) -> int:
    """A new message with a player's state, and the radius within which that player wants news."""
    message = new_message(net)
    copy_sighting(about, net.messages[message])
    net.messages[message].radius = radius
    return message
