import csv
import json
import random
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import fieldcraft as fc

from support import SAMPLES, real_file

ROWS = "yard,a,b,0,900,3,0\nyard,b,a,1,950,1,2\nyard,a,b,1,700,0,5\nyard,b,a,draw,3000,2,2\n"


def test_morriss_results_give_the_figures_of_her_thesis(run):
    printed = json.loads(run("report", real_file("morris/results.csv"), "--group", "aware=*w", "--json").out)
    analysis = printed["cases"][0]["groups"]

    def rounded(spread):
        return [round(value, 2) for value in spread.values()]

    assert printed["matches"] == 81
    assert [rounded(spread) for spread in analysis["groups"].values()] == [[7.00, 5.85, 45], [5.97, 6.05, 36]]
    assert printed["anova"]["freedom"] == [1, 79]
    assert (printed["anova"]["f"], printed["anova"]["p"]) == pytest.approx((0.599, 0.441), abs=5e-4)
    assert printed["anova"]["squares"] == pytest.approx([21.13, 2784.97], abs=5e-3)
    assert analysis["mean_totals"] == pytest.approx([58.89, 76.11], abs=5e-3)
    assert rounded(analysis["bots"]["rules1"]["as_first_team"]) == [2.44, 4.53, 9]
    assert rounded(analysis["bots"]["rules4w"]["as_first_team"]) == [12.33, 2.12, 9]
    assert analysis["matrices"][0]["rules1"]["rules4"] == 14


def test_the_analysis_of_a_run_agrees_with_scipy_on_its_table(here):
    aware = ["tactician", "raider", "sentry"]
    (case,) = fc.tournament(*aware, "rusher", "guard", pairs=2, groups={"aware": aware}, out="run").cases
    with (here / "run" / "results.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert list(rows[0])[:7] == ["map", "bot_0", "bot_1", "winner", "ticks", "alive_0", "alive_1"]

    def scores(*bots):
        return [float(row["morris_score_0"]) for row in rows if row["bot_0"] in bots]

    anova = case.groups.anova
    assert (anova.f, anova.p) == pytest.approx(stats.f_oneway(scores(*aware), scores("rusher", "guard")))
    complexities = [case.groups.bots[bot].conditions_per_rule for bot in aware]
    line = stats.linregress(complexities, [np.mean(scores(bot)) for bot in aware])
    assert case.groups.regressions["aware"] == pytest.approx((line.slope, line.intercept))
    kills = [float(row[f"kills_{team}"]) for row in rows for team in "01" if row[f"bot_{team}"] == "guard"]
    assert case.columns["guard"]["kills"].mean == pytest.approx(np.mean(kills))

    # Her seven columns alone give the same score as the game does.
    (here / "seven.csv").write_text(
        "\n".join(",".join(cell or "draw" for cell in list(row.values())[:7]) for row in rows)
    )
    assert fc.report("seven.csv", groups={"aware": aware}).cases[0].groups.anova.f == pytest.approx(anova.f)


def test_names_stay_text_for_a_spreadsheet_and_come_back_whole(here):
    names = ['=HYPERLINK("x","y")', "'; DROP TABLE matches; --"]
    bots = [fc.compile_bot("ELSE Attack flagPoint", name=name) for name in names]
    result = fc.compare(*bots, pairs=2, out="run")
    with (here / "run" / "results.csv").open() as table:
        assert list(csv.reader(table))[1][1:3] == [f"'{name}" for name in names]
    assert str(fc.report("run/results.csv")) == str(result)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ROWS.replace(",", ";").replace("\n", ";\r\n\r\n"),
        "Map, Bot 0, Bot 1, Winner, Ticks, Alive 0, Alive 1\n" + ROWS.replace(",", ", "),
        ROWS.replace(",1,950", ",1.0,9.5E+02"),
        "".join(ROWS.splitlines(keepends=True)[place] for place in (0, 2, 1, 3)),
    ],
)
def test_other_spellings_of_a_table_give_the_same_findings(here, text):
    (here / "t.csv").write_text(ROWS)
    plain = fc.report("t.csv")
    (here / "t.csv").write_bytes(text.encode())
    assert fc.report("t.csv") == plain
    assert plain.cases[0].meetings[0].score == 2.5 / 4


def report_on(rows, header="", **options):
    Path("t.csv").write_text(header + "".join(f"{row}\n" for row in rows), encoding="utf-8")
    return fc.report("t.csv", **options)


