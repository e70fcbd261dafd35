"""Generated maps by name, and the two families that they come in."""

from collections.abc import Iterator
from itertools import count, cycle

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.maps.level import Level
from fieldcraft.maps.standard_kinds import STANDARD_KINDS, draw_standard_map
from fieldcraft.maps.varied_kinds import VARIED_KINDS, draw_varied_map

# A name always means the same map, so neither a kind nor the list of a family's kinds may ever change.
MAP_FAMILIES = {"standard": tuple(STANDARD_KINDS), "varied": tuple(VARIED_KINDS)}

# What may stand before the colon in a map's name, each with a summary.
MAP_KINDS = {kind: str(draw.__doc__) for kind, draw in (*STANDARD_KINDS.items(), *VARIED_KINDS.items())} | {
    "varied": "A town, a dungeon or a field, in turn"
}


def generate_map(kind: str = "rooms", *, seed: int = 0) -> Level:
    """Generate a map with markers for two bases and a flag. The same arguments give the same map.

    A `kind` of "rooms", "caves", "arena" or "winding" has 97 x 65 cells. A "town", "dungeon" or "field"
    varies widely in size with the seed, and "varied" is each of those three in turn.
    """
    if kind not in MAP_KINDS:
        raise InputError(f"There is no kind of map '{kind}'.{suggest(kind, MAP_KINDS)}")
    if kind == "varied":
        kind = MAP_FAMILIES[kind][seed % len(VARIED_KINDS)]
    return draw_varied_map(kind, seed) if kind in VARIED_KINDS else draw_standard_map(kind, seed)


def kinds_and_seeds(family: str | None, first_seed: int) -> Iterator[tuple[str, int]]:
    """An endless series of a family's maps, of each kind in turn. The default family is "standard"."""
    if family is None:
        family = "standard"
    if not isinstance(family, str) or family not in MAP_FAMILIES:
        raise InputError(f"There is no family of maps {family!r}. Choose {' or '.join(MAP_FAMILIES)}.")
    return zip(cycle(MAP_FAMILIES[family]), count(first_seed))
