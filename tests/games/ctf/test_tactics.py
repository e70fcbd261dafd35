"""Queries, hidden paths, facing, made points, roles and team memory, inside capture the flag."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import columns
from fieldcraft.core.tactics.sight import sees
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.tactics import bake_tactical_tables
from fieldcraft.games.registry import GAMES

STAND = "WAIT"
PLACES = {"bases": ((2.5, 2.5), (57.5, 2.5)), "flag": (30, 28.5), "sight": 200, "field_of_view": 360}
SQUAD = """
USE "tactics"
ROLE flanker LIMIT 2
TEAM VAR contact: point
ALWAYS
  IF nearestEnemy is known THEN SET contact = nearestEnemy
IF thisBot is carryingFlag THEN Move myBase avoid=contact
IF health < 0.6 THEN Flee Cover(contact, 10, 1.5)
IF nearestEnemy is known THEN Attack nearestEnemy
IF contact is known THEN AS flanker Attack Flank(contact, myBase, 8, 2) avoid=contact facing=contact
IF losses(flagPoint) > 0.5 THEN Attack Search(20, 3)
ELSE Attack flagPoint
"""


def yard():
    """60 by 30 cells, with a wall along y = 20 that hides the strip below it from the top."""
    cells = np.ones((30, 60), bool)
    cells[20, 8:52] = False
    return fc.Level.from_grid(cells)


YARD = yard()
TERRAIN = fc.analyze(YARD)


@entry_point
def sees_in(tables, x0, y0, x1, y1):
    return sees(tables, x0, y0, x1, y1)


def position(play, index):
    return play.where(index).coords[0]


def test_a_bot_reaches_cover_that_the_enemy_cannot_see_and_explains_it_in_the_levels_coordinates(scene):
    text = 'USE "tactics"\nVAR foe: point\nSET foe = nearestEnemy\nMove Cover(foe, 20, 1)\nWAIT'
    play = scene(text, STAND, YARD, **PLACES).put(0, 10, 17).put(1, 30, 3)
    play.play(2)
    [chosen] = [each for each in play.match.explain(0)[-1].candidates if each.is_answer]
    play.play(60)
    assert math.dist(position(play, 0), chosen.position) < 0.6
    assert not TERRAIN.line_of_sight(position(play, 1), chosen.position)


def test_a_placebos_sight_is_false_and_its_walks_are_true():
    true, false = (
        bake_tactical_tables(GAMES["ctf"].prepare(fc.load_map("keep"), CtfSettings()).baked, each)
        for each in (False, True)
    )
    np.testing.assert_array_equal(columns(true.links), columns(false.links))
    spots = np.column_stack([columns(true.spots)["x"], columns(true.spots)["y"]])
    starts = spots[np.random.default_rng(0).integers(len(spots), size=2000)]
    ends = spots[KDTree(spots).query(starts, 150)[1][:, -1]]
    truth, lie = (
        np.array([sees_in(tables, *a, *b) for a, b in zip(starts, ends, strict=True)])
        for tables in (true, false)
    )
    assert 0.2 < lie.mean() < 0.9
    assert abs(np.corrcoef(truth, lie)[0, 1]) < 0.25


def test_avoid_takes_the_long_way_behind_the_wall_and_still_arrives(scene):
    seen = []
    for avoid in ("", "avoid=point(30, 3)"):
        play, steps = scene(f"Move point(55, 18) {avoid}\nWAIT", STAND, YARD, **PLACES).put(0, 5, 18), []
        while math.dist(position(play, 0), (55, 18)) > 0.6 and len(steps) < 400:
            play.play(1)
            steps.append(position(play, 0))
        assert len(steps) < 400
        seen.append(TERRAIN.line_of_sight((30, 3), steps).sum())
    assert seen[1] < seen[0] / 3


def test_facing_turns_a_walking_bot_to_a_point_or_to_a_bot_that_moves(scene):
    play = scene("Move point(50, 10) facing=point(10, 10)", "Move point(30, 15)\nWAIT", YARD, **PLACES).put(
        0, 20, 10
    )
    play.play(20)
    assert (position(play, 0)[0] > 22, play.bots[0].face_x) == (True, pytest.approx(-1, abs=0.01))
    play = (
        scene("Move self facing=nearestEnemy", "Move point(20, 18)\nWAIT", YARD, **PLACES)
        .put(0, 20, 10)
        .put(1, 30, 10)
    )
    play.play(100)
    assert play.bots[0].face_y == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("place", "nearest"), [("point(30.5, 20.4)", (30.5, 19.5)), ("point(-1e4, 5.5)", (0.5, 5.5))]
)
def test_a_point_in_a_wall_or_off_the_map_leads_to_the_nearest_floor(scene, place, nearest):
    play = scene(f"Move {place}\nWAIT", STAND, YARD, **PLACES).put(0, 20, 10)
    play.play(150)
    assert math.dist(position(play, 0), nearest) < 0.6


def test_an_offset_is_in_bot_diameters(scene):
    play = scene("VAR at: point\nSET at = offset(self, 10, 0)\nMove at\nWAIT", STAND, YARD, **PLACES).put(
        0, 20, 10
    )
    play.play(100)
    assert position(play, 0) == pytest.approx((28, 10), abs=0.45)


def test_a_role_passes_on_when_its_holder_dies(scene):
    text = "ROLE bait\nIF true THEN AS bait Move enemyBase\nELSE WAIT"
    play = scene(text, "Camp currentPoint", YARD, **PLACES | {"sight": 15}, team_size=3)
    most_moving = 0
    while play.teams[0].alive and play.match.advance(1):
        most_moving = max(most_moving, sum(me.alive and me.move_x > 0.5 for me in play.bots[:3]))
    assert (most_moving, play.teams[0].alive) == (1, 0)


def test_a_query_over_enemies_knows_only_those_that_the_team_has_seen(scene):
    text = "QUERY Foe OVER enemies\n  SCORE -distance(spot)\nIF true THEN Camp currentPoint facing=Foe"
    play = scene(text, STAND, YARD, **PLACES | {"weapon_range": 1}, team_size=2)
    play.put(0, 30, 25).put(1, 30, 10).put(2, 35, 5).put(3, 9, 21.5).play(12)
    assert {each.entity for each in play.match.explain(0)[-1].candidates} == {2, 3}
    play.restart(0).put(0, 28, 10).put(1, 30, 10).put(2, 35, 5).put(3, 30, 21.5).play(12)
    assert {each.entity for each in play.match.explain(0)[-1].candidates} == {2}


def test_tactical_matches_are_the_same_alone_in_a_batch_and_on_two_threads():
    game, bots = GAMES["ctf"], [fc.compile_bot(SQUAD), fc.load_bot("rusher")]
    alone = [fc.play(*bots, seed=seed) for seed in range(6)]
    batch = game.prepare(fc.load_map("lanes"), game.settings()).play_batch(bots, range(6))
    assert [result.digest for result in batch] == [result.digest for result in alone]
    assert all(np.sum([result.fired[0] for result in alone], axis=0)[3:6])  # the lines with queries
    assert fc.compare(*bots, pairs=20, workers=1).digest == fc.compare(*bots, pairs=20, workers=2).digest


def test_uncompiled_code_plays_the_same_match(tmp_path):
    (bot := tmp_path / "squad.bot").write_text(SQUAD)
    (level := tmp_path / "yard.txt").write_text(
        "\n".join(["." * 24] * 3 + ["......###......###......"] * 4 + ["." * 24] * 4)
    )
    arguments = f"{str(bot)!r}, 'guard', map={str(level)!r}, settings={{'team_size': 2, 'duration': 15}}"
    script = f"import fieldcraft as fc; print(fc.play({arguments}).digest)"
    digests = [
        subprocess.run(
            [sys.executable, "-c", script], env=os.environ | extra, capture_output=True, check=True
        ).stdout
        for extra in ({}, {"NUMBA_DISABLE_JIT": "1"})
    ]
    assert digests[0] == digests[1]


def test_a_tactical_bot_can_be_a_learners_opponent():
    env = envs.ctf_env(opponent=fc.compile_bot(SQUAD), settings={"duration": 20})
    for seed in range(2):
        env.reset(seed=seed)
        steps = 0
        while env.agents:
            env.step(dict.fromkeys(env.agents, 3))
            steps += 1
        assert steps > 10


def test_avoid_makes_a_bot_aware_and_facing_does_not():
    assert [fc.compile_bot(f"Move myBase {name}=enemyBase").aware for name in ("avoid", "facing")] == [
        True,
        False,
    ]


def test_a_python_bot_may_face_and_must_ask_for_the_map_to_avoid():
    class Sidler:
        def decide(self, senses):
            return "Move flagPoint facing=myBase"

    class Lurker:
        def decide(self, senses):
            return "Move flagPoint avoid=enemyBase"

    for python, text in (
        (Sidler, "facing=myBase"),
        (type("Hider", (Lurker,), {"tactical": True}), "avoid=enemyBase"),
    ):
        same = fc.compile_bot(f"Move flagPoint {text}")
        digests = [
            fc.play(bot, "wanderer", settings={"duration": 5}).digest
            for bot in (python, same, fc.compile_bot("Move flagPoint"))
        ]
        assert digests[0] == digests[1] != digests[2]
    with pytest.raises(fc.InputError, match="set `tactical = True`"):
        fc.play(Lurker, "wanderer")


def test_batches_of_tactical_and_of_other_bots_can_follow_each_other():
    arena = GAMES["ctf"].prepare(fc.load_map("lanes"), GAMES["ctf"].settings())
    rusher = fc.load_bot("rusher")
    for bot in (rusher, fc.compile_bot(SQUAD), rusher):
        assert arena.play_batch([bot, rusher], [1])[0].digest == fc.play(bot, rusher, seed=1).digest
