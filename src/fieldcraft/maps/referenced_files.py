"""Finding the files that a map refers to (tilesets, templates, levels, images) without loading the map."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import is_file, read_bytes, resolve_reference
from fieldcraft.maps.file_formats.tiled.classes import TiledClasses
from fieldcraft.maps.file_formats.tiled.schema import read_asset, read_tmx
from fieldcraft.maps.parsing import parse_xml, read_json, read_yaml

# An object under one of these keys names a file in the member given: {"tilesets": [{"source": FILE}]}.
_REFERENCE_MEMBERS = {
    "tilesets": "source",
    "tileset": "source",
    "objects": "template",
    "levels": "externalRelPath",
}
_TILED_ASSETS = {"source": "tileset", "template": "template"}  # by member; each may name the other kind
_IMAGE_MEMBERS = ("image", "relPath", "bgRelPath")  # members of Tiled's and LDtk's JSON
_XML_SUFFIXES = (".tmx", ".tsx")
_JSON_SUFFIXES = (".json", ".geojson", ".tmj", ".tsj", ".ldtk", ".ldtkl")


def files_of_map(path: Path, check: Callable[[Path, str], None] | None = None) -> set[Path]:
    """Every file that loading a map opens: the map, and its tilesets, templates, project, levels or image.

    `check(file, name_in_map)` is called before each referenced file is opened, and may raise `InputError`.
    """
    if path.suffix.lower() == ".tscn":
        from fieldcraft.maps.file_formats.godot.project import files_of_scene  # lazy, as the reader is

        return files_of_scene(path, check)
    if path.suffix.lower() in (".gltf", ".glb"):
        from fieldcraft.maps.file_formats.mesh_files import files_of_mesh  # lazy, since it imports trimesh

        with errors_in_file(path):
            files = files_of_mesh(path)
            for file in files:
                if check:
                    check(file, file.name)
        return files
    found = {path}
    waiting = [(path, "map")]
    while waiting:
        owner, root = waiting.pop()
        with errors_in_file(owner):
            references = list(_references_of(owner, root))
        for member, reference in references:
            file = resolve_reference(owner, reference)
            if check:
                with errors_in_file(owner):
                    check(file, reference)
            if member in _TILED_ASSETS and file not in found and is_file(file):
                waiting.append((file, _TILED_ASSETS[member]))
            found.add(file)
    return found


def check_overwrite(source: Path, out: Path) -> None:
    """Raise `InputError` if writing `out` would overwrite the map `source`, or any file that it refers to."""
    if not (is_file(source) and is_file(out)):
        return
    if out.samefile(source):
        raise InputError("That is the map itself. Choose another name.", file=out)
    files = files_of_map(source)
    files |= {resolve_reference(file, image) for file in files for image in _images_of(file)}
    if any(is_file(file) and out.samefile(file) for file in files):
        raise InputError(f"That is a part of the map {source.name}. Choose another name.", file=out)


def _images_of(path: Path) -> Iterator[str]:
    """The images that an editor draws a map or tileset with. Loading the map never opens these."""
    with suppress(InputError):  # a map may be read without its tilesets
        if path.suffix.lower() in _XML_SUFFIXES:
            yield from (image.get("source", "") for image in parse_xml(read_bytes(path)).iter("image"))
        elif path.suffix.lower() in _JSON_SUFFIXES:
            for _, value in _objects_in(read_json(path)):
                yield from (value[member] for member in _IMAGE_MEMBERS if isinstance(value.get(member), str))


def _references_of(path: Path, root: str) -> Iterator[tuple[str, str]]:
    """Yield (member, file name) for each file that a map or Tiled asset names. `root` is its kind."""
    suffix = path.suffix.lower()
    if root != "map":
        yield from _references_in(read_asset(path, root))
    elif suffix == ".tmx":
        yield from _references_in(read_tmx(path))
        yield from _project_of(path)
    elif suffix in _JSON_SUFFIXES:
        yield from _references_in(document := read_json(path))
        if isinstance(document, dict) and "tilewidth" in document:
            yield from _project_of(path)
    elif suffix in (".yaml", ".yml"):
        match read_yaml(path):
            case {"image": str(image)}:
                yield "image", image


def _project_of(tiled_map: Path) -> Iterator[tuple[str, str]]:
    if project := TiledClasses(tiled_map).project:
        yield "project", os.path.relpath(project, tiled_map.parent)


def _references_in(document: Any) -> Iterator[tuple[str, str]]:
    for key, value in _objects_in(document):
        if (member := _REFERENCE_MEMBERS.get(key, "")) and value.get(member) not in (None, ""):
            yield member, str(value[member])


def _objects_in(document: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield every JSON object in a document, at any depth, with the key that it is stored under."""
    waiting = [("", document)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, list):
            waiting += [(key, item) for item in value if isinstance(item, dict)]
        elif isinstance(value, dict):
            waiting += value.items()
            yield key, value
