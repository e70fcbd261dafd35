"""Tiled's XML (.tmx, .tsx and .tx), put in the shape of its JSON so that one model serves both."""

import math
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_bytes
from fieldcraft.maps.documents import parse_xml
from fieldcraft.maps.limits import check_wall_edges

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def read_tmx(path: Path, expected: str = "map") -> dict[str, Any]:
    data = read_bytes(path)
    check_wall_edges(4 * data.count(b"<object "))  # before the cost of parsing them
    root = parse_xml(data)
    if root.tag != expected:
        raise InputError(f"This is not a Tiled {expected}: it starts with <{root.tag}>.", line=root.line)
    outlines = (node.get("points", "") for node in root.iter() if node.tag in ("polygon", "polyline"))
    check_wall_edges(sum(points.count(",") for points in outlines))
    return _convert(root)


def _convert(node: Any) -> dict[str, Any]:
    members: dict[str, Any] = {**node.attrib, "line": node.line}
    lists: dict[str, list[Any]] = {"layers": []} if node.tag == "map" else {}
    for child in node:
        match node.tag, child.tag:
            case _, "properties":
                members["properties"] = _properties(child)
            case "map" | "group", tag if tag in _LAYER_TYPES:
                lists.setdefault("layers", []).append(_convert(child) | {"type": _LAYER_TYPES[tag]})
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                lists.setdefault(f"{child.tag}s", []).append(_convert(child))
            case ("template", _) | ("tileset", "tileoffset") | ("tile", "objectgroup"):
                members[child.tag] = _convert(child)
            case "tile", "image":
                members |= {f"image{side}": child.get(side, 0) for side in ("width", "height")}
            case "layer", "data":
                members |= _data(child)
            case "object", "point" | "ellipse" | "capsule":
                members[child.tag] = True
            case "object", "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in child.get("points", "").split())
                members[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "object", "text":
                members["text"] = {"text": child.text or ""}
    return members | lists


def _data(node: Any) -> dict[str, Any]:
    def cells(holder: Any) -> dict[str, Any]:
        """The oldest encoding has an element for each tile."""
        is_text = node.get("encoding")
        text = holder.text or "" if is_text else ",".join(tile.get("gid", "0") for tile in holder)
        return {"data": text, "line": holder.line}

    members = {name: value for name in ("encoding", "compression") if (value := node.get(name))}
    if chunks := node.findall("chunk"):
        return members | {"chunks": [chunk.attrib | cells(chunk) for chunk in chunks]}
    return members | cells(node)


def _properties(node: Any) -> dict[str, Any]:
    return {child.get("name", ""): _value(child) for child in node.findall("property")}


def _value(node: Any) -> Any:
    kind, text = node.get("type"), node.get("value", node.text or "")
    try:
        match kind:
            case "bool":
                return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
            case "int" | "object":
                return int(text)
            case "float":
                return float(text) if math.isfinite(float(text)) else text
    except (KeyError, ValueError):
        cause = f"The property '{node.get('name', '')}' has type {kind}, but the value '{text[:40]}'."
        raise InputError(f"{cause} Correct one or the other.", line=node.line) from None
    if kind == "class":
        return {name: value for members in node for name, value in _properties(members).items()}
    return [_value(item) for item in node] if kind == "list" else text
