import pytest

import fieldcraft as fc

RULES = "# thinks\nIF health < 0.5 AND light is dark THEN Hide\nELSE\n    Move home speed=2\n    Eat\n"


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("IF helth < 1 THEN Eat", (1, 4), "no sense 'helth'. Did you mean 'health'?"),
        ("IF light is brigt THEN Eat", (1, 13), "Did you mean 'bright'?"),
        ("IF dark THEN Eat", (1, 4), "Did you mean 'light is dark'?"),
        ("IF a THEN Mov home", (1, 11), "Did you mean 'Move'?"),
        ("IF a THEN Move hom", (1, 16), "no target 'hom'. Did you mean 'home'?"),
        ("IF a THNE Eat", (1, 6), "Did you mean 'THEN'?"),
        ("IFF a THEN Eat", (1, 1), "Did you mean 'IF'?"),
        ("IF a", (1, 5), "ends too soon"),
        ("IF health = 1 THEN Eat", (1, 11), "Compare numbers with =="),
        ("IF health THEN Eat", (1, 4), "a number, where a condition is needed"),
        ("IF player THEN Eat", (1, 4), "'player is known'"),
        ("Eat\nSEQENCE\n  Eat", (2, 1), "Did you mean 'SEQUENCE'?"),
        ("SEQUENCE\nEat", (1, 1), "Indent at least one step"),
        ("Move", (1, 1), "needs a target"),
        ("Eat home", (1, 5), "takes no target"),
        ("Follow home", (1, 8), "a point, where an entity is needed"),
        ("Move home sped=2", (1, 11), "Did you mean 'speed'?"),
        ("Look 1 seconds=2", (1, 8), "given twice"),
        ("SET n = 1", (1, 5), "VAR n: number"),
        ("VAR n: numbr\nSET n = 1\nIF n > 0 THEN Eat", (1, 8), "Did you mean 'number'?"),
        ("VAR m: calm | angry\nSET m = angri", (2, 9), "Did you mean 'angry'?"),
        ("FACT dimm is low\nIF light is low THEN Eat", (2, 13), "Choose from: dark, dim, bright."),
        ("Look (IF a THEN 1 ELSE b)", (1, 24), "a condition, where a number is needed"),
        ("PARAM p = 2 IN 0..1\nLook p", (1, 11), "not in the range"),
        ("LET x = 1\nLET X = 2\nEat", (2, 5), "already defined, on line 1"),
        ("MESSAGE m(at: point)\nSAY m", (2, 5), "Write this as m(at)"),
        ("STATES\n  STATE One\n    GOTO Won", (3, 10), "There is no state 'Won'"),
        ("STATES\n  STATE A\n  STATE a", (3, 9), "already a state"),
        ("STATES\n  Eat\n  STATE A", (2, 3), "Only STATE and ANY"),
        ("GOTO A", (1, 1), "only inside STATES"),
        ("IF stateTime > 1 THEN Eat", (1, 4), "only inside STATES"),
        ("GOAL A = 1\n  Eat", (1, 1), "directly under GOALS"),
        ("TREE T\n  DO T\nDO T", (2, 6), "would contain itself"),
        ("TREE T\n  Eat\nT", (3, 1), "Did you mean 'DO T'?"),
        ("PARALLEL 3\n  Eat\n  Fire", (1, 1), "from 1 to 2"),
        ("GAME chess\nEat", (1, 6), "This bot is for 'chess'"),
        ("SEQUENCE\n    SEQUENCE\n      Eat\n\tEat", (4, 2), "how wide a tab is"),
        ('USE "nothing.bot"\nEat', (1, 1), "There is no file"),
        ('USE "secrets.txt"\nEat', (1, 1), "must end in .bot"),
    ],
)
def test_an_error_has_its_place_and_a_hint(compile_text, text, place, cause):
    with pytest.raises(fc.BotError) as caught:
        compile_text(text)
    [problem] = caught.value.problems
    assert (problem.line, problem.column) == place
    assert cause in problem.message


def test_all_errors_come_at_once_each_under_its_line(compile_text):
    with pytest.raises(fc.BotError) as caught:
        compile_text("IF aa AND bb THEN Eet\nIF (a THEN Eat\nMove hom")
    assert [problem.line for problem in caught.value.problems] == [1, 1, 1, 2, 3]
    assert str(caught.value).endswith("    Move hom\n         ^")


def test_a_target_that_does_not_suit_its_action_gets_a_warning():
    assert "nearestAlly does not suit Attack" in fc.compile_bot("ELSE Attack nearestAlly").warnings[0].message


