"""The folder in which an experiment keeps each result as it comes, so that it can carry on after a stop."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_bytes, write_whole

FORMAT = 1

_DESIGN = "design.json"

Entry = TypeVar("Entry")


class Notebook:
    """With no folder it keeps nothing. Each file is written whole, and follows from the design alone."""

    def __init__(self, folder: Path | None, design: Mapping[str, object], *, resume: bool) -> None:
        self._folder = folder
        if folder is None:
            if resume:
                raise InputError("There is nothing to resume without a folder. Name it with --out.")
            return
        try:
            is_used = folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
        except OSError as error:
            raise InputError(f"Cannot use it as a folder: {error.strerror}.", file=folder) from None
        if is_used and not (folder / _DESIGN).is_file():
            raise InputError("This folder holds something else. Choose another.", file=folder)
        if is_used and not resume:
            raise InputError("This folder holds an experiment. Add --resume, or choose another.", file=folder)
        wanted = {"format": FORMAT, **design}
        found = self.recall(_DESIGN, dict[str, object], lambda: wanted)
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            were = ", ".join(f"{name} = {json.dumps(found.get(name))}" for name in changed)
            raise InputError(
                f"This experiment was begun with {were}. Use that, or another folder.", file=folder
            )

    def recall(self, name: str, kind: type[Entry], work_out: Callable[[], Entry]) -> Entry:
        """The entry of that name, which is worked out and saved if it is not there yet."""
        adapter = TypeAdapter(kind)
        if self._folder is None or not (path := self._folder / name).exists():
            entry = work_out()
            self.write(name, adapter.dump_json(entry).decode())
            return entry
        try:
            return adapter.validate_json(read_bytes(path))
        except ValidationError:
            raise InputError("This file is damaged. Delete it, and resume again.", file=path) from None

    def write(self, name: str, text: str) -> None:
        if self._folder is None:
            return
        path = self._folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make this folder: {error.strerror}.", file=path.parent) from None
        write_whole(path, text.encode())
