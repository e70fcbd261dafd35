"""Translating between the answers of `brains.editing` and the types of the Language Server Protocol."""

import re
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import CompletionItemKind, DiagnosticSeverity, SymbolKind
from pygls.workspace import PositionCodec

from fieldcraft.brains.editing.document import Completions, Signature
from fieldcraft.brains.editing.outline import Definition
from fieldcraft.brains.editing.words import Word, WordKind
from fieldcraft.brains.problems import Problem

# For each kind of word: what help calls it, and the icon that an editor gives it.
KINDS: dict[WordKind, tuple[str, CompletionItemKind]] = {
    "keyword": ("keyword", CompletionItemKind.Keyword),
    "function": ("function", CompletionItemKind.Function),
    "constant": ("constant", CompletionItemKind.Constant),
    "type": ("type", CompletionItemKind.TypeParameter),
    "candidates": ("candidates", CompletionItemKind.EnumMember),
    "game": ("game", CompletionItemKind.Module),
    "sense": ("sense", CompletionItemKind.Property),
    "target": ("target", CompletionItemKind.Property),
    "label": ("label", CompletionItemKind.EnumMember),
    "action": ("action", CompletionItemKind.Method),
    "argument": ("argument", CompletionItemKind.Field),
    "param": ("tunable number", CompletionItemKind.Constant),
    "let": ("named expression", CompletionItemKind.Variable),
    "fact": ("fact", CompletionItemKind.EnumMember),
    "variable": ("variable", CompletionItemKind.Variable),
    "message": ("message", CompletionItemKind.Event),
    "field": ("field", CompletionItemKind.Field),
    "role": ("role", CompletionItemKind.Interface),
    "query": ("query", CompletionItemKind.Function),
    "tree": ("tree", CompletionItemKind.Function),
    "planner_action": ("planner's action", CompletionItemKind.Operator),
    "task": ("task", CompletionItemKind.Function),
    "parameter": ("parameter", CompletionItemKind.Variable),
    "state": ("state", CompletionItemKind.Class),
    "goal": ("goal", CompletionItemKind.Class),
    "file": ("file", CompletionItemKind.File),
}
_SEVERITIES = {"error": DiagnosticSeverity.Error, "warning": DiagnosticSeverity.Warning}


class Positions:
    """Converts positions in one text. The protocol counts from 0, in the units that the editor chose."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._lines = text.split("\n")
        self._codec = codec

    def read(self, position: types.Position) -> tuple[int, int]:
        """The line and column of a position from the editor."""
        text = self._text(position.line + 1)
        inside = types.Position(0, min(position.character, self._codec.client_num_units(text)))
        return position.line + 1, self._codec.position_from_client_units([text], inside).character + 1

    def span(self, line: int, start: int, end: int) -> types.Range:
        """The range between two columns of a line."""
        return types.Range(self._position(line, start), self._position(line, end))

    def word(self, line: int, column: int) -> types.Range:
        """The range of the word, number or sign that starts at a column. At the line's end it is empty."""
        found = re.match(r"[\w.]+|\S|", self._text(line)[column - 1 :])
        return self.span(line, column, column + (found.end() if found else 0))

    def lines(self, first: int, last: int) -> types.Range:
        """The range of some whole lines."""
        return types.Range(self._position(first, 1), self._position(last, len(self._text(last)) + 1))

    def _position(self, line: int, column: int) -> types.Position:
        return types.Position(line - 1, self._codec.client_num_units(self._text(line)[: column - 1]))

    def _text(self, line: int) -> str:
        return self._lines[line - 1] if line <= len(self._lines) else ""


def diagnostic(problem: Problem, positions: Positions) -> types.Diagnostic:
    """A problem in the file itself. One with the whole file is shown on the first line."""
    line = problem.line or 1
    where = positions.word(line, problem.column) if problem.column else positions.lines(line, line)
    return types.Diagnostic(where, problem.message, _SEVERITIES[problem.severity], source="fieldcraft")


def diagnostic_from_elsewhere(
    problem: Problem, where: types.Range, cause: types.Location
) -> types.Diagnostic:
    """A problem in another file, shown at `where`, with a link to its `cause`."""
    place = Path(problem.file).name + (f":{problem.line}" if problem.line else "")
    return types.Diagnostic(
        where,
        f"{place}: {problem.message}",
        _SEVERITIES[problem.severity],
        source="fieldcraft",
        related_information=[types.DiagnosticRelatedInformation(cause, problem.message)],
    )


def completion_list(found: Completions, replaced: types.Range) -> types.CompletionList:
    items = [
        types.CompletionItem(
            word.name,
            kind=KINDS[word.kind][1],
            detail=KINDS[word.kind][0],
            documentation=_help(word),
            sort_text=f"{index:05}",
            text_edit=types.TextEdit(replaced, word.name),
        )
        for index, word in enumerate(found.words)
    ]
    return types.CompletionList(is_incomplete=False, items=items)


def hover(word: Word) -> types.Hover:
    """It is plain text, so that no comment in a bot is ever read as markup."""
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, _help(word)))


def signature_help(found: Signature, codec: PositionCodec) -> types.SignatureHelp:
    parameters = []
    if found.parameter:
        start, end = (codec.client_num_units(found.usage[:index]) for index in found.parameter)
        parameters.append(types.ParameterInformation((start, end)))
    signature = types.SignatureInformation(found.usage, found.word.help, parameters)
    return types.SignatureHelp([signature], active_signature=0, active_parameter=0)


def document_symbols(definitions: Iterable[Definition], positions: Positions) -> list[types.DocumentSymbol]:
    """The definitions as a tree, in which a state is inside the tree or state that holds it."""
    outermost: list[types.DocumentSymbol] = []
    open_lists: list[tuple[range, list[types.DocumentSymbol]]] = []  # each one's lines and children
    for definition in definitions:
        word, lines = definition.word, definition.lines
        assert word.location
        while open_lists and lines.start not in open_lists[-1][0]:
            open_lists.pop()
        children: list[types.DocumentSymbol] = []
        symbol = types.DocumentSymbol(
            word.name,
            SymbolKind[KINDS[word.kind][1].name],
            range=positions.lines(lines[0], lines[-1]),
            selection_range=positions.word(word.location.line, word.location.column),
            detail=KINDS[word.kind][0],
            children=children,
        )
        (open_lists[-1][1] if open_lists else outermost).append(symbol)
        open_lists.append((lines, children))
    return outermost


def _help(word: Word) -> str:
    kind = ": ".join(filter(None, [KINDS[word.kind][0], word.detail]))
    return "\n".join(filter(None, [word.usage, word.help, f"({kind})"]))
