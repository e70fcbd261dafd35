"""`Peer`, the base class of an overlay written in Python. Importing this module does not load Numba."""

from numbers import Integral
from random import Random
from typing import Any, NamedTuple, Protocol

_MAX_PAYLOAD = 65507  # bytes in a UDP datagram


class PlayerState(NamedTuple):
    """A player's state at one moment, as the player's own peer read it."""

    player: int  # the id of the player and of its peer
    life: int  # counts the player's spawns
    sent_at: int  # when the state was read, in milliseconds since the start
    x: float  # the position along x, in world units
    y: float  # the position along y
    z: float  # the position along z
    vx: float  # the velocity along x, in world units per second
    vy: float  # the velocity along y
    vz: float  # the velocity along z
    health: float  # from 1 down to 0

    @property
    def position(self) -> tuple[float, float, float]:
        """The tuple (x, y, z)."""
        return self.x, self.y, self.z


class PeerServices(Protocol):
    """What the simulator provides to a `Peer`."""

    peers: int
    radius: float

    def now(self) -> int: ...

    def state_of(self, peer: int) -> PlayerState: ...

    def post(self, sender: int, receiver: int, body: object, size: int) -> None: ...

    def listed(self) -> list[int]: ...


class Peer:
    """Base class for an overlay in Python. Override the `on_` methods, and keep `known` up to date.

    Each player that joins gets a new instance. Chat needs no code: the network sends it by unicast.
    """

    def __init__(self, machine: PeerServices, id: int, random: Random) -> None:
        self._machine = machine
        self.id = id  # of this peer and its player
        self.random = random  # this peer's own generator, fixed by the run's seed
        self.radius = machine.radius  # the radius of vision
        self.known: dict[int, PlayerState] = {}  # the other players that this peer's player sees, by id

    def on_join(self) -> None:
        """Called once, when the peer comes online. Set up its state here, not in `__init__`."""

    def on_round(self) -> None:
        """Called every `network_round` milliseconds. Send updates here."""

    def on_message(self, sender: int, message: Any) -> None:
        """Called for each packet that arrives, with the sender's id and the object that was sent."""

    def on_respawn(self) -> None:
        """Called when the peer's player has respawned somewhere else."""

    def on_leave(self) -> None:
        """Called when the peer leaves, but not when it crashes. It may still send packets."""

    @property
    def now(self) -> int:
        """The simulated time, in milliseconds since the start."""
        return self._machine.now()

    @property
    def state(self) -> PlayerState:
        """The state of this peer's own player, as of its last round, join or respawn."""
        return self._machine.state_of(self.id)

    def send(self, to: int, message: object, size: int) -> None:
        """Send `message`, uncopied, to peer `to` in one packet, charged as `size` bytes plus a header."""
        if not (isinstance(to, Integral) and 0 <= int(to) < self._machine.peers):
            raise ValueError(f"There is no peer {to!r} to send to.")
        if not (isinstance(size, Integral) and 0 <= int(size) <= _MAX_PAYLOAD):
            raise ValueError(f"A packet holds a whole number of bytes up to {_MAX_PAYLOAD}, not {size!r}.")
        self._machine.post(self.id, int(to), message, int(size))

    def bootstrap(self, count: int) -> list[int]:
        """The ids of up to `count` other random peers from the directory. Some may have crashed."""
        listed = self._machine.listed()
        chosen = self.random.sample(listed, min(count + 1, len(listed)))
        return [other for other in chosen if other != self.id][:count]
