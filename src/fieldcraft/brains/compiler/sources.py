"""Where the text of a bot comes from: its file, the files that it USEs, and the bundled libraries."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fieldcraft.brains.problems import LineError
from fieldcraft.core.files import MEGABYTE, read_text

MAX_BOT_BYTES = MEGABYTE
SUFFIXES = (".bot", ".rules")
LIBRARY = Path("<fieldcraft>")  # the folder that messages and stored bots give for a file of the library

_LIBRARIES = {path.stem: path for path in Path(__file__).parents[1].glob("library/*.bot")}


def read_source(path: Path) -> str:
    """Read a bot file. An undecodable byte is harmless in a comment, and is an error at its place in code."""
    return read_text(path, limit=MAX_BOT_BYTES, errors="replace")


def library_files() -> Mapping[str, Path]:
    """Where each library is installed, by the name that USE gives it."""
    return _LIBRARIES


def read_library(path: Path) -> str:
    """The text of a file in the folder LIBRARY."""
    return read_source(_LIBRARIES[path.stem])


def used_path(name: str, user: str) -> Path:
    """The file that `USE "name"` means in the file `user`. Raises LineError if no file can have the name."""
    if name.casefold() in _LIBRARIES:
        return LIBRARY / f"{name.casefold()}.bot"
    path = Path(user).parent / name.replace("\\", "/")
    if path.suffix.lower() not in SUFFIXES or "\0" in name or path.parent == LIBRARY:
        libraries = ", ".join(f'"{library}"' for library in _LIBRARIES)
        raise LineError(
            f"The name of a file to use must end in .bot or .rules. Or use the library {libraries}."
        )
    return path


@dataclass(frozen=True)
class BotSource:
    """The source of a bot and of all that it uses, as plain data that can be stored or sent elsewhere."""

    file: str
    text: str
    used: tuple[tuple[str, str], ...] = ()  # the path and text of each file that it USEs
    overrides: tuple[tuple[str, float], ...] = ()  # the name and value of each PARAM that has been changed


class DiskIncludes:
    """Reads the files that the bot in `file` includes with USE, and keeps a copy of each."""

    def __init__(self, file: str) -> None:
        self.copies: dict[str, str] = {}
        self._seen = {Path(file).resolve()}

    def fetch(self, path: Path) -> str | None:
        """The file's text, or None if it has been fetched before."""
        if path.parent == LIBRARY:
            is_new = path.as_posix() not in self.copies
            return self.copies.setdefault(path.as_posix(), read_library(path)) if is_new else None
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


class StoredIncludes:
    """Serves the copies that a DiskIncludes kept, so that a stored bot compiles without its files."""

    def __init__(self, copies: Mapping[str, str]) -> None:
        self._waiting = dict(copies)

    def fetch(self, path: Path) -> str | None:
        """The file's text, or None if it has been fetched before."""
        return self._waiting.pop(path.as_posix(), None)


Includes = DiskIncludes | StoredIncludes
