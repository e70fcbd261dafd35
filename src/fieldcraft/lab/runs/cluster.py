"""Playing matches on a Dask cluster.

Each batch carries its bots, maps and settings as plain data, so a worker needs only the package, and any
worker can play it. If one is lost, Dask hands its batches to another.
"""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from pydantic_core import to_json

from fieldcraft.brains.bot import origin_of
from fieldcraft.core.errors import InputError
from fieldcraft.lab.batching import in_batches
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.schedule import Slot
from fieldcraft.lab.runs.records import Outcome
from fieldcraft.lab.runs.stages import Atlas
from fieldcraft.lab.runs.worker import Batch, Task
from fieldcraft.lab.version import VERSION
from fieldcraft.maps.packing import pack_level

PATIENCE = 10  # seconds, for the scheduler to answer and for a first worker to join

_BATCH_SECONDS = 0.25  # of play; Dask takes a few milliseconds to hand a batch out


class Cluster:
    """Get one from `connected`."""

    def __init__(self, experiment: Experiment, client: Any, address: str) -> None:
        self._experiment, self._client, self._address = experiment, client, address

    def play(self, slots: Iterable[Slot], atlas: Atlas) -> Generator[Outcome, None, None]:
        plan = self._experiment.plan

        def submit(tasks: list[Task]) -> Callable[[], list[Outcome]]:
            batch = Batch(plan.game, (VERSION, plan.rules_version), tasks)
            future = self._client.submit(batch, pure=False)
            return lambda: list(future.result())

        with _explaining(self._client, self._address):
            tasks = self._tasks(slots, atlas)
            yield from in_batches(tasks, submit, workers=self._count_threads, seconds=_BATCH_SECONDS)

    def _count_threads(self) -> int:
        """Asked again and again, so that workers which join late get work too."""
        return max(sum(self._client.nthreads().values()), 1)

    def _tasks(self, slots: Iterable[Slot], atlas: Atlas) -> Iterator[Task]:
        plan = self._experiment.plan
        settings = [to_json(case.settings) for case in plan.cases]

        @lru_cache(maxsize=len(self._experiment.listed) or 1)
        def packed(place: int) -> bytes | None:
            return None if (level := atlas(place)) is None else pack_level(level)

        @cache
        def recipe(case: int, entrant: int) -> Any:
            bot = self._experiment.bots[entrant]
            return origin_of(bot.with_parameters(plan.cases[case].params.get(entrant, {})))

        for slot in slots:
            bots = tuple(recipe(slot.case, entrant) for entrant in slot.bots)
            yield Task(settings[slot.case], packed(slot.map), bots, slot.seed)


@contextmanager
def connected(address: str, experiment: Experiment) -> Iterator[Cluster]:
    for entrant in experiment.plan.entrants:
        if entrant.python:
            cause = f"{entrant.name} is a Python bot, and no bot's Python is sent to a cluster."
            raise InputError(f"{cause} Leave out the bot, or --cluster.")
    if experiment.plan.python_game:
        raise InputError(
            "This game is your own, and no game's Python is sent to a cluster. Leave out --cluster."
        )
    for case in experiment.plan.cases:
        if case.python_overlay:  # a worker would run whatever file it has at that path
            cause = f"The overlay {case.python_overlay} is Python, which is not sent to a cluster."
            raise InputError(f"{cause} Leave out --cluster.")
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'fieldcraft[cluster]'.") from None
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        cure = "Start one with `dask scheduler`, and give its address, such as tcp://127.0.0.1:8786."
        raise InputError(f"No Dask scheduler answers at '{address}'. {cure}") from None
    with _without_tracebacks(), client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(
                f"The cluster has no workers. Start some with `dask worker {address}`."
            ) from None
        yield Cluster(experiment, client, address)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs one for a lost scheduler, of which the user gets a plain message."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(is_plain)
    try:
        yield
    finally:
        log.removeFilter(is_plain)


@contextmanager
def _explaining(client: Any, address: str) -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker:
        cause = "The same matches brought down several workers, perhaps for lack of memory."
        raise InputError(f"{cause} See their logs; a stored run goes on with --resume.") from None
    except ImportError as error:
        raise InputError(f"A worker lacks a package: {error}. Install Fieldcraft on every machine.") from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise InputError(
            f"The scheduler at {address} was lost. A stored run goes on with --resume."
        ) from None
