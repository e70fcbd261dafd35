"""Load tests, against servers that the tests start on 127.0.0.1. None needs to keep real time."""

import ipaddress
import json
import math
import runpy
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress
from random import Random
from typing import ClassVar

import pytest

import fieldcraft as fc
from fieldcraft.lab.sockets import load_report, pacing

from support import ROOT

CLIENT_FILE = ROOT / "examples" / "17_game_server" / "client.py"
EXAMPLE = runpy.run_path(str(CLIENT_FILE))
Client, STATE = EXAMPLE["Client"], EXAMPLE["STATE"]
CLOSE_QUARTERS = {"spawn_radius": 150, "invulnerability": 0, "asteroids": 0, "network_warm_up": 0.5}


@contextmanager
def serving(answer):
    """A server that replies to each datagram with `answer(data)`, a list. None from it closes the port."""
    stop = threading.Event()

    def serve():
        give_up = time.monotonic() + 300
        with server:
            while not stop.is_set() and time.monotonic() < give_up:
                if select.select([server], [], [], 0.02)[0]:
                    with suppress(ConnectionError):
                        data, address = server.recvfrom(2048)
                        if (replies := answer(data)) is None:
                            return
                        for reply in replies:
                            server.sendto(reply, address)

    server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    server.bind(("127.0.0.1", 0))
    address = f"127.0.0.1:{server.getsockname()[1]}"
    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield address
    finally:
        stop.set()
        thread.join()


def relay(change=lambda state: state):
    """Answers an update with every player's last state, after `change`."""
    states = {}

    def answer(data):
        if data[:1] != b"U":
            return []
        state = fc.PlayerState(*STATE.unpack(data[1:]))
        states[state.player] = STATE.pack(*change(state))
        return [b"S" + b"".join(states.values())]

    return answer


def load(answer, client=Client, *, duration=1, settings=(), **options):
    with serving(answer) as address:
        given = CLOSE_QUARTERS | {"duration": duration} | dict(settings)
        return fc.run_load_test(client, address, **{"players": 4, "rate": 10} | options, settings=given)


def test_the_servers_replies_decide_what_the_bots_see():
    told = load(relay(), duration=3)
    misled = load(relay(lambda state: state._replace(x=state.x + 5000)), duration=3)
    assert (told.ending, misled.ending) == ("finished", "finished")
    assert told.metrics["recall"] > 0.8
    assert told.metrics["hit_rate"] > 0
    assert misled.metrics["neighbours"] > 0
    assert misled.metrics["recall"] == misled.metrics["hit_rate"] == 0
    assert told.metrics["bytes_up"] == pytest.approx(10 * (41 + 28), rel=0.05)
    assert told.series["seconds"] == [1, 2, 3]
    assert told.series["packets_sent"] == [40, 40, 40]


def test_the_report_counts_what_the_server_got_and_sent():
    got, answer = [], relay()
    test = load(lambda data: got.append(data) or answer(data))
    assert test.metrics["packets_sent"] == 44  # with four goodbyes
    assert 30 <= test.metrics["packets_received"] <= len(got) <= 44
    assert test.metrics["replies_undecodable"] == test.metrics["states_refused"] == 0


def test_a_client_can_log_in_with_timers_settings_and_metrics_of_its_own():
    got = []

    class Polite(Client):
        settings: ClassVar = {"token": "none"}

        def on_join(self):
            self.is_in = False
            self.set_timer("login", 50, repeat=True)

        def on_timer(self, name):
            self.send(self.settings["token"].encode())

        def encode(self, state):
            return super().encode(state) if self.is_in else None

        def decode(self, data):
            if data != b"welcome":
                return super().decode(data)
            self.is_in = True
            self.cancel_timer("login")
            self.measure("luck", 7)
            return None

    answer = relay()
    test = load(
        lambda data: got.append(data) or ([b"welcome"] if data == b"sesame" else answer(data)),
        Polite,
        settings={"client_token": "sesame", "network_warm_up": 0},
    )
    assert got[0] == b"sesame"
    assert test.metrics["client_luck"] == 7
    assert test.metrics["recall"] > 0
    assert "client_luck" in str(test)


