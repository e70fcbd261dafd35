import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

import fieldcraft as fc
from fieldcraft.lab.store.rebuild import rebuild_match
from fieldcraft.replay.format import ReplayReader

from support import ROOT

QUICK = ("--game", "hill.py:Hill", "--duration", 0.5)
TELLTALE = "\nopen('ran', 'w').close()\n"
OVERLAY = """
import fieldcraft as fc

class Mute(fc.Peer):
    def on_round(self): pass
    def on_message(self, sender, message): pass
"""


class Race:
    """The first to three metres wins, and whoever rests is out."""

    vocabulary = fc.Vocabulary({"game": "race", "actions": {"Run": {"arguments": {"speed": 1}}, "Rest": {}}})
    settings = {"team_size": 1, "goal": 3}  # noqa: RUF012
    team_counts = range(2, 4)
    ticks_per_second = 2
    default_map = "lanes"

    def play(self, setup):
        agents, places = [crowd[0] for crowd in setup.teams], [0.0] * len(setup.teams)
        while True:
            speeds = [agent.step(setup.dt, {})[0].arguments.get("speed", 0) for agent in agents]
            places = [place + speed * setup.dt for place, speed in zip(places, speeds, strict=True)]
            yield fc.Snapshot(
                {"x": places, "y": range(len(places)), "alive": speeds},
                {"score": places},
                ending="finish" if max(places) >= setup.settings["goal"] else None,
                events=[fc.Event("stride", 0)],
            )


def racers(*plans):
    return [fc.compile_bot(plan, game=Race) for plan in plans]


@pytest.fixture
def hill(tmp_path, monkeypatch):
    """The example as the current folder. Running its file leaves a file called `ran`."""
    shutil.copytree(ROOT / "examples" / "12_hill", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    (file := Path("hill.py")).write_text(file.read_text() + TELLTALE)
    return file


def edit_plan(run, change):
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as database, database:
        plan = json.loads(database.execute("SELECT plan FROM run").fetchone()[0])
        change(plan)
        database.execute("UPDATE run SET plan = ?", [json.dumps(plan)])


def replays_exactly(**named):
    match = rebuild_match("run", 0, **named)
    return match.spec.play().digest == match.result.digest


def test_a_match_is_judged_and_described_from_its_snapshots():
    first, *_, last = fc.simulate(racers("Run", "Run speed=2", "Rest"), settings={"goal": 4})
    assert (first.game_seconds, first.events) == (0.5, (fc.Event("stride", 0),))
    assert {name: last.states[name].tolist() for name in ("team", "vx", "vy", "health")} == {
        "team": [0, 1, 2],
        "vx": [1, 2, 0],
        "vy": [0, 0, 0],
        "health": [1, 1, 0],
    }
    result = last.result
    assert (result.winner, result.ending, result.ticks, result.bot_ticks) == (1, "finish", 4, 9)
    assert result.teams[2] == {"score": 0, "kills": 0, "deaths": 1}
    assert (result.deaths_at, result.fired[0]) == (((2, 0, 2),), (1,))
    assert (result.series_seconds, result.series["score"][1]) == ((1, 2), (2, 4))


def test_equal_scores_at_the_time_limit_are_a_draw():
    result = fc.play(*racers("Run", "Run"), settings={"duration": 1})
    assert (result.winner, result.ending, result.game_seconds) == (None, "score", 1)


def test_a_file_a_class_and_an_instance_play_the_same_matches_on_any_threads(hill):
    make = runpy.run_path(str(hill))["Hill"]
    bots = [fc.load_bot(f"bots/{name}.bot", vocabulary=make.vocabulary) for name in ("shover", "climber")]
    terms = {"pairs": 2, "settings": {"duration": 0.5}}
    games = [(hill, 1), (make, 2), (make(), 1)]
    digests = {fc.compare(*bots, game=game, workers=workers, **terms).digest for game, workers in games}
    assert len(digests) == 1
    assert fc.compare(*bots, game=make, seed=1, **terms).digest not in digests


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("compare shover bots/climber.bot --pairs 1 --lines --set radius=9", "ELSE Move hill"),
        ("tournament shover climber twin=shover --pairs 1", "twin"),
        ("match shover climber --explain 4 --team-size 4", "climber.bot:4: Move hill"),
        ("tune shover --budget 200 --pairs 1 --team-size 1", "shover"),
    ],
)
def test_the_commands_that_play_take_it(hill, run, command, expected):
    outcome = run(*command.split(), "--game", hill, "--duration", 0.1)
    assert (outcome.status, expected in outcome.out) == (0, True), outcome.err


