"""The other files that a map is made of, found without reading it as a level."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import beside, is_file, read_bytes
from fieldcraft.maps.documents import parse_xml, read_json
from fieldcraft.maps.ros import read_yaml
from fieldcraft.maps.tiled.tmx import read_tmx

# For each member whose objects may name a file: the member of theirs that does.
_REFERENCES = {
    "tilesets": "source",
    "tileset": "source",
    "objects": "template",
    "levels": "externalRelPath",
}
_PICTURES = ("image", "relPath", "bgRelPath")  # members of Tiled's and LDtk's JSON
_XML = (".tmx", ".tsx")
_JSON = (".json", ".geojson", ".tmj", ".tsj", ".ldtk", ".ldtkl")


def files_of_map(path: Path, vet: Callable[[Path, str], None] | None = None) -> set[Path]:
    """All that reading it opens: the map and its tilesets, templates, levels or picture.

    `vet` is given each other file, and its name in the map, before it is opened. It may raise InputError.
    """
    found, templates, waiting = {path}, set[Path](), [(path, "map")]
    while waiting:
        owner, root = waiting.pop()
        with blaming(owner):
            references = list(_references_of(owner, root))
        for member, reference in references:
            file = beside(owner, reference)
            if vet:
                with blaming(owner):
                    vet(file, reference)
            if member == "template" and file not in templates and is_file(file):  # it may name a tileset
                templates.add(file)
                waiting.append((file, "template"))
            found.add(file)
    return found


def refuse_to_replace(source: Path, out: Path) -> None:
    """Nothing that is made from a map may overwrite it, or any file of it, down to a tileset's picture."""
    if not (is_file(source) and is_file(out)):
        return
    if out.samefile(source):
        raise InputError("That is the map itself. Choose another name.", file=out)
    files = files_of_map(source)
    files |= {beside(file, picture) for file in files for picture in _pictures_of(file)}
    if any(is_file(file) and out.samefile(file) for file in files):
        raise InputError(f"That is a part of the map {source.name}. Choose another name.", file=out)


def _pictures_of(path: Path) -> Iterator[str]:
    """Those that an editor draws it with, which no reader opens."""
    with suppress(InputError):  # a map may be read without its tilesets
        if path.suffix.lower() in _XML:
            yield from (node.get("source", "") for node in parse_xml(read_bytes(path)).iter("image"))
        elif path.suffix.lower() in _JSON:
            for _, node in _objects_in(read_json(path)):
                yield from (node[member] for member in _PICTURES if isinstance(node.get(member), str))


def _references_of(path: Path, root: str) -> Iterator[tuple[str, str]]:
    suffix = path.suffix.lower()
    if root == "template":
        yield from _search(read_json(path) if suffix in (".json", ".tsj", ".tj") else read_tmx(path, root))
    elif suffix == ".tmx":
        yield from _search(read_tmx(path))
    elif suffix in _JSON:
        yield from _search(read_json(path))
    elif suffix in (".yaml", ".yml"):
        match read_yaml(path):
            case {"image": str(image)}:
                yield "image", image


def _search(document: Any) -> Iterator[tuple[str, str]]:
    for holder, node in _objects_in(document):
        if (member := _REFERENCES.get(holder, "")) and node.get(member) not in (None, ""):
            yield member, str(node[member])


def _objects_in(document: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the name of the member that holds it."""
    waiting = [("", document)]
    while waiting:
        holder, node = waiting.pop()
        if isinstance(node, list):
            waiting += [(holder, item) for item in node if isinstance(item, dict)]
        elif isinstance(node, dict):
            waiting += node.items()
            yield holder, node
