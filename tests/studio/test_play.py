"""The Play tab, in a browser."""

import json
import re

from playwright.sync_api import expect

from studio_page import HALL, listed_value, switch_tab

APPLY_BELIEFS = """async ([frame, now, before]) => {
    const { applyBeliefs } = await import("./studio/web/play/beliefs.js");
    applyBeliefs(frame, { sheet: () => ({ labels: { kind: ["hit", "death"] } }) }, now, before);
    return frame.sheets;
}"""


def start_playing(page, **settings):
    page.click("#settings")
    for name, value in settings.items():
        page.fill(f"dialog [name={name}]", value)
    page.keyboard.press("Enter")
    expect(page.locator("#settings")).to_have_text(f"Settings ({len(settings)})")
    switch_tab(page, "play")
    page.click("#go", timeout=300_000)


def test_a_person_shoots_and_captures_the_flag(studio, visit):
    studio.write("idle.bot", "ELSE Move currentPoint")
    studio.write("hall.txt", HALL)
    page = visit()
    page.select_option("#team-1", "idle.bot")
    page.select_option("#map", "hall.txt")
    places = {"bases": "[[10.5, 16.5], [10.5, 8.5]]", "flag": "[14.5, 16.5]"}
    start_playing(page, team_size="2", damage="1", accuracy="1", range_penalty="0", speed="5", **places)
    page.mouse.move(500, 100)
    expect(page.locator("#target")).to_be_visible()
    page.mouse.down()
    expect(listed_value(page, "facts", "Standing")).to_have_text("2 against 0")
    page.mouse.up()

    page.click("#again")
    page.click("#go")
    expect(listed_value(page, "facts", "Standing")).to_have_text("2 against 2")
    page.keyboard.press("Escape")
    expect(page.locator("#card-title")).to_have_text("Paused")
    page.click("#go")
    page.keyboard.down("d")
    expect(page.locator("#notice")).to_contain_text("You have the flag")
    page.keyboard.up("d")
    page.keyboard.down("a")
    expect(page.locator("#card-title")).to_have_text("Your team wins")
    expect(page.locator("#card-text")).to_contain_text("by capture")


def test_with_two_flags_a_match_is_watched_and_a_person_sees_the_captures(studio, visit):
    studio.write("idle.bot", "ELSE Sneak currentPoint")
    studio.write("hall.txt", HALL)
    page = visit()
    page.select_option("#team-1", "idle.bot")
    page.select_option("#map", "hall.txt")
    page.click("#settings")
    page.fill("dialog [name=mode]", "two_flags")
    for name, value in {"team_size": "1", "speed": "5", "bases": "[[10.5, 16.5], [18.5, 16.5]]"}.items():
        page.fill(f"dialog [name={name}]", value)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Noises", exact=True)).to_be_attached(timeout=300_000)

    switch_tab(page, "play")
    page.click("#go", timeout=300_000)
    expect(listed_value(page, "facts", "Captures")).to_have_text("0 to 0")


def test_a_person_flies_locks_on_and_shoots_a_ship_down(studio, visit):
    studio.write("idle.bot", "GAME space\nWAIT")
    page, messages = visit(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda message: messages.append(message)))
    page.select_option("#team-1", "idle.bot")
    near = {"spawn_radius": "200", "asteroids": "0", "invulnerability": "0", "spread": "0"}
    start_playing(page, team_size="1", duration="60", damage="0.5", turn_rate="720", **near)
    middle = page.locator("#play-view").bounding_box()
    page.mouse.move(middle["width"] / 2, middle["y"] + middle["height"] / 2)
    expect(page.locator(".pointer.enemy:visible")).to_have_text(re.compile(r"\d+ m"))
    page.keyboard.press("e")
    expect(page.locator("#target")).to_be_visible()
    page.mouse.down()
    expect(listed_value(page, "facts", "Kills")).to_have_text("1 to 0")
    expect(page.locator("#kill-feed")).to_contain_text("You killed idle #1")
    expect(page.get_by_role("meter", name="Energy")).not_to_have_attribute("aria-valuenow", "100")
    page.mouse.up()
    expect(page.get_by_role("meter", name="Health")).to_have_attribute("aria-valuenow", "100")
    expect(listed_value(page, "facts", "Upgrades")).to_have_text("+0%")

    def fly_until(has_happened):
        """It is given the ship's last step and turn, as complex numbers with 1 ahead and 1j to port."""
        while True:
            page.wait_for_timeout(50)
            ships = [json.loads(json.loads(message)["frame"])["sheets"]["bots"] for message in messages[-2:]]
            places, headings = (
                [complex(ship[f"{prefix}x"][0], ship[f"{prefix}y"][0]) for ship in ships]
                for prefix in ("", "heading_")
            )
            if has_happened((places[1] - places[0]) / headings[1], headings[1] / headings[0]):
                return
            assert page.locator("#card").is_hidden(), "the match is over"

    page.keyboard.down("w")
    page.keyboard.down("Space")
    fly_until(lambda step, _: step.real > 20)  # metres a tick; 12 without boost
    page.keyboard.up("w")
    page.keyboard.down("a")
    fly_until(lambda step, _: step.imag > 2)
    page.mouse.move(950, 340)
    fly_until(lambda _, turn: turn.imag < -0.5)


