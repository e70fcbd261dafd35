"""The design of the awareness experiment. Comparing bots that people wrote would measure their authors.

So one search writes the bots of every arm, from the same two rules, with the same size limit and budget:

    aware    may use every word of capture the flag
    blind    may use no terrain word
    placebo  may use every word, but senses the terrain of the wrong places, in the search and in the test

The placebo arm has as many words to search through as the aware arm, and as many reasons to vary its route,
so only true knowledge separates the two. The aware bots are also tested with the placebo's senses, as the arm
`misled`, which shows whether they rely on what they sense. Every opponent is blind, so the placebo has no
effect on the opponents.
"""

from pathlib import Path
from typing import Literal, TypeAlias

from fieldcraft.core.settings import Settings, setting
from fieldcraft.lab.tuning.evaluation import MIN_BUDGET
from fieldcraft.lab.tuning.map_split import MAX_TRAINING_MAPS

Arm: TypeAlias = Literal["aware", "blind", "placebo", "misled"]

GAME = "ctf"
SEARCHED_ARMS: tuple[Arm, ...] = ("aware", "blind", "placebo")
TESTED_ARMS: tuple[Arm, ...] = (*SEARCHED_ARMS, "misled")
CONTROL_ARMS: tuple[Arm, ...] = TESTED_ARMS[1:]  # each is compared with the aware arm
PLACEBO_ARMS: tuple[Arm, ...] = ("placebo", "misled")

STARTING_BOT = """\
GAME ctf

IF thisBot is carryingFlag THEN Move myBase
ELSE Attack flagPoint
"""

_MORRIS = Path(__file__).parents[2] / "studies" / "morris"

TUNING_OPPONENTS = ("rusher", "guard", "sentry", _MORRIS / "rules1.bot", _MORRIS / "rules2.bot")
TEST_OPPONENTS = ("raider", "opportunist", _MORRIS / "rules4.bot")  # and the rivals


class AwarenessDesign(Settings):
    """The sizes of the experiment."""

    searches: int = setting(16, "In each arm, each with a seed and maps of its own", ge=2, le=1000)
    budget: int = setting(10_000, "For each search", "matches", ge=MIN_BUDGET, le=10**7)
    rules: int = setting(6, "The size limit", "rules", ge=2, le=100)
    tuning_maps: int = setting(8, "For each search", "maps", ge=1, le=MAX_TRAINING_MAPS)
    rivals: int = setting(3, "Opponents for the test that further blind searches find", "bots", ge=0, le=100)
    test_maps: int = setting(40, "That no search sees", "maps", ge=2, le=1000)
    pairs: int = setting(2, "For each bot, test map and opponent", "pairs", ge=1, le=1000)
