"""What an external game is sent, and each command with one."""

import csv
import json
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.brains.bot import exported
from fieldcraft.games.registry import as_game, env_of
from fieldcraft.lab.tuning.evaluation import kills_and_deaths

from support import SAMPLES

PAIR = "strong.json", "weak.json"


def compare(game, **options):
    return fc.compare(*PAIR, game=game, **{"pairs": 3, "workers": 1} | options)


def test_the_request_is_as_specified_and_the_highest_score_wins(duel):
    result = fc.play(*PAIR, game=duel.declare("plain"), seed=123)
    teams = [{"file": str(Path(name).absolute())} for name in PAIR]
    assert duel.requests == [
        {"format": 1, "match": 0, "seed": 123, "map": None, "settings": {}, "teams": teams}
    ]
    dice = random.Random(123)
    assert result.teams == ({"score": round(0.4 + dice.random(), 3)}, {"score": round(dice.random(), 3)})
    assert (result.winner, result.ticks, result.ending) == (0, 4, "score")


def test_a_shared_lead_is_a_draw_and_the_digest_covers_what_happened(duel):
    def play(**answer):
        return fc.play(
            *PAIR, "twin.json", game=duel.file, settings={"answer": {"scores": [2, 2, 1]} | answer}
        )

    with as_game(duel.file).running():
        usual = play()
        assert (usual.winner, play(scores=[-3, -2, -1]).winner) == (None, 2)
        assert play(scores=[2.0, 2, 1], ticks=4.0, digest=None, unknown=1).digest == usual.digest
        changes = {"scores": [2, 2, 0], "ticks": 5, "seconds": 1, "ending": "time", "digest": "ab"}
        assert usual.digest not in {play(**{key: value}).digest for key, value in changes.items()}


def test_each_worker_keeps_one_process_and_workers_change_no_result(duel):
    alone = compare(duel.file, pairs=60)
    assert (len(duel.pids), alone.verdict) == (1, "a")
    assert compare(duel.file, pairs=60, workers=3).digest == alone.digest
    assert 2 <= len(duel.pids) <= 4


def test_fail_if_worse(duel, run):
    flags = "--game", duel.file, "--fail-if-worse", "--stop-early", "--workers", 1
    assert (run("compare", *PAIR, *flags).status, run("compare", *PAIR[::-1], *flags).status) == (0, 1)


def test_a_tournament_passes_any_file_and_runs_none(duel):
    for name in ("script.py", "old.brain", "no suffix é"):
        Path(name).write_text("raise SystemExit")
    names = "script.py", "old.brain", "no suffix é", "best=strong.json", "gone.json"
    findings = fc.tournament(*names, game=duel.file, pairs=20, teams=3, forfeit=True, groups={"new": "best"})
    assert (findings.ranking[0].name, list(findings.forfeits)) == ("best", ["gone"])
    assert findings.cases[0].groups.measure == "score"
    sent = {team["file"] for request in duel.requests for team in request["teams"]}
    assert sent == {str(Path(name).absolute()) for name in (*names[:3], "strong.json")}


def test_a_bot_file_is_exported_with_its_params_and_the_copy_is_removed(duel):
    bot = fc.load_bot("aimer.bot", game=duel.declare("plain", words=True)).with_parameters({"aim": 0.5})
    with as_game(duel.file).running():
        fc.play(bot, pickle.loads(pickle.dumps(fc.load_bot("weak.json", game=duel.file))), game=duel.file)
        file = Path(duel.requests[0]["teams"][0]["file"])
        assert (file.suffix, file.read_bytes()) == (".brain", exported(bot))
    assert not file.exists()


def test_the_same_file_is_a_vocabulary(duel, run):
    assert fc.Vocabulary.load(duel.file).actions == ()
    for flag in ("--vocabulary", "--game"):
        assert run("check", "aimer.bot", flag, duel.declare(words=True)).status == 0
    assert duel.pids == []


def test_an_entrant_that_changes_during_a_run_is_refused(duel):
    with pytest.raises(fc.InputError, match=r"weak\.json: This file has changed"):
        compare(duel.file, pairs=200, progress=lambda *_: Path("weak.json").write_text("{}"))


