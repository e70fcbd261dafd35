"""Games that crash, hang, chatter, answer wrongly or are not deterministic, and Fieldcraft being killed."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.games.external.answers import WrongAnswerError, read_result
from fieldcraft.games.registry import as_game

PAIR = "strong.json", "weak.json"
posix_only = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


def compare(game, **options):
    return fc.compare(*PAIR, game=game, **{"pairs": 5, "workers": 1} | options)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(("fault", "cause"), [("crash-once", "status 3"), ("hang-once", "no answer in 2 s")])
def test_one_failure_restarts_the_game_and_changes_no_result(duel, fault, cause):
    with pytest.warns(fc.InputWarning, match=f"(?s){cause}.*restarted.*out of cheese"):
        shaken = compare(duel.declare(fault, run="timeout = 2"))
    assert len(duel.pids) == 2
    assert duel.requests[2]["seed"] == duel.requests[3]["seed"]
    assert shaken.digest == compare(duel.declare()).digest


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "exited with status 3"), ("hang", "no answer in 1 s")]
)
def test_a_second_failure_stops_the_run_with_the_seed_and_the_end_of_the_log(duel, run, fault, cause):
    outcome = run("match", *PAIR, "--game", duel.declare(fault, run="timeout = 1"), "--seed", 41)
    assert (outcome.status, outcome.out, len(duel.pids)) == (2, "", 2)
    assert f"{cause} in the match of strong against weak with seed 41" in outcome.err
    assert "  step 99\n" in outcome.err
    assert "  out of cheese\n" in outcome.err
    assert "step 50" not in outcome.err


@posix_only
def test_a_signal_is_named(duel):
    with pytest.raises(fc.InputError, match="ended by SIGKILL"):
        compare(duel.declare("signal"))


@pytest.mark.parametrize("fault", ["endless", "mute", "deaf"])
def test_the_timeout_holds_whatever_a_game_does_with_its_pipes(duel, fault):
    with pytest.raises(fc.InputError, match=r"no answer in 0\.2 s") as error:
        fc.play(*PAIR, game=duel.declare(fault, run="timeout = 0.2"), settings={"long": "x" * 200_000})
    assert len(str(error.value)) < 1000


def test_noise_is_only_the_log(duel):
    assert compare(duel.declare("noise")).digest == compare(duel.declare()).digest


def test_a_flood_is_not_kept(duel):
    quiet = fc.play(*PAIR, game=duel.file)
    tracemalloc.start()
    try:
        flooded = fc.play(*PAIR, game=duel.declare("flood"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert flooded.digest == quiet.digest
    assert peak < 40 * 2**20  # of three floods of 64 MB


def test_a_wrong_answer_stops_the_run_without_a_retry(duel, run):
    outcome = run("match", *PAIR, "--game", duel.file, "--set", "answer={scores=[1]}", "--seed", 5)
    assert (outcome.status, len(duel.requests)) == (2, 1)
    assert (
        'seed 5: "scores" must be a list of 2 finite numbers, one for each team, but it is [1]' in outcome.err
    )


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"match": 99}, '"match" must be 0, as in the request, but it is 99'),
        ({"match": None}, '"match" must be 0, as in the request, but it is missing'),
        ({"match": False}, '"match" must be 0'),
        ({"error": "No such level."}, "could not play strong against weak with seed 0: No such level."),
    ],
)
def test_an_answer_to_another_request_or_an_error_stops_the_run(duel, answer, message):
    with pytest.raises(fc.InputError, match=message):
        fc.play(*PAIR, game=duel.file, settings={"answer": answer})


def test_a_second_answer_is_never_taken_for_the_next_match(duel):
    with pytest.raises(fc.InputError, match='"match" must be 1, as in the request, but it is 0'):
        compare(duel.declare("twice"))


@pytest.mark.parametrize(
    ("fields", "what"),
    [
        *(({"scores": bad}, '"scores"') for bad in (None, 3, [1, "2"], [1, True], [1, None], [1, 2, 3])),
        *(({"scores": [1, bad]}, '"scores"') for bad in (float("nan"), float("inf"), 1e300, 10**400)),
        *(({"ticks": bad}, '"ticks"') for bad in (-1, 1.5, "9")),
        *(({"seconds": bad}, '"seconds"') for bad in (-1, "9")),
        *(({"ending": bad}, '"ending"') for bad in ("", "=1+1", "forfeit", 3, "x" * 41)),
        ({"digest": [1]}, '"digest"'),
        ({"columns": {"deaths": [1, -1]}}, 'the column "deaths"'),
        ({"columns": [1, 2]}, '"columns"'),
        ({"columns": {"kills": [1]}}, 'the column "kills"'),
        *(({"columns": {bad: [1, 2]}}, "a column's name") for bad in ("score", "bot", "=x", "")),
        ({"fired": [[1]]}, '"fired"'),
        ({"fired": [[1, 2], None]}, '"fired" of team 0'),
        ({"fired": [None, [-1]]}, 'each count in "fired"'),
    ],
)
def test_each_rule_of_an_answer_is_checked(fields, what):
    bot = fc.compile_bot("Rest", vocabulary=fc.Vocabulary({"actions": {"Rest": {}}}))
    with pytest.raises(WrongAnswerError, match=f"^{what} must be"):
        read_result({"scores": [1, 2]} | fields, [bot, bot], 0, 0.0)


def test_columns_that_come_and_go_are_refused(duel):
    with pytest.raises(fc.InputError, match=r'earlier matches \(luck\), but it is \["kills"\]'):
        compare(duel.declare("fickle"))


def test_a_game_that_is_not_deterministic_is_warned_of_once_and_its_repeats_are_not_counted(duel):
    with pytest.warns(fc.InputWarning, match="not deterministic: strong against weak with seed") as warned:
        result = compare(duel.declare("random"), pairs=100)
    assert (len(warned), result.matches, len(duel.requests), result.verdict) == (1, 200, 201, "a")


def test_a_deterministic_game_repeats_only_a_few_matches(duel):
    compare(duel.file, pairs=50)
    assert len(duel.requests) == 100 + len([1, 2, 4, 8, 16, 32, 64])


@pytest.mark.filterwarnings("ignore::fieldcraft.InputWarning")
def test_intervals_keep_their_coverage_when_a_game_ignores_its_seed(duel):
    """The game's dice are the system's. With 95% coverage, over 16 misses in 100 have a chance of 1e-5."""
    game, truth = duel.declare("random"), 1 - 0.6**2 / 2  # that 0.4 + U beats U
    with as_game(game).running():
        intervals = [compare(game, pairs=15).interval for _ in range(100)]
    assert len(set(intervals)) > 5
    assert sum(not low <= truth <= high for low, high in intervals) <= 16


def test_a_match_that_comes_out_differently_is_not_replayed(duel, run):
    outcome = run("compare", *PAIR, "--game", duel.declare("random"), "--pairs", 2, "--out", "run")
    assert (outcome.status, Path("run/replays").exists()) == (0, False)
    outcome = run("replay", "run", 0, "--game", duel.file, "--bot", PAIR[0], "--bot", PAIR[1])
    assert (outcome.status, "The game is not deterministic" in outcome.err) == (2, True)


def test_a_game_may_finish_when_its_input_ends_but_not_linger(duel):
    fc.play(*PAIR, game=duel.declare("linger"))
    assert duel.noted("goodbyes.txt") == duel.pids


def test_what_a_game_started_ends_with_it(duel):
    compare(duel.declare("family"))
    assert (len(duel.pids), duel.survivors) == (3, [])


def test_a_run_that_a_crash_stopped_resumes_once_the_game_is_mended(duel, no_reports):
    whole = compare(duel.declare("broken-seed"), pairs=20)
    marker = duel.folder / f"broken-{duel.requests[-1]['seed']}"
    marker.touch()
    with pytest.raises(fc.InputError, match=marker.name.replace("broken-", "with seed ")):
        compare(duel.file, pairs=20, out="run")
    marker.unlink()
    assert fc.report("run").matches > 0
    assert compare(duel.file, pairs=20, out="run", resume=True).digest == whole.digest


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_run_leaves_nothing_behind_and_resumes_to_the_same_digest(duel, run, no_reports, how):
    game = duel.declare("family", words=True)
    arguments = ["compare", "aimer.bot", "strong.json", "--game", game, "--pairs", "40", "--json"]
    stored = [*arguments, "--workers", "2", "--out", "run", "--resume"]
    (duel.folder / "stall").touch()
    # Each match is committed at once, or the kill would have to wait for the first commit.
    script = (  # a background job, such as this suite may be, starts with SIGINT ignored
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "import fieldcraft.lab.store.database as d, fieldcraft.__main__ as m; d.COMMIT_SECONDS = 0; m.run()"
    )
    environment = os.environ | {"TMPDIR": str(duel.scratch)}
    command = [sys.executable, "-c", script, *stored]
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            wait_until(lambda: (duel.folder / "stalled").exists() and count_stored() > 0)
            assert len(duel.survivors) >= 3
            assert list(duel.scratch.glob("*/*.brain"))
            os.killpg(process.pid, signal.Signals[how])  # as a terminal or a CI runner does
            process.wait(30)
        finally:
            process.kill()
    wait_until(lambda: not (duel.survivors or list(duel.scratch.iterdir())))
    assert 0 < count_stored() < 80

    (duel.folder / "stall").unlink()
    resumed, whole = (json.loads(run(*words).out) for words in (stored, [*arguments, "--workers", "1"]))
    assert (resumed["digest"], resumed["matches"]) == (whole["digest"], 80)


def count_stored():
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        return database.execute("SELECT count(*) FROM matches").fetchone()[0]
