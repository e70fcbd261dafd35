"""The tables that describe a program's planners, and the layout of a PLAN node's scratch memory.

The linker writes the tables, and nothing changes them afterwards. A field that is "a list" is an index of
`PlannerTables.lists`, and one that is "an expression" is an index of `PlannerTables.expressions`.

A *problem* is one thing to plan for: a WANT, or the task that a PLAN names. It has rows of its own for the
conditions and operators that matter to it. An *operator* is an ACTION with its arguments.
"""

from enum import IntEnum, unique
from typing import NamedTuple

from fieldcraft.core.tables import Ints, Table

BITS_PER_WORD = 62  # of a state in GOAP

# Offsets in the scratch memory of a PLAN node.
PROBLEM = 0  # the problem that the plan is for, or that was looked at last
LENGTH = 1  # the plan's steps
POSITION = 2  # those of them that have succeeded
PENDING = 3  # the methods whose rest is left for LATER
COST = 4  # of the whole plan, as it was imagined
CAUSE = 5  # a Cause: why the node last planned
CAUSE_CONDITION = 6  # the condition that the cause is about, or NONE
CAUSE_OPERATOR = 7  # the operator that it is about, or NONE
SEARCHES = 8  # how many searches there have been
STATES = 9  # how much of its budget the last search used
CHOICES = 10  # HTN: how many choices of method are recorded, from `Planner.first_choice`
REVIEW_AT = 11  # GOAP: when to look for a cheaper plan, by the agent's clock
# `limit` rows follow, of 1 + `width` values. A step's row is its operator and arguments. After the steps
# comes a row for each pending method, innermost first: its next subtask, and the arguments of its task.
FIRST_ROW = 12

# Offsets in a problem's record, which is in the scratch memory too.
STANDING = 0  # a Standing, as of the last step that looked at the problem
OUTCOME = 1  # the Outcome of its last search
BLOCKER = 2  # if that found no plan: the condition that could not be met, or NONE
NEEDED_BY = 3  # what needed the blocker: in GOAP an operator, or NONE for the goal; in HTN a subtask
IS_CURRENT = 4  # 1 if another search would end the same way, as long as the watched values stay the same
FIRST_WATCHED = 5  # the value of each of its `watches` at that search


@unique
class Cause(IntEnum):
    """Why a node planned. Saved agents hold these numbers, like those of Standing and Outcome."""

    STARTED = 0  # the node was entered
    FAILED = 1  # an operator failed
    BROKEN = 2  # a condition of the rest of the plan no longer holds
    OUTRANKED = 3  # an earlier WANT, or an earlier method, has a plan now
    UNWANTED = 4  # the WHEN of the last plan's WANT stopped holding
    ACHIEVED = 5  # the last plan's WANT became so
    FELL_SHORT = 6  # the last plan ended, and its WANT is not so
    CONTINUED = 7  # the plan reached a LATER
    STRANDED = 8  # the plan reached a LATER, and there was no plan for the rest
    UNBLOCKED = 9  # the last time that the node was entered, there was no plan
    REVIEWED = 10  # it was time to look for a cheaper plan, and the cheapest is another


@unique
class Standing(IntEnum):
    """Whether a problem needs a plan."""

    UNWANTED = 0  # its WHEN does not hold
    ACHIEVED = 1  # its goal holds, or its task is done
    WANTED = 2


@unique
class Outcome(IntEnum):
    """How a search ended."""

    FOUND = 0
    UNMET = 1  # nothing could meet the blocker
    CONFLICT = 2  # each part of the goal can be met, but not all at once
    AVOIDED = 3  # the operator that is NEEDED_BY would do, but has failed lately
    INFINITE_COST = 4  # the operator that is NEEDED_BY would do, but its cost is infinite
    OVER_BUDGET = 5
    TOO_LONG = 6  # the plan has more rows than `limit`
    TOO_DEEP = 7  # tasks nest more than `depth` deep


@unique
class SubtaskKind(IntEnum):
    """What one line of a method is."""

    END = 0  # the row after a method's last subtask
    OPERATOR = 1
    TASK = 2
    LATER = 3


