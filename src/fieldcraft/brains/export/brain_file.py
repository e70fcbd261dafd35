"""The `.brain` file: a linked bot for the JavaScript and C# runtimes. docs/brain-format.md specifies it.

The functions here write its sections in the order of that page. Python reads only the first section, the
source, and compiles that again.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, unique
from pathlib import PurePosixPath
from typing import Any, TypeVar

from fieldcraft.brains.compiler.linker import link
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.brains.compiler.symbols import RECORDED_FACT
from fieldcraft.brains.debug.explain import explainable_parts
from fieldcraft.brains.export.inputs import inputs_of
from fieldcraft.brains.expressions import Code, ValueType
from fieldcraft.brains.host.saving import fingerprint, node_names
from fieldcraft.brains.host.senses import SenseWriter
from fieldcraft.brains.ir import IRNode, Program, Variable
from fieldcraft.brains.planner_ir import PassedValue
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import NONE
from fieldcraft.brains.vm.planning.format import SubtaskKind
from fieldcraft.brains.vm.tactics.words import GROUND_WORDS, SIGHTING_WORDS, check_rules, view_cosine
from fieldcraft.brains.vocabulary import Vocabulary, declaration_of, layout_of
from fieldcraft.core.binary import BinaryReader, BinaryWriter
from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import as_dicts

SIGNATURE, FORMAT = b"FCBRAIN\0", 1

T = TypeVar("T")
_Row = Mapping[str, Any]


@unique
class TypeCode(IntEnum):
    """The type of a value in a `.brain` file. The numbers are fixed."""

    NUMBER = 0
    FACT = 1
    LABEL = 2
    POINT = 3
    ENTITY = 4


@dataclass(frozen=True)
class ExportedSource:
    """What a `.brain` file was compiled from. Its bot's text has no comments, and its paths no folder."""

    source: BotSource
    vocabulary: Vocabulary


def source_in(data: bytes) -> ExportedSource:
    """The source section of a `.brain` file, or an InputError."""
    reader = BinaryReader(data, SIGNATURE, FORMAT, ".brain")
    _name, declaration = reader.text(), reader.text()
    files = reader.each(lambda: (reader.text(), reader.text()))
    overrides = reader.each(lambda: (reader.text(), reader.real()))
    try:
        (file, text), *used = files
        vocabulary = Vocabulary(json.loads(declaration))
    except (ValueError, RecursionError, InputError):
        raise reader.damaged("its source cannot be read") from None
    return ExportedSource(BotSource(file, text, tuple(used), tuple(overrides)), vocabulary)


def brain_bytes(name: str, source: BotSource, program: Program) -> bytes:
    """The `.brain` file of a program. The same bot gives the same bytes, whichever folder it is in."""
    return _BrainWriter(source, program).write(name)


