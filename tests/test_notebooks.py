"""What each result shows in a notebook, what printing it gives, and its flat rows."""

import base64
import csv
import html
import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import fieldcraft as fc
from fieldcraft.lab.sockets import load_test, loopback
from fieldcraft.lab.tuning import tuner
from fieldcraft.lab.tuning.result import OpponentScore
from fieldcraft.replay import file as replay_file

NAME = "<i>$x$</i>&amp;"  # markup, a formula and an entity, which must all stay text
SHORT = {"duration": 10}
LOAD_METRICS = dict.fromkeys(
    ("ticks", "packets_received", "states_received", "neighbours", "update_age", "hit_rate"), 0
)


@cache
def bot():
    return fc.compile_bot(f"Move flagPoint  # {NAME}", name=NAME)


@cache
def level():
    return replace(fc.load_map("keep"), name=NAME)


@cache
def terrain():
    return fc.analyze(level(), radius=0.4)


@cache
def findings():
    return fc.tournament(bot(), "rusher", "guard", pairs=2, settings=SHORT)


@cache
def overlays():
    return fc.compare_overlays(f"{NAME}=server", "psense", peers=10, seeds=2, settings={"duration": 4})


@cache
def replay():
    return fc.record(bot(), "guard", settings=SHORT)


def tuning():
    figures = {"gain": 0.2, "interval": (0.1, 0.3), "search_matches": 200, "test_matches": 40}
    maps = {"unseen": "seeds", "tuning_maps": ("lanes",), "test_maps": ("lanes",)}
    changes = {"showings": (OpponentScore(NAME, 0.4, 0.6),), "changes": {"dash": (1.0, 2.5)}}
    return fc.Tuning(bot(), bot(), "better", **figures, **maps, **changes)


def load():
    return fc.LoadTest(
        NAME, 2, 5, 0, "finished", 1, 1, (), LOAD_METRICS, {"seconds": [1, 2], "recall": [1, 1]}
    )


def loopback_check():
    return fc.LoopbackCheck(NAME, 2, 2, 0, 1, {"recall": 1}, {"recall": 1, "ticks": 9, "late_ticks": 0}, ())


CASE_TABLES = ("ranking", "meetings", "by_map", "columns")
FEATURES = ("chokepoints", "regions", "junctions", "dead_ends", "cover_spots", "ambush_spots")
# How to make each result, and the tables that its `rows` takes.
RESULTS = {
    "Bot": (bot, ()),
    "Comparison": (lambda: fc.compare(bot(), "guard", pairs=2, settings=SHORT), ("overall", "maps")),
    "Decision": (lambda: fc.explain(bot(), "guard", settings=SHORT)[0], ()),
    "Findings": (findings, CASE_TABLES),
    "Level": (level, ()),
    "LoadTest": (load, ("metrics", "series")),
    "LoopbackCheck": (loopback_check, ()),
    "MatchResult": (lambda: fc.play(f"{NAME}=dragon", "fsm", settings=SHORT), ("teams", "series")),
    "OverlayAverage": (lambda: overlays().averages[0], ()),
    "OverlayComparison": (overlays, ("runs", "averages", "series")),
    "OverlayRun": (lambda: overlays().runs[0], ("metrics", "series")),
    "Replay": (replay, ()),
    "Standings": (lambda: findings().cases[0], CASE_TABLES),
    "TacticalMap": (lambda: terrain().tactical_map(), ()),
    "Terrain": (terrain, FEATURES),
    "Tick": (lambda: next(fc.simulate(["rusher", "guard"])), ("states", "controls")),
    "Tuning": (tuning, ("showings", "changes")),
}


def having(method):
    return [name for name in fc.__all__ if hasattr(getattr(fc, name), method)]


def shown(value):
    """What IPython sends to a notebook for a cell's last value, by media type."""
    return DisplayFormatter().format(value)[0]


def words_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", " ", markup)).split()


def without_times(text):
    """The words of a summary, without the figures that depend on the machine's speed."""
    return re.sub(
        r", analysed in \S+ s|\S+ CPU|(?m:^ *(microseconds per step|Times real time).*)", "", text
    ).split()


