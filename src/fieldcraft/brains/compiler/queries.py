"""Compiling a QUERY. Each use gets a copy of the query's lines, and slots of its own for its answer."""

import math
from dataclasses import replace
from typing import Any

from lark import Token

from fieldcraft.brains.compiler.functions import tactical_call, title_of
from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock, column_of
from fieldcraft.brains.compiler.typecheck import TypeChecker, parameters_of
from fieldcraft.brains.expressions import (
    SELF_ENTITY,
    UNKNOWN,
    Expression,
    IRQuery,
    ValueType,
    all_of,
    conditional,
    constant,
    read_slot,
    store_value,
)
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.format import (
    CANDIDATE,
    CENTRE,
    CLAIM_RADIUS,
    KEEP,
    NONE,
    WITHIN,
    Candidates,
    Op,
    TacticalFunction,
)
from fieldcraft.core.errors import suggest

_DEFAULT_KEEP = 0.2
_NESTED = "A query cannot ask another query. Pass that answer in as an argument."
_CANDIDATES = {kind.name.lower(): kind for kind in Candidates}
# For each clause that a query has at most once: its offset in the query's slots, and its value if left out.
_SETTINGS = {
    "around": (CENTRE, SELF_ENTITY),
    "within": (WITHIN, constant(math.inf)),
    "claim": (CLAIM_RADIUS, constant(0)),
    "keep": (KEEP, constant(_DEFAULT_KEEP)),
}
_NO_PLACE = (math.inf, 0.0, 0.0, NONE)
_NEW_QUERY = (
    *_NO_PLACE,
    0.0,
    0.0,
    -math.inf,
    *_NO_PLACE,
    0.0,
    0.0,
    0.0,
    *_NO_PLACE,
)  # as format.py lays it out


