"""Handing work out in batches that suit how long it takes, and taking the results back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Protocol, TypeVar

_BATCHES_AHEAD = 4  # for each worker; more would only hold results in memory
_LARGEST_BATCH = 500


class Timed(Protocol):
    @property
    def sim_seconds(self) -> float: ...


Task = TypeVar("Task")
Result = TypeVar("Result", bound=Timed)


def in_batches(
    tasks: Iterable[Task],
    submit: Callable[[list[Task]], Callable[[], list[Result]]],
    *,
    workers: Callable[[], int],
    seconds: float,
) -> Iterator[Result]:
    """Results in the order of the tasks. `submit` starts a batch, and returns what waits for its results.

    A match may take a millisecond or minutes. So batches start with one, and grow until they take about
    `seconds`: long enough to be worth handing out, and short enough to be shared evenly.
    """
    waiting, size = iter(tasks), 1
    running: deque[Callable[[], list[Result]]] = deque()
    while True:
        while len(running) < _BATCHES_AHEAD * workers() and (batch := list(islice(waiting, size))):
            running.append(submit(batch))
        if not running:
            return
        results = running.popleft()()
        spent = sum(result.sim_seconds for result in results)
        fitting = int(seconds * len(results) / spent) if spent else _LARGEST_BATCH
        size = max(1, min(fitting, 2 * size, _LARGEST_BATCH))
        yield from results