@pytest.mark.parametrize("name", having("_repr_html_"))
def test_a_display_keeps_names_as_text_and_adds_nothing_to_the_notebook(name):
    display = shown(RESULTS[name][0]())
    markup = display["text/html"]
    assert display.keys() == {"text/plain", "text/html"}
    assert ("flagPoint" if name == "Decision" else NAME) in " ".join(words_of(markup))
    plain_tags = {"div", "p", "strong", "br", "pre", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<(\w+)", markup)) <= plain_tags | {"img", "iframe"}
    assert all(address.startswith("data:image/") for address in re.findall(r' src="([^"]*)', markup))


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_in_a_list_takes_one_short_line(name):
    text = shown([RESULTS[name][0]()])["text/plain"]
    assert len(text) < 300
    assert "\n" not in text


@pytest.mark.parametrize("name", having("rows"))
def test_rows_are_flat_and_plain(name):
    make, tables = RESULTS[name]
    result = make()
    for rows in (result.rows(), *map(result.rows, tables)):
        assert {tuple(row) for row in rows} == {tuple(pd.DataFrame(rows).columns)}
        assert {type(value) for row in rows for value in row.values()} <= {str, int, float, bool, type(None)}
    if tables:
        assert result.rows() == result.rows(tables[0])
        with pytest.raises(fc.InputError, match=f"no table '{tables[1]}z'. Did you mean '{tables[1]}'"):
            result.rows(f"{tables[1]}z")


def test_rows_hold_the_results_own_figures():
    rank, ranking = findings().ranking[1], pd.DataFrame(findings().rows()).set_index("bot")
    assert tuple(ranking.loc[rank.name, ["rating", "rating_low", "rating_high"]]) == (
        rank.rating,
        *rank.interval,
    )

    runs, averages = pd.DataFrame(overlays().rows()), pd.DataFrame(overlays().rows("averages"))
    assert list(averages.bytes_up) == pytest.approx(list(runs.groupby("overlay", sort=False).bytes_up.mean()))
    interval = overlays().averages[1].metrics["bytes_up"].interval
    assert (averages.bytes_up_low[1], averages.bytes_up_high[1]) == interval

    states = pd.DataFrame(replay().rows())
    np.testing.assert_equal(states.pivot(index="frame", columns="bot").x.to_numpy(), replay().states()["x"])
    assert states.game_seconds.max() == replay().result.game_seconds

    gaps, regions = (pd.DataFrame(terrain().rows(table)) for table in ("chokepoints", "regions"))
    assert list(zip(gaps.x, gaps.y, strict=True)) == [gap.position for gap in terrain().chokepoints]
    assert list(terrain().region_at(regions[["x", "y"]].to_numpy())) == list(regions.index)


def test_a_studys_rows_name_their_case(tmp_path):
    (study := tmp_path / "study.toml").write_text('bots = ["rusher", "guard"]\n[sweep]\nteam_size = [1, 2]')
    result = fc.run_study(study, pairs=2, settings=SHORT)
    first, second = (case.name for case in result.cases)
    assert [row["case"] for row in result.rows()] == [first, first, second, second]
    [row], [contrast] = result.rows("contrasts"), result.contrasts
    assert (row["baseline"], row["case"]) == (first, second)
    assert (row["difference_low"], row["difference_high"]) == contrast.interval


def test_the_rows_of_overlay_runs_are_those_of_results_csv_even_if_a_setting_is_for_one_overlay(tmp_path):
    settings = {"duration": 2, "server.network_round": 100}
    rows = fc.compare_overlays("ideal", "server", peers=3, settings=settings, out=tmp_path).rows()
    assert [row["setting_network_round"] for row in rows] == [None, 100]
    as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows]
    assert as_text == list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    ("command", "make"),
    [
        ("match rusher guard --duration 10", lambda: fc.play("rusher", "guard", settings=SHORT)),
        ("match rusher guard --duration 10", lambda: fc.record("rusher", "guard", settings=SHORT).result),
        (
            "match rusher guard --duration 10",
            lambda: [*fc.simulate(["rusher", "guard"], settings=SHORT)][-1].result,
        ),
        (
            "match dragon fsm --duration 10 --overlay server",
            lambda: fc.play("dragon", "fsm", settings=SHORT | {"overlay": "server"}),
        ),
        ("map marsh", lambda: fc.load_map("marsh")),
        ("analyze keep", lambda: fc.analyze("keep")),
        ("net --peers 10 --duration 10", lambda: fc.compare_overlays(peers=10, settings=SHORT)),
    ],
)
def test_printing_a_result_gives_what_its_command_prints(run, command, make):
    assert without_times(str(make())) == without_times(run(*command.split()).out)


def test_printing_decisions_gives_what_explain_prints(run):
    decisions = "\n".join(map(str, fc.explain("guard", "rusher", settings=SHORT)))
    assert run("match", "guard", "rusher", "--duration", 10, "--explain", 0).out.startswith(
        f"{decisions}\n\n"
    )


