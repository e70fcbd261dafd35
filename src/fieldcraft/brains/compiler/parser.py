"""The parser: from a bot's files to parsed lines, nested by their indentation.

A word is a keyword only where the grammar expects that keyword, and a game's own action wins over a keyword.
So a game may have a sense called `goal`, and a keyword that is added later breaks no bot.
"""

import io
import re
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol, cast

import lark
from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from fieldcraft.brains.compiler.sources import MAX_BOT_BYTES, Includes, used_path
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.core.disk_cache import CompiledFiles
from fieldcraft.core.errors import InputError, suggest

MAX_NODES = 10_000  # and words
MAX_NESTING = 64

ROUTINES = {"tree": "a tree", "planner_action": "an action", "task": "a task"}  # the forms that DO names
DEFINITIONS = (
    "game",
    "use",
    "param",
    "let",
    "fact",
    "var",
    "team_var",
    "message",
    "role",
    "query",
    *ROUTINES,
)
LAYERS = ("always", "interrupt")
# A form is the name of a line's rule in the grammar. Most forms of step are named after a kind of node.
KIND_OF_FORM = {kind.name.lower(): kind for kind in NodeKind}

_HEADS = {
    *ROUTINES,
    "query",
    "method",
    *LAYERS,
    *(form for form, kind in KIND_OF_FORM.items() if kind.traits.syntax == "block"),
}
_PREFIXES = {"otherwise", *(form for form, kind in KIND_OF_FORM.items() if kind.traits.syntax == "prefix")}
# Before these words began steps, a bot could write `REPEAT weight TIMES`, and so it still can.
_ALSO_COUNTS = ("_CHOOSE", "_WEIGHT", "_AS", "_PLAN")
_SHORT_LINE = 200  # characters
_TAB_STOPS = (4, 8)  # the widths that a tab may have

_GRAMMAR = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
_TERMINALS = {
    terminal.lstrip("_"): terminal
    for line in re.findall(r"^%declare (.*)", _GRAMMAR, re.M)
    for terminal in line.split()
}
KEYWORDS = tuple(_TERMINALS)

