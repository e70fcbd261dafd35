"""Errors and warnings about ACTION, PLAN and TASK, and bots that use their words as names."""

import pytest

import fieldcraft as fc

EAT = "ACTION Dine\n  GIVES a\n  Eat\n"
WANT = "PLAN\n  WANT a\n"
TASK = "TASK Job\n  METHOD\n    Eat\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (f"{EAT}PLAN", 4, "Indent at least one WANT"),
        (f"{EAT}PLAN BUDGET 0\n  WANT a", 4, "BUDGET must be from 1 to 1,000,000"),
        (f"{EAT}PLAN BUDGET health\n  WANT a", 4, "a plain value or a PARAM"),
        (f"{EAT}PLAN LIMIT 3\n  LIMIT 4\n  WANT a", 5, "has LIMIT twice"),
        (
            f"{EAT}PLAN DEPTH 3\n  WANT a",
            4,
            "names no task holds only BUDGET, LIMIT, AVOID, EVERY, WANT, USING",
        ),
        (f"{EAT}PLAN\n  EVERY 1s\n  WANT a", 5, "on the PLAN's own line"),
        (f"{EAT}PLAN USING Dyne\n  WANT a", 4, "There is no action 'Dyne'. Did you mean 'Dine'?"),
        (f"{TASK}PLAN USING Job\n  WANT a", 4, "USING names only ACTIONs"),
        (f"{TASK}PLAN Job\n  WANT a", 5, "names a task holds only"),
        (f"{TASK}DO Job", 4, "write PLAN Job"),
        (f"{TASK}TREE Job\n  Eat\nPLAN Job", 4, "There is already a task 'Job'"),
        (f"{TASK}  Hide\nPLAN Job", 4, "Only METHOD lines"),
        (f"{TASK}    PLAN Job\nPLAN Job", 4, "The task 'Job' would contain itself"),
        (f"{TASK}    DO Jab\nPLAN Job", 4, "There is no task, action or tree 'Jab'"),
        ("TREE Job\n  Eat\nPLAN Job", 3, "is a tree, which needs no plan"),
        (f"{EAT}  PLAN USING Dine\n    WANT a\n{WANT}", 4, "The action 'Dine' would contain itself"),
        (f"{EAT}  NEEDS chance(0.5)\n{WANT}", 4, "cannot be random. SET a variable"),
        (f"{EAT}  GIVES health\n{WANT}", 4, "'health' is not a fact"),
        (f"{EAT}  GIVES light is not dim\n{WANT}", 4, "which one label"),
        (f"{EAT}  GIVES health = true\n{WANT}", 4, "where a number is needed"),
        (f"LET c = a AND b\n{EAT}  GIVES c\n{WANT}", 5, "only to a variable, a sense or self"),
        (f"ACTION Dine COST -1\n  GIVES a\n{WANT}", 1, "cannot be negative"),
        ("NEEDS a", 1, "belongs directly under an ACTION"),
        ("WANT a", 1, "belongs directly under PLAN"),
        ("LATER", 1, "belongs directly under a METHOD"),
        (f"{EAT}STATES\n STATE s\n  ON EXIT PLAN\n   WANT a", 6, "only steps that take no time"),
        (
            "QUERY Q(p: point)\n  WHERE sees(spot, p)\nTASK T(p: point)\n  METHOD WHEN Q(p) is known\n"
            "PLAN T(offset(self, 1, 1))",
            4,
            "A query is asked before planning",
        ),
    ],
)
def test_a_mistake_gets_one_error_that_names_it(compile_text, text, line, message):
    with pytest.raises(fc.BotError) as raised:
        compile_text(text)
    [problem] = raised.value.problems
    assert (problem.line, message in problem.message) == (line, True), problem


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        (f"{EAT}{WANT}", []),
        (f"{EAT}PLAN\n  WANT a AND b", ["No action can bring about 'b'. Add it"]),
        (
            "ACTION Hurt\n  GIVES health = health - 1\nPLAN\n  WANT health > 0.5",
            ["never planned", "about 'health > 0.5'"],
        ),
        (
            "ACTION Dim\n  GIVES light is dim\nPLAN\n  WANT light is bright",
            ["never planned", "about 'light is bright'"],
        ),
        (
            f"VAR key: fact\n{EAT}  NEEDS key\nACTION Fetch\n  NEEDS key\n  GIVES key\n{WANT}",
            ["No action can bring about 'a': Dine needs 'key', which can never hold."],
        ),
        (f"VAR key: fact\n{EAT}  NEEDS key\nSET key = b\n{WANT}", []),
        (
            f"VAR key: fact\n{EAT}  NEEDS key\nACTION Get\n  GIVES key\nDO Get\nPLAN USING Dine\n  WANT a",
            [],
        ),
        (f"{EAT}{TASK}Eat", ["This action is never used", "This task is never used"]),
    ],
)
def test_warnings(compile_text, text, warnings):
    found = [problem.message for problem in compile_text(text).warnings]
    assert len(found) == len(warnings), found
    assert all(part in message for part, message in zip(warnings, found, strict=True)), found


def test_the_new_words_are_still_free_as_names(driver):
    words = [
        "action",
        "plan",
        "task",
        "needs",
        "gives",
        "want",
        "using",
        "method",
        "cost",
        "budget",
        "depth",
        "later",
    ]
    text = "".join(f"PARAM {word} = 1\n" for word in words)
    text += "".join(f"REPEAT {word} TIMES TIMEOUT {word} Look {word}\n" for word in words)
    assert driver(text)() == "Look"
    vocabulary = fc.Vocabulary({"actions": {word: {} for word in words}})
    assert len(fc.compile_bot("\n".join(words), vocabulary=vocabulary).lines) == len(words)
