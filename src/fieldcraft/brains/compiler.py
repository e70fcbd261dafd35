"""From the text of a bot file to a Bot, reporting every error at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from lark import Token

from fieldcraft.brains import runtime
from fieldcraft.brains.bot import Bot, Parameter
from fieldcraft.brains.dead_rules import Rule, find_dead_rules
from fieldcraft.brains.expressions import ALWAYS, Expression, constant, is_known, reading
from fieldcraft.brains.problems import BotError, LineError, Problem
from fieldcraft.brains.program import Branch, Program
from fieldcraft.brains.scope import Scope, read_number
from fieldcraft.brains.syntax import Syntax, code_lines, column_of, parse_line
from fieldcraft.brains.vocabulary import Action, Target, Vocabulary
from fieldcraft.core.errors import InputError, blaming, suggest
from fieldcraft.core.files import MEGABYTE, read_text

MAX_BOT_BYTES = MEGABYTE


def read_source(path: Path) -> str:
    """A bot file's text. A stray byte is harmless in a comment, and is reported at its place in code."""
    return read_text(path, limit=MAX_BOT_BYTES, errors="replace")


def declared_game(source: str) -> tuple[str, int] | None:
    """The game that a bot names, and the line on which it does, if it does."""
    for number, code in code_lines(source):
        if "game" in code.casefold():
            with suppress(LineError):
                if (line := parse_line(code)).data == "game":
                    return line.children[0].casefold(), number
    return None


def compile_bot(source: str, vocabulary: Vocabulary, *, name: str, file: str) -> Bot:
    """Raises BotError with all the errors. Warnings are kept on the bot."""
    with blaming(file):
        return _Compiler(source, vocabulary, file).compile(name)


