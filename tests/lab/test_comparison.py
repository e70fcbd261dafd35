import json
import os
import subprocess
import sys

import pytest

import fieldcraft as fc

from support import MOVING_AI, real_file

YARD = "\n".join(["." * 24] * 3 + ["......###......###......"] * 4 + ["." * 24] * 4)


def digest_in_a_new_process(*arguments, **environment):
    command = [sys.executable, "-m", "fieldcraft", *arguments, "--json"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return json.loads(done.stdout)["digest"]


def test_the_digest_is_the_same_for_any_number_of_workers_and_in_another_process():
    here = {fc.compare("tactician", "rusher", pairs=30, seed=5, workers=count).digest for count in (1, 2, 5)}
    there = digest_in_a_new_process("compare", "tactician", "rusher", "--pairs=30", "--seed=5", "--workers=2")
    assert here == {there}


def test_a_match_is_the_same_uncompiled(tmp_path):
    (yard := tmp_path / "yard.txt").write_text(YARD)
    result = fc.play("tactician", "guard", map=yard, seed=3)
    assert result.teams[0]["hits"] > 0
    command = ["match", "tactician", "guard", "--map", yard, "--seed", "3"]
    assert digest_in_a_new_process(*command, NUMBA_DISABLE_JIT="1") == result.digest


def test_the_digest_follows_the_seed_and_not_the_names():
    plain = fc.compare("rusher", "guard", pairs=3)
    assert fc.compare("red=rusher", "blue=guard", pairs=3).digest == plain.digest
    assert fc.compare("rusher", "guard", pairs=3, seed=1).digest != plain.digest


def test_swapping_the_bots_mirrors_the_result():
    one, other = fc.compare("rusher", "wanderer", pairs=20), fc.compare("wanderer", "rusher", pairs=20)
    assert (one.verdict, other.verdict) == ("a", "b")
    assert one.score == pytest.approx(1 - other.score)
    assert str(one) == str(other)


def test_the_counts_add_up():
    seen = []
    result = fc.compare(
        "rusher", "guard", maps=["lanes", "keep"], pairs=7, progress=lambda *at: seen.append(at)
    )
    assert result.matches == 28 == sum(result.wins) + result.draws == sum(result.side_wins) + result.draws
    assert result.score == pytest.approx((result.wins[0] + result.draws / 2) / 28)
    assert seen == [(done, 28) for done in range(1, 29)]


def test_a_bot_against_itself_is_dead_level():
    result = fc.compare("rusher", "rusher", pairs=10)
    assert (result.verdict, result.score) == ("undecided", 0.5)
    assert "Neither has a lead" in str(result)


def test_all_draws_get_advice():
    assert "Every match was drawn" in str(fc.compare("rusher", "guard", pairs=2, settings={"duration": 1}))


def test_generated_maps_make_a_claim_about_their_kind():
    result = fc.compare("rusher", "wanderer", generate=4, pairs=5)
    assert (result.scope, result.verdict) == ("generated", "a")
    assert [row.name.partition(":")[0] for row in result.maps] == ["rooms", "caves", "arena", "winding"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pairs": 0}, "pairs must be a whole number"),
        ({"pairs": 10**9}, "over the limit"),
        ({"workers": 0}, "workers must be"),
        ({"margin": 0.05}, "Give --stop-early too"),
        ({"margin": 5, "stop_early": True}, "not 5. For a score from 45% to 55%, give 0.05"),
        ({"margin": float("nan"), "stop_early": True}, "margin must be"),
        ({"margin": "5%", "stop_early": True}, "margin must be"),
        ({"seed": 1.5}, "seed must be"),
        ({"maps": ["lanes"], "generate": 2}, "not both"),
        ({"settings": {"team_size": 0}}, "team_size cannot be 0"),
    ],
)
def test_bad_arguments_are_explained(options, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.compare("rusher", "guard", **options)


@pytest.mark.parametrize(
    "name", [name for name, (cells, _, loops) in MOVING_AI.items() if cells + loops < 2e5]
)
def test_a_real_map_is_playable_as_it_comes(name):
    level = fc.load_map(real_file(f"movingai/{name}.map"))
    mirror = fc.compare("rusher", "rusher", maps=level, pairs=30)
    assert mirror.draws <= 0.1 * mirror.matches
    assert fc.compare("rusher", "wanderer", maps=level, pairs=60).verdict == "a"
