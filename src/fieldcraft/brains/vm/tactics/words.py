"""What a bot's tactical words ask of its game. Unlike the rest of this package, it needs no Numba."""

import math
from collections.abc import Container
from typing import Protocol

from fieldcraft.core.errors import InputError

SIGHTINGS, HEADING = "self.sightings", "self.heading"  # keys of the senses
GROUND_WORDS = frozenset({"belief", "sightings", "losses"})  # those that read a team's memory of each spot
SIGHTING_WORDS = frozenset({"belief", "sightings", "enemies"})  # those that need to be told what a team sees


class _Rules(Protocol):
    @property
    def enemy_speed(self) -> float | None: ...


def check_rules(words: Container[str], rules: _Rules) -> None:
    """Refuse a bot whose words need a rule that its vocabulary's table `tactics` lacks."""
    if "belief" in words and rules.enemy_speed is None:
        cure = "Give the vocabulary a table `tactics` with `enemy_speed`."
        raise InputError(f"This bot uses belief(...), which must know how fast an enemy walks. {cure}")


def view_cosine(field_of_view: float) -> float:
    """The cosine of half a field of view in degrees; minus infinity for a view all round."""
    rounded = round(math.cos(math.radians(field_of_view / 2)), 12)  # the last bits differ between platforms
    return rounded if field_of_view < 360 else -math.inf