class _BrainWriter:
    def __init__(self, source: BotSource, program: Program) -> None:
        self._source, self._program, self._linked = source, program, link([program])
        self._layout, self._bytecode = layout_of(program.vocabulary), self._linked.bytecode
        self._out = BinaryWriter()
        self._files = [source.file, *(file for file, _ in source.used)]
        planners = self._linked.planners
        planned = (
            [*(each.line for each in planners.problems), *(each.line for each in planners.methods)]
            if planners
            else []
        )
        others = sorted({*(node.line for node in program.nodes), *planned}.difference(program.lines))
        self._lines = {line: index for index, line in enumerate([*program.lines, *others])}
        self._code: Code = [tuple(row.values()) for row in as_dicts(self._bytecode.code)]
        self._readouts = {node: self._add_readouts(node) for node in program.nodes}

    def write(self, name: str) -> bytes:
        self._write_source(name)
        self._write_program()
        self._write_vocabulary()
        self._write_nodes()
        self._write_memory()
        self._write_tactics()
        self._write_planners()
        return self._out.finish(SIGNATURE, FORMAT)

    def _write_source(self, name: str) -> None:
        out, source = self._out, self._source
        folder = f"{PurePosixPath(source.file).parent}/"
        out.text(name)
        out.text(json.dumps(declaration_of(self._program.vocabulary), ensure_ascii=False))
        out.wholes(len(self._files))
        for file, text in ((source.file, source.text), *source.used):
            out.text(file.removeprefix(folder))
            out.text("\n".join(line.partition("#")[0].rstrip() for line in text.split("\n")))
        for parameter, value in self._counted(source.overrides):
            out.text(parameter)
            out.reals(value)

    def _write_program(self) -> None:
        out, [header] = self._out, as_dicts(self._bytecode.headers)
        out.text(self._program.vocabulary.game)
        out.text(fingerprint(self._program))
        out.wholes(self._program.vocabulary.dimensions, len(self._program.lines))
        self._wholes(header, "always interrupts plan stack frame claim first_order order_size")
        out.array(self._bytecode.defaults[0], float)
        for operation, slot, number in self._counted(self._code):
            out.wholes(operation, slot)
            out.reals(number)
        out.each(self._lines, self._write_line)

    def _write_line(self, line: Line) -> None:
        self._out.wholes(self._files.index(line.file.replace("\\", "/")), line.number)
        self._out.text(line.code)

    def _write_vocabulary(self) -> None:
        out, layout, writer = self._out, self._layout, SenseWriter(self._program)
        out.wholes(writer.needs_position, len(layout.places), len(inputs := inputs_of(layout)))
        for each in inputs:
            out.text(each.key)
            self._write_type(each.type)
            out.wholes(each.slot, each.slot in writer.slots, each.entity)
        out.each(layout.channels, out.text)
        out.wholes(len(layout.actions))
        for name, action in layout.actions.items():
            out.text(name)
            out.wholes(layout.channels.index(action.channel), bool(action.target), len(action.arguments))
            for key, argument in action.arguments.items():
                out.text(key)
                self._write_type(argument.labels or argument.type or "number")
                out.wholes(layout.offsets[name][key])
        for slot, name in self._counted(self._program.place_names.items()):
            out.wholes(slot)
            out.text(name)

    def _write_nodes(self) -> None:
        out, nodes = self._out, self._program.nodes
        out.wholes(len(nodes))
        for node, row, key in zip(
            nodes, as_dicts(self._bytecode.nodes), node_names(self._program), strict=True
        ):
            self._wholes(row, "kind end code_start code_end")
            out.wholes(self._lines[node.line], row["counter"] != 0, node.is_implicit)
            self._wholes(row, "scratch_start scratch_end action destination state_time_slot")
            self._wholes(row, "trigger forced_status idle_status")
            out.wholes(NONE if node.role is None else node.role)
            out.text(node.name)
            out.text(key)
            out.wholes(len(self._readouts[node]))
            for name, type, start, end in self._readouts[node]:
                out.text(name)
                self._write_type(type)
                out.wholes(type == RECORDED_FACT, start, end)

    def _add_readouts(self, node: IRNode) -> list[tuple[str, ValueType, int, int]]:
        """The values that explain a node, with the range of the code that is added for each."""
        readouts = []
        for part in explainable_parts(node.expression):
            start = len(self._code)
            self._code += part.code()
            readouts.append((str(part.name), part.type, start, len(self._code)))
        return readouts

    def _write_memory(self) -> None:
        out, program = self._out, self._program
        out.each(program.variables, self._write_variable)
        out.wholes(len(program.messages))
        for message in program.messages:
            out.text(message.name)
            out.wholes(message.inbox, message.outbox, message.prefers_nearest)
            out.reals(message.lifetime)
            out.each(message.parts, self._write_variable)
        out.each(
            as_dicts(self._bytecode.ranks), lambda row: self._wholes(row, "code_start code_end slot is_count")
        )

    def _write_variable(self, variable: Variable) -> None:
        self._out.text(variable.name)
        self._write_type(variable.type)
        self._out.wholes(variable.slot, variable.is_shared)

    def _write_tactics(self) -> None:
        out, words, rules = self._out, self._program.tactical_words, self._layout.tactics
        out.wholes(bool(words))
        if not (words and rules):
            return
        check_rules(words, rules)
        has_belief = "belief" in words
        out.wholes(bool(words & SIGHTING_WORDS), "losses" in words, bool(words & GROUND_WORDS))
        out.wholes(has_belief and rules.field_of_view < 360)
        out.reals(
            (rules.enemy_speed or 0.0) * has_belief,
            rules.sight,
            view_cosine(rules.field_of_view),
            rules.memory,
        )
        lines = as_dicts(self._bytecode.query_lines)
        out.wholes(len(self._bytecode.queries))
        for query in as_dicts(self._bytecode.queries):
            self._wholes(query, "slot candidates is_random prefers_nearest")
            for start, end in (("first_line", "first_filter"), ("first_filter", "end_line")):
                out.each(
                    lines[query[start] : query[end]], lambda line: self._wholes(line, "code_start code_end")
                )

    def _write_planners(self) -> None:
        out, linked = self._out, self._linked.planners
        if not linked:
            out.wholes(0)
            return
        tables = linked.tables
        out.wholes(len(tables.planners))
        for row, planner in zip(as_dicts(tables.planners), linked.planners, strict=True):
            self._wholes(
                row, "first_problem end_problem budget limit depth width parameters arguments first_choice"
            )
            out.reals(row["avoid"], row["every"])
            out.each(planner.passed, self._write_passed)
        out.wholes(len(linked.problems))
        for row, problem in zip(as_dicts(tables.problems), linked.problems, strict=True):
            out.wholes(self._lines[problem.line])
            self._wholes(row, "record first_subtask root")
            self._wholes(row, "first_condition end_condition first_operator end_operator asks_map")
            self._write_expressions([row["when"], row["prelude"]])
            self._write_lists(row, "goal written numbers")
            out.wholes(len(watches := self._list(row["watches"])))
            self._write_expressions(watches)
        out.wholes(len(linked.conditions))
        for row, condition in zip(as_dicts(tables.conditions), linked.conditions, strict=True):
            out.text(condition.text)
            self._write_expressions([row["test"]])
            self._wholes(row, "bit is_negated is_fixed")
        out.wholes(len(linked.operators))
        for row, operator in zip(as_dicts(tables.operators), linked.operators, strict=True):
            out.text(operator.name)
            out.each(operator.arguments, self._write_argument)
            self._wholes(row, "node has_fixed_cost writes_numbers")
            self._write_expressions([row["effect"], row["cost"]])
            self._write_lists(row, "needs touches meets sets clears")
        for row, method in zip(self._counted(as_dicts(tables.methods)), linked.methods, strict=True):
            out.wholes(self._lines[method.line], row["first_subtask"])
            self._write_lists(row, "needs")
        names = {
            id(each): problem.tasks[each.index].name
            for problem in linked.problems
            for each in problem.subtasks
            if each.kind == SubtaskKind.TASK
        }
        out.wholes(len(linked.subtasks))
        for row, subtask in zip(as_dicts(tables.subtasks), linked.subtasks, strict=True):
            self._wholes(row, "kind index end")
            self._write_expressions([row["binding"]] if subtask else [NONE])
            out.text(names.get(id(subtask), ""))

    def _write_passed(self, passed: PassedValue) -> None:
        self._out.wholes(passed.offset)
        self._write_type(passed.type)

    def _write_argument(self, argument: str | PassedValue) -> None:
        self._out.wholes(NONE if isinstance(argument, str) else argument.offset)
        self._out.text(argument if isinstance(argument, str) else "")

    def _write_expressions(self, numbers: Iterable[int]) -> None:
        """Each of some expressions of the planners' as a range of code. NONE is an empty range."""
        assert self._linked.planners
        for number in numbers:
            span = self._linked.planners.tables.expressions[number]
            self._out.wholes(*((0, 0) if number == NONE else (span.start, span.end)))

    def _write_lists(self, row: _Row, fields: str) -> None:
        for field in fields.split():
            self._out.array(self._list(row[field]), "i4")

    def _list(self, number: int) -> Sequence[int]:
        assert self._linked.planners
        tables = self._linked.planners.tables
        return list(tables.items[tables.lists[number].start : tables.lists[number].end])

    def _write_type(self, type: ValueType) -> None:
        self._out.wholes(TypeCode.LABEL if isinstance(type, tuple) else TypeCode[type.upper()])
        self._out.each(type if isinstance(type, tuple) else (), self._out.text)

    def _counted(self, items: Collection[T]) -> Collection[T]:
        """Write how many items there are, for the caller to write each."""
        self._out.wholes(len(items))
        return items

    def _wholes(self, row: _Row, fields: str) -> None:
        self._out.wholes(*(row[field] for field in fields.split()))
