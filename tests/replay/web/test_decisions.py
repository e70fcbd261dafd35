"""When the page says that a bot decided, and at what it aims. `explain` and `simulate` are the reference."""

import json
import re
import sys
from typing import ClassVar

import numpy as np
import pytest
from tactical_bots import Hide

import fieldcraft as fc
from fieldcraft.replay.format import ReplayReader

from replay_page import captions, press, seek, texts
from support import SAMPLES

TIMED = "IF time < 0.45 THEN {0}\nIF time < 1.05 THEN {1}\nELSE {0}"


@pytest.fixture(autouse=True)
def small_window(page):
    page.set_viewport_size({"width": 900, "height": 500})


class Tag:
    """Each bot steps along x. Its rival has an id that is no bot's number. An agent joins in tick 2."""

    vocabulary = fc.Vocabulary(
        {
            "game": "tag",
            "senses": {"time": "number", "rival": "entity", "ball": "entity", "home": "point"},
            "actions": {"Chase": {"target": "point"}, "Rest": {}},
        }
    )
    settings: ClassVar = {"team_size": 8, "duration": 1.5}
    ticks_per_second = 30

    def play(self, setup):
        size = setup.settings["team_size"]
        x, y = np.zeros(2 * size), np.arange(2.0 * size)
        for tick in range(100):
            for team, crowd in enumerate(setup.teams):
                if tick == 2:
                    crowd.add(1)
                rival = (1 - team) * size + 2
                senses = {"time": tick * setup.dt, "rival": (x[rival], y[rival]), "rival.id": 700}
                crowd.step(
                    setup.dt, senses | {"ball": (9, 4), "ball.id": 3, "home": (-2, 5), "position": (0, 0)}
                )
            x += 0.1
            yield fc.Snapshot(bots={"x": x, "y": y}, teams={"score": np.zeros(2)})


def seconds_in(text):
    minutes, seconds = re.search(r"(\d+):([\d.]+)", text).groups()
    return 60 * int(minutes) + float(seconds)


def assert_dated_as(decisions, page, bot):
    """The bot's latest changes of plan have the dates of `decisions`, and light their lines then."""
    seek(page, 1e6, bot)
    listed = [seconds_in(text) for text in texts(page, ".changes time")]
    assert listed == pytest.approx([each.game_seconds for each in decisions[::-1][:5]], abs=0.0051)
    assert len(listed) >= 2
    for decision in decisions[1:][-2:]:
        seek(page, decision.game_seconds)
        lit = texts(page, ".line:is(.acts, .leads, .cause) .number")
        assert sorted(map(int, lit)) == sorted(reason.line.number for reason in decision.reasons)


@pytest.mark.parametrize("name", ["ctf", "space", "custom"])
def test_changes_of_plan_are_dated_as_explain_dates_them(name, page, show, lanes):
    source, options = {
        "ctf": (TIMED.format("Move myBase", "Attack flagPoint"), {"map": lanes}),
        "space": (TIMED.format("Seek centre", "Seek myBase"), {}),
        "custom": (TIMED.format("Chase home", "Rest"), {"game": Tag}),
    }[name]
    bot = fc.compile_bot(source, game=options.get("game", name))
    options["settings"] = {"duration": 2.5}
    show(fc.record(bot, bot, **options))
    decisions = fc.explain(bot, bot, index=7, **options)
    assert_dated_as(decisions, page, 7)
    seek(page, when := decisions[1].game_seconds)
    assert seconds_in(*texts(page, ".clock time")) == pytest.approx(when, abs=0.0051)
    assert seconds_in(*texts(page, "section:has(> .senses) .aside")) == pytest.approx(when, abs=0.0051)
    assert float(*texts(page, ".senses .used dd")) == pytest.approx(when, abs=0.0051)  # the sense `time`
    if name == "ctf":
        assert "OrderAttack" in texts(page, ".stats > div")


