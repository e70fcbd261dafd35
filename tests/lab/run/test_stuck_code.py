import signal
import subprocess
import sys
import threading
import time

import pytest

import fieldcraft as fc
from fieldcraft.lab.store.run_folder import StoredRun

BOT = """
import threading
from pathlib import Path

class Spin:
    aware = False
    made = 0

    def __init__(self):
        Spin.made += 1
        self.match = (Spin.made - 1) // 2

    def decide(self, senses):
        if {condition}:
            Path("stuck").touch()
            {stuck}
        return "Attack", "flagPoint"

def stubborn():
    while True:
        try:
            while True:
                abs(0)
        except BaseException:
            pass

def forgiving():
    try:
        while True:
            abs(0)
    except BaseException:
        pass
"""
GAME = """
from pathlib import Path
import fieldcraft as fc

class Endless:
    vocabulary = fc.Vocabulary({"game": "endless", "actions": {"Rest": {}}})

    def play(self, setup):
        Path("stuck").touch()
        while True: pass
        yield
"""
OVERLAY = """
from pathlib import Path
import fieldcraft as fc

class Busy(fc.Peer):
    def on_round(self):
        Path("stuck").touch()
        while True: pass
    def on_message(self, sender, message): pass
"""
LOOP, WAIT = "while True: pass", "threading.Event().wait()"
OPTIONS = {"allow_python": True, "settings": {"team_size": 2, "duration": 2}, "bot_timeout": 0.3}


def write_bot(folder, stuck=LOOP, condition="True"):
    (folder / "spin.py").write_text(BOT.format(stuck=stuck, condition=condition))


def press_ctrl_c_once_stuck(folder, *arguments):
    """Run a command, and return its standard error."""
    with subprocess.Popen(
        [sys.executable, "-m", "fieldcraft", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            while not (folder / "stuck").exists() and process.poll() is None:
                time.sleep(0.02)
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (130, False), errors
    return errors


@pytest.mark.parametrize("stuck", [LOOP, WAIT, "stubborn()"])
def test_one_ctrl_c_stops_a_tournament_names_the_bot_and_keeps_the_matches(here, stuck):
    write_bot(here, stuck, "self.match == 3")
    flags = "--allow-python", "--team-size=2", "--duration=2", "--workers=1", "--out=run"
    errors = press_ctrl_c_once_stuck(here, "tournament", "spin.py", "rusher", *flags)
    assert "spin.py:" in errors
    assert "Spin, as bot 2 of team 1 at tick 0" in errors
    with StoredRun("run") as run:
        assert run.count() == 3


def test_one_ctrl_c_stops_a_custom_game(here):
    (here / "endless.py").write_text(GAME)
    (here / "a.bot").write_text("ELSE Rest")
    errors = press_ctrl_c_once_stuck(here, "compare", "a.bot", "b=a.bot", "--game=endless.py")
    assert errors.count("endless.py:10: The game Endless, at tick 1") == 1


def test_one_ctrl_c_stops_an_overlay(here):
    (here / "busy.py").write_text(OVERLAY)
    errors = press_ctrl_c_once_stuck(here, "net", "--overlay=busy.py", "--peers=3")
    assert "busy.py:8: The overlay Busy" in errors


@pytest.mark.parametrize("stuck", [LOOP, WAIT, "stubborn()", "forgiving()"])
def test_a_bot_that_is_always_stuck_forfeits_every_match(here, stuck):
    write_bot(here, stuck)
    with pytest.warns(fc.InputWarning, match="Spin ran out of time in 3 matches in a row"):
        findings = fc.tournament("rusher", "guard", "spin.py", forfeit=True, pairs=50, **OPTIONS)
    assert (findings.matches, findings.cases[0].endings["forfeit"]) == (300, 200)
    assert (findings.ranking[-1].name, findings.ranking[-1].score) == ("Spin", 0)
    assert "took longer than 0.3 s" in findings.forfeits["Spin"]
    frames = sys._current_frames()
    left = [frames[thread.ident] for thread in threading.enumerate() if thread.name == "fieldcraft"]
    assert {frame.f_code.co_name for frame in left} <= {"wait"}  # none is still spinning


def test_a_bot_that_is_sometimes_stuck_forfeits_only_those_matches(here):
    write_bot(here, condition="self.match in (20, 21, 23, 24)")
    fc.tournament("spin.py", "rusher", forfeit=True, pairs=15, workers=1, out="run", **OPTIONS)
    with StoredRun("run") as run:
        assert [n for n, record in enumerate(run.records()) if record.outcome.offenders] == [20, 21, 23, 24]


def test_a_resumed_run_counts_the_stored_timeouts(here, interrupt_at):
    write_bot(here)
    options = {"forfeit": True, "pairs": 5, "workers": 1, "out": "run", "resume": True, **OPTIONS}
    with pytest.warns(fc.InputWarning), pytest.raises(KeyboardInterrupt):
        fc.tournament("spin.py", "rusher", progress=interrupt_at(3), **options)
    (here / "stuck").unlink()
    with pytest.warns(fc.InputWarning, match="remaining matches"):
        assert fc.tournament("spin.py", "rusher", **options).cases[0].endings["forfeit"] == 10
    assert not (here / "stuck").exists()


def test_the_limit_is_on_each_call_and_not_on_the_match(here):
    write_bot(here, "threading.Event().wait(0.02)")
    options = OPTIONS | {"bot_timeout": 1, "settings": {"team_size": 10, "duration": 2}}
    assert not fc.tournament("spin.py", "rusher", forfeit=True, pairs=1, **options).forfeits


def test_a_file_that_loops_as_it_loads_is_withdrawn(here):
    (here / "spin.py").write_text(LOOP)
    findings = fc.tournament("spin.py", "rusher", "guard", forfeit=True, pairs=1, **OPTIONS)
    assert "spin.py:1: Running it raised Timeout: it took longer than 0.3 s" in findings.forfeits["spin"]


def test_without_forfeit_the_limit_ends_a_study_with_an_error(here, run):
    write_bot(here)
    (here / "s.toml").write_text('bots = ["spin.py", "rusher"]')
    status, _, errors = run("run", "s.toml", "--allow-python", "--bot-timeout=0.3", "--workers=1")
    assert status == 2
    assert "spin.py:16: Spin, as bot 0 of team 0" in errors


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "5"])
def test_a_bad_limit_is_refused(seconds):
    with pytest.raises(fc.InputError, match="seconds above 0"):
        fc.tournament("rusher", "guard", bot_timeout=seconds)
