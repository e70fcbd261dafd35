import random
import re
from pathlib import Path

import pytest

import fieldcraft as fc
from fieldcraft.brains.compiler.parser import KEYWORDS
from fieldcraft.brains.compiler.sources import LIBRARY, StoredIncludes, read_library
from fieldcraft.brains.compiler.symbols import BUILT_IN
from fieldcraft.brains.editing.document import Document
from fieldcraft.brains.editing.keywords import KEYWORD_HELP
from fieldcraft.brains.editing.words import Location
from fieldcraft.brains.vm.format import Candidates
from fieldcraft.games.registry import GAMES

from support import ROOT

VOCABULARY = fc.Vocabulary(
    {
        "game": "manor",
        "senses": {
            "width": {"type": "number", "labels": ["narrow", "open"], "help": "Of the passage."},
            "light": ["dark", "lit"],
            "home": "point",
            "thief": {"type": "entity", "fields": {"loot": "number"}},
        },
        "actions": {
            "Move": {"target": "point", "arguments": {"speed": 1, "gait": ["walk", "run"]}},
            "Rest": {},
            "Role": {"target": "point"},
        },
    }
)
TACTICS = LIBRARY / "tactics.bot"
USED = {
    "common.bot": 'USE "lib/deep.bot"\n# Go back.\n# Quickly.\nTREE GoHome(pace: number)\n  Move home\n',
    "lib/deep.bot": "LET deep = 1  # from afar\n",
    TACTICS.as_posix(): read_library(TACTICS),
}
HEAD = """\
USE "common.bot"
USE "tactics"
PARAM low = 0.3
LET broken = (width <
FACT narrow is cramped
FACT cramped is risky
VAR mood: calm | scared
TEAM VAR foe: entity
MESSAGE contact(at: point)
ACTION Nap
  Rest
TASK Patrol
  METHOD
"""


def document(text, vocabulary=VOCABULARY):
    return Document(text, "a.bot", vocabulary, lambda: StoredIncludes(USED))


def at(marked):
    """A document of HEAD and some lines, and the position of the ^ in them."""
    lines = (HEAD + marked.partition("^")[0]).split("\n")
    return document(HEAD + marked.replace("^", "")), len(lines), len(lines[-1]) + 1


def offered(marked):
    text, *position = at(marked)
    return {word.name for word in text.completions(*position, ["a.bot", "lib/deep.bot"]).words}


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("IF light is ^", "dark lit NOT"),
        ("IF width is not n^", "narrow open cramped risky"),
        ("IF mood is ^", "calm scared NOT"),
        ("IF thief is not ^", "known"),
        ("IF Cover(thief, 1, 2) is not ^", "known"),
        ("DO ^", "GoHome Nap Patrol"),
        ("IF low > 1 THEN SET m^", "mood foe"),
        ("SAY ^", "contact"),
        ("Move home ^", "speed gait"),
        ("TIMEOUT 2s Move home gait=run ^", "speed"),
        ("PLAN USING Nap, ^", "Nap"),
        ("STATES\n  STATE A\n    GOTO ^\n  STATE B\nSTATES\n  STATE C", "A B"),
        ("TREE T\n  GOTO ^\nSTATES\n  STATE C", "C"),
        ("STATES\n  ^", "STATE ANY"),
        ("IF low > 1 THEN GOALS\n  G^", "GOAL"),
        ("QUERY Q OVER ^", " ".join(kind.name.lower() for kind in Candidates)),
        ("VAR x: ^", "number fact point entity"),
        ("GAME ^", "manor"),
        ('USE "t^', "tactics lib/deep.bot"),
        ("USE ^", '"tactics" "lib/deep.bot"'),
        ('USE "tactics" ^', ""),
        ("LET ne^", ""),
        ("TREE T(pl^", ""),
        ("WAIT 2^", ""),
        ("WAIT 2s^", ""),
        ("Rest ^", ""),
        ("Rest # Mo^", ""),
    ],
)
def test_exactly_the_words_that_fit_are_offered(marked, names):
    assert offered(marked) - {"IF", "NOT"} == set(names.split()) - {"NOT"}