def test_settings_are_passed_through_or_checked_against_their_defaults(duel, run):
    run("match", *PAIR, "--game", duel.file, "--set", "fog=true", "--set", "at=[1, 2]", "--duration", 3)
    game = duel.declare(run='settings = { duration = 60, pace = 1.0, mode = "day" }')
    run("match", *PAIR, "--game", game, "--set", "pace=2", "--duration", 3)
    assert [json.dumps(request["settings"]) for request in duel.requests] == [
        '{"fog": true, "at": [1, 2], "duration": 3.0}',
        '{"duration": 3, "pace": 2.0, "mode": "day"}',
    ]
    for wrong, message in {"pase=2": "Did you mean 'pace'", "mode=1": "a text", "pace=nan": "JSON"}.items():
        assert message in run("match", *PAIR, "--game", game, "--set", wrong).err
    assert "pace" in run("list", "settings", "--game", game).out


def test_a_map_is_passed_by_its_own_path_whether_or_not_fieldcraft_reads_it(duel, run):
    shutil.copy(SAMPLES / "maps" / "hall.tmx", duel.folder)
    Path("cave.unity").write_text("?")
    game = duel.declare(run='map = "hall.tmx"')
    assert run("match", *PAIR, "--game", game, "--replay", "hall.html").status == 0
    assert run("match", *PAIR, "--game", game, "--map", "cave.unity", "--replay", "cave.html").status == 0
    assert [each["map"] for each in duel.requests] == [
        str(duel.folder / "hall.tmx"),
        str(Path("cave.unity").absolute()),
    ]
    facts = [fc.Replay.load(page)._reader.about["facts"] for page in ("hall.html", "cave.html")]
    assert ["level" in each for each in facts] == [True, False]
    assert run("match", *PAIR, "--game", game, "--map", "cav.unity").status == 2


def test_a_map_without_a_file_is_written_as_geojson(duel):
    with as_game(duel.file).running():
        result = compare(duel.file, generate=2, pairs=1)
        written = fc.load_map(duel.requests[0]["map"])
    assert written.floor.equals(fc.load_map(result.maps[0].name).floor)


def test_a_stored_run_has_columns_lines_and_replays_but_never_starts_the_game(duel, run, readable_brains):
    shutil.copy("weak.json", duel.folder)
    (duel.folder / "cave.unity").write_text("?")
    game = duel.declare(words=True, run='map = "cave.unity"')
    outcome = run(
        "compare", "aimer.bot", "game/weak.json", "--game", game, "--pairs", 3, "--out", "run", "--lines"
    )
    assert outcome.out.split("fired  line")[1].split()[:2] == ["6", "2"]
    rows = list(csv.DictReader(Path("run/results.csv").read_text().splitlines()))
    assert {int(row["seed"]) for row in rows} == {request["seed"] for request in duel.requests}
    assert {"score_0", "luck_1"} <= rows[0].keys()
    page = Path("run/report.html").read_text()
    assert all(text in page for text in ("Which lines fired", "Luck", 'href="replays/typical-loss.html"'))
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        assert "duel.py" not in database.execute("SELECT plan FROM run").fetchone()[0]

    started = duel.pids
    shutil.rmtree("run/replays")
    assert run("report", "run").status == run("report", "run/results.csv").status == 0
    assert "Name it again if you trust it: --game game/duel.toml" in run("replay", "run", 1).err.replace(
        "\\", "/"
    )
    assert duel.pids == started

    shutil.copytree("game", "moved")
    assert (
        json.loads(run("replay", "run", 1, "--game", "moved/duel.toml", "--json").out)["digest"]
        == rows[1]["digest"]
    )
    Path("moved/cave.unity").write_text("!")
    assert "has changed since the run" in run("replay", "run", 1, "--game", "moved/duel.toml").err


def test_a_replay_needs_an_entrant_named_again_unless_it_is_in_the_games_folder(duel, no_reports):
    (duel.folder / "run").mkdir()
    smuggled = shutil.copy("weak.json", duel.folder / "run")
    fc.compare("strong.json", smuggled, game=duel.file, pairs=1, out="game/run")
    for named in (["strong.json"], ["weak.json"]):
        with pytest.raises(fc.InputError, match="if you trust it: --bot"):
            fc.record_stored("game/run", 0, game=duel.file, python_bots=named)
    assert fc.record_stored("game/run", 0, game=duel.file, python_bots=PAIR).bots == ("strong", "weak")


def test_a_game_without_the_optional_keys_claims_nothing_about_them(duel, run):
    game = duel.declare("plain", words=True)
    outcome = run("match", "aimer.bot", "weak.json", "--game", game, "--out", "run", "--lines")
    assert all(text in outcome.out for text in ("after 4 ticks", 'does not send "fired"'))
    assert "Which lines fired" not in Path("run/report.html").read_text()
    assert "sends no frames" in run("match", *PAIR, "--game", game, "--replay", "match.html").err
    assert 'Add "fired"' in run("tune", "aimer.bot", "--game", game, "--league").err


