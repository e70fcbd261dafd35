"""The files in which compiled kernels are kept between runs.

Each module's machine code goes in a folder named by a hash of everything in Fieldcraft that the module
imports, so a change to a callee in another file is never missed. A cache must never be able to break a run: a
file that is missing, damaged or unreadable is a miss, and a file that cannot be written is simply not kept.
"""

import atexit
import hashlib
import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import write_atomically

VERSIONS_KEPT = 8  # per module, so that several checkouts and environments can share the cache

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)  # parsing would slow every start
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelFiles:
    """The cached machine code of one module: a file for each key.

    `options` is all that changes the machine code besides the source, such as Numba's version.
    """

    def __init__(self, module: str, options: str) -> None:
        self._module = module
        self._fingerprint = fingerprint(module, options)  # now, while the files are as they were imported

    def read(self, key: str) -> bytes | None:
        """What was written under `key`, or None if that cannot be had whole."""
        try:
            contents = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, data = contents[:_CHECKSUM_BYTES], contents[_CHECKSUM_BYTES:]
        return data if checksum == _checksum(key, data) else None

    def write(self, key: str, data: bytes) -> None:
        with suppress(OSError, InputError):
            path = self._path(key)
            path.parent.mkdir(exist_ok=True)  # another process may have pruned it
            write_atomically(path, _checksum(key, data) + data)

    def _path(self, key: str) -> Path:
        return _folder(self._module, self._fingerprint) / hashlib.sha256(key.encode()).hexdigest()[:32]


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
    for origin, names in _IMPORT.findall(source):
        if origin.partition(".")[0] == name.partition(".")[0]:
            is_package = root.joinpath(*origin.split(".")).is_dir()
            imports += [f"{origin}.{part}" for part in re.findall(r"\w+", names)] if is_package else [origin]
    return hashlib.sha256(source.encode() + (data.read_bytes() if data.is_file() else b"")).digest(), imports


def _checksum(key: str, data: bytes) -> bytes:
    """It covers the key, so that a file under the wrong name is never taken for the right one."""
    return hashlib.sha256(key.encode() + data).digest()


@cache
def _folder(module: str, fingerprint: str) -> Path:
    """The folder for one version of a module. The least recently used other versions are removed."""
    folder = _cache_root() / f"{module}-{fingerprint}"
    with suppress(OSError):  # another process may be pruning too
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        versions = sorted(folder.parent.glob(f"{module}-*"), key=lambda path: -path.stat().st_mtime)
        for stale in versions[VERSIONS_KEPT:]:
            shutil.rmtree(stale)
    return folder


@cache
def _cache_root() -> Path:
    root = Path(os.environ.get("FIELDCRAFT_CACHE") or platformdirs.user_cache_path("fieldcraft")) / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return private_folder(Path(tempfile.gettempdir()))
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
