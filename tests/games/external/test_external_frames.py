"""Replays from the frames that an external game sends."""

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.games.external.answers import WrongAnswerError
from fieldcraft.games.external.frames import read_frames

PAIR = "strong.json", "weak.json"
RESULT = fc.MatchResult(0, "score", 3, 6.0, ({"score": 5}, {"score": 1}), ((), ()), 0, 0.0, "")


def bot(team=0, x=0, y=0, **more):
    return {"team": team, "x": x, "y": y, **more}


def test_frames_are_asked_for_only_for_a_replay_and_change_no_result(duel):
    played, replay = fc.play(*PAIR, game=duel.file), fc.record(*PAIR, game=duel.file)
    assert [request.get("frames") for request in duel.requests] == [None, True]
    assert replay.result.digest == played.digest
    scores = [team["score"] for team in played.teams]
    assert replay.states()["x"] == pytest.approx(np.outer(range(4), scores))


def test_a_match_can_be_stepped_through_and_explained_by_its_lines(duel, readable_brains):
    game = duel.declare(words=True)
    ticks = list(fc.simulate(["aimer.bot", "weak.json"], game=game))
    assert [(tick.game_seconds, bool(tick.result)) for tick in ticks] == [(0.5, 0), (1, 0), (1.5, 0), (2, 1)]
    (decision,) = fc.explain("aimer.bot", "weak.json", game=game)
    assert [str(reason) for reason in decision.reasons] == ["aimer.bot:2: IF aim > 0 THEN Rest"]
    assert fc.explain("aimer.bot", "weak.json", game=game, index=1) == []
    with pytest.raises(fc.InputError, match="from 0 to 1"):
        fc.explain("aimer.bot", "weak.json", game=game, index=2)


def test_bots_may_come_and_go():
    ann, bo, cy = {"id": "ann", "team": 1}, {"id": 7, "team": 0}, {"id": "cy", "team": 0}
    frames = read_frames(
        [
            {"bots": [bot(**ann, x=1, ammo=3), bot(**bo, x=2, health=None)], "scores": [1, 0]},
            {
                "bots": [bot(**bo, x=6), bot(**cy, x=9)],
                "events": [{"kind": "shot", "bot": 7, "other": "ann"}],
            },
            {
                "bots": [bot(**cy, x=9, alive=False), bot(**bo, x=6)],
                "events": [{"kind": "death", "bot": "cy"}],
            },
        ],
        RESULT,
    )
    states = {name: column.tolist() for name, column in frames.states.items()}
    assert states["team"][0] == [0, 0, 1]
    assert states["x"] == [[2, 9, 1], [6, 9, 1], [6, 9, 1]]
    assert states["alive"] == states["health"] == [[1, 0, 1], [1, 1, 0], [1, 0, 0]]
    assert (states["vx"][1], states["ammo"][0]) == ([2, 0, 0], [0, 0, 3])
    assert frames.scores.tolist() == [[1, 0], [1, 0], [5, 1]]
    assert frames.events == [(), (fc.Event("shot", 0, 2), fc.Event("death", 2)), (fc.Event("death", 1),)]


@pytest.mark.parametrize(
    ("frames", "what"),
    [
        *((bad, '"frames"') for bad in ([], {}, [[1]])),
        ([{}], '"bots" of frame 0'),
        ([{"bots": []}], '"bots"'),
        *(([{"bots": [bot(team)]}], 'each "team" in frame 0') for team in (2, None, 0.5, True)),
        ([{"bots": [bot()]}, {"bots": [bot(1)]}], '"team" of bot 0 in frame 1'),
        *(([{"bots": [bot(x=x)]}], 'each "x" in frame 0') for x in (None, "1", float("nan"))),
        ([{"bots": [bot(mood="sad")]}], 'each "mood" in frame 0'),
        ([{"bots": [bot(line=-1)]}], 'each "line" in frame 0'),
        ([{"bots": [bot(**{"#": 1})]}], "a column's name"),
        ([{"bots": [bot(id=1), bot(id=1)]}], 'each "id" in frame 0'),
        ([{"bots": [bot(id=[1])]}], 'each "id" in frame 0'),
        ([{"bots": [bot()], "scores": [1]}], '"scores" of frame 0'),
        ([{"bots": [bot()], "events": [1]}], '"events" of frame 0'),
        ([{"bots": [bot()], "events": [{"bot": 0}]}], '"kind" of an event in frame 0'),
        ([{"bots": [bot()], "events": [{"kind": "hit", "bot": 1}]}], '"bot" of an event in frame 0'),
        ([{"bots": [bot(id=number)]} for number in range(4000)], "frames times bots times columns"),
    ],
)
def test_each_rule_of_a_frame_is_checked(frames, what):
    with pytest.raises(WrongAnswerError, match=f"^{what} must be"):
        read_frames(frames, RESULT)
