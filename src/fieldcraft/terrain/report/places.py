"""Deciding which of a level's markers are spawns and objectives, and which team each spawn belongs to."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.limits import MAX_COORDINATE
from fieldcraft.maps.wall_selection import format_list, split_words
from fieldcraft.terrain.geometry import Point

Role: TypeAlias = Literal["spawn", "objective", "marker"]
PlaceSelectors: TypeAlias = str | Sequence[str | Sequence[float]]  # as the flags take them, or points (x, y)

MAX_PLACES = 1000  # of each role; distances grow as the product of the two counts

_MAX_NAME = 40  # characters
_MAX_WORDS = 4  # a longer name is a description, such as "Go back to the start"
_NOTHING = "none"  # the selector that chooses no marker
_SPAWN_WORDS = {"spawn", "spawns", "spawner", "spawnpoint", "respawn"}
_START_WORDS = {"start", "player", "playerstart", "hero"}  # only alone: "Player's house" is no spawn
_OBJECTIVE_WORDS = ("flag", "objective", "goal", "capture", "control", "hill", "bombsite", "bomb", "exit")
_PICKUP_WORDS = ("key", "chest", "treasure", "weapon", "ammo", "health", "powerup", "coin", "pickup", "item")
_TEAM_WORDS = (
    *("red", "blue", "green", "yellow", "orange", "purple", "north", "south", "east", "west"),
    *("attacker", "attackers", "defender", "defenders", "enemy"),
)
_FILLER_WORDS = {"team", "point", "position", "pos", "marker", "area", "zone", "info", "home", "level"}
_TEAM_PROPERTIES = ("team", "side", "faction")


@dataclass(frozen=True)
class Place:
    """A marker, or a point that the user gave, with its part in the report."""

    name: str  # unique in the report: places with the same label are numbered
    label: str  # the marker's name, or else its class
    marker: Marker
    role: Role = "marker"
    team: str = ""  # of a spawn; without one, the spawn is a side by itself
    kind: str = ""  # of an objective, such as "flag"; fairness compares objectives of one kind

    @property
    def position(self) -> Point:
        return self.marker.position

    @property
    def side(self) -> str:
        """The name of the side that a spawn belongs to."""
        return self.team or self.name


@dataclass(frozen=True)
class Places:
    """Every place in a report."""

    all: tuple[Place, ...]
    guessed: frozenset[Role]  # the roles that the user did not choose

    def of(self, role: Role) -> list[Place]:
        """The places that have a role, in the level's order."""
        return [place for place in self.all if place.role == role]

    @property
    def sides(self) -> dict[str, list[int]]:
        """For each side, its spawns, as indices of `of("spawn")`."""
        sides: dict[str, list[int]] = {}
        for index, spawn in enumerate(self.of("spawn")):
            sides.setdefault(spawn.side, []).append(index)
        return sides


def choose_places(
    level: Level, spawns: PlaceSelectors, objectives: PlaceSelectors, *, must_match: bool = True
) -> Places:
    """Give each marker its role. A role for which there is no selector is guessed from the markers' names.

    A selector is "[GROUP=]WHAT". WHAT is a point "X,Y", or a marker's name, class or id, in which * stands
    for any text. GROUP is a team of spawns, or a kind of objective.
    """
    markers = [marker for marker in level.markers if not marker.geometry.is_empty]
    places = _numbered(Place("", _label(marker), marker) for marker in markers)
    given: dict[Role, list[str]] = {"spawn": _as_texts(spawns), "objective": _as_texts(objectives)}
    points: list[Place] = []
    for role, selectors in given.items():
        for selector in selectors:
            group, what = _split_selector(selector, places)
            if (point := _parse_point(what, role)) is not None:
                label = f"{group} spawn".strip() if role == "spawn" else group or role
                points.append(_with_role(Place("", label, Marker(shapely.Point(point))), role, group))
            elif found := _find(what, places):
                for index in found:
                    if places[index].role not in ("marker", role):
                        cause = f"'{places[index].name}' is chosen as both a spawn and an objective."
                        raise InputError(f"{cause} Give one of the two as a point X,Y.")
                    places[index] = _with_role(places[index], role, group)
            elif must_match and what.casefold() != _NOTHING:
                known = format_list(f"'{place.label}'" for place in places)
                cure = f"The markers are {known}." if known else "The map has no markers."
                raise InputError(f"--{role} '{what}' is neither a point X,Y nor a marker. {cure}")

    guessed = frozenset(role for role, selectors in given.items() if not selectors)
    chosen = Places(tuple(_numbered([*_guess_roles(places, guessed), *points])), guessed)
    for role in given:
        if (count := len(chosen.of(role))) > MAX_PLACES:
            cause = f"{count:,} markers are taken for {role}s, which is over the limit of {MAX_PLACES:,}."
            raise InputError(f"{cause} Choose fewer with --{role}.")
    return chosen