def duel_rows(*counts):
    """Matches that ann wins and loses as team 0, and then that she wins and loses as team 1."""
    rows = ("ann,bob,0", "ann,bob,1", "bob,ann,1", "bob,ann,0")
    return [f"yard,{row},100,1,1" for row, count in zip(rows, counts, strict=True) for _ in range(count)]


def test_a_match_without_its_twin_is_left_out_of_the_verdict_with_a_warning(here):
    with pytest.warns(fc.InputWarning, match="1 of 5 matches"):
        findings = report_on([ROWS, "keep,a,b,0,900,3,0"])
    assert (findings.matches, findings.cases[0].meetings[0].score) == (5, 2.5 / 4)


def test_sorting_by_winner_does_not_make_a_verdict(here):
    rows = duel_rows(23, 17, 23, 17)
    by_winner = report_on(sorted(rows, key=lambda row: row.split(",")[3]))
    assert by_winner == report_on(rows)
    assert str(by_winner).startswith("Undecided on yard: ann scores 57.5%")


@pytest.mark.parametrize("labels", [(), ("pair",), ("seed",), ("match", "pair", "seed")])
def test_any_order_of_the_rows_gives_the_same_findings(here, labels):
    dice = random.Random(0)
    rows = []
    for case, level, bots, pair in product("xy", "mn", ("ab", "ba", "ac", "ca", "bc", "cb", "aa"), range(6)):
        known = {"match": len(rows), "pair": pair, "seed": pair * 7}
        cells = case, level, *bots, dice.choice([0, 0, 1, "draw"]), 90, dice.random(), dice.random()
        rows.append(",".join(map(str, [*cells, *map(known.get, labels)])))
    header = ",".join(["case,map,bot_0,bot_1,winner,ticks,kills_0,kills_1", *labels])
    rows = [header, *rows[1:]]  # one pair is incomplete
    with warnings.catch_warnings(action="ignore", category=fc.InputWarning):
        expected = report_on(rows, groups={"aware": "a"})
        for _ in range(3):
            dice.shuffle(rows)
            assert report_on(rows, groups={"aware": "a"}) == expected


def test_unpaired_matches_get_the_interval_of_two_independent_samples(here):
    (case,) = report_on(duel_rows(900, 100, 300, 700)).cases
    error = np.sqrt((0.9 * 0.1 + 0.3 * 0.7) / 1000) / 2
    assert case.meetings[0].interval == pytest.approx((0.6 - 1.96 * error, 0.6 + 1.96 * error), abs=4e-4)
    elo_per_score = 400 / np.log(10) / (0.6 * 0.4) / 2  # each rating is half of the difference
    assert np.ptp(case.ranking[0].interval) == pytest.approx(2 * 1.96 * error * elo_per_score, rel=0.02)


def test_playing_the_better_side_more_often_helps_no_bot(here):
    (meeting,) = report_on(duel_rows(270, 30, 3, 27)).cases[0].meetings
    assert (meeting.score, meeting.verdict, meeting.pairs) == (pytest.approx(0.5), "undecided", 30)


def test_cases_of_unpaired_matches_are_compared_as_independent_samples(here):
    rows = [f"x,{row}" for row in duel_rows(500, 500, 500, 500)]
    rows += [f"y,{row}" for row in duel_rows(520, 480, 520, 480)]
    (contrast,) = report_on(rows, "case,map,bot_0,bot_1,winner,ticks,alive_0,alive_1\n").contrasts
    margin = 1.96 * np.sqrt(2 * 0.25 / 2000)
    assert contrast.interval == pytest.approx((0.02 - margin, 0.02 + margin), abs=5e-4)


@pytest.mark.parametrize("label", ["pair", "seed"])
def test_rows_are_paired_by_their_label(here, label):
    """The seed decides which side wins, so the pairs do not vary, although the matches do."""
    rows = [f"{bots},{seed % 2},9,{seed}" for bots in ("a,b", "b,a") for seed in range(100)]
    paired, unpaired = (
        report_on(rows, f"bot_0,bot_1,winner,ticks,{name}\n").cases[0].meetings[0] for name in (label, "note")
    )
    assert np.ptp(paired.interval) < 0.03
    assert np.ptp(unpaired.interval) > 0.13


