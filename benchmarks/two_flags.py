"""Is the mode of two flags a fair test, and how fast is it? python benchmarks/two_flags.py [rules] [speed]

`rules` plays generated maps that no bundled bot was tuned on. Run nothing else during `speed`.
"""

import statistics
import time
from collections.abc import Sequence

import fieldcraft as fc

from measuring import ROUNDS, figure, head, run_parts, show

TWO_FLAGS = {"mode": "two_flags"}
MAP_SEEDS = range(20_000, 20_100)
MIRROR_SEEDS = 40  # on each map
TIMER = "VAR t: number\nALWAYS\n  EVERY 0.1s SET t = time\n"
# Bots that never go for the enemy's flag.
FLAGLESS = {
    "waits at home": """
IF spottedEnemy is known THEN Camp myBase facing=spottedEnemy
ELSE Camp myBase facing=enemyBase""",
    "hides at home": """
IF myFlag is carried THEN Move enemyBase
IF distance(nearestEnemy) < 18 THEN Move noise
IF distance(nearestEnemy) < 18 THEN Camp nearestAlly facing=nearestEnemy
ELSE Sneak myFlagPoint facing=enemyBase""",
    "only hunts": """
IF distance(nearestEnemy) < 18 THEN Move noise
IF distance(nearestEnemy) < 18 THEN Camp nearestAlly facing=nearestEnemy
IF distance(nearestEnemy) < 20 THEN Sneak currentPoint facing=nearestEnemy
IF myFlag is carried THEN Move enemyBase
IF distance(enemyBase) < 15 THEN Camp currentPoint facing=enemyBase
ELSE Sneak enemyBase""",
}


def play_all(first: fc.Bot, second: fc.Bot, maps: Sequence[fc.Level], seeds: int) -> list[fc.MatchResult]:
    return [
        fc.play(first, second, map=level, seed=seeds * index + seed, settings=TWO_FLAGS)
        for index, level in enumerate(maps)
        for seed in range(seeds)
    ]


def score(bot: fc.Bot, opponent: fc.Bot, maps: Sequence[fc.Level], pairs: int) -> str:
    result = fc.compare(bot, opponent, maps=maps, pairs=pairs, settings=TWO_FLAGS)
    return f"{result.score:.1%} ({100 * result.interval[0]:.1f} to {100 * result.interval[1]:.1f})"


def rules() -> None:
    maps = [fc.generate_map("varied", seed=seed) for seed in MAP_SEEDS]
    brawler, vanguard = fc.load_bot("brawler"), fc.load_bot("vanguard")
    head("Bots", "Matches", "With a capture", "Drawn", "First side's share of the wins")
    for first, second, seeds in (
        (brawler, brawler, MIRROR_SEEDS),
        (vanguard, vanguard, 10),
        (vanguard, brawler, 10),
    ):
        results = play_all(first, second, maps, seeds)
        winners = [result.winner for result in results]
        captured = statistics.mean(any(team["captures"] for team in result.teams) for result in results)
        drawn = winners.count(None) / len(results)
        share = f"{winners.count(0) / (winners.count(0) + winners.count(1)):.1%}" if first is second else ""
        show(
            f"`{first.name}`, `{second.name}`", f"{len(results):,}", f"{captured:.1%}", f"{drawn:.1%}", share
        )

    head("Bot", "Score against `brawler`")
    timed = fc.compile_bot(brawler.source.replace("GAME ctf\n", f"GAME ctf\n{TIMER}"))
    show("`brawler` with a timer that does nothing", score(timed, brawler, maps, 5))
    for name, source in FLAGLESS.items():
        show(f"Ignores the enemy's flag, and {name}", score(fc.compile_bot(source), brawler, maps, 2))


def speed() -> None:
    def rate(first: str, second: str, settings: dict[str, str]) -> float:
        began = time.process_time()
        result = fc.compare(first, second, pairs=100, settings=settings, workers=1)
        return result.bot_ticks / (time.process_time() - began)

    jobs = ("vanguard", "brawler", TWO_FLAGS), ("tactician", "rusher", {})
    rounds = [[rate(*job) for job in jobs] for _ in range(ROUNDS + 1)][1:]  # the first may compile
    ours, classic = map(statistics.median, zip(*rounds, strict=True))
    figure("`vanguard` against `brawler`, on lanes", ours, "bot-ticks/s", "A classic match", classic)


if __name__ == "__main__":
    run_parts(rules, speed)
