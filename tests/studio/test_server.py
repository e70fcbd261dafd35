import json
import re
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit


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
