"""Deciding which parts of a map file are walls: the default rules, and the user's options.

A *selector* is one value of `--walls`, `--floor` or `--see-through`:
a name, a colour, a list of ids or a property.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import groupby
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.maps.geometry.grids import Shape, dimensions_of
from fieldcraft.maps.level import Marker

DEFAULT_WALLS = "default"  # the selector for everything that is a wall by default
NOTE_ITEMS = 8  # the most names listed in one of a level's notes
_ERROR_ITEMS = 24  # the most names of one kind listed in an error

_WALL_WORD = re.compile(r"colli[sd].*|(wall|solid|obstacle)s?|block(ed|ing)|impassable|unwalkable")
_COLLISION_WORD = re.compile(r"colli[sd].*")
_SENSOR_NAME = re.compile(r"(is )?(sensor|trigger)")
_ACTOR_NAME = re.compile(
    r"(.* )?(re)?spawn(s|er|point)?( .*)?|(.* )?(hero|player|npc|enemy|monster|boss)( start)?|start|base|flag"
)
_NEGATING_WORD = re.compile(r"no[nt]?|deco(r.*)?|shadows?")  # "NoCollision", "Wall decor"
_TRUE_WORDS = ("true", "yes", "1")
_FALSE_WORDS = ("false", "no", "0", "none")
_ID_LIST = re.compile(r"(?:(.+):)?([0-9]{1,10}(?:-[0-9]{1,10})?(?:, *[0-9]{1,10}(?:-[0-9]{1,10})?)*)")


@dataclass(frozen=True, eq=False)
class MapPart:
    """A selectable thing in a map file: one object, or all the cells of one value in one layer."""

    shape: Shape  # where the part lies in the level
    source: str  # where the part is in the file, for the notes: "layer 'Ground'"
    wall_reason: str = ""  # why the part is a wall by default, as in "class 'Solid'"; empty if it is not
    names: Mapping[str, str] = field(default_factory=dict)  # name to kind of name: {"Ground": "layers"}
    ids: Mapping[str, int] = field(default_factory=dict)  # selector prefix to id: {"": 13, "dungeon": 12}
    properties: Mapping[str, Any] = field(default_factory=dict)  # custom properties, such as "cost"
    collider: Shape | None = None  # what the part blocks as a wall, if not its whole shape
    marker: Marker | None = None  # what the part becomes if it is neither wall nor floor
    only_blocks_walking: bool = False  # true in a collision layer: see-through ground under it stays so


@dataclass(frozen=True)
class ReadOptions:
    """The options of `load_map` that a reader acts on. `load_map` documents them."""

    walls: tuple[str, ...] = ()
    floor: tuple[str, ...] = ()
    level: str | None = None  # several names are joined by commas
    heightmap: float | None = None
    see_through: tuple[str, ...] = ()
    heights: tuple[float, float] | None = None

    @property
    def uses_default_walls(self) -> bool:
        """Whether the format's default walls apply: no walls are named, or "default" is among them."""
        return not self.walls or DEFAULT_WALLS in self.walls

    @property
    def selectors(self) -> tuple[str, ...]:
        """Every selector that the user gave, whatever it is to select."""
        return (*self.walls, *self.floor, *self.see_through)

    def check_supported(self, what: str, *supported: str) -> None:
        """Raise `InputError` if an option other than `supported` is set. `what` names the format."""
        for option in fields(self):
            if option.name not in supported and getattr(self, option.name) not in (None, ()):
                takes = ", ".join(map(flag_name, (*supported, "inside")))
                cause = f"{flag_name(option.name)} does not apply to {what}"
                raise InputError(f"{cause}, which takes only {takes}.")


def flag_name(option: str) -> str:
    """How the command line spells an option of `load_map`: "see_through" is "--see-through"."""
    return f"--{option.replace('_', '-')}"


