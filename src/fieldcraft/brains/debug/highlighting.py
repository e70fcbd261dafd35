"""Syntax highlighting: a TextMate grammar for bot files, derived from the grammar and the vocabularies."""

import re
from collections.abc import Iterable

from fieldcraft.brains.compiler.functions import FUNCTIONS
from fieldcraft.brains.compiler.parser import KEYWORDS
from fieldcraft.brains.compiler.symbols import BUILT_IN
from fieldcraft.brains.vocabulary import Vocabulary, layout_of

_OPERATORS = ("AND", "OR", "NOT", "IS")


def scope_patterns(*vocabularies: Vocabulary) -> dict[str, str]:
    """A regular expression for each TextMate scope. The first that matches wins."""
    layouts = list(map(layout_of, vocabularies))
    senses = [named for layout in layouts for named in layout.senses.items()]
    labels = (label for _, sense in senses for group in sense.labels for label in group)
    return {
        "comment.line.number-sign": "#.*$",
        "string.quoted.double": '"[^"]*"',
        "constant.numeric": r"(?i)(?<!\w)([0-9]+(\.[0-9]+)?|(?<!\.)\.[0-9]+)(e[+-]?[0-9]+)?(m?s\b)?",
        "support.function": _any_of(FUNCTIONS) + r"(?=\s*\()",
        "entity.name.function": _any_of(action for layout in layouts for action in layout.actions),
        "variable.other": _any_of([*dict(senses), *BUILT_IN, "spot"]),
        "constant.language": _any_of([*labels, "known"]),
        "keyword.operator.word": _any_of(_OPERATORS),
        "keyword.control": _any_of(word for word in KEYWORDS if word not in _OPERATORS),
        "storage.type": _any_of(("number", "fact", "point", "entity")),
        "keyword.operator": r"[-+*/|]|[<>=!]=?|\.\.",
    }


def textmate_grammar(*vocabularies: Vocabulary) -> dict[str, object]:
    """The grammar for bots of these games, as data to be written as JSON."""
    scopes = scope_patterns(*vocabularies)
    return {
        "name": "Fieldcraft bot",
        "scopeName": "source.fieldcraft",
        "fileTypes": ["bot", "rules"],
        "patterns": [{"name": f"{scope}.fieldcraft", "match": match} for scope, match in scopes.items()],
    }


def _any_of(words: Iterable[str]) -> str:
    return rf"(?i)\b({'|'.join(map(re.escape, dict.fromkeys(words)))})\b"
