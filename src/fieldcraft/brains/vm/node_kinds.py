"""The registry of node kinds, and the rows that hold a node and an agent's state for it. Imports no Numba."""

from dataclasses import dataclass
from enum import IntEnum, unique
from functools import cache
from operator import itemgetter
from typing import Annotated, Any, Literal, Self, get_type_hints

import numpy as np

from fieldcraft.core.tables import Int8, Int32, columns, table

# Statuses. Saved agents hold these numbers.
ENTERING = 0  # not a result: the node is about to be entered
RUNNING = 1
SUCCESS = 2
FAILURE = 3
SKIPPED = 4  # the node did not run, and stays as it was: a rule that does not hold, say


@dataclass(frozen=True)
class NodeTraits:
    """What the compiler and the tools need to know about a kind of node."""

    # Its children: none; one step, on the same line or as a block; or the block that is indented under it.
    syntax: Literal["leaf", "prefix", "block"]
    argument: Literal["number", "fact"] | None = None  # the expression on its line; infinity if left out
    continues_on: int = SUCCESS  # the status of a child after which a block goes on to the next child
    scratch_size: int = 0  # values of per-agent scratch memory that each such node reserves
    needs_child: bool = False  # a saved agent is refused if the node is running and has no `child`
    takes_time: bool = False  # it may return RUNNING although its children do not
    never_ends: bool = False  # lint warns of the steps that follow it
    shows_name: bool = False  # its name is listed in `Agent.active`
    outline: str = "[{}]"  # the Mermaid shape of its box in a diagram
    title: str = ""  # the text of its box if the compiler added the node; without one it is not drawn


@unique
class NodeKind(IntEnum):
    """The type of a node in a compiled program: a fixed number, and its traits.

    In lower case, a kind's name is its rule in grammar.lark and part of a node's name in a saved agent.
    So never rename or renumber a kind. The order of the numbers means nothing.
    """

    traits: NodeTraits

    def __new__(cls, number: int, traits: NodeTraits) -> Self:
        kind = int.__new__(cls, number)
        kind._value_ = number
        kind.traits = traits
        return kind

    ACTION = 0, NodeTraits("leaf", takes_time=True, outline="([{}])")
    CHECK = 1, NodeTraits("leaf", "fact")
    WAIT = 2, NodeTraits("leaf", "number", takes_time=True)
    WAIT_UNTIL = 3, NodeTraits("leaf", "fact", takes_time=True)
    GOTO = 4, NodeTraits("leaf", takes_time=True, never_ends=True)
    RULE = 5, NodeTraits("prefix")
    GOAL = 6, NodeTraits("block", shows_name=True, outline="{{{{{}}}}}")
    SEQUENCE = 7, NodeTraits("block", shows_name=True, title="in turn")
    FALLBACK = 8, NodeTraits("block", continues_on=FAILURE)
    REACTIVE_SEQUENCE = 9, NodeTraits("block")
    REACTIVE_FALLBACK = 10, NodeTraits("block", continues_on=FAILURE)
    MEMORY_SEQUENCE = 11, NodeTraits("block")
    RULES = 12, NodeTraits("block", title="first rule that holds")
    GUARDS = 13, NodeTraits("block", title="first that holds")
    PARALLEL = 14, NodeTraits("block")
    STATES = 15, NodeTraits("block", needs_child=True, takes_time=True, never_ends=True)
    STATE = 16, NodeTraits("block", shows_name=True, outline="({})")
    GOALS = 17, NodeTraits("block", needs_child=True)
    LOOP = 18, NodeTraits("prefix", takes_time=True)
    INVERT = 19, NodeTraits("prefix")
    FORCE = 20, NodeTraits("prefix")
    REPEAT = 21, NodeTraits("prefix", "number", takes_time=True)
    RETRY = 22, NodeTraits("prefix", "number", takes_time=True)
    TIMEOUT = 23, NodeTraits("prefix", "number")
    COOLDOWN = 24, NodeTraits("prefix", "number")
    EVERY = 25, NodeTraits("prefix", "number")
    CHOOSE = 26, NodeTraits("block", needs_child=True, continues_on=FAILURE)
    WEIGHT = 27, NodeTraits("prefix", "number")
    AS_ROLE = 28, NodeTraits("prefix", shows_name=True)
    ON_ENTER = 29, NodeTraits("prefix")
    ON_EXIT = 30, NodeTraits("prefix")
    PLAN = 31, NodeTraits("block", takes_time=True, outline="[/{}/]")


