"""`GameClient`, the base class of a bot's connection to a real server. This module does not load Numba."""

from collections.abc import Iterable
from numbers import Integral
from typing import Protocol

from fieldcraft.net.overlays.peer import NodeServices, PlayerNode, PlayerState

MAX_DATAGRAM = 1472  # bytes: what a packet of 1,500 bytes can carry, so that nothing is sent in fragments


class ClientServices(NodeServices, Protocol):
    def send_to_server(self, client: int, data: bytes) -> None: ...

    def forget(self, client: int, player: int) -> None: ...


class GameClient(PlayerNode):
    """Base class that speaks your server's protocol in `run_load_test`. Override `encode` and `decode`.

    Each bot gets its own instance and its own UDP socket. It sees only the players that `decode` returns.
    """

    _machine: ClientServices

    timeout: float = 1000  # milliseconds without news of another player, after which the bot forgets it

    def encode(self, state: PlayerState) -> bytes | None:
        """Return the datagram that tells the server the bot's state, or None to send nothing this time."""
        raise NotImplementedError

    def decode(self, data: bytes) -> Iterable[PlayerState] | None:
        """Return the players' states in a datagram from the server, as `PlayerState`s or tuples like them.

        Return None if it has none. Raise any exception if it is not valid: the report counts those.
        """
        raise NotImplementedError

    def send(self, data: bytes) -> None:
        """Send the server a datagram other than an update, such as a login or an acknowledgement."""
        if not isinstance(data, bytes | bytearray):
            raise TypeError(f"A datagram must be bytes, not {type(data).__name__}.")
        if len(data) > MAX_DATAGRAM:
            raise ValueError(f"A datagram holds up to {MAX_DATAGRAM:,} bytes, not {len(data):,}.")
        self._machine.send_to_server(self.id, data)

    def forget(self, player: int) -> None:
        """Make the bot forget a player at once, as when the server says that it has gone out of range."""
        if not isinstance(player, Integral):
            raise TypeError(f"A player's id is a whole number, not {player!r}.")
        self._machine.forget(self.id, int(player))
