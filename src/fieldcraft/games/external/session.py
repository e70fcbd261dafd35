"""The processes and temporary files of a game while it is in use, and one exchange of the protocol."""

import hashlib
import json
import shutil
import tempfile
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from fieldcraft.brains.bot import Bot, exported
from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.files import MAX_FILE_BYTES, write_atomically
from fieldcraft.games.external.answers import WrongAnswerError, is_number
from fieldcraft.games.external.declaration import RunTable, find_program
from fieldcraft.games.external.files import unchanged_path
from fieldcraft.games.external.process import MAX_LINE_BYTES, GameProcess, NoAnswerError, shortened
from fieldcraft.games.protocol import passed_file_of
from fieldcraft.maps.file_formats.geojson import write_geojson
from fieldcraft.maps.level import Level

FORMAT = 1  # of the protocol

_GRACE_SECONDS = 1.0  # for a game to exit by itself, once its input is closed
_MAX_ERROR_LENGTH = 2000

_Reading = TypeVar("_Reading")


@dataclass(frozen=True)
class Request:
    """One match to be played."""

    bots: Sequence[Bot]
    seed: int  # as the game gets it
    level: Level | None
    settings: Mapping[str, Any]
    wants_frames: bool = False

    def __str__(self) -> str:
        where = f" on {self.level.name}" if self.level else ""
        return f"{' against '.join(bot.name for bot in self.bots)}{where} with seed {self.seed}"


class Session:
    """Plays matches for any number of threads, each on a process that no other is using. `close` ends all."""

    def __init__(self, file: Path, folder: Path, table: RunTable) -> None:
        """`file` is the game's, as messages name it, and `folder` is where its command starts."""
        self.column_names: dict[str, list[str]] = {}  # those of the first answer, by the text of its settings
        self._file = file
        self._folder = folder
        self._table = table
        self._lock = threading.RLock()
        self._idle = deque[GameProcess]()
        self._scratch: Path | None = None
        self._written = WeakKeyDictionary[Bot | Level, str]()
        self._numbers = count()
        self._played = count(1)
        self._warned: set[str] = set()
        self._is_closed = False

    def play(
        self, request: Request, read: Callable[[Any, float], _Reading], stop: threading.Event | None = None
    ) -> _Reading:
        """What `read` makes of the answer, and of the seconds that it took. A failure is retried once."""
        try:
            return self._attempt(request, read, stop)
        except NoAnswerError as failure:
            first, first_log = failure.args
        try:
            reading = self._attempt(request, read, stop)
        except NoAnswerError as failure:
            second, log = failure.args
            again = "and again" if first == second else f"and {second}"
            cause = f"The game {first} in the match of {request}, {again} after a restart."
            if "no answer" in second:
                cause += (
                    " It must write one line of JSON and flush it. If it needs longer, raise run.timeout."
                )
            raise InputError(f"{cause}{log}", file=self._file) from None
        cause = f"The game {first} in the match of {request}. It was restarted, and then played that match."
        self.warn_once("restart", f"{cause} Further restarts are not reported.{first_log}")
        return reading

    def is_due_for_repeat(self) -> bool:
        """Count a match, and say whether to play it again as a check: the 1st, 2nd, 4th, 8th and so on."""
        return next(self._played).bit_count() == 1 and "repeat" not in self._warned

    def warn_once(self, topic: str, message: str) -> None:
        """Warn, unless this session has already warned about `topic`."""
        with self._lock:
            if topic in self._warned:
                return
            self._warned.add(topic)
        warnings.warn(f"{self._file}: {message}", InputWarning, stacklevel=2)

    def close(self) -> None:
        """End the processes and remove the files. A process that is still playing is ended by its thread."""
        with self._lock:
            self._is_closed = True
            idle, self._idle = self._idle, deque()
        for process in idle:
            process.close_input()
        deadline = time.monotonic() + _GRACE_SECONDS
        try:
            while idle:
                idle.pop().kill(deadline - time.monotonic())
        finally:
            for process in idle:  # after Ctrl-C
                process.kill()
            if self._scratch:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _attempt(
        self, request: Request, read: Callable[[Any, float], _Reading], stop: threading.Event | None
    ) -> _Reading:
        """Raises NoAnswerError with two arguments: what happened, and the end of the log."""
        number = next(self._numbers)
        line = self._encode(request, number)
        limit = MAX_FILE_BYTES if request.wants_frames else MAX_LINE_BYTES
        process = self._take_process()
        try:
            began = time.perf_counter()
            answer = process.ask(line, self._table.timeout, limit, stop)
            seconds = time.perf_counter() - began
            if not is_number(answer.get("match")) or answer["match"] != number:
                raise WrongAnswerError('"match"', f"{number}, as in the request", answer.get("match"))
            if not (refusal := answer.get("error")):
                reading = read(answer, seconds)
        except BaseException as error:
            process.kill()
            if isinstance(error, NoAnswerError):
                raise NoAnswerError(str(error), _quote_log(process)) from None
            if isinstance(error, WrongAnswerError):
                cause = f"The game answered wrongly in the match of {request}: {error}."
                raise InputError(f"{cause}{_quote_log(process)}", file=self._file) from None
            raise
        if refusal:
            process.kill()
            cause = f"The game could not play {request}: {shortened(str(refusal), _MAX_ERROR_LENGTH)}"
            raise InputError(f"{cause}{_quote_log(process)}", file=self._file)
        self._give_back(process)
        return reading

    def _encode(self, request: Request, number: int) -> bytes:
        fields = {
            "format": FORMAT,
            "match": number,
            "seed": request.seed,
            "map": request.level and self._path_of(request.level),
            "settings": request.settings,
            "teams": [{"file": self._path_of(bot)} for bot in request.bots],
        }
        return f"{json.dumps(fields | {'frames': True} if request.wants_frames else fields)}\n".encode()

    def _path_of(self, item: Bot | Level) -> str:
        """The user's own file, or else one that is written once and named after its contents."""
        if file := passed_file_of(item):
            return unchanged_path(file)
        with self._lock:
            if item not in self._written:
                if isinstance(item, Bot):
                    data, suffix = exported(item), ".brain"
                else:
                    data, suffix = write_geojson(item), ".geojson"
                path = self._scratch_folder() / f"{hashlib.blake2b(data, digest_size=12).hexdigest()}{suffix}"
                if not path.exists():
                    write_atomically(path, data)
                self._written[item] = str(path)
            return self._written[item]

    def _scratch_folder(self) -> Path:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            self._scratch = self._scratch or Path(tempfile.mkdtemp(prefix="fieldcraft-")).absolute()
            return self._scratch

    def _take_process(self) -> GameProcess:
        """The one that has been idle for longest, so that a repeated match tends to meet another."""
        with self._lock:
            if self._idle:
                return self._idle.popleft()
        with errors_in_file(self._file):
            program, *arguments = self._table.command
            command = [find_program(program, self._folder), *arguments]
            try:
                return GameProcess(command, self._folder, self._scratch_folder())
            except OSError as error:
                raise InputError(f"Cannot start the game: {error.strerror}. Try fewer --workers.") from None

    def _give_back(self, process: GameProcess) -> None:
        with self._lock:
            if not self._is_closed:
                self._idle.append(process)
                return
        process.kill()


def _quote_log(process: GameProcess) -> str:
    """The end of the log, to follow a message."""
    lines = process.log_tail()
    return "\n".join(["\nThe end of its log:", *(f"  {line}" for line in lines)]) if lines else ""
