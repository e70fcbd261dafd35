"""What holds in every match."""

import json
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.core.tables import columns
from fieldcraft.games.space.sim.senses import LIFE_STRIDE
from fieldcraft.games.space.sim.state import CEILING, SHIP_RADIUS, VIEW_SIZE
from fieldcraft.games.space.vocabulary import LAYOUT
from fieldcraft.lab.match import load_matchup

BOTS = ["dragon", "admiral", "fsm"]
VARIANTS = {
    "plain": {},
    "deadly": {"damage": 0.3, "crash_damage": 2, "asteroids": 20, "respawn_delay": 1, "join_interval": 0.5},
    "fast": {
        "speed": 250,
        "boost": 3,
        "acceleration": 5000,
        "bullet_speed": 30_000,
        "radius": 1000,
        "asteroids": 20,
    },
    "crowded": {"team_size": 30, "respawn": "centre", "spawn_radius": 200, "duration": 8, "damage": 0.2},
    "sparse": {"points": 0, "generators": 0, "asteroids": 0, "vision": 400, "turn_rate": 900, "damage": 0.2},
    "knockout": {"victory": "knockout", "respawn": "point", "points": 4, "capture_time": 0.1, "radius": 1000},
}


def start(settings, seed=1, bots=BOTS):
    matchup = load_matchup(bots, None, {"team_size": 4, "duration": 40} | settings)
    return matchup.arena(None).start(matchup.bots, seed)


def places(rows):
    return np.column_stack([rows[axis] for axis in "xyz"])


def history(match):
    """Each tick, with the ships as they were before it."""
    while True:
        before = columns(match.world.ships).copy()
        yield before, (tick := match.step())
        if tick.result:
            return


@pytest.fixture(params=VARIANTS)
def match(request):
    return start(VARIANTS[request.param])


def test_totals_agree_with_events_and_nothing_is_nan_or_out_of_bounds(match):
    events, asteroids, radius = Counter(), columns(match.world.belt.asteroids), match.world.rules[0].radius
    for _, tick in history(match):
        events.update((event.kind, event.detail) for event in tick.events)
        assert all(np.isfinite(column).all() for column in (*tick.states.values(), *tick.controls.values()))
        where = places(tick.states)[tick.states["alive"]]
        assert np.hypot(*where[:, :2].T).max(initial=0) <= radius + 1e-6
        assert abs(where[:, 2]).max(initial=0) <= CEILING + 1e-6
        assert (cdist(where, places(asteroids)) >= asteroids["radius"] + SHIP_RADIUS - 1e-6).all()
        assert all(
            0 <= tick.states[name].min() <= tick.states[name].max() <= 1 for name in ("health", "energy")
        )

    result = tick.result
    total = Counter()
    for team in result.teams:
        total.update(team)
        assert team["deaths"] == sum(count for name, count in team.items() if name.startswith("deaths_by"))
    assert total["kills"] == total["deaths_by_enemy_fire"] == events["death", "enemy_fire"]
    assert total["shots"] == events["shot", ""] >= events["hit", ""] >= total["hits"]
    assert total["points"] == (columns(match.world.belt.points)["owner"] >= 0).sum()
    assert result.series_seconds[-1] == result.game_seconds
    for name in ("kills", "deaths", "points"):
        assert [series[-1] for series in result.series[name]] == [team[name] for team in result.teams]


def test_no_bullet_that_flies_on_has_passed_through_anything(match):
    asteroids, flown, shares = columns(match.world.belt.asteroids), 0, np.linspace(0, 1, 30)
    for before, tick in history(match):
        bullets = columns(match.world.bullets)[: match.world.status.progress[0].bullets]
        steps = np.column_stack([bullets[name] for name in ("vx", "vy", "vz")]) / 10
        is_solid = (
            before["alive"] & (before["safe_until"] < tick.number) & (before["life"] == tick.states["life"])
        )
        can_hit = is_solid & (bullets["shooter"][:, None] != before["index"])
        can_hit &= (
            cdist(places(bullets) - steps, places(before)) >= SHIP_RADIUS
        )  # it may leave a ship that was invulnerable
        flown += len(bullets)
        for share in shares if len(bullets) and tick.number % 3 == 0 else ():
            where = places(bullets) - (1 - share) * steps
            ships = places(before) + share * (places(tick.states) - places(before))
            assert (cdist(where, ships)[can_hit] >= SHIP_RADIUS - 1e-6).all()
            assert (cdist(where, places(asteroids)) >= asteroids["radius"] - 1e-6).all()
    assert flown > 0 or match.world.rules[0].bullet_speed > 5000  # those are spent within a tick


