"""Finding overlays by name."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.net.overlays.bubblestorm.overlay import BubbleStormOverlay
from fieldcraft.net.overlays.client_server import ClientServerOverlay
from fieldcraft.net.overlays.ideal import IdealOverlay
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.overlays.psense.overlay import PSenseOverlay
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.overlays.user_classes import declared_settings, load_peer_class, own_settings
from fieldcraft.net.settings import OWN_PREFIX, PYTHON_OVERLAY

_BUNDLED: dict[str, OverlayFactory] = {
    "ideal": IdealOverlay,
    "server": ClientServerOverlay,
    "psense": PSenseOverlay,
    "bubblestorm": BubbleStormOverlay,
}


def find_overlay(name: str) -> OverlayFactory:
    """The factory for a value of the setting `overlay`. If that names a .py file, the file is run."""
    if python := PYTHON_OVERLAY.fullmatch(name):
        return partial(PythonOverlay, load_peer_class(Path(python[1]), python[2]))
    return _BUNDLED[name]


def settings_for(
    overlay: OverlayFactory, values: Mapping[str, object], others: Iterable[OverlayFactory] = ()
) -> dict[str, object]:
    """`values` without the own settings of the `others`. Any other own setting must suit `overlay`."""
    theirs = {name for other in others for name in _own_names(other)} - _own_names(overlay)
    kept = {name: value for name, value in values.items() if name not in theirs}
    if peer := _peer_class(overlay):
        own_settings(peer, kept, OWN_PREFIX)
    elif stray := [name for name in kept if name.startswith(OWN_PREFIX)]:
        cure = suggest(stray[0], sorted(theirs)) or " Only an overlay in Python has settings of its own."
        raise InputError(f"There is no setting '{stray[0]}'.{cure}")
    return kept


def _peer_class(overlay: OverlayFactory) -> type[Peer] | None:
    return overlay.args[0] if isinstance(overlay, partial) else None


def _own_names(overlay: OverlayFactory) -> set[str]:
    peer = _peer_class(overlay)
    return {f"{OWN_PREFIX}{name}" for name in declared_settings(peer)} if peer else set()