def test_a_player_is_forgotten_on_request_or_after_the_timeout():
    class Forgetful(Client):
        def decode(self, data):
            for player in range(-1, 9):
                self.forget(player)
            return super().decode(data)

    def early_only():
        answer = relay()
        return lambda data: answer(data) if STATE.unpack(data[1:])[2] < 400 else [b"S"]

    class Faithful(Client):
        timeout = 60_000

    late = {"network_warm_up": 1.2}
    recalls = [
        load(early_only(), client, duration=1.5, settings=late).metrics["recall"]
        for client in (Faithful, Client, type("Both", (Forgetful, Faithful), {}))
    ]
    assert recalls[0] > 0.5
    assert recalls[1:] == [0, 0]


def test_a_threshold_holds_updates_back():
    test = load(relay(), settings={"dead_reckoning": True, "update_threshold": 0.5, "invulnerability": 9})
    assert test.metrics["packets_sent"] == 8  # the first update and the goodbye


def test_with_dead_reckoning_a_bot_sees_a_state_moved_along_its_velocity():
    def hurry(state):
        return state._replace(vx=1e7, sent_at=max(state.sent_at - 1, 0))

    assert load(relay(hurry), settings={"dead_reckoning": True}).metrics["recall"] == 0
    assert load(relay(hurry)).metrics["recall"] > 0


def test_a_server_that_never_answers_is_left_alone_after_a_while():
    test = load(lambda data: [], duration=60, patience=0.5)
    assert (test.ending, test.game_seconds) == ("no_answer", 0.5)
    assert "never answered" in test.problems[0]


def test_a_server_that_stops_is_reported_with_the_time():
    answer = relay()
    test = load(
        lambda data: answer(data) if STATE.unpack(data[1:])[2] < 500 else None, duration=60, patience=1
    )
    assert test.ending == "server_stopped"
    assert test.game_seconds < 5
    assert "stopped answering at 0." in test.problems[0]
    assert "nothing listens on that port" in str(test)


def test_a_server_that_drops_a_bot_or_pauses_is_reported(monkeypatch):
    def answer(data):
        state = fc.PlayerState(*STATE.unpack(data[1:]))
        return [] if state.sent_at > 200 and (state.player == 0 or state.sent_at < 1000) else [b"S"]

    monkeypatch.setattr(load_report, "_NOTABLE_SILENCE", 300)
    test = load(answer, duration=2.5, patience=1.5)
    assert (test.ending, test.metrics["bots_abandoned"]) == ("finished", 1)
    assert "was silent for up to" in test.problems[0]
    assert "stopped answering 1 of the bots" in test.problems[1]


def test_a_server_that_sends_rubbish_is_reported_with_a_sample():
    random = Random(0)
    test = load(lambda data: [b"\x01\x02" + random.randbytes(8000), b""], duration=60, patience=0.5)
    assert test.ending == "undecodable"
    assert test.metrics["replies_undecodable"] == test.metrics["packets_received"] > 0
    assert "8,002 bytes (01 02" in test.problems[1]
    assert "client.py:" in test.problems[1]
    assert "This is not a snapshot" in test.problems[1]


def test_states_that_decode_but_make_no_sense_are_refused_by_cause():
    good = fc.PlayerState(1, 1, 0, *[0] * 6, 1)
    faults = [{"player": 4}, {"player": -1}, {"sent_at": 10**6}, {"life": -1}, {"x": math.nan}, {"vy": 1e30}]
    bad = b"S" + b"".join(STATE.pack(*good._replace(**fault)) for fault in [*faults, {"health": math.inf}])
    random = Random(0)
    test = load(lambda data: [bad, b"S" + random.randbytes(40 * 30)])
    assert test.ending == "undecodable"
    assert test.metrics["states_refused"] == test.metrics["states_received"] > 0
    for cause in ("not one of the bots", "in the future", "negative life", "not finite"):
        assert cause in str(test)


