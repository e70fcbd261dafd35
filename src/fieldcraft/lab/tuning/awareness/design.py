"""The designs of the awareness experiments. Comparing bots that people wrote would measure their authors.

So one search writes the bots of every arm, from the same starting bot, with the same size limit and budget:

    aware    may use every word of capture the flag, and in a league the queries too
    morris   may use only Morris's two measures, `width` and `curvature` (in a league only)
    blind    may use no terrain word
    placebo  may use what the aware arm may, but senses false terrain, in the search and in the test

The placebo arm has as many words to search through as the aware arm, and as many reasons to vary its route,
so only true knowledge separates the two. The aware bots are also tested with the placebo's senses, as the arm
`misled`, which shows whether they rely on what they sense. Every opponent is blind, so the placebo has no
effect on the opponents.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings, setting
from fieldcraft.lab.tuning.evaluation import MIN_BUDGET
from fieldcraft.lab.tuning.map_split import MAX_TRAINING_MAPS

Arm: TypeAlias = Literal["aware", "morris", "blind", "placebo", "misled"]

GAME = "ctf"
PLACEBO_ARMS: tuple[Arm, ...] = ("placebo", "misled")
# The terrain words that each arm's search may add. An arm that is not here may add them all.
TERRAIN_WORDS: Mapping[Arm, frozenset[str]] = {
    "morris": frozenset({"width", "curvature"}),
    "blind": frozenset(),
}
GIVEN_MAP_FACTOR = 5  # a given map gets this many times the pairs of a generated one, since there are few

_MORRIS = Path(__file__).parents[2] / "studies" / "morris"
_OWN = _MORRIS.with_name("awareness")


class AwarenessDesign(Settings):
    """The sizes of an experiment."""

    searches: int = setting(16, "In each arm, each with a seed and maps of its own", ge=2, le=1000)
    budget: int = setting(10_000, "For each search", "matches", ge=MIN_BUDGET, le=10**7)
    rules: int = setting(6, "The size limit", "rules", ge=2, le=100)
    tuning_maps: int = setting(8, "For each search", "maps", ge=1, le=MAX_TRAINING_MAPS)
    rivals: int = setting(3, "Opponents for the test that further blind searches find", "bots", ge=0, le=100)
    test_maps: int = setting(40, "That no search sees", "maps", ge=2, le=1000)
    pairs: int = setting(2, "For each bot, test map and opponent", "pairs", ge=1, le=1000)


@dataclass(frozen=True)
class Experiment:
    """All that is fixed about one experiment. A bot is a bundled bot's name, or a file."""

    is_league: bool  # it searches as `tune --league` does, and otherwise as `tune --rules` does
    start: FileName  # the blind bot from which every search begins
    tuning_opponents: tuple[FileName, ...]
    test_opponents: tuple[FileName, ...]  # besides the rivals
    mode: str = "classic"
    family: str | None = None  # of the generated maps
    sizes: Mapping[str, int] = field(default_factory=dict)  # those that differ from the defaults

    @property
    def searched_arms(self) -> tuple[Arm, ...]:
        return ("aware", "morris", "blind", "placebo") if self.is_league else ("aware", "blind", "placebo")

    @property
    def tested_arms(self) -> tuple[Arm, ...]:
        return (*self.searched_arms, "misled")


def _own_bots(*names: str) -> tuple[Path, ...]:
    return tuple(_OWN / f"{name}.bot" for name in names)


# Good bots beat each other in circles. So opponents must differ in style: against relatives of the starting
# bot alone, a score says mostly whether a search happened on that family's fault.
_LEAGUE_SIZES = {
    "searches": 8,
    "budget": 12_000,
    "rules": 12,
    "tuning_maps": 24,
    "test_maps": 120,
    "pairs": 1,
}
_CLASSIC_TUNING = ("rusher", "guard", "sentry", _MORRIS / "rules1.bot", _MORRIS / "rules2.bot")

EXPERIMENTS = {
    "awareness": Experiment(
        is_league=False,
        start=_OWN / "start.bot",
        tuning_opponents=_CLASSIC_TUNING,
        test_opponents=("raider", "opportunist", _MORRIS / "rules4.bot"),
    ),
    "awareness-classic": Experiment(
        is_league=True,
        start="veteran",
        tuning_opponents=("rusher", "guard", *_own_bots("pushers")),
        test_opponents=("opportunist", "raider", *_own_bots("huddlers")),
        family="varied",
        sizes=_LEAGUE_SIZES | {"rivals": 2},
    ),
    "awareness-two-flags": Experiment(
        is_league=True,
        start="brawler",
        tuning_opponents=_own_bots("walkers", "escorts", "listeners", "hunters", "waiters"),
        test_opponents=_own_bots("counter", "stoppers", "sneakers", "splitters", "chargers"),
        mode="two_flags",
        family="varied",
        sizes=_LEAGUE_SIZES | {"rivals": 1},
    ),
}
