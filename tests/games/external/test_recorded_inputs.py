"""Replays from the inputs that a runtime has recorded."""

import json

import pytest
import suite

import fieldcraft as fc
from fieldcraft.replay.format import ReplayReader

VOCABULARY = """
game = "manor"
[senses]
ammo = "number"
thief = "entity"
[actions]
Move = { target = "point" }
Rest = {}
"""
GUARD = "IF distance(thief) < 3 AND ammo > 0 THEN Move thief\nELSE Rest\n"


def entries(guards=1):
    """A thief walks past, and is near from the frame 3 to the frame 7."""
    yield {"recording": 1, "brain": "guard"}
    yield from ({"spawn": guard, "seed": guard} for guard in range(guards))
    for frame in range(10):
        for guard in range(guards):
            senses = {"thief": [frame - 5, 0] if frame < 9 else None}
            senses |= {"position": [0, guard / 100], "ammo": 4} if frame == 0 else {}
            lines = {"lines": [1 if frame == 3 else 2]} if frame in (0, 3, 8) else {}
            yield {"step": guard, "dt": 0.5, "senses": senses} | lines


def text_of(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("manor.toml", VOCABULARY), ("guard.bot", GUARD), ("bug.jsonl", text_of(entries()))):
        (tmp_path / name).write_text(text)
    fc.load_bot("guard.bot", vocabulary=fc.Vocabulary.load("manor.toml")).export("guard.brain")
    return tmp_path


def test_the_agents_and_what_they_sensed_are_in_the_replay(folder):
    replay = fc.replay_recording("bug.jsonl", "guard.brain")
    states = replay.states()
    assert (replay.bots, replay.result.game_seconds) == (("guard", "others"), 5)
    assert states["x"][:, 1].tolist() == pytest.approx([*range(-5, 4), 3], abs=0.01)
    assert states["alive"][:, 1].tolist() == [1] * 9 + [0]
    assert states["ammo"][-1, 0] == 4


def test_every_change_of_order_is_recorded_in_its_own_frame(folder):
    (folder / "bug.jsonl").write_text(text_of(entries(guards=30)))
    reader = ReplayReader(fc.replay_recording("bug.jsonl", "guard.brain").data)
    thoughts, plans = reader.sheet("thoughts/0"), reader.about["facts"]["brains"][0]["plans"]
    frames = [frame for frame, count in enumerate(thoughts.counts) for _ in range(count)]
    rows = zip(frames, thoughts.columns["bot"], thoughts.columns["plan"], strict=True)
    chasing = {(frame, bot) for frame, bot, plan in rows if plans[int(plan)]["lines"][0]["number"] == 1}
    assert chasing >= {(3, guard) for guard in range(30)}
    assert {frame for frame, _ in chasing} == set(range(3, 8))


@pytest.mark.parametrize("options", [[], ["--vocabulary", "manor.toml"], ["--map", "arena:1"]])
def test_the_command_writes_a_page_beside_the_recording(folder, run, options):
    assert run("replay", "bug.jsonl", "--bot", "guard.bot", *options)[:2] == (
        0,
        "10 frames, 5.0 s. The replay is bug.html\n",
    )
    assert fc.Replay.load("bug.html").bots[0] == "guard"


def test_another_bot_is_told_from_the_one_that_played(folder):
    other = fc.compile_bot(GUARD.replace("< 3", "< 2"), vocabulary=fc.Vocabulary.load("manor.toml"))
    with pytest.warns(
        fc.InputWarning, match=r"bug.jsonl:6: At 1.50 s, agent 0 followed the lines \[1\] in the game"
    ):
        fc.replay_recording("bug.jsonl", other)


def test_a_recording_that_a_crash_cut_short_still_plays(folder):
    (folder / "bug.jsonl").write_text(text_of(entries())[:-9])
    with pytest.warns(fc.InputWarning, match="last line is cut short"):
        assert fc.replay_recording("bug.jsonl", "guard.brain").result.ticks == 9


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        (0, "Game started", "not a recording"),
        (0, '{"recording": 2}', "format 2, not 1"),
        (1, '{"done": 0}', "bug.jsonl:2: There is no living agent 0"),
        (3, "{", "bug.jsonl:4: This line is not a JSON object"),
        (3, '{"step": 0, "dt": "soon"}', "bug.jsonl:4: dt: "),
        (3, '{"step": 0, "senses": 3}', "bug.jsonl:4: The senses or entities here are damaged"),
        (3, '{"step": 0, "senses": {"ammo": "lots"}}', "bug.jsonl:4: The sense 'ammo' must be a number"),
        (3, '{"jump": 0}', "bug.jsonl:4: This line says neither"),
    ],
)
def test_a_damaged_line_is_named(folder, line, text, message):
    lines = text_of(entries()).splitlines()
    lines[line] = text
    (folder / "bug.jsonl").write_text("\n".join(lines))
    with pytest.raises(fc.InputError, match=message):
        fc.replay_recording("bug.jsonl", "guard.brain")


@pytest.mark.parametrize("case", ["planners", "states", "tactics"])
def test_a_case_of_the_conformance_suite_plays_as_a_recording(tmp_path, run, case):
    _, *lines = suite.read_entries(suite.CASES / f"{case}.jsonl")
    for line in (line for line in lines if "step" in line):
        line["lines"] = [order["line"] for order in line["expect"]["orders"]]
    (tmp_path / "case.jsonl").write_text(
        text_of([{"recording": 1}, *(line for line in lines if "ask" not in line)])
    )
    command = ["replay", str(tmp_path / "case.jsonl"), "--bot", str(suite.CASES / f"{case}.brain")]
    if case == "tactics":
        assert "--tactical-map" in run(*command).err
        command += ["--tactical-map", str(suite.CASES / "level.tactics")]
    status, _, error = run(*command)
    assert (status, "followed" in error) == (0, False), error
