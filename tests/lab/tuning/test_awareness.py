import json
import shutil

import numpy as np
import pytest
from scipy import stats

import fieldcraft as fc
from fieldcraft.cli.run import AWARENESS_STUDIES
from fieldcraft.lab.tuning.awareness import experiment
from fieldcraft.lab.tuning.awareness.analysis import ScoresOnMap, analyse_scores, crossed_mean
from fieldcraft.lab.tuning.awareness.design import EXPERIMENTS, AwarenessDesign
from fieldcraft.lab.tuning.awareness.experiment import study_awareness
from fieldcraft.lab.tuning.league.search import LeagueRound
from fieldcraft.lab.tuning.rule_parts import RuleParts

from support import SAMPLES

TESTED_ARMS = EXPERIMENTS["awareness"].tested_arms
TINY = {"searches": 2, "budget": 200, "tuning_maps": 1, "rivals": 0, "test_maps": 2, "pairs": 1}


@pytest.mark.parametrize(("search", "map_"), [(0, 0), (0.1, 0), (0, 0.1), (0.05, 0.05)])
def test_a_false_difference_is_rare_whether_searches_or_maps_vary(search, map_):
    random = np.random.default_rng(1)
    tables = [
        random.normal(0, search, (16, 1)) + random.normal(0, map_, 40) + random.normal(0, 0.15, (16, 40))
        for _ in range(1500)
    ]
    assert 0.015 < np.mean([crossed_mean(table).p < 0.05 for table in tables]) < 0.06


def test_when_only_searches_differ_it_is_the_t_test_on_their_means():
    means = np.random.default_rng(2).normal(0.05, 0.1, 12)
    result, reference = crossed_mean(np.tile(means[:, None], 40)), stats.ttest_1samp(means, 0)
    assert result.p == pytest.approx(reference.pvalue, rel=1e-3)
    assert result.interval == pytest.approx(reference.confidence_interval(), rel=1e-3)


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ((0.6, 0.5, 0.5, 0.5), "helps"),
        ((0.6, 0.5, 0.6, 0.6), "undecided"),  # the extra words helped, and not what they told
        ((0.5, 0.5, 0.4, 0.4), "undecided"),
        ((0.4, 0.5, 0.5, 0.4), "hurts"),
        ((1.0, 1.0, 1.0, 1.0), "undecided"),
    ],
)
def test_awareness_is_credited_only_when_it_beats_both_controls(means, verdict):
    arms = {arm: [[mean]] * 8 for arm, mean in zip(TESTED_ARMS, means, strict=True)}
    bots = dict.fromkeys(TESTED_ARMS, [fc.load_bot("rusher")] * 8)
    result = analyse_scores(
        AwarenessDesign(), 0, bots, ["raider"], [ScoresOnMap("caves:1", [0.5], arms)] * 20, matches=1
    )
    assert result.verdict == verdict
    assert result.contrasts["placebo"].difference == pytest.approx(means[0] - means[2])
    assert all(
        each.interval[0] < each.interval[1] for each in [*result.arms.values(), *result.contrasts.values()]
    )


def test_morris_is_compared_with_blind_and_each_arm_with_its_earlier_self():
    means = {"aware": 0.7, "morris": 0.55, "blind": 0.5, "placebo": 0.45, "misled": 0.4}
    arms, halfway = ({arm: [[mean - drop]] * 8 for arm, mean in means.items()} for drop in (0, 0.02))
    bots, scores = (
        dict.fromkeys(means, [fc.load_bot("rusher")] * 8),
        ScoresOnMap("caves:1", [0.5], arms, halfway),
    )
    result = analyse_scores(AwarenessDesign(), 0, bots, ["raider"], [scores] * 20, matches=1)
    assert result.morris_gain.difference == pytest.approx(0.05)
    assert [each.difference for each in result.contrasts.values()] == pytest.approx([0.15, 0.2, 0.25, 0.3])
    assert result.late_gains["blind"].difference == pytest.approx(0.02)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_opponent_is_blind_and_none_is_met_in_both_search_and_test(name):
    design = EXPERIMENTS[name]
    groups = (design.start, *design.tuning_opponents), design.test_opponents
    tuning, test = ([fc.load_bot(source) for source in group] for group in groups)
    assert not any(bot.aware for bot in tuning + test)
    assert {bot.source for bot in tuning}.isdisjoint(bot.source for bot in test)
    assert name in AWARENESS_STUDIES


