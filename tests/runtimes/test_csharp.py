"""The C# runtime, apart from what test_conformance.py and test_tactical_maps.py check."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import reduce

import pytest
import suite

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.brains.export.brain_file import brain_bytes
from fieldcraft.brains.export.names import names_source
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.vm.node_kinds import NodeKind

from support import ROOT

PACKAGE = ROOT / "runtimes" / "csharp"
RUNNER = suite.FOLDER / "csharp"
CASES = sorted(suite.CASES.glob("*.jsonl"))
TRIALS = int(os.environ.get("FIELDCRAFT_DAMAGE_TRIALS", "50"))  # of each kind of damage, for each case

BOTS = {
    "guard": """
VAR alerts: number
IF distance(foe) < 10 AND foe.armour < 1 THEN Move foe speed=2
ELSE Move home speed=x
""",
    "scout": "IF belief(self) > 0 THEN Rest",
    "timer": "PARAM pace = 1\nTEAM VAR starts: number\nSET starts = starts + 1\n"
    "FORCE SUCCESS TIMEOUT 2.5s Rest\nMove home speed=pace",
    "edited": "TEAM VAR starts: number\nSET starts = starts + 10\nRest",
}

# What the suite's programs seldom or never have, and the C# does in a way of its own.
RARITIES = {
    "nested ranks": "IF rank(rank(x) + count(a)) < 1 THEN Move home speed=rank(y)\nELSE Rest",
    "two words of bits": "".join(f"VAR f{bit}: fact\n" for bit in range(70))
    + "".join(
        f"ACTION A{bit}\n  NEEDS {f'f{bit - 1}' if bit else 'a'} AND NOT f{bit}\n"
        f"  GIVES f{bit}\n  WAIT 0.1s\n"
        for bit in range(70)
    )
    + "PLAN LIMIT 80\n  WANT f69",
    "numbers as text": "ACTION Use(n: number, m: number, k: number)\n  Rest\nTASK Try\n  METHOD\n"
    "    DO Use(y * 1234565, x * 999999.5, health / 7000)\n"
    "    DO Use(x + 100000.5, y / 1e5, x * 0.0001)\nPLAN Try",
}

AWKWARD = {
    "game": "class",
    "senses": {
        **dict.fromkeys(
            ["sense", "equals", "toString", "_", "__arglist", "x²", "x³", "\U0001d465", "größe"], "fact"
        ),
        **dict.fromkeys(["numberSense", "foeArmour", "int", "lightLabel"], "number"),
        "foe": {"type": "entity", "fields": {"armour": "number", "label": ["value__", "default"]}},
        "light": ["lightLabel", "ß", "sS_"],
        "mood": {"type": "number", "labels": [["a", "b"], ["c", "d"]]},
        "order": "point",
    },
    "actions": {
        "bot": {"arguments": {"action": ["x"], "channel": 1}, "channel": "event"},
        "To": {"arguments": {"string": 1, "foe": "entity", "foeId": 2}},
        "number": {"arguments": {"sense": ["one", "two"]}},
        "order": {"arguments": {"extensions": "point"}},
    },
}
USE_OF_NAMES = """
using System;
using System.IO;
using System.Runtime.CompilerServices;
using Fieldcraft;
using SuiteVocabulary;

static class UseOfNames
{
    [ModuleInitializer]
    public static void Run()
    {
        Agent agent = Brain.Load(File.ReadAllBytes("typed.brain")).Spawn();
        agent.Set(Sense.Light, LightLabel.Dim);
        agent.Set(Sense.BodyDry, BodyDryLabel.Wet);
        agent.Set(Sense.Foe, (1, 2), id: 7);
        foreach (Order order in agent.Step(1))
        {
            Console.WriteLine(order.BotAction() switch
            {
                BotAction.Fire =>
                    $"{order.BotChannel()} {order.FirePower()} {order.FireAt()} {order.FireAtId()}",
                _ => $"{order.ShoutWord() == ShoutWordLabel.Help}",
            });
        }
    }
}
"""
EMPTY_PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net9.0</TargetFramework>
    <LangVersion>9.0</LangVersion>
    <RollForward>Major</RollForward>
    <InvariantGlobalization>true</InvariantGlobalization>
    <UseAppHost>false</UseAppHost>
    <NuGetAudit>false</NuGetAudit>
    <RunAnalyzers>false</RunAnalyzers>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <GenerateDocumentationFile>true</GenerateDocumentationFile>
    <RestoreSources>feed</RestoreSources>
    <RestorePackagesPath>packages</RestorePackagesPath>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="Fieldcraft" Version="*" /></ItemGroup>
</Project>
"""


