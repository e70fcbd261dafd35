"""Overlays in Python over real UDP between processes, on 127.0.0.1."""

import json
import os

import pytest

import fieldcraft as fc

from support import ROOT

RUMOUR = ROOT / "examples" / "09_overlay.py"

HUB = """
import os
import fieldcraft as fc

class Hub(fc.ServerNode):
    def on_start(self):
        self.states = {}
        self.set_timer("send", 100, repeat=True)
        print("The hub has started.")

    def on_message(self, sender, state):
        self.states[sender] = state

    def on_timer(self, name):
        for peer in self.states:
            self.send(peer, list(self.states.values()), 400)

class Spoke(fc.Peer):
    server_class = Hub
    settings = {"size": 41}

    def on_round(self):
        self.send(self.server_id, self.state, self.settings["size"])
        self.measure("process", os.getpid())
        self.count("rounds")

    def on_message(self, sender, states):
        self.known = {state.player: state for state in states}
"""


def test_the_example_does_on_real_sockets_what_it_does_in_the_simulator():
    check = fc.run_loopback(RUMOUR, peers=16, settings={"duration": 4, "network_warm_up": 2, "neighbours": 6})
    assert check.real["neighbours"] == check.simulated["neighbours"]
    assert check.real["recall"] == pytest.approx(check.simulated["recall"], abs=0.05)
    assert check.real["recall"] > 0.9
    assert 1 < check.real["bytes_up"] / check.simulated["bytes_up"] < 1.1  # a list of states takes two bytes
    assert check.real["packets_delivered"] > 0.9 * check.real["packets_sent"]


def test_a_server_timers_settings_metrics_and_faults_work_in_other_processes(tmp_path, capfd):
    (tmp_path / "hub.py").write_text(HUB)
    settings = {"duration": 2, "network_warm_up": 1, "overlay_size": 72, "crash_at": 0.8}
    check = fc.run_loopback(tmp_path / "hub.py", peers=6, settings=settings)
    assert check.simulated["overlay_process"] == os.getpid() != check.real["overlay_process"]
    assert check.real["overlay_rounds"] == check.simulated["overlay_rounds"] == 5
    assert check.real["bytes_up"] == check.simulated["bytes_up"] == 500
    assert check.real["server_bytes_up"] > 0
    assert check.real["dropped_offline"] > 0
    assert check.real["recall"] > 0.8
    assert "The hub has started." in capfd.readouterr().err


def test_an_overlay_that_understates_its_sizes_is_found_out(tmp_path, run):
    (tmp_path / "hub.py").write_text(HUB)
    flags = ["--peers", 4, "--processes", 1, "--duration", 1, "--set", "overlay_size=2", "--json"]
    outcome = run("loopback", tmp_path / "hub.py", *flags)
    assert outcome.status == 1
    report = json.loads(outcome.out[outcome.out.index("{") :])
    assert "sent 345 B/s, but 150 in the simulator. The messages" in str(report["disagreements"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("self.send(0, object(), 1)", "mine.py:3: .*cannot carry the type object"),
        ("os._exit(3)", "mine.py: A process that ran the overlay ended early, with the status 3"),
    ],
)
def test_a_failure_in_another_process_is_reported(tmp_path, line, message):
    code = f"import os, fieldcraft as fc\nclass M(fc.Peer):\n def on_round(self): {line}"
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(fc.InputError, match=message):
        fc.run_loopback(tmp_path / "mine.py", peers=2, processes=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overlay": "psense"}, "Only an overlay in a Python file"),
        ({"peers": 501}, "from 2 to 500"),
        ({"processes": 17}, "from 1 to 16"),
        ({"workload": "bots"}, "Choose from: waypoint"),
        ({"settings": {"duration": 601}}, "up to 600 s"),
        ({"settings": {"link": "bad-wifi"}}, "for simulated links"),
    ],
)
def test_a_run_beyond_the_limits_is_refused(options, message):
    with pytest.raises(fc.InputError, match=message):
        fc.run_loopback(**{"overlay": RUMOUR} | options)
