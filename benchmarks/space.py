"""The speed, memory and fairness of the space game, the speed beside MAgent2's in the same run.

    python benchmarks/space.py [memory] [speed] [fairness]

With no word it does them all. Run nothing else meanwhile.
"""

import statistics
import time
from collections import Counter

import fieldcraft as fc

from battle import battle_rate
from measuring import ROUNDS, amount, figure, head, run_alone, run_parts, show

MATCHES = {
    "20 dragons for 100 minutes": {"team_size": 10, "duration": 6000},
    "1,000 for a minute": {"team_size": 500, "duration": 60},
    "10,000 for a minute": {"team_size": 5000, "duration": 60},
    "1,000 at the centre for a minute": {"team_size": 500, "duration": 60, "respawn": "centre"},
}
SEEDS = 4000


def memory() -> None:
    command = ["-m", "fieldcraft", "match", "dragon", "dragon", "--duration", "60", "--team-size"]
    run_alone(*command, "1")  # compiles, if need be
    few, many = (run_alone(*command, str(ships // 2))[1] for ships in (20, 10_000))
    figure("The memory of 10,000 ships", many, "MB", "Of 20", few)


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
    for (name, result), cost in zip(results.items(), costs, strict=True):
        neighbours = statistics.mean(team["neighbours"] for team in result.teams)
        pace = f"{amount(cost)} s, or {amount(result.game_seconds / cost)} times real time"
        job = f"{name}, each seeing {neighbours:.0f} others: {pace}"
        figure(job, result.bot_ticks / cost, "bot-ticks/s", "MAgent2", theirs)
    figure("A minute of game time with 10,000 ships", costs[2], "s", "With 1,000", costs[1])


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
