"""What a workload is: players who move, chat and shoot, whatever the network does."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from fieldcraft.core.tables import Ints, Table, table
from fieldcraft.net.building import Population
from fieldcraft.net.port import Chat, Player

STEP = 100  # milliseconds
MOST_PEERS = 100_000
CHAT_PAYLOAD = 30  # bytes, where a recording does not say


class Frame(NamedTuple):
    """The end of one step. Its tables may be written again for the next."""

    players: Table[Player]
    chats: Table[Chat] = table(Chat, 0)
    shooters: Ints = np.zeros(0, np.int64)


class Workload(Protocol):
    @property
    def population(self) -> Population: ...

    def frames(self, steps: int) -> Iterator[Frame]:
        """From the start, and the same every time."""