def test_a_league_experiment_keeps_each_arm_to_its_words_and_tests_given_maps_on_resuming(
    tmp_path, monkeypatch
):
    searches = []

    def search_league(editor, training, limit, key, *, terrain_words):
        settings = training.arenas[0].settings
        searches.append((settings.mode, settings.placebo, terrain_words))
        return [LeagueRound(fc.load_bot(name), 0) for name in ("wanderer", "brawler")]

    monkeypatch.setattr(experiment, "search_league", search_league)
    arguments = {"design": TINY, "out": tmp_path, "resume": True}
    first = study_awareness("awareness-two-flags", **arguments)
    words = [(False, None), (False, {"width", "curvature"}), (False, set()), (True, None)]
    assert searches == [("two_flags", *each) for each in words] * 2
    assert first.late_gains["aware"].difference > 0.2

    again = study_awareness(
        "awareness-two-flags", maps=[fc.load_map("lanes"), fc.load_map("keep")], **arguments
    )
    assert (len(searches), again.digest) == (8, first.digest)
    assert list(again.on_given_maps.arms["blind"].by_kind_of_map) == ["lanes", "keep"]
    assert "On the given maps" in (tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(fc.InputError, match='begun with study = "awareness-two-flags"'):
        study_awareness("awareness-classic", **arguments)


def few_rule_parts(editor, training, *, blind):
    """Gathering the real ones takes longer than these tiny searches, and is tested by itself."""
    topic = ("justShot", "NOT justShot") if blind else ("width is narrow", "width is not narrow")
    return RuleParts((topic,), (("Camp flagPoint", "Attack flagCarrier", "Camp enemyBase"),))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A tiny experiment, its folder, and the map and placebo setting of each arena that it prepared."""
    folder, prepared = tmp_path_factory.mktemp("awareness") / "run", []
    game = experiment.find_game("ctf")
    prepare = game.prepare
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experiment, "find_rule_parts", few_rule_parts)
        patch.setattr(
            game, "prepare", lambda *it: prepared.append((it[0].name, it[1].placebo)) or prepare(*it)
        )
        yield study_awareness(design=TINY, out=folder, workers=1), folder, prepared.copy()


def test_no_map_serves_two_searches_or_a_search_and_the_test(finished):
    *_, prepared = finished
    assert len(set(prepared)) == len(prepared) == 8
    assert [placebo for _, placebo in prepared] == [False, True] * 4


def test_the_folder_holds_the_bots_the_figures_and_the_report(finished):
    result, folder, _ = finished
    for arm in result.arms.values():
        for champion in arm.champions:
            assert fc.load_bot(folder / "bots" / f"{champion.name}.bot").source == champion.source
    assert result.arms["blind"].using_terrain == 0
    assert (
        json.loads((folder / "result.json").read_text())["arms"]["aware"]["score"]
        == result.arms["aware"].score
    )
    assert f"<h1>{result.answer}</h1>" in (folder / "report.html").read_text(encoding="utf-8")
    assert result.digest in str(result)


def test_resuming_plays_only_what_is_missing_and_ends_the_same(finished, tmp_path):
    result, folder, _ = finished
    copy, calls = shutil.copytree(folder, tmp_path / "copy"), []
    for lost in ("searches/placebo-02.json", "test/map-02.json", "result.json"):
        (copy / lost).unlink()
    again = study_awareness(
        design=TINY, out=copy, resume=True, workers=2, progress=lambda *it: calls.append(it)
    )
    assert again == result
    assert len(calls) < result.matches / 3
    assert calls[-1][0] == calls[-1][1]


def test_the_command_sizes_the_design_from_its_flags(finished, tmp_path, run):
    result, folder, _ = finished
    sizes = [f"--set={name}={TINY[name]}" for name in ("searches", "budget", "tuning_maps", "rivals")]
    command = "run", "awareness", *sizes, "--generate", 2, "--pairs", 1
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert json.loads(run(*command, "--out", copy, "--resume", "--json").out)["digest"] == result.digest
    assert "Give --map at least twice" in run(*command, "--map", "lanes").err
    assert "takes no --family" in run(*command, "--family", "varied").err


def test_a_folder_is_never_overwritten_or_mixed_with_another_design(finished, tmp_path):
    copy = shutil.copytree(finished[1], tmp_path / "copy")
    (copy / "searches" / "aware-01.json").write_text('{"source": ')
    for arguments, cause in (
        ({"out": copy}, "Add --resume"),
        ({"out": copy, "resume": True, "seed": 1}, "begun with seed = 0"),
        ({"out": copy, "resume": True}, "aware-01.json: This file is damaged"),
        ({"out": tmp_path, "resume": True}, "holds something else"),
        ({"out": copy / "result.json"}, "Cannot use it as a folder"),
        ({"resume": True}, "nothing to resume"),
        ({"design": {"searches": 1}}, "searches cannot be 1"),
    ):
        with pytest.raises(fc.InputError, match=cause):
            study_awareness(**{"design": TINY} | arguments)


def test_a_folder_in_the_first_format_gives_its_result_again_without_playing(tmp_path, monkeypatch):
    copy = shutil.copytree(SAMPLES / "lab" / "awareness-1", tmp_path / "copy")
    stored = json.loads((copy / "result.json").read_text())
    monkeypatch.setattr(experiment.find_game("ctf"), "prepare", None)
    again = study_awareness(design=stored["design"], out=copy, resume=True)
    assert (again.digest, again.verdict) == (stored["digest"], stored["verdict"])
    assert again.contrasts["blind"].interval == pytest.approx(stored["contrasts"]["blind"]["interval"])
    assert stored.keys() <= json.loads((copy / "result.json").read_text()).keys()


def test_an_unfinished_folder_from_other_rules_is_not_continued(tmp_path):
    copy = shutil.copytree(SAMPLES / "lab" / "awareness-1", tmp_path / "copy")
    design = json.loads((copy / "result.json").read_text())["design"]
    (copy / "test" / "map-02.json").unlink()
    with pytest.raises(fc.InputError, match="under version 1 of the game's rules"):
        study_awareness(design=design, out=copy, resume=True)
