"""The design of the awareness experiment. Comparing two authors' bots measures the authors, so none is used.

One search writes the bots of every arm, from the same two rules, with the same size limit and budget:

    aware    may use every word of capture the flag
    blind    may use no terrain word
    placebo  may use every word, but senses the terrain of the wrong places, in the search and in the test

The placebo has as many words to search through as the aware arm, and as many excuses to vary its route, so
only true knowledge separates the two. The aware bots are also tested `misled`, with the placebo's senses,
which shows whether they rely on what they know.

Every opponent is blind, so that the placebo leaves it exactly as it was.
"""

from pathlib import Path
from typing import Literal, TypeAlias

from fieldcraft.core.settings import Settings, setting
from fieldcraft.lab.tuning.grounds import MOST_GENERATED_MAPS
from fieldcraft.lab.tuning.trials import LEAST_BUDGET

Arm: TypeAlias = Literal["aware", "blind", "placebo", "misled"]

GAME = "ctf"
SEARCHED: tuple[Arm, ...] = ("aware", "blind", "placebo")
TESTED: tuple[Arm, ...] = (*SEARCHED, "misled")
CONTROLS: tuple[Arm, ...] = TESTED[1:]  # each is compared with the aware arm
DECEIVED: tuple[Arm, ...] = ("placebo", "misled")

START = """\
GAME ctf

IF thisBot is carryingFlag THEN Move myBase
ELSE Attack flagPoint
"""

_MORRIS = Path(__file__).parents[2] / "studies" / "morris"

TUNING_OPPONENTS = ("rusher", "guard", "sentry", _MORRIS / "rules1.bot", _MORRIS / "rules2.bot")
TEST_OPPONENTS = ("raider", "opportunist", _MORRIS / "rules4.bot")  # and the rivals


class Design(Settings):
    searches: int = setting(16, "In each arm, each with a seed and maps of its own", ge=2, le=1000)
    budget: int = setting(10_000, "For each search", "matches", ge=LEAST_BUDGET, le=10**7)
    rules: int = setting(6, "The size limit", "rules", ge=2, le=100)
    tuning_maps: int = setting(8, "For each search", "maps", ge=1, le=MOST_GENERATED_MAPS)
    rivals: int = setting(3, "Opponents for the test that further blind searches find", "bots", ge=0, le=100)
    test_maps: int = setting(40, "That no search sees", "maps", ge=2, le=1000)
    pairs: int = setting(2, "For each bot, test map and opponent", "pairs", ge=1, le=1000)
