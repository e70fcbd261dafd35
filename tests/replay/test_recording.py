"""What is recorded is checked against the engine, stepped by itself."""

import json
from itertools import pairwise

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.games.registry import GAMES
from fieldcraft.replay import recording
from fieldcraft.replay.format import ReplayReader
from fieldcraft.replay.recording import LiveStream

from support import ROOT

TOLERANCES = {"ctf": 1 / 512, "space": 1 / 32, "networked": 1 / 32}


def rows_of(replay, name):
    """Each as a dict, with its frame, and with words for labelled numbers."""
    sheet = ReplayReader(replay.data).sheet(name)
    frames = np.repeat(np.arange(len(sheet.counts)), sheet.counts).tolist()
    values = {
        key: [sheet.labels[key][int(value)] for value in column] if key in sheet.labels else column.tolist()
        for key, column in sheet.columns.items()
    }
    return [{"frame": frame} | {key: values[key][row] for key in values} for row, frame in enumerate(frames)]


@pytest.mark.parametrize("name", TOLERANCES)
def test_a_replay_has_the_states_and_the_events_of_the_match(name, matches, recorded):
    (bots, options), replay = matches[name], recorded(name)
    ticks, states = list(fc.simulate(bots, **options)), replay.states()
    assert (replay.result.digest, replay.result.teams) == (ticks[-1].result.digest, ticks[-1].result.teams)
    for column in states.keys() & ticks[0].states.keys():
        truth = np.array([tick.states[column] for tick in ticks], float)
        tolerance = TOLERANCES[name] if column in "xyz" else 0.005
        np.testing.assert_allclose(states[column][1:], truth, rtol=0, atol=tolerance + 1e-9, err_msg=column)

    kinds = {"hit", "death", "capture"} | ({"shot", "pickup", "drop"} if name == "ctf" else set())
    happened = [(t.number, e.kind, e.bot, e.other) for t in ticks for e in t.events if e.kind in kinds]
    noted = [
        (r["frame"], r["kind"], r["bot"], None if r["other"] < 0 else r["other"])
        for r in rows_of(replay, "events")
    ]
    assert noted == happened
    assert {kind for _, kind, *_ in noted} >= {"hit", "death"}


