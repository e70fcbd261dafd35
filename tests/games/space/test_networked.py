"""Bots that see and chat only through their peers."""

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.games.space.vocabulary import LAYOUT

OVERLAYS = ["server", "psense", "bubblestorm"]
SHORT = {"duration": 40, "team_size": 6, "network_warm_up": 10}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_a_match_is_played_over_each_overlay_and_repeats(overlay):
    settings = SHORT | {"overlay": overlay}
    result = fc.play("dragon", "admiral", settings=settings)
    assert result.network["recall"] > 0.85
    assert all(team["kills"] > 0 for team in result.teams)
    again = list(fc.simulate(["dragon", "admiral"], settings=settings))[-1].result
    assert (again.digest, again.network) == (result.digest, result.network)
    assert result.digest != fc.play("dragon", "admiral", settings=SHORT | {"overlay": "ideal"}).digest


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_with_total_loss_nobody_is_seen_or_heard(overlay):
    bot = fc.compile_bot("GAME space\nMESSAGE hi\nALWAYS\n  SAY hi TO myTeam\nIF hi is known THEN Fire")
    for loss in (0, 1):
        team = fc.play(
            bot, bot, settings=SHORT | {"overlay": overlay, "packet_loss": loss, "duration": 8}
        ).teams[0]
        assert (team["neighbours"] > 0, team["shots"] > 0) == (loss == 0, loss == 0)


def test_a_ship_sees_another_where_it_was_when_the_news_left(scene):
    play = scene(
        "WAIT", "Fly", ships=[(0, 0, 0), (-500, 300, 0)], overlay="psense", link="lan", round_trip=800
    ).run(8)
    seen = play.match.world.pool.values[0, LAYOUT.slot("nearestEnemy")]
    assert 0.3 < (play.place(1)[0] - seen) / 120 < 1.2


def test_a_ship_whose_peer_crashes_leaves_the_game():
    settings = SHORT | {"overlay": "psense", "crash_at": 5, "duration": 7}
    ticks = list(fc.simulate(["fsm", "fsm"], settings=settings))
    leavers = [event.bot for tick in ticks for event in tick.events if event.kind == "leave"]
    assert len(leavers) == 6
    assert np.flatnonzero(~ticks[-1].states["alive"]).tolist() == sorted(leavers)