def test_resuming_refuses_what_has_changed(duel, no_reports):
    def resume(**options):
        return compare(duel.file, out="run", resume=True, **{"maps": "cave.unity"} | options)

    def refusal(file, text, **options):
        before = Path(file).read_text()
        Path(file).write_text(text(before))
        with pytest.raises(fc.InputError) as error:
            resume(**options)
        Path(file).write_text(before)
        return str(error.value)

    Path("cave.unity").write_text("?")
    digest = resume().digest
    assert "the bot weak has changed" in refusal("weak.json", lambda _: "{}")
    assert "the map cave has changed" in refusal("cave.unity", lambda _: "!")
    assert "the setting fog was left out" in refusal("cave.unity", str, settings={"fog": 1})
    assert "duel.toml has changed" in refusal(duel.file, lambda text: text.replace("-S", "-B"))
    assert "no longer come out" in refusal(
        "game/duel.py", lambda text: text.replace('"ticks": 4', '"ticks": 5')
    )

    duel.declare(run="timeout = 99  # it was too short")
    with Path("game/duel.py").open("a") as stream:
        stream.write("# mended\n")
    assert resume().digest == digest


@pytest.mark.filterwarnings("ignore:.*The game is not deterministic. ")
def test_resuming_warns_if_stored_matches_come_out_differently(duel, no_reports, readable_brains):
    game = duel.declare("random", words=True)
    for job in (
        lambda: compare(game, out="run", resume=True),
        lambda: fc.tune("aimer.bot", game=game, budget=200, pairs=2, out="new.bot", resume=True, workers=1),
    ):
        job()
        with pytest.warns(fc.InputWarning, match="Stored matches come out differently"):
            job()


def test_a_study_needs_permission_and_sweeps_settings_and_params(duel, run, readable_brains):
    duel.declare(words=True)
    for name in ("cave.unity", "pit.unity"):
        Path(name).write_text(name)
    Path("study.toml").write_text(
        'game = "game/duel.toml"\nbots = ["aimer.bot", "weak.json"]\nmaps = ["cave.unity"]\npairs = 30\n'
        "[sweep]\naimer.aim = [0.0, 0.7]\nfog = [1, true]\n"
    )
    outcome = run("run", "study.toml")
    assert (outcome.status, duel.pids) == (2, [])
    assert "study.toml:1: The game game/duel.toml starts a command" in outcome.err

    findings = fc.run_study("study.toml", allow_python=True, workers=1)
    assert [case.best for case in findings.cases] == ["weak", "weak", None, None]
    assert {repr(request["settings"]) for request in duel.requests} == {"{'fog': 1}", "{'fog': True}"}
    assert len(duel.pids) == 1
    assert run("run", "study.toml", "--allow-python", "--map", "pit.unity", "--pairs", 1).status == 0
    assert Path(duel.requests[-1]["map"]).name == "pit.unity"


def test_tuning_finds_the_best_param_exports_each_candidate_once_and_resumes(duel, readable_brains):
    for name in ("cave.unity", "pit.unity"):
        Path(name).write_text(name)
    options = {"against": "strong.json", "maps": "cave.unity", "test_maps": "pit.unity", "workers": 1}
    options |= {
        "game": duel.declare(words=True),
        "budget": 1000,
        "pairs": 40,
        "out": "new.bot",
        "resume": True,
    }
    result = fc.tune("aimer.bot", **options)
    assert (result.verdict, result.changes["aim"][1]) == ("better", pytest.approx(0.7, abs=0.05))
    assert len(duel.pids) == 1
    assert len(readable_brains) == len(set(map(id, readable_brains))) > 20

    played = len(duel.requests)
    assert fc.tune("aimer.bot", **options).bot.source == result.bot.source
    assert len(duel.requests) - played < 20
    duel.declare("plain", words=True)
    with pytest.raises(fc.InputError, match="the game has changed"):
        fc.tune("aimer.bot", **options)


def test_tune_suggests_a_comparison_on_the_games_own_map(duel, run, readable_brains):
    (duel.folder / "cave.unity").write_text("?")
    game = duel.declare(words=True, run='map = "cave.unity"')
    outcome = run("tune", "aimer.bot", "--game", game, "--budget", 200, "--pairs", 20, "--workers", 1)
    assert outcome.out.endswith(f"Try: fieldcraft compare aimer-tuned.bot aimer.bot --game {game}\n")


