import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.lab.tuning import tuner
from fieldcraft.lab.tuning.store import StoredTuning

from support import SAMPLES

DATABASE = Path("new.bot.progress/tuning.sqlite")
STORED = {"out": "new.bot", "resume": True}
QUICK = {"budget": 400, "pairs": 10, "workers": 1}


@pytest.fixture
def mine(fishing):
    """The file of a badly tuned bot."""
    (file := Path("mine.bot")).write_text(fc.load_bot("angler").source.replace("360", "950"))
    return file


def comparable(result):
    return replace(result, bot=result.bot.source, original=result.original.source)


def count_stored():
    with suppress(fc.InputError), StoredTuning(DATABASE) as stored:
        return stored.count()
    return 0


def change_database(script):
    with closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    "options", [{}, {"rules": 3}, {"budget": None}], ids=["params", "rules", "default budget"]
)
def test_an_interrupted_tuning_resumes_to_the_same_result_and_plays_only_the_rest(
    fishing, mine, interrupt_at, monkeypatch, options
):
    monkeypatch.setattr(tuner, "BUDGET_FOR_PARAMETERS", 400)
    options = QUICK | options
    undisturbed, seeds = fc.tune(mine, **options), fishing.seeds.copy()
    assert undisturbed.test_matches > 0
    for done in (1, 137, 433):  # the last is in the test
        with pytest.raises(KeyboardInterrupt):
            fc.tune(mine, **options, **STORED, progress=interrupt_at(done))
    assert not Path("new.bot").exists()
    stored = count_stored()
    assert stored == len(seeds) - undisturbed.test_matches + 33

    for expected in (seeds[stored:], []):  # the second time it is finished
        fishing.seeds.clear()
        assert comparable(fc.tune(mine, **options, **STORED)) == comparable(undisturbed)
        assert fishing.seeds == expected
        assert Path("new.bot").read_text() == undisturbed.bot.source


def test_a_killed_tuning_resumes_to_the_result_of_an_undisturbed_one(here, run):
    words = ["tune", "guard", "--map=lanes", "--team-size=2", "--budget=2000", "--pairs=10", "--json"]
    stored = [*words, "--out=new.bot", "--resume"]
    with subprocess.Popen([sys.executable, "-m", "fieldcraft", *stored, "--workers=1"]) as process:
        deadline = time.monotonic() + 600
        while not count_stored() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        process.kill()
    assert 0 < count_stored() < 1900
    resumed, undisturbed = json.loads(run(*stored).out), json.loads(run(*words).out)
    assert resumed | {"file": None} == undisturbed | {"file": None}


def test_only_the_same_tuning_resumes_and_a_refusal_loses_nothing(bot_with_library, here, interrupt_at):
    with bot_with_library.open("a") as file:
        file.write("PARAM own = 1 IN 0..2\n")

    def tune(**changes):
        usual = {"against": "guard", "maps": "lanes", "budget": 200, "settings": {"duration": 1}}
        return fc.tune(bot_with_library, **usual | STORED | {"progress": interrupt_at(5)} | changes)

    with pytest.raises(KeyboardInterrupt):
        tune()
    before = DATABASE.read_bytes()
    for changes, cause in [
        ({"seed": 1}, "--seed was 0, not 1"),
        ({"budget": None}, "--budget was 200, not left out"),
        ({"pairs": 3}, "--pairs was 200, not 3"),
        ({"rules": 4, "blind": True}, "--rules was left out, not 4; --blind was False, not True"),
        ({"against": ()}, "it tuned moody against guard"),
        ({"against": fc.load_bot("guard").with_parameters({"post": 3})}, "the bot guard has changed"),
        ({"settings": {"duration": 2}}, "the setting duration was 1.0, not 2.0"),
        ({"test_maps": "keep"}, "it searched on lanes and tested on lanes"),
        ({"maps": fc.load_map("lanes").transformed((2, 2))}, "the map lanes has changed"),
    ]:
        with pytest.raises(fc.InputError, match=cause):
            tune(**changes)
    with (here / "bots/shared/mood.bot").open("a") as library:
        library.write("PARAM more = 1\n")
    with pytest.raises(fc.InputError, match="the bot moody has changed"):
        tune()
    assert DATABASE.read_bytes() == before


