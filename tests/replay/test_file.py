import base64
import struct
from pathlib import Path

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.replay.format import ReplayWriter

from support import SAMPLES


def page_of(data):
    return f'<script id="fieldcraft-replay">{base64.b64encode(data).decode()}</script>'


def test_a_saved_replay_loads_as_it_was(recorded, tmp_path):
    replay = recorded("space")
    replay.save(tmp_path / "match.html")
    loaded = fc.Replay.load(tmp_path / "match.html")
    assert (loaded.bots, loaded.html()) == (("dragon", "fsm"), replay.html())
    for name in ("winner", "ending", "ticks", "teams", "digest"):
        assert getattr(loaded.result, name) == getattr(replay.result, name)


@pytest.mark.parametrize(
    ("name", "bots", "ticks"), [("ctf", ("guard", "rusher"), 60), ("space", ("dragon", "fsm"), 30)]
)
def test_replays_of_format_1_still_load(name, bots, ticks):
    replay = fc.Replay.load(SAMPLES / "replays" / f"{name}-1.html")
    assert (replay.bots, replay.result.ticks, replay.states()["x"].shape) == (bots, ticks, (ticks + 1, 4))
    np.testing.assert_array_equal(
        replay.states()["x"][-1],
        {"ctf": [7.015625, 7.8203125, 15.6640625, 13.7421875], "space": [346.625, 222.5625, 75.9375, 146.75]}[
            name
        ],
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda _: "<h1>Holiday</h1>", "not a Fieldcraft replay"),
        (lambda _: page_of(b"GIF89a" + bytes(40)), "not a Fieldcraft replay"),
        (lambda data: page_of(data)[:-500], "cut short"),
        (lambda data: page_of(data[:-9]), "not as long as it was"),
        (lambda data: page_of(data[:30] + bytes(9) + data[39:]), "header cannot be read"),
        (lambda data: page_of(data[:-99] + bytes(9) + data[-90:]), "column cannot be unpacked"),
        (lambda data: page_of(data[:8] + struct.pack("<I", 2) + data[12:]), "format 2, newer than 1"),
        (lambda _: page_of(ReplayWriter().pack({})), "does not say what match"),
    ],
)
def test_what_is_not_a_whole_replay_is_refused_by_name(spoil, message, recorded, tmp_path):
    (file := tmp_path / "odd.html").write_text(spoil(recorded("ctf").data))
    with pytest.raises(fc.InputError, match=rf"odd\.html: .*{message}"):
        fc.Replay.load(file)


def test_a_failure_to_write_leaves_the_old_file_and_nothing_else(recorded, tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half of it")
        raise OSError(28, "No space left on device")

    (file := tmp_path / "match.html").write_text("the old one")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(fc.InputError, match="No space left"):
        recorded("ctf").save(file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the old one"]
