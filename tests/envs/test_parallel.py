import copy
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of PettingZoo's own games
    from pettingzoo.test import parallel_api_test, parallel_seed_test

MAKERS = [envs.ctf_env, envs.space_env]
SHORT = {"duration": 20}
EPISODES = """
import zlib
from fieldcraft import envs
sums = []
for make in (envs.ctf_env, envs.space_env):
    env = make(settings={"duration": 10})
    for seed in (7, None):
        observations, total = env.reset(seed=seed)[0], 0
        while env.agents:
            sums_now = {agent: zlib.crc32(seen.tobytes()) for agent, seen in observations.items()}
            observations = env.step({agent: crc % 60 for agent, crc in sums_now.items()})[0]
            total += sum(sums_now.values())
        sums.append((total, env.result().digest))
print(sums)
"""


def play(env, order, seed=0):
    """Every step of an episode in which all keep to one order."""
    env.reset(seed=seed)
    while env.agents:
        yield env.step(dict.fromkeys(env.agents, env.interface.orders.index(order)))


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("opponent", [{}, {"opponent": None}], ids=["bot", "self-play"])
def test_pettingzoos_own_tests_pass(make, opponent):
    env = make(settings=SHORT, **opponent)
    parallel_api_test(env)
    parallel_seed_test(lambda: copy.deepcopy(env))


def test_a_seed_gives_the_same_episodes_in_another_process(capsys):
    exec(EPISODES, {})
    there = subprocess.run([sys.executable, "-c", EPISODES], capture_output=True, text=True, check=True)
    assert there.stdout == capsys.readouterr().out


@pytest.mark.parametrize("make", MAKERS)
def test_observations_keep_to_their_space_and_are_the_callers_to_keep(make):
    env, random = make(), np.random.default_rng(0)
    first = env.reset(seed=1)[0]["red_0"]
    kept = first.copy()
    while env.agents:
        observations = env.step({agent: random.integers(60) for agent in env.agents})[0]
        assert env.observation_space("red_0").contains(observations["red_0"])
    assert (first == kept).all()


def test_a_ship_that_awaits_respawn_stays_and_observes_nothing():
    env = envs.space_env("dragon", settings={"duration": 90, "respawn_delay": 3, "damage": 0.5})
    lives = ""
    for observations, _, terminations, truncations, _ in play(env, "Seek centre"):
        assert not any(truncations.values())
        assert env.agents == ([] if all(terminations.values()) else env.possible_agents)
        assert observations["red_0"][0] == observations["red_0"].any()
        lives += "#" if observations["red_0"][0] else "."
    assert f"#{'.' * 30}#" in lives


@pytest.mark.parametrize("seed", [0, 1])
def test_the_dead_share_in_the_loss_from_either_side(seed):
    env = envs.ctf_env("rusher", settings={"damage": 1}, shaping=0)
    *earlier, (observations, rewards, terminations, _, _) = play(env, "Move flagPoint", seed)
    assert env.result().winner == 1 - seed
    assert not any(any(step[1].values()) for step in earlier)
    assert not all(observation[0] for observation in observations.values())
    assert set(rewards.values()) == {-1}
    assert all(terminations.values())


@pytest.mark.parametrize("seed", [0, 1])
def test_rewards_add_up_to_the_lead_and_the_win_and_cancel_between_teams(seed):
    env = envs.space_env(None, settings={"duration": 60, "damage": 0.2}, shaping=0.25)
    rewards = [step[1] for step in play(env, "Pursue nearestEnemy Fire", seed)]
    lead = env.result().teams[seed]["kills"] - env.result().teams[1 - seed]["kills"]
    assert lead != 0
    assert sum(step["red_0"] for step in rewards) == 0.25 * lead + np.sign(lead)
    assert all(step["red_4"] == -step["blue_0"] for step in rewards)


def test_taking_the_flag_is_rewarded_once():
    env = envs.ctf_env(fc.compile_bot("Camp myBase"), settings={"duration": 60}, shaping=0.5)
    steps = list(play(env, "Move flagPoint"))
    assert [step[1]["red_0"] for step in steps if step[1]["red_0"]] == [0.5]


@pytest.mark.parametrize("make", MAKERS)
def test_the_time_limit_is_a_termination(make):
    env = make(settings={"duration": 1})
    *earlier, last = play(env, env.interface.orders[0])
    assert env.result().game_seconds == 1
    assert [set(flags.values()) for flags in last[2:4]] == [{True}, {False}]
    assert not any(any(flags.values()) for step in earlier for flags in step[2:4])

    batch = env.batch(2)
    batch.reset(seed=0)
    flags = [np.array(batch.step(np.zeros((2, 5), int))[2:]).tolist() for _ in range(len(earlier) + 1)]
    assert flags == [[[False] * 2] * 2] * len(earlier) + [[[True] * 2, [False] * 2]]


def test_masked_actions_are_refused():
    batch = envs.space_env(settings={"team_size": 1}).batch(2)
    batch.reset(seed=0)
    with pytest.raises(fc.InputError, match="masked"):
        batch.step(np.ma.masked_equal([[0], [1]], 1))


def test_episodes_take_the_maps_in_turn():
    both = envs.ctf_env(maps=["lanes", "keep"], terrain=False)
    starts = [both.reset(seed=seed)[0]["red_0"] for seed in (0, 2)]
    alone = envs.ctf_env(terrain=False)
    assert (starts[0] == alone.reset(seed=0)[0]["red_0"]).all()
    assert (starts[1] != alone.reset(seed=2)[0]["red_0"]).any()


def test_a_pickled_environment_is_a_new_one_that_plays_alike():
    env = envs.space_env(fc.load_bot("dragon"), settings=SHORT, ticks_per_step=5)
    twin = pickle.loads(pickle.dumps(env))
    assert len(list(play(env, "Fly"))) == len(list(play(twin, "Fly"))) == 40
    assert twin.result().digest == env.result().digest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "rusher"}, "ctf"),
        ({"opponent": "drgon"}, "dragon"),
        ({"orders": ["Seek center"]}, "Seek centre"),
        ({"orders": "Evade"}, "orders must be a list"),
        ({"version": 2}, "version"),
        ({"ticks_per_step": 0}, "ticks_per_step"),
        ({"shaping": "much"}, "shaping"),
        ({"settings": {"durtion": 1}}, "duration"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(fc.InputError, match=message):
        envs.space_env(**options)


def test_bad_steps_are_refused():
    env = envs.space_env(settings={"team_size": 1})
    with pytest.raises(fc.InputError, match="reset"):
        env.step({"red_0": 0})
    env.reset()
    for actions in ({}, {"red_0": -1}, {"red_0": 66}, {"red_0": 1.5}, [0], None):
        with pytest.raises(fc.InputError, match="from 0 to 65"):
            env.step(actions)


def test_without_pettingzoo_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.delitem(sys.modules, "fieldcraft.envs")
    with pytest.raises(ImportError, match=r"pip install 'fieldcraft\[rl\]'"):
        __import__("fieldcraft.envs")
