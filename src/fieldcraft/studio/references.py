"""The other files that reading a map would open, found first so that none is outside the folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import beside, is_file
from fieldcraft.maps.documents import read_json
from fieldcraft.maps.ros import _read_yaml
from fieldcraft.maps.tiled.tmx import read_tmx
from fieldcraft.studio.folder import Folder

# For each member whose objects may name a file: the member of theirs that does.
_REFERENCES = {
    "tilesets": "source",
    "tileset": "source",
    "objects": "template",
    "levels": "externalRelPath",
}


def files_of_map(path: Path, folder: Folder) -> set[Path]:
    """The map and its tilesets, templates, levels or picture. Raises InputError if any is outside."""
    found, templates, waiting = {path}, set[Path](), [(path, "map")]
    while waiting:
        owner, root = waiting.pop()
        with blaming(owner):
            references = list(_references_of(owner, root))
        for member, reference in references:
            if not folder.holds(file := beside(owner, reference)):
                cause = f"It needs {reference}, which is outside the studio's folder."
                raise InputError(f"{cause} Start the studio in a folder that holds both.", file=owner)
            if member == "template" and file not in templates and is_file(file):  # it may name a tileset
                templates.add(file)
                waiting.append((file, "template"))
            found.add(file)
    return found


def _references_of(path: Path, root: str) -> Iterator[tuple[str, str]]:
    suffix = path.suffix.lower()
    if root == "template":
        yield from _search(read_json(path) if suffix in (".json", ".tsj", ".tj") else read_tmx(path, root))
    elif suffix == ".tmx":
        yield from _search(read_tmx(path))
    elif suffix in (".json", ".geojson", ".tmj", ".ldtk", ".ldtkl"):
        yield from _search(read_json(path))
    elif suffix in (".yaml", ".yml"):
        match _read_yaml(path):
            case {"image": str(image)}:
                yield "image", image


def _search(document: Any) -> Iterator[tuple[str, str]]:
    waiting = [("", document)]
    while waiting:
        holder, node = waiting.pop()
        if isinstance(node, list):
            waiting += [(holder, item) for item in node if isinstance(item, dict)]
        elif isinstance(node, dict):
            waiting += node.items()
            if (member := _REFERENCES.get(holder, "")) and node.get(member) not in (None, ""):
                yield member, str(node[member])