def test_printing_a_test_on_sockets_gives_what_its_command_prints(run, monkeypatch):
    """Real packets vary, so the commands are handed the results."""
    monkeypatch.setattr(load_test, "run_load_test", lambda *_, **__: load())
    monkeypatch.setattr(loopback, "run_loopback", lambda *_, **__: loopback_check())
    assert run("loadtest", "client.py", "127.0.0.1:1").out == f"{load()}\n"
    assert run("loopback", "overlay.py").out == f"{loopback_check()}\n"


@pytest.mark.parametrize(
    ("command", "make"),
    [
        ("compare rusher guard", lambda **run: fc.compare("rusher", "guard", **run)),
        (
            "tournament rusher guard wanderer",
            lambda **run: fc.tournament("rusher", "guard", "wanderer", **run),
        ),
        ("run study.toml", lambda **run: fc.run_study("study.toml", **run)),
    ],
)
def test_printing_a_run_gives_its_commands_verdict_and_a_notebook_shows_the_rest_too(
    run, command, make, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text('bots = ["rusher", "guard"]\n[sweep]\nteam_size = [1, 2]')
    result, printed = make(pairs=2, settings=SHORT), run(*command.split(), "--pairs", 2, "--duration", 10).out
    assert str(result) == printed.splitlines()[0]
    assert without_times(" ".join(words_of(shown(result)["text/html"]))) == without_times(printed)


def test_a_tuning_prints_and_shows_what_its_command_prints(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tuner, "tune", lambda *_, **__: tuning())
    printed = run("tune", "guard", "--out", "new.bot").out.partition("Wrote")[0]
    assert str(tuning()) == printed.splitlines()[0]
    assert words_of(shown(tuning())["text/html"]) == printed.split()


def test_a_comparison_of_overlays_prints_a_screenful_and_its_runs_a_line_each():
    comparison = fc.compare_overlays(peers=10, settings=SHORT)
    assert len(str(comparison)) < 2500
    assert len(repr(comparison)) < 100
    assert len(repr(comparison.runs) + repr(comparison.averages)) < 500


def test_a_loaded_replays_result_prints_its_bots(tmp_path):
    replay().save(tmp_path / "replay.html")
    assert re.search(rf"bot +{re.escape(NAME)} +guard", str(fc.Replay.load(tmp_path / "replay.html").result))


def test_a_tactical_map_from_a_file_has_rows_but_no_picture(tmp_path):
    terrain().tactical_map().save(tmp_path / "keep.tactics")
    loaded = fc.load_tactical_map(tmp_path / "keep.tactics")
    assert shown(loaded).keys() == {"text/plain"}
    assert loaded.rows() == terrain().tactical_map().rows()


def test_pictures_neither_follow_nor_change_the_users_matplotlib_style():
    with matplotlib.rc_context({"figure.facecolor": "black", "savefig.transparent": True}):
        before = dict(matplotlib.rcParams.copy())
        markup, _ = shown(level())["text/html"], shown(overlays())
        assert dict(matplotlib.rcParams.copy()) == before
    image = Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]*)', markup)[1])))
    assert image.getpixel((0, 0)) == (255, 255, 255, 255)


def test_showing_a_result_imports_neither_pandas_nor_ipython_nor_pyplot():
    script = """
import json, sys
import fieldcraft as fc
level, result = fc.load_map("lanes"), fc.MatchResult(0, "score", 1, 1, ({"score": 1},), ((),), 1, 0, "")
level._repr_html_(), result._repr_html_(), result.rows()
print(json.dumps(list(sys.modules)))"""
    modules = json.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )
    assert {"pandas", "IPython", "matplotlib.pyplot", "matplotlib"} & set(modules) == {"matplotlib"}


def test_a_huge_replay_says_how_to_watch_it(monkeypatch):
    monkeypatch.setattr(replay_file, "_MAX_INLINE_BYTES", 100_000)
    markup = shown(replay())["text/html"]
    assert len(markup) < 1000
    assert 'over the limit of 0.1 MB for a notebook. Write it with .save("replay.html")' in html.unescape(
        markup
    )


def test_two_replays_in_one_page_both_play_and_each_takes_its_own_keys(page):
    page.emulate_media(reduced_motion="reduce")  # so that neither starts by itself
    page.set_viewport_size({"width": 700, "height": 700})
    page.set_content(shown(replay())["text/html"] * 2)
    first, second = (element.content_frame() for element in page.query_selector_all("iframe"))
    for frame in (first, second):
        frame.wait_for_function("() => window.player")
    for frame, other in ((second, first), (first, second)):
        frame.locator("canvas").first.click(position={"x": 5, "y": 200})
        start, others = (each.evaluate("player.state().seconds") for each in (frame, other))
        page.keyboard.press("Space")
        frame.wait_for_function("start => player.state().seconds > start", arg=start)
        page.keyboard.press("Space")
        assert other.evaluate("player.state().seconds") == others
