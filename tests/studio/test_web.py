"""The page, in a browser. One module, so that the browser starts once."""

import json

import pytest
import shapely
from playwright.sync_api import expect

import fieldcraft as fc
from fieldcraft.games.registry import GAMES
from fieldcraft.maps.load_save import save_map

MINE = "GAME ctf\nIF thisBot is carryingFlag THEN Move myBase\nELSE Attack flagPoint\n"
HALL = "\n".join(["#" * 62, *["#" + "." * 60 + "#"] * 30, "#" * 62])
MARKUP = "<img src=x onerror=alert(1)>"


def switch_tab(page, view):
    page.click(f"#views [data-view={view}]")


def expect_match(page, *bots, **options):
    expect(page.locator("#watch-view")).to_have_attribute(
        "data-digest", fc.play(*bots, seed=1, **options).digest
    )


def listed_value(page, list_id, label):
    return page.locator(f"#{list_id} div", has_text=label).locator("dd")


def save_as(page, name):
    page.locator("dialog input").fill(name)
    page.keyboard.press("Enter")


def test_in_an_empty_folder_a_bundled_bot_is_edited_rerun_compared_and_saved(studio, visit):
    page = visit()
    expect_match(page, "tactician", "rusher")
    expect(page.locator("#lines .entity-name").first).to_have_text("Move")

    page.fill("#source", MINE.replace("Attack flagPoint\n", ""))
    page.keyboard.type("Move flagP")
    expect(page.locator("#problems")).to_contain_text("error in line 3 There is no target 'flagP'")
    expect(page.locator("#lines .error")).to_have_text("flagP")
    page.keyboard.press("Tab")
    expect(page.locator("#problems")).to_have_text("No problems")
    text = MINE.replace("Attack flagPoint\n", "Move flagPoint")
    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    expect(page.locator("#change")).to_contain_text("Before: ")
    (_, fired), _ = fc.play(fc.compile_bot(text), "rusher", seed=1).fired
    expect(page.locator("#lines > div").nth(2)).to_have_attribute("data-fired", str(fired))
    assert not [*studio.folder.iterdir()]
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator("#lines .active")).to_have_text("ELSE Move flagPoint")

    switch_tab(page, "compare")
    page.fill("#pairs", "10")
    page.keyboard.press("Enter")
    versions = fc.compile_bot(text, name="New tactician"), "Old tactician=tactician"
    expect(page.locator("#verdict")).to_have_text(str(fc.compare(*versions, pairs=10, seed=1)))
    expect(page.locator("#diff .added")).to_have_text(["ELSE Move flagPoint"])

    switch_tab(page, "watch")
    page.click("#save")
    save_as(page, "mine")
    expect(page.locator("#team-0")).to_have_value("mine.bot")
    assert (studio.folder / "mine.bot").read_text() == text
    page.fill("#source", MINE)
    page.keyboard.press("Control+s")
    expect_match(page, fc.compile_bot(MINE), "rusher")
    assert (studio.folder / "mine.bot").read_text() == MINE

    page.click("#new-bot")
    page.select_option("dialog select", "ctf:states")
    save_as(page, "second")
    expect(page.locator("#team-0")).to_have_value("second.bot")
    assert (studio.folder / "second.bot").read_text() == GAMES["ctf"].starters["states"].read_text()


def test_a_planner_is_completed_coloured_and_run(studio, visit):
    page = visit()
    page.fill("#source", "GAME ctf\nACTION Fetch(what: point)\n    Move what\n")
    for key in "TAS\t Play\nMETH\t\nDO Fet\tflagPoint)":
        page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))
    expect(page.locator("#lines .keyword-control")).to_contain_text(["ACTION", "TASK", "METHOD"])
    text = page.input_value("#source")
    assert text.endswith("TASK Play\n    METHOD\n        DO Fetch(flagPoint)")

    page.fill("#source", text := f"{text}\nPLAN Play")
    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    page.locator(".replay").press("l")
    page.locator(".replay").press("n")
    expect(page.locator(".planning")).to_contain_text("[Fetch(flagPoint)]")


def test_a_tactical_bot_is_completed_coloured_run_and_watched(studio, visit):
    page = visit()
    page.fill("#source", 'GAME ctf\nUSE "tactics"\n')
    for typed in ("QUE\t Near WITHI\t 9\n", "WHER\t deto\tspo\t, self, myBase) < 9\n"):
        for key in typed:
            page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("IF Near is known THEN Move Overw")
    expect(page.locator("#completions li")).to_have_text(["OverwatchOverwatch(from, to, reach, room)"])
    page.keyboard.press("Tab")
    page.keyboard.type("myBase, ")
    expect(page.locator("#word-help")).to_contain_text("Overwatch(from, to, reach, room): The fullest view")
    page.keyboard.type("flagPoint, 9, 2)")
    text = (
        'GAME ctf\nUSE "tactics"\nQUERY Near WITHIN 9\n    WHERE detour(spot, self, myBase) < 9\n'
        "IF Near is known THEN Move Overwatch(myBase, flagPoint, 9, 2)"
    )
    expect(page.locator("#source")).to_have_value(text)
    expect(page.locator("#lines .support-function")).to_have_text(["Near", "detour", "Near", "Overwatch"])
    expect(page.locator("#lines .keyword-control")).to_contain_text(["QUERY", "WITHIN", "WHERE"])

    page.keyboard.press("Control+Enter")
    expect_match(page, fc.compile_bot(text), "rusher")
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator(".query-key strong")).to_have_text("Overwatch(myBase, flagPoint, 9, 2)")
    expect(page.locator("#lines .active")).to_have_text(text.splitlines()[-1])

    page.fill("#source", "GAME ctf\nMove ")  # without USE, the library's queries are not offered
    page.keyboard.type("Overw")
    expect(page.locator("#completions")).to_be_hidden()


