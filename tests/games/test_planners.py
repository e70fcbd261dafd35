"""Planners as players of the bundled games."""

import csv
import re
from itertools import pairwise

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.games.registry import GAMES

TWO_FLAGS = {"mode": "two_flags", "duration": 100}
DEADLY_SPACE = {"duration": 20, "spawn_radius": 200, "damage": 0.2, "team_size": 3}
LINEUPS = {
    "classic": ("strategist", "sergeant", {}),
    "two_flags": ("strategist", "sergeant", TWO_FLAGS),
    "space": ("corsair", "commodore", DEADLY_SPACE),
}


def plans_in(decisions):
    return [reason.values["plan"] for each in decisions for reason in each.reasons if "plan" in reason.values]


@pytest.mark.parametrize("style", ["goap", "htn"])
def test_a_starter_is_clean_and_brings_the_flag_home(style):
    bot = fc.load_bot(GAMES["ctf"].starters[style])
    result = fc.play(bot, fc.compile_bot("Sneak myBase"), settings={"team_size": 2})
    assert (bot.warnings, result.winner, result.ending) == ((), 0, "capture")


@pytest.mark.parametrize(
    ("bot", "rival", "options"),
    [
        *((bot, "rusher", {"generate": 8, "pairs": 10}) for bot in ("strategist", "sergeant")),
        *((bot, "dragon", {"pairs": 8}) for bot in ("corsair", "commodore")),
    ],
)
def test_a_bundled_planner_is_clean_and_beats_a_simpler_bot(bot, rival, options):
    assert fc.load_bot(bot).warnings == ()
    assert fc.compare(bot, rival, **options).verdict == "a"


@pytest.mark.parametrize("name", ["two_flags", "space"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_planner_that_respawns_starts_a_new_plan(name, order):
    *bots, settings = LINEUPS[name]
    decisions = fc.explain(*bots[::order], settings=settings)
    returns = [after for before, after in pairwise(decisions) if not before.reasons]
    causes = {reason.values.get("because") for each in returns for reason in each.reasons}
    assert causes - {None} == {"the PLAN started"}


@pytest.mark.parametrize("name", LINEUPS)
def test_matches_are_the_same_alone_and_in_a_batch(name, tmp_path):
    *bots, settings = LINEUPS[name]
    fc.compare(*bots, pairs=4, settings=settings, out=tmp_path / "run", workers=1)
    with (tmp_path / "run" / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len({row["digest"] for row in rows}) == 8
    for row in rows:
        alone = fc.play(row["bot_0"], row["bot_1"], seed=int(row["seed"]), settings=settings)
        assert alone.digest == row["digest"]


WALLED = """
##############################
#............................#
#............................#
#............................#
#..........########..........#
#..........########..........#
#..........########..........#
#..........########..........#
#............................#
#............................#
#............................#
##############################
"""
GO = """
USE "tactics"
LET behind = point(20.5, 6)
LET corner = point(9, 1.5)
ACTION Go(to: point) COST walk(self, to)
  GIVES self = to
  Move to
"""


def first_plan(tmp_path, source):
    (tmp_path / "walled.txt").write_text(WALLED.lstrip())
    settings = {
        "bases": [[9.5, 6], [27, 6]],
        "flag": [15, 10],
        "bot_size": 0.5,
        "team_size": 1,
        "duration": 1,
    }
    bots = fc.compile_bot(GO + source), fc.compile_bot("Sneak myBase")
    return plans_in(fc.explain(*bots, map=tmp_path / "walled.txt", settings=settings))[0]


def test_sight_is_tested_from_where_the_bot_imagines_itself(tmp_path):
    source = "PLAN USING Go(corner), Go(behind)\n  WANT sees(self, enemyBase) AND sees(self, point(20.5, 10))"
    assert first_plan(tmp_path, source) == "[Go(behind)]"


@pytest.mark.parametrize(("measure", "nearest"), [("walk", "far"), ("distance", "under")])
def test_a_cost_is_the_walk_from_where_the_bot_imagines_itself(tmp_path, measure, nearest):
    """From `start`, `under` is nearer than `far` as the crow flies, and farther on foot."""
    source = f"""
LET start = point(15, 3)
LET under = point(15, 8.7)
LET far = point(23, 2)
VAR begun: fact
VAR ended: fact
ACTION Begin
  GIVES begun, self = start
  Move start
ACTION End(at: point) COST {measure}(self, at)
  NEEDS begun
  GIVES ended
  Move at
PLAN USING Begin, End(under), End(far)
  WANT ended
"""
    assert first_plan(tmp_path, source) == f"[Begin] > End({nearest})"


def test_a_query_gives_a_plan_its_destination(tmp_path):
    source = """
QUERY Lookout WITHIN 40
  WHERE sees(spot, enemyBase)
  SCORE -distance(spot)
ACTION Watch
  NEEDS sees(self, enemyBase)
  Camp self
TASK Spy
  METHOD
    DO Watch
  METHOD
    DO Go(Lookout)
    DO Watch
PLAN Spy
"""
    assert re.fullmatch(r"\[Go\(.+\)\] > Watch", first_plan(tmp_path, source))


def test_explain_lists_a_new_plan_that_runs_the_same_lines():
    source = """
ACTION Go(to: point)
  FORCE SUCCESS TIMEOUT 1s Move to
TASK Tour
  METHOD
    DO Go(flagPoint)
    DO Go(enemyBase)
PLAN Tour
"""
    decisions = fc.explain(fc.compile_bot(source), "rusher", settings={"duration": 1.5})
    assert plans_in(decisions) == ["[Go(flagPoint)] > Go(enemyBase)", "Go(flagPoint) > [Go(enemyBase)]"]


def test_a_planner_is_a_learners_opponent_in_every_episode():
    env = envs.ctf_env("strategist", ticks_per_step=10, settings={"team_size": 1})
    batch = env.batch(2)
    batch.reset(seed=0)
    rewards = np.array([batch.step(np.zeros((2, 1), int))[1].copy() for _ in range(150)])
    assert ((rewards < 0).sum(axis=0) >= 2).all()  # it beats an idle learner, and again after a reset
