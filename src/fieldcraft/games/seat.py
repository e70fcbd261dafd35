"""A seat for a person in a match. It is optional: a game offers one by making its matches `Seatable`."""

from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

MOUSE_BUTTON = "Mouse0"  # among keys, the main button

# What `Hands.aim` holds: a point of the level, or a stick's tilt, from -1 to 1, rightwards and upwards.
Aiming = Literal["point", "stick"]


@dataclass(frozen=True)
class Control:
    """Something that a person can do, and the keys that do it, named like a browser's KeyboardEvent.code."""

    command: str
    keys: tuple[str, ...]
    help: str


@dataclass(frozen=True)
class Hands:
    """What a person did during one tick."""

    held: frozenset[str] = frozenset()  # commands whose key was down at any time in it
    pressed: frozenset[str] = frozenset()  # and those of them whose key went down in it
    aim: tuple[float, float] | None = None

    def axis(self, less: str, more: str) -> float:
        return float((more in self.held) - (less in self.held))


@dataclass(frozen=True)
class Gauge:
    label: str
    value: float
    full: float


@dataclass(frozen=True)
class Dashboard:
    """What a person is told beside the picture."""

    alive: bool
    gauges: tuple[Gauge, ...]
    facts: tuple[tuple[str, str], ...]  # a label and its text
    notice: str  # what matters most just now, if anything
    target: int | None  # the bot that it is aiming at
    hidden: tuple[int, ...]  # enemies that are not to be drawn, since a brain would not know of them
    waypoint: tuple[str, tuple[float, ...]] | None = None  # what to head for, and where it is
    stand_in: int | None = None  # the bot to watch, once the person is out


class Seat(Protocol):
    """One bot's body under a person's control, with no power that its brain lacked."""

    @property
    def controls(self) -> tuple[Control, ...]: ...

    @property
    def aiming(self) -> Aiming: ...

    def obey(self, hands: Hands) -> None:
        """Set the controls for the next tick."""

    def dashboard(self) -> Dashboard: ...


@runtime_checkable
class Seatable(Protocol):
    def seat(self, index: int, *, y_up: bool) -> Seat:
        """Take a bot over before the first tick, for the whole match. `y_up` is the level's."""
