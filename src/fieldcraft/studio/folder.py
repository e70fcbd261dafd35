"""The folder that the studio works in. Only here does a file name from the page become a path."""

import hashlib
import os
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file, read_bytes, write_atomically

_MAX_FOLDERS = 500  # that a listing looks in, so that a home folder opens quickly
_MAX_FILES = 1000  # in a listing
_MAX_PART_BYTES = 200  # in a name; file systems take 255, and a file is first written under a longer one
_UNLISTED = (".", "__pycache__", "node_modules")  # a listing skips folders whose names start so
_NAME_HINT = "Name a file in the studio's folder, such as 'mine{}'."


class ConflictError(InputError):
    """A write was refused, because it would destroy a version of a file that the page has not seen."""


def stamp_of(data: bytes) -> str:
    """The hash that identifies one version of a file. Unlike a file's time, it cannot miss a change."""
    return hashlib.sha256(data).hexdigest()


def _is_safe_part(part: str) -> bool:
    """Whether one part of a path is not hidden, not "..", and not a folder or a drive to Windows."""
    return 0 < len(part.encode()) <= _MAX_PART_BYTES and part[0] != "." and not {*part} & {*"\\:"}


class Folder:
    def __init__(self, path: Path) -> None:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            raise InputError("There is no such folder. Make it first.", file=path)
        self.root = path.resolve()
        self._write_lock = threading.Lock()

    def holds(self, path: Path) -> bool:
        """Whether a path, which need not exist, is inside once every link is followed."""
        return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(self.root)

    def path(self, name: str, suffixes: Collection[str]) -> Path:
        """The real path of a name, which must be inside the folder and have one of `suffixes`."""
        if not (name.isprintable() and all(map(_is_safe_part, name.split("/")))):
            raise InputError(f"'{name}' cannot be used. {_NAME_HINT.format(next(iter(suffixes)))}")
        if not self.holds(self.root / name):
            raise InputError("It links to somewhere outside the studio's folder.", file=name)
        real = Path(os.path.realpath(self.root / name))
        if not {Path(name).suffix.lower(), real.suffix.lower()} <= {*suffixes}:
            raise InputError(
                f"Here the studio takes only files that end in {', '.join(suffixes)}.", file=name
            )
        return real

    def existing(self, name: str, suffixes: Collection[str]) -> Path:
        if not is_file(path := self.path(name, suffixes)):
            raise InputError("There is no such file in the studio's folder.", file=name)
        return path

    def name_of(self, path: Path, suffixes: Collection[str]) -> str | None:
        """The page's name for an existing file, or None if the page may not open that file."""
        with suppress(InputError, ValueError):
            name = Path(os.path.realpath(path)).relative_to(self.root).as_posix()
            self.existing(name, suffixes)
            return name
        return None

    def names(self, suffixes: Collection[str]) -> list[str]:
        """The names of the files that have one of `suffixes`, in this folder and those below it."""
        return list(islice(self._walk(suffixes), _MAX_FILES))

    def write(self, name: str, suffixes: Collection[str], data: bytes, stamp: str | None) -> str:
        """Replace the version that has this stamp, or with None make a new file. Returns the new stamp."""
        path = self.path(name, suffixes)
        with self._write_lock:
            if os.path.lexists(path):
                if stamp is None:
                    raise ConflictError("That file exists. Choose another name.", file=name)
                if not is_file(path) or stamp_of(read_bytes(path)) != stamp:
                    raise ConflictError("It has changed on disk since it was opened here.", file=name)
                if not os.access(path, os.W_OK):
                    raise ConflictError("It is read-only.", file=name)
                mode = path.stat().st_mode
                write_atomically(path, data)
                with suppress(OSError):  # some file systems keep no permissions
                    path.chmod(mode)
            else:
                write_atomically(path, data)
        return stamp_of(data)

    def _walk(self, suffixes: Collection[str]) -> Iterator[str]:
        for parent, folders, files in islice(os.walk(self.root), _MAX_FOLDERS):
            folders[:] = sorted(folder for folder in folders if not folder.startswith(_UNLISTED))
            for file in sorted(files):
                if Path(file).suffix.lower() in suffixes:
                    name = Path(parent, file).relative_to(self.root).as_posix()
                    with suppress(InputError):
                        self.existing(name, suffixes)
                        yield name
