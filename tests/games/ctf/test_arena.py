import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.games.ctf import arena as arena_module
from fieldcraft.games.registry import GAMES

CTF = GAMES["ctf"]


def arena_on(level="lanes", **settings):
    return CTF.prepare(fc.load_map(level), CTF.settings.parse(settings))


def alone(arena, bots, seed):
    match = arena.start(bots, seed)
    match.advance()
    return replace(match.result(), sim_seconds=0)


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (("tactician", "rusher"), {}),
        (("sentry", "raider"), {"team_size": 2}),
        (("opportunist", "guard"), {"team_size": 40, "duration": 20}),
    ],
)
@pytest.mark.parametrize("bot_ticks_between_checks", [400_000, 500])
def test_a_batch_gives_the_results_of_its_matches_played_alone(
    names, settings, bot_ticks_between_checks, monkeypatch
):
    monkeypatch.setattr(arena_module, "_BOT_TICKS_BETWEEN_STOP_CHECKS", bot_ticks_between_checks)
    arena, bots, seeds = arena_on(**settings), [fc.load_bot(name) for name in names], [5, 0, 5, 3, 2**62]
    batch = arena.play_batch(bots, seeds)
    assert [replace(result, sim_seconds=0) for result in batch] == [
        alone(arena, bots, seed) for seed in seeds
    ]


def test_a_batch_can_be_stopped():
    stop = threading.Event()
    stop.set()
    with pytest.raises(CancelledError):
        arena_on().play_batch([fc.load_bot("rusher")] * 2, [0], stop)


def test_bots_shoot_across_water_that_they_cannot_walk_across():
    cells = np.ones((40, 21), bool)
    cells[:36, 9:12] = False
    walled = fc.Level.from_grid(cells)
    flooded = replace(walled, see_through=shapely.box(9, 0, 12, 36))
    settings = {"bases": ((6, 3), (15, 3)), "flag": (10.5, 38), "bot_size": 0.8, "duration": 5}
    camper = fc.compile_bot("ELSE Camp currentPoint")
    hits = [
        fc.play(camper, camper, map=level, settings=settings).teams[0]["hits"] for level in (walled, flooded)
    ]
    assert hits[0] == 0 < hits[1]

    walker = fc.compile_bot("ELSE Move enemyBase")
    for tick in fc.simulate([walker, walker], map=flooded, settings=settings):
        assert shapely.contains_xy(flooded.floor, tick.states["x"], tick.states["y"]).all()
