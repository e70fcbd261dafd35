"""What a game may offer besides `Game`, so that policies can be trained in it. It has two teams."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from fieldcraft.core.indirection import Pointers
from fieldcraft.games.lessons import Lesson


@dataclass(frozen=True)
class Edition:
    """One version of what a learner sees and does. Trained policies rely on it, so it never changes."""

    # In their order in the observation. A place, or a number with no greatest value, has a typical size.
    senses: Mapping[str, float | None]
    orders: Sequence[str]  # by the number of the action, as a Python bot would give them


class Learning(Protocol):
    """The game has the sense `time`. Its `World` is a tuple of arrays that includes the `minds`.

    Its engine does not stop for a Python bot whose mind `is_told`, and leaves a tick's senses to be read.
    """

    @property
    def editions(self) -> Mapping[int, Edition]: ...

    @property
    def ticks_per_second(self) -> int: ...

    @property
    def engine(self) -> Callable[[Any, int], int]:
        """The entry point that plays a world until a tick. It returns the Python bot to ask, or -1."""

    @property
    def step(self) -> Callable[[Pointers[Any], Lesson, int, int], None]:
        """The entry point that calls `teach` and `mark` for each world from a first to an end."""

    def world_of(self, match: Any) -> Any: ...

    def needs_python(self, world: Any) -> bool:
        """Whether a tick takes more than the engine does, even if no bot is written in Python."""
