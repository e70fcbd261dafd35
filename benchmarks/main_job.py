"""The speed and memory of `fieldcraft compare`, beside peers measured in the same run.

    python benchmarks/main_job.py [MAP...]

Give it real levels, such as Moving AI's. With none it uses a bundled and a generated map. Run nothing else
meanwhile. It prints the tables that docs/performance.md holds.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # MAgent2's idle threads would spin, and be counted against it

import statistics
import subprocess
import sys
import time

import magent2
import numpy as np
from magent2.environments.battle import battle

import fieldcraft as fc

ROUNDS = 5
BATTLE_SIZE, BATTLE_STEPS, BATTLE_EPISODES = 45, 1000, 4


def battle_rate() -> float:
    """Agent-steps per CPU second in MAgent2's C++ battle: 162 agents, random actions, nothing observed."""
    config = battle.get_config(BATTLE_SIZE, False, 0, **battle.default_reward_args)
    world = magent2.GridWorld(config, map_size=BATTLE_SIZE)
    teams = world.get_handles()
    choices = world.get_action_space(teams[0])[0]
    actions = np.random.default_rng(0).integers(choices, size=(BATTLE_STEPS, 2, 81), dtype=np.int32)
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
                world.set_action(team, order[:alive])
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


def run_alone(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a fresh Python process."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(maps: list[str]) -> None:
    # Children first: on Linux a child's peak memory starts from its parent's.
    run_alone("-m", "fieldcraft", "match", "rusher", "rusher")  # compiles, if need be
    _, floor = run_alone("-c", "import numba, scipy.sparse, shapely; numba.njit(lambda: 0)()")
    commands = [
        run_alone("-m", "fieldcraft", "compare", "tactician", "rusher", "--map", name) for name in maps
    ]
    fc.play("rusher", "rusher")

    print(
        "| Map | Size | Bot-ticks/s | MAgent2 | Ratio | Preparing | Command | Peak memory | To bare Numba |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (seconds, megabytes) in zip(maps, commands, strict=True):
        began = time.perf_counter()
        level = fc.load_map(name)
        fc.play("rusher", "rusher", map=level)
        preparing = time.perf_counter() - began
        rounds = [(match_rate(level), battle_rate()) for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(rates) for rates in zip(*rounds, strict=True))
        left, top, right, bottom = level.bounds
        print(
            f"| {level.name} | {right - left:g} x {bottom - top:g} "
            f"| {ours / 1e6:.1f} M | {theirs / 1e6:.1f} M | {ours / theirs:.2f} "
            f"| {preparing:.1f} s | {seconds:.1f} s | {megabytes:.0f} MB | {megabytes / floor:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["lanes", "caves:1"])