@pytest.mark.parametrize(
    "data",
    [
        RULES.upper().encode(),
        RULES.lower().replace("\n", "\r\n").encode("utf-8-sig"),
        RULES.replace("\n", " \r").encode("utf-16"),
        RULES.replace("    ", "\t").replace(" ", "\t").encode(),
        RULES.replace(" ", "\xa0").encode(),
        RULES.replace("thinks", "réfléchit").encode("cp1252"),
        "".join(f"  {line}  # why\n\n" for line in RULES.splitlines()).encode(),
    ],
)
def test_however_a_file_was_saved_it_reads_the_same(driver, vocabulary, tmp_path, data):
    (tmp_path / "my.bot").write_bytes(data)
    bot = driver(fc.load_bot(tmp_path / "my.bot", vocabulary=vocabulary))
    assert [bot(), bot.orders[0].arguments, bot.done(), bot(health=0, light="dark")] == [
        "Move",
        {"speed": 2},
        "Eat",
        "Hide",
    ]


def test_files_share_definitions_each_read_once_and_errors_name_their_own_file(driver, vocabulary, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "numbers.bot").write_text('USE "../main.bot"\nPARAM low = 0.5\n')
    (tmp_path / "lib" / "trees.bot").write_text(
        'USE "numbers.bot"\nTREE Heal\n  CHECK health < low\n  Hide\n'
    )
    (tmp_path / "main.bot").write_text(
        'USE "lib/trees.bot"\nUSE "lib\\numbers.bot"\nFALLBACK\n  DO Heal\n  Eat\n'
    )
    bot = driver(fc.load_bot(tmp_path / "main.bot", vocabulary=vocabulary))
    assert [bot(), bot.done(health=0.2)] == ["Eat", "Hide"]
    (tmp_path / "lib" / "numbers.bot").write_text("PARAM low = 0.5\nEat\n")
    with pytest.raises(
        fc.BotError, match=r"numbers\.bot:2:1: error: A file that is used holds only definitions"
    ):
        fc.load_bot(tmp_path / "main.bot", vocabulary=vocabulary)


def test_a_games_own_action_wins_over_a_keyword():
    vocabulary = fc.Vocabulary({"actions": {"Wait": {"arguments": {"to": 1}}}})
    [order] = fc.compile_bot("Wait to=3", vocabulary=vocabulary).spawn().step(0, {})
    assert (order.action, order.arguments) == ("Wait", {"to": 3})


@pytest.mark.parametrize(
    "text",
    [
        "Eat\n" * 10_001,
        "#" * 2**21,
        "IF " + "(" * 70 + "a" + ")" * 70 + " THEN Eat",
        "INVERT " * 70 + "Eat",
        "".join(" " * depth + "SEQUENCE\n" for depth in range(70)),
        "TREE T0\n  Eat\n" + "".join(f"TREE T{n + 1}\n  DO T{n}\n  DO T{n}\n" for n in range(40)) + "DO T40",
        "TREE T0\n  Eat\n" + "".join(f"TREE T{n + 1}\n  IF a THEN DO T{n}\n" for n in range(900)) + "DO T900",
        "LET x0 = health\n" + "".join(f"LET x{n + 1} = x{n} + x{n}\n" for n in range(60)) + "Look x60",
        "LET x0 = health\n" + "".join(f"LET x{n + 1} = -x{n}\n" for n in range(2000)) + "Look x2000",
    ],
    ids=range(9),
)
def test_a_bot_past_a_limit_is_refused_by_name(compile_text, text):
    with pytest.raises(fc.InputError, match="limit"):
        compile_text(text)


DOUBLING = "LET x0 = health + health\n" + "".join(f"LET x{n + 1} = x{n} + x{n}\n" for n in range(11))
RULES_IN_RULES = "".join(f"{' ' * level}IF a THEN\n" for level in range(1, 50)) + " " * 50


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("".join(f"TREE T{n}\n{RULES_IN_RULES}DO T{n + 1}\n" for n in range(20)) + "DO T0", "64 levels"),
        (DOUBLING + "".join(f"CHECK rank(x11 + {n}) > 0\n" for n in range(1000)), "300,000 parts"),
        (DOUBLING + "".join(f"LET c{n} = chance(x11)\n" for n in range(1000)), "300,000 parts"),
        ("CHECK nothing\n" * 1000, "100 errors"),
    ],
    ids=["rules in trees", "ranks", "chances", "errors"],
)
def test_what_grows_as_it_is_written_out_meets_a_limit(compile_text, text, limit):
    with pytest.raises(fc.InputError, match=f"limit of {limit}"):
        compile_text(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("WAIT 2 s", "Expected a comparison, AND, OR or the end of the line, not 's'."),
        ("IF 0 < health < 1 THEN Eat", "Expected THEN, AND or OR, not '<'."),
        ("Eat()", "not ')'."),
        ("IF a THEN Eat ELSE Hide", "The ELSE of a rule starts a line of its own."),
        ("GOALS\n  GOAL Dine\n    Eat", "The line ends too soon: expected '='."),
    ],
)
def test_a_syntax_error_gets_one_accurate_message(compile_text, text, message):
    with pytest.raises(fc.BotError) as raised:
        compile_text(text)
    [problem] = raised.value.problems
    assert problem.message.endswith(message)