class Node:
    """A node of a linked program, shared by all agents. A field that a kind does not use is 0.

    Nodes are stored in pre-order: the first child is the next row, and a node's next sibling is its `end`.
    """

    kind: int  # a NodeKind
    parent: int  # NONE for a root
    end: int  # the row after its last descendant
    code_start: int  # its expression is the instructions from `code_start` up to `code_end`
    code_end: int
    counter: int  # the index in `fired` that counts its line; 0 if another node counts that line
    child_count: Int32
    scratch_start: Int32  # its scratch memory is the agent's values from `scratch_start` up to `scratch_end`
    scratch_end: Int32
    action: Int32  # ACTION: an index of `Vocabulary.actions`
    channel: Int32  # ACTION: an index of `Vocabulary.channels`
    destination: Int32  # GOTO: the STATE it leads to. ON_EXIT: the program's next, or NONE. PLAN: its Planner
    on_enter: Int32  # STATE: its ON_ENTER child, or 0
    on_exit: Int32  # STATE: its ON_EXIT child, or 0
    state_time_slot: Int32  # STATES: the slot of its `stateTime`
    has_target: bool  # ACTION: its order has a target
    trigger: Int8  # GOTO: SUCCESS or FAILURE for an ON line, RUNNING for ON DONE, otherwise 0
    forced_status: Int8  # FORCE: what it returns when its child ends
    idle_status: Int8  # what it returns when it has nothing to do, so that its parent goes on


class NodeStorage:
    """The 32 bytes that an agent keeps for each node. Crowds are memory-bound, so all kinds share them."""

    time: float  # general-purpose; -inf in a new agent
    amount: float  # general-purpose
    count: Int32  # general-purpose, never negative
    child: Int32  # the child that is running, or 0
    other: Int32  # general-purpose, never negative
    running: bool  # it returned RUNNING last time, and has not been halted since
    resumed: bool  # its child was already running when this step entered it; not saved
    finished: bool  # its parent, a PARALLEL, GOALS or PLAN, will not enter it again in this run
    mark: Int8  # general-purpose, never negative


class NodeState(NodeStorage):
    """One agent's state for one node. Like a C union, each name here is an alias of a general-purpose field.

    Kernels use only the aliases, and saved agents only the storage. A kind may use one alias of each field.
    """

    outcome: Annotated[int, "count"]  # the status of an action, or of a state's behaviour
    is_new: Annotated[bool, "mark"]  # the action has started, and its channel has not announced it yet
    deadline: Annotated[float, "time"]  # seconds, by the agent's `clock`
    period: Annotated[float, "amount"]  # seconds for which a COOLDOWN or EVERY blocks its child
    limit: Annotated[float, "amount"]  # the most times that a REPEAT or RETRY runs its child
    repeats: Annotated[int, "count"]  # the times that it has run its child
    last_status: Annotated[int, "mark"]  # how the child of a LOOP last ended
    scan: Annotated[int, "mark"]  # what a list of rules has found so far in this step
    needed: Annotated[float, "amount"]  # children of a PARALLEL that must succeed
    successes: Annotated[int, "count"]  # those that have succeeded
    failures: Annotated[int, "other"]  # those that have failed
    score: Annotated[float, "amount"]  # a goal's, when it was last scored; or a weight
    entered_at: Annotated[float, "time"]  # when a machine entered its state, by the agent's `clock`
    last_state_time: Annotated[float, "amount"]  # seconds that it spent in the state before
    last_transition: Annotated[int, "other"]  # the GOTO node that it took last, or 0
    phase: Annotated[int, "mark"]  # whether it has changed state in this step
    is_deferred: Annotated[bool, "mark"]  # a state's transition holds, but must wait for the next step
    armed_at: Annotated[float, "time"]  # when the state of an ON_EXIT last ran; -inf once the ON_EXIT has run
    return_to: Annotated[int, "other"]  # the STATE that waits for an ON_EXIT to finish, or 0
    ran_at: Annotated[float, "amount"]  # the NOW of the last step that entered a PLAN
    has_started_step: Annotated[bool, "mark"]  # it has started a child since it was entered


@cache
def node_state_dtype() -> np.dtype[Any]:
    """The dtype of a table of NodeState, in which each alias has the offset of the field that it names."""
    storage = columns(table(NodeStorage, 0)).dtype
    fields: Any = dict(storage.fields or {})
    for name, hint in get_type_hints(NodeState, include_extras=True).items():
        if name not in fields:
            dtype, offset = fields[hint.__metadata__[0]][:2]
            fields[name] = (np.dtype(bool) if hint.__origin__ is bool else dtype, offset)

    def attribute(name: str) -> property:
        return property(itemgetter(name), lambda row, value: row.__setitem__(name, value))

    scalar = type("NodeState", (np.void,), {name: attribute(name) for name in fields})
    return np.dtype((scalar, np.dtype(fields, align=True)))
