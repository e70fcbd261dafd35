"""The page, as a person uses it. The fixture `page` fails on a console error or an outside request."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from tactical_bots import HIDER, Hide

import fieldcraft as fc
from fieldcraft.lab.match import load_matchup

from replay_page import DRAWN, press, screen_position
from support import SAMPLES


def picture(page):
    return page.evaluate("document.querySelector('.scene').toDataURL()")


def scrub(page, share):
    box = page.locator(".timeline").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 25)
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + 25, steps=2)
    page.mouse.up()
    page.evaluate(DRAWN)
    return round(page.evaluate("player.seconds") * 10)


@pytest.mark.parametrize(
    ("name", "score", "tolerance"),
    [("ctf", "alive", 0.002), ("two_flags", "captures", 0.002), ("space", "score", 0.032)],
)
def test_the_pages_positions_scores_and_winner_are_the_engines(
    name, score, tolerance, page, show, matches, recorded
):
    bots, options = matches[name]
    ticks = list(fc.simulate(bots, **options))
    show(recorded(name))
    for share in (0.8, 0.3):
        frame = scrub(page, share)
        assert frame == pytest.approx(share * len(ticks), abs=2)
        expect(page.locator(".clock time")).to_have_text(f"0:{frame / 10:04.1f}")
        places = page.evaluate(
            "(at) => player.replay.teams.flat().map((bot) => player.replay.positionOf(bot, at))", frame
        )
        for axis in "xyz" if name == "space" else "xy":
            np.testing.assert_allclose(
                [p[axis] for p in places], ticks[frame - 1].states[axis], atol=tolerance
            )

    expect(page.locator(".banner")).to_be_hidden()
    press(page, "End")
    result = ticks[-1].result
    expect(page.locator(".banner")).to_have_text(f"{bots[result.winner]} wins by {result.ending}")
    expect(page.locator(".score b")).to_have_text([f"{team[score]:g}" for team in result.teams])


def test_bots_are_painted_in_their_teams_colours_where_the_level_has_them(page, show, recorded):
    show(recorded("ctf"), "t=10")
    states, pixels = recorded("ctf").states(), np.array([screen_position(page, bot) for bot in range(10)])
    scale = np.ptp(pixels[:, 0]) / np.ptp(states["x"][100])
    truth = np.column_stack([states["x"][100], states["y"][100]]) * scale
    np.testing.assert_allclose(pixels - pixels[0], truth - truth[0], atol=0.01)
    read = """(bot) => {
        const { x, y } = player.toScreen(bot);
        return [...document.querySelector(".scene").getContext("2d").getImageData(x - 1, y + 1, 1, 1).data];
    }"""
    assert [page.evaluate(read, bot) for bot in (0, 9)] == [[0x56, 0xB4, 0xE9, 255], [0xE6, 0x9F, 0x00, 255]]


@pytest.mark.parametrize(
    ("layer", "column"), [("Aim", "aim_target"), ("Noises", "noise"), ("Spotted", "spotted")]
)
def test_a_layer_of_two_flags_draws_only_when_there_is_something_to_show(page, show, recorded, layer, column):
    show(recorded("two_flags"))
    row = page.evaluate(
        "(name) => player.replay.sheet('senses').columns[name].findIndex((v) => v > 0)", column
    )
    for seconds, differs in ((0, False), (row // 10 / 10 + 0.01, True)):
        show(recorded("two_flags"), f"t={seconds}")
        press(page)
        before = picture(page)
        page.get_by_text(layer, exact=True).click()
        press(page)
        assert (picture(page) != before) == differs


def test_it_plays_pauses_steps_and_leaps_from_event_to_event(page, show, matches, recorded):
    bots, options = matches["ctf"]
    marked = ("death", "pickup", "drop", "capture")
    moments = [
        t.game_seconds for t in fc.simulate(bots, **options) if any(e.kind in marked for e in t.events)
    ]
    show(recorded("ctf"), "")
    page.wait_for_function("() => player.seconds > 0.2")
    steps = [
        (["Space", "Home"], 0),
        (["ArrowRight"] * 3 + ["ArrowLeft"], 0.2),
        (["l"], 5.2),
        ([".", "."], moments[1]),
        ([","], moments[0]),
    ]
    for keys, seconds in steps:
        press(page, *keys)
        assert page.evaluate("player.seconds") == pytest.approx(seconds)
    expect(page.locator(".events .entry")).to_contain_text(["takes the flag"])
    page.locator(".timeline input").hover(
        position={"x": page.locator(".thumb").evaluate("(e) => e.offsetLeft") + 14, "y": 20}
    )
    expect(page.locator(".tip")).to_contain_text("takes the flag")

    page.get_by_label("Speed").select_option("16")
    page.get_by_title("Play or pause").click()
    expect(page.locator(".banner")).to_be_visible()
    assert page.evaluate("player.state().playing") is False


@pytest.mark.parametrize("name", ["ctf", "space"])
def test_the_camera_pans_zooms_follows_and_resets(name, page, show, recorded):
    show(recorded(name), "t=10")
    press(page, *(["v"] if name == "space" else []))
    first, other = screen_position(page, 0), screen_position(page, 9)
    page.mouse.move(300, 700)
    page.mouse.down()
    page.mouse.move(360, 670, steps=2)
    page.mouse.up()
    assert screen_position(page, 0) == pytest.approx((first[0] + 60, first[1] - 30), abs=8)
    page.mouse.wheel(0, -200)
    page.wait_for_function("() => player.state().camera.zoom > 1")
    assert math.dist(screen_position(page, 0), screen_position(page, 9)) > 1.2 * math.dist(first, other)
    press(page, "r")
    assert screen_position(page, 0) == pytest.approx(first)

    press(page, "n", "f")
    followed = screen_position(page, 0)
    press(page, "l")
    assert screen_position(page, 0) == pytest.approx(followed)


@pytest.mark.parametrize(("name", "views", "layers"), [("ctf", 2, 8), ("networked", 3, 7)])
def test_every_view_and_every_layer_changes_the_picture(name, views, layers, page, show, recorded):
    page.set_viewport_size({"width": 1000, "height": 500})
    show(recorded(name), "t=12")
    if name == "networked":  # to a moment when somebody speaks
        page.evaluate("player.seek(player.replay.sheet('chat').frameOf(20) / 10)")
        press(page, "-", "-", "-")
    expect(page.locator(".layers button")).to_have_count(layers + 1)  # Places needs a selected bot
    pictures = [picture(page)]
    for key in [*map(str, range(1, layers + 1)), *"v" * (views - 1)]:
        press(page, key)
        pictures.append(picture(page))
    assert [pictures.index(seen) for seen in pictures] == list(range(len(pictures)))


def test_a_click_on_a_bot_lights_its_deciding_line_and_lists_its_changes_of_plan(
    page, show, matches, recorded
):
    bots, options = matches["ctf"]
    decisions = fc.explain(*bots, index=2, **options)[:4]
    show(recorded("ctf"), "t=10")
    page.mouse.click(*screen_position(page, 2))
    expect(page.locator(".bot-header h1")).to_have_text("tactician #2")
    for decision in decisions:
        page.evaluate("(seconds) => player.seek(seconds)", decision.game_seconds)
        (reason,) = decision.reasons
        expect(page.locator(".line.acts code")).to_have_text(reason.line.text)
        expect(page.locator(".line.acts")).to_be_in_viewport()
        expect(page.locator(".senses .used dt")).to_have_text(sorted(reason.values, key=str.casefold))
    lines = [f"line {decision.reasons[0].line.number}" for decision in reversed(decisions)]
    expect(page.locator(".changes .entry .muted")).to_have_text(lines)
    page.locator(".changes .entry").last.click()
    expect(page.locator(".clock time")).to_have_text("0:00.0")


@pytest.mark.parametrize("is_bare", [False, True])
def test_a_planners_plan_and_its_reasons_for_having_none_are_in_view(is_bare, page, show, planned):
    show(planned(is_bare), "t=1")
    press(page, "n")
    lacks = [f"no action can bring about '{want}'" for want in ("health > 2", "time < 0")]
    shown = page.locator(".planning span:not(.muted)")
    expect(shown).to_have_text(["[Fetch] > Return", "the PLAN started", *lacks])
    expect(shown.last).to_be_in_viewport()
    expect(page.locator(".line.blocked .read")).to_have_text([f"no plan: {lack}" for lack in lacks])
    expect(page.locator(".line.acts code")).to_have_text("Move flagPoint")


def test_a_ships_panel_has_its_goals_scores_or_its_state(page, show, recorded, started):
    (match := started("space")).advance(200)
    (scores,) = [reason.values for reason in match.explain(0) if reason.line.code == "GOALS"]
    (state,) = [reason.line.code for reason in match.explain(5) if reason.line.code.startswith("STATE ")]
    show(recorded("space"), "t=19.9&bot=0")  # when the last of those ticks began
    expect(page.locator(".goals > div > :first-child")).to_have_text(list(scores))
    shown = [float(text.replace("out", "-1")) for text in page.locator(".goals b").all_inner_texts()]
    assert shown == pytest.approx([-1 if score == "out" else score for score in scores.values()], rel=0.006)
    page.get_by_role("button", name="Match").click()
    expect(page.locator(".chat .entry").first).to_contain_text("to squad: contact at")
    page.locator(".roster").get_by_title("fsm #5").click()
    expect(page.locator(".plan")).to_contain_text(state.removeprefix("STATE "))


def test_a_networked_match_says_what_the_chosen_peer_knows(page, show, recorded, started):
    (match := started("networked")).advance(100)
    show(recorded("networked"), "t=10&bot=7")
    page.locator(".network").get_by_title("dragon #8").click()  # 7 was not recorded, so it offers others
    expect(page.locator(".network dd").nth(1)).to_have_text(str(match.world.interface.known_counts[8]))


def test_markup_in_names_and_source_stays_text(page, show, lanes):
    markup = "</script></title><img src=x id=planted>{{data}}"
    bot = replace(fc.compile_bot(f"ELSE Attack flagPoint  # {markup}"), name=markup)
    show(fc.record(bot, "guard", map=replace(lanes, name=markup)), "t=999")
    page.get_by_text("How it ends").click()
    expect(page.locator(".match-settings")).to_contain_text(markup)
    expect(page.locator(".score .name").first).to_have_text(markup)
    press(page, "n")
    expect(page.locator(".source")).to_contain_text(markup)
    assert (page.title(), page.locator("#planted").count()) == (f"{markup} against guard", 0)


def pixel_of(page, place):
    """Where a place in the level is drawn, on the canvas. It is worked out from bots 0 and 1."""
    page.evaluate(DRAWN)
    read = "(bot) => [player.replay.positionOf(bot, player.seconds * 10), player.toScreen(bot)]"
    (at, pixel), (far, far_pixel) = (page.evaluate(read, bot) for bot in (0, 1))
    scale = (far_pixel["x"] - pixel["x"]) / (far["x"] - at["x"])
    return {axis: pixel[axis] + (value - at[axis]) * scale for axis, value in zip("xy", place, strict=True)}


def colour_at(page, place):
    read = (
        "({ x, y }) => [...document.querySelector('.scene').getContext('2d').getImageData(x, y, 1, 1).data]"
    )
    return "#{:02x}{:02x}{:02x}".format(*page.evaluate(read, pixel_of(page, place)))


def test_a_querys_candidates_are_drawn_with_the_scores_and_faults_that_explain_gives(page, show, lanes):
    markup = "<img src=x id=planted>"
    source = (
        "QUERY Never\n  WHERE walk(spot) < 0\n"
        f"QUERY Ring WITHIN 9  # {markup}\n  WHERE walk(spot) > 4\n  WHERE walk(spot) < 7\n"
        "  SCORE -distance(spot, flagPoint)\n  SCORE 100\n"
        "IF Never is known THEN Move Never\nELSE Move Ring"
    )
    matchup = load_matchup(
        [fc.compile_bot(source, game="ctf"), "guard"], None, {"team_size": 1, "duration": 1}
    )
    (match := matchup.arena(lanes).start(matchup.bots, 1)).advance(1)
    candidates = match.explain(0)[-1].candidates
    passing = [each for each in candidates if each.rejection is None]
    faults = Counter(each.rejection for each in candidates)
    show(fc.record(*matchup.bots, map=lanes, seed=1, settings={"team_size": 1, "duration": 1}), "t=0.1&bot=0")

    assert [colour_at(page, each.position) for each in (passing[0], passing[-1])] == ["#fde725", "#4458a8"]
    rows = [f"fails {cause}{faults[cause]}" for cause in ("WHERE walk(spot) > 4", "WHERE walk(spot) < 7")]
    expect(page.locator(".verdict-row")).to_have_text([f"passes{len(passing)}", *rows])
    expect(page.locator(".queries .read").last).to_have_text("100 for the answer")
    expect(page.locator(".queries .source")).to_contain_text(markup)
    assert page.locator("#planted").count() == 0

    tip = page.get_by_role("tooltip")
    page.locator(".scene").hover(position=pixel_of(page, passing[0].position))
    expect(tip).to_contain_text("The answer")
    shown = [float(text) for text in tip.locator("b").all_inner_texts()]
    assert shown == pytest.approx([*passing[0].scores, passing[0].score], abs=0.1)
    page.locator(".scene").hover(position=pixel_of(page, candidates[-1].position))
    expect(tip).to_contain_text(f"fails {candidates[-1].rejection}")

    page.get_by_title("Draw Never").click()
    expect(page.locator(".query-key")).to_contain_text("Never found nothing")
    page.get_by_role("button", name="Queries").click()
    expect(page.locator(".query-key")).to_be_hidden()
    assert colour_at(page, passing[0].position) != "#fde725"


def test_a_value_that_was_not_read_is_not_shown(page, show, squad_replay):
    show(squad_replay, "t=0&bot=0")
    expect(page.locator(".senses")).to_contain_text("health")
    for word in ("walk(contact)", "Cover(", "NaN"):
        expect(page.locator(".senses")).not_to_contain_text(word)


def test_a_custom_games_queries_are_drawn_unless_the_source_is_hidden(page, show):
    hider = fc.compile_bot(HIDER, vocabulary=Hide.vocabulary)
    show(fc.record(hider, hider, game=Hide, settings={"duration": 1}), "t=0.5&bot=0")
    expect(page.locator("button.query > :first-child")).to_have_text(["Buddy", "Cover(seeker, 12, 2)"])
    expect(page.locator(".query-key")).to_contain_text("fails WHERE NOT sees(threat, spot)")
    show(fc.record(hider, hider, game=Hide, settings={"duration": 1}, hide_source=True), "t=0.5&bot=0")
    expect(page.locator(".layers button")).to_have_text(["Trails", "Events"])
    expect(page.locator(".query-key")).to_be_hidden()


def test_see_through_ground_is_drawn_unlike_floor_and_wall_even_beyond_the_floor(page, show):
    floor, water = np.ones((2, 30, 60), bool)
    floor[:8] = floor[12:18, 26:34] = water[8:] = False
    settings = {"team_size": 1, "duration": 0.1, "bases": ((5, 25), (55, 25)), "flag": (30, 25)}
    show(fc.record("guard", "guard", map=fc.Level.from_grid(floor, see_through=water), settings=settings))
    press(page, "5", "6")  # a heat map must keep to the floor
    assert colour_at(page, (30, 3)) in ("#14344d", "#3b6f96")
    assert colour_at(page, (30, 15)) == "#39465b"


def test_a_python_bot_shows_its_orders_and_a_hidden_one_nothing(page, show, lanes):
    class Keen:
        aware = False

        def decide(self, senses):
            return "Attack", "flagPoint"

    show(fc.record(Keen, "guard", map=lanes, focus=1), "t=3")
    expect(page.locator(".plan")).to_have_text("Attack flagPoint")
    expect(page.locator(".senses")).to_contain_text("health1")
    expect(page.locator(".senses")).not_to_contain_text("_0")
    show(fc.record("rusher", "guard", map=lanes, focus=1, hide_source=True), "t=3")
    expect(page.locator("aside")).to_contain_text("without the bots' source")


@pytest.mark.parametrize("name", ["ctf", "space"])
def test_a_game_with_no_viewer_is_shown_from_above_with_its_reasons(name, page, show, recorded_bare):
    show(recorded_bare(name), "t=1")
    page.mouse.click(*screen_position(page, 3))
    expect(page.locator(".bot-header h1")).to_contain_text("#3")
    expect(page.locator(".stats")).to_contain_text("Health100%")
    expect(page.locator(".line.acts")).to_have_count(1)
    press(page, "End")
    expect(page.locator(".banner")).to_contain_text("wins")


def test_a_thousand_ships_of_many_teams_scrub_without_reloading(page, show):
    replay = fc.record(*["dragon", "fsm"] * 5, settings={"team_size": 100, "duration": 6})
    show(replay)
    page.evaluate("window.untouched = true")
    frame = scrub(page, 0.9)
    assert (
        page.evaluate("(at) => player.replay.positionOf(999, at).x", frame)
        == replay.states()["x"][frame, 999]
    )
    page.get_by_placeholder("Any bot").fill("999")
    press(page, "Enter")
    expect(page.locator(".bot-header h1")).to_have_text("fsm #999")
    assert page.evaluate("window.untouched")


@pytest.mark.parametrize("name", ["ctf", "space"])
def test_replays_of_format_1_still_play(name, page, show):
    replay = fc.Replay.load(SAMPLES / "replays" / f"{name}-1.html")
    show(replay, "t=2&bot=0")
    expect(page.locator(".line.acts").first).to_be_visible()
    press(page, *"123v", "Escape", "End")
    assert (
        page.evaluate("player.replay.positionOf(3, player.replay.lastFrame).x") == replay.states()["x"][-1, 3]
    )


def test_a_damaged_page_says_so(page, recorded, tmp_path):
    text = recorded("ctf").html()
    middle = text.index('id="fieldcraft-replay"') + 100
    (file := tmp_path / "damaged.html").write_text(text[:middle] + text[middle + 400 :], "utf-8")
    page.goto(file.as_uri())
    expect(page.get_by_role("alert")).to_contain_text("cannot be played")


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("GAME space\nWAIT", {"points": 0, "generators": 0, "asteroids": 0, "duration": 0.1}),
        ("GAME space\nSeek centre", {"join_interval": 1, "duration": 2, "overlay": "psense"}),
        ("ELSE Camp currentPoint", {"team_size": 1, "duration": 0.1}),
    ],
)
def test_a_match_with_next_to_nothing_in_it_plays(source, settings, page, show):
    bot, room = fc.compile_bot(source), fc.Level.from_grid([[1] * 30] * 30)
    page.set_viewport_size({"width": 1000, "height": 500})
    show(fc.record(bot, bot, map=room if bot.game == "ctf" else None, settings=settings))
    for keys in ("pf", "1245v", "v"):
        press(page, *keys)
    press(page, "End", "Escape")
    expect(page.locator(".banner")).to_contain_text("A draw")
