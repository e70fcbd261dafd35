"""Playing many matches in parallel: on threads, or on a Dask cluster.

Results always come back in the order of the jobs, so no result depends on the executor or its workers.
"""

import logging
import os
import pickle
import pkgutil
import threading
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from typing import Any, Protocol, TypeVar

from fieldcraft.core.errors import InputError, InputWarning, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import as_external
from fieldcraft.lab.match import MatchSpec, Matchup
from fieldcraft.lab.outcome import MatchOutcome
from fieldcraft.lab.run.cluster_worker import BatchPacker, as_task, check_portable
from fieldcraft.lab.run.preparation import with_arenas_prepared
from fieldcraft.lab.run.referee import Referee
from fieldcraft.lab.run.thread_pool import BotTimeout, ThreadPool

CLUSTER_TIMEOUT_SECONDS = 10  # for the scheduler to answer, and for a first worker to join

_THREAD_BATCH_SECONDS = 0.04  # of work, handed to a thread at once
_CLUSTER_BATCH_SECONDS = 0.25  # longer, since Dask takes a few milliseconds to hand out a batch
_CLUSTER_POLL_SECONDS = 2  # between two checks, during a slow batch, that the cluster is still there
_BATCHES_AHEAD = 4  # for each worker; more would only hold results in memory
_MAX_BATCH_SIZE = 500

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

ProgressCallback = Callable[[int, int], None]  # called with the number of matches played and their total


@dataclass(frozen=True)
class RunOptions:
    """How matches are played and stored, as in the arguments of `tournament`. A run stores none of it."""

    workers: int | None = None
    cluster: str | None = None
    out: FileName | None = None
    resume: bool = False
    progress: ProgressCallback | None = None
    bot_timeout: float | None = None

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
    options: RunOptions, matchups: Iterable[Matchup], referee: Referee | None = None
) -> Iterator[Executor]:
    """The executor that `options` ask for. A cluster refuses `matchups` with any of the user's Python.

    The processes of an external game last until the block ends.
    """
    if options.cluster is None:
        with ExitStack() as stack:
            for matchup in islice(matchups, 1):  # all have the same game
                if external := as_external(matchup.game):
                    stack.enter_context(external.running())
            yield ThreadExecutor(options.workers, referee)
        return
    for matchup in matchups:
        check_portable(matchup)
    with _dask_client(options.cluster) as client:
        yield ClusterExecutor(client, options.cluster)


class ThreadExecutor:
    """Works on `workers` threads, by default one for each core. Without a `referee`, no bot forfeits."""

    def __init__(self, workers: int | None = None, referee: Referee | None = None) -> None:
        self._workers = _count_cores() if workers is None else whole_number("workers", workers, least=1)
        self._referee = referee or Referee()

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """See `Executor.play`."""
        stop, referee = threading.Event(), self._referee
        timeout = BotTimeout(referee.timeout_seconds, referee.timed_out) if referee.timeout_seconds else None
        with closing(with_arenas_prepared(specs, self._workers)) as prepared:
            to_play, to_confirm = tee(prepared)
            with closing(
                self._map_batches(partial(referee.play, stop=stop), to_play, stop, timeout)
            ) as outcomes:
                for outcome, spec in zip(outcomes, to_confirm, strict=True):
                    yield referee.confirm(spec, outcome)

    def map(
        self, function: Callable[[_Job], _Result], jobs: Iterable[_Job], stop: threading.Event | None = None
    ) -> Generator[_Result, None, None]:
        """Yield `function(job)` for each job, in order. `jobs` is read lazily, on the calling thread.

        When the generator ends, fails or is closed, it sets `stop`, and interrupts the jobs that do not end
        soon. So a slow `function` should watch `stop`, which nothing else may set.
        """
        return self._map_batches(partial(map, function), jobs, stop or threading.Event(), None)

    def _map_batches(
        self,
        function: Callable[[list[_Job]], Iterator[_Result]],
        jobs: Iterable[_Job],
        stop: threading.Event,
        timeout: BotTimeout[_Job, _Result] | None,
    ) -> Generator[_Result, None, None]:
        with closing(ThreadPool(function, self._workers, stop, timeout)) as pool:
            yield from in_batches(jobs, pool.submit, lambda: self._workers, _THREAD_BATCH_SECONDS)


