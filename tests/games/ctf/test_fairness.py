import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.games.ctf import fairness
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baking import LevelBaker, bake
from fieldcraft.games.ctf.game import CaptureTheFlag
from fieldcraft.games.ctf.settings import CtfSettings

from support import grid, real_file

GAME, DEFAULTS = CaptureTheFlag(), CtfSettings()


def room_and_corridor():
    """Equal walks put one team in the room, and string the other out along the corridor."""
    cells = np.zeros((12, 34), bool)
    cells[:, :20] = cells[2:4, :] = True
    return fc.Level.from_grid(cells)


def better_sides_share(arena, matches=200):
    rusher, winners = fc.load_bot("rusher"), []
    for seed in range(matches):
        match = arena.start([rusher, rusher], seed)
        match.advance()
        winners.append(match.result().winner)
    return max(winners.count(0), winners.count(1)) / matches


@pytest.fixture(scope="module")
def fair_arena():
    return GAME.prepare(room_and_corridor(), DEFAULTS)


def test_places_that_equal_walks_leave_unfair_are_made_fair(fair_arena):
    assert better_sides_share(CtfArena(bake(room_and_corridor(), DEFAULTS), DEFAULTS)) > 0.75
    assert better_sides_share(fair_arena) <= 0.65


def test_ldtks_example_is_fair():
    level = fc.load_map(real_file("ldtk/Typical_TopDown_example.ldtk"), inside="Player")
    assert better_sides_share(GAME.prepare(level, DEFAULTS), 300) <= 0.65


def test_the_map_editor_shows_the_places_of_the_match_whatever_the_settings(fair_arena):
    settings = CtfSettings(team_size=2, duration=1, damage=0, narrow_below=1, placebo=True)
    shown = [[piece.x, piece.y] for piece in GAME.spawn_layout(room_and_corridor(), settings).pieces]
    assert shown == fair_arena.baked.grid.to_level(fair_arena.baked.landmarks).tolist()


def test_giving_the_chosen_places_gives_the_same_matches(fair_arena):
    *bases, flag = fair_arena.baked.grid.to_level(fair_arena.baked.landmarks).tolist()
    given = GAME.prepare(room_and_corridor(), CtfSettings.parse({"bases": bases, "flag": flag}))
    bots = [fc.load_bot("tactician"), fc.compile_bot("ELSE Attack sideLane")]
    matches = [arena.start(bots, 0) for arena in (fair_arena, given)]
    for match in matches:
        match.advance()
    assert matches[0].result().digest == matches[1].result().digest


@pytest.mark.parametrize(
    ("level", "settings"),
    [
        (fc.load_map("lanes"), {}),
        (fc.load_map("rooms:1"), {}),
        (room_and_corridor(), {"bases": ((2, 2), (32, 3)), "flag": (6, 9)}),
    ],
    ids=["mirror", "half-turn", "given"],
)
def test_mirrored_and_given_places_are_kept_without_a_trial(level, settings, monkeypatch):
    monkeypatch.delattr(CtfArena, "play_batch")
    settings = CtfSettings.parse(settings)
    kept = fairness.find_fair_places(LevelBaker(level, settings), level, settings)
    assert np.array_equal(kept, bake(level, settings).landmarks)


def test_where_no_place_is_fair_that_is_said_and_the_given_bases_stay():
    # One team starts abreast in the room, and the other in single file, which reaches nearer to any flag.
    level = grid(" ".join(["......" + "#" * 40] * 3 + ["." * 46] + ["......" + "#" * 40] * 2))
    settings = CtfSettings(bases=((2.5, 3.5), (45.5, 3.5)))
    with pytest.warns(fc.InputWarning, match=r"no fair places.* side wins \d+%.*--base X,Y"):
        arena = GAME.prepare(level, settings)
    assert arena.baked.grid.to_level(arena.baked.landmarks[:2]).tolist() == [[2.5, 3.5], [45.5, 3.5]]
    assert better_sides_share(arena, 100) > 0.65


def test_the_search_stops_at_its_budget_and_uses_no_players_seed(monkeypatch):
    seeds, play = [], CtfArena.play_batch
    monkeypatch.setattr(CtfArena, "play_batch", lambda *given: seeds.extend(given[2]) or play(*given))
    monkeypatch.setattr(fairness, "_MATCH_BUDGET", 1)
    level = room_and_corridor()
    with pytest.warns(fc.InputWarning, match="no fair places"):
        places = fairness.find_fair_places(LevelBaker(level, DEFAULTS), level, DEFAULTS)
    assert np.array_equal(places, bake(level, DEFAULTS).landmarks)
    assert max(seeds) < 0


@pytest.mark.filterwarnings("ignore:.*no fair places")
def test_a_level_too_small_for_default_teams_is_tried_with_the_users():
    level, bases = grid("........."), ((0.5, 0.5), (8.2, 0.5))
    with pytest.raises(fc.InputError, match="Teams of 5 do not fit"):
        fc.play("rusher", "rusher", map=level, settings={"bases": bases})
    assert fc.play("rusher", "rusher", map=level, settings={"bases": bases, "team_size": 1}).ticks > 0
