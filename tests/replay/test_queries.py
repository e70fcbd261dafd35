"""The queries in a replay, against `explain` in the same match played again."""

import math
from collections import Counter

import numpy as np
import pytest
import shapely
from tactical_bots import HIDER, Hide

import fieldcraft as fc
from fieldcraft.games.kit import query_trace
from fieldcraft.games.kit.decision_trace import rounded
from fieldcraft.lab.match import load_matchup
from fieldcraft.replay.format import ReplayReader, decode, encode, quantise

CAUSES = [None, "claimed by an ally", "no score"]


def samples_of(replay):
    """Each row of the sheet "queries", read as docs/replays.md says."""
    reader = ReplayReader(replay.data)
    sheet, candidates = reader.sheet("queries"), reader.sheet("candidates").columns
    teams, first = replay.states()["team"][0].astype(int), 0
    for row, frame in enumerate(np.repeat(np.arange(len(sheet.counts)), sheet.counts)):
        sample = {
            name: column[row] if name in "xy" else int(column[row]) for name, column in sheet.columns.items()
        }
        rows = slice(first, first := first + sample["stored"])
        team, facts = teams[sample["bot"]], reader.about["facts"]
        query = facts["queries"]["of_team"][team][sample["query"]]
        lines = facts["brains"][facts["brain_of_team"][team]]["files"][query["file"]]["text"].split("\n")
        causes = CAUSES + [lines[number - 1].strip() for number in query["filters"]]
        own = {name: column[rows] for name, column in candidates.items()}
        yield sample | query | {"frame": int(frame), "candidates": own, "causes": causes}


def assert_agrees(sample, reason):
    counts = {cause: count for n, cause in enumerate(sample["causes"]) if (count := sample[f"count{n}"])}
    assert counts == Counter(each.rejection for each in reason.candidates)
    assert sample["found"] == (reason.values[sample["name"]] != "missing")
    stored = sample["candidates"]
    places = np.array([each.position for each in reason.candidates])
    for row, place in enumerate(zip(stored["x"], stored["y"], strict=True)):
        given = reason.candidates[np.linalg.norm(places - place, axis=1).argmin()]
        assert math.dist(given.position, place) < 0.01
        assert sample["causes"][int(stored["verdict"][row])] == given.rejection
        assert given.is_answer == (row == sample["answer"])
        if given.rejection is None:
            scores = [stored[f"score{line}"][row] for line in range(len(given.scores))]
            assert np.allclose(scores, given.scores, rtol=1e-3)


def compare_with_explain(replay, match, first_frame):
    """Check every sample. Returns how many ticks late each change of a recorded bot's answer was sampled."""
    samples, shown, late, lateness = list(samples_of(replay)), {}, Counter(), []
    names = {sample["name"] for sample in samples}
    recorded = ReplayReader(replay.data).about["facts"]["queries"]["recorded"]
    for frame in range(first_frame, first_frame + replay.result.ticks):
        match.advance(1)
        for bot in recorded:
            asked = {
                name: reason
                for reason in match.explain(bot) or ()
                for name in names & {*reason.values}
                if "candidates" in reason.values
            }
            own = shown.setdefault(bot, {})
            for sample in (each for each in samples if (each["frame"], each["bot"]) == (frame, bot)):
                if sample["asked"]:
                    assert_agrees(sample, asked[sample["name"]])
                    own[sample["name"]] = asked[sample["name"]].values[sample["name"]]
                else:
                    del own[sample["name"]]
            answers = {name: reason.values[name] for name, reason in asked.items() if name != "Buddy"}
            late[bot] = (
                0 if answers == {name: own[name] for name in own.keys() - {"Buddy"}} else late[bot] + 1
            )
            lateness.append((bot, late[bot]))
    return lateness


def start(bots, game=None, level="keep", seed=1):
    matchup = load_matchup(bots, game, None)
    return matchup.arena(fc.load_map(level)).start(matchup.bots, seed)


def test_capture_the_flag_records_each_answer_in_its_tick_and_the_match_is_unchanged(squad, squad_replay):
    assert squad_replay.result.digest == fc.play(squad, "wanderer", map="keep", seed=2).digest
    lateness = compare_with_explain(squad_replay, start([squad, "wanderer"], seed=2), 1)
    assert {ticks for _, ticks in lateness} == {0}
    kinds = {
        (sample["name"].partition("(")[0], sample["found"])
        for sample in samples_of(squad_replay)
        if sample["asked"]
    }
    assert kinds >= {("Nowhere", 0), ("Flank", 1), ("Overwatch", 1)}


def test_a_custom_game_records_them_too_and_they_are_no_part_of_a_plan():
    hider = fc.compile_bot(HIDER, vocabulary=Hide.vocabulary)
    replay = fc.record(hider, hider, game=Hide, seed=1, focus=2)
    assert replay.result.digest == fc.play(hider, hider, game=Hide, seed=1).digest
    lateness = compare_with_explain(replay, start([hider, hider], Hide), 0)
    assert max(ticks for _, ticks in lateness) <= 1
    assert max(ticks for bot, ticks in lateness if bot == 2) == 0
    buddies = next(sample for sample in samples_of(replay) if (sample["name"], sample["bot"]) == ("Buddy", 0))
    assert sorted(buddies["candidates"]["entity"]) == [1, 2]

    brain = ReplayReader(replay.data).about["facts"]["brains"][0]
    assert {action for plan in brain["plans"] for action in plan["actions"]} <= {
        "Move Cover(seeker, 12, 2)",
        "Move seeker",
    }
    labels = {readout["name"]: readout["labels"] for readout in brain["readouts"]}
    assert labels.keys() == {"Buddy", "walk(seeker)"}
    assert {*labels["Buddy"]} <= {"", "known", "missing"}


