"""One process of a game: starting it, sending it a line, waiting for its answer, and keeping its log.

Each pipe has a thread of its own, since Windows cannot wait on several. So whatever the game does with its
streams, the caller blocks only on a queue, with a timeout.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from fieldcraft.core.files import MEGABYTE
from fieldcraft.games.external import supervisor

MAX_LINE_BYTES = 16 * MEGABYTE  # of an answer, unless it was asked for frames

_POLL_SECONDS = 0.05  # between two looks at the caller's `stop`
_DRAIN_SECONDS = 1.0  # to read what a game wrote before it ended
_STANDARD_STREAMS = 3
_CHUNK_BYTES = 1 << 16
_LOG_BYTES = 4000
_LOG_LINES = 15  # of each stream
_LOG_LINE_LENGTH = 300
_MAX_WAITING_ANSWERS = 2  # the second is wrong already, so a flood of them need not be kept
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class NoAnswerError(Exception):
    """The process crashed or ran out of time. The text completes a sentence that begins 'The game'."""


class _LogTail:
    """The end of what a game has written to one stream."""

    def __init__(self) -> None:
        self._text = b""

    def add(self, text: bytes) -> None:
        self._text = (self._text + text[-_LOG_BYTES:])[-_LOG_BYTES:]

    def lines(self) -> list[str]:
        lines = _COLOUR_CODE.sub("", self._text.decode(errors="replace")).expandtabs(4).splitlines()
        return [shortened(line.rstrip(), _LOG_LINE_LENGTH) for line in lines if line.strip()][-_LOG_LINES:]


class GameProcess:
    """A running game. One thread at a time may use it, and must end it with `kill`."""

    def __init__(self, command: Sequence[str], folder: Path, scratch: Path) -> None:
        """Start `command` in `folder`. The folder `scratch` is removed if Fieldcraft is killed."""
        self._requests = SimpleQueue[bytes | None]()  # None closes the game's input
        self._answers = SimpleQueue[dict[str, Any] | None]()  # None when its output has ended
        self._line_limit = MAX_LINE_BYTES
        self._output = _LogTail()
        self._errors = _LogTail()  # kept apart, so that chatter cannot push out a stack trace
        theirs, ours = _new_pipe()
        self._lifeline = os.fdopen(ours, "wb", buffering=0)
        try:
            self._supervisor = _start_supervisor(theirs, [str(scratch), *command], folder)
        except BaseException:
            self._lifeline.close()
            raise
        finally:
            os.close(theirs)
        _serve(self._write_requests, self._supervisor.stdin)
        self._readers = [
            _serve(self._read_output, self._supervisor.stdout),
            _serve(self._read_errors, self._supervisor.stderr),
        ]

    def ask(self, request: bytes, timeout: float, line_limit: int, stop: threading.Event | None) -> Any:
        """Send a line, and return the next answer. Raises NoAnswerError, or CancelledError on `stop`."""
        self._line_limit = line_limit
        self._requests.put(request)
        deadline = time.monotonic() + timeout
        while not (stop and stop.is_set()):
            try:
                answer = self._answers.get(timeout=min(_POLL_SECONDS, timeout))
            except Empty:
                if self._supervisor.poll() is not None:  # a process that escaped may hold the pipe open
                    self._readers[0].join(_DRAIN_SECONDS)
                    self._answers.put(None)
                elif time.monotonic() >= deadline:
                    raise NoAnswerError(f"gave no answer in {timeout:g} s") from None
                continue
            if answer is None:
                raise NoAnswerError(_describe_exit(self._supervisor.wait()))
            return answer
        raise CancelledError

    def close_input(self) -> None:
        """Tell the game that there are no more matches."""
        with suppress(OSError):  # it may have ended already
            self._lifeline.write(supervisor.CLOSING)
        self._requests.put(None)

    def kill(self, grace_seconds: float = 0.0) -> None:
        """End the game and all that it started, unless it ends by itself within `grace_seconds`."""
        try:
            self._readers[0].join(max(grace_seconds, 0.0))
        finally:
            with suppress(OSError), self._lifeline:
                self._lifeline.write(supervisor.KILL)
            self._supervisor.wait()
            self._requests.put(None)
        for reader in self._readers:
            reader.join(_DRAIN_SECONDS)

    def log_tail(self) -> list[str]:
        """The last lines that the game wrote, apart from its answers."""
        return self._output.lines() + self._errors.lines()

    def _write_requests(self, stream: IO[bytes]) -> None:
        while request := self._requests.get():
            while request:
                request = request[stream.write(request) :]

    def _read_errors(self, stream: IO[bytes]) -> None:
        while chunk := stream.read(_CHUNK_BYTES):
            self._errors.add(chunk)

    def _read_output(self, stream: IO[bytes]) -> None:
        pending = bytearray()  # a line that has not ended yet
        is_too_long = False
        while chunk := stream.read(_CHUNK_BYTES):
            if is_too_long:
                _, newline, chunk = chunk.partition(b"\n")
                is_too_long = not newline
            lines, newline, rest = chunk.rpartition(b"\n")
            if newline:
                self._take_lines(b"".join((pending, lines, newline)))
                pending.clear()
            pending += rest
            if len(pending) > self._line_limit:
                self._output.add(
                    b"[Fieldcraft skipped a line of over %d MB]\n" % (self._line_limit // MEGABYTE)
                )
                pending.clear()
                is_too_long = True
        self._take_lines(bytes(pending))
        self._answers.put(None)

    def _take_lines(self, lines: bytes) -> None:
        """Sort whole lines into answers and log. A flood of plain text is not even split."""
        if not _may_answer(lines):
            self._output.add(lines)
            return
        for line in lines.splitlines(keepends=True):
            if (answer := _as_answer(line)) is None:
                self._output.add(line)
            elif self._answers.qsize() < _MAX_WAITING_ANSWERS:
                self._answers.put(answer)


def shortened(text: str, length: int) -> str:
    """`text`, cut off with dots if it is longer than `length`."""
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _may_answer(text: bytes) -> bool:
    return b'"match"' in text or b'"scores"' in text


def _as_answer(line: bytes) -> dict[str, Any] | None:
    """The JSON object on a line, if it has the key "match" or "scores"."""
    if _may_answer(line):
        with suppress(ValueError, RecursionError):
            found = json.loads(line.removeprefix(_BYTE_ORDER_MARK).decode(errors="replace"))
            if isinstance(found, dict) and ("match" in found or "scores" in found):
                return found
    return None


def _serve(work: Callable[[IO[bytes]], None], stream: IO[bytes] | None) -> threading.Thread:
    """Work on a pipe in a new thread, which closes it."""

    def serve() -> None:
        assert stream
        with suppress(OSError), stream:  # a pipe breaks when the game ends, which `ask` reports
            work(stream)

    thread = threading.Thread(target=serve, name="fieldcraft-game-pipe", daemon=True)
    thread.start()
    return thread


def _new_pipe() -> tuple[int, int]:
    """If Fieldcraft's standard streams are closed, the reading end must not take one of their numbers."""
    placeholders = []
    while (placeholder := os.open(os.devnull, os.O_RDONLY)) < _STANDARD_STREAMS:
        placeholders.append(placeholder)
    try:
        return os.pipe()
    finally:
        for descriptor in (*placeholders, placeholder):
            os.close(descriptor)


def _start_supervisor(lifeline: int, arguments: list[str], folder: Path) -> "subprocess.Popen[bytes]":
    """It is kept apart from Fieldcraft's terminal, so that Ctrl-C does not look like a crash of the game."""
    options: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        lifeline = msvcrt.get_osfhandle(lifeline)
        os.set_handle_inheritable(lifeline, True)
        options = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [lifeline]}),
            "creationflags": subprocess.CREATE_NO_WINDOW,
        }
    else:
        options = {"pass_fds": [lifeline], "start_new_session": True}
    python = getattr(sys, "_base_executable", sys.executable)  # on Windows, a venv's is only a launcher
    command = [python, "-I", "-S", supervisor.__file__, str(lifeline), *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, bufsize=0, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, **options)


def _describe_exit(status: int) -> str:
    with suppress(ValueError):
        if sys.platform != "win32":
            number = status - supervisor.SIGNALLED if status > 0 else -status
            return f"was ended by {signal.Signals(number).name}"
    return f"exited with status {status}"
