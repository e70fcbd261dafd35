"""Compiling the network of TASKs under a PLAN.

A task or an action is compiled once for each combination of named places that it is given, so such a
parameter stands for its place, as in a TREE. Any other argument is worked out while planning, and is kept
in the plan.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from lark import Token

from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock
from fieldcraft.brains.compiler.planning.model import Given
from fieldcraft.brains.compiler.planning.operators import OperatorBuilder
from fieldcraft.brains.compiler.routines import Routine
from fieldcraft.brains.expressions import PLACE_TYPES, UNKNOWN, Expression, ValueType, constant, read_slot
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.planner_ir import IRCondition, IRMethod, IRProblem, IRSubtask, IRTask, PassedValue
from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import PLACE_SIZE, Op
from fieldcraft.brains.vm.node_kinds import SUCCESS, NodeKind
from fieldcraft.brains.vm.planning.format import SubtaskKind

MAX_WIDTH = 64  # slots for the arguments that are kept in a plan

_Arguments = dict[str, Expression]


class TaskNetwork:
    """Compiles the task that one PLAN names, and all that it can lead to."""

    def __init__(self, builder: OperatorBuilder) -> None:
        self._builder = builder
        self._symbols = builder.checker.symbols
        self._routines = builder.steps.routines
        self._indices: dict[object, int] = {}  # of each task or operator, by its name and named places
        self._tasks: list[IRTask] = []
        self._waiting: deque[tuple[Routine, _Arguments, Line]] = deque()  # tasks with an index, and no IR yet
        self._task_count = 0
        self._offsets: dict[tuple[str, ValueType], int] = {}  # parameters of one name and type share slots
        self._width = 0
        routines = [each for each in self._routines.all.values() if each.block.form != "tree"]
        declared = {(name.casefold(), type) for each in routines for name, type in each.parameters}
        room = min(sum(_size_of(type) for _, type in declared), MAX_WIDTH)
        self._parameters = len(self._symbols.defaults)
        self._arguments = self._parameters + room
        self._symbols.defaults += [0.0] * (2 * room)
        builder.model.parameter_slots = range(self._parameters, self._arguments)

    @property
    def layout(self) -> dict[str, Any]:
        """The fields of an IRPlanner that say where arguments are."""
        passed = tuple(PassedValue(offset, type) for (_, type), offset in self._offsets.items())
        return {
            "width": self._width,
            "parameters": self._parameters,
            "arguments": self._arguments,
            "passed": passed,
        }

    def problem(self, line: Line, callee: ParseTree) -> IRProblem:
        """The problem of doing the task that a PLAN's line names."""
        name, values = callee.children
        if self._routines.find(name, "task").block.form == "tree":
            raise LineError(f"'{name}' is a tree, which needs no plan. Write DO {name}.", name.column)
        root = self._call(line, name, values)
        while self._waiting:
            task, arguments, caller = self._waiting.popleft()
            methods: list[IRMethod] = []
            with self._builder.log.catching(caller), self._routines.opened(task, arguments, None):
                methods += self._methods(task)
            self._tasks.append(IRTask(task.name, tuple(methods)))
        parameters = range(self._parameters, self._parameters + self._width)
        return self._builder.analysis(line).for_task(line, root, self._tasks, parameters, self._arguments)

    def _call(self, line: Line, name: Token, values: ParseTree | None) -> IRSubtask:
        routine, given = self._routines.find(name, "task"), values.children if values else []
        arguments, binding = self._routines.arguments(name, given, routine), []
        shown: list[str | PassedValue] = []
        for (parameter, type), tree in zip(routine.parameters, given, strict=True):
            value = arguments[parameter]
            if tree.data == "name" and self._is_named_place(value):
                shown.append(value.name or str(tree.children[0]))
                continue
            passed = PassedValue(self._offset_of(parameter, type, name), type)
            binding.append(self._builder.model.passing(self._arguments + passed.offset, value, tree))
            arguments[parameter] = read_slot(self._parameters + passed.offset, type).named(parameter)
            shown.append(passed)
        self._builder.steps.charge_parts(line, 1 + sum(effect.code.size for effect in binding))

        is_task, key = routine.block.form == "task", (routine.name, *arguments.values())
        if key not in self._indices and is_task:
            self._indices[key] = self._task_count
            self._task_count += 1
            self._waiting.append((routine, arguments, line))
        elif key not in self._indices:
            self._builder.action(routine, arguments, tuple(shown), name.column)
            self._indices[key] = len(self._builder.nodes) - 1
        return IRSubtask(
            SubtaskKind.TASK if is_task else SubtaskKind.OPERATOR, line, self._indices[key], tuple(binding)
        )

    def _is_named_place(self, value: Expression) -> bool:
        if value is UNKNOWN:  # it may be one, and no error should follow from a guess
            return True
        is_plain = value.operation == Op.CONSTANT and value.type in PLACE_TYPES
        return is_plain and int(value.number) not in self._builder.model.parameter_slots

    def _offset_of(self, parameter: str, type: ValueType, name: Token) -> int:
        if (key := (parameter.casefold(), type)) not in self._offsets:
            if self._width + _size_of(type) > MAX_WIDTH:
                cause = (
                    f"The parameters in this PLAN are over the limit of {MAX_WIDTH} numbers; a place is 4."
                )
                raise LineError(f"{cause} Parameters with the same name and type count once.", name.column)
            self._offsets[key] = self._width
            if type in PLACE_TYPES:
                self._symbols.made_places[self._parameters + self._width] = parameter
            self._width += _size_of(type)
        return self._offsets[key]

    def _methods(self, task: Routine) -> Iterator[IRMethod]:
        log = self._builder.log
        if not task.block.children:
            log.add("error", task.block.line, "Indent at least one METHOD under this line.")
        for block in task.block.children:
            if block.syntax and block.form == "method":
                self._builder.steps.charge(block.line, None)
                [when] = block.syntax.children
                needs = self._builder.conditions(block.line, when) if when else []
                yield IRMethod(block.line, tuple(needs), tuple(self._subtasks(block)))
            elif block.syntax:
                log.add("error", block.line, "Only METHOD lines belong directly under a TASK.")

    def _subtasks(self, method: SourceBlock) -> list[IRSubtask]:
        subtasks = []
        for are_rules, group in groupby(method.children, lambda block: block.form in ("rule", "otherwise")):
            blocks = list(group)
            for step in [blocks] if are_rules else ([block] for block in blocks):
                with self._builder.log.catching(step[0].line):
                    subtasks.append(self._subtask(step))
        return subtasks

    def _subtask(self, blocks: Sequence[SourceBlock]) -> IRSubtask:
        """Compile one line of a method, or a list of rules."""
        line, syntax, builder = blocks[0].line, blocks[0].syntax, self._builder
        if syntax and syntax.data == "later":
            return IRSubtask(SubtaskKind.LATER, line)
        if syntax and syntax.data == "do":
            name, values = syntax.children
            if self._routines.find(name, "task, action or tree").block.form != "tree":
                return self._call(line, name, values)

        # Any other step is an operator of its own, with the arguments of its task.
        needs: list[IRCondition] = []
        given: list[Given] = []
        node = IRNode(NodeKind.SEQUENCE, line, builder.steps.steps(line, blocks, SUCCESS), is_implicit=True)
        if syntax and syntax.data == "check" and node.children[0].expression:
            needs = builder.conditions(line, syntax.children[0])
        elif syntax and syntax.data == "set" and node.children[0].expression:
            given = [builder.model.given(line, syntax)]
        builder.add(line.code, (), node, needs, given, constant(0 if needs or given else 1))
        passed = [each for each in self._symbols.parameters.values() if not self._is_named_place(each)]
        slots = [int(each.number) if each.type in PLACE_TYPES else each.slot for each in passed]
        shift = self._arguments - self._parameters
        binding = [
            builder.model.passing(slot + shift, each, syntax)
            for slot, each in zip(slots, passed, strict=True)
            if syntax
        ]
        return IRSubtask(SubtaskKind.OPERATOR, line, len(builder.nodes) - 1, tuple(binding))


def _size_of(type: ValueType) -> int:
    return PLACE_SIZE if type in PLACE_TYPES else 1
