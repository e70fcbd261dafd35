"""A pool of threads that survives a job which never returns.

The standard library's pool waits for every job, both when it is shut down and when Python exits.
"""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Generic, NamedTuple, TypeVar

from fieldcraft.core.errors import InputWarning
from fieldcraft.lab.run.stuck_code import POLL_SECONDS, Interruption, ThreadWatch, UserCall

_GRACE_SECONDS = 0.5  # for a job to end by itself when the pool is closed, before it is interrupted
_ABANDON_SECONDS = 1.5  # after the pool is closed, when a thread in the user's code is left behind
_STUCK_SECONDS = 0.3  # a call that has run for this long when it is interrupted is named

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class BotTimeout(NamedTuple, Generic[_Job, _Result]):
    """How long one call of a Python bot may take, and what its job gives if the call takes longer."""

    seconds: float
    result: Callable[[_Job, UserCall], _Result]


@dataclass
class _Batch(Generic[_Job, _Result]):
    jobs: list[_Job]
    results: list[_Result] = field(default_factory=list)  # of the first so many jobs
    collected: int = 0  # how many of the results have been handed over
    seconds: float = 0.0  # that the other results took
    error: BaseException | None = None
    has_ended: threading.Event = field(default_factory=threading.Event)


class _Worker(threading.Thread, Generic[_Job, _Result]):
    def __init__(self, work: "Callable[[_Worker[_Job, _Result]], None]") -> None:
        super().__init__(target=work, args=(self,), name="fieldcraft", daemon=True)
        self.watch = ThreadWatch(self)
        self.batch: _Batch[_Job, _Result] | None = None  # None unless it is working
        self.is_replaced = False  # whether another worker has taken over its batch


class ThreadPool(Generic[_Job, _Result]):
    """Works on batches of jobs, on up to `size` threads. One thread submits, waits and closes.

    `function` takes jobs and yields their results in order.
    """

    def __init__(
        self,
        function: Callable[[list[_Job]], Iterator[_Result]],
        size: int,
        stop: threading.Event,
        timeout: BotTimeout[_Job, _Result] | None = None,
    ) -> None:
        self._function = function
        self._size = size
        self._stop = stop
        self._timeout = timeout
        self._queue: SimpleQueue[_Batch[_Job, _Result] | None] = SimpleQueue()  # None ends a worker
        self._workers: list[_Worker[_Job, _Result]] = []
        self._lock = threading.Lock()  # over the fields of batches and workers

    def submit(self, jobs: list[_Job]) -> Callable[[], tuple[list[_Result], float]]:
        """Start a batch, as `in_batches` asks. The results of a slow batch come in several parts."""
        batch = _Batch[_Job, _Result](jobs)
        self._queue.put(batch)
        if len(self._workers) < self._size:
            self._start_worker(None)
        return partial(self._collect, batch)

    def close(self) -> None:
        """Set `stop`, and end the threads. Warn of each bot, game or overlay that is stuck.

        A thread that cannot be interrupted is left behind, unless it is compiling or in a kernel. Those end
        by themselves, and could crash Python if it exited meanwhile.
        """
        self._stop.set()
        for _ in self._workers:
            self._queue.put(None)
        waited, waiting = 0.0, self._workers
        stuck: dict[str, UserCall] = {}  # by file
        while waiting := [worker for worker in waiting if worker.is_alive()]:
            waiting[0].join(POLL_SECONDS)
            # Not by the clock, so that a call is seen several times before it is ended.
            waited += POLL_SECONDS
            for worker in [worker for worker in waiting if worker.is_alive()]:
                watch = worker.watch
                watch.poll()
                if watch.is_compiling or waited < _GRACE_SECONDS:
                    continue
                if watch.call and watch.seconds >= _STUCK_SECONDS and not worker.is_replaced:
                    stuck.setdefault(watch.call.file, watch.call)
                self._interrupt(worker)
                if waited >= _ABANDON_SECONDS and not watch.is_in_fieldcraft:
                    waiting.remove(worker)
        for call in stuck.values():
            warnings.warn(
                str(call.error("was stuck here, and has been stopped.")), InputWarning, stacklevel=2
            )

    def _start_worker(self, first: _Batch[_Job, _Result] | None) -> None:
        worker = _Worker[_Job, _Result](partial(self._work, first))
        self._workers.append(worker)
        worker.start()

    def _work(self, first: _Batch[_Job, _Result] | None, worker: _Worker[_Job, _Result]) -> None:
        with suppress(Interruption):
            batch = first or self._queue.get()
            while batch and self._run_batch(worker, batch):
                batch = self._queue.get()

    def _run_batch(self, worker: _Worker[_Job, _Result], batch: _Batch[_Job, _Result]) -> bool:
        """Run the jobs that have no result yet. Returns whether the worker is still wanted."""
        worker.batch = batch
        error = None
        try:
            jobs = batch.jobs[len(batch.results) :]
            results = self._function(jobs)
            for _ in jobs:
                if self._stop.is_set():
                    break
                began = time.perf_counter()
                result = next(results)
                with self._lock:
                    if worker.is_replaced:
                        break
                    batch.results.append(result)
                    batch.seconds += time.perf_counter() - began
        except BaseException as raised:
            error = raised
        with self._lock:
            worker.batch = None
            if not worker.is_replaced:
                batch.error = error
                batch.has_ended.set()
        return not (worker.is_replaced or self._stop.is_set())

    def _collect(self, batch: _Batch[_Job, _Result]) -> tuple[list[_Result], float]:
        while not batch.has_ended.wait(POLL_SECONDS):  # on Windows, Ctrl-C cannot end a wait with no timeout
            if self._timeout:
                self._enforce(self._timeout)
            if len(batch.results) > batch.collected:
                break  # so that a stuck job does not keep those before it from being stored
        with self._lock:
            if batch.error:
                raise batch.error
            results, seconds = batch.results[batch.collected :], batch.seconds
            batch.collected = len(batch.results)
            batch.seconds = 0.0
        return results, seconds

    def _enforce(self, timeout: BotTimeout[_Job, _Result]) -> None:
        """Give each job whose bot is over the limit its result, and its batch to a new worker."""
        for worker in list(self._workers):
            with self._lock:  # so that the worker cannot go on to its next job
                if not (batch := worker.batch):
                    continue
                worker.watch.poll()
                call, seconds = worker.watch.call, worker.watch.seconds
                if call and call.team is not None and seconds >= timeout.seconds and not worker.is_replaced:
                    worker.is_replaced = True
                    batch.results.append(timeout.result(batch.jobs[len(batch.results)], call))
                    batch.seconds += seconds
                    self._start_worker(batch)
            if worker.is_replaced and not worker.watch.is_compiling:
                self._interrupt(worker)

    def _interrupt(self, worker: _Worker[_Job, _Result]) -> None:
        with self._lock:
            if worker.batch:
                worker.watch.interrupt()
