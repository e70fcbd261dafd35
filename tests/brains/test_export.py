"""Writing `.brain` files, and reading them in Python. tests/runtimes has the other languages."""

import json
import random
import struct
import zlib

import pytest
import suite

import fieldcraft as fc

VOCABULARY = """
game = "manor"
tactics = false
[senses]
x = { type = "number", range = [0, inf] }
[actions]
Go = {}
Stop = {}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "ai").mkdir()
    (tmp_path / "manor.toml").write_text(VOCABULARY)
    (tmp_path / "common.bot").write_text("TREE Halt\n  Stop  # a secret\n")
    (tmp_path / "ai" / "guard.bot").write_text(
        'USE "../common.bot"\nPARAM far = 2\nIF x > far THEN Go\nELSE DO Halt\n'
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def guard(path="ai/guard.bot"):
    return fc.load_bot(path, vocabulary=fc.Vocabulary.load("manor.toml"))


def test_an_exported_bot_needs_none_of_its_files_and_keeps_its_parameters(project):
    guard().with_parameters({"far": 5}).export("tuned.brain")
    for name in ("manor.toml", "common.bot", "ai/guard.bot"):
        (project / name).unlink()
    agent = fc.load_bot("tuned.brain").spawn()
    assert [(order.action, order.line) for x in (4, 6) for order in agent.step(1, {"x": x})] == [
        ("Stop", 2),
        ("Go", 3),
    ]


def test_the_file_holds_no_comment_and_no_folder(project):
    guard().export("a.brain")
    guard(project / "ai" / "guard.bot").export("b.brain.bytes")
    data = (project / "a.brain").read_bytes()
    assert data == (project / "b.brain.bytes").read_bytes()
    assert b"secret" not in data
    assert fc.load_bot("b.brain.bytes").name == "b"


def test_the_command_writes_beside_the_bot(project, run):
    status, out, _ = run(
        "export", "ai/guard.bot", "--vocabulary", "manor.toml", "--names", "manor.js", "--json"
    )
    assert (status, json.loads(out)["bytes"]) == (0, (project / "ai" / "guard.brain").stat().st_size)
    assert '"x"?: number' in (project / "manor.js").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "ai/guard.bot"], "reads that file"),
        (["--out", "ai/other.bot"], "ends in .brain"),
        (["--names", "other.toml"], "ends in .js, .mjs or .cs"),
        (["--out", "nowhere/guard.brain"], "nowhere"),
    ],
)
def test_a_bad_file_name_is_refused_and_nothing_is_written(project, run, options, message):
    before = {path: path.read_bytes() for path in project.rglob("*.*")}
    status, _, error = run("export", "ai/guard.bot", "--vocabulary", "manor.toml", *options)
    assert (status, message in error) == (2, True), error
    assert {path: path.read_bytes() for path in project.rglob("*.*")} == before


def test_a_brain_for_a_bundled_game_plays_as_its_bot_does(tmp_path):
    fc.load_bot("tactician").export(tmp_path / "copy.brain")
    assert fc.play(tmp_path / "copy.brain", "rusher").digest == fc.play("tactician", "rusher").digest


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a .brain file"),
        (lambda data: b"IF a THEN Rest\n" * 3, "not a .brain file"),
        (lambda data: data[:10], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data.replace(b"\n", b"\r\n"), "longer than it says"),
        (lambda data: data[:-1] + b"\7", "checksum"),
        (lambda data: data[:8] + b"\2" + data[9:], "format 2, not 1. Upgrade"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, damage, message):
    (tmp_path / "bad.brain").write_bytes(damage((suite.CASES / "trees.brain").read_bytes()))
    with pytest.raises(fc.InputError, match=rf"bad\.brain.*{message}"):
        fc.load_bot(tmp_path / "bad.brain")


def test_a_mutated_file_with_a_right_checksum_is_refused_or_works(tmp_path):
    rng, data, refused = random.Random(0), (suite.CASES / "planners.brain").read_bytes(), 0
    for _ in range(150):
        body = bytearray(data[20 : rng.choice([len(data)] * 5 + [rng.randrange(3000)])])
        for at in rng.sample(range(min(len(body), 2400)), min(len(body), 2)):  # the part that Python reads
            body[at] = rng.choice([0, 255, 32, 49, rng.randrange(256)])
        (tmp_path / "odd.brain").write_bytes(
            data[:12] + struct.pack("<II", len(body), zlib.crc32(body)) + body
        )
        try:
            assert fc.load_bot(tmp_path / "odd.brain").spawn().state()["format"] == 1
        except fc.InputError:
            refused += 1
    assert 75 < refused < 150