def _as_texts(selectors: PlaceSelectors) -> list[str]:
    try:
        items = [selectors] if isinstance(selectors, str) else list(selectors)
        return [item if isinstance(item, str) else ",".join(map(str, item)) for item in items]
    except TypeError:
        cause = "Give spawns and objectives as a list of markers' names or of points"
        raise InputError(f"{cause}, such as ['red=base', (3, 4)], not {repr(selectors)[:60]}.") from None


def _split_selector(selector: str, places: list[Place]) -> tuple[str, str]:
    """The group, which may be empty, and what is selected. A marker's own name may hold an equals sign."""
    if "=" not in selector or _find(selector, places):
        return "", selector.strip()
    group, _, what = selector.partition("=")
    return _shortened(group), what.strip()


def _parse_point(text: str, role: Role) -> Point | None:
    try:
        x, y = map(float, text.strip("()[] ").split(","))
    except ValueError:
        return None
    if not math.hypot(x, y) <= MAX_COORDINATE:
        raise InputError(f"--{role} '{text}' must be finite numbers within {MAX_COORDINATE:g} of zero.")
    return x, y


def _find(what: str, places: list[Place]) -> list[int]:
    """The indices of the places that `what` names."""
    pattern = what.casefold().replace("[", "[[]")  # names hold brackets more often than patterns need them

    def is_named(place: Place) -> bool:
        marker = place.marker
        names = (place.name, marker.name, marker.class_name, "" if marker.id is None else str(marker.id))
        return any(fnmatchcase(name.casefold(), pattern) for name in names if name)

    return [index for index, place in enumerate(places) if is_named(place)]


def _guess_roles(places: list[Place], roles: frozenset[Role]) -> list[Place]:
    """Give `roles` to markers by their names. Bases and pickups stand in for spawns and objectives."""
    hints = [_hint(place.marker) if place.role == "marker" else "" for place in places]
    meanings: dict[str, Role] = {"spawn": "spawn", "objective": "objective"}
    meanings["base"] = "objective" if "spawn" in hints and "spawn" in roles else "spawn"
    if "objective" not in hints:
        meanings["pickup"] = "objective"
    return [
        _with_role(place, meanings[hint]) if meanings.get(hint) in roles else place
        for place, hint in zip(places, hints, strict=True)
    ]


def _hint(marker: Marker) -> str:
    """What a marker's name or class suggests: "objective", "pickup", "spawn", "base" or nothing."""
    names = _telling_words(marker)
    for hint, known in (("objective", _OBJECTIVE_WORDS), ("pickup", _PICKUP_WORDS), ("spawn", _SPAWN_WORDS)):
        if any(words.intersection(known) for words in names):  # in this order, so "flag spawn" is a flag
            return hint
    if any(words and words <= _START_WORDS for words in names):
        return "spawn"
    return "base" if {"base"} in names else ""


def _telling_words(marker: Marker) -> list[set[str]]:
    """The words of the marker's name and those of its class, without teams, letters and the like."""
    names = (split_words(name) for name in (marker.name, marker.class_name))
    return [
        {word for word in words if len(word) > 1} - _FILLER_WORDS - set(_TEAM_WORDS)
        for words in names
        if len(words) <= _MAX_WORDS and "to" not in words  # "Teleport to base" is no base
    ]


def _with_role(place: Place, role: Role, group: str = "") -> Place:
    if role == "spawn":
        return replace(place, role=role, team=group or _team_of(place.marker))
    words = {word for name in _telling_words(place.marker) for word in name}
    kinds = (kind for kind in (*_OBJECTIVE_WORDS, *_PICKUP_WORDS, "base") if kind in words)
    return replace(place, role=role, kind=group or next(kinds, role))


def _team_of(marker: Marker) -> str:
    """The team that a property or the name gives, as in team=2, "red_base" or "Team1Spawn", or else ""."""
    for key, value in marker.properties.items():
        if str(key).casefold() in _TEAM_PROPERTIES and value not in (None, ""):
            team = _shortened(str(value)).casefold()
            return team if len(team) > 1 and not team.isdigit() else f"team {team}"
    text = f"{marker.name} {marker.class_name}"
    if numbered := re.search(r"(?:[Tt]eam|TEAM)[ _-]?([0-9]{1,9}|[A-Z](?![A-Za-z])|[a-z](?![a-z]))", text):
        return f"team {numbered[1].lower()}"
    return next((word for word in split_words(text) if word in _TEAM_WORDS), "")


def _label(marker: Marker) -> str:
    return _shortened(marker.name) or _shortened(marker.class_name) or "marker"


def _shortened(name: str) -> str:
    """A name on one line, of a length that fits in a sentence."""
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())
    return name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME - 3]}..."


def _numbered(places: Iterable[Place]) -> list[Place]:
    """Name each place by its label, with a number after any label that several places have."""
    places = list(places)
    counts = Counter(place.label for place in places)
    numbers: Counter[str] = Counter()
    named = []
    for place in places:
        name = place.label
        while counts[place.label] > 1 and name in counts:
            numbers[place.label] += 1
            name = f"{place.label} {numbers[place.label]}"
        named.append(replace(place, name=name))
    return named
