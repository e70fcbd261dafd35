"""The user's own say in how a map is read, and the parts of a file that their words pick out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby

from PIL import ImageColor

from fieldcraft.core.errors import InputError
from fieldcraft.maps.parts import Part, is_off, spell

DEFAULT = "default"  # among the walls, stands for all that would be a wall without the option

_MOST_LISTED = 24
_IDS = re.compile(r"(?:(.+):)?([0-9]{1,10}(?:-[0-9]{1,10})?(?:, *[0-9]{1,10}(?:-[0-9]{1,10})?)*)")


@dataclass(frozen=True)
class Choice:
    walls: tuple[str, ...] = ()
    floor: tuple[str, ...] = ()
    level: str | None = None
    heightmap: float | None = None

    def allow(self, kind: str, *options: str) -> None:
        """Refuse any option but `options`, which are all that this `kind` of map can honour."""
        for option in fields(self):
            if option.name not in options and getattr(self, option.name) not in (None, ()):
                takes = ", ".join(f"--{name}" for name in (*options, "inside"))
                raise InputError(f"--{option.name} does not apply to {kind}, which takes only {takes}.")


def pick(parts: Sequence[Part], option: str, words: Iterable[str]) -> set[Part]:
    """The parts that any of `words` names. Each word must name one at least."""
    picked: set[Part] = set()
    for word in words:
        found = _named(parts, word) or _numbered(parts, word) or _having(parts, word)
        if not found:
            raise InputError(f"--{option} '{word}' matches nothing in this map. {candidates(parts)}")
        picked.update(found)
    return picked


def candidates(parts: Sequence[Part]) -> str:
    """A sentence that lists what can be named."""
    kinds: dict[str, list[str]] = defaultdict(list)
    properties = []
    for part in parts:
        for name, kind in part.names.items():
            kinds[kind] += [f"'{name}'"] if name else []
        for name, value in part.properties.items():
            text = spell(value)
            properties.append(
                f"'{name}'" if text in ("true", "...") or len(text) > 16 else f"'{name}={text}'"
            )
    kinds["ids"] = _ranges(sorted({part.ids[""] for part in parts if "" in part.ids}))
    kinds["properties"] = properties
    groups = [f"{kind} {listed(names)}" for kind, names in kinds.items() if names]
    return f"It has {'; '.join(groups)}." if groups else "It holds no tiles or shapes."


def listed(items: Iterable[str], most: int = _MOST_LISTED) -> str:
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:most]) + (
        f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    )


def colour_of(word: str) -> str | None:
    """The "#rrggbb" of a CSS colour. The # may be left off, since shells take it for a comment."""
    try:
        channels = ImageColor.getrgb(f"#{word}" if re.fullmatch("[0-9a-fA-F]{6}", word) else word)
        return f"#{bytes(channels[:3]).hex()}"
    except ValueError:
        return None


def _named(parts: Sequence[Part], word: str) -> list[Part]:
    """Letter case counts only where it tells two names apart."""
    spellings = {word.casefold(), colour_of(word)} - {""}
    exact = [part for part in parts if word and word in part.names]
    return exact or [part for part in parts if not spellings.isdisjoint(map(str.casefold, part.names))]


def _numbered(parts: Sequence[Part], word: str) -> list[Part]:
    """For "7", "1-4,9" and "dungeon:12". Each id or range in a list must be in use."""
    if not (match := _IDS.fullmatch(word)):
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


def _having(parts: Sequence[Part], word: str) -> list[Part]:
    """For "kind=water", and for "solid" wherever that is set and not false."""
    wanted, equals, text = word.casefold().partition("=")
    return [
        part
        for part in parts
        for name, value in part.properties.items()
        if name.casefold() == wanted.strip()
        and (spell(value) == spell(text) if equals else not is_off(value))
    ]


def _ranges(numbers: Sequence[int]) -> list[str]:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
