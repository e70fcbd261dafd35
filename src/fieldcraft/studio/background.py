"""Slow work, kept off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def in_background(work: Callable[[], Result]) -> asyncio.Future[Result]:
    """On a daemon thread. A pool's would keep Ctrl+C waiting for a long match, or for the compiler."""
    outcome = Future[Result]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=run, name="fieldcraft-studio", daemon=True).start()
    return asyncio.wrap_future(outcome)
