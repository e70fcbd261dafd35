"""Where USE finds its files: on disk, or among the copies that were kept when a bot was first read."""

from collections.abc import Mapping
from pathlib import Path

from fieldcraft.brains.problems import LineError
from fieldcraft.core.files import MEGABYTE, read_text

MAX_BOT_BYTES = MEGABYTE


def read_source(path: Path) -> str:
    """A bot file's text. A stray byte is harmless in a comment, and is reported at its place in code."""
    return read_text(path, limit=MAX_BOT_BYTES, errors="replace")


class Disk:
    """The files that the bot in `file` uses. It keeps a copy of each."""

    def __init__(self, file: str) -> None:
        self.copies: dict[str, str] = {}
        self._seen = {Path(file).resolve()}

    def fetch(self, path: Path) -> str | None:
        """The file's text, or None if it has been fetched before."""
        try:
            if not path.is_file():
                raise LineError(f"There is no file {path}.")
            if path.resolve() in self._seen:
                return None
            self._seen.add(path.resolve())
        except OSError as error:
            raise LineError(f"Cannot read that file: {error.strerror}.") from None
        text = self.copies[path.as_posix()] = read_source(path)
        return text


class Copies:
    """Gives the answers that a Disk once gave, and touches no file."""

    def __init__(self, copies: Mapping[str, str]) -> None:
        self._waiting = dict(copies)

    def fetch(self, path: Path) -> str | None:
        return self._waiting.pop(path.as_posix(), None)


Library = Disk | Copies
