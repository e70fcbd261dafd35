import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

SAVE_REQUEST = json.dumps({"name": "mine.bot", "text": "ELSE Attack flagPoint", "stamp": None})


def test_the_command_prints_an_address_that_works_and_stops_quietly_in_mid_match(tmp_path, server):
    command = [sys.executable, "-m", "fieldcraft", "studio", str(tmp_path), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.strip() for line in process.stdout if "http://" in line)
            token = re.fullmatch(r"http://127\.0\.0\.1:\d+/([\w-]{24})/", address)[1]
            assert token not in server.address
            setup = {"game": "space", "bots": ["fsm", "fsm"], "settings": {"duration": "3600"}}
            host = urlsplit(address).netloc
            with closing(HTTPConnection(host)) as busy, closing(HTTPConnection(host)) as visit:
                headers = {"Origin": f"http://{host}"}
                busy.request("POST", f"/{token}/api/match", json.dumps(setup), headers)
                visit.request("GET", f"/{token}/")
                assert b"Fieldcraft studio" in visit.getresponse().read()
                process.send_signal(signal.SIGINT)
                assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_a_missing_folder_or_a_busy_port_is_bad_input(run, tmp_path, server):
    status, _, error = run("studio", tmp_path / "absent")
    assert (status, "no such folder" in error) == (2, True)
    status, _, error = run("studio", tmp_path, "--port", server.socket.getsockname()[1])
    assert (status, "in use" in error) == (2, True)


def test_it_listens_only_on_loopback(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


def test_the_printed_address_gives_the_page_under_a_policy_that_allows_no_other_site(studio):
    status, text, headers = studio.request("GET", studio.prefix, Origin=None)
    assert (status, "Fieldcraft studio" in text) == (200, True)
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= {
        *headers["Content-Security-Policy"].split("; ")
    }


@pytest.mark.parametrize("prefix", ["/", "/guess/", "//", "/%C3%A9/", "{token}x/", "/x{token}/"])
def test_nothing_is_served_without_the_token(studio, prefix):
    prefix = prefix.format(token=studio.prefix.rstrip("/"))
    status, text, _ = studio.request("GET", f"{prefix}studio/web/main.js")
    assert (status, studio.prefix.strip("/") in text) == (403, False)
    assert studio.request("POST", f"{prefix}api/bot/save", SAVE_REQUEST)[0] == 403
    assert not (studio.folder / "mine.bot").exists()


@pytest.mark.parametrize(
    "host", ["rebound.invalid:{port}", "127.0.0.1.invalid:{port}", "localhost", "127.0.0.1:1"]
)
def test_another_host_is_refused_even_with_the_token_and_an_origin_to_match(studio, host):
    host = host.format(port=studio.host.partition(":")[2])
    assert studio.request("GET", studio.prefix, Host=host, Origin=f"http://{host}")[0] == 403


def test_localhost_is_another_name_for_it(studio):
    host = studio.host.replace("127.0.0.1", "localhost")
    assert (
        studio.request(
            "POST", f"{studio.prefix}api/bot/save", SAVE_REQUEST, Host=host, Origin=f"http://{host}"
        )[0]
        == 200
    )


@pytest.mark.parametrize("origin", ["http://other.invalid", "http://127.0.0.1:1", "null", None])
def test_another_origin_can_neither_post_nor_open_a_websocket(studio, origin):
    assert studio.request("POST", f"{studio.prefix}api/bot/save", SAVE_REQUEST, Origin=origin)[0] == 403
    assert not (studio.folder / "mine.bot").exists()
    with pytest.raises(InvalidStatus, match="403"), studio.connect("play", origin=origin):
        pass


@pytest.mark.parametrize("wrong", ["token", "host"])
def test_a_websocket_needs_the_token_and_the_host_too(studio, server, wrong):
    host = "rebound.invalid" if wrong == "host" else studio.host
    prefix = "/guess/" if wrong == "token" else studio.prefix
    with (
        socket.create_connection(server.socket.getsockname()) as line,
        pytest.raises(InvalidStatus, match="403"),
        connect(f"ws://{host}{prefix}api/play", sock=line, origin=f"http://{host}"),
    ):
        pass


@pytest.mark.parametrize(
    "path", ["studio/server.py", "studio/web/../server.py", "studio/web/%2e%2e/server.py", "mine.bot"]
)
def test_only_the_pages_own_files_are_served(studio, path):
    studio.write("mine.bot", "ELSE Attack flagPoint")
    assert studio.request("GET", studio.prefix + path)[0] == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [("", "Invalid JSON"), ("[]", "an object"), ('{"name": 3}', "name"), (" " * (17 << 20), "16 MB")],
    ids=["empty", "list", "number", "huge"],
)
def test_a_malformed_request_gets_a_reason(studio, body, cause):
    status, text, _ = studio.request("POST", f"{studio.prefix}api/bot/open", body)
    assert (status, cause in json.loads(text)["error"]) == (400, True)
