"""A person as the controller of one bot: their keys and aim, and what they are shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from fieldcraft.games.kit.commands import HUMAN
from fieldcraft.games.kit.controllers import Controller

MOUSE_BUTTON = "Mouse0"  # among keys, the main button

# What `HumanInput.aim` holds: a point of the level, or a stick's tilt, from -1 to 1, rightwards and upwards.
Aiming = Literal["point", "stick"]


@dataclass(frozen=True)
class KeyBinding:
    """Something that a person can do, and the keys that do it, named like a browser's KeyboardEvent.code."""

    command: str
    keys: tuple[str, ...]
    help: str


@dataclass(frozen=True)
class HumanInput:
    """What a person did during one tick."""

    held: frozenset[str] = frozenset()  # commands whose key was down at any time in it
    pressed: frozenset[str] = frozenset()  # and those of them whose key went down in it
    aim: tuple[float, float] | None = None

    def axis(self, less: str, more: str) -> float:
        """-1 while the command `less` is held, 1 while `more` is, and 0 for neither or both."""
        return float((more in self.held) - (less in self.held))


@dataclass(frozen=True)
class Gauge:
    label: str
    value: float
    full: float


@dataclass(frozen=True)
class Hud:
    """The heads-up display: what a person is shown beside the picture."""

    alive: bool
    gauges: tuple[Gauge, ...]
    goal: str  # how the match is won
    facts: tuple[tuple[str, str], ...]  # a label and its text; the first is the one that decides the match
    notice: str  # what matters most just now, if anything
    target: int | None  # the bot that it is aiming at
    hidden: tuple[int, ...]  # bots that are not to be drawn, since a brain would not know of them
    waypoint: tuple[str, tuple[float, ...]] | None = None  # what to head for, and where it is
    stand_in: int | None = None  # the bot to watch, once the person is out
    pointers: tuple[tuple[str, int], ...] = ()  # the enemies to point to: a label, and the bot
    # Over a network, what the person's peer believes of each bot, to be drawn in place of the truth. The
    # names are columns of the replay's sheet "bots". None if there is no network.
    beliefs: dict[int, dict[str, float]] | None = None
    hidden_bullets: tuple[int, ...] = ()  # the rows of the sheet "bullets" that hidden bots fired


class HumanController(Controller, ABC):
    """A person's control of one bot. A game gives the person no power that a bot file lacks."""

    kind = HUMAN
    controls: tuple[KeyBinding, ...]
    aiming: Aiming

    @abstractmethod
    def apply_input(self, human_input: HumanInput) -> None:
        """Set the body's controls for the next tick."""

    @abstractmethod
    def hud(self) -> Hud:
        """What to show the person now."""


@runtime_checkable
class Playable(Protocol):
    """A Match in which a person can play."""

    def human_controller(self, index: int, *, y_up: bool) -> HumanController:
        """Take a bot over before the first tick, for the whole match. `y_up` is as in the Level."""