class Span:
    """A range of rows in another table."""

    start: int
    end: int


class Planner:
    """One PLAN node. Its `destination` is its row here."""

    first_problem: int  # its range of `problems`, in order of priority. HTN has just one
    end_problem: int
    budget: int  # the most states that GOAP stores, or methods and operators that HTN tries, in one search
    limit: int  # the most rows in a plan
    depth: int  # the most tasks within one another
    avoid: float  # seconds for which an operator that has failed is left out
    every: float  # GOAP: seconds between searches for a cheaper plan; infinite without EVERY
    width: int  # slots that the arguments of a task or an operator take; 0 in GOAP
    parameters: int  # the first of the `width` slots from which a task or an operator reads its arguments
    arguments: int  # the first of the `width` slots to which a subtask's `binding` writes them
    first_choice: int  # HTN: the offset in scratch memory of the first `limit` methods that the plan chose


class Problem:
    """A WANT, or the task that a PLAN names."""

    record: int  # the offset of its record in scratch memory
    when: int  # an expression: whether it is wanted
    prelude: int  # an expression that asks its queries on the real state, and stores the answers
    first_subtask: int  # HTN: its range of `subtasks`, which ends with its root and an END
    root: int  # HTN: the subtask to decompose. NONE in GOAP
    first_condition: int  # its range of `conditions`
    end_condition: int
    first_operator: int  # its range of `operators`
    end_operator: int
    goal: int  # GOAP: a list of the conditions that must hold in the end
    written: int  # a list of the slots that its operators write
    numbers: int  # GOAP: a list of those among them that are part of a state, beside its bits
    words: int  # GOAP: how many words the bits of a state take
    watches: int  # a list of expressions. Whether there is a plan depends only on their values
    asks_map: bool  # ... and on what the tactical map says of imagined places


class Condition:
    """One part of a NEEDS, a WANT or a method's WHEN, between its ANDs."""

    test: int  # an expression
    # GOAP tracks a condition as a bit of the state, if each operator sets it, clears it or leaves it alone.
    bit: int  # NONE if it is not tracked
    is_negated: bool  # it holds when the bit is 0
    is_fixed: bool  # no operator changes it


class Operator:
    """An ACTION with its arguments, as one problem uses it."""

    node: int  # the child of the PLAN that carries it out
    needs: int  # a list of conditions
    effect: int  # an expression that imagines all that it gives
    cost: int  # an expression
    touches: int  # a list of the conditions that read a slot that it writes
    meets: int  # GOAP: a list of the conditions that it may make true
    goals: int  # GOAP: a list of those among them that are in the goal
    sets: int  # GOAP: a list of the bits that it sets
    clears: int  # GOAP: a list of the bits that it clears
    tests: int  # GOAP: a list of those of its `needs` that are neither tracked nor fixed
    has_fixed_cost: bool  # no operator changes its cost
    writes_numbers: bool  # GOAP: it writes one of the problem's `numbers`


class Method:
    """One METHOD of a task."""

    needs: int  # a list of conditions
    first_subtask: int


class Subtask:
    """One line of a method."""

    kind: int  # a SubtaskKind
    index: int  # an operator; or the first of a task's range of `methods`
    end: int  # the end of that range
    binding: int  # an expression that writes the arguments


class Masks:
    """One word of an operator's bits. It is made from the operator's `needs`, `sets` and `clears`."""

    needs_set: int
    needs_clear: int
    sets: int
    clears: int


class PlannerTables(NamedTuple):
    """The planners of all the programs in a Bytecode. Indices count from the start of a whole table."""

    planners: Table[Planner]
    problems: Table[Problem]
    conditions: Table[Condition]
    operators: Table[Operator]
    methods: Table[Method]
    subtasks: Table[Subtask]
    masks: Table[Masks]  # [operator, word]
    expressions: Table[Span]  # of `Bytecode.code`
    lists: Table[Span]  # of `items`
    items: Ints
