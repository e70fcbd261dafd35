"""The JavaScript runtime, beyond the conformance suite: damage, its package, its own API and its helpers."""

import json
import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
import suite

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.brains.export import brain_file
from fieldcraft.brains.export.names import names_source
from fieldcraft.brains.vm.format import Op, TacticalFunction
from fieldcraft.brains.vm.node_kinds import NodeKind

from support import ROOT

PACKAGE = ROOT / "runtimes" / "js"
SCRIPTS = Path(__file__).with_name("javascript")
CASES = sorted(suite.CASES.glob("*.jsonl"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)

MANOR = fc.Vocabulary(
    {
        "senses": {"health": "number", "thief": "entity", "post": "point", "light": ["dark", "lit"]},
        "actions": {"Move": {"target": "point", "arguments": {"speed": 1}}, "Rest": {}},
    }
)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def javascript(node, tmp_path):
    """Runs code in which each of `bots` is a loaded brain, and returns the JSON that it returns."""

    def run(code, vocabulary=MANOR, **bots):
        for name, source in bots.items():
            fc.compile_bot(source, vocabulary=vocabulary).export(tmp_path / f"{name}.brain")
        script = f"""
            import {{ readFileSync }} from "node:fs";
            import {{ FieldcraftError, Recorder, loadBrain }} from "{(PACKAGE / "index.js").as_uri()}";
            const load = (name) => loadBrain(readFileSync(name + ".brain"));
            const [{", ".join(bots)}] = {json.dumps(list(bots))}.map(load);
            function refusal(job) {{
              try {{ job(); }} catch (error) {{
                return error instanceof FieldcraftError ? error.message : undefined;
              }}
            }}
            console.log(JSON.stringify((() => {{ {code} }})()));"""
        return json.loads(output_of(node, "--input-type=module", input=script, cwd=tmp_path))

    return run


@each_case
def test_senses_by_handle_and_orders_in_place_pass_a_case(node, case):
    assert suite.check(case, node, str(SCRIPTS / "by-handle.js")) == []


def test_a_search_whose_states_take_several_words_agrees_with_python(node, tmp_path):
    """JavaScript keeps 32 bits in a word and Python 62, and no program of the suite has that many."""
    facts = [f"f{number}" for number in range(70)]
    actions = [
        f"ACTION Set{fact}\n NEEDS {before} AND NOT {fact}\n GIVES {fact}, NOT {before}\n Rest"
        for before, fact in pairwise(["a", *facts])
    ]
    source = "\n".join([*(f"VAR {fact}: fact" for fact in facts), *actions, "PLAN LIMIT 80\n WANT f69"])
    bot = fc.compile_bot(source, vocabulary=suite.VOCABULARIES[2])
    entries = suite.transcript(bot, tmp_path / "chain.brain", 1, 60)
    suite.write_entries(tmp_path / "chain.jsonl", entries)
    plans = [plan for entry in entries if "ask" in entry for plan in entry["expect"]["plans"]]
    assert max(len(plan["steps"]) for plan in plans) > 62
    assert suite.check(tmp_path / "chain.jsonl", node, str(suite.FOLDER / "runner.js")) == []


def test_a_step_by_handle_allocates_no_object(node):
    """The engine still boxes a number or two, at 16 bytes each. One order would take over 100."""
    flags = "--expose-gc", "--no-concurrent-recompilation", "--min-semi-space-size=32"
    assert float(output_of(node, *flags, SCRIPTS / "allocation.js", suite.CASES / "planners.brain")) < 64


@each_case
def test_python_plays_a_recording_to_the_same_orders(node, case):
    heading, *recorded = map(json.loads, output_of(node, SCRIPTS / "record.js", case).splitlines())
    assert heading == {"recording": 1, "brain": case.stem}
    load, *entries = suite.read_entries(case)
    runner, answers = suite.PythonRunner(case.parent), []
    runner.answer(load)
    for entry in recorded:
        if answer := runner.answer(entry):
            answers.append(answer)
            lines = runner.playback.recorded_lines[entry["step"]]
            assert lines == [order["line"] for order in answer["orders"]]
    assert answers == [entry["expect"] for entry in entries if "step" in entry]
    assert any("block" in entry for entry in recorded) == ("tactical_map" in load)


def test_a_recording_has_only_what_changed_and_can_hold_infinity(javascript):
    code = """
        const recorder = new Recorder(), agent = guard.spawn({ seed: 3, recorder });
        for (const health of [1, 1, Infinity]) agent.step(0.5, { health });
        return recorder.text().split("\\n").slice(1);"""
    assert javascript(code, guard="IF health > 0 THEN Rest") == [
        '{"spawn":0,"seed":3}',
        '{"step":0,"dt":0.5,"senses":{"health":1},"lines":[1]}',
        '{"step":0,"dt":0.5,"senses":{}}',
        '{"step":0,"dt":0.5,"senses":{"health":1e999}}',
        "",
    ]


@pytest.mark.parametrize("kind", ["cut", "flipped"])
def test_a_file_that_is_cut_or_has_a_bit_flipped_is_refused(node, kind):
    tally = json.loads(output_of(node, SCRIPTS / "damage.js", kind, CASES[0], "200"))
    assert tally == {"refused": 200, "worked": 0}


@each_case
@pytest.mark.parametrize("kind", ["repaired", "states"])
def test_damage_that_no_checksum_finds_gives_an_error_or_a_working_agent(node, kind, case):
    assert min(json.loads(output_of(node, SCRIPTS / "damage.js", kind, case, "80")).values()) > 5


def first_node(kind, /, **fields):
    def change(writer):
        row = next(row for row in writer._bytecode.nodes if row.kind == kind)
        for name, value in fields.items():
            setattr(row, name, value)

    return change


def first_instruction(operation, replacement):
    def change(writer):
        index = [step[0] for step in writer._code].index(operation)
        writer._code[index] = replacement

    return change


def first_row(table, **fields):
    def change(writer):
        for name, value in fields.items():
            setattr(getattr(writer._linked.planners.tables, table)[0], name, value)

    return change


def a_query_that_asks(writer):
    line = writer._bytecode.query_lines[0]
    line.code_start, line.code_end = len(writer._code), len(writer._code) + 2
    writer._code += [(Op.CONSTANT, 0, 0), (Op.CALL, TacticalFunction.QUERY, 1)]


def no_end_to_the_subtasks(writer):
    writer._linked.planners.tables.subtasks[-1].kind = 3


FAULTS = {
    "an unknown operation": ("trees", "expressions", first_instruction(Op.NOT, (30, 0, 0))),
    "a jump past the end": ("trees", "expressions", first_instruction(Op.AND, (Op.AND, 999, 0))),
    "a jump backwards": ("trees", "expressions", first_instruction(Op.AND, (Op.AND, -2, 0))),
    "an empty stack": ("trees", "expressions", first_instruction(Op.READ, (Op.NOT, 0, 0))),
    "a slot that is not there": ("trees", "slots", first_instruction(Op.READ, (Op.READ, 99_999, 0))),
    "a query in a query": ("tactics", "expressions", a_query_that_asks),
    "a node beyond its parent": ("trees", "nodes", first_node(NodeKind.ACTION, end=9999)),
    "a leaf with children": ("trees", "nodes", first_node(NodeKind.LOOP, kind=NodeKind.WAIT)),
    "a GOTO to no state": ("states", "nodes", first_node(NodeKind.GOTO, destination=0)),
    "a budget over its limit": ("planners", "planners", first_row("planners", budget=1_000_001)),
    "a record outside the scratch": ("planners", "planners", first_row("problems", record=9999)),
    "another node's operator": ("planners", "planners", first_row("operators", node=0)),
    "subtasks without an END": ("planners", "planners", no_end_to_the_subtasks),
}


def test_each_kind_of_fault_in_a_hand_made_file_is_refused(javascript, tmp_path):
    sources = {case: brain_file.source_in(case.with_suffix(".brain").read_bytes()).source for case in CASES}
    programs = {case: program_of(fc.load_bot(case.with_suffix(".brain"))) for case in CASES}
    for fault, (name, _, change) in FAULTS.items():
        case = suite.CASES / f"{name}.jsonl"
        change(writer := brain_file._BrainWriter(sources[case], programs[case]))
        (tmp_path / f"{fault}.brain").write_bytes(writer.write(name))
    messages = javascript(f"return {list(FAULTS)}.map((name) => refusal(() => load(name)));")
    parts = [message and re.search("its (.*) are not valid", message)[1] for message in messages]
    assert dict(zip(FAULTS, parts, strict=True)) == {fault: part for fault, (_, part, _) in FAULTS.items()}


MISTAKES = {
    "agent.step(0.1, { ...senses, health: undefined, helth: 1 })": (
        'The bot needs the sense "health": a number. Is "helth" misspelt?'
    ),
    "agent.step(0.1, { ...senses, health: NaN })": 'The sense "health" must be a number, not NaN.',
    "agent.step(0.1, { ...senses, light: 'dim' })": 'must be a label from dark, lit, not "dim".',
    "agent.step(0.1, { ...senses, thief: { x: 1, y: 2 } })": "[x, y], or null if missing, not an object.",
    "agent.step(0.1, { ...senses, 'thief.id': -1 })": "must be a whole number, 0 or more, not -1.",
    "agent.step(0.1, { ...senses, health: Infinity })": ':1: The argument "speed" of Move is infinite.',
    "agent.step(0.1, senses, { 7: [1, 2] })": "The entities must be a Map",
    "agent.step(0.1, new Map())": "Give the senses as a plain object",
    "agent.step(-1, senses)": "zero or more, not -1.",
    "agent.step(senses)": "dt is the game seconds",
    "agent.think(0.1)": 'The bot needs the sense "health"',
    "agent.set('health', 1)": "Give a handle from brain.handle(name)",
    "guard.handle('helth')": 'There is no sense "helth". Did you mean "health"?',
    "agent.channel('voice')": 'There is no channel "voice". Choose from: movement.',
    "agent.done(agent.step(0.1, senses))": "done takes one of the orders that step gave",
    "agent.remove(), agent.step(0.1, senses)": "This agent has been removed.",
    "agent.restore(JSON.stringify(agent.state()))": "A state is the object that state() gave",
    "agent.restore({ ...agent.state(), format: 2 })": "Upgrade Fieldcraft.",
    "agent.replaceBrain('guard.brain')": "Give a brain from loadBrain",
    "hider.spawn({ ally: agent })": "An ally must be a living agent of the same brain.",
    "hider.spawn()": "This bot needs a tactical map.",
    "guard.spawn({ seed: 0.5 })": "A seed is a whole number, not 0.5.",
    "guard.spawn({ ally: agent, recorder: new Recorder() })": "one tactical map and one recorder.",
    "loadBrain('guard.brain')": "Give the bytes of a .brain file",
    "loadBrain(new TextEncoder().encode('<!doctype html>'))": "This is not a .brain file.",
}


def test_a_mistake_is_told_its_cause(javascript):
    jobs = ", ".join(f"(agent) => ({code})" for code in MISTAKES)
    code = f"""
        const senses = {{ health: 1, light: "lit", thief: [3, 4] }};
        return [{jobs}].map((job) => refusal(() => job(guard.spawn())));"""
    messages = javascript(
        code, guard="IF light is lit THEN Move thief speed=health", hider="IF sees(thief) THEN Rest"
    )
    for (mistake, expected), message in zip(MISTAKES.items(), messages, strict=True):
        assert expected in (message or ""), mistake


def test_reasons_read_as_they_do_in_python(javascript):
    source, values = (
        "IF health != 7 THEN Rest",
        [0.125, 1.125, 0.3125, 1125, 999.5, 1e-5, 0.00012345, -2.5e100],
    )
    agent, expected = fc.compile_bot(source, vocabulary=MANOR).spawn(), []
    for health in values:
        agent.step(0.1, {"health": health})
        expected.append(str(agent.explain()[0]))
    code = f"""
        const agent = guard.spawn();
        return {values}.map((health) => (agent.step(0.1, {{ health }}), String(agent.explain()[0])));"""
    assert javascript(code, guard=source) == expected


PATROL = """\
PARAM pace = {pace}
VAR laps: number
TEAM VAR sum: number
SET laps = laps + 1
SET sum = sum + 1
{first}
Move post speed=pace
"""


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        ("Rest", {"kept": True, "action": "Move", "speed": 5, "variables": {"laps": 1, "sum": 2}}),
        ("TIMEOUT 9s Rest", {"kept": False, "action": "Rest", "variables": {"laps": 2, "sum": 3}}),
    ],
)
def test_a_running_team_is_given_another_brain(javascript, first, expected):
    code = """
        const [recorder, later] = [new Recorder(), new Recorder()];
        const leader = old.spawn({ recorder }), ally = old.spawn({ ally: leader });
        for (const agent of [leader, ally]) {
          agent.set(old.handle("post"), [1, 2]);
          agent.done(agent.step(0.1)[0]);
        }
        const [before] = ally.step(0.1), view = ally.channel("movement");
        const kept = leader.replaceBrain(edited, { recorder: later });
        ally.done(before, false); // it has ended
        const { started: [order], ended } = ally.step(0.1);
        edited.spawn({ ally });
        const events = (each) => each.text().match(/(?<=^{")\\w+/gm).slice(-3);
        return [
          { kept, action: view.action, speed: order.arguments.speed, variables: ally.variables },
          ended[0] === before, events(recorder), events(later),
        ];"""
    bots = {"old": PATROL.format(pace=1, first="Rest"), "edited": PATROL.format(pace=5, first=first)}
    events = ["step", "remove", "remove"], ["spawn", "step", "spawn"]
    assert javascript(code, **bots) == [expected, True, *events]


