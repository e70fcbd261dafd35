"""What readers find in a file: parts that can be named, and that may turn out to be wall or floor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from fieldcraft.maps.cells import Shape
from fieldcraft.maps.level import Marker

_WALL_WORD = re.compile(r"colli[sd].*|(wall|solid|obstacle)s?|block(ed|ing)|impassable|unwalkable")
_HARMLESS_WORD = re.compile(r"no[nt]?|deco(r.*)?|shadows?")  # "NoCollision", "Wall decor"
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0", "none")


@dataclass(frozen=True, eq=False)
class Part:
    """One object, or all the cells of one kind in one layer."""

    shape: Shape
    source: str  # where it is, for the notes: "layer 'Ground'"
    wall_because: str = ""  # why it is a wall unless the user says otherwise: "class 'Solid'"
    names: Mapping[str, str] = field(default_factory=dict)  # each with its kind: {"Ground": "layers"}
    ids: Mapping[str, int] = field(default_factory=dict)  # by prefix: {"": 13, "dungeon": 12}
    properties: Mapping[str, Any] = field(default_factory=dict)
    body: Shape | None = None  # what it blocks as a wall, if not its whole shape
    marker: Marker | None = None  # what it is when neither wall nor floor


def words_of(name: str) -> list[str]:
    """In lower case: "CTFBase_2" has "ctf" and "base"."""
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=4096)
def sounds_like_wall(name: str) -> bool:
    """True of "Collisions", "outer_walls" and "SolidTiles2", but not of "Wallpaper" or "non-solid"."""
    words = words_of(name)
    return any(map(_WALL_WORD.fullmatch, words)) and not any(map(_HARMLESS_WORD.fullmatch, words))


def wall_name(kind: str, *names: str) -> str:
    """The reason that one of `names` gives for a wall, or else nothing."""
    return next((f"{kind} '{name}'" for name in names if sounds_like_wall(name)), "")


def wall_property(properties: Mapping[str, Any]) -> str:
    """The reason that a property gives for a wall, as `solid = true` and `walkable = false` do."""
    for name, value in properties.items():
        if sounds_like_wall(name) and spell(value) in _YES:
            return f"property '{name}'"
        if name.casefold() in ("walkable", "passable") and is_off(value):
            return f"property '{name}={spell(value)}'"
    return ""


def is_off(value: Any) -> bool:
    return spell(value) in _NO


def spell(value: Any) -> str:
    """A property's value as a user would type it."""
    return "..." if isinstance(value, dict | list) else str(value).strip().casefold().removesuffix(".0")
