"""Routines: the trees, actions and tasks of a bot. Each is compiled anew wherever it is used."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from lark import Token

from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock
from fieldcraft.brains.compiler.typecheck import Declared, TypeChecker, parameters_of
from fieldcraft.brains.expressions import UNKNOWN, Expression
from fieldcraft.brains.problems import LineError
from fieldcraft.core.errors import suggest


@dataclass(frozen=True)
class Routine:
    """The definition of a TREE, ACTION or TASK."""

    block: SourceBlock
    syntax: ParseTree

    @property
    def name(self) -> str:
        """As its definition spells it."""
        return str(self.syntax.children[0])

    @property
    def parameters(self) -> Declared:
        """The name and type of each."""
        return parameters_of(self.syntax.children[1])


class Routines:
    """Finds a bot's routines, and keeps track of those that are being compiled."""

    def __init__(self, blocks: Mapping[str, SourceBlock], checker: TypeChecker) -> None:
        self.all = {key: Routine(block, block.syntax) for key, block in blocks.items() if block.syntax}
        self.own_names = checker.symbols.own  # which every routine sees, whatever its caller's parameters
        self.used: set[str] = set()  # their names, in lower case
        self._checker = checker
        self._open: list[str] = []

    def find(self, name: Token, word: str) -> Routine:
        """The routine with a name. `word` is what an error calls it."""
        if name.casefold() not in self.all:
            hint = suggest(name, (routine.name for routine in self.all.values()))
            raise LineError(f"There is no {word} '{name}'.{hint}", name.column)
        return self.all[name.casefold()]

    def is_open(self, routine: Routine) -> bool:
        """Whether the line that is being compiled is inside a routine."""
        return routine.name in self._open

    def arguments(self, name: Token, given: list[ParseTree], routine: Routine) -> dict[str, Expression]:
        """The arguments of one use, by the names of their parameters as written."""
        values = self._checker.arguments(name, given, routine.parameters).values()
        return {key: value for (key, _), value in zip(routine.parameters, values, strict=True)}

    @contextmanager
    def opened(
        self, routine: Routine, arguments: Mapping[str, Expression], column: int | None
    ) -> Iterator[None]:
        """Within the block, names mean what they do inside a routine that is given these arguments."""
        if self.is_open(routine):
            word = "action" if routine.block.form == "planner_action" else routine.block.form
            raise LineError(f"The {word} '{routine.name}' would contain itself. Use REPEAT to loop.", column)
        symbols = self._checker.symbols
        named = {
            key.casefold(): value if value.name or value is UNKNOWN else symbols.named(value, key)
            for key, value in arguments.items()
        }
        self.used.add(routine.name.casefold())
        self._open.append(routine.name)
        try:
            with symbols.scope(named, self.own_names):
                yield
        finally:
            self._open.pop()