class QueryDefinition:
    """A QUERY as it is written. Making one checks all its lines, whether or not the bot uses it."""

    def __init__(self, block: SourceBlock, checker: TypeChecker, log: ProblemLog) -> None:
        assert block.syntax
        name, fields, *ranges = block.syntax.children
        self.name, self._line, self._checker, self._log = str(name), block.line, checker, log
        self._outer = dict(checker.symbols.own)  # it sees only the definitions above it
        self._declared = parameters_of(fields, "spot")
        self._uses: dict[tuple[Expression, ...], Expression] = {}
        self._lines: dict[str, list[tuple[Line, ParseTree]]] = {"score": [], "where": []}
        self._settings: dict[str, tuple[Line, ParseTree]] = {}
        self._candidates = Candidates.SPOTS
        checker.symbols.need_floor("A query", None)
        clauses = [(child.line, child.syntax) for child in block.children if child.syntax]
        for line, clause in [*((block.line, each) for each in ranges), *clauses]:
            with log.catching(line):
                self._add(line, clause)
        if "claim" in self._settings and self._type == "entity":
            log.add("error", self._settings["claim"][0], "Only a query over spots or chokepoints can CLAIM.")
        if not (any(self._lines.values()) or block.children):
            raise LineError("Indent at least one WHERE or SCORE under this line.")
        self._compile(TypeChecker(checker.symbols.draft()), [UNKNOWN] * len(self._declared))

    def call(self, name: Token, given: list[ParseTree]) -> Expression:
        """The query's answer for these arguments."""
        if self._checker.symbols.candidate:
            raise LineError(_NESTED, name.column)
        arguments = tuple(self._checker.arguments(name, given, self._declared).values())
        if arguments not in self._uses:
            self._uses[arguments] = self._compile(self._checker, list(arguments))
        return self._uses[arguments]

    @property
    def _type(self) -> ValueType:
        return "entity" if self._candidates in (Candidates.ALLIES, Candidates.ENEMIES) else "point"

    def _add(self, line: Line, clause: ParseTree) -> None:
        form = clause.data
        if form not in (*self._lines, *_SETTINGS, "over"):
            raise LineError("A query holds only WHERE, SCORE, CLAIM, KEEP, OVER, WITHIN and AROUND.")
        value: Any = clause.children[0]
        if form in self._lines:
            self._lines[form].append((line, value))
            return
        if form in self._settings:
            raise LineError(f"This query has {form.upper()} twice.", column_of(value))
        self._settings[form] = line, value
        if form == "over":
            if value.casefold() not in _CANDIDATES:
                raise LineError(
                    f"A query cannot run over '{value}'.{suggest(value, _CANDIDATES)}", value.column
                )
            self._candidates = _CANDIDATES[value.casefold()]
            if self._candidates == Candidates.ALLIES:
                self._checker.symbols.need_allies("queries over allies", value.column)

    def _compile(self, checker: TypeChecker, arguments: list[Expression]) -> Expression:
        """An expression that stores the arguments and settings, and then asks. A missing place skips that."""
        symbols, title = checker.symbols, title_of(self.name, tuple(arguments))
        slot = symbols.reserve(f"query {len(symbols.defaults)}", *_NEW_QUERY)
        if "claim" in self._settings:
            symbols.reserve("claim", *_NO_PLACE, 0.0, -math.inf)
        stores, parameters = [], {}
        for (name, type), argument in zip(self._declared, arguments, strict=True):
            stores.append(store_value(own := symbols.allocate(type), type, argument))
            parameters[name.casefold()] = read_slot(own, type)

        symbols.candidate = candidate = read_slot(slot + CANDIDATE, self._type)
        try:
            with symbols.scope(parameters, self._outer):
                for form, (offset, value) in _SETTINGS.items():
                    wanted: ValueType = "point" if form == "around" else "number"
                    if form in self._settings:
                        value = self._expression(checker, *self._settings[form], wanted)
                    stores.append(store_value(slot + offset, wanted, value))
            with symbols.scope(parameters | {"spot": candidate}, self._outer):
                scores = [
                    (line, self._expression(checker, line, tree, "number"))
                    for line, tree in self._lines["score"]
                ]
                filters = [
                    (line, self._expression(checker, line, tree, "fact"))
                    for line, tree in self._lines["where"]
                ]
        finally:
            symbols.candidate = None

        prefers_nearest = self._prefers_nearest([score for _, score in scores], candidate)
        query = IRQuery(
            title, self._line, slot, self._candidates, tuple(scores), tuple(filters), prefers_nearest
        )
        asking = tactical_call(TacticalFunction.QUERY, self._type, constant(len(symbols.queries)))
        words = {"enemies"} if self._candidates == Candidates.ENEMIES else set()
        asking = replace(
            asking,
            query=query,
            senses=frozenset().union(*(line.senses for line in query.expressions)),
            tactics=asking.tactics.union(words, *(line.tactics for line in query.expressions)),
        )
        symbols.queries.append(query)
        symbols.made_places[slot] = self.name
        return symbols.named(
            conditional(all_of(*stores), asking, symbols.missing(self._type), self._type), title
        )

    def _prefers_nearest(self, scores: list[Expression], candidate: Expression) -> bool:
        """Whether it is over spots, and has no score, or only `-walk(spot)` and no AROUND."""
        walk = tactical_call(TacticalFunction.WALK, "number", SELF_ENTITY, candidate)
        is_by_walk = scores == [Expression(Op.NEGATE, "number", (walk,))] and "around" not in self._settings
        return self._candidates == Candidates.SPOTS and (is_by_walk or not scores)

    def _expression(self, checker: TypeChecker, line: Line, tree: ParseTree, type: ValueType) -> Expression:
        with self._log.catching(line):
            value = checker.typed(tree, type)
            if "QUERY" in value.tactics:  # through a LET
                raise LineError(_NESTED, column_of(tree))
            checker.symbols.count_hoisted(value)
            return value
        return UNKNOWN