class ClusterExecutor:
    """Plays matches on a Dask cluster. If a worker is lost, Dask hands its batches to another."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._packer = BatchPacker()

    def play(self, specs: Iterable[MatchSpec]) -> Generator[MatchOutcome, None, None]:
        """See `Executor.play`."""

        def submit(batch: list[MatchSpec]) -> Any:
            task = as_task(self._packer.pack(batch))
            future = self._client.submit(pickle.loads, task, key=f"fieldcraft-{uuid.uuid4()}")
            return partial(self._collect, future)

        with _explaining_lost_scheduler(self._client, self._address):
            yield from in_batches(specs, submit, self._count_threads, _CLUSTER_BATCH_SECONDS)

    def _collect(self, future: Any) -> Any:
        """Wait for a batch. An error that it raised on a worker is kept apart from the client's own."""
        has_warned = False
        while True:
            try:
                if (error := future.exception(timeout=_CLUSTER_POLL_SECONDS)) is None:
                    return future.result(timeout=_CLUSTER_POLL_SECONDS)  # it is lost if its worker leaves
                break
            except TimeoutError:
                if self._client.status != "running":
                    raise  # the scheduler is lost
                if not (self._client.nthreads() or has_warned):
                    cause = f"Every worker has left. Waiting for one: `dask worker {self._address}`."
                    warnings.warn(cause, InputWarning, stacklevel=2)
                    has_warned = True
        if isinstance(error, InputError | CancelledError):
            raise error
        raise InputError(self._explain(error)) from error

    def _explain(self, error: BaseException) -> str:
        """The message for an error on a worker."""
        from distributed import KilledWorker

        cure = "See the workers' logs; a stored run goes on with --resume."
        if isinstance(error, KilledWorker):
            return f"The same matches brought down several workers, perhaps for lack of memory. {cure}"
        if not isinstance(error, ImportError):
            return f"A worker raised {type(error).__name__}: {str(error).rstrip('.')}. {cure}"
        found = self._client.run(pkgutil.resolve_name, f"{as_task.__module__}:__name__", on_error="return")
        lacking = [address for address, name in found.items() if not isinstance(name, str)]
        worker = f"The worker at {min(lacking)}" if lacking else "A worker"
        return f"{worker} lacks a package: {error}. Install the same version of Fieldcraft on every worker."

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
    If that function gives only the first few results, it is called again for the rest.

    A match may take a millisecond or minutes. So batches start with one job and grow until they take about
    `target_seconds`: long enough to be worth handing out, and short enough to be shared evenly.
    """
    waiting, size = iter(jobs), 1
    running: deque[tuple[Callable[[], tuple[list[_Result], float]], int]] = deque()  # and the results due
    while True:
        while len(running) < _BATCHES_AHEAD * count_workers() and (batch := list(islice(waiting, size))):
            running.append((submit(batch), len(batch)))
        if not running:
            return
        collect, due = running.popleft()
        results, seconds = collect()
        if len(results) < due:
            running.appendleft((collect, due - len(results)))
        fitting = int(target_seconds * len(results) / seconds) if seconds else _MAX_BATCH_SIZE
        size = max(1, min(fitting, 2 * size, _MAX_BATCH_SIZE))
        yield from results


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _dask_client(address: str) -> Iterator[Any]:
    try:
        import distributed
        from distributed.comm.addressing import parse_address
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'fieldcraft[cluster]'.") from None
    cure = "Start one with `dask scheduler`, and give its address, such as tcp://127.0.0.1:8786."
    try:
        distributed.comm.registry.get_backend(parse_address(address)[0])
    except (ValueError, ImportError):
        raise InputError(f"'{address}' is not the address of a Dask scheduler. {cure}") from None
    try:
        client = distributed.Client(address, timeout=CLUSTER_TIMEOUT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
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
def _explaining_lost_scheduler(client: Any, address: str) -> Iterator[None]:
    from distributed.comm.core import CommClosedError

    try:
        yield
    except Exception as error:
        is_from_network = isinstance(error, CancelledError | CommClosedError | ConnectionError | TimeoutError)
        if client.status == "running" and not (
            is_from_network or isinstance(error.__cause__, CommClosedError)
        ):
            raise
        cure = "A stored run goes on with --resume."
        raise InputError(f"The scheduler at {address} was lost. {cure}") from None