@pytest.mark.parametrize(
    ("marked", "wanted", "unwanted"),
    [
        ("^", "Move IF PARAM", "width WHERE THEN low"),
        ("SEQUENCE\n  ^", "Move IF", "PARAM NEEDS"),
        ("ACTION A\n  ^", "Move NEEDS", "PARAM WHERE"),
        ("IF low > 1 THEN ^", "Move DO", "width PARAM"),
        ("IF lo^", "low broken deep mood contact.at contact.age foe.loot thief.loot Cover min", "Move pace"),
        ("IF low ^", "THEN AND IS", "low Move"),
        ("Move ^", "home foe contact.at Cover self", "width contact.age Move mood"),
        ("Move home gait=^", "walk run", "dark"),
        ("SET mood = ^", "calm scared", "dark"),
        ("TREE T(goal: point, n: \n  Move g^", "goal", "spot"),
        ("TREE T(goal: point)\n  Rest\nMove g^", "home", "goal"),
        ("QUERY Q(from: point)\n  WHERE sees(^", "from spot", "Move"),
        ("ACTION A\n  GIVES NOT ^", "mood thief.loot self", "low min"),
        ("IF ) & lo^", "low Move", ""),
        ("Role home\nAS ^", "", "home"),
    ],
)
def test_own_names_of_every_kind_are_offered_where_they_fit(marked, wanted, unwanted):
    assert set(wanted.split()) <= offered(marked)
    assert offered(marked).isdisjoint(unwanted.split())


def test_a_completion_replaces_all_of_a_name_with_a_field():
    text, line, column = at("Move contact.^")
    assert text.completions(line, column).start == len("Move ") + 1


@pytest.mark.parametrize(
    ("marked", "kind", "location"),
    [
        ("IF wi^dth > 1", "sense", None),
        ("IF wi^dth(home) > 1", "function", None),
        ("IF LOW^ > 1", "param", ("a.bot", 3, 7)),
        ("IF ^deep > 1", "let", (str(Path("lib/deep.bot")), 1, 5)),
        ("DO Go^Home(1)", "tree", ("common.bot", 4, 6)),
        ("Move Co^ver(thief, 1, 2)", "query", (str(TACTICS), 5, 7)),
        ("QUERY Cover(x: point)\nMove Co^ver(thief)", "query", ("a.bot", 14, 7)),
        ("TREE Retreat\n  Rest\nDO Re^treat", "tree", ("a.bot", 14, 6)),
        ("TREE T(low: number)\n  WAIT l^ow", "parameter", ("a.bot", 14, 8)),
        ("LET width = 1\nWAIT wid^th", "let", ("a.bot", 14, 5)),
        ("Move con^tact.at", "message", ("a.bot", 9, 9)),
        ("Move contact.a^t", "field", ("a.bot", 9, 17)),
        ("IF width is cram^ped", "fact", ("a.bot", 5, 16)),
        ("STATES\n  STATE Rest\n    GOTO Re^st", "state", ("a.bot", 15, 9)),
        ("GOALS\n  GOAL Mo^ve = 1", "goal", ("a.bot", 15, 8)),
        ('USE "com^mon.bot"', "file", ("common.bot", 1, 1)),
        ("Move home sp^eed=2", "argument", None),
        ("Move home gait=wa^lk", "label", None),
        ("Ro^le home", "action", None),
        ("TIME^OUT 2s Rest", "keyword", None),
    ],
)
def test_a_word_means_what_the_compiler_takes_it_for(marked, kind, location):
    text, *position = at(marked)
    word = text.word_at(*position)
    assert (word.kind, word.location) == (kind, location and Location(*location))


def test_the_help_of_a_definition_is_its_comments():
    words = {word.name: word for word in document(HEAD).words()}
    assert (words["GoHome"].usage, words["GoHome"].help) == ("GoHome(pace)", "Go back. Quickly.")
    assert (words["deep"].detail, words["deep"].help) == ("LET deep = 1", "from afar")


