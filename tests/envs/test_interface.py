import json
import zlib
from dataclasses import asdict

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.lab.store.run_folder import StoredRun
from fieldcraft.replay.format import ReplayReader

from support import SAMPLES

BLOODY = {"duration": 40, "damage": 0.3}
CASES = {
    "ctf": (envs.ctf_env, "tactician", {"duration": 40}, {}),
    "ctf, blind and slow": (
        envs.ctf_env,
        "rusher",
        {"triggers": "morris"},
        {"terrain": False, "ticks_per_step": 7},
    ),
    "space": (envs.space_env, "dragon", BLOODY, {}),
    "space, with waits": (envs.space_env, "fsm", BLOODY | {"respawn_delay": 1}, {"ticks_per_step": 3}),
    "space, networked": (envs.space_env, "fsm", {"duration": 10, "overlay": "server"}, {"ticks_per_step": 2}),
}


def twitchy(seen, choices):
    """A policy that the least difference in an observation would send another way."""

    def policy(observation):
        seen.append(observation.tobytes())
        return zlib.crc32(seen[-1]) % choices

    return policy


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("case", CASES)
def test_as_a_bot_a_policy_sees_and_does_just_what_it_did_in_training(case, seed):
    make, opponent, settings, options = CASES[case]
    env, trained, fielded = make(opponent, settings=settings, **options), [], []
    policy, observations = twitchy(trained, len(env.interface.orders)), env.reset(seed=seed)[0]
    while env.agents:
        observations = env.step({agent: policy(o) if o[0] else 0 for agent, o in observations.items()})[0]

    saved = envs.Interface(**json.loads(json.dumps(asdict(env.interface))))
    bots = [saved.bot(twitchy(fielded, len(saved.orders))), opponent]
    result = fc.play(*(bots[::-1] if seed else bots), seed=seed, settings=settings)
    assert result.digest == env.result().digest
    assert len(trained) > 200
    assert sorted(trained) == sorted(fielded[: len(trained)])  # a bot also looks in the last tick


def test_a_policy_can_be_the_opponent_and_a_class_has_an_instance_for_each_agent():
    class Counting:
        def __init__(self):
            counts.append(self)
            self.calls = 0

        def __call__(self, observation):
            self.calls += 1
            return np.array(0)

    counts, rival = [], envs.Interface("space", ticks_per_step=5).bot(Counting)
    env = envs.space_env(rival, settings={"duration": 2, "team_size": 2})
    env.reset(seed=1)
    while env.agents:
        env.step(dict.fromkeys(env.agents, 0))
    assert [agent.calls for agent in counts[-2:]] == [4, 4]


def test_an_observation_holds_what_a_python_bot_senses():
    class Witness:
        def decide(self, senses):
            told.append(
                {
                    "health": senses.health,
                    "alliesAlive": senses.alliesAlive / (senses.alliesAlive + 3),
                    "width": senses.width / (senses.width + 8),
                    "width is open": "open" in senses.labels("width"),
                    "teamWithFlag is noTeam": "noTeam" in senses.teamWithFlag,
                    "inDeadEnd": senses.inDeadEnd,
                    "nearestEnemy is known": senses.nearestEnemy,
                    "nearestAlly is known": senses.nearestAlly,
                    **{place: 15 / (15 + senses.distance(place)) for place in ("myBase", "nearestEnemy")},
                }
            )

    told, env = [], envs.ctf_env()
    fc.play(Witness, "rusher", seed=4, settings={"duration": 0.1})
    for observation, senses in zip(env.reset(seed=4)[0].values(), told, strict=True):
        seen = dict(zip(env.interface.features, observation, strict=True))
        assert {name: seen[name] for name in senses} == pytest.approx(
            {k: float(v) for k, v in senses.items()}
        )


def test_each_action_gives_its_order():
    interface = envs.Interface("space", orders=["Fly accelerate=-0.5 right=1", "Fire", ""])
    plan = iter([0, 1, 2, 0, 0])
    bots = [interface.bot(lambda _: next(plan)), "fsm"]
    ticks = fc.simulate(bots, settings={"team_size": 1, "duration": 0.5})
    controls = [
        tuple(tick.controls[name][0] for name in ("accelerate", "steer_right", "fire")) for tick in ticks
    ]
    assert controls == [(0, 0, 0), (-0.5, 1, 0), (0, 0, 1), (0, 0, 0), (-0.5, 1, 0)]


@pytest.mark.parametrize("game", ["ctf", "space"])
def test_the_first_version_never_changes(game):
    """Trained policies rely on it. A new sense or order goes into a new version."""
    interface = envs.Interface(game, version=1)
    flags, amounts, _, places = vars(interface)["_spaces"].features
    scales = [1] * len(flags) + [row.scale for row in (*amounts, *places)]
    pinned = json.loads((SAMPLES / "envs" / f"{game}-1.json").read_text())
    assert list(zip(interface.features, scales, strict=True)) == list(pinned["features"].items())
    assert list(interface.orders) == pinned["orders"]


def test_without_terrain_a_policy_is_blind():
    blind = envs.Interface("ctf", terrain=False)
    assert fc.load_bot(envs.Interface("ctf").bot(np.argmax)).aware
    assert not fc.load_bot(blind.bot(np.argmax)).aware
    assert {"width", "nearestChoke"}.isdisjoint(blind.features)
    with pytest.raises(fc.InputError, match="terrain=True"):
        envs.Interface("ctf", terrain=False, orders=["Camp nearestChoke"])


def test_a_policy_in_a_file_enters_compare_and_is_stored_by_that_file(run, tmp_path):
    (file := tmp_path / "learned.py").write_text(
        "from fieldcraft import envs\nIdle = envs.Interface('space').bot(lambda seen: 0, name='Idle')\n"
    )
    assert run("compare", file, "fsm", "--pairs", 1, "--duration", 1, "--out", tmp_path / "run").status == 0
    with StoredRun(tmp_path / "run") as stored:
        assert str(stored.plan.entrants[0].python) == f"{file}:Idle"


@pytest.mark.parametrize("action", [-1, 66, 0.5, None, np.zeros(3)])
def test_a_bad_action_names_the_bot_and_the_tick(action):
    with pytest.raises(fc.InputError, match=r"Wild, as bot \d of team 0 at tick 0 .* from 0 to 65"):
        fc.play(envs.Interface("space").bot(lambda _: action, name="Wild"), "fsm")


def test_an_interface_is_plain_data_whatever_it_was_given():
    interface = envs.Interface(terrain=np.False_, ticks_per_step=np.int64(2))
    assert envs.Interface(**json.loads(json.dumps(asdict(interface)))) == interface
    with pytest.raises(fc.InputError, match="terrain must be True or False"):
        envs.Interface(terrain="no")


def test_a_replay_shows_just_the_order_that_a_policy_last_gave():
    interface, answers = envs.Interface(orders=["Move flagPoint", "Camp myBase"]), iter(range(10_000))
    bot = interface.bot(lambda _: next(answers) // 20 % 2)
    replay = fc.record(bot, "rusher", settings={"duration": 3})
    plans = ReplayReader(replay.data).about["facts"]["brains"][0]["plans"]
    assert {tuple(plan["actions"]) for plan in plans} - {()} == {("Move flagPoint",), ("Camp myBase",)}
