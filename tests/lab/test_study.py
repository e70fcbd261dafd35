import re

import pytest

import fieldcraft as fc
from fieldcraft.lab.plan import study_file
from fieldcraft.lab.study import plan_study

from support import ROOT, SAMPLES

TWO = 'bots = ["rusher", "guard"]\n'


@pytest.fixture
def study(here):
    def study(text, **options):
        (here / "study.toml").write_text(text)
        return fc.run_study(here / "study.toml", **options)

    return study


def test_each_case_of_a_sweep_is_the_comparison_that_it_names(study):
    findings = study(TWO + "pairs = 4\nseed = 3\n[sweep]\nteam_size = [2, 3]\nrusher.dash = [0, 40]")
    assert [case.name for case in findings.cases][1:3] == [
        "team_size=2, rusher.dash=40",
        "team_size=3, rusher.dash=0",
    ]
    rusher = fc.load_bot("rusher").with_parameters({"dash": 40})
    alone = fc.compare(rusher, "guard", pairs=4, seed=3, settings={"team_size": 2})
    assert (findings.cases[1].meetings[0].score, findings.cases[1].endings) == (alone.score, alone.endings)


def test_a_challenger_is_judged_whichever_way_round_its_lineups_are_written(study):
    findings = study(
        'bots = ["rusher", "wanderer", "twin=rusher"]\nchallenger = "rusher"\npairs = 10\n'
        'lineups = [["wanderer", "rusher"], ["twin", "rusher"], ["twin", "wanderer"]]'
    )
    assert str(findings).endswith("it beats 1, loses to 0, and is undecided against 1.")


def test_paths_start_from_the_study_and_a_swept_param_is_contrasted(bot_with_library, here):
    (here / "bots" / "yard.txt").write_text("\n".join(["#" * 30] + ["." * 30] * 12))
    (file := here / "bots" / "s.toml").write_text(
        'bots = ["mo*.bot", "wanderer"]\nmaps = ["yard.txt"]\npairs = 20\nsweep."moody.keen" = [1, 0]'
    )
    findings = fc.run_study(file)
    (contrast,), (keen, idle) = findings.contrasts, (case.meetings[0].score for case in findings.cases)
    assert (contrast.bot, contrast.case, contrast.verdict) == ("moody", "moody.keen=0", "b")
    assert contrast.difference == pytest.approx(idle - keen)


def test_nine_bots_that_also_play_themselves_make_morriss_81_matches(study):
    bots = ", ".join(f'"r{number}{"w" * (number > 3)}=rusher"' for number in range(9))
    findings = study(f'bots = [{bots}]\npairs = 1\nself_play = true\n[groups]\naware = "*w"')
    groups = findings.cases[0].groups.groups
    assert (findings.matches, groups["aware"].count, groups["blind"].count) == (81, 45, 36)


def test_cases_may_differ_in_teams_and_a_lineup_may_repeat_a_bot(study):
    findings = study(
        """
        bots = ["dragon", { name = "reckless", file = "dragon", params = { caution = 0 } }]
        pairs = 2
        settings = { duration = 60, team_size = 2 }
        [[case]]
        name = "odd one out"
        lineups = [["reckless", "dragon", "dragon"]]
        [[case]]
        name = "mirror"
        lineups = [["dragon", "dragon"]]
        settings.team_size = 3
        """,
        out="run",
    )
    odd, mirror = findings.cases
    assert (odd.matches, mirror.matches) == (6, 2)
    assert (odd.meetings[0].against, odd.meetings[0].even) == (("dragon", "dragon"), pytest.approx(1 / 3))
    assert (mirror.ranking, mirror.leaders["score"].score) == ((), 1)
    again = fc.report("run/results.csv").cases[0]
    assert again.columns["reckless"]["deaths"].mean == pytest.approx(odd.columns["reckless"]["deaths"].mean)


def test_arguments_override_the_file_and_its_sweep(study):
    findings = study(
        TWO + 'maps = "keep"\npairs = 50\nsweep.speed = [2, 3]', maps="lanes", pairs=2, settings={"speed": 4}
    )
    assert findings.digest == fc.compare("rusher", "guard", pairs=2, settings={"speed": 4}).digest


