"""The files that belong to stored results, which only the work that stores those results may write.

Every command with an output asks here before it starts, so this module imports nothing that is slow to load.
"""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from fieldcraft.core.errors import InputError


class _FolderKind(NamedTuple):
    noun: str  # what messages call it
    marks: tuple[str, ...]  # a folder that has all of these is of this kind
    files: tuple[str, ...]  # patterns of the paths that belong to it


_RESULTS = ("results.csv", "report.html")
_REPLAYS = ("replays/match.html", "replays/typical-*.html", "replays/case-*-typical-*.html")
_KINDS = (
    _FolderKind("run", ("run.sqlite",), ("run.sqlite", *_RESULTS, *_REPLAYS)),
    _FolderKind("comparison of overlays", ("overlays.sqlite",), ("overlays.sqlite", *_RESULTS)),
    _FolderKind("tuning", ("tuning.sqlite",), ("tuning.sqlite",)),
    _FolderKind(
        "experiment",
        ("design.json", "searches"),
        ("design.json", "result.json", "report.html", "searches/*.json", "test/*.json", "bots/*.bot"),
    ),
)


def check_unprotected(path: Path, *, planned: Path | None = None) -> None:
    """Raise `InputError` if a file, which need not exist yet, belongs to stored results.

    `planned` is a folder in which results are about to be stored.
    """
    file, cure = _real(path), "Choose another name."
    for kind in _KINDS:
        for folder in file.parents[:2]:
            if _belongs(file, folder, kind) and all(os.path.lexists(folder / mark) for mark in kind.marks):
                raise InputError(
                    f"That file belongs to the {kind.noun} in '{folder.name}'. {cure}", file=path
                )
        if planned and _belongs(file, _real(planned), kind):
            raise InputError(f"That file belongs to the results that --out stores. {cure}", file=path)


def _belongs(file: Path, folder: Path, kind: _FolderKind) -> bool:
    """Case is ignored, as many file systems ignore it."""
    if not file.is_relative_to(folder):
        return False
    name = file.relative_to(folder).as_posix().casefold()
    return any(fnmatchcase(name, pattern) for pattern in kind.files)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, it raises nothing on a loop of links
