"""The bots of a match from Python's side: asking those that are classes, and explaining any."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from fieldcraft.brains.bot import Bot, parts_of
from fieldcraft.brains.explaining import Reason, explain
from fieldcraft.brains.linking import Linked
from fieldcraft.brains.pilots import Pilot
from fieldcraft.brains.runtime.model import Minds
from fieldcraft.brains.runtime.thinking import memory_of
from fieldcraft.core.errors import InputError


class Crew:
    """Teams are of one size, and lie one after another among the minds."""

    def __init__(
        self, bots: Sequence[Bot], linked: Linked, minds: Minds, seed: int, clock: Callable[[], int]
    ) -> None:
        self._linked, self._minds, self._size = linked, minds, len(minds.values) // len(bots)
        self._pilots: dict[int, Pilot] = {}
        self.seconds = [0.0] * len(bots)  # the CPU time that each team has spent in Python

        def whereabouts(team: int, index: int) -> str:
            return f"{bots[team].name}, as bot {index} of team {team} at tick {clock()} with seed {seed},"

        for team, (program, make) in enumerate(map(parts_of, bots)):
            if make:
                for index in range(team * self._size, (team + 1) * self._size):
                    memory, where = memory_of(minds, index), partial(whereabouts, team, index)
                    self._pilots[index] = Pilot(make, program, linked.brains, memory, where, team)

    def ask(self, index: int) -> None:
        began = time.thread_time()
        self._pilots[index].decide()
        self.seconds[index // self._size] += time.thread_time() - began

    def check(self, index: int) -> None:
        if not 0 <= index < (count := len(self._minds.values)):
            raise InputError(f"There is no bot {index}. They are 0 to {count - 1}, first team first.")

    def explain(self, index: int) -> tuple[Reason, ...]:
        if index in self._pilots:
            return self._pilots[index].explain()
        return explain(self._linked, memory_of(self._minds, index))
