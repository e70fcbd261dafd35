"""One version of a bot's text, and the answers that an editor wants about it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fieldcraft.brains.compiler.compile import compile_program, suggesting_game
from fieldcraft.brains.compiler.parser import MAX_NESTING, strip_comment
from fieldcraft.brains.compiler.sources import LIBRARY, Includes, library_files, read_library, used_path
from fieldcraft.brains.editing.completion import Completer
from fieldcraft.brains.editing.outline import USE_LINE, Definition, Outline
from fieldcraft.brains.editing.words import Location, Word, given_words, label_words
from fieldcraft.brains.problems import BotError, LineError, OnlyDefinitionsError, Problem
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError

_WORD = re.compile(r"(?<!\w)[^\W\d]\w*(\.([^\W\d]\w*)?)?")  # a name, perhaps with a field after it
# The kinds of word that share one set of names.
_VALUE_KINDS = ("parameter", "param", "let", "variable", "message", "role", "field", "sense", "target")


@dataclass(frozen=True)
class CheckResult:
    """What `fieldcraft check` says of a text."""

    problems: tuple[Problem, ...]  # its errors or, if it has none, its warnings; some may be in used files
    is_definitions: bool = False  # whether it has no errors, and only defines things for others to USE


@dataclass(frozen=True)
class Completions:
    """The words that fit at a position. The editor narrows them down by what has been typed."""

    start: int  # the column from which a chosen word replaces the text, up to the position
    words: tuple[Word, ...]  # the likeliest kinds come first


@dataclass(frozen=True)
class Signature:
    """How to write the call that a position is in."""

    word: Word  # what is called
    usage: str  # the first of its forms that has enough parameters
    parameter: tuple[int, int] | None  # the slice of `usage` that names the argument at the position


class Document:
    """The text of a bot's file, which may have errors. Make a new Document whenever any text changes.

    Lines end in "\\n". Lines and columns count from 1, and columns count code points. A position is the
    caret before that column. `make_includes` makes a new reader of used files, since a reader serves each
    file only once. `other_games` are suggested if the text has no GAME line and fits one of them better.
    """

    def __init__(
        self,
        text: str,
        file: str,
        vocabulary: Vocabulary,
        make_includes: Callable[[], Includes],
        other_games: Iterable[Vocabulary] = (),
    ) -> None:
        self.text = text
        self.file = file
        self.vocabulary = vocabulary
        self._make_includes = make_includes
        self._other_games = tuple(other_games)
        self._actions = frozenset(map(str.casefold, vocabulary.actions))

    def check(self) -> CheckResult:
        """Compile the text, and report its problems."""
        try:
            with suggesting_game(self.vocabulary, self.text, self.file, self._other_games):
                _, warnings = compile_program(
                    self.text, self.file, self.vocabulary, self._make_includes(), {}
                )
        except OnlyDefinitionsError as found:
            return CheckResult(found.warnings, is_definitions=True)
        except BotError as error:
            return CheckResult(error.problems)
        except InputError as error:
            return CheckResult((Problem("error", error.cause, error.file or self.file, error.line),))
        return CheckResult(warnings)

    @property
    def definitions(self) -> Sequence[Definition]:
        """What this file itself defines, in the order of its lines."""
        return self._outline.definitions

    @property
    def only_defines(self) -> bool:
        """Whether this looks like a file of definitions. It ignores errors, and is quicker than `check`."""
        return self._outline.only_defines

    def words(self, line: int = 0, column: int = 1) -> list[Word]:
        """The words in scope at a position, the bot's own first.

        Without a position there are no parameters, and there are all of this file's states and goals.
        """
        enclosing = {line, *self._outline.enclosing(line, column)}
        around = [each for each in self.definitions if each.lines.start in enclosing]
        own = [part for each in around for part in each.parts]
        # A tree may GOTO a state of whichever machine runs it.
        is_any_state = not line or any(each.word.kind in ("tree", "planner_action") for each in around)
        members = [each for each in self.definitions if each.scope is not None]
        members.sort(key=lambda each: len(each.scope or ()))  # the innermost machine comes first
        own += [m.word for m in members if is_any_state or (m.scope and m.scope.start in enclosing)]
        own += self._global_words
        given = given_words(self.vocabulary)
        labels = [label for word in own for label in label_words(word)]
        return _without_hidden([*own, *_entity_fields(own, given), *labels, *given])

    def completions(self, line: int, column: int, files: Iterable[str] = ()) -> Completions:
        """The words that fit at a position. `files` are those to offer after USE, spelt as `file` is."""
        before = self._outline.text_of(line)[: column - 1]
        code = strip_comment(before)
        if "#" in before:
            return Completions(column, ())
        if use := USE_LINE.match(code):
            is_open = use.end() == len(code)
            return Completions(use.start("name") + 1, tuple(self._usable(files)) if is_open else ())
        if re.fullmatch(r"\s*USE\s+", code, re.IGNORECASE):
            quoted = (replace(word, name=f'"{word.name}"') for word in self._usable(files))
            return Completions(column, tuple(quoted))
        typed = next((word for word in _WORD.finditer(code) if word.end() == len(code)), None)
        if not typed and re.search(r"[\w.]$", code):  # a number
            return Completions(column, ())
        start = typed.start() + 1 if typed else column
        return Completions(start, tuple(self._fitting(line, start)))

    def word_at(self, line: int, column: int) -> Word | None:
        """What the word that touches a position means there. Its `location` is where it is defined."""
        code = strip_comment(self._outline.text_of(line))
        if (use := USE_LINE.match(code)) and column >= use.start("name"):
            return self._used_file(use["name"])
        found = next((w for w in _WORD.finditer(code) if w.start() < column <= w.end() + 1), None)
        if found is None:
            return None
        name, owner = found[0], found[0].partition(".")[0]
        if column <= found.start() + len(owner) + 1:  # as in the `contact` of `contact.at`
            name = owner
        is_called = code[found.end() :].lstrip().startswith("(")
        return self._meaning(name, line, found.start() + 1, is_called=is_called)

    def signature(self, line: int, column: int) -> Signature | None:
        """The innermost call whose brackets are open at a position."""
        before = self._outline.text_of(line)[: column - 1]
        if "#" in before:
            return None
        for name, start, index in reversed(_open_calls(before)[-MAX_NESTING:]):
            word = self._meaning(name, line, start, is_called=True)
            if word and (word.is_call or (word.kind == "message" and word.usage != word.name)):
                return _signature(word, index)
        return None

    def line_that_uses(self, file: str) -> int | None:
        """The USE line that brings in the file of a Problem or a Location, directly or not."""
        return next((line for line, outline in self._used if outline.file == file), None)

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.text, self.file, self._actions)

    @cached_property
    def _used(self) -> list[tuple[int, Outline]]:
        """Each file that is used, directly or not, after the number of the USE line that leads to it."""
        includes, used = self._make_includes(), []

        def follow(name: str, user: str, line: int, depth: int) -> None:
            with suppress(LineError, InputError):  # `check` reports it
                if (
                    depth <= MAX_NESTING
                    and (text := includes.fetch(path := used_path(name, user))) is not None
                ):
                    used.append((line, outline := Outline(text, str(path), self._actions)))
                    for further in outline.uses.values():
                        follow(further, outline.file, line, depth + 1)

        for line, name in self._outline.uses.items():
            follow(name, self.file, line, 1)
        return used

    @cached_property
    def _outlines(self) -> list[Outline]:
        """Those of this file and of all that it uses. Libraries come last, as other names hide theirs."""
        outlines = [self._outline, *(outline for _, outline in self._used)]
        return sorted(outlines, key=lambda outline: Path(outline.file).parent == LIBRARY)

    @cached_property
    def _global_words(self) -> list[Word]:
        definitions = [each for outline in self._outlines for each in outline.definitions]
        fields = [part for each in definitions if each.word.kind == "message" for part in each.parts]
        return [each.word for each in definitions if each.scope is None] + fields

    def _fitting(self, line: int, column: int) -> list[Word]:
        """The words that can start at a column."""
        code = strip_comment(self._outline.text_of(line)[: column - 1])
        parent = next(iter(self._outline.enclosing(line, column)), 0)
        facts = (fact for outline in self._outlines for fact in outline.facts)
        names = dict.fromkeys(each.game for each in (self.vocabulary, *self._other_games))
        games = [Word(name, "game", f"GAME {name}") for name in names]
        completer = Completer([*self.words(line, column), *games], self.vocabulary, facts)
        return completer.after(code, strip_comment(self._outline.text_of(parent)))

    def _meaning(self, name: str, line: int, column: int, *, is_called: bool) -> Word | None:
        """The word that is defined at a column, or else one that fits there, or else any of that name."""
        here = Location(self.file, line, column)
        for definition in self.definitions:
            for word in (definition.word, *definition.parts) if definition.lines.start == line else ():
                if word.location == here:
                    return word
        for words in (self._fitting(line, column), self.words(line, column)):
            if named := [word for word in words if word.name.casefold() == name.casefold()]:
                # `width` is a sense, and `width(place)` a function.
                return next((word for word in named if word.is_call == is_called), named[0])
        return None

    def _usable(self, files: Iterable[str]) -> Iterator[Word]:
        folder = Path(self.file).parent
        others = (Path(os.path.relpath(f, folder)).as_posix() for f in files if Path(f) != Path(self.file))
        return filter(None, map(self._used_file, [*library_files(), *sorted(others)]))

    def _used_file(self, name: str) -> Word | None:
        try:
            path = used_path(name, self.file)
        except LineError:
            return None
        help = read_library(path).partition("\n")[0].strip("# ") if path.parent == LIBRARY else ""
        return Word(name, "file", f'USE "{name}"', help, location=Location(str(path), 1, 1))


def _entity_fields(own: Iterable[Word], given: Iterable[Word]) -> Iterator[Word]:
    """A variable or a parameter that holds an entity has the fields of the vocabulary's entities."""
    fields = [word for word in given if word.kind == "sense" and "." in word.name]
    for owner in own:
        for field in fields if owner.type == "entity" and owner.kind in ("variable", "parameter") else ():
            name = f"{owner.name}.{field.name.partition('.')[2]}"
            yield replace(field, name=name, kind="field", usage=name)