class _Compiler:
    def __init__(self, source: str, vocabulary: Vocabulary, file: str) -> None:
        self._source, self._vocabulary, self._file = source, vocabulary, file
        self._lines = source.split("\n")
        self._line = 0
        self._scope = Scope(vocabulary)
        self._problems: list[Problem] = []
        self._parameters: dict[str, Parameter] = {}
        self._assignments: list[Branch] = []
        self._rules: list[Rule] = []

    def compile(self, name: str) -> Bot:
        statements = {}
        for number, code in code_lines(self._source):
            with self._reading(number):
                statements[number] = parse_line(code)
        # Facts hold everywhere in the file, so they come first.
        for number in sorted(statements, key=lambda number: statements[number].data != "fact"):
            with self._reading(number):
                self._statement(statements[number])

        errors = [problem for problem in self._problems if problem.severity == "error"]
        if errors:
            raise BotError(sorted(errors, key=_place))
        if not self._rules:
            raise InputError("The bot has no rules. A rule reads: IF condition THEN action target.")
        for rule, reason in find_dead_rules(self._rules, self._assignments, self._vocabulary):
            self._line = rule.line
            self._report(
                "warning",
                reason,
                len(self._lines[rule.line - 1]) - len(self._lines[rule.line - 1].lstrip()) + 1,
            )

        rules = Branch(runtime.FALLBACK, self._rules[0].line, tuple(map(self._branch, self._rules)))
        tree = (
            Branch(runtime.SEQUENCE, rules.line, (*self._assignments, rules)) if self._assignments else rules
        )
        return Bot(
            name,
            self._vocabulary.game,
            self._source,
            self._parameters,
            frozenset(self._scope.terrain_words),
            tuple(sorted(self._problems, key=_place)),
            Program(tree, self._next_slot),
        )

    @property
    def _next_slot(self) -> int:
        return self._vocabulary.slot_count + len(self._assignments)

    @contextmanager
    def _reading(self, line: int) -> Iterator[None]:
        self._line = line
        try:
            yield
        except LineError as error:
            self._report("error", error.message, error.column)

    def _report(self, severity: Literal["error", "warning"], message: str, column: int | None) -> None:
        source = self._lines[self._line - 1]
        self._problems.append(Problem(severity, message, self._file, self._line, column or 1, source))

    def _statement(self, statement: Syntax) -> None:
        match statement.data, statement.children:
            case "game", [game] if game.casefold() != self._vocabulary.game:
                raise LineError(
                    f"This bot is for '{game}', but the game is '{self._vocabulary.game}'.", game.column
                )
            case "fact", [subject, kind]:
                self._scope.learn(subject, kind)
            case "param", [name, value, low, high]:
                with self._defining(name):
                    self._parameter(name, value, low, high)
            case "let", [name, value]:
                with self._defining(name):
                    self._let(name, self._scope.expression(value))
            case "rule", [condition, action]:
                self._rule(condition, action)
            case "otherwise", [action]:
                self._rule(None, action)

    @contextmanager
    def _defining(self, name: Token) -> Iterator[None]:
        """A name whose definition fails still counts as defined, so that one fault makes one error."""
        if name.casefold() in self._scope.own:
            raise LineError(f"'{name}' is already defined.", name.column)
        try:
            yield
        except LineError:
            self._scope.define(name, None)
            raise

    def _parameter(self, name: Token, value: Syntax, low: Syntax | None, high: Syntax | None) -> None:
        number = _signed(value)
        limits = (_signed(low), _signed(high)) if low and high else None
        if limits and not limits[0] <= number <= limits[1]:
            raise LineError(f"{number:g} is not in the range {limits[0]:g}..{limits[1]:g}.", column_of(value))
        self._parameters[str(name)] = Parameter(number, limits)
        self._scope.define(name, constant(number))

    def _let(self, name: Token, value: Expression) -> None:
        """Computed once for each decision, so a `chance` in it is the same wherever the name is used."""
        if value.operands:
            slot = self._next_slot
            self._assignments.append(Branch(runtime.ASSIGN, self._line, expression=value, slot=slot))
            value = reading(slot, is_condition=value.is_condition)
        self._scope.define(name, value)

    def _rule(self, condition: Syntax | None, order: Syntax) -> None:
        tests: list[Expression] = []
        if condition:
            for part in condition.children if condition.data == "conjunction" else [condition]:
                with self._reading(self._line):
                    tests.append(self._scope.condition(part))
        verb, noun = order.children
        action = target = None
        with self._reading(self._line):
            action = self._action(verb)
        with self._reading(self._line):
            target = noun and self._scope.target(noun)
        if action and (target or not noun):
            self._check_suits(action, target, noun or verb)
            self._rules.append(Rule(self._line, tuple(tests), action, target))

    def _action(self, verb: Token) -> Action:
        for action in self._vocabulary.actions:
            if action.name.casefold() == verb.casefold():
                return action
        cure = suggest(verb, (action.name for action in self._vocabulary.actions))
        raise LineError(f"There is no action '{verb}'.{cure}", verb.column)

    def _check_suits(self, action: Action, target: Target | None, word: Token) -> None:
        suitable = [target.name for target in self._vocabulary.targets if target.kind in action.suits]
        if target is None and suitable:
            raise LineError(f"{action.name} needs a target: one of {', '.join(suitable)}.", word.column)
        if target and not suitable:
            raise LineError(f"{action.name} takes no target.", word.column)
        if target and target.name not in suitable:
            self._report(
                "warning",
                f"{target.name} does not suit {action.name}. These do: {', '.join(suitable)}.",
                word.column,
            )

    def _branch(self, rule: Rule) -> Branch:
        """A rule whose target does not exist does not fire."""
        tests = [test for test in rule.tests if test is not ALWAYS]
        target = runtime.NONE
        if rule.target:
            target = self._vocabulary.target_index(rule.target.name)
            tests += [is_known(target)] if rule.target.optional else []
        act = Branch(
            runtime.ACTION, rule.line, action=self._vocabulary.action_index(rule.action.name), target=target
        )
        conditions = (Branch(runtime.CONDITION, rule.line, expression=test) for test in tests)
        return Branch(runtime.SEQUENCE, rule.line, (*conditions, act))


def _signed(number: Syntax) -> float:
    minus, digits = number.children
    return -read_number(digits) if minus else read_number(digits)


def _place(problem: Problem) -> tuple[int, int]:
    return problem.line or 0, problem.column or 0