def test_the_map_editor_draws_see_through_ground_unlike_wall(studio, visit):
    floor = shapely.box(0, 0, 60, 30) - shapely.box(5, 5, 25, 25)
    pond = fc.Level.from_shape(floor, see_through=shapely.box(35, 5, 55, 25))
    save_map(pond, studio.folder / "pond.geojson")
    page = visit()
    switch_tab(page, "map")
    page.select_option("#map", "pond.geojson")
    expect(listed_value(page, "counts", "Floor area")).to_have_text("1,000")
    has_colour = """([share, colours]) => {
        const canvas = document.querySelector("#map-canvas");
        const { data } = canvas.getContext("2d").getImageData(canvas.width * share, canvas.height / 2, 1, 1);
        return colours.includes(data.slice(0, 3).join());
    }"""
    page.wait_for_function(has_colour, arg=[0.72, ["20,52,77", "59,111,150"]])
    assert page.evaluate(has_colour, [0.28, ["57,70,91"]])


def test_neither_an_edit_here_nor_one_on_disk_is_lost(studio, visit):
    path, theirs, yours = studio.write("mine.bot", MINE), MINE.replace("Attack", "Camp"), f"{MINE}# yours\n"
    page, warned = visit(), []
    page.expected_errors.append("409")
    path.write_text(theirs)
    expect(page.locator("#source")).to_have_value(theirs)  # there was no edit here to lose
    expect_match(page, path, "rusher")

    page.click("#source")
    page.fill("#source", yours)
    page.select_option("#editing", "guard")
    page.select_option("#editing", "mine.bot")
    path.write_text(MINE)
    page.on("dialog", lambda dialog: (warned.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.locator("#source")).to_have_value(yours)
    assert warned == ["beforeunload"]

    page.click("#save")
    expect(page.locator("dialog")).to_contain_text("changed on disk")
    save_as(page, "mine.bot")
    expect(page.locator("dialog .error-text")).to_contain_text("changed on disk")
    save_as(page, "copy")
    expect(page.locator("#editing")).to_have_value("copy.bot")
    assert (path.read_text(), (studio.folder / "copy.bot").read_text()) == (MINE, yours)


def test_a_map_is_probed_drawn_on_erased_rearranged_and_saved(studio, visit):
    studio.write("hall.txt", HALL)
    page = visit()
    page.expected_errors.append("400")
    switch_tab(page, "map")
    page.select_option("#map", "hall.txt")
    area, loops = listed_value(page, "counts", "Floor area"), listed_value(page, "counts", "Loops")
    expect(area).to_have_text("1,800")
    box = page.locator("#map-canvas").bounding_box()
    scale = (box["width"] - 2 * 36) / 62

    def move(x, y):
        page.mouse.move(
            box["x"] + box["width"] / 2 + (x - 31) * scale, box["y"] + box["height"] / 2 + (y - 16) * scale
        )

    def drag(start, end):
        expect(page.locator("#map-view")).to_have_attribute("aria-busy", "false")
        move(*start)
        page.mouse.down()
        move(*end)
        page.mouse.up()

    expect(page.locator("#map-view")).to_have_attribute("aria-busy", "false")
    move(20, 5)
    _, clearance, sensed = page.locator("#probe tr", has_text="clearance").inner_text().split()
    assert (float(clearance), float(sensed)) == pytest.approx((4, 4 / 0.8), abs=0.1)

    page.click("text=Draw wall")
    page.select_option("[name=shape]", "box")
    drag((20.5, 5.5), (24.5, 14.5))
    expect(area).to_have_text("1,750")
    expect(loops).to_have_text("1")
    page.click("text=Erase wall")
    drag((19.5, 9.5), (25.5, 10.5))
    expect(loops).to_have_text("2")
    page.keyboard.press("Control+z")
    expect(loops).to_have_text("1")

    wall = {"kind": "wall", "points": [[20.5, 5.5], [24.5, 14.5]]}
    *_, flag = studio.ask("map/markers", game="ctf", map={"name": "hall.txt", "edits": [wall]})["markers"]
    drag((flag["x"], flag["y"]), (22, 8))
    expect(page.locator("#map-error")).to_have_text("A flag must stand on the floor.")
    drag((flag["x"], flag["y"]), (35, 25))
    page.keyboard.press("Control+s")
    save_as(page, "pillar")
    expect(page.locator("#map")).to_have_value("pillar.geojson")
    saved = fc.load_map(studio.folder / "pillar.geojson")
    assert saved.floor.equals(shapely.box(1, 1, 61, 31) - shapely.box(20, 5, 25, 15))
    assert [marker.name for marker in saved.markers] == ["base", "base", "flag"]
    assert saved.markers[2].geometry.distance(shapely.Point(35, 25)) < 0.1
    switch_tab(page, "watch")
    expect_match(page, "tactician", "rusher", map=saved)


def test_names_with_markup_stay_text(studio, visit):
    studio.write(f"{MARKUP}.bot", f"{MINE}# {MARKUP}")
    studio.write(f"{MARKUP}.txt", "\n".join(["." * 60] * 30))
    page = visit()
    expect(page.locator("#outcome")).to_be_visible()
    page.select_option("#team-1", f"{MARKUP}.bot")
    expect(page.locator("#outcome")).to_contain_text(MARKUP)
    page.fill("#source", f'USE "{MARKUP}x.bot"\n{MINE}')
    expect(page.locator("#problems")).to_contain_text(MARKUP)
    page.click("#revert")
    expect(page.locator("dialog h1")).to_contain_text(MARKUP)
    page.click("dialog .primary")
    switch_tab(page, "map")
    page.select_option("#map", f"{MARKUP}.txt")
    expect(page.locator("#map-error")).to_contain_text(MARKUP)
    switch_tab(page, "play")
    expect(page.locator("#card-title")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 1  # the logo


def test_a_custom_game_is_edited_watched_and_compared(hill, studio_for, visit):
    page = visit(studio_for(hill, hill.parent))
    expect_match(page, "shover", "climber", game=hill)
    expect(page.locator("#game option")).to_have_text(["hill"])
    expect(page.locator("#lines .entity-name")).to_have_text(["Shove", "Move"])
    for tab, reason in (("map", "no map"), ("play", "cannot play")):
        expect(page.locator(f"#views [data-view={tab}]")).to_be_disabled()
        assert reason in page.get_attribute(f"#views [data-view={tab}]", "title")
    page.click("#words summary")
    assert {"onHill", "rival", "Shove"} <= {*page.locator("#word-list dt").all_inner_texts()}

    page.fill("#source", "")
    page.keyboard.type("Move riv")
    expect(page.locator("#problems")).to_contain_text("There is no target 'riv'")
    page.keyboard.press("Tab")
    expect(page.locator("#problems")).to_have_text("No problems")
    page.click("#settings")
    page.fill("dialog [name=radius]", "5")
    page.keyboard.press("Enter")
    chaser, options = fc.compile_bot("Move rival", name="New shover", game=hill), {"settings": {"radius": 5}}
    expect_match(page, chaser, "climber", game=hill, **options)
    for key in ("l", "n"):  # skip ahead, and choose the first bot
        page.locator(".replay").press(key)
    expect(page.locator("#lines .active")).to_have_text("Move rival")

    switch_tab(page, "compare")
    page.fill("#pairs", "3")
    page.keyboard.press("Enter")
    expected = fc.compare(chaser, "Old shover=shover", game=hill, pairs=3, seed=1, **options)
    expect(page.locator("#verdict")).to_have_text(str(expected))
    page.click("#save")
    expect(page.locator("#revert")).to_be_disabled()
    assert (hill.parent / "bots" / "shover.bot").read_text() == "Move rival"


def test_the_map_zooms_about_the_pointer_and_pans_with_it(studio, visit):
    studio.write("hall.txt", HALL)
    page = visit()
    switch_tab(page, "map")
    page.select_option("#map", "hall.txt")
    expect(listed_value(page, "counts", "Floor area")).to_have_text("1,800")
    box, heading = page.locator("#map-canvas").bounding_box(), page.locator("#probe td").first

    def point_at(x, y):
        """The map's point under a pixel, as the probe gives it."""
        page.mouse.move(0, 0)
        expect(heading).to_be_hidden()
        page.mouse.move(x, y)
        expect(heading).to_be_visible()
        return [float(number) for number in heading.inner_text().removeprefix("At ").split(",")]

    x, y = round(box["x"] + 200), round(box["y"] + box["height"] / 2 - 50)
    beside, anchor = point_at(x + 100, y), point_at(x, y)
    page.mouse.wheel(0, -400)
    assert point_at(x, y) == pytest.approx(anchor, abs=0.02)
    assert 0 < point_at(x + 100, y)[0] - anchor[0] < 0.7 * (beside[0] - anchor[0])
    page.mouse.move(x, y)
    page.mouse.down(button="right")
    page.mouse.move(x + 80, y + 60)
    page.mouse.up(button="right")
    assert point_at(x + 80, y + 60) == pytest.approx(anchor, abs=0.02)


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
    expect(listed_value(page, "facts", "Standing")).to_have_text("2 against 1")
    page.mouse.up()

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
    page.keyboard.press("e")
    expect(page.locator("#target")).to_be_visible()
    page.mouse.down()
    expect(listed_value(page, "facts", "Kills")).to_have_text("1 to 0")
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
