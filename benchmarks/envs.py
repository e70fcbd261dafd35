"""The speed of `fieldcraft.envs`, beside MAgent2's `battle` in the same run.

    python benchmarks/envs.py

Rates are steps of living learners per CPU second, with random actions drawn before the clock starts and
resets included. The work differs. MAgent2 moves 162 agents on a grid and gives each a view of 845 numbers.
Ours have sight and routes, observe 34 to 53 numbers, and may face a bot whose steps are not counted.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # MAgent2's idle threads would spin, and be counted against it

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from magent2.environments import battle_v4

from fieldcraft import envs

from measuring import ROUNDS, figure

AGENT_STEPS = 100_000  # in a round, about
WORLDS = 64


def parallel_rate(env: Any, count_living: Callable[[dict[str, Any]], int]) -> float:
    """Through PettingZoo's API. Only its own calls are timed."""
    names, random = env.possible_agents, np.random.default_rng(0)
    drawn = random.integers(env.action_space(names[0]).n, size=(AGENT_STEPS // len(names), len(names)))
    observations, steps, seconds = env.reset(seed=0)[0], 0, 0.0
    for row in drawn.tolist():
        actions = dict(zip(names, row, strict=True))
        steps += count_living(observations)
        began = time.process_time()
        observations = env.step(actions)[0]
        if not env.agents:
            observations = env.reset()[0]
        seconds += time.process_time() - began
    return steps / seconds


def batch_rate(batch: envs.Batch) -> float:
    shape = (len(batch), len(batch.agents))
    drawn = np.random.default_rng(0).integers(len(batch.interface.orders), size=(600, *shape))
    batch.reset(seed=0)
    steps, began = 0, time.process_time()
    for actions in drawn:
        steps += np.count_nonzero(batch.step(actions)[0][..., 0])  # the first feature is 1 for the living
    return steps / (time.process_time() - began)


def native_rate(battle: Any) -> float:
    """MAgent2's C++ world without its PettingZoo wrapper, with observations and rewards."""
    battle.reset(seed=0)
    world, teams = battle.env, battle.handles
    choices = world.get_action_space(teams[0])[0]
    drawn = np.random.default_rng(0).integers(choices, size=(1000, 2, 81), dtype=np.int32)
    steps, began = 0, time.process_time()
    for orders in drawn:
        for team, order in zip(teams, orders, strict=True):
            alive = len(world.get_observation(team)[0])
            world.set_action(team, order[:alive])
            steps += alive
        world.step()
        for team in teams:
            world.get_reward(team)
        world.clear_dead()
    return steps / (time.process_time() - began)


def living(observations: dict[str, Any]) -> int:
    return sum(int(observation[0]) for observation in observations.values())


def main() -> None:
    battle = battle_v4.parallel_env(map_size=45)
    both = {
        "ctf": envs.ctf_env(None),
        "ctf, blind": envs.ctf_env(None, terrain=False),
        "space": envs.space_env(None),
    }
    against = {"ctf against rusher": envs.ctf_env("rusher"), "space against fsm": envs.space_env("fsm")}
    contests: dict[str, tuple[Callable[[], float], dict[str, Callable[[], float]]]] = {
        "PettingZoo, ten learners": (
            partial(parallel_rate, battle, len),
            {name: partial(parallel_rate, env, living) for name, env in both.items()},
        ),
        f"A batch of {WORLDS} worlds": (
            partial(native_rate, battle),
            {name: partial(batch_rate, env.batch(WORLDS)) for name, env in (both | against).items()},
        ),
    }
    for form, (peer, jobs) in contests.items():
        rounds = [[job() for job in (peer, *jobs.values())] for _ in range(ROUNDS)]
        theirs, *ours = map(statistics.median, zip(*rounds, strict=True))
        for name, rate in zip(jobs, ours, strict=True):
            figure(f"{form}: {name}", rate, "agent-steps/s", "MAgent2", theirs)


if __name__ == "__main__":
    main()