class WallSelection:
    """A map's parts, sorted into `walls`, `floor`, `see_through` and `others` by default rules and options.

    The walls option replaces the default walls. A part named as floor is no longer a wall by default, and a
    part named as see-through is no longer a wall at all.
    """

    def __init__(self, parts: Sequence[MapPart], options: ReadOptions) -> None:
        self._options = options
        self._selectable = selectable = [part for part in parts if dimensions_of(part.shape) > 0]
        floor = _select_parts(selectable, "floor", options.floor)
        walls = _select_parts(selectable, "walls", [word for word in options.walls if word != DEFAULT_WALLS])
        if options.uses_default_walls:
            walls |= {part for part in selectable if part.wall_reason and part not in floor}
        if DEFAULT_WALLS in options.walls and not any(part.wall_reason for part in selectable):
            raise _no_match(selectable, "walls", DEFAULT_WALLS)
        see_through = _select_parts(selectable, "see_through", options.see_through)
        blocked = walls | see_through
        self.walls = [part for part in selectable if part in walls and part not in see_through]
        self.see_through = [part for part in selectable if part in see_through]
        self.floor = [part for part in selectable if part in floor]
        self.others = [part for part in parts if part not in blocked and part not in floor]

    def error(self, cause: str) -> InputError:
        """An error that states `cause`, then lists what the user could select instead."""
        cure = "Name the walls with --walls, or the floor with --floor. " if self._selectable else ""
        return InputError(f"{cause} {cure}{_candidates(self._selectable)}")

    def notes(self) -> list[str]:
        """Sentences for `Level.notes` that say what counted as floor and wall, and what did not."""
        options = self._options
        used = {part.source for part in (*self.walls, *self.floor, *self.see_through)}
        walls = [f"'{word}'" for word in options.walls if word != DEFAULT_WALLS]
        if options.uses_default_walls:
            walls += [part.wall_reason for part in self.walls if part.wall_reason]
        not_walls = [part.source for part in self.others if part.source not in used]
        properties = (name for part in self.others if not part.marker for name in part.properties)
        ignored = [name for name in dict.fromkeys(properties) if not self._reads_property(name)]
        topics = {
            "Floor": [f"'{word}'" for word in options.floor],
            "Walls": walls or ["everything else" if options.floor else "only the border"],
            "See-through": [f"'{word}'" for word in options.see_through],
            "Not walls": [] if options.floor else not_walls,
            "Ignored properties": [f"'{name}'" for name in ignored],
        }
        return [f"{topic}: {format_list(items, NOTE_ITEMS)}." for topic, items in topics.items() if items]

    def _reads_property(self, name: str) -> bool:
        """Whether a property's value matters: as a cost, to the default rules, or to a selector."""
        selected = {word.partition("=")[0].strip().casefold() for word in self._options.selectors}
        is_default = _blocking_value(name) is not None or _is_sensor_name(name)
        return name.casefold() in {"cost", *selected} or (is_default and self._options.uses_default_walls)


def split_words(name: str) -> list[str]:
    """Split a name into lower-case words: "CTFBase_2" gives ["ctf", "base"]."""
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=4096)
def is_wall_name(name: str) -> bool:
    """Whether a name suggests a wall, as "Collisions" and "outer_walls" do, but "non-solid" does not."""
    words = split_words(name)
    return any(map(_WALL_WORD.fullmatch, words)) and not any(map(_NEGATING_WORD.fullmatch, words))


def is_collision_name(name: str) -> bool:
    """Whether a wall name says outright that it means collisions. "Walls" could as well be a layer of art."""
    return is_wall_name(name) and any(map(_COLLISION_WORD.fullmatch, split_words(name)))


@lru_cache(maxsize=4096)
def _is_sensor_name(name: str) -> bool:
    """Whether a class or property marks a shape that only detects bodies, as "sensor" and "isTrigger" do."""
    return bool(_SENSOR_NAME.fullmatch(" ".join(split_words(name))))


def is_actor_name(name: str) -> bool:
    """Whether a name suggests a character or a place to start, as "hero" and "red_spawn" do."""
    return not is_wall_name(name) and bool(_ACTOR_NAME.fullmatch(" ".join(split_words(name))))


def wall_by_name(kind: str, *names: str) -> str:
    """The `wall_reason` that one of `names` gives, such as "layer 'Walls'", or else an empty string."""
    return next((f"{kind} '{name}'" for name in names if is_wall_name(name)), "")


def wall_by_property(properties: Mapping[str, Any]) -> str:
    """The `wall_reason` that a property such as `solid = true` gives, or else an empty string."""
    for name, value in properties.items():
        blocking = _blocking_value(name)
        if blocking is not None and _truth_of(value) == blocking:
            return f"property '{name}'" if blocking else f"property '{name}={property_text(value)}'"
    return ""


def is_sensor(class_name: str, properties: Mapping[str, Any]) -> bool:
    """Whether a shape's class or a true property says that it only detects bodies."""
    by_property = (_is_sensor_name(name) and _truth_of(value) for name, value in properties.items())
    return _is_sensor_name(class_name) or any(by_property)


def is_passable(class_name: str, properties: Mapping[str, Any]) -> bool:
    """Whether a shape says that it blocks nothing: it is a sensor, or has a property like `solid = false`."""
    if is_sensor(class_name, properties):
        return True
    denies = (
        _truth_of(value) == (not blocking)
        for name, value in properties.items()
        if (blocking := _blocking_value(name)) is not None and len(split_words(name.removeprefix("is"))) == 1
    )  # "collides_left = false" denies only one side
    return any(denies) and not wall_by_property(properties)


