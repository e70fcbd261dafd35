"""The speed and memory of `fieldcraft compare`, beside peers measured in the same run.

    python benchmarks/main_job.py [MAP...]

Give it real levels, such as Moving AI's. With none it uses a bundled and a generated map. Run nothing else
meanwhile. It prints the tables that docs/performance.md holds.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # MAgent2's idle threads would spin, and be counted against it

import statistics
import sys
import time

import magent2
import numpy as np
from magent2.environments.battle import battle

import fieldcraft as fc

from measuring import ROUNDS, run_alone

BATTLE_SIZE, BATTLE_STEPS, BATTLE_EPISODES = 45, 1000, 4


def battle_rate(*, is_drawing: bool) -> float:
    """Agent-steps per CPU second in MAgent2's C++ battle: 162 agents, random actions, nothing observed.

    Drawing the actions is its counterpart of deciding. Otherwise they are drawn before the clock starts.
    """
    config = battle.get_config(BATTLE_SIZE, False, 0, **battle.default_reward_args)
    world = magent2.GridWorld(config, map_size=BATTLE_SIZE)
    teams = world.get_handles()
    choices = world.get_action_space(teams[0])[0]
    random = np.random.default_rng(0)
    actions = random.integers(choices, size=(BATTLE_STEPS, 2, 81), dtype=np.int32)
    steps, seconds = 0, 0.0
    for _ in range(BATTLE_EPISODES):
        world.reset()
        for team, left in zip(teams, (1, 25), strict=True):
            places = [[left + 2 * column, 13 + 2 * row, 0] for column in range(9) for row in range(9)]
            world.add_agents(team, method="custom", pos=places)
        began = time.process_time()
        for orders in actions:
            for team, order in zip(teams, orders, strict=True):
                alive = world.get_num(team)
                chosen = random.integers(choices, size=alive, dtype=np.int32) if is_drawing else order[:alive]
                world.set_action(team, chosen)
                steps += alive
            world.step()
            world.clear_dead()
        seconds += time.process_time() - began
    return steps / seconds


def match_rate(level: fc.Level) -> float:
    """Living bot-ticks per CPU second of the whole process, scheduling and statistics included."""
    began = time.process_time()
    result = fc.compare("tactician", "rusher", maps=[level], pairs=400, workers=1)
    return result.bot_ticks / (time.process_time() - began)


def main(maps: list[str]) -> None:
    run_alone("-m", "fieldcraft", "match", "tactician", "rusher")  # compiles, if need be
    _, floor = run_alone("-c", "import numba, scipy.sparse, shapely; numba.njit(lambda: 0)()")
    commands = [
        run_alone("-m", "fieldcraft", "compare", "tactician", "rusher", "--map", name) for name in maps
    ]
    fc.play("tactician", "rusher")

    print("| Map | Bot-ticks/s | MAgent2 | Ratio | Drawn beforehand | Ratio | Preparing | Command | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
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
        print(
            f"| {level.name} | {ours / 1e6:.1f} M |",
            *(f"{rate / 1e6:.1f} M | {ours / rate:.2f} |" for rate in theirs),
            f"{preparing:.1f} s | {seconds:.1f} s | {megabytes:.0f} MB ({megabytes / floor:.1f}) |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["lanes", "caves:1"])
