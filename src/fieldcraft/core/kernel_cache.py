"""Where compiled kernels are kept.

Numba notices a change to an entry point's own file, but not to a callee in another. So each module's
machine code goes in a folder named by a hash of everything in Fieldcraft that the module imports.
"""

import ast
import atexit
import hashlib
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

VERSIONS_KEPT = 8  # per module, so that several checkouts and environments can share the cache

_SOURCE_ROOT = Path(__file__).parents[2]


@cache
def cache_folder(module: str, options: str) -> Path:
    """The folder for `module` as its source is now. `options` is all else that changes the machine code."""
    folder = _cache_root() / f"{module}-{fingerprint(module, options)}"
    with suppress(OSError):  # another process may be pruning too
        folder.mkdir(exist_ok=True)
        os.utime(folder)
        versions = sorted(folder.parent.glob(f"{module}-*"), key=lambda path: -path.stat().st_mtime)
        for stale in versions[VERSIONS_KEPT:]:
            shutil.rmtree(stale)
    return folder


def fingerprint(module: str, options: str, root: Path = _SOURCE_ROOT) -> str:
    """A hash of the source of `module` and of all that it imports from its own package, directly or not."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name], imports = _read_module(root, name)
            waiting += imports
    return hashlib.sha256(repr((options, sorted(sources.items()))).encode()).hexdigest()[:16]


@cache
def _read_module(root: Path, name: str) -> tuple[bytes, list[str]]:
    path = root.joinpath(*name.split(".")).with_suffix(".py")
    if not path.is_file():
        return b"", []
    source = path.read_bytes()
    package = name.partition(".")[0]
    imports = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom) and (origin := statement.module or "").startswith(package):
            imports += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return source, imports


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