def _without_hidden(words: Iterable[Word]) -> list[Word]:
    """Keep the first word with each name, among the kinds that can stand in the same places."""
    visible: dict[tuple[str, str], Word] = {}
    for word in words:
        name = word.name.casefold()
        is_of_library = word.location and Path(word.location.file).parent == LIBRARY
        if not (is_of_library and ("value", name) in visible):
            visible.setdefault(("value" if word.kind in _VALUE_KINDS else word.kind, name), word)
    return list(visible.values())


def _open_calls(code: str) -> list[tuple[str, int, int]]:
    """For each bracket left open, outermost first: the name before it, its column, and the commas since."""
    calls: list[tuple[str, int, int]] = []
    for found in re.finditer(r"(?<!\w)(\w+)\s*\(|[(),]", code):
        if found[0].endswith("("):
            calls.append((found[1] or "", found.start() + 1, 0))
        elif calls:
            name, column, commas = calls.pop()
            calls += [(name, column, commas + 1)] * (found[0] == ",")
    return calls


def _signature(word: Word, index: int) -> Signature:
    for usage in word.usage.split(" or "):
        parameters = list(re.finditer(r"[^(),\s]+(?=[,)])", usage))
        if index < len(parameters) or parameters[-1][0] == "...":
            return Signature(word, usage, parameters[min(index, len(parameters) - 1)].span())
    return Signature(word, usage, None)
