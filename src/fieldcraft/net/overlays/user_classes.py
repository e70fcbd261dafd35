"""A user's `Node` classes: loading them, their settings, and their errors. This does not load Numba."""

import math
import runpy
import traceback
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import is_file
from fieldcraft.core.user_code import files_run
from fieldcraft.net.overlays.peer import Node, OverlayNode, OverlayServices, Peer, PlayerState, ServerNode
from fieldcraft.net.settings import OWN_PREFIX

_Node = TypeVar("_Node", bound=Node)

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def run_file(path: Path, noun: str) -> dict[str, Any]:
    """Run a user's file, and return its globals. `noun` is what errors call it, such as "overlay"."""
    if not is_file(path):
        raise InputError("There is no such file.", file=path)
    try:
        files_run.add(path)
        return runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise _locate_error(error, [str(path)], noun) from error


def pick_class(
    values: Mapping[str, Any], path: Path, name: str | None, base: type[_Node], noun: str
) -> type[_Node]:
    """The subclass of `base` called `name` among a file's globals. With no `name`, there must be just one."""
    found = {
        key: value
        for key, value in values.items()
        if isinstance(value, type) and issubclass(value, base) and value is not base
    }
    if name is None and len(found) > 1:
        raise InputError(f"Name one of its {noun}s, as in {path.name}:{next(iter(found))}.", file=path)
    if (name or next(iter(found), "")) not in found:
        cause = f"It has no class {f'{name} ' if name else ''}derived from fieldcraft.{base.__name__}."
        raise InputError(cause + suggest(name or "", found), file=path)
    return found[name or next(iter(found))]


def load_peer_class(path: Path, name: str | None) -> type[Peer]:
    """Run a file and return its `Peer` subclass `name`. With no `name`, the file must have just one."""
    return pick_class(run_file(path, "overlay"), path, name, Peer, "overlay")


class PeerFactory:
    """Makes the peers of an overlay and its server, with their settings. `given` overrides the defaults."""

    def __init__(self, peer: type[Peer], given: Mapping[str, object]) -> None:
        server = peer.server_class  # a class may use this name, and `settings`, for something else
        self.peer = peer
        self.server = server if isinstance(server, type) and issubclass(server, ServerNode) else None
        self._settings = own_settings(peer, given, OWN_PREFIX)
        self._is_overridden = bool(given)

    def new_node(self, services: OverlayServices, id: int, random: Random) -> Peer | ServerNode:
        if self.server and id == services.peers:
            server = self.server(services, id, random)
            server.settings = declared_settings(self.server) | self._settings
            return server
        peer = self.peer(services, id, random)
        if self._is_overridden:
            peer.settings = dict(self._settings)
        return peer


def seen_states(peer: Peer, peers: int, room: int) -> tuple[list[PlayerState], int]:
    """The states in `peer.known`, or the nearest `room` of them, and how many were left out."""
    states = [state for player, state in peer.known.items() if player != peer.id]
    if not all(isinstance(state, PlayerState) and 0 <= state.player < peers for state in states):
        raise TypeError("`known` may hold only the states of other peers.")
    if len(states) <= room:
        return states, 0
    here = peer.state.position
    states.sort(key=lambda state: math.dist(here, OverlayNode.predict(peer, state).position))
    return states[:room], len(states) - room


def declared_settings(node: type[Node]) -> dict[str, Any]:
    """The class's own settings, with their defaults."""
    return dict(node.settings) if isinstance(node.settings, Mapping) else {}


def own_settings(node: type[Node], given: Mapping[str, object], prefix: str) -> dict[str, Any]:
    """The class's defaults, overridden by those of `given` whose names begin with `prefix`."""
    values = declared_settings(node)
    keys = {f"{prefix}{name}": name for name, default in values.items() if type(default) in _KINDS}
    for key, value in given.items():
        if not key.startswith(prefix):
            continue
        if key not in keys:
            cure = suggest(key, keys) or " Give it a default in the class's `settings`."
            raise InputError(f"{node.__name__} has no setting '{key}'.{cure}")
        kind = type(values[keys[key]])
        if type(value) is not kind and not (kind is float and type(value) is int):
            raise InputError(f"The setting {key} cannot be {value!r}: it should be {_KINDS[kind]}.")
        values[keys[key]] = kind(value)
    return values


def callback_error(error: Exception, noun: str, *classes: type | None) -> InputError:
    """The error that reports an exception in a method of one of the user's `classes`."""
    bases = [base for each in classes if each for base in each.__mro__]
    files = [
        value.__code__.co_filename
        for base in bases
        if not base.__module__.startswith("fieldcraft.")
        for value in vars(base).values()
        if hasattr(value, "__code__")
    ]
    return _locate_error(error, files or [bases[0].__name__], noun)


def _locate_error(error: BaseException, files: list[str], noun: str) -> InputError:
    """An InputError that names the last line of the user's files in the traceback."""
    file, line = files[0], error.lineno if isinstance(error, SyntaxError) else None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in files:
            file, line = frame.f_code.co_filename, number
    return InputError(f"The {noun} raised {type(error).__name__}: {error}", file=file, line=line)
