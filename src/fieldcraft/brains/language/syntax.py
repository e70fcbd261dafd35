"""From the text of a line to its parse tree, or to a plain account of what is wrong with it.

A word is a keyword only where the grammar wants that keyword, and a game's own action wins over one. So a
game may have a sense called `goal`, and a keyword that is added later breaks no bot.
"""

import re
from collections.abc import Container
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol, cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from fieldcraft.brains.problems import LineError
from fieldcraft.core.errors import suggest

MAX_NESTING = 64

_GRAMMAR = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
_TERMINALS = {
    terminal.lstrip("_"): terminal
    for line in re.findall(r"^%declare (.*)", _GRAMMAR, re.M)
    for terminal in line.split()
}
KEYWORDS = tuple(_TERMINALS)

_WANTED = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "a file name in quotes",
    "COMPARATOR": "a comparison",
    "RPAR": "')'",
    "EQUAL": "'='",
    "COLON": "':'",
    "__ANON_0": "'..'",
}
_MOST_KEYWORDS_LISTED = 5
_HABITS = {
    "=": "Compare numbers with == and labels with 'is'.",
    "&": "Write AND.",
    "|": "Write OR.",
    "!": "Write NOT.",
    ",": "A decimal point is written as a full stop.",
    "/": "A comment starts with #.",
    ":": "A block needs no colon: just indent it.",
    "ELSE": "The ELSE of a rule starts a line of its own.",
    "\ufffd": "Save the file as UTF-8.",
}


class Syntax(Protocol):
    """A node of a parse tree. Which of its children are trees, tokens or None is fixed by the grammar."""

    data: str
    children: list[Any]


def parse_line(code: str, actions: Container[str] = ()) -> Syntax:
    """`actions` are the game's, in lower case."""
    try:
        tokens = list(_parser().lex(code))
    except UnexpectedCharacters as error:
        message = f"The character {error.char!r} means nothing here. {_HABITS.get(error.char, '')}"
        raise LineError(message.strip(), error.column) from None
    parser: Any = _parser().parse_interactive()
    try:
        for token, following in zip_longest(tokens, tokens[1:]):
            keyword, wanted = _TERMINALS.get(token.upper()), parser.choices()
            is_own = "NAME" in wanted and (
                following == "=" or ("_DO" in wanted and token.casefold() in actions)
            )
            if keyword and (keyword == "ELSE" or (keyword in wanted and not is_own)):
                token = Token.new_borrow_pos(keyword, str(token), token)
            parser.feed_token(token)
        tree = cast(Syntax, parser.feed_eof(tokens[-1]))
    except UnexpectedToken as error:
        # The error's own list is LALR's, which has tokens that could follow only in other kinds of line.
        raise _explain(code, tokens, error.token, parser.accepts(), actions) from None
    _check_nesting(code, tree)
    return tree


def column_of(part: Syntax | Token | None) -> int | None:
    """Where a part of a line starts."""
    while not (part is None or isinstance(part, Token)):
        part = next((child for child in part.children if child is not None), None)
    return (part and part.column) or None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _explain(
    code: str, tokens: list[Token], token: Token, accepted: Container[str], actions: Container[str]
) -> LineError:
    first = tokens[0]
    if token is first:
        return LineError(
            f"A line cannot start with '{token}'. {_HABITS.get(token, '')}".strip(), token.column
        )
    is_familiar = first.upper() in KEYWORDS or first.casefold() in actions
    if not is_familiar and (cure := suggest(first, KEYWORDS)).endswith("?"):
        return LineError(f"A line like this cannot start with '{first}'.{cure}", first.column)

    keywords = [word for word, terminal in _TERMINALS.items() if terminal in accepted]
    if (
        token.type != "$END"
        and first.upper() in ("IF", "ELSE", "ANY")
        and "THEN" not in map(str.upper, tokens)
    ):
        keywords = ["THEN"] if "THEN" in keywords else keywords
    wanted = [text for name, text in _WANTED.items() if name in accepted]
    wanted += keywords if len(keywords) <= _MOST_KEYWORDS_LISTED else ["a keyword"]
    wanted += ["the end of the line"] * ("$END" in accepted and token.type != "$END")
    choices = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    if token.type == "$END":
        return LineError(f"The line ends too soon: expected {choices}.", len(code) + 1)
    cure = suggest(token, keywords) if token.type == "NAME" else ""
    if not cure.endswith("?"):
        cure = f" {_HABITS.get(token.upper(), '')}".rstrip()
    return LineError(f"Expected {choices}, not '{token}'.{cure}", token.column)


def _check_nesting(code: str, tree: Syntax) -> None:
    brackets = deepest = 0
    for bracket in re.findall(r"[()]", code):
        brackets += 1 if bracket == "(" else -1
        deepest = max(deepest, brackets)
    depth, level = 0, [tree]
    while level := [child for part in level for child in part.children if isinstance(child, Tree)]:
        depth += 1
    if max(depth, deepest) > MAX_NESTING:
        raise LineError(f"This is nested more than the limit of {MAX_NESTING} levels deep.")