def test_no_ship_knows_what_it_could_neither_see_nor_hear(match):
    programs, vision = [program_of(fc.load_bot(name)) for name in BOTS], match.world.rules[0].vision
    told, sightings = set(), 0
    for before, tick in history(match):
        gaps = cdist(places(before), places(before))
        for event in (event for event in tick.events if event.kind == "chat"):
            mates = before["team"] == before["team"][event.bot]
            mates &= (before["squad"] == before["squad"][event.bot]) | (event.detail == "team")
            told |= {
                (ship, event.bot) for ship in ([event.other] if event.detail == "one" else mates.nonzero()[0])
            }
        for me in before[before["alive"] & (before["life"] == tick.states["life"])][tick.number % 3 :: 3]:
            values, program = match.world.pool.values[me.index], programs[me.team]
            enemies = before["alive"] & (before["team"] != me.team) & (gaps[me.index] <= vision)
            slots = [LAYOUT.slot(name) for name in ("nearestEnemy", "weakestEnemy", "nearestAlly")]
            for slot in slots + [variable.slot for variable in program.variables if variable.name == "foe"]:
                if (values[slot] < np.inf and me.team != 1) or (slot in slots and values[slot] < np.inf):
                    other, sightings = int(values[slot + 3]) % LIFE_STRIDE, sightings + 1
                    assert gaps[me.index, other] <= vision
                    assert values[slot : slot + 3].tolist() == places(before)[other].tolist()
            if len(before) <= VIEW_SIZE:
                nearest = gaps[me.index][enemies].min(initial=np.inf)
                assert np.linalg.norm(
                    values[slots[0] : slots[0] + 3] - places(before)[me.index]
                ) == pytest.approx(nearest)
            for sender in (message.parts[0].slot for message in program.messages):
                assert values[sender] == np.inf or (me.index, int(values[sender + 3]) % LIFE_STRIDE) in told
    assert sightings > 0


def test_what_is_out_of_sight_changes_nothing_that_a_ship_does(scene):
    def track(enemy):
        play = scene("dragon", "Fly 0 right=1", ships=[(0, 0, 0), enemy], points=[(600, 0, 0), (0, 700, 0)])
        return play.run(12).place(0).tolist()

    assert track((-1100, -100, 0)) == track((2000, 2000, 50)) != track((-900, -100, 0))


def test_in_a_crowd_a_ship_still_sees_its_nearest_enemy():
    match = start(VARIANTS["crowded"] | {"team_size": 100, "duration": 1})
    before, _ = list(history(match))[-1]
    gaps = np.where(before["team"] != before["team"][:, None], cdist(places(before), places(before)), np.inf)
    seen = match.world.pool.values[:, LAYOUT.slot("nearestEnemy") + 3].astype(int) % LIFE_STRIDE
    assert seen.tolist() == gaps.argmin(axis=1).tolist()
    assert (
        10 < columns(match.world.ships)["seen"].min() <= columns(match.world.ships)["seen"].max() <= VIEW_SIZE
    )


@pytest.mark.parametrize("teams", [2, 3])
def test_no_teams_index_gives_an_advantage(teams):
    settings = {"team_size": 1, "duration": 15, "damage": 0.5, "radius": 1000, "invulnerability": 0}
    bots = [fc.load_bot("dragon")] * teams
    wins = Counter(fc.play(*bots, seed=seed, settings=settings).winner for seed in range(900))
    decided = 900 - wins[None]
    assert decided > 300
    assert all(abs(wins[team] - decided / teams) < 3.5 * np.sqrt(decided) / 2 for team in range(teams))


def test_a_seed_fixes_the_match_for_any_workers_process_or_way_of_stepping():
    settings = {"duration": 20, "team_size": 2}
    digests = {fc.compare("admiral", "dragon", pairs=12, settings=settings, workers=n).digest for n in (1, 3)}
    assert len(digests) == 1

    result = fc.play(*BOTS, seed=5, settings=settings)
    assert result.digest == list(fc.simulate(BOTS, seed=5, settings=settings))[-1].result.digest
    assert result.digest != fc.play(*BOTS, seed=6, settings=settings).digest
    command = [
        sys.executable,
        "-m",
        "fieldcraft",
        "match",
        *BOTS,
        "--seed=5",
        "--duration=20",
        "--team-size=2",
        "--json",
    ]
    uncompiled = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}
    )
    assert json.loads(uncompiled.stdout)["digest"] == result.digest


def test_a_large_match_grows_its_belt_to_keep_about_twenty_neighbours():
    result = fc.play("dragon", "fsm", settings={"team_size": 400, "duration": 20})
    assert all(15 < team["neighbours"] < 25 and team["kills"] > 50 for team in result.teams)
