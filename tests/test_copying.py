"""Every public value can be pickled and deep-copied, and the copy then behaves as the original does."""

import copy
import dataclasses
import importlib
import inspect
import multiprocessing
import pickle
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.core.errors import BotCrashError

from support import ROOT, two_rooms

HILL = str(ROOT / "examples" / "12_hill" / "hill.py")
SHORT = {"duration": 2}
WEST, EAST = (10, 10), (32, 10)
VOCABULARY = fc.Vocabulary(
    {
        "senses": {"health": "number", "home": "point"},
        "actions": {"Move": {"target": "point", "arguments": {"speed": 1}}, "Rest": {}},
    }
)
SOURCE = """
VAR steps: number
MESSAGE hello
ALWAYS
  SET steps = steps + 1
  IF rank(health) == 0 THEN SAY hello
IF chance(0.5) AND hello is known THEN Rest
ELSE Move home speed=steps
"""
SENSES = {"health": 1, "home": (3, 4), "position": (0, 0)}

COPIERS = {"pickle": lambda value: pickle.loads(pickle.dumps(value)), "deepcopy": copy.deepcopy}
each_copier = pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)


def used_bot():
    bot = fc.compile_bot(SOURCE, vocabulary=VOCABULARY)
    bot.spawn().step(0.1, SENSES)
    return bot


def used_agent():
    bot = used_bot()
    ally = bot.spawn(seed=1)
    agent = bot.spawn(ally=ally)
    ally.step(0.1, SENSES)
    agent.step(0.1, SENSES)
    return agent


def used_crowd():
    crowd = used_bot().spawn_many(5, team=[0, 0, 0, 1, 1])
    crowd.step(0.1, SENSES)
    crowd.remove([1])
    return crowd


def used_navigator():
    navigator = terrain().navigator()
    navigator.block((20, 8, 22, 10))
    navigator.set_cost((5, 5, 15, 15), 3)
    navigator.path(WEST, EAST)
    return navigator


@cache
def terrain():
    floor = two_rooms() | shapely.box(8, 19, 11, 45) | shapely.box(-25, 8, 1, 11)
    level = fc.Level.from_shape(
        floor - shapely.box(28, 4, 34, 6),
        costs=[fc.CostRegion(shapely.box(0, 0, 4, 4), 2)],
        markers=[fc.Marker(shapely.Point(1, 1), "spawn", properties={"team": 1})],
    )
    analysed = fc.analyze(level, radius=0.4)
    analysed.path(WEST, EAST)
    return analysed


@cache
def overlays():
    return fc.compare_overlays("ideal", peers=3, settings=SHORT)


@cache
def findings():
    return fc.tournament("rusher", "guard", pairs=1, settings=SHORT)


def bot_error():
    with pytest.raises(fc.BotError) as raised:
        fc.compile_bot("Mve myBase\nIF helth > 1 THEN Move myBase")
    return raised.value


def steps_of_agent(agent):
    steps = [agent.step(0.1, SENSES) for _ in range(20)]
    return (
        [(orders, orders.started, orders.ended) for orders in steps],
        agent.state(),
        agent.fired,
        agent.explain(),
    )


def steps_of_crowd(crowd):
    rows = crowd.add(3)
    return (
        rows,
        [columns_of(crowd.step(0.1, SENSES)["movement"]) for _ in range(20)],
        crowd[0].state(),
        crowd.fired,
    )


def used_tactical_map():
    tactical = terrain().tactical_map()
    tactical.block((20, 8, 22, 12))
    return tactical


def judged_candidate():
    bot = fc.compile_bot("QUERY Near WITHIN 3\n  SCORE -walk(spot)\nMove Near", vocabulary=VOCABULARY)
    agent = bot.spawn(tactical_map=terrain().tactical_map())
    agent.step(0.1, SENSES | {"position": WEST})
    return agent.explain()[-1].candidates[0]


def planned():
    vocabulary = fc.Vocabulary({"actions": {"Eat": {}}})
    agent = fc.compile_bot("TASK Dine\n METHOD\n  Eat\nPLAN Dine", vocabulary=vocabulary).spawn()
    agent.step(0.1, {})
    return agent.plans[0]


def used_perception():
    perception = fc.Perception(terrain().tactical_map(), 1, 1, sight=30)
    perception.step(0.2, WEST, (1, 0), EAST)
    perception.report_noise(EAST, 30)
    return perception


def steps_of_perception(perception):
    perception.step(0.2, WEST, (1, 0), EAST)
    return perception.awareness, perception.heard


def used_steering():
    steering = fc.Steering(terrain().tactical_map(), [WEST, EAST], speed=4)
    steering.move_to([0, 1], [EAST, WEST])
    steering.step(2)
    return steering


def steps_of_steering(steering):
    steering.step(2)
    return steering.positions, steering.headings


def columns_of(orders):
    return orders.action, orders.started, orders.ended, orders.position, orders.argument("speed")


def fields_of(value):
    return dataclasses.asdict(value)


def error_facts(error):
    return str(error), error.args, vars(error)


def itself(value):
    return value