def test_matches_that_each_have_their_own_seed_are_unpaired(here):
    rows = duel_rows(23, 17, 23, 17)
    header = "map,bot_0,bot_1,winner,ticks,alive_0,alive_1,seed\n"
    assert str(report_on([f"{row},{seed}" for seed, row in enumerate(rows)], header)) == str(report_on(rows))


def test_a_runs_table_gives_its_verdict_when_sorted(here):
    result = fc.compare("rusher", "guard", maps=["lanes", "keep"], pairs=12, out="run")
    assert str(report_on(sorted((here / "run" / "results.csv").read_text().splitlines()))) == str(result)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ([r"up\down"], [r"up\down"]),
        (["up/down"], ["up/down"]),
        ([r"up\left", r"up\right"], [r"up\left", r"up\right"]),
        (["maps/keep", "maps/yard"], ["keep", "yard"]),
        (["./Maps/yard.png"], ["yard.png"]),
        ([r"Maps\yard.png"], ["yard.png"]),
        ([r"C:\maps\new\yard", r"C:\maps\old\yard"], [r"new\yard", r"old\yard"]),
    ],
)
def test_only_paths_lose_their_shared_folders(here, written, shown):
    assert list(report_on([ROWS.replace("yard", name) for name in written]).cases[0].by_map) == shown


def test_the_names_in_a_runs_own_table_stay_whole(here):
    yard = fc.Level.from_grid([[1] * 30] * 12, name=r"up\down.map")
    bots = [fc.compile_bot("ELSE Attack flagPoint", name=name) for name in ("class/a", "class/b")]
    result = fc.compare(*bots, maps=yard, pairs=2, out="run")
    assert r"on up\down.map: class/a" in str(result)
    assert str(fc.report("run/results.csv")) == str(fc.report("run")) == str(result)


def test_a_cycle_is_pointed_out_though_the_ratings_are_level(here):
    duels = [("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")]
    (here / "t.csv").write_text("".join(f"m,{a},{b},0,9,1,0\nm,{b},{a},1,9,0,1\n" for a, b in duels) * 20)
    (case,) = fc.report("t.csv").cases
    assert (case.cycles, case.best) == ((("paper", "rock", "scissors"),), None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("yard,a,b,2,900,3,0", "The winner cannot be '2'"),
        ("yard,a,b,,900,3,0", "The winner cannot be ''"),
        ("yard,a,b,0,1.048,3,0", "ticks cannot be '1.048'"),
        ("yard,a,b,0,1,048,3,0", "have 7 columns, not 8"),
        ("yard,a,b,0,900,3", "have 7 columns, not 6"),
        ("yard,a,,0,900,3,0", "name of bot 1 is missing"),
        ("yard,a,b,0,900,8,0", "Give the --team-size"),
        ("yard,a,b,0,900,nan,0", "alive_0 cannot be 'nan'"),
        ('yard,"a,b,0,900,3,0', "not valid CSV"),
    ],
)
def test_a_bad_row_gets_its_line(here, row, cause):
    (here / "t.csv").write_text(ROWS + row)
    with pytest.raises(fc.InputError, match=f"t.csv:5: .*{cause}"):
        fc.report("t.csv")


def test_the_order_of_the_columns_does_not_matter(here):
    with (sample := SAMPLES / "lab" / "results-1.csv").open(encoding="utf-8") as table:
        rows = [row[::-1] for row in csv.reader(table)]
    with (here / sample.name).open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    assert fc.report(sample.name) == fc.report(sample)


@pytest.mark.parametrize(
    ("file", "cure"), [("run/report.html", "run's folder"), ("a.toml", "fieldcraft run")]
)
def test_a_file_of_another_kind_is_not_read_as_a_table(file, cure):
    with pytest.raises(fc.InputError, match=cure):
        fc.report(file)


def test_a_match_that_is_in_two_joined_tables_counts_once(here):
    for name, pairs in (("short", 4), ("long", 10)):
        fc.compare("tactician", "rusher", pairs=pairs, seed=3, out=name)
    short, long = ((here / name / "results.csv").read_text() for name in ("short", "long"))
    (here / "joined.csv").write_text(short + long)
    with pytest.warns(fc.InputWarning, match="8 of 28 rows repeat a match"):
        joined = fc.report("joined.csv")
    assert (joined.matches, joined.cases) == (20, fc.report("long/results.csv").cases)


def test_equal_rows_count_as_two_matches_unless_they_have_a_seed_and_a_digest(here):
    (here / "t.csv").write_text(ROWS * 2)
    assert fc.report("t.csv").matches == 8
