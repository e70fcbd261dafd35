"""Running an overlay that a user has written as a `Peer`, on the same compiled links as the others."""

import math
import runpy
import traceback
from pathlib import Path
from random import Random

import numpy as np

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import is_file
from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.tables import Ints, columns
from fieldcraft.net.building import Population
from fieldcraft.net.chat import hear, say_directly
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.peer import Peer, PlayerState
from fieldcraft.net.overlays.protocol import contact_edges
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import CHAT, FIRST_OWN_KIND, JOIN, JUMP, LEAVE, MILLISECOND, ROUND, SAY, Net
from fieldcraft.net.wheel import new_message

_USERS, _END_OF_STEP = FIRST_OWN_KIND, -1


class Scripted:
    def __init__(self, peer: type[Peer], net: Net, settings: NetworkSettings, population: Population) -> None:
        self.peers, self.radius = len(population), population.radius
        self._peer_class, self._net = peer, net
        self._online: dict[int, Peer] = {}
        self._bodies: dict[int, object] = {}  # by message, whose rows are used again
        self._states = columns(net.avatars)[list(PlayerState._fields)]
        self._pull, self._post = specialised(_pull, net), specialised(_post, net, 0, 0, 0)

    def run(self) -> None:
        try:
            while (event := self._pull(self._net))[0] != _END_OF_STEP:
                self._handle(*event)
            for peer in self._online.values():
                self._show(peer)
        except Exception as error:
            raise _failure(error, self._peer_class) from error

    def edges(self) -> tuple[Ints, Ints]:
        return contact_edges(self._net)

    def metrics(self) -> dict[str, float]:
        return {}

    def now(self) -> int:
        return int(self._net.clock[0].now) // MILLISECOND

    def state_of(self, peer: int) -> PlayerState:
        return PlayerState(*self._states[peer].item())

    def post(self, sender: int, receiver: int, body: object, size: int) -> None:
        self._bodies[self._post(self._net, sender, receiver, size)] = body

    def listed(self) -> list[int]:
        return list(self._net.directory[: self._net.clock[0].listed].tolist())

    def _handle(self, kind: int, receiver: int, sender: int, message: int, tag: int) -> None:
        if kind == JOIN:
            random = Random(int(self._net.avatars[receiver].key) + self.now())
            self._online[receiver] = self._peer_class(self, receiver, random)
            self._online[receiver].on_join()
        elif (peer := self._online.get(receiver)) is None:
            return
        elif kind == _USERS:
            peer.on_message(sender, self._bodies.pop(message))
        elif kind == ROUND:
            peer.on_round()
        elif kind == JUMP:
            peer.on_respawn()
        elif kind == LEAVE:
            del self._online[receiver]
            if tag:
                peer.on_leave()

    def _show(self, peer: Peer) -> None:
        """Copy what a peer knows to where the game reads it: the nearest, if there is no room for all."""
        net, room = self._net, self._net.contact_ids.shape[1]
        states = [state for player, state in peer.known.items() if player != peer.id]
        if not all(isinstance(state, PlayerState) and 0 <= state.player < self.peers for state in states):
            raise TypeError("`known` may hold only the states of other peers.")
        if len(states) > room:
            net.ledger[0].crowded_out += len(states) - room
            here = peer.state.position
            states = sorted(states, key=lambda state: math.dist(here, state.position))[:room]
        known = columns(net.known)
        known[peer.id, : len(states)] = np.array(states, known.dtype)
        net.known_counts[peer.id] = len(states)


@entry_point
def _pull(net: Net) -> tuple[int, int, int, int, int]:
    """The kind, receiver, sender, message and tag of the next event that is not chat."""
    while next_event(net):
        event = current_event(net)
        if event.kind == SAY:
            say_directly(net, event.receiver, event.message)
        elif event.kind == CHAT:
            hear(net, event.receiver, event.message)
        else:
            return event.kind, event.receiver, event.sender, event.message, event.tag
    return _END_OF_STEP, 0, 0, 0, 0


@entry_point
def _post(net: Net, sender: int, receiver: int, size: int) -> int:
    message = new_message(net)
    send(net, sender, receiver, _USERS, message, size)
    return message


def load_peer(path: Path, name: str | None) -> type[Peer]:
    """Run a file, and find the overlay in it. With no `name`, it must have just one."""
    if not is_file(path):
        raise InputError("There is no such file.", file=path)
    try:
        values = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise _blame(error, str(path)) from error
    found = {
        key: value
        for key, value in values.items()
        if isinstance(value, type) and issubclass(value, Peer) and value is not Peer
    }
    if name is None and len(found) > 1:
        raise InputError(f"Name one of its overlays, as in {path.name}:{next(iter(found))}.", file=path)
    if (name or next(iter(found), "")) not in found:
        cause = f"It has no class {f'{name} ' if name else ''}derived from fieldcraft.Peer."
        raise InputError(cause + suggest(name or "", found), file=path)
    return found[name or next(iter(found))]


def _failure(error: Exception, peer: type[Peer]) -> InputError:
    methods = [value.__code__ for value in vars(peer).values() if hasattr(value, "__code__")]
    return _blame(error, methods[0].co_filename if methods else peer.__name__)


def _blame(error: BaseException, file: str) -> InputError:
    """Name the last line of the user's file that was reached."""
    line = error.lineno if isinstance(error, SyntaxError) else None
    for frame, number in traceback.walk_tb(error.__traceback__):
        line = number if frame.f_code.co_filename == file else line
    return InputError(f"The overlay raised {type(error).__name__}: {error}", file=file, line=line)
