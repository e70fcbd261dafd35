"""The speed, memory and fairness of the space game, the speed beside MAgent2's in the same run.

    python benchmarks/space.py [memory] [speed] [fairness]

With no word it does them all. Run nothing else meanwhile. It prints the tables that docs/performance.md and
docs/space.md hold.
"""

import statistics
import time
from collections import Counter

import fieldcraft as fc

from battle import battle_rate
from measuring import ROUNDS, head, run_alone, run_parts, show

MATCHES = {
    "20, for 100 minutes": {"team_size": 10, "duration": 6000},
    "1,000, for a minute": {"team_size": 500, "duration": 60},
    "10,000, for a minute": {"team_size": 5000, "duration": 60},
    "1,000 at the centre, for a minute": {"team_size": 500, "duration": 60, "respawn": "centre"},
}
SEEDS = 4000


def memory() -> None:
    head("Dragons", "Peak memory (MB)")
    command = ["-m", "fieldcraft", "match", "dragon", "dragon", "--duration", "60", "--team-size"]
    run_alone(*command, "1")  # compiles, if need be
    for ships in (20, 1000, 10_000):
        show(f"{ships:,}", f"{run_alone(*command, str(ships // 2))[1]:.0f}")


def speed() -> None:
    """The time is the whole process's, with drawing the belt. All take turns with the peer."""
    dragon = fc.load_bot("dragon")
    fc.play(dragon, dragon, settings={"duration": 1})
    results, rounds = {}, []

    def timed(name: str) -> float:
        began = time.process_time()
        results[name] = fc.play(dragon, dragon, settings=MATCHES[name])
        return time.process_time() - began

    for _ in range(ROUNDS):
        rounds.append([*map(timed, MATCHES), battle_rate(is_drawing=True)])
    *costs, theirs = (statistics.median(figures) for figures in zip(*rounds, strict=True))
    head("Dragons", "Neighbours", "CPU time", "Times real time", "Bot-ticks/s", "MAgent2", "Ratio")
    for (name, result), cost in zip(results.items(), costs, strict=True):
        neighbours = statistics.mean(team["neighbours"] for team in result.teams)
        ours = result.bot_ticks / cost
        rates = f"{ours / 1e6:.2f} M | {theirs / 1e6:.1f} M | {ours / theirs:.2f}"
        show(name, f"{neighbours:.0f} | {cost:.2f} s | {result.game_seconds / cost:,.1f}", rates)


def fairness() -> None:
    head("Teams of three dragons, for a minute", "Decided", "Shares of the wins")
    dragon, settings = fc.load_bot("dragon"), {"team_size": 3, "duration": 60}
    for teams in (2, 3):
        wins = Counter(
            fc.play(*[dragon] * teams, seed=seed, settings=settings).winner for seed in range(SEEDS)
        )
        decided = SEEDS - wins[None]
        show(teams, f"{decided:,}", ", ".join(f"{wins[team] / decided:.1%}" for team in range(teams)))


if __name__ == "__main__":
    run_parts(memory, speed, fairness)  # memory comes first, while this process is still small