# For each public class: how to get one that has been in use, and what to compare between it and its copy.
VALUES = {
    "Agent": (used_agent, steps_of_agent),
    "Bot": (used_bot, lambda bot: (bot.name, bot.source, bot.lines, steps_of_agent(bot.spawn()))),
    "BotError": (bot_error, error_facts),
    "BrainCost": (lambda: fc.BrainCost(1, 0.5, 64), itself),
    "Candidate": (judged_candidate, itself),
    "Chokepoint": (lambda: terrain().chokepoints[0], itself),
    "Comparison": (lambda: fc.compare("rusher", "guard", pairs=1, settings=SHORT), itself),
    "CostRegion": (lambda: terrain().level.costs[0], itself),
    "Crowd": (used_crowd, steps_of_crowd),
    "CrowdOrders": (lambda: used_crowd().step(0.1, SENSES)["movement"], columns_of),
    "DeadEnd": (lambda: terrain().dead_ends[0], itself),
    "Decision": (lambda: next(iter(fc.explain("rusher", "guard", settings=SHORT))), itself),
    "Event": (lambda: fc.Event("shot", 1, 2), itself),
    "Findings": (findings, fields_of),
    "InputError": (lambda: fc.InputError("Wrong.", file="a.bot", line=3), error_facts),
    "InputWarning": (lambda: fc.InputWarning("Odd."), error_facts),
    "Junction": (lambda: terrain().junctions[0], itself),
    "Level": (lambda: terrain().level, fields_of),
    "LoadTest": (
        lambda: fc.LoadTest("127.0.0.1:7777", 2, 5, 0, "finished", 1, 1, (), {"recall": 1}, {"seconds": [1]}),
        itself,
    ),
    "LoopbackCheck": (lambda: fc.LoopbackCheck("a.py", 2, 2, 0, 1, {"recall": 1}, {"recall": 1}, ()), itself),
    "Marker": (lambda: terrain().level.markers[0], itself),
    "MatchResult": (lambda: fc.play("rusher", "guard", settings=SHORT), itself),
    "Navigator": (used_navigator, lambda navigator: fields_of(navigator.path(WEST, EAST))),
    "Order": (lambda: used_agent().step(0.1, SENSES)[0], itself),
    "Orders": (lambda: used_bot().spawn().step(0.1, SENSES), lambda orders: (tuple(orders), orders.started)),
    "OverlayAverage": (lambda: overlays().averages[0], fields_of),
    "OverlayComparison": (overlays, fields_of),
    "OverlayRun": (lambda: overlays().runs[0], fields_of),
    "Path": (lambda: used_navigator().path(WEST, EAST), lambda path: (path.points, path.cost)),
    "Perception": (used_perception, steps_of_perception),
    "Plan": (planned, itself),
    "PlayerState": (lambda: fc.PlayerState(*range(10)), itself),
    "Reason": (lambda: used_agent().explain()[0], itself),
    "Region": (lambda: terrain().regions[0], itself),
    "Replay": (lambda: fc.record("rusher", "guard", settings=SHORT), lambda each: (each.html(), each.result)),
    "Setup": (
        lambda: fc.Setup((used_crowd(),), SHORT, terrain().level, np.random.default_rng(0), 0.1),
        lambda setup: (steps_of_crowd(setup.teams[0]), setup.random.random()),
    ),
    "Snapshot": (lambda: fc.Snapshot({"x": np.ones(2), "y": np.ones(2)}, {"score": [1, 2]}), fields_of),
    "Spot": (lambda: terrain().cover_spots[0], itself),
    "Standings": (lambda: findings().cases[0], fields_of),
    "Steering": (used_steering, steps_of_steering),
    "TacticalMap": (
        used_tactical_map,
        lambda each: (each.spots, each.sees(WEST, EAST), each.walk(WEST, EAST)),
    ),
    "Terrain": (terrain, lambda each: (each.skeleton, each.regions, each.path(WEST, EAST).points)),
    "Tick": (lambda: list(fc.simulate(["rusher", "guard"], settings=SHORT))[-1], fields_of),
    "Tuning": (
        lambda: fc.tune("guard", budget=200, pairs=1, maps="lanes", settings=SHORT, workers=1),
        lambda tuning: (str(tuning), tuning.bot.source, tuning.showings),
    ),
    "Vocabulary": (
        lambda: VOCABULARY,
        lambda each: steps_of_agent(fc.compile_bot(SOURCE, vocabulary=each).spawn()),
    ),
    "Batch": (lambda: envs.custom_env(HILL, "climber").batch(2), lambda batch: batch.reset(seed=1)),
    "Env": (lambda: envs.custom_env(HILL, fc.load_bot("climber", game=HILL)), lambda env: env.reset(seed=1)),
    "Interface": (lambda: envs.Interface("ctf", terrain=False), lambda each: (each, each.features)),
}
PARTS_OF_A_RUNNING_MATCH = {"GameClient", "Peer", "Senses", "ServerNode"}


def test_every_public_class_is_listed():
    public = {
        name for module in (fc, envs) for name in module.__all__ if inspect.isclass(getattr(module, name))
    }
    assert public == VALUES.keys() | PARTS_OF_A_RUNNING_MATCH