def test_a_brain_of_another_vocabulary_replaces_nothing(javascript, tmp_path):
    shutil.copy(suite.CASES / "trees.brain", tmp_path)
    code = """
        const agent = guard.spawn();
        return [refusal(() => agent.replaceBrain(load("trees"))), agent.step(0.1, {})[0].action];"""
    message, action = javascript(code, guard="Rest")
    assert (message.partition(".")[0], action) == ("The new brain has other senses or actions", "Rest")


@pytest.fixture(scope="module")
def project(npm, tmp_path_factory):
    """An empty project into which the packed package has been installed."""
    folder = tmp_path_factory.mktemp("project")
    options = "--offline", "--no-audit", "--no-fund", "--no-update-notifier", f"--cache={folder / 'cache'}"
    archive = output_of(npm, "pack", PACKAGE, *options, cwd=folder).split()[-1]
    (folder / "package.json").write_text('{"type": "module"}')
    output_of(npm, "install", f"./{archive}", *options, cwd=folder)
    return folder


def snippets_of(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_the_packed_package_runs_the_tutorials_snippet(node, project):
    page = ROOT / "docs" / "engines.md"
    (project / "manor.toml").write_text(snippets_of(page, "toml")[0])
    vocabulary = fc.Vocabulary.load(project / "manor.toml")
    fc.compile_bot(snippets_of(page, "bot")[0], vocabulary=vocabulary).export(project / "guard.brain")
    (project / "main.mjs").write_text(snippets_of(page, "js")[0])
    assert output_of(node, "main.mjs", cwd=project) == "Move 3,4 line 2\n"
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == fc.__version__


def test_typescript_checks_a_game_against_the_generated_names(node, node_package, project):
    (project / "suite.js").write_text(names_source(suite.VOCABULARIES[2], Path("suite.js")))
    shutil.copy(SCRIPTS / "names.ts", project)
    options = "--noEmit --strict --allowJs --checkJs --module nodenext --lib es2022 --skipDefaultLibCheck"
    output_of(node, node_package("typescript") / "bin" / "tsc", *options.split(), "names.ts", cwd=project)


GAME = """
import { FieldcraftError } from "fieldcraft";
import { fired, serve } from "fieldcraft/serve";

const seen = new Set();
await serve(async ({ teams, settings }) => {
  if (settings.refuse) throw new FieldcraftError("There is no such mode.");
  process.stdout.write("A banner with no end of line");
  const agents = teams.map(({ brain }) => {
    seen.add(brain);
    const first = brain.spawn();
    return [first, brain.spawn({ ally: first }), brain.spawn()];
  });
  const speed = (agent) => agent.step(1, { post: [0, 0] })[0].arguments.speed;
  const scores = agents.map((team) => team.map(speed)[0]);
  agents[0][0].remove();
  return { scores, fired: agents.map(fired), ticks: seen.size };
}, { cachedBrains: 2 });
"""


@pytest.fixture
def race(node, project):
    (project / "race.mjs").write_text(GAME)
    (project / "race.toml").write_text(f"""
        senses.post = "point"
        actions.Move = {{ target = "point", arguments = {{ speed = 1 }} }}
        run.command = [{json.dumps(node)}, "race.mjs"]""")
    for name, speed in {"slow": 1, "fast": 2, "faster": 3}.items():
        (project / f"{name}.bot").write_text(f"Move post speed={speed}")
    return project / "race.toml"


def test_the_helper_serves_matches_and_errors_to_fieldcraft(race, run):
    bots = race.with_name("slow.bot"), race.with_name("fast.bot")
    match = fc.play(*bots, game=race)
    assert match.winner == 1
    outcome = run("match", *bots, "--game", race, "--set", "refuse=true")
    assert (outcome.status, "There is no such mode." in outcome.err) == (2, True)


def test_the_helper_keeps_the_latest_brains_and_counts_allies_once(node, race):
    for bot in race.parent.glob("*.bot"):
        fc.load_bot(bot, vocabulary=fc.Vocabulary.load(race)).export(bot.with_suffix(".brain"))
    pairs = [("slow", "fast"), ("fast", "slow"), ("slow", "faster"), ("slow", "fast")]
    requests = [
        {"format": 1, "match": number, "seed": 0, "teams": [{"file": f"{name}.brain"} for name in pair]}
        for number, pair in enumerate(pairs)
    ]
    given = "".join(json.dumps(request) + "\n" for request in [*requests, {"format": 2, "match": 4}])
    printed = output_of(node, "race.mjs", input=given, cwd=race.parent).splitlines()
    *answers, refusal = [json.loads(line) for line in printed if line.startswith("{")]
    assert answers[0] == {"match": 0, "scores": [1, 2], "fired": [[3], [3]], "ticks": 2}
    assert [answer["ticks"] for answer in answers] == [2, 2, 3, 4]  # the number of brains that were loaded
    assert refusal == {"match": 4, "error": "This game speaks format 1, not 2."}
