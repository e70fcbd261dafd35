"""The files of a Godot project: finding what a `res://` path names, and following references to resources."""

import builtins
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import is_file, read_text, resolve_reference
from fieldcraft.maps.file_formats.godot.text_format import SAVE_AGAIN, Reference, Section, read_sections
from fieldcraft.maps.parsing import SchemaT, validate

PROJECT_FILE = "project.godot"
GODOT_SUFFIXES = (".tscn", ".scn", ".tres", ".res")  # any other file is one that Godot imports

_LAYER_NAME = re.compile(r'^2d_physics/layer_([0-9]{1,2}) *= *"(.+)"', re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Resource:
    """A resource that a file holds, such as a shape or a tile set, or names, such as another scene."""

    type: str
    properties: dict[str, Any]  # a reference to another resource is replaced with that `Resource`
    file: Path
    line: int
    external_path: str | None = None  # for a resource that is in another file, the path as it is written

    def read(self, schema: builtins.type[SchemaT]) -> SchemaT:
        """The properties, checked against `schema` and completed with its defaults."""
        with errors_in_file(self.file):
            return validate(schema, self.properties | {"line": self.line}, self.type or "node")

    def error(self, cause: str) -> InputError:
        """An error that points at this resource."""
        return InputError(cause, file=self.file, line=self.line)


class Project:
    """The Godot project that a scene belongs to. Each of its files is read once, when it is first needed."""

    def __init__(self, scene: Path) -> None:
        self.scene = Path(os.path.normpath(scene.absolute()))
        marked = (folder for folder in self.scene.parents if is_file(folder / PROJECT_FILE))
        self.folder = next(marked, self.scene.parent)  # what res:// stands for
        self._sections: dict[Path, list[tuple[Section, Resource]]] = {}

    def sections(self, file: Path) -> list[tuple[Section, Resource]]:
        """A file's sections, each with its properties as a `Resource`. A node's include its `instance`."""
        if file not in self._sections:
            self._sections[file] = _link(read_sections(file), file)
        return self._sections[file]

    def path_of(self, reference: Resource) -> Path:
        """Where an external resource should be. The file need not exist."""
        written = reference.external_path or ""
        if written.startswith("res://"):
            return resolve_reference(self.folder / PROJECT_FILE, written.removeprefix("res://").lstrip("/"))
        return resolve_reference(reference.file, written)

    def locate(self, reference: Resource) -> Path:
        """The file of an external resource, which must be one of Godot's own, and inside the project."""
        path = self.path_of(reference)
        needs = f"It needs {reference.external_path}"
        if not path.is_relative_to(self.folder) or not is_file(path):
            if not is_file(self.folder / PROJECT_FILE):
                cause = f"{needs}, which is not in the scene's folder, and no {PROJECT_FILE} is above that."
                raise reference.error(f"{cause} Keep the scene inside its Godot project.")
            cure = "Restore that file. If it has moved, open this one in Godot 4, and save it again."
            raise reference.error(f"{needs}, which is not in the project {self.folder}. {cure}")
        if path.suffix.lower() not in GODOT_SUFFIXES:
            cure = "Load that file itself, or in Godot make it local or unique, and save."
            raise reference.error(f"{needs}, which only one of Godot's importers can read. {cure}")
        return path

    def load(self, resource: Resource) -> Resource:
        """The resource itself, read from its own file if it is external."""
        if resource.external_path is None:
            return resource
        path = self.locate(resource)
        for section, main in self.sections(path):
            if section.tag == "resource":
                return main
        raise InputError(f"It has no [resource] section. {SAVE_AGAIN}", file=path)

    def collision_layer_names(self, mask: int) -> dict[str, str]:
        """The selectors for the layers in a `collision_layer` mask: "layer 2", and its name if it has one."""
        numbers = [bit + 1 for bit in range(min(mask.bit_length(), 32)) if mask >> bit & 1]
        named = [self._layer_names[number] for number in numbers if number in self._layer_names]
        return dict.fromkeys([*(f"layer {number}" for number in numbers), *named], "collision layers")

    @cached_property
    def _layer_names(self) -> dict[int, str]:
        settings = self.folder / PROJECT_FILE
        text = read_text(settings) if is_file(settings) else ""
        return {int(number): name for number, name in _LAYER_NAME.findall(text)}


def files_of_scene(scene: Path, check: Callable[[Path, str], None] | None = None) -> set[Path]:
    """A scene, its project file, and every file that it names, directly or through another, pictures too.

    `check(file, name_in_scene)` is called before each of the others is opened, and may raise `InputError`.
    """
    project = Project(scene)
    found = {project.scene}
    waiting = [(project.folder / PROJECT_FILE, PROJECT_FILE), *_named_files(project, project.scene)]
    while waiting:
        file, written = waiting.pop()
        if file not in found:
            found.add(file)
            if check:
                check(file, written)
            if (
                file.suffix.lower() in GODOT_SUFFIXES
                and file.is_relative_to(project.folder)
                and is_file(file)
            ):
                with suppress(InputError):  # the level may not need this file
                    waiting += _named_files(project, file)
    return found


def _named_files(project: Project, file: Path) -> list[tuple[Path, str]]:
    resources = (resource for _, resource in project.sections(file))
    return [(project.path_of(named), named.external_path) for named in resources if named.external_path]


def _link(sections: list[Section], file: Path) -> list[tuple[Section, Resource]]:
    """Make a `Resource` of each section, and replace each property that is a reference with its resource."""
    linked = []
    by_reference = {}
    for section in sections:
        attributes = section.attributes
        kind = (sections[0] if section.tag == "resource" else section).attributes.get("type", "")
        path = str(attributes.get("path", "")) if section.tag == "ext_resource" else None
        instance = {"instance": attributes["instance"]} if "instance" in attributes else {}
        resource = Resource(str(kind), section.properties | instance, file, section.line, path)
        by_reference[Reference(section.tag, str(attributes.get("id")))] = resource
        linked.append((section, resource))
    for _, resource in linked:
        for name, value in resource.properties.items():
            if isinstance(value, Reference):
                if value not in by_reference:
                    missing = f'[{value.tag} id="{value.id}"], which the file lacks'
                    raise resource.error(f"'{name}' refers to {missing}. Restore it, or remove '{name}'.")
                resource.properties[name] = by_reference[value]
    return linked
