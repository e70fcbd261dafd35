import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs


class Homebody:
    def decide(self, senses):
        return "Camp myBase"


@pytest.mark.parametrize(
    ("make", "opponent", "duration"),
    [(envs.ctf_env, "rusher", 42), (envs.ctf_env, Homebody, 3), (envs.space_env, None, 8)],
)
def test_each_world_plays_the_episodes_of_one_environment(make, opponent, duration):
    env = make(opponent, settings={"duration": duration}, ticks_per_step=10)
    batch = env.batch(3)
    plans = np.random.default_rng(0).integers(60, size=(3 * duration, 3, len(batch.agents)))
    first = batch.reset(seed=5).copy()
    steps = [[part.copy() for part in (*batch.step(plan), batch.final_observations)] for plan in plans]

    for world in range(3):
        assert (first[world] == list(env.reset(seed=5 + world)[0].values())).all()
        episodes = 0
        for plan, step in zip(plans, steps, strict=True):
            seen, rewards, terminated, truncated, final = (part[world] for part in step)
            alone = [
                list(part.values()) for part in env.step(dict(zip(env.agents, plan[world], strict=True)))
            ]
            assert (rewards.tolist(), terminated, truncated) == (alone[1], alone[2][0], alone[3][0])
            if not env.agents:
                assert (final == alone[0]).all()
                alone[0], episodes = list(env.reset()[0].values()), episodes + 1
            assert (seen == alone[0]).all()
        assert episodes >= 2


def test_steps_reuse_their_arrays_and_refuse_bad_actions():
    batch = envs.space_env(settings={"team_size": 1}).batch(2)
    with pytest.raises(fc.InputError, match="reset"):
        batch.step([[0], [0]])
    assert batch.reset() is batch.step([[0], [0]])[0]
    for actions in ([0, 0], [[0], [66]], [[-1], [0]], [[0.5], [0]], [[0], []], None):
        with pytest.raises(fc.InputError, match=r"from 0 to 65, in the shape \(2, 1\)"):
            batch.step(actions)


def test_outcomes_and_teams_say_whether_red_won_from_either_side():
    env = envs.ctf_env("rusher", orders=["Camp myBase"], ticks_per_step=10_000)
    for seed in (0, 1, None):
        _, infos = env.reset(seed)
        env.step(dict.fromkeys(env.agents, 0))
        assert env.result().winner == 1 - infos["red_0"]["team"]
    assert env.reset(infos["red_0"]["seed"])[1] == infos
    batch = env.batch(2)
    batch.reset(0)
    batch.step(np.zeros((2, 5), int))
    assert batch.final_outcomes.tolist() == [-1, -1]
    _, infos = envs.ctf_env(None).reset(3)
    assert (infos["red_4"]["team"], infos["blue_0"]["team"]) == (1, 0)
