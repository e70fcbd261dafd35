"""Error rates on simulated winners. benchmarks/verdicts.py runs more designs, 5,000 times each."""

import runpy

import pytest

from support import ROOT

simulations = runpy.run_path(str(ROOT / "benchmarks" / "verdicts.py"))
Design, rates = simulations["Design"], simulations["rates"]

TRIALS = 150
MAX_FALSE_RATE = 0.1  # three standard errors over 5%; without Holm's correction six bots give about 40%


@pytest.mark.parametrize(
    "name",
    [
        "six bots, 2 listed maps x 10 pairs",
        "six bots, 8 generated maps x 5 pairs",
        "stopping early, two maps that favour different bots",
        "a sweep of four cases, 50 pairs",
        "unpaired rows, 40 matches on each side",
    ],
)
def test_equal_bots_seldom_get_a_verdict(name):
    assert max(rates(*simulations["EQUAL_BOTS"][name], TRIALS)) < MAX_FALSE_RATE


def test_a_fair_map_is_seldom_called_lopsided():
    design = simulations["FAIR_MAPS"]["a fair map, a bot against itself, 100 pairs"]
    assert max(rates(*design, TRIALS)) < MAX_FALSE_RATE  # counting both matches of a pair gives about 17%


def test_a_lead_as_large_as_the_margin_is_seldom_called_within_it():
    design = simulations["AT_THE_MARGIN"]["a 60% bot, a margin of 0.1, up to 500 pairs"]
    assert max(rates(*design, TRIALS)) < MAX_FALSE_RATE / 2


@pytest.mark.parametrize("name", simulations["BETTER_BOT"])
def test_a_better_bot_is_found(name):
    assert min(rates(*simulations["BETTER_BOT"][name], TRIALS)) >= 0.9


def test_a_better_bot_is_the_best_of_six():
    (case,) = Design(simulations["SIX"], pairs=50, lead=(1.0,)).simulate(seed=0).cases
    assert case.best == "bot0"
    assert case.ranking[0].interval[0] < 1.0 * 5 / 6 * 173.7 < case.ranking[0].interval[1]


@pytest.mark.parametrize(("lead", "word"), [(1.0, "better"), (-1.0, "worse")])
def test_one_team_of_three_is_judged_against_a_third(lead, word):
    summary = str(Design(((0, 1, 1),), pairs=60, lead=(lead,)).simulate(seed=0))
    assert summary.startswith(f"bot0 is {word} than bot1 on map0")
    assert summary.endswith("where an equal would score 33.3%.")
