import json

import pytest

import fieldcraft as fc
from fieldcraft.studio.matches import InputBuffer
from fieldcraft.studio.messages import PlayerInput

OLD, NEW = "ELSE Camp myBase\n", "IF thisBot is carryingFlag THEN Move myBase\nELSE Attack flagPoint\n"


def test_versions_are_compared_just_as_the_command_would(studio):
    studio.write("mine.bot", OLD)
    setup = {"game": "ctf", "bots": ["mine.bot", "rusher"], "drafts": {"mine.bot": NEW}, "seed": 3}
    with studio.connect("compare") as socket:
        socket.send(
            json.dumps({"setup": setup, "name": "mine.bot", "before": OLD, "opponent": "rusher", "pairs": 10})
        )
        comparisons = json.loads([*socket][-1])["comparisons"]
    new, old = fc.compile_bot(NEW, name="New mine"), fc.compile_bot(OLD, name="Old mine")
    expected = [
        fc.compare(*pair, pairs=10, seed=3) for pair in ((new, old), (new, "rusher"), (old, "rusher"))
    ]
    assert [comparison["summary"] for comparison in comparisons] == list(map(str, expected))
    assert comparisons[0]["verdict"] == "a"


def test_play_waits_for_the_person_and_then_runs_tick_by_tick_to_the_end(studio):
    with studio.connect("play") as socket:
        socket.send(json.dumps({"game": "space", "bots": ["fsm", "fsm"], "settings": {"duration": "0.3"}}))
        assert isinstance(socket.recv(), bytes)
        assert json.loads(socket.recv())["seat"]["aiming"] == "stick"
        socket.send(json.dumps({"paused": True}))
        with pytest.raises(TimeoutError):
            socket.recv(0.25)
        socket.send(json.dumps({"held": ["fire"]}))
        ticks = list(map(json.loads, socket))
    assert [json.loads(tick["frame"])["seconds"] for tick in ticks] == [0.1, 0.2, 0.3]
    assert ticks[-1]["dashboard"]["gauges"][1] == {"label": "Energy", "value": pytest.approx(0.92), "full": 1}
    assert ticks[-1]["ending"]["summary"].startswith("A draw")


def test_input_that_is_not_a_number_never_reaches_the_game(studio):
    with studio.connect("play") as socket:
        socket.send(json.dumps({"game": "ctf", "bots": ["rusher", "rusher"]}))
        socket.send(json.dumps({"aim": [float("nan"), 0]}))
        assert "aim" in json.loads([*socket][-1])["error"]


def test_a_tap_between_two_ticks_counts_once():
    inputs = InputBuffer()
    inputs.add(PlayerInput(held={"lock", "forward"}))
    inputs.add(PlayerInput(held={"forward"}))
    first, second = inputs.take(), inputs.take()
    assert (first.held, first.pressed) == ({"lock", "forward"}, {"lock", "forward"})
    assert (second.held, second.pressed) == ({"forward"}, set())