def output_of(*command, given=""):
    done = subprocess.run(
        list(map(str, command)), input=given, capture_output=True, encoding="utf-8", timeout=600, check=False
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def runner(dotnet_build):
    return dotnet_build(RUNNER / "Conformance.csproj")


@pytest.fixture(scope="module")
def brains(tmp_path_factory):
    """A folder with the brains that ApiChecks.cs loads."""
    folder = tmp_path_factory.mktemp("brains")
    shutil.copy(suite.CASES / "level.tactics", folder)
    bots = {}
    for name, source in BOTS.items():
        (folder / f"{name}.bot").write_text(source)
        bots[name] = fc.load_bot(folder / f"{name}.bot", vocabulary=suite.VOCABULARIES[2])
    bots["faster"] = bots["timer"].with_parameters({"pace": 5})
    bots["foreign"] = fc.load_bot("rusher")
    for name, bot in bots.items():
        bot.export(folder / f"{name}.brain")
    return folder


@pytest.mark.parametrize(
    "check", re.findall(r"public void (\w+)", (RUNNER / "ApiChecks.cs").read_text("utf-8"))
)
def test_the_api(runner, brains, check):
    output_of(*runner, "check", brains, check)


def test_it_agrees_with_python_on_rare_programs(runner, tmp_path):
    entries = []
    for name, source in RARITIES.items():
        bot = fc.compile_bot(source, vocabulary=suite.VOCABULARIES[2])
        for seed in range(3):
            entries += suite.transcript(bot, tmp_path / f"{name}.brain", seed, 60)
    suite.write_entries(tmp_path / "rare.jsonl", entries)
    assert suite.check(tmp_path / "rare.jsonl", *runner, "brains") == []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_damage_gives_an_error_or_a_working_brain(runner, case):
    outcomes = json.loads(output_of(*runner, "damage", case, TRIALS))
    for kind in ("cut file", "changed file", "cut file, repaired", "cut state"):
        assert outcomes[f"{kind}: refused"] == TRIALS
    for kind in ("changed file, repaired", "changed state"):
        assert min(outcomes[f"{kind}: refused"], outcomes[f"{kind}: worked"]) > TRIALS / 20


def test_nodes_may_nest_as_deep_as_the_format_allows_and_no_deeper(runner, tmp_path):
    program = program_of(fc.compile_bot("Rest", vocabulary=suite.VOCABULARIES[2]))
    [*_, leaf] = program.nodes
    suite.write_entries(
        tmp_path / "deep.jsonl",
        [{"load": "deep.brain"}, {"spawn": 0, "seed": 0}, {"step": 0, "dt": 1, "senses": {}}, {"ask": 0}],
    )

    def play(depth):
        node = reduce(lambda child, _: IRNode(NodeKind.SEQUENCE, leaf.line, (child,)), range(depth - 2), leaf)
        deep = replace(program, plan=replace(program.plan, children=(node,)))
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(10 * depth)
        try:
            data = brain_bytes("deep", BotSource(leaf.line.file, "Rest", (), ()), deep)
        finally:
            sys.setrecursionlimit(limit)
        (tmp_path / "deep.brain").write_bytes(data)
        return output_of(*runner, "brains", tmp_path / "deep.jsonl")

    assert '"action":"Rest"' in play(1000)
    with pytest.raises(AssertionError, match="nest too deep"):
        play(1001)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_step_allocates_nothing(runner, case):
    assert output_of(*runner, "allocations", case).strip() == "0"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_python_plays_a_recording_to_the_same_orders(runner, case):
    heading, *recording = map(json.loads, output_of(*runner, "record", case).splitlines())
    load, *entries = suite.read_entries(case)
    assert heading == {"recording": 1, "brain": case.stem}
    python, answers = suite.PythonRunner(case.parent), []
    python.answer(load)
    for entry in recording:
        if answer := python.answer(entry):
            answers.append(answer)
            lines = [order["line"] for order in answer["orders"]]
            assert python.playback.recorded_lines[entry["step"]] == lines
    assert answers == [entry["expect"] for entry in entries if "step" in entry]
    assert any("block" in entry for entry in recording) == ("tactical_map" in load)


def test_the_protocol_helper_answers_and_bounds_its_cache(runner, brains, tmp_path):
    def request(match, file, **more):
        teams = [{"file": str(file)}, {"file": "any other AI"}]
        fields = {"format": 1, "match": match, "seed": 7, "settings": {"bonus": 0.5}, "teams": teams}
        return json.dumps(fields | {"map": None, "unknown": [{}]} | more) + "\n"

    guard = brains / "guard.brain"
    copies = [shutil.copy(guard, tmp_path / f"é{number}.brain") for number in range(64)]
    requests = [request(0, guard), request(1, guard, frames=True), request(2, guard, format=2)]
    requests += [request(3, brains / "guard.bot"), request(4, tmp_path / "lost.brain")]
    requests += [*(request(5, copy) for copy in copies), request(6, guard)]
    lines = output_of(*runner, "check", brains, "Serve", given="".join(requests)).splitlines()
    plain, framed, newer, wrong, lost, *_, last = [json.loads(line) for line in lines if line.startswith("{")]

    assert {key: value for key, value in plain.items() if value is not None} == {
        "match": 0,
        "scores": [7.5, 0],
        "ticks": 1,
        "seconds": 0.5,
        "ending": "time",
        "columns": {"cached": [1, 0]},
        "fired": [[0, 3], None],
    }
    bot = {"id": 4, "team": 0, "x": 1.5, "y": -2, "health": 1, "line": 3}
    assert framed == plain | {"match": 1, "frames": [{"bots": [bot], "scores": [7.5, 0]}]}
    assert (newer["match"], "format 1" in newer["error"]) == (2, True)
    assert "guard.bot: This is not a .brain file" in wrong["error"]
    assert "lost.brain" in lost["error"]
    assert (last["match"], last["columns"]) == (6, {"cached": [0, 0]})


@pytest.mark.usefixtures("runner")  # which has built the library
def test_the_package_runs_the_tutorial_with_generated_names(dotnet, dotnet_build, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "engines.md").read_text(encoding="utf-8")
    for code in re.findall(r"^```(?:toml|bot|csharp)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        (tmp_path / code.split()[1]).write_text(code)
    assert run(*re.search(r"^fieldcraft (export .*)", page, re.MULTILINE)[1].split()).status == 0

    bundled = [
        program_of(fc.load_bot("rusher")).vocabulary,
        program_of(fc.load_bot("fsm", game="space")).vocabulary,
    ]
    for vocabulary in (*bundled, fc.Vocabulary(AWKWARD), suite.VOCABULARIES[2]):
        path = tmp_path / f"{vocabulary.game}.cs"
        path.write_text(names_source(vocabulary, path), encoding="utf-8")
    typed = "IF light is dim AND body is wet THEN PARALLEL\n  Fire at=foe\n  Shout word=help"
    fc.compile_bot(typed, vocabulary=suite.VOCABULARIES[2]).export("typed.brain")
    (tmp_path / "UseOfNames.cs").write_text(USE_OF_NAMES)

    output_of(dotnet, "pack", PACKAGE, "--no-build", "--disable-build-servers", "--output", "feed")
    (tmp_path / "Game.csproj").write_text(EMPTY_PROJECT)
    printed = output_of(*dotnet_build(tmp_path / "Game.csproj")).splitlines()
    assert printed == ["Weapon 2 (1, 2, 0) 7", "True", re.search(r"Both print `(.*?)`", page)[1]]


def test_the_package_suits_unity():
    wanted = runpy.run_path(str(ROOT / "runtimes" / "unity_meta.py"))["meta_files"]()
    found = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.meta")}
    assert found == wanted, "run `python runtimes/unity_meta.py`"
    for source in PACKAGE.rglob("*.cs"):  # Unity does not read the project file
        assert source.read_text(encoding="utf-8").startswith("#nullable enable\n"), source
    version = json.loads((PACKAGE / "package.json").read_text(encoding="utf-8"))["version"]
    assert version == fc.__version__
    assert f"<Version>{version}</Version>" in (PACKAGE / "Fieldcraft.csproj").read_text(encoding="utf-8")
