"""A studio that was started for one game, as by `fieldcraft studio --game hill.py`."""

import json
import shutil

import pytest

import fieldcraft as fc


def game_on_offer(studio):
    (game,) = studio.ask("catalogue")["games"]
    return game


def test_it_offers_that_games_bots_words_and_settings(hill, studio_for, tmp_path):
    game = game_on_offer(studio_for(hill, tmp_path / "work"))
    assert (game["name"], game["bots"]) == ("hill", ["climber", "shover", "idle"])
    assert (game["example"], game["baseline"]) == ("shover", "climber")
    assert [setting["name"] for setting in game["settings"]] == ["team_size", "duration", "radius"]
    words = {word["word"]: word["kind"] for word in game["words"]}
    assert (words["onHill"], words["rival"], words["Shove"]) == ("sense", "target", "action")
    assert "flagPoint" not in words
    assert game["unavailableTabs"].keys() == {"map", "play"}


def test_its_bots_are_ordinary_files_if_they_are_in_the_folder(hill, studio_for):
    studio = studio_for(hill, hill.parent)
    game = game_on_offer(studio)
    assert (game["baseline"], game["bots"]) == ("bots/climber.bot", ["idle"])
    studio.write("rush.bot", "GAME ctf\nAttack flagPoint")
    assert [bot["game"] for bot in studio.ask("files")["bots"]] == ["ctf", "hill", "hill"]


def test_a_match_and_a_comparison_are_those_of_the_library(hill, studio_for, tmp_path):
    studio = studio_for(hill, tmp_path / "work")
    setup = {"game": "hill", "bots": ["shover", "climber"], "seed": 3, "settings": {"radius": "5"}}
    options = {"game": hill, "seed": 3, "settings": {"radius": 5}}
    assert studio.ask("match", **setup)["digest"] == fc.play("shover", "climber", **options).digest

    request = {"setup": setup, "name": "shover", "before": "WAIT", "opponent": "climber", "pairs": 3}
    with studio.connect("compare") as socket:
        socket.send(json.dumps(request))
        first, *_ = json.loads([*socket][-1])["comparisons"]
    old = fc.compile_bot("WAIT", name="Old shover", game=hill)
    assert first["summary"] == str(fc.compare("New shover=shover", old, pairs=3, **options))


def test_a_game_with_no_bots_gets_an_idle_one(hill, studio_for):
    shutil.rmtree(hill.parent / "bots")
    studio = studio_for(hill, hill.parent)
    game = game_on_offer(studio)
    assert (game["bots"], game["baseline"], game["example"]) == (["idle"], "idle", "idle")
    assert studio.ask("bot/check", game="hill", name="idle") == []
    assert studio.ask("match", game="hill", bots=["idle", "idle"])["summary"]


def test_its_bots_may_have_errors_and_may_use_one_another(hill, studio_for, tmp_path):
    (hill.parent / "bots" / "broken.bot").write_text("Move nowhere")
    (hill.parent / "bots" / "parts.bot").write_text("TREE Climb\n  Move hill\n")
    (hill.parent / "bots" / "user.bot").write_text('USE "parts.bot"\nELSE DO Climb\n')
    studio = studio_for(hill, tmp_path / "work")
    assert "broken" in game_on_offer(studio)["bots"]
    assert "nowhere" in studio.ask("bot/check", game="hill", name="broken")[0]["message"]
    digest = studio.ask("match", game="hill", bots=["user", "shover"])["digest"]
    assert digest == fc.play("user", "shover", game=hill).digest


@pytest.mark.parametrize(("folder", "name"), [("game", "field.txt"), ("work", "hill:map")])
def test_its_default_map_is_found_inside_or_outside_the_folder(folder, name, hill, studio_for, tmp_path):
    (hill.parent / "field.txt").write_text("\n".join(["#" * 12, *["#" + "." * 10 + "#"] * 8, "#" * 12]))
    hill.write_text(hill.read_text().replace("    def play", '    default_map = "field.txt"\n\n    def play'))
    studio = studio_for(hill, tmp_path / folder)
    game = game_on_offer(studio)
    assert (game["defaultMap"], [*game["unavailableTabs"]]) == (name, ["play"])
    assert studio.ask("map/analysis", name=name)["counts"]["Floor area"] == 80
    assert studio.ask("map/markers", game="hill", map={"name": name})["markers"] == []
    assert studio.ask("match", game="hill", bots=["idle", "idle"])["summary"]


def test_an_exception_in_the_game_and_an_attempt_to_play_are_explained(hill, studio_for):
    hill.write_text(hill.read_text().replace("scores = np.zeros(2)", "scores = 1 / 0"))
    studio = studio_for(hill, hill.parent)
    setup = {"game": "hill", "bots": ["idle", "idle"]}
    error = studio.error_of("match", **setup)
    assert (error.startswith("hill.py:"), "ZeroDivisionError" in error) == (True, True)
    with studio.connect("play") as socket:
        socket.send(json.dumps(setup))
        assert "no seat" in json.loads([*socket][-1])["error"]


def test_no_request_runs_a_game_file_or_rewrites_it(hill, studio_for):
    mark = hill.with_name("ran")
    hill.write_text(f"{hill.read_text()}\nopen({str(mark)!r}, 'w').close()\n")
    other = shutil.copy(hill, hill.with_name("other.py"))
    studio = studio_for(hill, hill.parent)
    mark.unlink()  # starting the studio ran the file
    for name in (str(hill), str(other), "other.py:Hill", "ctf"):
        assert "'hill' alone" in studio.error_of("match", game=name, bots=["idle", "idle"])
        assert "'hill' alone" in studio.error_of("bot/check", game=name, name="idle")
    studio.error_of("match", game="hill", bots=["other.py", "idle"])
    studio.error_of("bot/save", name="hill.py", text="print()", stamp=None)
    studio.ask("match", game="hill", bots=["idle", "idle"])
    assert not mark.exists()


def test_a_bundled_game_can_be_named_too(studio_for, tmp_path):
    game = game_on_offer(studio_for("space", tmp_path))
    assert (game["name"], [*game["unavailableTabs"]]) == ("space", ["map"])


def test_the_command_loads_the_game_before_it_serves(run, hill):
    hill.write_text("class Hill: pass\n")
    status, out, error = run("studio", hill.parent, "--game", hill, "--port", 0)
    assert (status, out, "play(self, setup)" in error) == (2, "", True)
