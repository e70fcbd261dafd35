"""The headlines of a tournament and of a match, from made-up results."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.lab.stats.summary_text import describe_match


def tournament_of(pairs_won, cases=("",), out=None):
    """`pairs_won` gives, for each two bots, how many pairs the first wins, splits and loses."""
    rows = ["case,map,bot_0,bot_1,winner,ticks,pair"]
    for case in cases:
        for (a, b), (won, split, lost) in pairs_won.items():
            for pair, (one, other) in enumerate([(0, 1)] * won + [(0, 0)] * split + [(1, 0)] * lost):
                rows += [f"{case},m,{a},{b},{one},9,{pair}", f"{case},m,{b},{a},{other},9,{pair}"]
    Path("t.csv").write_text("\n".join(rows))
    return fc.report("t.csv", out=out)


def test_a_rival_that_the_leader_beats_is_not_called_indistinguishable(here):
    assert str(tournament_of({"ab": (10, 10, 0), "ac": (10, 4, 6), "bc": (19, 1, 0)})).endswith(
        "a leads the 3 bots on m with a score of 67.5%. "
        "It beats b head to head, though its rating is not yet surely higher."
    )


def test_a_rival_that_beats_the_leader_is_not_called_indistinguishable(here):
    summary = str(tournament_of({"ab": (0, 10, 10), "ac": (20, 0, 0), "bc": (8, 2, 10)}))
    assert summary == "a leads the 3 bots on m with a score of 62.5%. It loses to b head to head."


def test_an_exact_tie_has_no_leader(here):
    top_two = {"ab": (3, 4, 3), "ac": (9, 1, 0), "bc": (9, 1, 0)}
    summary = "a and b tie for first place among the 3 bots on m, each with a score of 72.5%."
    assert str(tournament_of(top_two)) == summary
    tournament_of(top_two, cases="xy", out="page.html")
    assert Path("page.html").read_text(encoding="utf-8").count("2 bots tie") == 2
    assert str(tournament_of(dict.fromkeys(["ab", "bc", "ca"], (20, 0, 0)))) == (
        "No bot leads on m: all 3 have the same rating, each with a score of 50.0%. "
        "Head to head, a beats b, c beats a and b beats c."
    )


def test_a_verdict_among_three_teams_is_not_contradicted(here):
    rows = ["bot_0,bot_1,bot_2,winner,ticks,pair"]
    for lineup, winners in {"abc": "a" * 20, "abd": "b" * 18 + "ad"}.items():
        for pair, winner in enumerate(winners):
            for bots in (lineup, lineup[1:] + lineup[0], lineup[2] + lineup[:2]):
                rows.append(f"{','.join(bots)},{bots.index(winner)},9,{pair}")
    Path("t.csv").write_text("\n".join(rows))
    summary = str(fc.report("t.csv"))
    assert "told apart" not in summary
    assert summary.endswith("is worse than its opponents in 1 line-up.")


def test_no_headline_contradicts_a_verdict_or_breaks_a_tie(here):
    dice = np.random.default_rng(0)
    for _ in range(60):
        results = {bots: dice.multinomial(10, dice.dirichlet([0.4] * 3)) for bots in combinations("wxyz", 2)}
        (case,) = tournament_of(results).cases
        first, second, *_ = case.ranking
        assert bool(re.match(". (leads|is the best)", case.summary)) == (first.score > second.score)
        for names in re.findall(r"told apart from ([^.]*)", case.summary):
            for meeting in case.meetings:
                if any({meeting.bot, *meeting.against} == {first.name, name} for name in names):
                    assert meeting.verdict == "undecided"


@pytest.mark.parametrize(
    ("columns", "figures"),
    [
        ({"score": (12, 7), "kills": (12, 7), "captures": (1, 5)}, " (score 12 to 7)"),
        ({"score": (12345.6, 12345.5), "kills": (2, 3)}, " (score 12,345.6 to 12,345.5, kills 2 to 3)"),
        ({"captures": (2, 1), "kills": (2, 1)}, " (captures 2 to 1)"),
        ({"kills": (3, 2), "shots": (9, 9)}, " (kills 3 to 2)"),
        ({"score": (5, 1, 3)}, " (score 5 to 1 to 3)"),
        ({"score": (40, *range(20))}, " (score 40 to 19 at best)"),
        ({"score": (float("nan"), 1)}, ""),
    ],
)
def test_a_match_is_described_with_the_score_that_decided_it(columns, figures):
    teams = tuple(dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    result = fc.MatchResult(0, "score", 600, 60.0, teams, (), 600, 0.0, "")
    assert describe_match(["a"] * len(teams), result) == f"a (team 0) wins by score after 60 s{figures}."


def test_the_winners_score_comes_first():
    result = fc.MatchResult(1, "score", 600, 60.0, ({"score": 7}, {"score": 12}), (), 600, 0.0, "")
    assert describe_match("ab", result) == "b (team 1) wins by score after 60 s (score 12 to 7)."
