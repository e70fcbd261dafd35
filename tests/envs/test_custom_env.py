"""A game of the user's own as a learning environment."""

import dataclasses
import json
import math
import pickle
import warnings

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs

from support import ROOT

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of PettingZoo's own games
    from pettingzoo.test import parallel_api_test

HILL = str(ROOT / "examples" / "12_hill" / "hill.py")


class Dials:
    """Every sense has a fixed value. A team scores a point in each tick in which it pushes."""

    vocabulary = fc.Vocabulary(
        {
            "game": "dials",
            "senses": {
                "heat": {"type": "number", "range": [-20, 60]},
                "count": {"type": "number", "range": [0, math.inf]},
                "balance": "number",
                "broken": {"type": "number", "range": [0, 1]},
                "mood": ["calm", "cross"],
                "door": "point",
            },
            "actions": {"Push": {"target": "point"}, "Shout": {"channel": "voice"}},
        }
    )
    settings = {"team_size": 1, "duration": 1, "goal": 99}  # noqa: RUF012
    typical_sizes = {"count": 2, "door": 15}  # noqa: RUF012

    def play(self, setup):
        senses = {"heat": 0, "count": 6, "balance": -10, "broken": 7, "mood": "cross"}
        senses |= {"position": (0, 0), "door": (3, 4)}
        scores = np.zeros(2)
        while True:
            scores += [crowd.step(setup.dt, senses)["movement"].action[0] == 0 for crowd in setup.teams]
            ending = "goal" if scores.max() >= setup.settings["goal"] else None
            yield fc.Snapshot({"x": [0, 0], "y": [0, 0]}, {"score": scores}, ending)


def simple(senses, actions=None, values=None, during=lambda crowd, tick: None):
    """A game of one agent a side, which scores in each tick in which it runs its first action."""

    class Simple:
        vocabulary = fc.Vocabulary({"game": "simple", "senses": senses, "actions": actions or {"Run": {}}})
        settings = {"team_size": 1, "duration": 2}  # noqa: RUF012

        def play(self, setup):
            scores = np.zeros(2)
            for tick in range(20):
                during(setup.teams[0], tick)
                scores += [crowd.step(0.1, values or {})["movement"].action[0] == 0 for crowd in setup.teams]
                yield fc.Snapshot({"x": [0, 0], "y": [0, 0]}, {"score": scores})

    return Simple


def test_it_passes_pettingzoos_own_test():
    parallel_api_test(envs.custom_env(HILL, "climber", settings={"duration": 2}), num_cycles=50)


def test_the_observation_and_the_actions_come_from_the_vocabulary():
    env = envs.custom_env(Dials)
    assert env.interface.orders == ("", "Push door", "Shout", "Push door Shout")
    assert dict(zip(env.interface.features, env.reset(seed=0)[0]["blue_0"].tolist(), strict=True)) == {
        "alive": 1,
        "mood is calm": 0,
        "mood is cross": 1,
        "door is known": 1,
        "heat": 20 / 80,
        "count": 6 / 8,
        "balance": 0.25,
        "broken": 1,
        "door": 15 / 20,
    }


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("goal", "steps"), [(99, 9), (4, 4)], ids=["time limit", "goal"])
def test_rewards_follow_the_score_on_either_side(seed, goal, steps):
    env, rewards = envs.custom_env(Dials, settings={"goal": goal}, shaping=0.5), []
    env.reset(seed=seed)
    while env.agents:
        _, reward, terminated, truncated, _ = env.step({"red_0": 1, "blue_0": 2})
        rewards.append((reward["red_0"], reward["blue_0"]))
    assert rewards == [(0.5, -0.5)] * (steps - 1) + [(1.5, -1.5)]
    assert (terminated["red_0"], truncated["red_0"]) == (True, False)


@pytest.mark.parametrize("seed", [2, 3])
def test_a_saved_policy_plays_as_a_bot_just_as_it_did_in_training(seed):
    env = envs.custom_env(HILL, "shover", ticks_per_step=3)
    on_hill, rival = map(env.interface.features.index, ("onHill", "rival"))

    def policy(observation):
        order = (
            "Shove" if observation[rival] > 0.87 else "Move rival" if observation[on_hill] else "Move hill"
        )
        return env.interface.orders.index(order)

    observations, actions = env.reset(seed=seed)[0], set()
    while env.agents:
        chosen = {agent: policy(observation) for agent, observation in observations.items()}
        observations, actions = env.step(chosen)[0], actions | set(chosen.values())
    assert len(actions) > 1

    saved = json.loads(json.dumps(dataclasses.asdict(env.interface)))
    bots = [
        envs.Interface(**saved, custom_game=HILL).bot(policy),
        "shover",
    ]
    assert fc.play(*bots[:: -1 if seed % 2 else 1], game=HILL, seed=seed).digest == env.result().digest


