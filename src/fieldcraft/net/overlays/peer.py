"""`Peer` and `ServerNode`, the base classes of an overlay in Python. This module does not load Numba.

Users' subclasses may already use any name that is added here. So an addition must be a method that only the
user calls, or an attribute that a subclass can hide and assign to, such as a `cached_property`.
"""

from collections.abc import Hashable, Mapping
from functools import cached_property
from numbers import Integral, Real
from random import Random
from typing import Any, ClassVar, NamedTuple, Protocol

from fieldcraft.net.overlays.own_metrics import OwnMetrics
from fieldcraft.net.overlays.timers import Timers

MAX_PAYLOAD = 65507  # bytes in a UDP datagram

_MAX_DELAY = 86_400_000  # milliseconds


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


class NodeServices(Protocol):
    """What the simulator, or a process with real sockets, provides to a `Node`."""

    radius: float
    timers: Timers
    own_metrics: OwnMetrics

    def now(self) -> int: ...

    def state_of(self, peer: int) -> PlayerState: ...


class OverlayServices(NodeServices, Protocol):
    """What an `OverlayNode` needs besides."""

    peers: int
    has_server: bool  # if so, its id is `peers`
    dead_reckoning: bool

    def is_update_due(self, peer: int) -> bool: ...

    def uplink_of(self, node: int) -> float: ...

    def post(self, sender: int, receiver: int, body: object, size: int) -> None: ...

    def listed(self) -> list[int]: ...


class Node:
    """A user's code on one host: a peer, a server, or a client of a real server."""

    settings: Mapping[str, Any] = {}  # the class's own settings: defaults in the class, values in an instance

    def __init__(self, machine: NodeServices, id: int, random: Random) -> None:
        self._machine = machine
        self.id = id  # of this node. A peer or a client has the id of its player
        self.random = random  # this node's own generator, fixed by the run's seed
        self.radius = machine.radius  # the radius of vision

    def on_timer(self, name: Any) -> None:
        """Called when a timer is due, with the name that `set_timer` was given."""

    @property
    def now(self) -> int:
        """The game's time, in milliseconds since the start."""
        return self._machine.now()

    def set_timer(self, name: Hashable, delay: float, *, repeat: bool = False) -> None:
        """Call `on_timer(name)` in `delay` milliseconds, once or repeatedly. Replaces any of that name."""
        if not (isinstance(delay, Real) and 1 <= delay <= _MAX_DELAY):
            raise ValueError(f"A timer's delay is from 1 to {_MAX_DELAY:,} milliseconds, not {delay!r}.")
        whole = round(delay)
        self._machine.timers.start(self.id, name, self._machine.now() + whole, whole if repeat else None)

    def cancel_timer(self, name: Hashable) -> None:
        """Stop the timer of that name, if there is one."""
        self._machine.timers.cancel(self.id, name)

    def count(self, name: str, amount: float = 1) -> None:
        """Add to a metric of your own, which is reported as a rate per player and second."""
        self._machine.own_metrics.add(name, amount, is_rate=True)

    def measure(self, name: str, value: float) -> None:
        """Give one value of a metric of your own, which is reported as the mean of its values."""
        self._machine.own_metrics.add(name, value, is_rate=False)


class PlayerNode(Node):
    """A node that runs on a player's machine."""

    def on_join(self) -> None:
        """Called once, when the player comes online. Set up the instance here, not in `__init__`."""

    def on_respawn(self) -> None:
        """Called when the player has respawned somewhere else."""

    def on_leave(self) -> None:
        """Called when the player leaves, but not when it crashes. It may still send packets."""

    @property
    def state(self) -> PlayerState:
        """The state of this node's own player, as of its last round, timer, join or respawn."""
        return self._machine.state_of(self.id)


class OverlayNode(Node):
    """A node that exchanges messages with the other nodes of its overlay."""

    _machine: OverlayServices

    def on_round(self) -> None:
        """Called every `network_round` milliseconds. Send updates here."""

    def on_message(self, sender: int, message: Any) -> None:
        """Called for each packet that arrives, with the sender's id and the object that was sent."""

    @cached_property
    def uplink(self) -> float:
        """How fast this node can send, in kbit/s. With `fast_hosts`, some peers are faster than others."""
        return self._machine.uplink_of(self.id)

    def predict(self, state: PlayerState) -> PlayerState:
        """`state` moved along its velocity until now, if the setting `dead_reckoning` is on."""
        if not self._machine.dead_reckoning:
            return state
        age = (self._machine.now() - state.sent_at) / 1000
        x, y, z = state.x + age * state.vx, state.y + age * state.vy, state.z + age * state.vz
        return PlayerState(*state[:3], x, y, z, *state[6:])

    def send(self, to: int, message: object, size: int) -> None:
        """Send `message`, uncopied, to node `to` in one packet, charged as `size` bytes plus a header."""
        if not (isinstance(to, Integral) and 0 <= int(to) < self._machine.peers + self._machine.has_server):
            raise ValueError(f"There is no peer {to!r} to send to.")
        if not (isinstance(size, Integral) and 0 <= int(size) <= MAX_PAYLOAD):
            raise ValueError(f"A packet holds a whole number of bytes up to {MAX_PAYLOAD}, not {size!r}.")
        self._machine.post(self.id, int(to), message, int(size))

    def bootstrap(self, count: int) -> list[int]:
        """The ids of up to `count` other random peers from the directory. Some may have crashed."""
        listed = self._machine.listed()
        chosen = self.random.sample(listed, min(count + 1, len(listed)))
        return [other for other in chosen if other != self.id][:count]


class ServerNode(OverlayNode):
    """Base class for the server of an overlay in Python. A `Peer` class names it as its `server_class`.

    The server has no player, and knows only what the peers send it. It gets the `Peer` class's `settings`.
    """

    def on_start(self) -> None:
        """Called once, before any peer joins. Set up the server's state here, not in `__init__`."""


class Peer(PlayerNode, OverlayNode):
    """Base class for an overlay in Python. Override the `on_` methods, and keep `known` up to date.

    Each player that joins gets a new instance. Chat needs no code: the network sends it by unicast.
    """

    server_class: ClassVar[type[ServerNode] | None] = None  # the class of the overlay's server, if it has one

    def __init__(self, machine: OverlayServices, id: int, random: Random) -> None:
        super().__init__(machine, id, random)
        self.known: dict[int, PlayerState] = {}  # the other players that this peer's player sees, by id

    def update_due(self) -> bool:
        """Whether to send `state` in this round. It is always true unless there is an `update_threshold`."""
        return self._machine.is_update_due(self.id)

    @cached_property
    def server_id(self) -> int:
        """The id by which to send to the server."""
        if not self._machine.has_server:
            raise ValueError("There is no server. Set server_class to a class derived from fc.ServerNode.")
        return self._machine.peers