_WANTED = {  # how errors describe the terminals that are not keywords
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "a file name in quotes",
    "COMPARATOR": "a comparison",
    "RPAR": "')'",
    "EQUAL": "'='",
    "COLON": "':'",
    "__ANON_0": "'..'",
}
_MAX_KEYWORDS_LISTED = 5
_HINTS = {  # for habits from other languages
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


class ParseTree(Protocol):
    """A node of a parse tree. Which of its children are trees, tokens or None is fixed by the grammar."""

    data: str
    children: list[Any]


def parse_line(code: str, actions: Container[str] = ()) -> ParseTree:
    """Parse one line, or raise LineError. `actions` are the names of the game's actions, in lower case."""
    try:
        tokens = list(_parser().lex(code))
    except UnexpectedCharacters as error:
        message = f"The character {error.char!r} means nothing here. {_HINTS.get(error.char, '')}"
        raise LineError(message.strip(), error.column) from None
    parser: Any = _parser().parse_interactive()
    try:
        _feed(parser, tokens, actions)
        tree = cast(ParseTree, parser.feed_eof(tokens[-1]))
    except UnexpectedToken as error:
        # The error's own list is LALR's, which has tokens that could follow only in other kinds of line.
        raise _syntax_error(code, tokens, error.token, parser.accepts(), actions) from None
    _check_nesting(code, tree)
    return tree


def parse_start(code: str, actions: Container[str]) -> tuple[list[str], list[str], set[str]] | None:
    """For the start of a line: its tokens in lower case, their terminals, and those that may come next.

    A keyword's terminal is the keyword itself, and that of an action which begins a step is "ORDER". The
    result is None if no line starts so.
    """
    parser: Any = _parser().parse_interactive()
    try:
        read = _feed(parser, tokens := list(_parser().lex(code)), actions)
    except (UnexpectedCharacters, UnexpectedToken):
        return None
    expected = {each.lstrip("_") for each in parser.accepts()}
    return [each.casefold() for each in tokens], [each.lstrip("_") for each in read], expected


def _feed(parser: Any, tokens: list[Token], actions: Container[str]) -> list[str]:
    """Give tokens to the parser, deciding which of the words are keywords. Returns their terminals."""
    terminals = []
    for token, following in zip_longest(tokens, tokens[1:]):
        keyword, wanted = _TERMINALS.get(token.upper()), parser.choices()
        is_order = "_DO" in wanted and token.casefold() in actions
        is_own = "NAME" in wanted and (
            following == "=" or is_order or (keyword in _ALSO_COUNTS and str(following).upper() == "TIMES")
        )
        if keyword and (keyword == "ELSE" or (keyword in wanted and not is_own)):
            token = Token.new_borrow_pos(keyword, str(token), token)
        parser.feed_token(token)
        terminals.append("ORDER" if is_order else token.type)
    return terminals


# A search compiles thousands of bots that differ in one line. No parse tree is changed, so they share them.
_parse_short_line = lru_cache(maxsize=512)(parse_line)


def column_of(part: ParseTree | Token | None) -> int | None:
    """The column at which a part of a line starts."""
    while not (part is None or isinstance(part, Token)):
        part = next((child for child in part.children if child is not None), None)
    return (part and part.column) or None


@cache
def _parser() -> Lark:
    """Building the parser's tables takes a tenth of a second, so they are kept on disk."""
    files = CompiledFiles(__name__, repr((_GRAMMAR, lark.__version__, sys.implementation.cache_tag)))
    if (saved := files.read("parser")) is None:
        Lark(_GRAMMAR, parser="lalr", lexer="basic").save(stream := io.BytesIO())
        files.write("parser", saved := stream.getvalue())
    return Lark.load(io.BytesIO(saved))


def _syntax_error(
    code: str, tokens: list[Token], token: Token, accepted: Container[str], actions: Container[str]
) -> LineError:
    first = tokens[0]
    if token is first:
        return LineError(f"A line cannot start with '{token}'. {_HINTS.get(token, '')}".strip(), token.column)
    is_familiar = first.upper() in KEYWORDS or first.casefold() in actions
    if not is_familiar and (hint := suggest(first, KEYWORDS)).endswith("?"):
        return LineError(f"A line like this cannot start with '{first}'.{hint}", first.column)

    keywords = [word for word, terminal in _TERMINALS.items() if terminal in accepted]
    if (
        token.type != "$END"
        and first.upper() in ("IF", "ELSE", "ANY")
        and "THEN" not in map(str.upper, tokens)
    ):
        keywords = ["THEN"] if "THEN" in keywords else keywords
    wanted = [text for name, text in _WANTED.items() if name in accepted]
    wanted += keywords if len(keywords) <= _MAX_KEYWORDS_LISTED else ["a keyword"]
    wanted += ["the end of the line"] * ("$END" in accepted and token.type != "$END")
    choices = " or ".join(filter(None, [", ".join(wanted[:-1]), wanted[-1]]))
    if token.type == "$END":
        return LineError(f"The line ends too soon: expected {choices}.", len(code) + 1)
    hint = suggest(token, keywords) if token.type == "NAME" else ""
    if not hint.endswith("?"):
        hint = f" {_HINTS.get(token.upper(), '')}".rstrip()
    return LineError(f"Expected {choices}, not '{token}'.{hint}", token.column)


def _check_nesting(code: str, tree: ParseTree) -> None:
    brackets = deepest = 0
    for bracket in re.findall(r"[()]", code):
        brackets += 1 if bracket == "(" else -1
        deepest = max(deepest, brackets)
    depth, level = 0, [tree]
    while level := [child for part in level for child in part.children if isinstance(child, Tree)]:
        depth += 1
    if max(depth, deepest) > MAX_NESTING:
        raise LineError(f"This is nested more than the limit of {MAX_NESTING} levels deep.")


@dataclass
class SourceBlock:
    """A parsed line, and the lines that are indented under it."""

    line: Line
    syntax: ParseTree | None  # None if the line has an error
    children: list["SourceBlock"] = field(default_factory=list)

    @property
    def form(self) -> str:
        """The name of the line's rule in the grammar, or "error"."""
        return self.syntax.data if self.syntax else "error"

    @property
    def defined_name(self) -> Token | None:
        """The name that a definition gives to a value, which hides any word of the game."""
        if not self.syntax or self.form not in (
            "param",
            "let",
            "var",
            "team_var",
            "message",
            "role",
            "query",
        ):
            return None
        first = self.syntax.children[0]
        return cast(Token, first if isinstance(first, Token) else first.children[0])

    @property
    def is_else(self) -> bool:
        """Whether the line starts with ELSE."""
        return self.form in ("rule", "otherwise") and bool(self.syntax and self.syntax.children[0])

    @property
    def is_open(self) -> bool:
        """Whether the lines that are indented under it belong to it."""
        step = self.syntax
        while step and step.data in _PREFIXES:
            step = step.children[-1]
        return step is None or step.data in _HEADS


def declared_game(source: str) -> tuple[str, int] | None:
    """The game that a bot's GAME line names, and that line's number; None if it has no such line."""
    for number, text in enumerate(source.split("\n"), 1):
        if found := re.fullmatch(r"game (\w+)", " ".join(strip_comment(text).split()), re.IGNORECASE):
            return found[1].casefold(), number
    return None


class BlockParser:
    """Parses a bot and the files that it includes. `actions` are the game's, in lower case."""

    def __init__(self, actions: frozenset[str], log: ProblemLog, includes: Includes) -> None:
        self._actions = actions
        self._log = log
        self._includes = includes
        self._words = self._bytes = 0

    def read(self, source: str, file: str, depth: int = 0) -> list[SourceBlock]:
        """The outermost blocks of a file. Each USE is replaced by the blocks of the file that it names."""
        self._bytes += len(source)
        if self._bytes > MAX_BOT_BYTES or depth > MAX_NESTING:
            raise InputError(
                f"A bot and what it uses are limited to 1 MB, and {MAX_NESTING} levels of USE.", file=file
            )
        blocks = []
        for block in self._nest(list(self._parse(source, file))):
            with self._log.catching(block.line):
                if depth > 0 and block.form not in (*DEFINITIONS, "error"):
                    raise LineError("A file that is used holds only definitions. Put this in a TREE.")
                if block.syntax and block.form == "use":
                    blocks += self._use(block.syntax.children[0][1:-1], file, depth)
                else:
                    blocks.append(block)
        return blocks

    def _use(self, name: str, user: str, depth: int) -> list[SourceBlock]:
        path = used_path(name, user)
        source = self._includes.fetch(path)
        return [] if source is None else self.read(source, str(path), depth + 1)

    def _parse(self, source: str, file: str) -> Iterator[SourceBlock]:
        query: SourceBlock | None = None  # the one that this line may be in, where no word is an action
        for number, text in enumerate(source.split("\n"), 1):
            if code := strip_comment(text).rstrip():
                self._words += len(re.findall(r"\w[\w.]*|[-(]", code))
                if self._words > MAX_NODES:
                    cause = f"The bot is over the limit of {MAX_NODES:,} words and numbers."
                    raise InputError(cause, file=file, line=number)
                block = SourceBlock(Line(file, number, text), None)
                query = query if query and any(_is_deeper(block, query)) else None
                with self._log.catching(block.line):
                    parse = _parse_short_line if len(code) <= _SHORT_LINE else parse_line
                    block.syntax = parse(code, () if query else self._actions)
                query = block if block.form == "query" else query
                yield block

    def _nest(self, blocks: list[SourceBlock]) -> list[SourceBlock]:
        """A line belongs to the nearest open line above that is indented less."""
        outermost: list[SourceBlock] = []
        owners: list[SourceBlock] = []
        for block in blocks:
            while owners and not any(_is_deeper(block, owners[-1])):
                owners.pop()
            if owners and not all(_is_deeper(block, owners[-1])):
                self._log.add(
                    "error", block.line, "Whose line this is depends on how wide a tab is. Use spaces."
                )
            if len(owners) >= MAX_NESTING:
                cause = f"This is nested more than the limit of {MAX_NESTING} levels deep."
                raise InputError(cause, file=block.line.file, line=block.line.number)
            siblings = owners[-1].children if owners else outermost
            if siblings and (message := _misplacement(block, siblings)):
                self._log.add("warning", block.line, message)
            siblings.append(block)
            if block.is_open:
                owners.append(block)
        return outermost


def strip_comment(text: str) -> str:
    """A line without its comment. Invisible marks become spaces, so that columns stay as they are."""
    return re.sub("[\u200b\ufeff]", " ", text.partition("#")[0])


def _misplacement(block: SourceBlock, above: list[SourceBlock]) -> str:
    """A warning if the block's indentation is misleading, given its earlier siblings; otherwise ""."""
    if block.is_else:
        steps = (other for other in reversed(above) if other.form not in (*DEFINITIONS, *LAYERS))
        if (step := next(steps, None)) and step.form not in ("rule", "otherwise"):
            return f"This ELSE follows no rule: line {step.line.number} is not one. Line it up with its IF."
    elif block.form not in DEFINITIONS and above[-1].form != "game" and all(_is_deeper(block, above[-1])):
        cause = f"This is indented under line {above[-1].line.number}, which takes no block."
        return f"{cause} It comes after that line, not inside it."
    return ""


def _is_deeper(one: SourceBlock, other: SourceBlock) -> list[bool]:
    """Whether one block is indented more than another, for each width that a tab may have."""
    return [indentation(one.line.text, stop) > indentation(other.line.text, stop) for stop in _TAB_STOPS]


def indentation(text: str, tab_stop: int = _TAB_STOPS[0]) -> int:
    """The width of the space at the start of a line."""
    text = re.sub("[\u200b\ufeff]", "", text).expandtabs(tab_stop)
    return len(text) - len(text.lstrip())