def test_queries_may_be_named_like_the_figures_that_explain_gives():
    source = "QUERY score\n  SCORE 1\nQUERY Near WITHIN 3\n  WHERE walk(spot) > 1\n  SCORE -walk(spot)\n"
    source += "IF distance(seeker) > 999 THEN Move score\nMove Near"
    bot = fc.compile_bot(source, vocabulary=Hide.vocabulary)
    replay = fc.record(bot, bot, game=Hide, settings={"duration": 1})
    assert {sample["name"] for sample in samples_of(replay)} == {"Near"}


def test_a_big_match_keeps_the_focused_bot_the_answer_the_best_and_the_true_counts(monkeypatch):
    monkeypatch.setattr(query_trace, "MAX_CANDIDATES", 50)
    bot = fc.compile_bot("QUERY Far\n  SCORE -abs(walk(spot) - 9)\n  KEEP 0\nMove Far", game="ctf")
    replay = fc.record(bot, bot, map="keep", settings={"team_size": 15, "duration": 2}, focus=29)
    samples = list(samples_of(replay))
    bots = {sample["bot"] for sample in samples}
    assert (len(bots), 29 in bots, sum(bot < 15 for bot in bots)) == (13, True, 6)
    for sample in samples:
        assert sample["stored"] == 50 < sample["count0"]
        assert sample["answer"] >= 0
        assert np.sort(sample["candidates"]["score0"])[-10] > -1
        assert sample["candidates"]["score0"].min() < -10


def test_an_answer_that_changes_in_every_tick_cannot_swell_the_replay():
    bot = fc.compile_bot(
        "QUERY Any\n  WHERE distance(spot) > 0\n  SCORE random(0, 1)\n  KEEP 0\nTIMEOUT 0.1 Move Any",
        game="ctf",
    )
    replay = fc.record(bot, "guard", map="keep", settings={"team_size": 1, "duration": 10})
    samples = [sample for sample in samples_of(replay) if sample["asked"]]
    assert len(samples) >= 15
    assert sum(sample["stored"] for sample in samples) <= 3000 + 200 * 10 + 40 * len(samples)
    assert sum(sample["count0"] for sample in samples) > 10_000


def test_nothing_of_them_is_stored_with_hidden_source_or_for_bots_without_queries(squad, recorded):
    hider = fc.compile_bot(HIDER, vocabulary=Hide.vocabulary)
    for replay in (
        fc.record(squad, "wanderer", map="keep", seed=2, hide_source=True, focus=0),
        fc.record(hider, hider, game=Hide, hide_source=True, focus=0),
        recorded("ctf"),
    ):
        reader = ReplayReader(replay.data)
        assert not any(
            word in str(reader.about["facts"]) for word in ("queries", "Cover(", "Nowhere", "Buddy")
        )
        for name in ("queries", "candidates"):
            with pytest.raises(fc.InputError, match="no sheet"):
                reader.sheet(name)


def test_an_unread_number_is_nan_through_rounding_and_the_file(squad_replay):
    odd_nan = np.array([0x7FFF_FFFF_FFFF_FFFF], np.uint64).view(np.float64)[0]
    values = np.array([1.5, math.nan, odd_nan, -math.inf])
    stored = decode(*encode(quantise(rounded(values), None), None, 1), len(values))
    np.testing.assert_array_equal(stored, values)

    reader = ReplayReader(squad_replay.data)
    names = [readout["name"] for readout in reader.about["facts"]["brains"][0]["readouts"]]
    walks = reader.sheet("thoughts/0").columns[str(names.index("walk(contact)"))]
    assert np.isnan(walks[0])
    assert np.isfinite(walks).any()


def test_the_planned_route_of_a_bot_with_avoid_is_the_way_that_it_then_walks():
    cells = np.ones((30, 60), bool)
    cells[20, 8:52] = False
    settings = {
        "team_size": 1,
        "bases": ((5.5, 18.5), (57.5, 2.5)),
        "flag": (30, 10),
        "duration": 25,
        "sight": 2,
    }
    lowest = []
    for avoid in ("", "avoid=point(30, 3)"):
        bots = [fc.compile_bot(text, game="ctf") for text in (f"Move point(55, 18) {avoid}\nWAIT", "WAIT")]
        replay = fc.record(*bots, map=fc.Level.from_grid(cells), settings=settings)
        routes, states = ReplayReader(replay.data).sheet("routes"), replay.states()
        first = slice(routes.counts[routes.counts > 0][0])
        route = shapely.LineString(np.column_stack([routes.columns[axis][first] for axis in "xy"]))
        walked = shapely.LineString(np.column_stack([states[axis][:, 0] for axis in "xy"]))
        assert route.hausdorff_distance(walked) < 1.5
        lowest.append(route.bounds[3])
    assert lowest[0] < 20 < lowest[1]