def test_an_external_games_changes_of_plan_are_dated_as_explain_dates_them(page, show, tmp_path):
    frames = [
        {"bots": [{"team": bot // 8, "x": bot, "y": 0, "line": 1 + tick // 5 % 2} for bot in range(16)]}
        for tick in range(14)
    ]
    answer = json.dumps({"scores": [0, 0], "seconds": 1.4, "frames": frames})
    (tmp_path / "game.py").write_text(
        "import json, sys\nfor line in sys.stdin:\n"
        f"    print(json.dumps({answer} | {{'match': json.loads(line)['match']}}), flush=True)\n"
    )
    (game := tmp_path / "game.toml").write_text(
        'game = "lines"\n[senses]\nready = "fact"\n[actions.Rest]\n[actions.Strike]\n'
        f"[run]\ncommand = {json.dumps([sys.executable, '-S', 'game.py'])}\n"
    )
    (bot := tmp_path / "one.bot").write_text("IF ready THEN Strike\nELSE Rest\n")
    show(fc.record(bot, bot, game=game))
    assert_dated_as(fc.explain(bot, bot, game=game, index=3), page, 3)


def test_a_replay_of_the_released_version_is_dated_as_explain_dates_it(page, show):
    replay = fc.Replay.load(SAMPLES / "replays" / "space-1.html")
    about = ReplayReader(replay.data).about
    options = {"seed": int(about["seed"]), "settings": about["settings"]}
    assert fc.play(*replay.bots, **options).digest == replay.result.digest
    show(replay)
    seek(page, 1e6, 0)
    listed = {seconds_in(text) for text in texts(page, ".changes time")}
    assert listed
    assert listed <= {round(each.game_seconds, 1) for each in fc.explain(*replay.bots, **options)}


@pytest.mark.parametrize("name", ["ctf", "custom"])
def test_a_query_is_dated_as_explain_dates_it(name, page, show):
    game = Hide if name == "custom" else name
    bot = fc.compile_bot("QUERY Near WITHIN 3\n  SCORE 1\nSEQUENCE\n  WAIT 0.3s\n  Move Near", game=game)
    options = {"game": game, "map": "keep", "settings": {"duration": 1.2, "team_size": 6}}
    show(fc.record(bot, bot, **options))
    for index in (1, 2):
        asked = next(each for each in fc.explain(bot, bot, index=index, **options) if len(each.reasons) > 2)
        seek(page, asked.game_seconds - 0.1, index)
        assert texts(page, "button.query") == []
        seek(page, asked.game_seconds)
        assert texts(page, ".queries .aside") == [f"as judged at 0:0{asked.game_seconds:.1f}"]


def test_a_message_is_dated_when_its_sender_said_it(page, show):
    bot = fc.compile_bot("GAME space\nMESSAGE clock(now: number)\nALWAYS\n  EVERY 1s SAY clock(time)\nWAIT")
    show(fc.record(bot, bot, settings={"duration": 1.5, "team_size": 2}), "t=1")
    entries = texts(page, ".chat .entry")
    assert [seconds_in(entry) for entry in entries] == [float(entry.split("now ")[1]) for entry in entries]
    assert seconds_in(entries[0]) == 1


@pytest.mark.parametrize("name", ["ctf", "two_flags"])
def test_a_dead_bot_has_no_order(name, page, show, matches, recorded):
    frame, bot = np.argwhere(recorded(name).states()["alive"] == 0)[0].tolist()
    show(recorded(name), f"t={(frame + 3) / 10}&bot={bot}")
    assert texts(page, ".plan") == ["No order: it is out of play"]
    assert texts(page, ".line:is(.acts, .leads)") == texts(page, ".senses:visible > div") == []
    assert texts(page, ".cause-of-death")[0].endswith(f"is killed at 0:{frame / 10:04.1f}")
    if name == "ctf":
        assert "Ordernone" in texts(page, ".stats > div")
    else:  # it returns
        bots, options = matches[name]
        assert_dated_as(fc.explain(*bots, index=bot, **options), page, bot)


def test_a_bots_target_and_variables_are_named_and_marked_in_ctf(page, show, lanes):
    bot = fc.compile_bot(
        "VAR start: point\nVAR mate: entity\nVAR unset: point\n"
        "SEQUENCE\n  SET start = myBase\n  SET mate = nearestAlly\n  Defend mate",
        name="pal",
        game="ctf",
    )
    replay = fc.record(bot, "rusher", map=lanes, settings={"team_size": 2, "duration": 1})
    x, y = ReplayReader(replay.data).about["facts"]["bases"][0]
    show(replay, "t=0.5&bot=0")
    assert texts(page, ".targets") == ["Defend → pal #1"]
    start, *others = texts(page, ".places dd")
    assert (json.loads(f"[{start[1:-1]}]"), others) == (pytest.approx([x, y], abs=0.1), ["pal #1", "missing"])
    drawn, mate = captions(page), page.evaluate("player.toScreen(1)")
    assert drawn.keys() >= {"Defend #1", "mate #1", "start"}
    assert drawn["Defend #1"] == pytest.approx(mate, abs=25)
    page.get_by_role("button", name="Places").click()
    assert "start" not in captions(page)


def test_a_ships_target_is_the_one_that_it_pursues_in_every_tick_of_a_large_match(page, show):
    bot = fc.compile_bot("GAME space\nIF nearestEnemy is known THEN Pursue nearestEnemy\nELSE Seek centre")
    settings = {"team_size": 30, "duration": 4, "vision": 5000, "radius": 1500, "respawn": "scattered"}
    show(replay := fc.record(bot, bot, settings=settings), "t=0&bot=0")
    states = replay.states()
    places = np.stack([states[axis][:-1] for axis in "xyz"], axis=2)
    gaps = np.linalg.norm(places[:, 30:] - places[:, :30, None].swapaxes(0, 1), axis=3)
    nearest = 30 + gaps.argmin(axis=2)  # [ship, frame]
    lives_on = (states["life"][2:, :30] == states["life"][:-2, :30]).T
    switches = np.argwhere((np.diff(nearest) != 0) & lives_on)[:3].tolist()
    assert len(switches) == 3
    for ship, frame in switches:
        for when in (frame, frame + 1):
            seek(page, when / 10, ship)
            assert texts(page, ".targets") == [f"Pursue → {bot.name} #{nearest[ship, when]}"]


def test_an_entity_of_a_custom_game_is_named_as_a_bot_only_if_it_is_one(page, show):
    source = "VAR toy: entity\nVAR den: point\nSEQUENCE\n  SET toy = ball\n  SET den = home\n  Chase rival"
    bot = fc.compile_bot(source, name="it", game=Tag)
    show(fc.record(bot, bot, game=Tag), "t=1&bot=9")
    assert texts(page, ".targets") == ["Chase → it #2"]
    assert texts(page, ".places dd") == ["entity 3 at (9, 4)", "(-2, 5)"]
    assert captions(page).keys() >= {"Chase #2", "toy", "den"}
    press(page, "p", "p")
    assert texts(page, ".targets") == ["Chase → it #10"]
