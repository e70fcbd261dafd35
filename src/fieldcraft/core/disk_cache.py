"""The files in which compiled kernels and prepared maps are kept between runs.

A cache must never be able to break a run: a file that is missing, damaged or unreadable is a miss, and a file
that cannot be written is simply not kept. Whatever is cached is keyed by the source code that made it, so a
change to that code is never missed.
"""

import atexit
import hashlib
import io
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import write_atomically

VERSIONS_KEPT = 8  # of each module's kernels, so that several checkouts and environments can share the cache

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"\nfrom ([\w.]+) import (\([^)]*\)|.*)")  # parsing would slow every start
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PRUNINGS_PER_FILL = 10  # a process lists the folder of an ArrayCache this often while it fills it once


class CompiledFiles:
    """What one module has compiled, such as machine code or a parser's tables: a file for each key.

    `options` is all that changes those files besides the source, such as Numba's version.
    """

    def __init__(self, module: str, options: str) -> None:
        self._module = module
        self._fingerprint = fingerprint(module, options)  # now, while the files are as they were imported

    def read(self, key: str) -> bytes | None:
        """What was written under `key`, or None if that cannot be had whole."""
        return _read_checked(_kernel_folder(self._module, self._fingerprint), key)

    def write(self, key: str, data: bytes) -> None:
        _write_checked(_kernel_folder(self._module, self._fingerprint), key, data)


class ArrayCache:
    """Lists of arrays, in NumPy's format and never pickled: a file for each key, in a folder called `name`.

    When the files come to more than `max_bytes`, the least recently used are removed.
    """

    def __init__(self, name: str, max_bytes: int) -> None:
        self._name = name
        self._max_bytes = max_bytes
        self._bytes_until_pruning = 0

    def read(self, key: str) -> list[NDArray[Any]] | None:
        """The arrays that were written under `key`, or None if they cannot be had whole."""
        folder = cache_folder(self._name)
        if (data := _read_checked(folder, key)) is None:
            return None
        with suppress(OSError):
            os.utime(_path(folder, key))
        stream, arrays = io.BytesIO(data), []
        while stream.tell() < len(data):
            arrays.append(np.load(stream, allow_pickle=False))
        return arrays

    def write(self, key: str, arrays: Sequence[NDArray[Any]]) -> None:
        if (size := sum(array.nbytes for array in arrays)) > self._max_bytes // 2:
            return  # it would push out most of the others
        stream = io.BytesIO()
        for array in arrays:
            np.save(stream, array, allow_pickle=False)
        _write_checked(cache_folder(self._name), key, stream.getvalue())
        self._bytes_until_pruning -= size
        if self._bytes_until_pruning < 0:
            self._bytes_until_pruning = self._max_bytes // _PRUNINGS_PER_FILL
            self._prune(self._max_bytes - self._bytes_until_pruning)

    def _prune(self, room: int) -> None:
        with suppress(OSError):  # another process may be pruning too
            files = [(path, path.stat()) for path in cache_folder(self._name).iterdir() if path.is_file()]
            for path, status in sorted(files, key=lambda file: -file[1].st_mtime_ns):
                room -= status.st_size
                if room < 0:
                    path.unlink()


def _read_checked(folder: Path, key: str) -> bytes | None:
    try:
        with _path(folder, key).open("rb", buffering=0) as file:
            checksum, data = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(key, data) else None


def _write_checked(folder: Path, key: str, data: bytes) -> None:
    with suppress(OSError, InputError):
        folder.mkdir(exist_ok=True)  # another process may have pruned it
        write_atomically(_path(folder, key), _checksum(key, data) + data)


def _path(folder: Path, key: str) -> Path:
    return folder / hashlib.sha256(key.encode()).hexdigest()[:32]


def _checksum(key: str, data: bytes) -> bytes:
    """It covers the key, so that a file under the wrong name is never taken for the right one."""
    checksum = hashlib.sha256(key.encode())
    checksum.update(data)
    return checksum.digest()


def fingerprint(module: str, options: str, root: Path = _SOURCE_ROOT) -> str:
    """A hash of the source of `module` and of all that it imports from its own package, directly or not."""
    digests: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in digests:
            digests[name], imports = _read_module(root, name)
            waiting += imports
    return hashlib.sha256(repr((options, sorted(digests.items()))).encode()).hexdigest()[:16]


@cache
def _read_module(root: Path, name: str) -> tuple[bytes, list[str]]:
    """A module's hash, and the modules that it imports at its top level.

    A TOML file of the same name is hashed too, since a game's kernels hold the slots of its vocabulary.
    """
    path = root.joinpath(*name.split(".")).with_suffix(".py")
    if not path.is_file():
        return b"", []
    source, data = path.read_text(encoding="utf-8"), path.with_suffix(".toml")
    imports = []
    for origin, names in _IMPORT.findall(f"\n{source}"):
        if origin.partition(".")[0] == name.partition(".")[0]:
            is_package = root.joinpath(*origin.split(".")).is_dir()
            imports += [f"{origin}.{part}" for part in re.findall(r"\w+", names)] if is_package else [origin]
    return hashlib.sha256(source.encode() + (data.read_bytes() if data.is_file() else b"")).digest(), imports


@cache
def _kernel_folder(module: str, fingerprint: str) -> Path:
    """The folder for one version of a module. The least recently used other versions are removed."""
    folder = cache_folder("kernels") / f"{module}-{fingerprint}"
    with suppress(OSError):  # another process may be pruning too
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        versions = sorted(folder.parent.glob(f"{module}-*"), key=lambda path: -path.stat().st_mtime)
        for stale in versions[VERSIONS_KEPT:]:
            shutil.rmtree(stale)
    return folder


@cache
def cache_folder(name: str) -> Path:
    """A folder in the user's cache, or in the temporary folder if the cache cannot be written."""
    root = Path(os.environ.get("FIELDCRAFT_CACHE") or platformdirs.user_cache_path("fieldcraft")) / name
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        root = private_folder(Path(tempfile.gettempdir())) / name
        with suppress(OSError):
            root.mkdir(exist_ok=True)
    return root


def private_folder(parent: Path) -> Path:
    """A folder in `parent` that only this user can write to, since Numba runs the code that it finds there.

    The folder lasts between runs, unless someone else could have written to it: then a temporary one is used.
    """
    if hasattr(os, "getuid"):
        folder = parent / f"fieldcraft-{os.getuid()}"
        with suppress(OSError):
            folder.mkdir(mode=stat.S_IRWXU, exist_ok=True)
            found = folder.lstat()
            if found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | stat.S_IRWXU:
                return folder
    folder = Path(tempfile.mkdtemp(prefix="fieldcraft-", dir=parent))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
