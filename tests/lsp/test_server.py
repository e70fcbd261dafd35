"""The server as a process, asked in the protocol's own JSON by a client that shares no code with it."""

import json
import queue
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import pytest

from fieldcraft.brains.compiler.sources import library_files
from fieldcraft.brains.editing.words import WordKind
from fieldcraft.lsp.translation import KINDS

from support import ROOT

PATIENCE = 60  # seconds
YARD = 'game = "yard"\n[senses]\n{} = "point"\n[actions]\nGo = {{target = "point"}}\n'


class Client:
    def __init__(self, folder, *flags):
        self.folder, self._ids, self._inbox = folder, count(1), queue.Queue()
        self.log = folder / "stderr.txt"
        command = [sys.executable, "-X", "importtime", "-m", "fieldcraft", "lsp", *flags]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=folder
            )
        self._reader = threading.Thread(target=self._read)
        self._reader.start()
        self._request("initialize", {"processId": None, "rootUri": None, "capabilities": {}})
        self._send("initialized", {})

    def _read(self):
        while header := self.process.stdout.readline():
            size = int(header.removeprefix(b"Content-Length:"))  # so any stray output fails here
            while self.process.stdout.readline().strip():
                pass
            self._inbox.put(json.loads(self.process.stdout.read(size)))

    def _send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _next(self, is_wanted):
        while not is_wanted(message := self._inbox.get(timeout=PATIENCE)):
            assert message.get("method") == "textDocument/publishDiagnostics", message
        return message

    def _request(self, method, params):
        self._send(method, params, id=(number := next(self._ids)))
        return self._next(lambda message: message.get("id") == number)["result"]

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def open(self, name, text):
        item = {"uri": self.uri(name), "languageId": "fieldcraft", "version": 1, "text": text}
        self._send("textDocument/didOpen", {"textDocument": item})
        return self.problems(name)

    def edit(self, name, text):
        item = {"uri": self.uri(name), "version": next(self._ids)}
        self._send("textDocument/didChange", {"textDocument": item, "contentChanges": [{"text": text}]})

    def close(self, name):
        self._send("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def problems(self, name):
        """The next that are published for a file."""
        message = self._next(lambda message: message.get("params", {}).get("uri") == self.uri(name))
        return message["params"]["diagnostics"]

    def ask(self, method, name, line=0, character=0):
        params = {"textDocument": {"uri": self.uri(name)}, "position": {"line": line, "character": character}}
        return self._request(f"textDocument/{method}", params)

    def stop(self):
        with self.process:
            self._request("shutdown", None)
            self._send("exit", None)
            self._reader.join(PATIENCE)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my bots é")
    (folder / "yard.toml").write_text(YARD.format("gate"))
    hill = (ROOT / "examples/12_hill/hill.py").read_text()
    (folder / "hill.py").write_text(f"{hill}\nprint('Loading the hill', flush=True)\n")
    client = Client(folder, "--vocabulary", "yard.toml", "--game", "hill.py")
    yield client
    client.stop()
    assert client.process.returncode == 0
    assert "Traceback" not in client.log.read_text()


def span(found):
    return tuple(found["range"][end][part] for end in ("start", "end") for part in ("line", "character"))


def test_each_bot_is_checked_for_its_own_game(client):
    assert client.open("c.bot", "GAME ctf\nMove myBase") == []
    assert client.open("s.bot", "GAME space\nSeek nearestGenerator") == []
    assert client.open("y.bot", "GAME Yard\nGo gate") == []
    assert client.open("untitled:Untitled-1", "Move hill") == []
    assert client.open("d.bot", "GAME ctf\nTREE Home\n  Move myBase") == []
    games = client.ask("completion", "c.bot", 0, 5)["items"]
    assert {item["label"] for item in games} == {"ctf", "space", "yard", "hill"}


def test_a_bot_cannot_make_the_server_run_python(client):
    (client.folder / "trap.py").write_text("open('ran', 'w').close()")
    [problem] = client.open("t.bot", "\nGAME trap\nWAIT")
    assert "start `fieldcraft lsp` with --vocabulary or --game" in problem["message"]
    assert span(problem) == (1, 0, 1, 9)
    assert len(client.open("u.bot", 'GAME trap.py\nUSE "trap.py"\nWAIT')) == 2
    assert not (client.folder / "ran").exists()


def test_a_games_printing_stays_out_of_the_protocol(client):
    assert "Loading the hill" in client.log.read_text()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_positions_are_in_utf_16_whatever_the_line_ending(client, ending):
    """𠀀 takes two units. Neither a form feed nor a line separator ends a line."""
    lines = ["\ufeffPARAM 𠀀 = 1 # \f \u2028", "GAME ctf", "IF 𠀀 > helth THEN WAIT clamp(𠀀, 𠀀"]
    name = f"wide{len(ending)}{ord(ending[0])}.bot"
    assert [span(each) for each in client.open(name, ending.join(lines))] == [(2, 36, 2, 36)]
    signature = client.ask("signatureHelp", name, 2, 99)["signatures"][0]
    assert signature["label"][slice(*signature["parameters"][0]["label"])] == "low"
    client.edit(name, ending.join(lines) + ", 2)")
    assert [span(each) for each in client.problems(name)] == [(2, 8, 2, 13)]
    assert span(client.ask("definition", name, 2, 34)) == (0, 7, 0, 9)
    items = {item["label"]: item for item in client.ask("completion", name, 2, 10)["items"]}
    assert span(items["health"]["textEdit"]) == (2, 8, 2, 10)


def test_a_bot_follows_its_used_file_on_disk_and_in_the_editor(client):
    (client.folder / "lib").mkdir()
    used = client.folder / "lib/common.bot"
    [missing] = client.open("user.bot", 'GAME ctf\nUSE "lib/../lib/common.bot"\nWAIT')
    assert "There is no file" in missing["message"]
    used.write_bytes("\ufeffLET a = helth\r\n".encode())
    [problem] = client.problems("user.bot")
    assert (span(problem)[0], problem["message"][:31]) == (1, "common.bot:1: There is no sense")
    cause = problem["relatedInformation"][0]["location"]
    assert (unquote(cause["uri"]), span(cause)) == (unquote(used.as_uri()), (0, 8, 0, 13))
    client.open("lib/common.bot", "GAME ctf\nLET a = health")
    client.edit("lib/common.bot", "GAME ctf\nLET b = wdth")
    assert "'wdth'" in client.problems("user.bot")[0]["message"]
    client.close("lib/common.bot")
    assert "'helth'" in client.problems("user.bot")[0]["message"]
    offered = client.ask("completion", "user.bot", 1, 5)["items"]
    assert {"tactics", "lib/common.bot"} <= {item["label"] for item in offered}


def test_a_vocabulary_is_read_again_when_it_changes(client):
    assert "no target 'well'" in client.open("well.bot", "GAME yard\nGo well")[0]["message"]
    (draft := client.folder / "draft").write_text("game = ")
    draft.replace(client.folder / "yard.toml")
    assert client.problems("well.bot")[0]["message"].startswith("yard.toml")
    draft.write_text(YARD.format('gate = "point"\nwell'))
    draft.replace(client.folder / "yard.toml")
    assert client.problems("well.bot") == []


def test_the_library_has_help_and_a_file_to_go_to(client):
    client.open("q.bot", 'GAME ctf\nUSE "tactics"\nMove Peek(nearestEnemy, 9, 2)')
    assert client.ask("hover", "q.bot", 2, 6)["contents"]["value"].startswith(
        "Peek(threat, reach, room)\nThe nearest cover"
    )
    found, library = client.ask("definition", "q.bot", 2, 6), library_files()["tactics"]
    assert found["uri"] == library.resolve().as_uri()
    assert library.read_text().split("\n")[span(found)[0]].startswith("QUERY Peek(")
    assert client.ask("definition", "q.bot", 2, 1) is client.ask("hover", "q.bot", 99, 0) is None


def test_the_outline_nests_states(client):
    client.open("o.bot", "VAR n: (\nTREE T\n  STATES\n    STATE A\n      WAIT\n\nGOALS\n  GOAL G = 1")
    variable, tree, goal = client.ask("documentSymbol", "o.bot")
    assert (variable["name"], goal["name"], span(tree)) == ("n", "G", (1, 0, 4, 10))
    assert [state["name"] for state in tree["children"]] == ["A"]


def test_the_server_loads_no_kernel(client):
    client.open("p.bot", 'GAME ctf\nUSE "tactics"\nTASK T\n  METHOD\n    Move Search(9, 2)\nPLAN T')
    imported = {line.split()[-1] for line in client.log.read_text().splitlines()}
    assert "fieldcraft.brains.compiler.planning.tasks" in imported
    assert "numba" not in imported


def test_every_kind_of_word_has_an_icon():
    assert set(KINDS) == set(get_args(WordKind))


def test_without_the_extra_it_says_how_to_install_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert run("lsp") == (2, "", "The language server needs pygls: pip install 'fieldcraft[lsp]'.\n")


def test_a_mistake_in_its_flags_stops_it_with_the_cause():
    manor = Path("examples/05_guard/manor.toml")
    command = [sys.executable, "-m", "fieldcraft", "lsp", "--vocabulary", manor, "--vocabulary", ROOT / manor]
    ending = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True)
    assert (ending.returncode, ending.stdout) == (2, "")
    assert ending.stderr.startswith("Two vocabularies are for the game 'manor'.")