def test_the_commands_for_writing_bots_take_it(hill, run):
    assert "--game hill.py" in run("new", "mine.bot", "--game", hill).out
    assert "a hill bot" in run("check", "mine.bot", "--game", hill).out
    listed = json.loads(run("list", "--json", "--game", hill).out)
    assert [bot["name"] for bot in listed["bots"]] == ["climber", "shover"]
    assert listed["settings"][-1]["name"] == "radius"
    assert "--game file.py" in run("check", "mine.bot").err


def test_a_run_resumes_with_the_same_file_only_and_reports_without_it(hill, run):
    command = ("compare", "shover", "climber", "--pairs", 2, "--json", "--out", "run", "--resume", *QUICK)
    digest = json.loads(run(*command).out)["digest"]
    with closing(sqlite3.connect("run/run.sqlite")) as database, database:
        database.execute("DELETE FROM matches WHERE number > 0")
    assert json.loads(run(*command).out)["digest"] == digest
    assert replays_exactly(game="hill.py")
    assert b"def play" not in Path("run/run.sqlite").read_bytes()

    hill.write_text(hill.read_text() + "# changed")
    Path("ran").unlink()
    assert fc.report("run").digest == digest
    with pytest.raises(fc.InputError, match=r"Name it again if you trust it: --game hill\.py:Hill"):
        rebuild_match("run", 0)
    assert "Name it again" in run("compare", "fsm", "dragon", "--out", "run", "--resume").err
    assert not Path("ran").exists()
    assert "Hill has changed" in run(*command).err


def test_a_replay_has_the_teams_columns_as_they_stood_in_each_tick():
    replay = fc.record(*racers("Run", "Run speed=2", "Rest"))
    teams = ReplayReader(replay.data).sheet("teams").columns
    assert teams["score"].reshape(-1, 3).tolist() == [[0.5, 1, 0], [1, 2, 0], [1.5, 3, 0]]
    assert teams["deaths"][-3:].tolist() == [team["deaths"] for team in replay.result.teams] == [0, 0, 1]
    assert replay.states()["x"][:, 1].tolist() == [1, 2, 3]


def test_a_stored_match_is_replayed_only_with_its_game_named_again_unchanged(hill, run):
    played = run("match", "shover", "climber", "--out", "run", "--replay", "first.html", "--json", *QUICK)
    again = run("replay", "run", 0, "--game", "./hill.py", "--json")
    assert json.loads(again.out)["digest"] == json.loads(played.out)["digest"]
    assert fc.Replay.load("run/match-0.html").states()["x"].tolist() == (
        fc.Replay.load("first.html").states()["x"].tolist()
    )

    hill.write_text(hill.read_text() + "# changed")
    Path("ran").unlink()
    assert run("replay", "first.html", "--out", "copy.html").status == 0
    assert "Name it again" in run("replay", "run", 0).err
    assert not Path("ran").exists()
    assert "has changed" in run("replay", "run", 0, "--game", hill).err


def test_its_page_shows_the_score_and_why_a_bot_acts(hill, page):
    replay = fc.record("shover", "climber", game=hill, settings={"duration": 3})
    replay.save("match.html")
    page.goto(f"{Path('match.html').resolve().as_uri()}#t=3")
    expect(page.locator(".score b")).to_have_text([f"{team['score']:g}" for team in replay.result.teams])
    expect(page.locator(".chart canvas")).to_have_attribute("aria-label", "Score over time")
    page.locator(".roster").get_by_title("climber #3").click()
    expect(page.locator(".line.acts code")).to_have_text("Move hill")


def test_its_default_map_is_found_beside_its_file_from_any_folder(tmp_path):
    (tmp_path / "yard.txt").write_text("#####\n#...#\n#####\n")
    text = (ROOT / "examples" / "12_hill" / "hill.py").read_text()
    (game := tmp_path / "hill.py").write_text(text + "Hill.default_map = 'yard.txt'\n")
    idler = fc.compile_bot("Shove", game=game)
    result = fc.compare(idler, idler, pairs=1, settings={"duration": 0.1})
    assert [row.name for row in result.maps] == ["yard"]


def test_a_file_that_a_run_gives_as_its_game_is_not_run(hill):
    fc.compare("fsm", "dragon", pairs=1, settings={"duration": 1}, out="run")
    edit_plan("run", lambda plan: plan.update(game="hill.py:Hill"))
    fc.report("run")
    with pytest.raises(fc.InputError, match="no game"):
        rebuild_match("run", 0)
    assert not Path("ran").exists()


