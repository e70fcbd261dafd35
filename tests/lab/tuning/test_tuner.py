import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.lab.match import load_matchup
from fieldcraft.lab.tuning import tuner
from fieldcraft.lab.tuning.map_split import split_maps
from fieldcraft.lab.tuning.tuner import tune

QUICK = {"budget": 400, "pairs": 20, "workers": 1}


def angler(least):
    return fc.compile_bot(fc.load_bot("angler").source.replace("360", str(least)), name="mine")


def test_a_mis_set_bot_comes_to_beat_the_original_on_other_maps():
    timid = fc.load_bot("timid=guard").with_parameters({"post": 25, "patience": 90})
    result = tune(timid, budget=400, generate=2, test_maps="caves:1", pairs=20, workers=1)
    assert str(result).startswith("Tuning made timid better on caves:1, which it never saw")
    assert fc.compare(result.bot, timid, maps="caves:1", pairs=40, workers=1).verdict == "a"


def test_a_param_is_brought_near_its_known_best(fishing):
    result = tune(angler(950), **QUICK)
    assert result.changes == {"least": (950, pytest.approx(300, abs=40))}
    assert str(result).startswith("Tuning made mine better with seeds that it never saw: +")
    assert [(each.opponent, each.before) for each in result.showings] == [("mine", 0.5), ("angler", 0.0)]
    assert result.gain == pytest.approx(np.mean([each.after - each.before for each in result.showings]))


def test_the_search_keeps_to_its_budget_and_the_test_shares_no_seed_with_it(fishing):
    calls = []
    result = tune(angler(950), **QUICK, progress=lambda *call: calls.append(call))
    search, test = fishing.seeds[: result.search_matches], fishing.seeds[result.search_matches :]
    assert 380 < len(search) <= 400
    assert len(test) == result.test_matches == 2 * 2 * 2 * 20
    assert set(search).isdisjoint(test)
    assert calls == sorted(calls)
    assert calls[-1] == (560, 560)


@pytest.mark.parametrize(("bot_ticks", "budget"), [(19_000, 600), (30_000, 200), (10**6, 200)])
def test_the_default_budget_is_less_where_matches_are_long(fishing, bot_ticks, budget, monkeypatch):
    monkeypatch.setattr(tuner, "BUDGET_FOR_PARAMETERS", 600)
    fishing.bot_ticks = bot_ticks
    assert budget - 20 < tune(angler(950), pairs=1, workers=1).search_matches <= budget


def test_the_best_bot_is_left_alone(fishing):
    result = tune(angler(300), **QUICK)
    assert (result.verdict, result.interval, result.bot) == ("unchanged", None, result.original)
    assert str(result).startswith("No improvement")


@pytest.mark.parametrize(("least", "verdict"), [(900, "worse"), (360.5, "undecided")])
def test_the_verdict_is_the_tests_and_not_the_searchs(fishing, monkeypatch, least, verdict):
    monkeypatch.setattr(tuner, "search_parameters", lambda *_: angler(least))
    result = tune("angler", **QUICK)
    assert result.verdict == verdict
    assert "better" not in str(result)
    assert result.interval[0] < result.interval[1]


def test_a_search_of_rules_finds_the_known_best_from_the_vocabulary_alone(fishing):
    result = tune(fc.compile_bot("GAME fishing\nELSE Keep"), rules=2, budget=10_000, pairs=20, workers=1)
    assert result.verdict == "better"
    assert result.bot.warnings == ()
    assert fishing.mistakes(result.bot) == 0


def test_a_plan_that_is_not_rules_gets_rules_above_it_and_is_never_copied(fishing):
    goals = "GOALS\n  GOAL Big = weight\n    Keep\n  GOAL Small = 30\n    Release\n"
    result = tune(fc.compile_bot(f"GAME fishing\n{goals}"), rules=3, budget=3000, pairs=20, workers=1)
    assert fishing.mistakes(result.bot) < fishing.mistakes(result.original)
    assert result.bot.source.count("GOALS") <= 1


def test_a_bot_over_the_size_limit_comes_back_within_it(fishing):
    rules = "".join(f"IF weight < {limit} THEN Release\n" for limit in (100, 200, 300))
    result = tune(fc.compile_bot(f"GAME fishing\n{rules}ELSE Keep"), rules=2, **QUICK)
    assert len(result.bot.lines) <= 2