def test_a_batch_and_a_copy_play_the_episodes_of_one_environment():
    env = envs.custom_env(HILL, "climber", settings={"duration": 1})
    batch, copy = env.batch(3), pickle.loads(pickle.dumps(env))
    batch.reset(seed=10)
    copy.reset(seed=12)
    for _ in range(5):
        together = batch.step(np.ones((3, 3), int))[0]
        alone = copy.step(dict.fromkeys(copy.agents, 1))[0]
    assert np.array_equal(together[2], list(alone.values()))
    assert not np.array_equal(together[2], together[1])


def test_a_policy_is_refused_once_its_games_senses_have_changed():
    values = {"a": 1, "b": 2}
    before, after = (
        simple({"a": "number", "b": "number"}, None, values),
        simple({"b": "number", "a": "number"}),
    )
    interface = envs.custom_env(before).interface
    bot = interface.bot(lambda observation: 1)
    assert fc.play(bot, bot).teams[0]["score"] == 19
    with pytest.raises(fc.InputError, match="has changed since Policy was made"):
        fc.play(bot, bot, game=after)
    with pytest.raises(fc.InputError, match="train it again"):
        envs.Interface(**dataclasses.asdict(interface), custom_game=after)


def test_a_sense_called_alive_and_a_missing_position_spoil_no_feature():
    values = {"alive": False, "door": None, "position": (math.nan, math.nan)}
    env = envs.custom_env(simple({"alive": "fact", "door": "point"}, None, values))
    observed = dict(zip(env.interface.features, env.reset(seed=0)[0]["red_0"].tolist(), strict=True))
    assert observed == {"alive": 1, "sense alive": 0, "door is known": 0, "door": 0}


@pytest.mark.parametrize("ticks", [1, 4])
def test_an_agent_that_is_removed_and_replaced_starts_idle_in_training_as_it_does_in_a_bot(ticks):
    game = simple(
        {}, during=lambda crowd, tick: crowd.remove([0]) if tick == 3 else tick == 6 and crowd.add(1)
    )
    env = envs.custom_env(game, ticks_per_step=ticks)
    env.reset(seed=0)
    while env.agents:
        env.step(dict.fromkeys(env.agents, 1))
    bot = env.interface.bot(lambda observation: 1)
    assert env.result().teams == fc.play(bot, bot).teams


def test_an_environment_whose_opponent_is_a_bot_object_can_be_pickled():
    env = pickle.loads(pickle.dumps(envs.custom_env(Dials, fc.compile_bot("Push door", game=Dials))))
    env.reset(seed=0)
    assert env.step({"red_0": 0})[1]["red_0"] == pytest.approx(-0.1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: envs.Interface(HILL), "give its class as `custom_game`"),
        (lambda: envs.Interface("hill", custom_game=Dials), "not for 'dials'"),
        (lambda: envs.Interface(["ctf"]), "There is no environment"),
        (lambda: envs.space_env(envs.Interface("ctf").bot(np.argmax)), "a bot for 'ctf'"),
        (lambda: envs.custom_env(simple({}, {"Go": {"target": "point"}})), "no order to give"),
        (lambda: envs.custom_env(simple({}, {f"A{n}": {"channel": f"c{n}"} for n in range(9)})), "over 500"),
        (lambda: envs.custom_env(simple({}, during=lambda crowd, tick: crowd.add(1))), "cannot take more"),
        (lambda: envs.custom_env(Dials, maps="keep"), "takes no maps"),
        (lambda: envs.custom_env(Dials, fc.load_bot("rusher")), "a bot for 'ctf'"),
        (
            lambda: envs.custom_env(type("G", (Dials,), {"typical_sizes": {"cont": 1}})),
            "Did you mean 'count'",
        ),
        (lambda: envs.custom_env(type("G", (Dials,), {"typical_sizes": {"door": 0}})), "a number over 0"),
        (lambda: envs.custom_env(type("G", (Dials,), {"team_counts": range(3, 5)})), "two teams"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises(fc.InputError, match=message):
        make().reset(seed=0)
