"""Loading a user's `Peer` class, and running it on the same compiled links as the bundled overlays."""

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
from fieldcraft.core.user_code import files_run
from fieldcraft.net import events
from fieldcraft.net.chat import deliver_chat, unicast_chat
from fieldcraft.net.events import FIRST_OVERLAY_KIND, new_message
from fieldcraft.net.game_interface import Population
from fieldcraft.net.links import current_event, next_event, send
from fieldcraft.net.overlays.peer import Peer, PlayerState
from fieldcraft.net.overlays.protocol import Overlay, contact_edges
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import MILLISECOND, NetState

_USER_PACKET = FIRST_OVERLAY_KIND
_END_OF_TICK = -1


class PythonOverlay(Overlay):
    """Passes each event to the `Peer` instance of its player, and provides the `PeerServices`."""

    def __init__(
        self, peer: type[Peer], net: NetState, settings: NetworkSettings, population: Population
    ) -> None:
        self.peers = len(population)
        self.radius = population.radius
        self._peer_class = peer
        self._net = net
        self._online: dict[int, Peer] = {}
        self._bodies: dict[int, object] = {}  # the objects in flight, by their message's row
        self._states = columns(net.avatars)[list(PlayerState._fields)]
        self._next_event = specialised(_next_python_event, net)
        self._post = specialised(_post, net, 0, 0, 0)

    def run(self) -> None:
        try:
            while (event := self._next_event(self._net))[0] != _END_OF_TICK:
                self._handle(*event)
            for peer in self._online.values():
                self._publish_known(peer)
        except Exception as error:
            raise _callback_error(error, self._peer_class) from error

    def edges(self) -> tuple[Ints, Ints]:
        return contact_edges(self._net)

    def now(self) -> int:
        return int(self._net.clock[0].now) // MILLISECOND

    def state_of(self, peer: int) -> PlayerState:
        return PlayerState(*self._states[peer].item())

    def post(self, sender: int, receiver: int, body: object, size: int) -> None:
        self._bodies[self._post(self._net, sender, receiver, size)] = body

    def listed(self) -> list[int]:
        return list(self._net.directory[: self._net.clock[0].listed].tolist())

    def _handle(self, kind: int, receiver: int, sender: int, message: int, tag: int) -> None:
        if kind == events.JOIN:
            random = Random(int(self._net.avatars[receiver].key) + self.now())
            self._online[receiver] = self._peer_class(self, receiver, random)
            self._online[receiver].on_join()
        elif (peer := self._online.get(receiver)) is None:
            return
        elif kind == _USER_PACKET:
            peer.on_message(sender, self._bodies.pop(message))
        elif kind == events.ROUND:
            peer.on_round()
        elif kind == events.RESPAWN:
            peer.on_respawn()
        elif kind == events.LEAVE:
            del self._online[receiver]
            if tag:
                peer.on_leave()

    def _publish_known(self, peer: Peer) -> None:
        """Copy `peer.known` to the table that the game reads. If they do not all fit, keep the nearest."""
        net, room = self._net, self._net.contact_ids.shape[1]
        states = [state for player, state in peer.known.items() if player != peer.id]
        if not all(isinstance(state, PlayerState) and 0 <= state.player < self.peers for state in states):
            raise TypeError("`known` may hold only the states of other peers.")
        if len(states) > room:
            net.counters[0].crowded_out += len(states) - room
            here = peer.state.position
            states = sorted(states, key=lambda state: math.dist(here, state.position))[:room]
        known = columns(net.known)
        known[peer.id, : len(states)] = np.array(states, known.dtype)
        net.known_counts[peer.id] = len(states)


@entry_point
def _next_python_event(net: NetState) -> tuple[int, int, int, int, int]:
    """Handle chat, and return the kind, receiver, sender, message and tag of the next other event."""
    while next_event(net):
        event = current_event(net)
        if event.kind == events.SAY:
            unicast_chat(net, event.receiver, event.message)
        elif event.kind == events.CHAT:
            deliver_chat(net, event.receiver, event.message)
        else:
            return event.kind, event.receiver, event.sender, event.message, event.tag
    return _END_OF_TICK, 0, 0, 0, 0


@entry_point
def _post(net: NetState, sender: int, receiver: int, size: int) -> int:
    message = new_message(net)
    send(net, sender, receiver, _USER_PACKET, message, size)
    return message


def load_peer_class(path: Path, name: str | None) -> type[Peer]:
    """Run a file and return its `Peer` subclass `name`. With no `name`, the file must have just one."""
    if not is_file(path):
        raise InputError("There is no such file.", file=path)
    try:
        files_run.add(path)
        values = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise _locate_error(error, str(path)) from error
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


def _callback_error(error: Exception, peer: type[Peer]) -> InputError:
    methods = [value.__code__ for value in vars(peer).values() if hasattr(value, "__code__")]
    return _locate_error(error, methods[0].co_filename if methods else peer.__name__)


def _locate_error(error: BaseException, file: str) -> InputError:
    """An InputError that names the last line of the user's file in the traceback."""
    line = error.lineno if isinstance(error, SyntaxError) else None
    for frame, number in traceback.walk_tb(error.__traceback__):
        line = number if frame.f_code.co_filename == file else line
    return InputError(f"The overlay raised {type(error).__name__}: {error}", file=file, line=line)
