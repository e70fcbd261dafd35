import pytest

import fieldcraft as fc
from fieldcraft.core.tables import as_dicts
from fieldcraft.lab.netbench.trace import read_trace, write_trace
from fieldcraft.net.game_interface import TO_ONE

from support import SAMPLES

SKIRMISH = SAMPLES / "traces" / "skirmish-1.csv"


def play(trace):
    """By the tenth of a second: players, chats and shooters."""
    frames = enumerate(trace.frames(trace.ticks), 1)
    return {
        step: (as_dicts(frame.players), as_dicts(frame.chats), frame.shooters.tolist())
        for step, frame in frames
    }


def read(tmp_path, text, vision=10):
    (tmp_path / "play.csv").write_text(text)
    return read_trace(tmp_path / "play.csv", vision)


def test_a_trace_of_version_1_plays_as_it_always_did():
    trace = read_trace(SKIRMISH)
    steps = play(trace)
    assert (trace.population.radius, trace.population.teams.tolist(), len(steps)) == (100, [0, 0, 1], 80)
    presence = [[player["present"] for player in steps[step][0]] for step in (9, 10, 70)]
    assert presence == [[True, True, False], [True, True, True], [True, False, True]]
    assert steps[35][0][2]["x"] == pytest.approx(200)
    assert [(steps[step][0][1]["x"], steps[step][0][1]["life"]) for step in (39, 40)] == [
        (50.5, 0),
        (-200, 1),
    ]
    assert steps[35][1] == [{"sender": 1, "audience": TO_ONE, "addressee": 2, "chat_id": 0, "payload": 12}]
    assert steps[30][2] == [1]


def test_a_trace_is_written_as_it_was_read(tmp_path):
    write_trace(read_trace(SKIRMISH), tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == SKIRMISH.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "time,player,x,y\n0,p9,0,0\n0,p10,7,7\n2,p9,5.0,0\n",
        "Friday's match\n\nY;X;Player;Time;Ping\n7;7;p10;9000000;\n0;5,0;p9;9000002;31\n0;0;p9;9000000\n;;\n",
        "player,time,x,y\n#start\n#9,0,0,0\n# one, two\n#10,0,7,7\n#9,2,5,0\n",
        '# logged\n"time"\t"player"\t"x"\t"y"\r\n0\t9\t0\t0\r\n0\t10\t 7\t7\r\n2\t9\t5\t0',
    ],
)
def test_four_columns_are_enough_however_they_were_saved(tmp_path, text):
    first, second = play(read(tmp_path, text))[10][0]
    assert (first["x"], first["vx"], second["x"], second["vx"]) == (2.5, 2.5, 7, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "csv:1: There is no header"),
        ("time,player,x\n", "csv:1: There is no column 'y'"),
        ("time,player,x,y,x\n", "csv:1: There are two columns 'x'"),
        ("time,player,x,y\n", "csv: The trace has no positions"),
        ("time,player,x,y\n0,a,1,2\n\n1,a,one,2", "csv:4: The column 'x' needs a number"),
        ("time,player,x,y\n0,a,nan,2", "csv:2: The column 'x' cannot be nan"),
        ("time,player,x,y\n0,a,1,2\n#DIV/0!,a,1,2", "csv:3: The column 'time' needs a number"),
        ("time;player;x;y\n0;a;1.200;2\n0,5;a;1;2", "csv:3: .*both commas and points: 1.200 and 0,5"),
        ("time,player,x,y\n0,a,1,5,2", "csv:2: This row has 5 cells"),
        ("time,player,x,y\n0,,1,2", "csv:2: The column 'player' is empty"),
        ('time,player,x,y\n0,"a,1,2', "csv:2: .*quot"),
        ("time,player,x,y\n0,a,1,2\n900000,a,1,2", "Give times in seconds"),
        ("time,player,x,y,event\n0,a,1,2,spwan", "csv:2: .*Did you mean 'spawn'"),
        ("time,player,x,y,team\n0,a,1,2,red\n1,a,1,2,blue", "csv:3: This player was in team 'red'"),
        ("time,player,x,y,event,value\n0,,,,version,2", "csv:2: This trace is of version 2"),
    ],
)
def test_a_bad_trace_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(fc.InputError, match=message):
        read(tmp_path, text)


def test_a_trace_without_a_vision_asks_for_one(tmp_path):
    with pytest.raises(fc.InputError, match="--set vision=100"):
        read(tmp_path, "time,player,x,y\n0,a,1,2", vision=None)