def test_some_rubbish_among_good_replies_does_not_stop_the_test():
    answer = relay()
    test = load(lambda data: [b"S123", *answer(data)] if data[1] else [])
    assert test.ending == "finished"
    assert 0 < test.metrics["replies_undecodable"] < test.metrics["packets_received"]
    assert test.metrics["bots_unanswered"] == 1


def test_a_client_that_answers_every_reply_cannot_send_without_limit():
    class Chatty(Client):
        def decode(self, data):
            self.send(b"again")
            self.send(b"again")

    test = load(lambda data: [b"S"], Chatty)
    assert test.metrics["packets_sent"] <= 4 * 10 * 10 + 4
    assert test.metrics["sends_capped"] > 0
    assert "were not sent" in str(test)


def test_a_run_that_falls_far_behind_is_stopped(monkeypatch):
    class Slow(Client):
        def encode(self, state):
            time.sleep(0.1)
            return super().encode(state)

    monkeypatch.setattr(pacing, "_GRACE", -119.5)
    test = load(relay(), Slow, duration=60)
    assert test.ending == "too_slow"
    assert test.metrics["late_ticks"] > 0
    assert "did not keep up" in test.problems[-1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def encode(self, state): return 1 / 0", "mine.py:4: The client raised ZeroDivisionError"),
        ("def encode(self, state): return 'text'", "must be bytes, not str"),
        ("def encode(self, state): return bytes(1473)", "up to 1,472 bytes"),
        ("pass", r"needs a method encode\(self, state\)"),
        ("encode, timeout = decode, 0", "timeout of Mine must be"),
    ],
)
def test_a_mistake_in_a_client_is_reported(tmp_path, body, message):
    code = f"import fieldcraft as fc\nclass Mine(fc.GameClient):\n def decode(self, data): pass\n {body}"
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(fc.InputError, match=message):
        load(relay(), tmp_path / "mine.py")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5002}, "from 2 to 5,000"),
        ({"players": 5}, "equal teams"),
        ({"rate": 51}, "rate must be from 0.5 to 50"),
        ({"rate": math.nan}, "rate must be"),
        ({"players": 1000, "rate": 26}, "over the limit of 25,000"),
        ({"patience": 31}, "patience must be"),
        ({"duration": 3601}, "up to 3,600 s"),
        ({"settings": {"network_round": 20}}, "Give a rate"),
        ({"settings": {"packet_loss": 0.1}}, "for a simulated network"),
        ({"settings": {"client_token": 1}}, "no setting 'client_token'"),
        ({"settings": {"hit_authority": "shooter"}}, "referee decides hits"),
        ({"bots": "rusher"}, "not played over a network"),
        ({"client": "psense"}, "derived from fieldcraft.GameClient"),
    ],
)
def test_a_test_beyond_the_limits_is_refused_before_anything_is_sent(options, message):
    got = []
    with pytest.raises(fc.InputError, match=message):
        load(lambda data: got.append(data) or [], **options)
    assert got == []


@pytest.mark.parametrize("server", [None, "", ":7777", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:65536", 7777])
def test_an_address_needs_both_a_host_and_a_port(server):
    with pytest.raises(fc.InputError, match="as HOST:PORT"):
        fc.run_load_test(Client, server)


@pytest.mark.parametrize("kind", ["is_multicast", "is_unspecified"])
def test_an_address_of_many_hosts_is_refused(monkeypatch, kind):
    monkeypatch.setattr(ipaddress.IPv4Address, kind, True)  # so that the test need name no such address
    with pytest.raises(fc.InputError, match="not the address of one host"):
        load(relay())


def test_a_host_that_cannot_be_found_is_named(monkeypatch):
    def fail(*arguments, **options):
        raise socket.gaierror(-2, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(fc.InputError, match=r"Cannot find the host 127\.0\.0\.1: Name or"):
        load(relay())


def test_the_command_needs_an_address_and_exits_with_1_after_a_problem(run):
    assert run("loadtest", CLIENT_FILE).status == 2
    with serving(lambda data: [b"?"]) as address:
        outcome = run("loadtest", CLIENT_FILE, address, "--players", 2, "--duration", 0.5, "--json")
    assert outcome.status == 1
    assert json.loads(outcome.out)["ending"] == "undecodable"
