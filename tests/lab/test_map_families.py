import pytest

import fieldcraft as fc
from fieldcraft.lab.match import load_matchup
from fieldcraft.lab.tuning.map_split import split_maps

STANDARD = ["rooms:80579", "caves:80580", "arena:80581", "winding:80582"]
VARIED = ["town:80579", "dungeon:80580", "field:80581", "town:80582"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("family", "names"), [(None, STANDARD), ("standard", STANDARD), ("varied", VARIED)])
def test_a_family_always_gives_the_same_maps(family, names):
    assert list(fc.tournament("rusher", "guard", generate=4, family=family, pairs=1).cases[0].by_map) == names


def test_a_study_names_a_family_and_arguments_override_it(here):
    study = here / "study.toml"
    study.write_text('bots = ["rusher", "guard"]\ngenerate = 2\nfamily = "varied"\npairs = 1')
    assert list(fc.run_study(study).cases[0].by_map) == VARIED[:2]
    assert list(fc.run_study(study, generate=3).cases[0].by_map) == VARIED[:3]
    assert list(fc.run_study(study, family="standard").cases[0].by_map) == STANDARD[:2]
    assert list(fc.run_study(study, maps="lanes").cases[0].by_map) == ["lanes"]


def test_a_run_resumes_only_with_its_own_family(here):
    options = {"generate": 2, "pairs": 1, "out": here / "run"}
    first = fc.compare("rusher", "guard", family="varied", **options)
    assert fc.compare("rusher", "guard", family="varied", resume=True, **options).digest == first.digest
    with pytest.raises(fc.InputError, match="starting with town:80579"):
        fc.compare("rusher", "guard", resume=True, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"generate": 2, "family": "town"}, "Choose standard or varied"), ({"family": "varied"}, "how many")],
)
def test_a_bad_request_for_a_family_is_refused(options, message):
    with pytest.raises(fc.InputError, match=message):
        fc.compare("rusher", "guard", **options)


def test_tuning_trains_and_tests_on_different_maps_of_the_family():
    matchup = load_matchup(["rusher"] * 2, None, None)

    def names(family):
        split = split_maps(matchup, (), (), 2, seed=0, family=family)
        return [level.name for level in (*split.training, *split.test)]

    assert names(None) == ["rooms:447187", "caves:447188", "arena:447189", "winding:447190"]
    assert names("varied") == ["town:447187", "dungeon:447188", "field:447189", "town:447190"]
    with pytest.raises(fc.InputError, match="not both"):
        split_maps(matchup, "lanes", (), None, seed=0, family="varied")
