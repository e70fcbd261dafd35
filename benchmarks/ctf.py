"""The speed and memory of `fieldcraft compare`, beside peers measured in the same run.

    python benchmarks/ctf.py [MAP...]

Give it real levels, such as Moving AI's. The last must have room for teams of 500. With none it uses a
bundled and a generated map. Run nothing else meanwhile.
"""

import statistics
import sys
import time

import fieldcraft as fc

from battle import battle_rate
from measuring import ROUNDS, figure, run_alone


def match_rate(level: fc.Level) -> float:
    """Living bot-ticks per CPU second of the whole process, scheduling and statistics included."""
    bots = fc.load_bot("tactician"), fc.load_bot("rusher")
    began = time.process_time()
    result = fc.compare(*bots, maps=[level], pairs=400, workers=1)
    return result.bot_ticks / (time.process_time() - began)


def tick_seconds(level: fc.Level, team_size: int) -> float:
    """The CPU time of a tick, over whole matches."""
    settings = {"team_size": team_size}
    results = [fc.play("tactician", "rusher", map=level, seed=seed, settings=settings) for seed in range(4)]
    return sum(result.sim_seconds for result in results) / sum(result.ticks for result in results)


def large_teams(level: fc.Level) -> None:
    rounds = [(tick_seconds(level, 500), tick_seconds(level, 50)) for _ in range(ROUNDS)]
    large, small = (1e6 * statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    figure(f"A tick with teams of 500, on {level.name}", large, "µs", "Teams of 50", small)


def main(maps: list[str]) -> None:
    run_alone("-m", "fieldcraft", "match", "tactician", "rusher")  # compiles, if need be
    _, floor = run_alone("-c", "import numba, scipy.sparse, shapely; numba.njit(lambda: 0)()")
    commands = [
        run_alone("-m", "fieldcraft", "compare", "tactician", "rusher", "--map", name) for name in maps
    ]
    fc.play("tactician", "rusher")

    for name, (seconds, megabytes) in zip(maps, commands, strict=True):
        began = time.perf_counter()
        level = fc.load_map(name)
        fc.play("tactician", "rusher", map=level)
        preparing = time.perf_counter() - began
        rounds = [
            (match_rate(level), battle_rate(is_drawing=True), battle_rate(is_drawing=False))
            for _ in range(ROUNDS)
        ]
        ours, *theirs = (statistics.median(rates) for rates in zip(*rounds, strict=True))
        figure(
            f"Matches on {level.name}", ours, "bot-ticks/s", "MAgent2, choosing its random actions", theirs[0]
        )
        figure("The same matches", ours, "bot-ticks/s", "MAgent2, its actions chosen beforehand", theirs[1])
        figure(f"Reading {level.name} and preparing it for play", preparing, "s")
        figure("`compare`, 400 matches, as a command", seconds, "s")
        figure("The memory of that command", megabytes, "MB", "Loading Numba, SciPy and Shapely", floor)
    large_teams(level)


if __name__ == "__main__":
    main(sys.argv[1:] or ["lanes", "caves:1"])
