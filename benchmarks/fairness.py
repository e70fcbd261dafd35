"""How fair the automatic bases and flag of capture the flag are, and what finding them costs.

    python benchmarks/fairness.py [--matches N] [--bot NAME]... [--set NAME=VALUE]... [MAP...]

For each level it prints the share of the decided matches that the first side wins when a bot plays itself,
with the first places that walking distance suggests and with those that the game settles on. The seeds are
not those of the game's own trials, and `tactician` plays no part in the trials.

A map may carry options, as in `world.ldtk,level=Cave` or `town.tmx,inside=Player`.
"""

import argparse
import math
import time
import warnings

import fieldcraft as fc
from fieldcraft.core.settings import parse_assignments
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baking import LevelBaker, bake
from fieldcraft.games.ctf.fairness import find_fair_places
from fieldcraft.games.ctf.settings import CtfSettings

from measuring import head, show


def bake_with_fair_places(level: fc.Level, settings: CtfSettings):
    baker = LevelBaker(level, settings)
    return baker.bake(find_fair_places(baker, level, settings), settings)


def first_side_share(arena: CtfArena, bot: fc.Bot, matches: int) -> str:
    winners = []
    for seed in range(matches):
        match = arena.start([bot, bot], seed)
        match.advance()
        winners.append(match.result().winner)
    decided = matches - winners.count(None)
    return f"{winners.count(0) / decided:.0%}" if decided else "all drawn"


def measure(source: str, bots: list[fc.Bot], settings: CtfSettings, matches: int) -> None:
    path, *options = source.split(",")
    level = fc.load_map(path, **dict(option.split("=") for option in options))
    shares, seconds = [], []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for prepare in (bake, bake_with_fair_places):
            began = time.process_time()
            arena = CtfArena(prepare(level, settings), settings)
            seconds.append(f"{time.process_time() - began:.1f}")
            shares.append([first_side_share(arena, bot, matches) for bot in bots])
    has_warned = any("no fair places" in str(warning.message) for warning in caught)
    changes = [" → ".join(pair) for pair in (*zip(*shares, strict=True), seconds)]
    show(" ".join([level.name, *options]), *changes, "yes" if has_warned else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("maps", nargs="*", metavar="MAP", default=["keep"])
    parser.add_argument("--matches", type=int, default=1000, help="for each bot, level and placement")
    parser.add_argument("--bot", action="append", help="by default, rusher and tactician")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    given = parser.parse_args()
    bots = [fc.load_bot(name) for name in given.bot or ("rusher", "tactician")]
    settings = CtfSettings.parse(parse_assignments(given.set))

    fc.play("rusher", "rusher")  # compiles, if need be
    print(
        f"A share of {given.matches} matches is within about {1 / math.sqrt(given.matches):.0%} of the truth."
    )
    head("Level", *(bot.name for bot in bots), "CPU seconds to prepare", "Warned")
    for source in given.maps:
        measure(source, bots, settings, given.matches)


if __name__ == "__main__":
    main()
