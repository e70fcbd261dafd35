"""The queries of the library "tactics", as text that a search can call and reweight."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from fieldcraft.brains.compiler.sources import LIBRARY, read_library
from fieldcraft.lab.tuning.source_editor import format_number

LIBRARY_FILE = LIBRARY / "tactics.bot"
USE_LIBRARY = 'USE "tactics"'


@dataclass(frozen=True)
class LibraryQuery:
    """One query of the library."""

    name: str
    parameters: tuple[tuple[str, str], ...]  # the name and type of each
    lines: tuple[str, ...]  # of its definition

    @property
    def score_lines(self) -> list[int]:
        """The indices in `lines` of its SCOREs."""
        return [index for index, line in enumerate(self.lines) if line.split()[0] == "SCORE"]

    def is_claim_radius(self, parameter: str) -> bool:
        return ["CLAIM", parameter] in map(str.split, self.lines)

    def weighted(self, weights: Mapping[int, float]) -> str:
        """Its definition, with some SCOREs multiplied. The keys of `weights` are among `score_lines`."""
        lines = list(self.lines)
        for index, weight in weights.items():
            lines[index] = f"  SCORE {format_number(weight)} * ({lines[index].split(maxsplit=1)[1]})"
        return "\n".join(lines)


@cache
def library_text() -> str:
    return read_library(LIBRARY_FILE)


@cache
def library_queries() -> Mapping[str, LibraryQuery]:
    """The library's queries by name."""
    found = re.finditer(r"(?m)^QUERY (\w+)\((.*?)\).*(?:\n .+)*", library_text())
    return {
        query[1]: LibraryQuery(
            query[1], tuple(re.findall(r"(\w+): (\w+)", query[2])), tuple(query[0].split("\n"))
        )
        for query in found
    }
