"""Finding out that a thread is stuck in the user's Python, and interrupting it.

Everything here reads the thread's stack from outside, so code that is not stuck pays nothing for it.
"""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from fieldcraft.core.errors import InputError
from fieldcraft.core.user_code import find_class

POLL_SECONDS = 0.1  # between two looks at a stack

_LONGEST_POLL_SECONDS = 1.0  # after a longer gap the whole process was suspended, which is no bot's fault
_INTERRUPTIONS_BEFORE_FREEZING = 5

_Describer = Callable[[Mapping[str, Any]], tuple[str, int | None]]


class UserCall(NamedTuple):
    """A call from Fieldcraft into the user's code that has not returned yet."""

    caller: FrameType  # Fieldcraft's frame
    subject: str  # who was called, as the start of a sentence
    team: int | None  # None unless a bot was called
    file: str
    line: int | None  # the line of `file` that is running

    def is_same(self, other: "UserCall | None") -> bool:
        """Whether `other` is this very call, seen at another time."""
        return other is not None and (other.caller, other.subject) == (self.caller, self.subject)

    def error(self, predicate: str) -> InputError:
        """An error at the running line, whose sentence is the subject followed by `predicate`."""
        return InputError(f"{self.subject} {predicate}", file=self.file, line=self.line)


class Interruption(BaseException):
    """Raised in a stuck thread. As with KeyboardInterrupt, `except Exception` does not catch it."""

    def __init__(self) -> None:
        """Python runs this in the interrupted thread.

        A loop with a bare `except` may catch every interruption. Its thread is put to sleep for good, or it
        would slow all the others. That is done only in the user's own file, where no library holds a lock.
        """
        if watch := getattr(threading.current_thread(), "watch", None):
            watch.interruptions += 1
            is_in_own_file = watch.call and sys._getframe(1).f_code.co_filename == watch.call.file
            if is_in_own_file and watch.interruptions > _INTERRUPTIONS_BEFORE_FREEZING:
                threading.Event().wait()


class ThreadWatch:
    """Times the call into the user's code that a thread is in. Another thread calls `poll` regularly."""

    def __init__(self, thread: threading.Thread) -> None:
        self.call: UserCall | None = None  # at the last poll
        self.seconds = 0.0  # for which that call has been seen to run
        self.is_compiling = False  # whether the thread was in Numba's compiler at the last poll
        self.is_in_fieldcraft = False  # whether its innermost frame was Fieldcraft's, as it is in a kernel
        self.interruptions = 0  # that have reached the thread
        self._thread = thread
        self._polled_at = time.monotonic()

    def poll(self) -> None:
        """Look at the thread's stack. Time spent compiling does not count towards `seconds`."""
        innermost = sys._current_frames().get(self._thread.ident or 0)
        stack = [frame for frame, _ in traceback.walk_stack(innermost)] if innermost else []
        packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in stack]
        functions = [frame.f_code.co_name for frame in stack]
        self.is_compiling = ("numba", "compile") in zip(packages, functions, strict=True)
        self.is_in_fieldcraft = packages[:1] == ["fieldcraft"]
        call, now = _innermost_call(stack, packages), time.monotonic()
        if not (call and call.is_same(self.call)):
            self.seconds = 0.0
        elif not self.is_compiling:
            self.seconds += min(now - self._polled_at, _LONGEST_POLL_SECONDS)
        self.call = call
        self._polled_at = now

    def interrupt(self, kind: type[BaseException] = Interruption) -> None:
        """Raise `kind` in the thread as soon as it runs Python. That does not wake a thread that waits."""
        ident = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(kind))


@contextmanager
def limiting_load_time(seconds: float | None) -> Iterator[None]:
    """Make a user's Python file fail to load if running it, on this thread, takes longer than `seconds`."""
    if seconds is None:
        yield
        return

    class Timeout(SystemExit):  # which the loader reports, and which the file's `except Exception` misses
        def __str__(self) -> str:
            return f"it took longer than {seconds:g} s, the limit of --bot-timeout."

    watch, is_done = ThreadWatch(threading.current_thread()), threading.Event()

    def enforce() -> None:
        while not is_done.wait(POLL_SECONDS):
            watch.poll()
            if watch.call and watch.seconds >= seconds:
                watch.interrupt(Timeout)

    threading.Thread(target=enforce, name="fieldcraft-load-timeout", daemon=True).start()
    try:
        yield
    finally:
        is_done.set()


def _innermost_call(stack: list[FrameType], packages: list[str]) -> UserCall | None:
    """`stack` begins with the innermost frame, and `packages` names the package of each frame."""
    users: list[FrameType] = []
    for frame, package in zip(stack, packages, strict=True):
        if package != "fieldcraft":
            users.append(frame)
        elif users and (describe := _callers().get(frame.f_code)):
            file = users[-1].f_code.co_filename
            line = next(user.f_lineno for user in users if user.f_code.co_filename == file)
            return UserCall(frame, *describe(frame.f_locals), file, line)
    return None


@cache
def _callers() -> dict[CodeType, _Describer]:
    """The functions that call the user's code, and how to get a subject and a team from their variables."""
    # Imported only now, since most runs need neither a custom game nor an overlay.
    from fieldcraft.games.custom.match import CustomMatch
    from fieldcraft.games.kit.controllers import PythonTeam
    from fieldcraft.net.overlays.python_overlay import PythonOverlay

    def deciding(names: Mapping[str, Any]) -> tuple[str, int]:
        return names["self"].whereabouts(names["turn"].bot, names["turn"].tick), names["self"].number

    def constructing(names: Mapping[str, Any]) -> tuple[str, int]:
        return names["self"].whereabouts(names["bot"], names["tick"]), names["self"].number

    def playing(names: Mapping[str, Any]) -> tuple[str, None]:
        return names["self"].whereabouts(names["self"].tick + 1), None

    def handling(names: Mapping[str, Any]) -> tuple[str, None]:
        return f"The overlay {names['self']._peer_class.__name__}, as peer {names['receiver']},", None

    return {
        PythonTeam.ask.__code__: deciding,
        PythonTeam.new_controller.__code__: constructing,
        CustomMatch._play.__code__: playing,
        PythonOverlay._handle.__code__: handling,
        find_class.__code__: lambda _: ("Loading the file", None),
    }
