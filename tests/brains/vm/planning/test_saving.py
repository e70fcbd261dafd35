"""Plans in saved agents, and planners under random input."""

import copy
import json
import pickle
import random
import re
import warnings

import pytest

import fieldcraft as fc
from fieldcraft.brains.compiler.parser import KEYWORDS

from support import SAMPLES

SOURCE = (SAMPLES / "brains" / "planners.bot").read_text()


def random_step(rng, *bots):
    """Give the same random senses and outcomes to each, and return what each then does and says."""
    changes = rng.choice(
        [
            {},
            {rng.choice(["safe", "open", "alarm", "enemyAlive"]): rng.random() < 0.5},
            {"ammo": rng.randrange(3), "health": rng.random(), "enemy_health": rng.randrange(3)},
            {rng.choice(["crate", "door", "enemy"]): rng.choice([None, (rng.random(), 2), (5, 5)])},
        ]
    )
    ends, ok, results = rng.random() < 0.5, rng.random() < 0.85, []
    for bot in bots:
        if ends and getattr(bot, "orders", None):
            bot.agent.done(bot.orders[0], ok)
        bot(0.3, **changes)
        results.append(([order[:-1] for order in bot.orders], bot.agent.plans, bot.agent.explain()))
    return results


def test_a_restored_agent_carries_on_with_the_same_plans(soldier):
    rng, bot, causes = random.Random(0), soldier(SOURCE), set()
    for _ in range(150):
        random_step(rng, bot)
        twin = soldier(bot.bot, state=json.loads(json.dumps(bot.agent.state())))
        twin.senses = dict(bot.senses)
        assert twin.agent.plans == bot.agent.plans
        assert bot() == twin()
        for _ in range(5):
            first, second = random_step(rng, bot, twin)
            assert first == second
            causes |= {plan.cause.split()[0] for plan in first[1] if plan.cause}
    assert len(causes) >= 6


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))])
def test_a_copy_of_an_agent_plans_by_itself(soldier, duplicate):
    bot, twin, rng = soldier(SOURCE), soldier(SOURCE), random.Random(1)
    random_step(rng, bot, twin)
    twin.agent = duplicate(twin.agent)
    for _ in range(20):
        first, second = random_step(rng, bot, twin)
        assert first == second


def test_a_plan_is_not_restored_into_a_bot_whose_conditions_have_changed(soldier):
    bot = soldier(SOURCE)
    bot()
    with pytest.warns(fc.InputWarning, match="has changed"):
        soldier(SOURCE.replace("ammo > 0", "ammo > 1"), state=bot.agent.state())


def test_a_damaged_plan_is_refused_or_carries_on(soldier):
    rng, bot, refused = random.Random(2), soldier(SOURCE), 0
    for _ in range(500):
        random_step(rng, bot)
        state = bot.agent.state()
        node = rng.choice([node for node in state["nodes"].values() if "scratch" in node])
        used = [index for index, value in enumerate(node["scratch"]) if value or index < 14]
        node["scratch"][rng.choice(used)] = rng.choice([-2, -1, 0, 0.5, 1, 2, 3, 5, 9, 1e9, "inf", "-inf"])
        try:
            loaded = soldier(bot.bot, state=state)
        except fc.InputError as error:
            assert "damaged at 'plan: plan" in str(error)  # noqa: PT017
            refused += 1
        else:
            loaded.agent.explain()
            for _ in range(3):
                random_step(rng, loaded)
    assert 60 < refused < 400


def test_a_mutated_planner_is_refused_or_works(soldier, compile_soldier):
    rng, worked = random.Random(3), 0
    words = [*KEYWORDS, *re.findall(r"[\w.]+", SOURCE) * 2, "", "1e308", "(", ",", "chance(0.5)", "-1"]
    for _ in range(150):
        lines = SOURCE.splitlines()
        for at in rng.sample(range(len(lines) - 2), rng.randint(1, 2)):
            parts = re.split(r"([\w.]+)", lines[at])
            parts[rng.randrange(len(parts))] = rng.choice(words)
            indent, other = re.match(" *", lines[at])[0], rng.choice(lines).strip()
            lines[at] = rng.choice(
                ["".join(parts), indent + other, f"{lines[at]}\n{indent}{other}", lines[at][2:], ""]
            )
        try:
            bot = soldier(compile_soldier("\n".join(lines)))
        except fc.InputError:
            continue
        worked += bot.bot.diagram().startswith("flowchart")
        for _ in range(12):
            random_step(rng, bot)
        with warnings.catch_warnings(action="error"):
            soldier(bot.bot, state=bot.agent.state())
    assert 20 < worked < 125
