"""The conformance suite, on all three runtimes. FIELDCRAFT_PROGRAMS sets how many random programs it has."""

import os

import pytest
import suite

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.brains.compiler.linker import link
from fieldcraft.brains.vm.format import Candidates, Op, TacticalFunction
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.core.tables import as_dicts

CASES = sorted(suite.CASES.glob("*.jsonl"))
PROGRAMS = int(os.environ.get("FIELDCRAFT_PROGRAMS", "150"))


@pytest.fixture(scope="module", params=["javascript", "csharp"])
def runner(request):
    if request.param == "javascript":
        return [request.getfixturevalue("node"), str(suite.FOLDER / "runner.js")]
    return [
        *request.getfixturevalue("dotnet_build")(suite.FOLDER / "csharp" / "Conformance.csproj"),
        "brains",
    ]


@pytest.fixture(scope="module")
def random_transcript(tmp_path_factory):
    return suite.write_random(tmp_path_factory.mktemp("programs"), PROGRAMS)


def answers_of_python(path):
    runner = suite.PythonRunner(path.parent)
    return [answer for entry in suite.read_entries(path) if (answer := runner.answer(entry))]


def test_the_cases_use_every_kind_of_node_and_every_operation():
    programs = [program_of(fc.load_bot(case.with_suffix(".brain"))) for case in CASES]
    bytecode = link(programs).bytecode
    code = as_dicts(bytecode.code)
    assert {node.kind for program in programs for node in program.nodes} == set(NodeKind)
    assert {step["operation"] for step in code} == set(Op)
    assert {step["slot"] for step in code if step["operation"] == Op.CALL} == set(TacticalFunction)
    assert {query.candidates for query in bytecode.queries} == set(Candidates)


def test_the_random_programs_run_every_kind_of_node(random_transcript):
    states = (entry["expect"]["state"] for entry in suite.read_entries(random_transcript) if "ask" in entry)
    saved = {name.partition(":")[0] for state in states for name in state["nodes"]}
    instant = {NodeKind.CHECK}  # which leaves nothing in a saved agent, unless it is in a PARALLEL
    assert saved >= {kind.name.lower() for kind in set(NodeKind) - instant}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_python_passes_a_case(case):
    assert suite.differences(case, answers_of_python(case)) == []


def test_a_wrong_answer_is_found():
    answers = answers_of_python(CASES[0])
    answers[5]["status"] = "asleep"
    [difference] = suite.differences(CASES[0], answers)
    assert 'at /status, expected "' in difference
    assert suite.differences(CASES[0], answers[:5])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_runtime_passes_a_case(runner, case):
    assert suite.check(case, *runner) == []


def test_a_runtime_agrees_with_python_on_random_programs(runner, random_transcript):
    assert suite.check(random_transcript, *runner) == []
