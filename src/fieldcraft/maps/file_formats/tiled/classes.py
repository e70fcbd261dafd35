"""The custom classes of the Tiled project that a map is in, whose members are its properties' defaults."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.core.files import is_file, resolve_reference
from fieldcraft.maps.file_formats.tiled.schema import ClassValue, TiledProject, TiledPropertyType
from fieldcraft.maps.limits import MAX_ELEMENTS, MAX_NESTING, check_total
from fieldcraft.maps.parsing import read_json, validate

_top_folder: ContextVar[Path | None] = ContextVar("top_folder", default=None)


@contextmanager
def projects_only_in(folder: Path) -> Iterator[None]:
    """Within this block, no folder above `folder` is searched for a map's project."""
    token = _top_folder.set(folder)
    try:
        yield
    finally:
        _top_folder.reset(token)


class TiledClasses:
    """The classes that apply to one map. Without a project there are none."""

    def __init__(self, map_path: Path) -> None:
        self.project: Path | None = None  # the file that defines them
        self.has_given_defaults = False
        self._classes: dict[str, TiledPropertyType] = {}
        self._values_made = 0
        for path, project in _projects_holding(map_path):
            self._classes = {kind.name: kind for kind in project.property_types if kind.members}
            self.project = path if self._classes else None
            break

    def resolve(self, properties: dict[str, Any], class_name: str, *uses: str) -> dict[str, Any]:
        """Add the defaults of a class to `properties`, if the class is for one of `uses`, such as "tile"."""
        if not self._classes:
            return properties
        kind = self._classes.get(class_name)
        defaults = kind.members if kind and not set(uses).isdisjoint(kind.use_as) else {}
        self.has_given_defaults |= bool(defaults)
        return {name: self._filled(value, 0) for name, value in (defaults | properties).items()}

    def _filled(self, value: Any, depth: int) -> Any:
        """A value with all its members. Tiled saves only those that differ from the class's defaults."""
        self._values_made += 1
        check_total(self._values_made, MAX_ELEMENTS, "properties")
        if not (isinstance(value, ClassValue) and (kind := self._classes.get(value.class_name))):
            return value
        if depth > MAX_NESTING:
            cause = f"The class '{kind.name}' holds itself, or classes nested over {MAX_NESTING} deep."
            raise InputError(f"{cause} Remove that member.", file=self.project)
        self.has_given_defaults = True
        members = kind.members | value
        for name, default in kind.members.items():
            if isinstance(default, ClassValue) and isinstance(members[name], dict):
                members[name] = ClassValue(default.class_name, default | members[name])
        return {name: self._filled(member, depth + 1) for name, member in members.items()}


def with_members(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The properties, and under their own names the members of those whose type is a class, at any depth."""
    found = dict(properties)
    waiting = [value for value in properties.values() if isinstance(value, dict)]
    for members in waiting:
        found |= {name: value for name, value in members.items() if name not in found}
        waiting += [value for value in members.values() if isinstance(value, dict)]
    return found


def _projects_holding(map_path: Path) -> Iterator[tuple[Path, TiledProject]]:
    """The projects in the map's folder or above it, nearest first, that list a folder which holds the map.

    A map does not name its project. So one that cannot be read may be another's, and is only warned of.
    """
    folders = Path(os.path.abspath(map_path)).parents  # noqa: PTH100 - Path.resolve would follow links
    top = _top_folder.get()
    searched = [folder for folder in folders if top is None or folder.is_relative_to(top)]
    for path in (path for folder in searched for path in sorted(folder.glob("*.tiled-project"))):
        if not is_file(path):
            continue
        try:
            with errors_in_file(path):
                project = validate(TiledProject, read_json(path), "Tiled project")
        except InputError as error:
            warnings.warn(f"{error} Its classes were ignored.", InputWarning, stacklevel=2)
            continue
        if any(resolve_reference(path, folder) in folders for folder in project.folders or ["."]):
            yield path, project
