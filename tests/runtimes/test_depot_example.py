"""examples/15_depot: its rules under Node as an external game, and the game itself in Chromium."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import fieldcraft as fc
from fieldcraft.brains.host.playback import Playback

from support import ROOT

EXAMPLE = ROOT / "examples" / "15_depot"


@pytest.fixture(scope="module")
def depot(node, tmp_path_factory):
    """A copy of the example with its tactical map, and with the runtime where `npm install` links it."""
    folder = tmp_path_factory.mktemp("depot")
    ignored = shutil.ignore_patterns("node_modules", "*.brain", "*.tactics")
    shutil.copytree(EXAMPLE, folder, ignore=ignored, dirs_exist_ok=True)
    shutil.copytree(ROOT / "runtimes" / "js", folder / "node_modules" / "fieldcraft")
    fc.analyze(fc.load_map(folder / "depot.tmj"), radius=10).tactical_map().save(folder / "depot.tactics")
    return folder


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def address(depot, node_package):
    (depot / "node_modules" / "phaser" / "dist").mkdir(parents=True, exist_ok=True)
    shutil.copy(node_package("phaser") / "dist" / "phaser.esm.min.js", depot / "node_modules/phaser/dist")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=depot)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_example_asks_for_the_phaser_that_is_tested():
    asked = json.loads((EXAMPLE / "package.json").read_text())["dependencies"]["phaser"]
    assert asked == json.loads((ROOT / "package.json").read_text())["devDependencies"]["phaser"]


@pytest.mark.filterwarnings("error")  # a run warns if a match does not repeat
def test_the_tuned_brain_beats_the_original_on_new_seeds(depot):
    bots = depot / "soldier-tuned.bot", depot / "soldier.bot"
    result = fc.compare(*bots, game=depot / "game.toml", pairs=10, seed=2024, workers=1)
    assert result.verdict == "a"


def test_a_match_has_a_replay(depot, run):
    bot, game = depot / "soldier.bot", depot / "game.toml"
    assert run("match", bot, bot, "--game", game, "--replay", depot / "match.html").status == 0
    assert (depot / "match.html").exists()


def differing_steps(bot, depot, entries):
    """How many of a recording's steps a bot in Python decides otherwise than the game's did."""
    tactical_map = fc.load_tactical_map(depot / "depot.tactics")
    playback, count = Playback(partial(bot.spawn, tactical_map=tactical_map), None), 0
    for entry in entries:
        playback.apply(entry)
        if (number := entry.get("step")) is not None:
            count += [order.line for order in playback.orders[number]] != playback.recorded_lines[number]
    return count


def test_a_person_plays_against_the_tuned_brain_and_downloads_a_recording(depot, address, page, run):
    tuned, game = depot / "soldier-tuned.bot", depot / "game.toml"
    assert run("export", tuned, "--vocabulary", game, "--out", depot / "soldier.brain").status == 0
    page.clock.install()
    page.goto(address)
    page.get_by_text("6 rounds").wait_for()
    page.keyboard.down("d")
    page.locator("canvas").hover(position={"x": 800, "y": 290})
    page.mouse.down()
    page.get_by_text("Reloading").wait_for()
    page.mouse.up()
    for _ in range(100):
        page.clock.fast_forward(250)  # milliseconds; the game skips whatever a frame takes beyond that
    assert page.locator("#score").text_content() != "Blue 0, red 0"
    with page.expect_download() as download:
        page.get_by_role("button").click()
    download.value.save_as(recording := depot / "red.jsonl")

    _, *entries = map(json.loads, recording.read_text().splitlines())
    assert any(entry.get("senses", {}).get("foe") for entry in entries)
    vocabulary = fc.Vocabulary.load(game)
    assert differing_steps(fc.load_bot(tuned, vocabulary=vocabulary), depot, entries) == 0
    assert differing_steps(fc.load_bot(depot / "soldier.bot", vocabulary=vocabulary), depot, entries) > 0