def test_scores_give_a_search_its_margin_unless_there_are_kills_and_deaths():
    def terms(*teams):
        return kills_and_deaths(fc.MatchResult(0, "score", 0, 0.0, teams, ((), ()), 0, 0.0, ""), 0)

    assert terms({"score": 5, "kills": 1, "deaths": 2}, {"score": 3}) == (1, 2)
    assert terms({"score": 5, "kills": 1}, {"score": 3}) == (5, 3)
    assert terms({"score": -5}, {"score": -3}) == (3, 5)


@pytest.mark.parametrize("search", [{"rules": 2}, {"league": True}], ids=str)
def test_a_search_of_rules_finds_the_winning_action(duel, readable_brains, search):
    Path("idle.bot").write_text("Rest\n")
    result = fc.tune("idle.bot", game=duel.declare(words=True), budget=600, pairs=10, workers=1, **search)
    assert (result.verdict, "Strike" in result.bot.source) == ("better", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[actions.Rest]", "needs a table [run]"),
        ("run = 3", "needs a table [run]"),
        ("[run]", "run.command: list the program"),
        ('[run]\ncommand = "node game.js"', "run.command: list the program"),
        ("[run]\ncommand = []", "run.command: list the program"),
        ('[run]\ncommand = ["node game.js"]', "Give each argument as a text of its own"),
        ('[run]\ncommand = ["./nothing"]', "no program './nothing' in this file's folder"),
        ('[run]\ncommand = ["duel.py"]', 'Write "./duel.py"'),
        ('[run]\ncommand = ["x"]\ntimeout = 0', "run.timeout"),
        ('[run]\ncommand = ["x"]\ntimeout = nan', "run.timeout"),
        ('[run]\ncommand = ["x"]\ntimout = 1', "Did you mean 'timeout'"),
        ('[run]\ncommand = ["x"]\nmap = "gone.tmx"', "run.map: there is no file"),
        ('[run]\ncommand = ["x"]\nsettings = 1', "run.settings"),
        ('game = "ctf"\n[run]\ncommand = ["x"]', "is a bundled game"),
        ("[run", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_games_file_is_named(duel, run, text, message):
    Path(duel.file).write_text(text)
    outcome = run("match", *PAIR, "--game", duel.file)
    assert (outcome.status, message in outcome.err, "duel.toml: " in outcome.err) == (2, True, True)


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_a_program_is_found_from_the_games_folder_and_no_shell_reads_its_arguments(duel):
    script = duel.folder / "start"
    script.write_text(f'#!/bin/sh\necho "$1" > argument\n"{sys.executable}" -S duel.py\n')
    script.chmod(0o755)
    Path(duel.file).write_text('[run]\ncommand = ["./start", "$HOME; *"]')
    assert fc.play(*PAIR, game=duel.file).ticks == 4
    assert (duel.folder / "argument").read_text() == "$HOME; *\n"
    script.write_bytes(b"\0\0")
    with pytest.raises(fc.InputError, match=r"Cannot start .*start: Exec format error"):
        fc.play(*PAIR, game=duel.file)


def test_what_an_external_game_cannot_do_is_refused(duel, run):
    class Idle:
        def decide(self, senses):
            return "Rest"

    for words, message in {
        ("match", "aimer.bot", "weak.json"): "declares none",
        ("match", "game", "weak.json"): "must be a file",
        ("match", "strong.jsn", "weak.json"): "Did you mean 'strong.json'",
        ("tune", "weak.json"): "Only a .bot file can be tuned",
        ("compare", *PAIR, "--cluster", "tcp://127.0.0.1:1"): "no command is sent to a cluster",
        ("studio", "--no-browser"): "The studio cannot play",
        ("new", "mine.bot"): "no bot to start from",
    }.items():
        assert message in run(*words, "--game", duel.file).err
    with pytest.raises(fc.InputError, match="is a Python class"):
        fc.play(Idle, Idle, game=duel.file)
    with pytest.raises(fc.InputError, match="only its game can run it"):
        fc.load_bot("weak.json", game=duel.file).spawn()
    with pytest.raises(fc.InputError, match="learning environment"):
        env_of(as_game(duel.file))
    assert duel.pids == []


def test_other_games_import_none_of_it():
    modules = (
        "fieldcraft.cli.compare, fieldcraft.lab.study, fieldcraft.lab.replays, fieldcraft.lab.tuning.tuner"
    )
    script = f"import sys, {modules}; sys.exit('fieldcraft.games.external' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
