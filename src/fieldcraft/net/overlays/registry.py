"""Finding overlays by name."""

from functools import partial
from pathlib import Path

from fieldcraft.net.overlays.bubblestorm.overlay import BubbleStormOverlay
from fieldcraft.net.overlays.client_server import ClientServerOverlay
from fieldcraft.net.overlays.ideal import IdealOverlay
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.overlays.psense.overlay import PSenseOverlay
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.overlays.user_classes import load_peer_class
from fieldcraft.net.settings import PYTHON_OVERLAY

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
