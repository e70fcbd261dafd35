"""`tune(league=True)`, as a user meets it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import fieldcraft as fc

QUICK = {"league": True, "budget": 1000, "pairs": 10, "workers": 1, "seed": 1}
SHORT_CTF = {"league": True, "maps": "lanes", "budget": 600, "pairs": 3, "settings": {"team_size": 2}}


@pytest.fixture
def mine(fishing):
    """The file of a nearly empty bot."""
    (file := Path("mine.bot")).write_text("GAME fishing\nKeep\n")
    return file


def comparable(result):
    return replace(result, bot=result.bot.source, original=result.original.source)


def test_a_league_comes_near_the_known_best_from_a_bot_of_one_word(fishing, mine):
    result = fc.tune(mine, **QUICK | {"budget": 3000})
    assert (result.verdict, result.bot.warnings) == ("better", ())
    assert fishing.mistakes(result.bot) <= 50 < 300 == fishing.mistakes(result.original)
    assert result.search_matches <= 3000


def test_the_best_bot_is_left_alone_and_cannot_be_exploited(fishing):
    best = fc.compile_bot("GAME fishing\nIF weight < 300 THEN Release\nELSE Keep")
    result = fc.tune(best, **QUICK)
    assert (result.verdict, result.bot, result.exploitability.gain) == ("unchanged", best, 0)


def test_a_league_tunes_params_and_keeps_the_authors_comments(fishing):
    source = "GAME fishing\nPARAM least = 550 IN 0..1000  # grams\n"
    goals = "GOALS\n  GOAL Big = weight\n    Keep\n  GOAL Small = least\n    Release\n"
    result = fc.tune(fc.compile_bot(source + goals), **QUICK, rules=1)
    was, now = result.changes["least"]
    assert was == 550 > now
    assert f"PARAM least = {now:g} IN 0..1000  # grams" in result.bot.source


def test_a_fresh_search_shows_what_a_league_has_left_to_gain(fishing, mine, monkeypatch):
    monkeypatch.setattr("fieldcraft.lab.tuning.tuner._Tuner._search", lambda tuner, _: tuner.editor.bot)
    result = fc.tune(mine, **QUICK | {"budget": 4000})
    found = result.exploitability
    assert result.verdict == "unchanged"
    assert 0.2 < found.interval[0] <= found.gain <= 0.5
    assert fishing.mistakes(fc.compile_bot(found.source)) < fishing.mistakes(result.bot)
    assert (found.search_matches <= 1000, found.test_matches) == (True, 20)


def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    idler = fc.compile_bot("Move myBase")
    one, three, other = (
        comparable(fc.tune(idler, against="wanderer", **SHORT_CTF, seed=seed, workers=workers))
        for seed, workers in ((0, 1), (0, 3), (1, 1))
    )
    assert one == three
    assert one.original != one.bot != other.bot


def test_an_interrupted_league_resumes_to_the_same_result_and_plays_only_the_rest(
    fishing, mine, interrupt_at
):
    stored = QUICK | {"out": "new.bot", "resume": True}
    undisturbed, seeds = fc.tune(mine, **QUICK), fishing.seeds.copy()
    for done in (300, 1100, 1270):  # in the league, in the fresh search and in the test
        with pytest.raises(KeyboardInterrupt):
            fc.tune(mine, **stored, progress=interrupt_at(done))
    fishing.seeds.clear()
    assert comparable(fc.tune(mine, **stored)) == comparable(undisturbed)
    assert fishing.seeds == seeds[-80:]
    assert Path("new.bot").read_text() == undisturbed.bot.source
    with pytest.raises(fc.InputError, match="--league was True, not False"):
        fc.tune(mine, **stored | {"league": False, "rules": 8})


def test_the_command_reports_the_fresh_search_in_words_and_in_json(mine, run):
    command = "tune", mine, "--budget", 1000, "--pairs", 10, "--seed", 1
    facts = json.loads(run(*command, "--league", "--json").out)
    found = facts["exploitability"]
    assert set(found) == {"gain", "interval", "source", "search_matches", "test_matches"}
    assert Path(facts["file"]).read_text() == facts["source"]
    said = run(*command, "--league").out
    assert f"A fresh search of {found['search_matches']} matches gained {100 * found['gain']:+.1f}" in said
    assert json.loads(run(*command, "--rules", 2, "--json").out)["exploitability"] is None


def test_a_blind_league_trains_and_tests_on_different_maps_of_the_varied_family(here, run):
    words = "tune wanderer --league --blind --family varied --generate 2 --budget 300 --pairs 2 --team-size 2"
    facts = json.loads(run(*words.split(), "--json").out)
    maps = facts["tuning_maps"] + facts["test_maps"]
    assert len(set(maps)) == 4
    assert {name.partition(":")[0] for name in maps} == {"town", "dungeon", "field"}
    assert not fc.compile_bot(facts["source"]).aware
    assert not fc.compile_bot(facts["exploitability"]["source"]).aware


def test_a_league_runs_in_a_game_without_a_floor():
    result = fc.tune("fsm", league=True, budget=200, pairs=2, settings={"duration": 2, "team_size": 2})
    assert 100 < result.search_matches <= 200
    assert "USE" not in result.bot.source