@pytest.mark.parametrize("rules", [None, 3])
def test_the_result_depends_on_the_seed_and_not_on_the_workers(fishing, rules):
    def seen(seed, workers):
        fishing.seeds.clear()
        result = tune(angler(950), rules=rules, budget=200, pairs=5, seed=seed, workers=workers)
        return result.bot.source, result.gain, sorted(fishing.seeds)

    assert seen(1, workers=1) == seen(1, workers=3) != seen(2, workers=1)


@pytest.mark.parametrize(
    ("maps", "test_maps", "generate", "unseen", "shared"),
    [
        ((), (), 3, "generated maps", 0),
        ((), "keep", 2, "listed maps", 0),
        ("lanes", ["keep"], None, "listed maps", 0),
        (["lanes", "keep"], (), None, "seeds", 2),
    ],
)
def test_maps_are_called_unseen_only_when_they_are(maps, test_maps, generate, unseen, shared):
    split = split_maps(load_matchup(["rusher"] * 2, None, None), maps, test_maps, generate, seed=0)
    assert split.unseen == unseen
    assert sum(one.floor.equals(other.floor) for one in split.training for other in split.test) == shared


class Idler:
    def decide(self, senses):
        return None


@pytest.mark.parametrize(
    ("bot", "arguments", "cause"),
    [
        ("wanderer", {}, "no PARAM with a range.*--rules N"),
        (fc.load_bot("rusher").with_parameters({"dash": 99}), {}, "cannot say dash = 99"),
        (Idler, {}, "Python class"),
        ("rusher", {"blind": True}, "Only a search of rules"),
        ("rusher", {"rules": 0}, "rules must be"),
        ("rusher", {"budget": 10}, "budget must be a whole number, 200 or more"),
        ("rusher", {"budget": 10**9, "maps": "lanes"}, "over the limit"),
        ("rusher", {"generate": 1}, "generate must be"),
        ("rusher", {"generate": 10**6}, "limited to 200"),
        ("rusher", {"generate": 4, "maps": "lanes"}, "not both"),
        ("rusher", {"maps": "lanes", "test_maps": "lanes"}, "no test"),
        ("rusher", {"against": "gaurd"}, "Did you mean 'guard'"),
        ("angler", {"maps": "lanes"}, "takes no map"),
        ("angler", {"generate": 4}, "takes no map"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fishing, bot, arguments, cause):
    with pytest.raises(fc.InputError, match=cause):
        tune(bot, **arguments)


@pytest.mark.parametrize(
    ("bot", "options", "digest"),
    [
        ("rusher", {}, "49ca72bde40d"),
        ("wanderer", {"rules": 4}, "62c20106d413"),
        ("wanderer", {"rules": 4, "blind": True}, "e0ac22423917"),
    ],
)
def test_without_a_league_a_search_finds_the_bot_that_earlier_releases_found(bot, options, digest):
    result = tune(bot, against="guard", maps="lanes", settings={"team_size": 2}, **QUICK, **options)
    source = result.bot.source.replace(" The opening comment describes the bot that it started from.", "")
    assert hashlib.sha256(source.encode()).hexdigest().startswith(digest)


def test_the_command_writes_a_new_file_each_time_and_overwrites_none(fishing, run):
    Path("mine.bot").write_text(source := angler(950).source)
    command = "tune", "mine.bot", "--budget", 200, "--pairs", 10
    assert "Wrote mine-tuned.bot" in run(*command).out
    facts = json.loads(run(*command, "--json").out)
    assert (facts["verdict"], facts["file"]) == ("better", "mine-tuned-2.bot")
    assert fc.load_bot("mine-tuned-2.bot").parameters["least"].value == facts["changes"]["least"][1]

    fishing.seeds.clear()
    refusals = {"mine.bot": "reads that file", "mine-tuned.bot": "exists"}
    for out, cause in (refusals | {"nowhere/new.bot": "no folder", "results": "ends in .bot"}).items():
        status, _, error = run(*command, "--out", out)
        assert (status, cause in error) == (2, True)
    assert (fishing.seeds, Path("mine.bot").read_text()) == ([], source)


def test_the_command_writes_nothing_when_nothing_changed(fishing, run):
    Path("best.bot").write_text(angler(300).source)
    assert "Nothing was written" in run("tune", "best.bot", "--budget", 400).out
    assert not list(Path().glob("*tuned*"))
