"""The IR of a PLAN node: its problems, and their operators and tasks. vm/planning/format.py has the terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from fieldcraft.brains.expressions import Expression, ValueType
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.planning.format import FIRST_ROW, FIRST_WATCHED, SubtaskKind


@dataclass(frozen=True)
class IRCondition:
    """One part of a condition, between its ANDs. Parts with the same test are equal."""

    test: Expression
    text: str = field(compare=False)  # as it is written


@dataclass(frozen=True)
class Effect:
    """One part of a GIVES, or the passing of one argument."""

    slots: range  # that it writes
    code: Expression  # writes them, and is always true
    value: Expression | None = None  # what it reads to do so
    constant: float | None = None  # what it leaves in the first slot, if that is known. A known place is 0
    change: float = 0.0  # what it adds to the slot, if that is all that it does


@dataclass(frozen=True)
class PassedValue:
    """An argument whose value is fixed when a plan is made, and is kept in the plan."""

    offset: int  # among the planner's `width` slots
    type: ValueType


@dataclass(frozen=True, eq=False)
class IROperator:
    """An ACTION with its arguments, or a plain step of a METHOD."""

    name: str
    line: Line
    arguments: tuple[str | PassedValue, ...]  # the text of each that is the same in every plan
    needs: tuple[IRCondition, ...]
    effects: tuple[Effect, ...]
    cost: Expression


@dataclass(frozen=True)
class IRSubtask:
    """One line of a METHOD."""

    kind: SubtaskKind
    line: Line
    index: int = 0  # of the problem's operator or task
    binding: tuple[Effect, ...] = ()


@dataclass(frozen=True)
class IRMethod:
    """One METHOD of a task."""

    line: Line
    needs: tuple[IRCondition, ...]
    subtasks: tuple[IRSubtask, ...]


@dataclass(frozen=True)
class IRTask:
    """A TASK, with the named places that it is given."""

    name: str
    methods: tuple[IRMethod, ...]


class Influence(Enum):
    """What an operator does to a condition that reads a slot that the operator writes."""

    MEETS = auto()
    BREAKS = auto()
    MAY_MEET = auto()
    MAY_ONLY_BREAK = auto()

    @property
    def helps(self) -> bool:
        """Whether the condition may go from false to true."""
        return self in (Influence.MEETS, Influence.MAY_MEET)


@dataclass(frozen=True, eq=False)
class IRProblem:
    """A WANT, or the task that a PLAN names, with all that matters to it."""

    line: Line
    when: Expression
    prelude: Expression
    goal: tuple[IRCondition, ...]
    root: IRSubtask | None
    tasks: tuple[IRTask, ...]
    operators: Mapping[IROperator, Mapping[IRCondition, Influence]]
    conditions: tuple[IRCondition, ...]
    tracked: frozenset[IRCondition]  # those that GOAP keeps as bits
    written: frozenset[int]
    numbers: frozenset[int]
    watches: tuple[Expression, ...]
    asks_map: bool

    @property
    def subtasks(self) -> Iterator[IRSubtask]:
        """The root, if it has one, and the subtasks of all its methods."""
        yield from [self.root] if self.root else []
        yield from (subtask for task in self.tasks for method in task.methods for subtask in method.subtasks)


@dataclass(frozen=True, eq=False)
class IRPlanner:
    """A PLAN node's planner. The fields that it shares with a Planner mean the same."""

    problems: tuple[IRProblem, ...]
    operators: tuple[IROperator, ...]  # one for each child of the node
    budget: int
    limit: int
    depth: int
    avoid: float
    every: float
    width: int = 0
    parameters: int = 0
    arguments: int = 0
    passed: tuple[PassedValue, ...] = ()  # what its `width` slots hold

    @property
    def is_htn(self) -> bool:
        """Whether it decomposes a task, rather than searching for a goal."""
        return self.problems[0].root is not None

    @property
    def first_choice(self) -> int:
        """The offset in scratch memory that follows the plan's rows."""
        return FIRST_ROW + self.limit * (1 + self.width)

    @cached_property
    def records(self) -> tuple[int, ...]:
        """The offset in scratch memory of each problem's record, and then the size of that memory."""
        sizes = (FIRST_WATCHED + len(problem.watches) for problem in self.problems)
        return tuple(accumulate(sizes, initial=self.first_choice + self.limit * self.is_htn))

    @property
    def expressions(self) -> Iterator[Expression]:
        """All that it evaluates."""
        for problem in self.problems:
            yield from (problem.when, problem.prelude, *(condition.test for condition in problem.conditions))
            yield from (effect.code for subtask in problem.subtasks for effect in subtask.binding)
        for operator in self.operators:
            yield from (operator.cost, *(effect.code for effect in operator.effects))