def test_a_bundled_study_is_listed_and_runs_by_name(here, monkeypatch, run):
    (here / "bundle").mkdir()
    (here / "bundle" / "duel.toml").write_text(TWO + 'pairs = 1\ntitle = "A duel"')
    monkeypatch.setattr(study_file, "STUDIES_FOLDER", here / "bundle")
    assert "A duel" in run("list", "studies").out
    assert fc.run_study("duel").title == "A duel"
    assert "Did you mean 'duel'?" in run("run", "dual").err


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TWO + "pairs = \n", 2, "not valid TOML"),
        (TWO + "# pairs = 3\npairs = '3'", 3, "pairs cannot be '3'"),
        (TWO + "seeds = 3", 2, "Did you mean 'pairs'?"),
        (TWO + "team_size = 3", 2, r"goes under \[settings\]"),
        (TWO + "format = 2", 2, "Upgrade Fieldcraft"),
        (TWO + "[settings]\nspeed = 2\nsigth = 3", 4, "Did you mean 'sight'?"),
        (TWO + "[sweep]\nsight = [9]\nspeed = [1, 99]", 4, "speed cannot be 99"),
        (TWO + "[sweep]\nspeed = 2", 3, "takes a list"),
        (TWO + "[sweep]\nrusher.dahs = [1]", 3, "Did you mean 'dash'?"),
        (TWO + "[sweep]\nrusher.dash = [true]", 3, "must be a number"),
        (TWO + "\n[params.gaurd]\npost = 3", 3, "Did you mean 'guard'?"),
        (TWO + "[[case]]\n[[case]]\nlineups = [['rusher', 'gard']]", 4, "Did you mean 'guard'?"),
        (TWO + "[[case]]\nteams = 2\n[[case]]\nteams = 1", 5, "teams cannot be 1"),
        (TWO + "lineups = [['rusher', 'guard'], ['guard', 'rusher']]", 2, "there twice"),
        (TWO + "lineups = [['rusher']]", 2, "takes 2 bots"),
        (TWO + "maps = ['lane']", 2, "Did you mean 'lanes'?"),
        ("\nbots = ['rushr', 'guard']", 2, "Did you mean 'rusher'?"),
        ("title = 'x'", None, "bots is missing"),
    ],
)
def test_a_fault_in_a_study_gets_its_line(study, text, line, cause):
    with pytest.raises(fc.InputError, match=cause) as caught:
        study(text)
    assert (caught.value.file[-10:], caught.value.line) == ("study.toml", line)


def test_the_manuals_studies_run(study):
    snippets = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs" / "studies.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert [len(study(text, pairs=1, settings={"duration": 5}).cases) for text in snippets] == [6, 3]


def test_a_study_in_the_first_format_makes_the_plan_that_it_always_did():
    file = study_file.StudyFile(SAMPLES / "lab" / "study-1.toml")
    unchanged = {"maps": (), "generate": 0, "pairs": None, "seed": None, "settings": {}, "groups": {}}
    plan = plan_study(file, **unchanged, allow_python=False, hide_source=False).plan
    assert (list(plan.names), plan.maps, plan.seed) == (["rusher", "watch", "bold"], ("lanes",), 7)
    assert (plan.challenger, plan.forfeit, plan.hide_source) == (2, True, True)
    assert [
        (case.name, case.lineups, case.settings["duration"], case.settings["team_size"], case.params[1])
        for case in plan.cases
    ] == [
        ("Field, rusher.dash=0", ((2, 0), (2, 1)), 2, 2, {"post": 5}),
        ("Duel, rusher.dash=0, team_size=1", ((2, 1),), 3, 1, {"post": 6}),
        ("Duel, rusher.dash=0, team_size=3", ((2, 1),), 3, 3, {"post": 6}),
    ]


def test_there_are_nine_different_rule_sets_and_the_five_named_w_are_aware():
    bots = [fc.load_bot(path) for path in (study_file.STUDIES_FOLDER / "morris").glob("*.bot")]
    assert len({tuple(line.code for line in bot.lines) for bot in bots}) == 9
    assert sum(bot.aware for bot in bots) == 5
    for bot in bots:
        assert (bot.aware, bot.warnings) == (bot.name.endswith("w"), ())
        assert bot.terrain_words <= {"width", "curvature"}
        assert not any(re.search(r"[<>]|nearest", line.code) for line in bot.lines)  # she had neither


def test_morriss_design_is_81_matches_and_its_companion_has_the_same_bots_and_settings():
    assert fc.run_study("morris", workers=1).matches == 81
    hers, powered = (study_file.StudyFile(name).table for name in ("morris", "morris-powered"))
    assert (hers.bots, hers.settings) == (powered.bots, powered.settings)
