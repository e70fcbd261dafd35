"""The class from which to derive an overlay in plain Python."""

from numbers import Integral
from random import Random
from typing import Any, NamedTuple, Protocol

_MOST_PAYLOAD = 65507  # bytes in a UDP datagram


class PlayerState(NamedTuple):
    """A player at one moment, as its own peer read it."""

    player: int
    life: int  # counts its spawns
    sent_at: int  # milliseconds
    x: float
    y: float
    z: float
    vx: float  # per second
    vy: float
    vz: float
    health: float  # from 1 down to 0

    @property
    def position(self) -> tuple[float, float, float]:
        return self.x, self.y, self.z


class Machine(Protocol):
    """What the network does for a peer."""

    peers: int
    radius: float

    def now(self) -> int: ...

    def state_of(self, peer: int) -> PlayerState: ...

    def post(self, sender: int, receiver: int, body: object, size: int) -> None: ...

    def listed(self) -> list[int]: ...


class Peer:
    """One player's end of an overlay. Override the events, and keep `known` up to date.

    Each player that joins gets a new instance. The network delivers its chat directly.
    """

    def __init__(self, machine: Machine, id: int, random: Random) -> None:
        self._machine = machine
        self.id = id
        self.random = random  # its own, and fixed by the seed
        self.radius = machine.radius  # of vision
        self.known: dict[int, PlayerState] = {}  # what its player sees, by id

    def on_join(self) -> None:
        """It has come online."""

    def on_round(self) -> None:
        """It is time to publish its state."""

    def on_message(self, sender: int, message: Any) -> None:
        """A packet has arrived."""

    def on_respawn(self) -> None:
        """Its player has jumped to somewhere else."""

    def on_leave(self) -> None:
        """It may send its last packets. A peer that crashes is not called."""

    @property
    def now(self) -> int:
        """Milliseconds since the start."""
        return self._machine.now()

    @property
    def state(self) -> PlayerState:
        """Its own player, as of its last round, join or respawn."""
        return self._machine.state_of(self.id)

    def send(self, to: int, message: object, size: int) -> None:
        """Send one packet, charged as `size` bytes and a header. The message is not copied."""
        if not (isinstance(to, Integral) and 0 <= int(to) < self._machine.peers):
            raise ValueError(f"There is no peer {to!r} to send to.")
        if not (isinstance(size, Integral) and 0 <= int(size) <= _MOST_PAYLOAD):
            raise ValueError(f"A packet holds a whole number of bytes up to {_MOST_PAYLOAD}, not {size!r}.")
        self._machine.post(self.id, int(to), message, int(size))

    def bootstrap(self, count: int) -> list[int]:
        """Up to `count` other peers, at random, from the directory. Some may have crashed."""
        listed = self._machine.listed()
        chosen = self.random.sample(listed, min(count + 1, len(listed)))
        return [other for other in chosen if other != self.id][:count]
