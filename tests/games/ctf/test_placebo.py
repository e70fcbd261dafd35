import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.vocabulary import VOCABULARY


@pytest.fixture(scope="module", params=["caves:2", "lanes"])
def levels(request):
    """The level's true tables and the placebo's, with every word baked."""
    level = fc.load_map(request.param)
    baked = [bake(level, CtfSettings(placebo=placebo)) for placebo in (False, True)]
    for each in baked:
        each.bake_words(VOCABULARY.senses)
    return [each.tables for each in baked]


def terrain_of(tables):
    return columns(tables.terrain).reshape(tables.clearance.shape)


@pytest.mark.parametrize("sense", ["width", "curvature", "clearance", "exposure", "traffic", "at_chokepoint"])
def test_each_value_is_as_common_as_before_but_is_elsewhere(levels, sense):
    true, wrong = (columns(tables.terrain)[sense][tables.floor].astype(float) for tables in levels)
    assert np.abs(np.sort(true) - np.sort(wrong)).mean() < 0.05 * true.std()
    assert abs(np.corrcoef(true, wrong)[0, 1]) < 0.4


def test_the_senses_of_a_cell_all_come_from_one_other_cell(levels):
    true, wrong = (set(columns(tables.terrain)[tables.floor].tolist()) for tables in levels)
    assert wrong == true


def test_the_wrong_ground_comes_in_patches_and_not_as_noise(levels):
    tables = levels[1]
    classes, is_floor = terrain_of(tables)["width_class"], tables.clearance > 0
    changes = (classes[:, 1:] != classes[:, :-1])[is_floor[:, 1:] & is_floor[:, :-1]].mean()
    changes_if_shuffled = 1 - ((np.bincount(classes[is_floor]) / is_floor.sum()) ** 2).sum()
    assert changes < changes_if_shuffled / 3


def test_both_sides_of_a_symmetric_level_are_misled_alike(levels):
    true, wrong = map(terrain_of, levels)
    flips = [axes for axes in ((0, 1), (1,), (0,)) if np.array_equal(true, np.flip(true, axes))]
    assert flips
    assert all(np.array_equal(wrong, np.flip(wrong, axes)) for axes in flips)


def test_spots_move_to_where_the_bot_senses_them(levels):
    spots = [columns(tables.spots)[0] for tables in levels]
    true, wrong = (np.unique(kind["cell"][np.isfinite(kind["walk"])]) for kind in spots)
    assert len(wrong) == pytest.approx(len(true), abs=1)
    assert len(np.intersect1d(true, wrong)) <= 2
    assert columns(levels[1].terrain)["at_chokepoint"][wrong].all()


@pytest.mark.parametrize(
    ("rules", "is_affected"),
    [
        ("IF chance(0.5) THEN Attack flagPoint\nELSE Camp currentPoint", False),  # any new prompt would show
        ("IF width is narrow THEN Sneak flagPoint\nELSE Attack flagPoint", True),
        *((f"ELSE Attack {place}", True) for place in ("nearestCover", "narrowLane", "wideLane", "sideLane")),
    ],
)
def test_only_a_bot_that_knows_terrain_plays_differently(rules, is_affected):
    true, wrong = (
        fc.play(fc.compile_bot(rules), "sentry", map="winding:4", settings={"placebo": placebo}).digest
        for placebo in (False, True)
    )
    assert (true != wrong) == is_affected
