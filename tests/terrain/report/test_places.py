import pytest
from shapely import Point, box

import fieldcraft as fc
from fieldcraft.terrain.report.places import MAX_PLACES, choose_places


def choose(*markers, spawns=(), objectives=()):
    markers = [fc.Marker(Point(1, 1), m) if isinstance(m, str) else m for m in markers]
    places = choose_places(fc.Level.from_shape(box(0, 0, 9, 9), markers=markers), spawns, objectives)
    return {place.name: f"{place.role} {place.team or place.kind}".strip() for place in places.all}


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("PlayerStart", "spawn"),
        ("info_player_start", "spawn"),
        ("Player 2", "spawn"),
        ("BlueBase2", "spawn blue"),
        ("Team1Spawn", "spawn team 1"),
        ("spawn_team_b", "spawn team b"),
        ("red flag spawn", "objective flag"),
        ("ammo_spawn", "objective ammo"),
        ("Exit", "objective exit"),
        ("Player's house", "marker"),
        ("Teleport to base", "marker"),
        ("Start battle", "marker"),
        ("database", "marker"),
    ],
)
def test_a_role_is_guessed_from_the_words_of_a_name(name, meaning):
    assert choose(name) == {name: meaning}


def test_a_class_gives_a_role_and_a_property_a_team():
    marker = fc.Marker(Point(1, 1), "red herring", "SpawnPoint", properties={"Team": 0})
    assert choose(marker) == {"red herring": "spawn team 0"}


def test_bases_and_pickups_count_only_for_want_of_better():
    assert choose("spawn", "base", "coin", "flag") == {
        "spawn": "spawn",
        "base": "objective base",
        "coin": "marker",
        "flag": "objective flag",
    }


def test_places_with_one_label_get_names_that_no_other_has():
    assert list(choose("rock", "rock 1", "rock")) == ["rock 2", "rock 1", "rock 3"]


def test_a_choice_replaces_the_guess_for_its_own_role():
    door = fc.Marker(Point(2, 2), "", "Door", id=7)
    chosen = choose("base", "base", "flag", "a=b", door, spawns=["cats=BASE 2", "dogs=7", "a=b", (3, 4)])
    assert chosen == {
        "base 1": "marker",
        "base 2": "spawn cats",
        "flag": "objective flag",
        "a=b": "spawn",
        "Door": "spawn dogs",
        "spawn": "spawn",
    }
    assert choose("flag", "gem[1]", objectives="gem[*") == {"flag": "marker", "gem[1]": "objective objective"}
    assert choose("flag", objectives="none") == {"flag": "marker"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spawns": "bsae"}, "neither a point X,Y nor a marker. The markers are 'base'"),
        ({"spawns": "red="}, "neither a point"),
        ({"objectives": "1,nan"}, "finite numbers"),
        ({"spawns": (3, 4)}, "a list of markers' names or of points"),
        ({"spawns": "base", "objectives": "base"}, "both a spawn and an objective"),
        ({"spawns": [(1, 1)] * (MAX_PLACES + 1)}, "over the limit"),
    ],
)
def test_a_bad_choice_is_explained(options, cause):
    with pytest.raises(fc.InputError, match=cause):
        choose("base", **options)
