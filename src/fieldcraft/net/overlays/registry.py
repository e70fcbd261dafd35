"""Finding overlays by name."""

from functools import partial
from pathlib import Path

from fieldcraft.net.overlays.bubblestorm.overlay import BubbleStorm
from fieldcraft.net.overlays.ideal import Ideal
from fieldcraft.net.overlays.protocol import OverlayMaker
from fieldcraft.net.overlays.psense.overlay import PSense
from fieldcraft.net.overlays.scripted import Scripted, load_peer
from fieldcraft.net.overlays.server import ClientServer
from fieldcraft.net.settings import PYTHON_OVERLAY

_BUNDLED: dict[str, OverlayMaker] = {
    "ideal": Ideal,
    "server": ClientServer,
    "psense": PSense,
    "bubblestorm": BubbleStorm,
}


def find_overlay(name: str) -> OverlayMaker:
    """`name` is one that the settings accept."""
    if python := PYTHON_OVERLAY.fullmatch(name):
        return partial(Scripted, load_peer(Path(python[1]), python[2]))
    return _BUNDLED[name]