@pytest.mark.parametrize("name", ["ctf", "space"])
def test_at_every_tick_the_lit_lines_and_their_values_are_those_that_explain_gives(name, recorded, started):
    replay, match = recorded(name), started(name)
    brains = ReplayReader(replay.data).about["facts"]["brains"]
    notes = {(r["frame"], r["bot"]): r for team in (0, 1) for r in rows_of(replay, f"thoughts/{team}")}
    latest, compared = {}, 0
    for tick in range(1, 200):
        match.advance(1)
        for bot in (1, 7):
            brain, note = brains[bot // 5], latest.setdefault(bot, {})
            note |= notes.get((tick, bot), {})
            if not (reasons := match.explain(bot)):
                continue
            plan = brain["plans"][int(note["plan"])]
            assert [line["number"] for line in plan["lines"]] == [reason.line.number for reason in reasons]
            for line, reason in zip(plan["lines"], reasons, strict=True):
                for index in line["reads"] or (plan["goals"] if reason.line.code == "GOALS" else ()):
                    readout, value = brain["readouts"][index], note[str(index)]
                    told = reason.values[readout["name"]]
                    if readout["labels"]:
                        assert readout["labels"][int(value)].lower() in str(told).lower().split()
                    else:
                        number = {"out": -np.inf, "infinite": np.inf}.get(told, told)
                        assert value == pytest.approx(number, rel=5e-4)
                    compared += 1
    assert compared > 300


def test_a_planned_path_keeps_to_the_floor_and_is_the_way_that_a_lone_bot_then_walks(lanes):
    idler = fc.compile_bot("ELSE Move currentPoint")
    replay = fc.record(
        fc.compile_bot("ELSE Move enemyBase"), idler, map=lanes, settings={"team_size": 1, "duration": 40}
    )
    planned = [
        (row["x"], row["y"]) for row in rows_of(replay, "routes") if (row["frame"], row["bot"]) == (1, 0)
    ]
    states = replay.states()
    walked = shapely.LineString(np.column_stack([states["x"][:, 0], states["y"][:, 0]]))
    assert walked.length > 80
    assert lanes.floor.buffer(0.3).contains(shapely.LineString(planned))
    assert shapely.LineString(planned).buffer(1).intersection(walked).length > 0.9 * walked.length


def test_the_terrain_layers_hold_what_the_analysis_says(lanes, recorded):
    stored, terrain = ReplayReader(recorded("ctf").data), fc.analyze(lanes)
    assert len(stored.sheet("chokepoints").columns["x0"]) == len(terrain.chokepoints)
    skeleton = np.column_stack(list(stored.sheet("skeleton").columns.values()))
    np.testing.assert_allclose(skeleton, terrain.skeleton.reshape(-1, 4), atol=0.01)
    for name, raster in stored.about["facts"]["rasters"].items():
        values = stored.sheet(name).columns["value"].reshape(-1, raster["columns"])
        y, x = (np.indices(values.shape) + 0.5) * raster["cell"]
        truth = getattr(terrain, name)(np.stack([raster["left"] + x, raster["top"] + y], axis=-1))
        assert np.nanmax(np.abs(values - truth.clip(max=raster["most"]))) < raster["most"] / 100


def test_beliefs_and_links_are_the_peers_own_and_the_focus_is_among_the_peers(matches, recorded, started):
    (bots, options), match = matches["networked"], started("networked")
    assert 7 not in ReplayReader(recorded("networked").data).about["facts"]["network"]["peers"]
    replay = fc.record(*bots, **options, focus=7)
    match.advance(100)
    interface, states = match.world.interface, replay.states()
    known = columns(interface.known)[7, : interface.known_counts[7]]
    beliefs = [row for row in rows_of(replay, "beliefs") if (row["frame"], row["peer"]) == (100, 7)]
    assert [row["bot"] for row in beliefs] == known["player"].tolist() != []
    believed = [states["x"][100, int(row["bot"])] + row["error_x"] for row in beliefs]
    np.testing.assert_allclose(believed, known["x"], atol=0.6)
    assert max(abs(row["error_x"]) for row in beliefs) > 5
    links = [row["host"] for row in rows_of(replay, "links") if (row["frame"], row["peer"]) == (100, 7)]
    assert links == known["player"].tolist()


def test_a_moving_point_is_sampled_but_its_first_and_last_places_are_exact():
    bot = fc.compile_bot(
        "GAME space\nVAR trail: point\nALWAYS\n  IF time < 2.55 THEN SET trail = self\nSeek centre"
    )
    replay = fc.record(bot, "fsm", settings={"team_size": 50, "duration": 4})
    rows = [row for row in rows_of(replay, "places") if row["bot"] == 0 and not row["action"]]
    assert [row["frame"] for row in rows] == [1, 10, 20, 27]
    np.testing.assert_allclose([row["x"] for row in rows], replay.states()["x"][[0, 9, 19, 25], 0], atol=0.6)


def test_a_python_bot_of_a_custom_game_has_its_orders_and_targets_recorded():
    class Fickle:
        turns = 0

        def decide(self, senses):
            self.turns += 1
            return ("Move", "hill") if self.turns <= 3 else "Shove"

    game = ROOT / "examples" / "12_hill" / "hill.py"
    replay = fc.record("climber", Fickle, game=game, settings={"team_size": 40, "duration": 0.6})
    plans = ReplayReader(replay.data).about["facts"]["brains"][1]["plans"]
    thoughts, places = ([r for r in rows_of(replay, n) if r["bot"] == 41] for n in ("thoughts/1", "places"))
    orders = [(row["frame"], *plans[int(row["plan"])]["actions"]) for row in thoughts]
    assert orders == [(0, "Move hill"), (3, "Shove")]
    assert [(row["frame"], row["holds"]) for row in places] == [(0, "point"), (3, "nothing")]


def test_chat_has_every_message_and_what_it_said(recorded):
    replay = recorded("space")
    (form,) = ReplayReader(replay.data).about["facts"]["messages"]
    chat, states = rows_of(replay, "chat"), replay.states()
    assert (form["name"], len(chat)) == ("contact", replay.result.teams[0]["messages"])
    for row in chat:  # a dragon tells where its nearest enemy is
        enemies = np.column_stack([states[axis][row["frame"] - 1, 5:] for axis in "xyz"])
        told = [row[str(column)] for column in form["fields"][0]["columns"]]
        assert np.linalg.norm(enemies - told, axis=1).min() < 0.1


@pytest.mark.parametrize("is_hidden", [False, True])
def test_hiding_the_source_leaves_none_of_its_words_in_the_file(is_hidden):
    words = ("zebraNote", "zebraPlace", "zebraMood", "ZebraState", "zebraComment", "zebraFoe")
    bot = fc.compile_bot(
        "GAME space\nMESSAGE zebraNote(zebraPlace: point)\nLET zebraMood = shield > 0  # zebraComment\n"
        "VAR zebraFoe: entity\n"
        "ALWAYS\n  SAY zebraNote(centre)\nSTATES\n  STATE ZebraState\n    IF zebraMood THEN Seek centre\n"
    )
    replay = fc.record(bot, "fsm", settings={"duration": 1}, hide_source=is_hidden)
    everything = json.dumps(ReplayReader(replay.data).about) + replay.html()
    assert [word in everything for word in words] == [not is_hidden] * len(words)


def test_a_replay_names_no_folder_and_has_the_files_that_a_bot_uses(tmp_path, lanes):
    (tmp_path / "lib.bot").write_text("TREE Fetch\n  Attack flagPoint\n")
    (tmp_path / "main.bot").write_text('USE "lib.bot"\nELSE DO Fetch\n')
    about = ReplayReader(fc.record(tmp_path / "main.bot", "guard", map=lanes).data).about
    brain = about["facts"]["brains"][0]
    assert [file["name"] for file in brain["files"]] == ["main.bot", "lib.bot"]
    assert {"file": 1, "number": 2, "role": "acts", "reads": []} in brain["plans"][0]["lines"]
    assert tmp_path.name not in json.dumps(about)


def test_the_same_match_gives_the_same_bytes_however_it_is_gathered(matches, recorded, monkeypatch):
    bots, options = matches["ctf"]
    assert fc.record(*bots, **options).data == recorded("ctf").data
    monkeypatch.setattr(recording, "_ROWS_PER_BATCH", 70)
    piecemeal = fc.record(*bots, **options)
    for name in ("events", "routes", "flag"):
        assert rows_of(piecemeal, name) == rows_of(recorded("ctf"), name)


def test_replays_are_small(recorded):
    assert len(recorded("ctf").html()) < 330_000
    crowd = fc.record("dragon", "fsm", settings={"team_size": 500, "duration": 15})
    assert len(crowd.html()) < 20e6 / 4


def test_a_match_too_long_to_hold_is_refused(lanes, monkeypatch):
    with pytest.raises(fc.InputError, match="shorter --duration"):
        fc.record("dragon", "fsm", settings={"duration": 86400})
    monkeypatch.setattr(recording, "MAX_VALUES", 10_000)  # this one might have ended at any moment
    with pytest.raises(fc.InputError, match="limit of 10,000 values"):
        fc.record("tactician", "rusher", map=lanes)


@pytest.mark.parametrize(
    ("focus", "message"), [(10, "no bot 10"), (-1, "whole number"), ("3", "whole number")]
)
def test_a_focus_must_be_one_of_the_bots(focus, message, lanes):
    with pytest.raises(fc.InputError, match=message):
        fc.record("rusher", "guard", map=lanes, focus=focus)


def test_a_game_with_no_viewer_is_recorded_from_its_ticks(matches, recorded_bare):
    (bots, options), replay = matches["space"], recorded_bare("space")
    ticks = list(fc.simulate(bots, **options))
    np.testing.assert_array_equal(replay.states()["x"], np.float32([tick.states["x"] for tick in ticks]))
    assert len(rows_of(replay, "events")) == sum(len(tick.events) for tick in ticks)
    deaths = [row["deaths"] for row in rows_of(replay, "teams")[-2:]]
    assert deaths == [team["deaths"] for team in replay.result.teams]
    assert "brains" not in ReplayReader(recorded_bare("space", hide_source=True).data).about["facts"]


@pytest.mark.parametrize("play_tick", [lambda match: match.advance(1), lambda match: match.step()])
def test_a_live_stream_tells_what_a_replay_does(play_tick, recorded, started):
    match, replay = started("space"), recorded("space")
    stream = LiveStream(GAMES["space"], match, [fc.load_bot("dragon"), fc.load_bot("fsm")], None)
    frames = [json.loads((play_tick(match), stream.frame())[1]) for _ in range(150)]
    assert all(later["seconds"] > earlier["seconds"] for earlier, later in pairwise(frames))
    np.testing.assert_allclose(
        [f["sheets"]["bots"]["y"] for f in frames], replay.states()["y"][1:151], atol=0.04
    )
    told = [bot for frame in frames for bot in frame["sheets"]["events"]["bot"]]
    assert told == [row["bot"] for row in rows_of(replay, "events") if row["frame"] <= 150] != []
