"""Saved agents that hold a query's answer, a role, a team variable and the team's memory."""

import json
import random
import warnings

import pytest

import fieldcraft as fc

from support import SAMPLES

SOURCE = (SAMPLES / "brains" / "tactics.bot").read_text()
SAVED = (SAMPLES / "brains" / "tactics-1.json").read_text()  # a second after losing an enemy at (20, 5)
ALONE = {"position": (17, 18), "threat": None, "hurt": False, "self.heading": (-1, 0), "self.sightings": {}}


def test_a_state_of_format_1_still_opens(yard, soldier):
    agent = soldier(SOURCE).spawn(state=json.loads(SAVED), tactical_map=yard.tactical_map())
    near, far = agent.belief([(20, 5), (3, 3)])
    assert near > 0.5
    assert far == 0
    [order] = agent.step(0.1, ALONE)
    assert order.position == pytest.approx((20, 5), abs=3)
    [order] = agent.step(0.1, ALONE | {"hurt": True})
    assert not yard.line_of_sight((20, 5), order.position)


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for child in value.values() if isinstance(value, dict) else value:
            yield from containers(child)


def test_a_damaged_state_is_refused_or_carries_on(yard, soldier):
    rng, bot, tactical, refused = random.Random(0), soldier(SOURCE), yard.tactical_map(), 0
    for _ in range(1000):
        state = json.loads(SAVED)
        part = rng.choice([value for value in state.values() if isinstance(value, dict | list) and value])
        holder = rng.choice(list(containers(part)))
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = rng.choice([None, True, 0, 1, -1, 99, 1e300, 10**20, "nan", "x", [], [1], {}])
        try:
            with warnings.catch_warnings(action="ignore", category=fc.InputWarning):
                agent = bot.spawn(state=state, tactical_map=tactical)
        except fc.InputError:
            refused += 1
        else:
            agent.step(0.1, ALONE), agent.step(1, ALONE | {"hurt": True})
            assert agent.explain()
    assert 200 < refused < 900
