"""Playing many matches in parallel: on threads, or on a Dask cluster.

Results always come back in the order of the jobs, so no result depends on the executor or its workers.
"""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Protocol, TypeVar

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.lab.match import MatchSpec, Matchup
from fieldcraft.lab.outcome import MatchOutcome, play_match
from fieldcraft.lab.run.cluster_worker import BatchPacker, check_portable

CLUSTER_TIMEOUT_SECONDS = 10  # for the scheduler to answer, and for a first worker to join

_THREAD_BATCH_SECONDS = 0.04  # of work, handed to a thread at once
_CLUSTER_BATCH_SECONDS = 0.25  # longer, since Dask takes a few milliseconds to hand out a batch
_BATCHES_AHEAD = 4  # for each worker; more would only hold results in memory
_MAX_BATCH_SIZE = 500

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

ProgressCallback = Callable[[int, int], None]  # called with the number of matches played and their total


@dataclass(frozen=True)
class RunOptions:
    """Where matches are played and stored, as in the arguments of `compare`. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    out: FileName | None = None
    resume: bool = False
    progress: ProgressCallback | None = None

    def __post_init__(self) -> None:
        if self.resume and self.out is None:
            raise InputError("--resume goes on with the run in a folder. Name the folder with --out.")
        if self.cluster is not None and self.workers is not None:
            raise InputError("Give --workers or --cluster, not both: a cluster has workers of its own.")


class Executor(Protocol):
    """Plays matches in parallel. Get one from `open_executor`."""

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """Yield the outcomes in the order of `specs`. Closing the generator abandons the rest."""


@contextmanager
def open_executor(
    options: RunOptions, matchups: Iterable[Matchup], *, forfeit: bool = False
) -> Iterator[Executor]:
    """The executor that `options` ask for. A cluster refuses `matchups` with any of the user's Python."""
    if options.cluster is None:
        yield ThreadExecutor(options.workers, forfeit=forfeit)
        return
    for matchup in matchups:
        check_portable(matchup)
    with _dask_client(options.cluster) as client:
        yield ClusterExecutor(client, options.cluster)


class ThreadExecutor:
    """Works on `workers` threads, by default one for each core. `forfeit` is as for `play_match`."""

    def __init__(self, workers: int | None = None, *, forfeit: bool = False) -> None:
        self._workers = _count_cores() if workers is None else whole_number("workers", workers, least=1)
        self._forfeit = forfeit

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """See `Executor.play`."""

        def with_arena_prepared(spec: MatchSpec) -> MatchSpec:
            _ = spec.arena.prepared  # on the calling thread, so that it is done once and Ctrl-C stops it
            return spec

        stop = threading.Event()
        return self.map(
            partial(play_match, stop=stop, forfeit=self._forfeit), map(with_arena_prepared, specs), stop
        )

    def map(
        self, function: Callable[[_Job], _Result], jobs: Iterable[_Job], stop: threading.Event | None = None
    ) -> Generator[_Result, None, None]:
        """Yield `function(job)` for each job, in order. `jobs` is read lazily, on the calling thread.

        When the generator ends, fails or is closed, it sets `stop` and waits for the jobs that have started.
        So a slow `function` should watch `stop`, which nothing else may set.
        """
        stopped = stop or threading.Event()

        def work(batch: list[_Job]) -> tuple[list[_Result], float]:
            began = time.perf_counter()
            return [function(job) for job in batch if not stopped.is_set()], time.perf_counter() - began

        with ThreadPoolExecutor(self._workers, thread_name_prefix="fieldcraft") as pool:
            try:
                yield from in_batches(
                    jobs,
                    lambda batch: pool.submit(work, batch).result,
                    lambda: self._workers,
                    _THREAD_BATCH_SECONDS,
                )
            finally:
                stopped.set()
                pool.shutdown(cancel_futures=True)


class ClusterExecutor:
    """Plays matches on a Dask cluster. If a worker is lost, Dask hands its batches to another."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._packer = BatchPacker()

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """See `Executor.play`."""

        def submit(batch: list[MatchSpec]) -> Any:
            return self._client.submit(self._packer.pack(batch), pure=False).result

        with _explaining_cluster_errors(self._client, self._address):
            yield from in_batches(specs, submit, self._count_threads, _CLUSTER_BATCH_SECONDS)

    def _count_threads(self) -> int:
        """Asked for each batch, so that workers which join late get work too."""
        return max(sum(self._client.nthreads().values()), 1)


def in_batches(
    jobs: Iterable[_Job],
    submit: Callable[[list[_Job]], Callable[[], tuple[list[_Result], float]]],
    count_workers: Callable[[], int],
    target_seconds: float,
) -> Iterator[_Result]:
    """Hand out jobs in batches, and yield their results in order.

    `submit` starts a batch, and returns a function that waits for its results and the seconds that they took.
    A match may take a millisecond or minutes. So batches start with one job and grow until they take about
    `target_seconds`: long enough to be worth handing out, and short enough to be shared evenly.
    """
    waiting, size = iter(jobs), 1
    running: deque[Callable[[], tuple[list[_Result], float]]] = deque()
    while True:
        while len(running) < _BATCHES_AHEAD * count_workers() and (batch := list(islice(waiting, size))):
            running.append(submit(batch))
        if not running:
            return
        results, seconds = running.popleft()()
        fitting = int(target_seconds * len(results) / seconds) if seconds else _MAX_BATCH_SIZE
        size = max(1, min(fitting, 2 * size, _MAX_BATCH_SIZE))
        yield from results


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _dask_client(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'fieldcraft[cluster]'.") from None
    try:
        client = distributed.Client(address, timeout=CLUSTER_TIMEOUT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        cure = "Start one with `dask scheduler`, and give its address, such as tcp://127.0.0.1:8786."
        raise InputError(f"No Dask scheduler answers at '{address}'. {cure}") from None
    with _without_tracebacks(), client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_TIMEOUT_SECONDS)
        except TimeoutError:
            cure = f"Start some with `dask worker {address}`."
            raise InputError(f"The cluster has no workers. {cure}") from None
        yield client


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs a traceback when it loses the scheduler. The user gets a plain message instead."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(is_plain)
    try:
        yield
    finally:
        log.removeFilter(is_plain)


@contextmanager
def _explaining_cluster_errors(client: Any, address: str) -> Iterator[None]:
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
        cure = "A stored run goes on with --resume."
        raise InputError(f"The scheduler at {address} was lost. {cure}") from None
