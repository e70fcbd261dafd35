"""What the space game's viewer says of a peer's mistakes, of kills, and of enemies that are out of sight."""

import re

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.lab.match import load_matchup

from replay_page import captions, press, seek, texts


@pytest.fixture(autouse=True)
def small_window(page):
    page.set_viewport_size({"width": 1000, "height": 560})


def mistakes_of(match, peer):
    """The ships of each kind of mistake, from the engine's own tables."""
    interface, ships = match.world.interface, columns(match.world.ships)
    truth = np.column_stack([ships[axis] for axis in "xyz"])
    known = columns(interface.known)[peer, : interface.known_counts[peer]]
    believed = np.full_like(truth, np.nan)
    for update in known[known["health"] > 0]:
        believed[update["player"]] = update["x"], update["y"], update["z"]
    is_near, seems_near = (np.linalg.norm(each - truth[peer], axis=1) <= 1000 for each in (truth, believed))
    is_near &= np.arange(len(ships)) != peer
    is_off = np.linalg.norm(believed - truth, axis=1) > 100
    kinds = {
        "missed": is_near & np.isnan(believed[:, 0]),
        "phantom": seems_near & ~is_near & is_off,
        "misplaced": is_near & is_off,
    }
    return {kind: set(np.flatnonzero(is_one).tolist()) for kind, is_one in kinds.items()}


def test_missed_phantom_and_misplaced_ships_are_named_and_marked(page, show):
    settings = {"overlay": "psense", "team_size": 100, "duration": 27}
    matchup = load_matchup(["dragon", "fsm"], None, settings)
    match, moments = matchup.arena(None).start(matchup.bots, 0), {}
    for tick in range(1, 268):
        match.advance(1)
        mistakes = mistakes_of(match, 16)
        moments |= {kind: (tick, mistakes) for kind, ships in mistakes.items() if ships}
    assert (len(moments), moments["phantom"][0], len(mistakes["phantom"])) == (3, 267, 2)

    show(fc.record("dragon", "fsm", settings=settings), "t=26.7&bot=16")
    for row in texts(page, ".mistakes .phantom"):
        seems, truly = (int(each.replace(",", "")) for each in re.findall(r"([\d,]+) m", row))
        assert seems < 200 < 2500 < truly
    press(page, "f", "v")
    for kind, (tick, mistakes) in moments.items():
        seek(page, tick / 10)
        for each, ships in mistakes.items():
            assert {int(name.split("#")[1]) for name in texts(page, f".mistakes .{each} .name")} == ships
        assert {f"#{ship} {kind}" for ship in mistakes[kind]} & captions(page).keys()


def test_who_killed_whom_is_said_over_the_scene_while_a_ship_is_followed(page, show, matches, recorded):
    bots, options = matches["space"]
    seconds, death = next(
        (tick.game_seconds, event)
        for tick in fc.simulate(bots, **options)
        for event in tick.events
        if event.kind == "death" and event.detail == "enemy_fire"
    )
    victim, killer = (f"{bots[ship // 5]} #{ship}" for ship in (death.bot, death.other))
    show(recorded("space"), f"t={seconds}&bot={death.other}")
    press(page, "f")
    assert texts(page, ".kill-feed .own") == [f"{victim} is shot down by {killer}"]
    press(page, "ArrowLeft")
    assert texts(page, ".kill-feed .own") == []


def test_an_arrow_points_to_the_nearest_enemy_whenever_it_is_out_of_the_picture(page, show, recorded):
    show(recorded("space"), "t=20&bot=0")
    press(page, "v", "v")
    states, box = recorded("space").states(), page.locator(".scene").bounding_box()
    middle, seen = np.array([box["width"], box["height"]]) / 2, set()
    places = np.column_stack([states[axis][200] for axis in "xyz"])
    for ship in range(10):
        gaps = np.where(
            np.arange(10) // 5 == ship // 5, np.inf, np.linalg.norm(places - places[ship], axis=1)
        )
        page.evaluate("(ship) => player.select(ship)", ship)
        label = captions(page).get(f"#{gaps.argmin()} · {gaps.min():,.0f} m")
        pixel = page.evaluate("(ship) => player.toScreen(ship)", int(gaps.argmin()))
        offset = pixel and np.array([pixel["x"], pixel["y"]]) - middle
        where = "behind" if pixel is None else "inside" if (abs(offset) <= middle).all() else "beside"
        assert (label is None) == (where == "inside")
        if where == "beside":
            towards = np.array([label["x"], label["y"]]) - middle
            assert towards @ offset > 0.95 * np.linalg.norm(towards) * np.linalg.norm(offset)
        seen.add(where)
    assert seen == {"behind", "beside", "inside"}
