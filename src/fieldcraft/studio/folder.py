"""The folder that the studio works in. Every name from a page becomes a path here, and nowhere else."""

import hashlib
import os
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file, read_bytes, write_whole

_MOST_FOLDERS, _MOST_FILES = 500, 1000  # that a listing looks at and gives, so a home folder opens quickly
_LONGEST_STEP = 200  # bytes; file systems take 255, and a file is first written under a longer name
_UNLISTED = (".", "__pycache__", "node_modules")  # how the names of such folders begin
_NAMING = "Name a file in the studio's folder, such as 'mine{}'."


class ConflictError(InputError):
    """Writing would destroy something that the page has not seen."""


def stamp_of(data: bytes) -> str:
    """Names one version of a file. Unlike a time, it cannot miss a change or be fooled by a touch."""
    return hashlib.sha256(data).hexdigest()


def _is_plain(step: str) -> bool:
    """Neither hidden, nor a way up, nor anything that Windows would take for a folder or a drive."""
    return 0 < len(step.encode()) <= _LONGEST_STEP and step[0] != "." and not {*step} & {*"\\:"}


class Folder:
    def __init__(self, path: Path) -> None:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            raise InputError("There is no such folder. Make it first.", file=path)
        self.root = path.resolve()
        self._writing = threading.Lock()

    def holds(self, path: Path) -> bool:
        """Whether a path, which need not exist, is inside once every link is followed."""
        return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(self.root)

    def path(self, name: str, suffixes: Collection[str]) -> Path:
        """The real place of a file of one of these kinds. It need not exist."""
        if not (name.isprintable() and all(map(_is_plain, name.split("/")))):
            raise InputError(f"'{name}' cannot be used. {_NAMING.format(next(iter(suffixes)))}")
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

    def names(self, suffixes: Collection[str]) -> list[str]:
        """Of the files of these kinds, in this folder and those below it."""
        return list(islice(self._walk(suffixes), _MOST_FILES))

    def write(self, name: str, suffixes: Collection[str], data: bytes, stamp: str | None) -> str:
        """Replace the version with this stamp, or with None make a new file. Returns the new stamp."""
        path = self.path(name, suffixes)
        with self._writing:
            if os.path.lexists(path):
                if stamp is None:
                    raise ConflictError("That file exists. Choose another name.", file=name)
                if not is_file(path) or stamp_of(read_bytes(path)) != stamp:
                    raise ConflictError("It has changed on disk since it was opened here.", file=name)
                if not os.access(path, os.W_OK):
                    raise ConflictError("It is read-only.", file=name)
                mode = path.stat().st_mode
                write_whole(path, data)
                with suppress(OSError):  # some file systems keep no permissions
                    path.chmod(mode)
            else:
                write_whole(path, data)
        return stamp_of(data)

    def _walk(self, suffixes: Collection[str]) -> Iterator[str]:
        for parent, folders, files in islice(os.walk(self.root), _MOST_FOLDERS):
            folders[:] = sorted(folder for folder in folders if not folder.startswith(_UNLISTED))
            for file in sorted(files):
                if Path(file).suffix.lower() in suffixes:
                    name = Path(parent, file).relative_to(self.root).as_posix()
                    with suppress(InputError):
                        self.existing(name, suffixes)
                        yield name