def test_after_a_change_of_rules_the_stored_matches_must_come_out_the_same(fishing, mine):
    first = fc.tune(mine, **QUICK, **STORED)
    played = len(fishing.seeds)
    fishing.rules_version = 2
    assert comparable(fc.tune(mine, **QUICK, **STORED)) == comparable(first)
    assert len(fishing.seeds) == 2 * played
    change_database("UPDATE matches SET digest = 'other' WHERE number = 4")
    with pytest.raises(fc.InputError, match="under version 1 of the game's rules, not 2"):
        fc.tune(mine, **QUICK, **STORED)


def test_no_bot_file_is_overwritten(fishing, mine):
    with pytest.raises(fc.InputError, match="That file exists"):
        fc.tune(mine, **QUICK, out=mine, resume=True)
    with pytest.raises(fc.InputError, match="Give that as `out`"):
        fc.tune(mine, **QUICK, resume=True)
    assert fishing.seeds == []
    fc.tune(mine, **QUICK, **STORED)
    Path("new.bot").write_text("edited")
    with pytest.raises(fc.InputError, match="is not the bot that this tuning found"):
        fc.tune(mine, **QUICK, **STORED)
    assert Path("new.bot").read_text() == "edited"


def test_a_second_writer_is_refused(mine):
    refusals = []

    def intrude(done, _):
        if done == 4:
            with pytest.raises(fc.InputError, match="Another process is writing") as refusal:
                fc.tune(mine, **QUICK, **STORED)
            refusals.append(refusal)

    fc.tune(mine, **QUICK, **STORED, progress=intrude)
    assert len(refusals) == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 2", "Upgrade Fieldcraft"),
        ("PRAGMA application_id = 0", "not a Fieldcraft tuning"),
        ("UPDATE run SET plan = '{}'", "Cannot read this as a tuning"),
        ("UPDATE matches SET teams = '[' WHERE number = 3", "Match 3 is damaged"),
        ("UPDATE matches SET teams = replace(teams, '\"fired\":[', '\"fired\":[1,')", "Match 0 is damaged"),
        ("UPDATE matches SET digest = x'00' WHERE number = 4", "Match 4 is damaged"),
        ("DELETE FROM matches WHERE number = 5", "Match 5 is damaged"),
        ("UPDATE matches SET fingerprint = 0 WHERE number = 2", "Match 2 is not the one that the search"),
    ],
)
def test_a_damaged_tuning_is_refused_with_the_cause(mine, interrupt_at, damage, cause):
    with pytest.raises(KeyboardInterrupt):
        fc.tune(mine, **QUICK, **STORED, progress=interrupt_at(9))
    change_database(damage)
    with pytest.raises(fc.InputError, match=cause):
        fc.tune(mine, **QUICK, **STORED)


def test_the_command_stores_matches_only_with_resume_and_then_finds_them_again(fishing, mine, run):
    command = "tune", mine, "--budget", 200, "--pairs", 10
    run(*command)
    first = run(*command, "--resume")
    assert "Wrote mine-tuned-2.bot" in first.out
    fishing.seeds.clear()
    assert (run(*command, "--resume"), fishing.seeds) == (first, [])
    written = sorted(path.name for path in Path().glob("*tuned*"))
    assert written == ["mine-tuned-2.bot", "mine-tuned-2.bot.progress", "mine-tuned.bot"]
    assert "not both" in run(*command, "--workers", 1, "--cluster", "tcp://127.0.0.1:0").err


def test_a_tuning_in_the_first_format_resumes_without_playing_its_matches_again(here):
    """The sample is this tuning, interrupted after 24 matches."""
    bot = fc.compile_bot(
        "PARAM near = 2 IN 0..30\nIF thisBot is carryingFlag THEN Move myBase\n"
        "IF distance(flagPoint) < near THEN Move flagPoint\nELSE Attack flagPoint\n",
        name="mine",
    )
    options = {"against": bot, "maps": fc.Level.from_grid([[1] * 30] * 12), "budget": 200, "pairs": 2}
    options |= {"settings": {"team_size": 2, "duration": 30}}
    DATABASE.parent.mkdir()
    change_database((SAMPLES / "lab" / "tuning-1.sql").read_text(encoding="utf-8"))
    assert count_stored() == 24
    change_database("UPDATE matches SET bot_ticks = -1")  # a mark, which would not survive playing them again
    assert comparable(fc.tune(bot, **options, **STORED)) == comparable(fc.tune(bot, **options))
    with StoredTuning(DATABASE) as stored:
        assert [number for number, _, _, bot_ticks, *_ in stored.rows() if bot_ticks < 0] == list(range(24))
