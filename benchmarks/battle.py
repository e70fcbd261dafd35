"""The peer of the games: MAgent2's C++ `battle`."""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # MAgent2's idle threads would spin, and be counted against it

import time

import magent2
import numpy as np
from magent2.environments.battle import battle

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