@each_copier
@pytest.mark.parametrize("name", VALUES)
def test_a_copy_behaves_as_the_original_does(name, copier):
    """The copy is used first, so that any state which it shared with the original would show."""
    make, behaviour = VALUES[name]
    original = make()
    twin = copier(original)
    assert type(twin) is type(original) is getattr(envs if name in envs.__all__ else fc, name)
    np.testing.assert_equal(behaviour(twin), behaviour(original))


@each_copier
def test_a_public_function_is_copied_as_itself(copier):
    values = [getattr(module, name) for module in (fc, envs) for name in module.__all__]
    assert copier(values) == values


@each_copier
def test_every_kind_of_input_error_keeps_its_message_and_attributes(copier):
    for module in pkgutil.walk_packages(fc.__path__, "fieldcraft."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    kinds = [fc.InputError]
    for kind in kinds:
        kinds += kind.__subclasses__()
        error = kind.__new__(kind)  # whatever arguments its own __init__ takes
        fc.InputError.__init__(error, "Wrong.", file="a.bot", line=3)
        error.team = 1
        error.add_note("In match 7.")
        twin = copier(error)
        assert (type(twin), twin.args, vars(twin)) == (kind, error.args, vars(error))
    assert {fc.BotError, BotCrashError} < set(kinds)


@each_copier
def test_agents_that_are_copied_together_stay_allies(copier):
    bot = used_bot()
    first = bot.spawn()
    bot, first, second = copier((bot, first, bot.spawn(ally=first)))
    third = bot.spawn(ally=second)
    for agent in (first, second, third):
        agent.step(0.1, SENSES)
    assert max(first.fired.values()) == 3
    first.remove()
    with pytest.raises(fc.InputError, match="removed"):
        copier(first).step(0.1, SENSES)


@each_copier
def test_an_empty_crowd_can_be_copied(copier):
    np.testing.assert_equal(
        *(steps_of_crowd(each) for each in (copier(used_bot().spawn_many(0)), used_bot().spawn_many(0)))
    )


@each_copier
def test_a_bot_at_the_limits_of_nesting_can_be_copied(copier):
    lines = [" " * depth + line for depth in range(62) for line in ("WAIT 0", "IF health > 0 THEN")]
    lets = [f"LET x{depth + 1} = abs(x{depth})" for depth in range(95)]
    source = "\n".join(["LET x0 = health", *lets, *lines, f"{' ' * 62}Move home speed=x95"])
    agent = copier(fc.compile_bot(source, vocabulary=VOCABULARY).spawn())
    assert agent.step(0.1, SENSES)[0].arguments == {"speed": 1}


@each_copier
def test_a_copied_bot_plays_the_same_match(copier):
    bot = fc.load_bot("guard").with_parameters({"post": 9})
    assert fc.play(copier(bot), "rusher").digest == fc.play(bot, "rusher").digest


@pytest.mark.parametrize("copier", [*COPIERS.values(), copy.copy])
def test_a_copied_navigator_has_doors_of_its_own(copier):
    navigator = used_navigator()
    twin = copier(navigator)
    twin.unblock((20, 8, 22, 10))
    assert [each.line_of_sight((10, 9), (32, 9)) for each in (navigator, twin)] == [False, True]


def test_errors_and_classes_from_files_reach_a_new_process(tmp_path):
    (file := tmp_path / "idle.py").write_text(
        "class Idle:\n    def decide(self, senses):\n        return None\n"
    )
    bots = [fc.load_bot(file, game=HILL), fc.load_bot("climber", game=HILL)]
    fc.load_bot(file, game=HILL)  # which makes a second class of the same name
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with pytest.raises(fc.BotError, match="Did you mean 'Move'"):
            pool.submit(fc.compile_bot, "Mve myBase").result(timeout=300)
        assert pool.submit(fc.play, *bots).result(timeout=300).digest == fc.play(*bots).digest


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_bot_may_copy_its_senses_and_a_peer_may_copy_itself(copier):
    pairs = []

    class CopyingBot:
        def decide(self, senses):
            pairs.append((copier(senses).enemiesAlive, senses.enemiesAlive))

    class CopyingPeer(fc.Peer):
        def on_join(self):
            pairs.append((copier(self).radius, self.radius))

    for run in (
        lambda: fc.play(CopyingBot, "rusher", settings={"duration": 1}),
        lambda: fc.compare_overlays(CopyingPeer, peers=2, settings=SHORT),
    ):
        pairs.clear()
        run()
        assert pairs
        assert all(copied == original for copied, original in pairs)


@each_copier
def test_a_crowd_of_python_bots_says_that_it_cannot_be_copied(copier):
    class IdleBot:
        def decide(self, senses):
            pass

    class CopyingGame:
        vocabulary = VOCABULARY

        def play(self, setup):
            yield copier(setup.teams[0])

    with pytest.raises(fc.InputError, match=r"cannot be copied: .* part of a running"):
        fc.play(IdleBot, IdleBot, game=CopyingGame)