def test_only_start_again_ends_a_match_in_progress_and_the_tab_fits_a_phone(studio, visit):
    page, sockets = visit(), []
    page.on("websocket", lambda socket: sockets.append(socket))
    start_playing(page, team_size="1", duration="600")
    title, changed, clock = (
        page.locator("#card-title"),
        page.locator("#changed"),
        page.locator("#facts dd").last,
    )
    expect(clock).not_to_have_text("10:00")

    for view in ("play", "compare", "play"):
        switch_tab(page, view)
    expect(title).to_have_text("Paused")
    expect(changed).to_be_hidden()
    page.fill("#seed", "2")
    page.keyboard.press("Tab")
    expect(changed).to_contain_text("changed since this match began")
    paused_at = clock.inner_text()
    page.click("#go")
    expect(clock).not_to_have_text(paused_at)
    assert [socket.is_closed() for socket in sockets if socket.url.endswith("play")] == [False]

    page.keyboard.press("Escape")
    page.click("#again")
    expect(title).to_contain_text("Play against")
    expect(clock).to_have_text("10:00")
    expect(changed).to_be_hidden()

    page.set_viewport_size({"width": 390, "height": 760})
    card, gauges, facts = (page.locator(name).bounding_box() for name in ("#card", "#gauges", "#facts"))
    assert all(0 <= box["x"] <= 390 - box["width"] for box in (card, gauges, facts))
    assert facts["y"] + facts["height"] <= gauges["y"]
    expect(page.locator("#card")).to_contain_text("needs a keyboard and a mouse")


def test_over_a_network_that_loses_everything_no_enemy_is_shown_and_the_score_is(studio, visit):
    studio.write("idle.bot", "GAME space\nWAIT")
    page = visit()
    page.select_option("#team-1", "idle.bot")
    lossy = {"overlay": "psense", "packet_loss": "1", "spawn_radius": "200"}
    start_playing(page, team_size="1", duration="60", victory="points", **lossy)
    expect(listed_value(page, "facts", "Time left")).not_to_have_text("1:00")
    expect(listed_value(page, "facts", "Enemies near")).to_have_text("0")
    expect(page.locator(".pointer.enemy:visible")).to_have_count(0)
    expect(listed_value(page, "facts", "Point-seconds")).to_be_visible()

    bots = {"alive": [1, 1, 1, 0], "x": [0, 10, 20, 30]}
    events = {"kind": [0, 0, 1, 1], "bot": [1, 2, 2, 3]}  # two hits and two deaths
    frame = {"sheets": {"bots": bots, "bullets": {"x": [5, 6]}, "events": events}}
    now = {"beliefs": {"1": {"x": 99}, "3": {"alive": 1}}, "hidden": [2], "hidden_bullets": [0]}
    assert page.evaluate(APPLY_BELIEFS, [frame, now, {"hidden": [3]}]) == {
        "bots": {"alive": [1, 1, 0, 1], "x": [0, 99, 20, 30]},
        "bullets": {"x": [6]},
        "events": {"kind": [0, 1], "bot": [1, 2]},
    }
