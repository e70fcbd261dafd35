"""From the text of a line to its parse tree, or to a plain account of what is wrong with it."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from fieldcraft.brains.problems import LineError
from fieldcraft.core.errors import InputError, suggest

MAX_NESTING = 64
MAX_NODES = 10_000

_OPENERS = ("IF", "ELSE", "GAME", "PARAM", "LET", "FACT")
_KEYWORDS = (*_OPENERS, "THEN", "IN", "IS", "AND", "OR", "NOT")
_WANTED = {
    "NAME": "a name",
    "NUMBER": "a number",
    "COMPARATOR": "a comparison",
    "RPAR": "')'",
    "EQUAL": "'='",
    "__ANON_0": "'..'",
    "_IS": "'is'",
    **{f"_{word}": word for word in ("THEN", "AND", "OR", "IN")},
}
_HABITS = {
    "=": "Compare numbers with == and labels with 'is'.",
    "&": "Write AND.",
    "|": "Write OR.",
    "!": "Write NOT.",
    ",": "A decimal point is written as a full stop.",
    "/": "A comment starts with #.",
}


class Syntax(Protocol):
    """A node of a parse tree. Which of its children are trees, tokens or None is fixed by the grammar."""

    data: str
    children: list[Any]


def code_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and the code of each line that has any."""
    words = 0
    for number, line in enumerate(text.split("\n"), 1):
        code = line.partition("#")[0].rstrip()
        if code.strip(" \t\xa0\u200b\ufeff"):
            words += len(re.findall(r"\w[\w.]*|[-(]", code))
            if words > MAX_NODES:
                raise InputError(
                    f"The bot is over the limit of {MAX_NODES:,} words and numbers.", line=number
                )
            yield number, code


def parse_line(code: str) -> Syntax:
    try:
        tree = cast(Syntax, _parser().parse(code))
    except UnexpectedCharacters as error:
        cure = "Save the file as UTF-8." if error.char == "\ufffd" else _HABITS.get(error.char, "")
        raise LineError(
            f"The character {error.char!r} means nothing here. {cure}".strip(), error.column
        ) from None
    except UnexpectedToken as error:
        raise _explain(code, error) from None
    _check_nesting(code, tree)
    return tree


def column_of(part: Syntax | Token) -> int | None:
    """Where a part of a line starts."""
    while not isinstance(part, Token):
        part = next(child for child in part.children if child is not None)
    return part.column


@cache
def _parser() -> Lark:
    return Lark(
        Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"), parser="lalr", lexer="basic"
    )


def _explain(code: str, error: UnexpectedToken) -> LineError:
    token, accepted = error.token, error.accepts or error.expected
    if "_GAME" in accepted:
        cure = _HABITS["/"] if token == "/" else suggest(token, _OPENERS).strip()
        return LineError(f"A line cannot start with '{token}'. {cure}", token.column)
    wanted = [text for name, text in _WANTED.items() if name in accepted]
    if "$END" in accepted:
        wanted.append("the end of the line")
    choices = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    if token.type == "$END":
        return LineError(f"The line ends too soon: expected {choices}.", len(code) + 1)
    cure = (
        suggest(token, [word for word in _KEYWORDS if f"_{word}" in accepted]) if token.type == "NAME" else ""
    )
    if not cure.endswith("?"):
        cure = f" {_HABITS[token]}" if token in _HABITS else ""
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
        raise LineError(f"This is nested more than the limit of {MAX_NESTING} levels deep. Use LET.", 1)