def test_the_overlay_of_a_run_is_run_only_when_it_is_named_again_unchanged(hill):
    def compare(**overlay):
        return fc.compare(
            "fsm", "dragon", pairs=1, settings={"duration": 1, **overlay}, out="run", resume=True
        )

    (file := Path("mute.py")).write_text(OVERLAY + TELLTALE)
    digest = compare(overlay="mute.py").digest
    assert replays_exactly(overlay=shutil.copy(file, "moved.py"))
    Path("ran").unlink()

    assert fc.report("run").digest == digest
    with pytest.raises(fc.InputError, match=r"overlay was mute\.py"):
        compare()
    file.write_text(OVERLAY + TELLTALE + "# changed")
    with pytest.raises(fc.InputError, match="has changed"):
        compare(overlay="mute.py")
    with pytest.raises(fc.InputError, match="has changed"):
        rebuild_match("run", 0, overlay="mute.py")
    edit_plan("run", lambda plan: plan["cases"][0].update(python_overlay=None))
    with pytest.raises(fc.InputError, match=r"Name it again if you trust it: --overlay mute\.py"):
        rebuild_match("run", 0)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "study",
    [
        'game = "hill.py"\nbots = ["shover", "climber"]\n[settings]',
        'bots = ["fsm", "dragon"]\n[settings]\noverlay = "mute.py"',
    ],
)
def test_python_that_a_study_names_needs_leave(hill, run, study):
    Path("mute.py").write_text(OVERLAY + TELLTALE)
    Path("study.toml").write_text(f"pairs = 1\n{study}\nduration = 0.2")
    assert "--allow-python" in run("run", "study.toml").err
    assert not Path("ran").exists()
    assert run("run", "study.toml", "--allow-python").status == 0


def test_it_takes_no_cluster(hill, run):
    assert (
        "Leave out --cluster" in run("compare", "shover", "climber", *QUICK, "--cluster", "127.0.0.1:1").err
    )


def yielding(*snapshots):
    return {"play": lambda self, setup: (yield from snapshots)}


HERE, TIE = {"x": [0, 0], "y": [0, 0]}, {"score": [0, 0]}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"play": None}, "needs a method play"),
        ({"play": lambda self, setup: None}, "has no yield"),
        ({"vocabulary": {}}, "`vocabulary` to be a fieldcraft.Vocabulary"),
        ({"vocabulary": fc.Vocabulary({"game": "ctf", "actions": {"Run": {}}})}, "'ctf' is a bundled game"),
        ({"settings": {"goal": [3]}}, "default of its setting goal"),
        ({"settings": {"team_size": 0}}, "team_size cannot be 0"),
        ({"settings": {"parse": 1}}, "setting called 'parse'"),
        ({"team_counts": 2}, "`team_counts` to be a range"),
        ({"ticks_per_second": 0}, "ticks_per_second over 0"),
        ({"__init__": lambda self, needed: None}, "Making the game Broken raised TypeError"),
        ({"play": lambda self, setup: (yield 1 / 0)}, r"py:\d+: .* tick 1 with seed 0, raised ZeroDivision"),
        (yielding(HERE), "must yield a fieldcraft.Snapshot, not dict"),
        (yielding(fc.Snapshot(HERE, {"score": [0, 0]})), "at tick 2 .* until the time is up"),
        (yielding(fc.Snapshot(HERE, TIE), fc.Snapshot(HERE | {"z": [0, 0]}, TIE)), "same columns of bots"),
        (yielding(fc.Snapshot(HERE, TIE, events=[fc.Event("hit", 0, 2)])), "numbered from 0 to 1"),
        (yielding(fc.Snapshot(HERE, TIE, events=[fc.Event("hit", -1)])), "numbered from 0 to 1"),
        (yielding(fc.Snapshot(HERE, TIE, events=[fc.Event("hit", 0, detail=3)])), "detail are texts"),
        (yielding(fc.Snapshot(HERE | {"#": [0, 0]}, TIE)), "names start with a letter"),
        (yielding(fc.Snapshot(HERE, {})), "at least 'score'"),
        (yielding(fc.Snapshot(HERE, {"score": [0, float("nan")]})), "'score' as 2 finite numbers"),
        (yielding(fc.Snapshot(HERE | {"x": [0]}, {"score": [0, 0]})), "'x' as 2 finite numbers"),
    ],
)
def test_a_class_that_lacks_a_part_is_told_which(parts, message):
    with pytest.raises(fc.InputError, match=message):
        fc.play(*racers("Run", "Run"), game=type("Broken", (Race,), parts))