@pytest.mark.parametrize(
    ("marked", "usage", "parameter"),
    [
        ("WAIT clamp(^", "clamp(x)", "x"),
        ("WAIT clamp(min(1, 2), (3 + ^", "clamp(x, low, high)", "low"),
        ("WAIT min(1, 2, 3, ^", "min(a, b, ...)", "..."),
        ("WAIT abs(1, ^", "abs(x)", None),
        ("Move Cover(thief, 1, ^)", "Cover(threat, reach, room)", "room"),
        ("SAY contact(^", "contact(at)", "at"),
    ],
)
def test_the_signature_marks_the_argument_at_the_caret(marked, usage, parameter):
    text, *position = at(marked)
    found = text.signature(*position)
    assert (found.usage, found.parameter and found.usage[slice(*found.parameter)]) == (usage, parameter)


def test_every_word_of_the_language_has_help():
    assert set(KEYWORD_HELP) == set(KEYWORDS)
    bare = fc.Vocabulary({"actions": {"Rest": {"help": "Do nothing."}}})
    helped = {word.name: word.help for word in document("", bare).words()}
    assert all(helped.values())
    assert set(BUILT_IN) <= set(helped)


def test_each_word_of_the_bundled_bots_is_offered_where_it_stands():
    """Real bots are the reference. A name that is being defined is offered nowhere."""
    for game in GAMES.values():
        for path in game.bundled_bots.values():
            text = document(path.read_text(encoding="utf-8"), game.vocabulary)
            for number, line in list(enumerate(text.text.split("\n"), 1))[::3]:
                for found in re.finditer(r'(?<![\w."])[A-Za-z][\w.]*', line.partition("#")[0]):
                    word = text.word_at(number, found.end() + 1)
                    assert word, (path.name, line, found[0])
                    is_new = word.location and word.location.line == number
                    assert is_new or word in text.completions(number, found.start() + 1).words, (line, word)


def test_no_damage_to_a_text_makes_an_answer_fail():
    source, rng = (ROOT / "tests/samples/brains/everything.bot").read_text(), random.Random(1)
    for _ in range(60):
        letters = list(HEAD + source)
        for _ in range(30):
            letters[rng.randrange(len(letters))] = rng.choice(["", *'()",.:=|#\n\t\ufeff😀', " is ", "USE "])
        text = document("".join(letters))
        text.check()
        for ask in (text.completions, text.word_at, text.signature, text.words) * 3:
            ask(rng.randrange(60), rng.randrange(1, 50))


@pytest.mark.parametrize(
    "text",
    [
        "PARAM low = 1\nVAR unset: fact\nMESSAGE unsaid",
        'USE "tactics"',
        "TREE Leave(limit: number)\n  IF stateTime > limit THEN GOTO Elsewhere",
        "TREE T(m: calm | scared, e: entity)\n  IF m is calm AND e.loot > 0 THEN Move e speed=e.loot",
        "ACTION Rob(e: entity, f: fact) COST distance(e)\n  NEEDS e is known\n"
        "  GIVES e.loot = 0, NOT f, self = e, e is not known\n  Move e\n"
        "TASK Raid(e: entity, n: number)\n  METHOD WHEN n > 0\n    Move e\n    DO Raid(e, n - 1)",
    ],
)
def test_a_file_of_definitions_is_no_broken_bot(text):
    result = document(text).check()
    assert (result.problems, result.is_definitions) == ((), True)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("LET a = wdth", 1, "no sense 'wdth'"),
        ("TREE T(at: point)\n  Move hoem", 2, "no target 'hoem'"),
        ("TREE T\n  STATES\n    STATE A\n      GOTO B", 4, "no state 'B'"),
        ("ACTION A COST wdth\n  Rest\nTREE T\n  DO A", 1, "no sense 'wdth'"),
        ("TASK T\n  METHOD\n    DO Nothing", 3, "no task, action or tree 'Nothing'"),
        ("GAME manor", None, "nothing to do"),
    ],
)
def test_errors_in_a_file_of_definitions_are_found(text, line, message):
    [problem] = document(text).check().problems
    assert (problem.severity, problem.line) == ("error", line)
    assert message in problem.message
