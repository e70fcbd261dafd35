"""Every snippet, command and link of the manual is run or followed."""

import re
import runpy
import shlex
import shutil
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
import typer

import fieldcraft as fc
from fieldcraft.cli.app import build_app

from support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The squad tutorial's bots and commands are for the example's game, so test_squad_example.py runs them.
# The page on external games needs Node, and games/external/test_external_manual.py runs it.
# The page on engines has a vocabulary of its own, and the tests in runtimes/ run it.
# The page on editors needs Neovim, and lsp/test_neovim.py runs it.
_RUN_ELSEWHERE = ("squad-tutorial", "external-games", "engines", "editors")
RUN_HERE = [page for page in PAGES if page.stem not in _RUN_ELSEWHERE]

# Outside the tutorial, a command is run as it is written but with less to do.
_BRIEF = "--pairs 2 --duration 2"
SMALLER = {
    "compare": _BRIEF,
    "tournament": _BRIEF,
    "run": _BRIEF,
    "match": "--duration 2",
    "net": "--duration 2",
    "tune": f"{_BRIEF} --budget 200",
}
# These need a server or many minutes, so here they are only parsed. They have tests of their own.
ONLY_PARSED = re.compile(
    r"fieldcraft (studio|loadtest|loopback)|--cluster|planetlab"
    r"|run (awareness|morris-powered|wulffert-claims|wulffert-table)"
)
OTHER_PROGRAMS = ("git", "pip", "dask")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def provide(name, run):
    """Make a file that a page takes its reader to have."""
    path, bot = Path(name), fc.load_bot("rusher").source
    if name.endswith(".bot"):
        for file in {Path(name.replace("*", student)) for student in ("ann", "bo")}:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(bot)
    elif name == "town.tmx":
        shutil.copy(SAMPLES / "maps" / "hall.tmx", path)
    elif name == "sewers.tmx":
        path.write_text(
            '<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">'
            '<tileset firstgid="1" name="stone" tilewidth="8" tileheight="8" tilecount="30"/>'
            '<layer name="Ground" width="2" height="1"><data encoding="csv">1,10</data></layer></map>'
        )
    elif name == "track.yaml":
        Path("track.pgm").write_bytes(b"P5 8 8 255 " + bytes(8) + b"\xfe" * 56)
        thresholds = "occupied_thresh: 0.6, free_thresh: 0.2, negate: 0"
        path.write_text(f"{{image: track.pgm, resolution: 1, origin: [-4, -4, 0], {thresholds}}}")
    elif name == "old.html":
        shutil.copy(SAMPLES / "replays" / "ctf-1.html", path)
    elif name == "mine.py":
        assert run("new", name).status == 0
    elif name == "league":
        fc.compare("rusher", "guard", pairs=9, settings={"duration": 2}, out=name)


def shrink(words):
    line = shlex.join(words) + " --generate 2" * (words[0] == "tune" and "--map" not in words)
    line = re.sub(r"(--(?:generate|peers|team-size) )[\d,]+", r"\g<1>2", line)
    return shlex.split(f"{line} {SMALLER.get(words[0], '')}")


def obey(line, run, monkeypatch, *, in_full):
    """Returns what the command printed."""
    program, *words = shlex.split(line, comments=True)
    if program == "cd":
        monkeypatch.chdir(words[0])
    elif program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
    elif program not in OTHER_PROGRAMS:
        assert program == "fieldcraft"
        if ONLY_PARSED.search(line):
            typer.main.get_command(build_app()).commands[words[0]].make_context(words[0], words[1:])
            return ""
        if not in_full:
            words = shrink(words)
        for flag, word in pairwise(words):
            if flag not in ("new", "--out", "--replay") and not Path(word).exists():
                provide(word, run)
        outcome = run(*words)
        assert outcome.status == 0, f"{line}\n{outcome.err}"
        return outcome.out
    return ""


@pytest.mark.parametrize("page", [page for page in RUN_HERE if blocks(page)], ids=lambda page: page.stem)
def test_the_snippets_and_commands_of_a_page_run_in_turn(page, run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    names, printed = {}, ""
    for kind, code in blocks(page):
        if kind == "python":
            exec(code, names)
            printed += capsys.readouterr().out
        elif kind == "sh":
            lines = code.splitlines()
            printed = "".join(obey(line, run, monkeypatch, in_full=page.stem == "tutorial") for line in lines)
        elif kind == "text":
            assert [line for line in code.splitlines() if line not in printed] == []
        elif kind == "toml" and "bots" in tomllib.loads(code):
            Path("dash.toml").write_text(code)
            assert fc.run_study("dash.toml", pairs=1, settings={"duration": 2}).matches
        elif kind == "toml":
            assert fc.Vocabulary(tomllib.loads(code)).actions
        elif kind == "json":
            Path("yard.geojson").write_text(code)
            assert fc.load_map("yard.geojson").markers
        else:
            assert kind == "bot"
            bot = fc.compile_bot(code)
            assert bot.warnings == ()
            mode = "two_flags" if page.stem == "two-flags" else "classic"
            assert any(fc.play(bot, "wanderer", settings={"mode": mode}).fired[0])
            if name := re.match(r"# (\w+\.bot)\n", code):
                Path(name[1]).write_text(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text] == []


@pytest.mark.parametrize("game", ["ctf", "space"])
def test_a_games_reference_is_what_it_declares(game, run):
    page = (ROOT / "docs" / f"{game}-reference.md").read_text(encoding="utf-8")
    tables = page[page.index("\n## ") + 1 :]
    assert tables == run("list", "words", "settings", "--markdown", "--game", game).out, "run `make docs`"


def test_the_api_reference_is_what_the_docstrings_say_and_leaves_nothing_undescribed():
    page = runpy.run_path(str(ROOT / "docs" / "api.py"))["reference"]()
    assert page == (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), "run `make docs`"
    assert [line for line in page.splitlines() if line.endswith("|  |")] == []
    assert [name for name in fc.__all__ if f"### `{name}`" not in page] == []