def _blocking_value(name: str) -> bool | None:
    """The value with which a property makes a wall: true for "solid", false for "walkable", or else None."""
    if is_wall_name(name):
        return True
    return False if name.casefold() in ("walkable", "passable") else None


def _truth_of(value: Any) -> bool | None:
    text = property_text(value)
    return text in _TRUE_WORDS if text in (*_TRUE_WORDS, *_FALSE_WORDS) else None


def property_text(value: Any) -> str:
    """A property's value as a user would type it."""
    return "..." if isinstance(value, dict | list) else str(value).strip().casefold().removesuffix(".0")


def _select_parts(parts: Sequence[MapPart], option: str, selectors: Iterable[str]) -> set[MapPart]:
    """The parts that any of `selectors` matches. A selector that matches nothing is an error."""
    selected: set[MapPart] = set()
    for word in selectors:
        found = _match_name(parts, word) or _match_ids(parts, word) or _match_property(parts, word)
        if not found:
            raise _no_match(parts, option, word)
        selected.update(found)
    return selected


def _no_match(parts: Sequence[MapPart], option: str, selector: str) -> InputError:
    return InputError(f"{flag_name(option)} '{selector}' matches nothing in this map. {_candidates(parts)}")


def _candidates(parts: Sequence[MapPart]) -> str:
    """A sentence that lists the names, ids and properties that a selector could match."""
    kinds: dict[str, list[str]] = defaultdict(list)
    properties = []
    for part in parts:
        for name, kind in part.names.items():
            kinds[kind] += [f"'{name}'"] if name else []
        for name, value in part.properties.items():
            text = property_text(value)
            name_only = text in ("true", "...") or len(text) > 16
            properties.append(f"'{name}'" if name_only else f"'{name}={text}'")
    kinds["ids"] = _format_ranges(sorted({part.ids[""] for part in parts if "" in part.ids}))
    kinds["properties"] = properties
    groups = [f"{kind} {format_list(names)}" for kind, names in kinds.items() if names]
    return f"It has {'; '.join(groups)}." if groups else "It holds no tiles or shapes."


def format_list(items: Iterable[str], limit: int = _ERROR_ITEMS) -> str:
    """Join the distinct items with commas. Items past `limit` are only counted: "a, b and 3 more"."""
    distinct = list(dict.fromkeys(items))
    more = f" and {len(distinct) - limit:,} more" if len(distinct) > limit else ""
    return ", ".join(distinct[:limit]) + more


def parse_colour(word: str) -> str | None:
    """A CSS colour as "#rrggbb", or None. The # may be left off, since shells take it for a comment."""
    from PIL import ImageColor  # slow to import, and most maps are read without selectors

    try:
        channels = ImageColor.getrgb(f"#{word}" if re.fullmatch("[0-9a-fA-F]{6}", word) else word)
        return f"#{bytes(channels[:3]).hex()}"
    except ValueError:
        return None


def _match_name(parts: Sequence[MapPart], word: str) -> list[MapPart]:
    """The parts with this name or colour. Letter case is ignored unless some name matches exactly."""
    spellings = {word.casefold(), parse_colour(word)} - {""}
    exact = [part for part in parts if word and word in part.names]
    return exact or [part for part in parts if not spellings.isdisjoint(map(str.casefold, part.names))]


def _match_ids(parts: Sequence[MapPart], word: str) -> list[MapPart]:
    """The parts that "7", "1-4,9" or "dungeon:12" selects; none unless every id or range matches a part."""
    if not (match := _ID_LIST.fullmatch(word)):
        return []
    prefix = (match[1] or "").casefold()
    ids = [(part, number) for part in parts for name, number in part.ids.items() if name.casefold() == prefix]
    found = []
    for span in match[2].split(","):
        ends = [int(end) for end in span.split("-")]
        if not (inside := [part for part, number in ids if ends[0] <= number <= ends[-1]]):
            return []
        found += inside
    return found


def _match_property(parts: Sequence[MapPart], word: str) -> list[MapPart]:
    """The parts that have a property: "kind=water" with that value, "solid" with any but a false value."""
    wanted, equals, text = word.casefold().partition("=")
    wanted_text = property_text(text)
    return [
        part
        for part in parts
        for name, value in part.properties.items()
        if name.casefold() == wanted.strip()
        and (property_text(value) == wanted_text if equals else property_text(value) not in _FALSE_WORDS)
    ]


def _format_ranges(numbers: Sequence[int]) -> list[str]:
    """Abbreviate sorted numbers: [1, 2, 3, 9] gives ["1-3", "9"]."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
