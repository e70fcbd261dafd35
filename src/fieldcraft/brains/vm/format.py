"""The tables that cross the virtual machine's boundary: bytecode, and the memory of the agents that run it.

The linker writes a `Bytecode`, which nothing changes afterwards. A game owns an `AgentPool`. An `int` is 64
bits and a `float` is a double. A range runs from its first row up to, but not including, its end. `Node`
and `NodeState` are specified in node_kinds.py.

A game and a bot exchange data through the agent's *values*: a row of floats, each index of which is a *slot*.

    SELF, SCALE, NOW     fixed slots
    senses               written by the game; `vocabulary.Layout` gives their slots
    orders               one for each channel, written by the bot's actions
    the bot's own        variables, inboxes and outboxes, ranks and state times
    scratch memory       of the nodes that reserve any
    the stack            on which expressions are evaluated

A fact is 1 or 0, a label is its index in its group, and a time is in game seconds.
"""

from enum import IntEnum, unique
from typing import NamedTuple

from fieldcraft.brains.vm.node_kinds import Node, NodeState
from fieldcraft.core.tables import Floats, Ints, Table

NONE = -1  # no node, action or entity

# A place takes four slots: x, y, z and an id, which is NONE for a point. A missing place has an infinite x.
ID = 3
PLACE_SIZE = 4

# Fixed slots.
SELF = 0  # the agent's own place
SCALE = 4  # multiplies every distance
NOW = 5  # the time of the agent's latest step
FIRST_SENSE = 6

# Offsets in an inbox or an outbox.
ARRIVED = 0  # inbox: when the message came, or -inf. Outbox: 1 if the message was said in this step, else 0
RECIPIENT = 1  # a place, which is missing if the message is for all allies
SENDER = 5  # a place; the message's fields follow it

# Offsets in an order.
SOURCE = 0  # the slot that the target was read from
TARGET = 1  # a place
FIRST_ARGUMENT = 5


@unique
class Op(IntEnum):
    """An operation of the stack machine for expressions. The numbers are fixed; their order means nothing.

    `x` is the top of the stack; `a` and `b` are the top two, `b` on top. A place on the stack is the number
    of its first slot. An arithmetic result that would be NaN is 0.
    """

    CONSTANT = 0  # push `number`
    READ = 1  # push values[slot]
    HAS_LABEL = 2  # push values[slot] == number
    AND = 3  # if x is 0, skip `slot` instructions; otherwise pop
    OR = 4  # if x is not 0, skip `slot` instructions; otherwise pop
    UNLESS = 5  # pop x, and skip `slot` instructions if it is 0
    JUMP = 6  # skip `slot` instructions
    NOT = 7  # x becomes 1 - x
    NEGATE = 8  # x becomes -x
    ABS = 9  # x becomes |x|
    CHANCE = 10  # x becomes 1 with probability x, else 0; draws one random number
    IS_KNOWN = 11  # the place x becomes whether it is not missing
    AIM = 12  # values[slot] = x, and x stays
    STORE = 13  # values[slot] = x, and x becomes 1
    STORE_POINT = 14  # copy the place x to `slot` with no id, and x becomes 1; if it is missing, x becomes 0
    STORE_ENTITY = 15  # the same, with its id
    LESS = 16  # a and b become a < b
    AT_MOST = 17  # a <= b
    EQUAL = 18  # a == b
    MIN = 19
    MAX = 20
    ADD = 21
    SUBTRACT = 22
    MULTIPLY = 23
    DIVIDE = 24  # a / b, or a * inf if b is 0
    DISTANCE = 25  # between the places a and b, times SCALE; infinite if either is missing
    IS_SAME = 26  # whether the places a and b are both known, and have the same id


class Instruction:
    """One instruction of an expression, in postfix order."""

    operation: int  # an Op
    slot: int  # the slot to read or write, or how many instructions to skip
    number: float


class Mailbox:
    """Where an agent keeps one type of message."""

    inbox: int  # the first slot of the message that it has received
    outbox: int  # the first slot of the message that it says
    extent: int  # slots in each of the two
    lifetime: float  # seconds; may be infinite
    prefers_nearest: bool  # it keeps the message of the nearest sender, rather than the latest


class RankKey:
    """The expression inside one `rank(...)`, which is evaluated for every ally before any of them thinks."""

    code_start: int
    code_end: int
    slot: int  # holds the agent's own key; the next slot holds its rank


class TrackedEntity:
    """An entity that the bot remembers, and whose position the game must keep up to date."""

    slot: int
    is_report: bool  # it is a part of a message, rather than a variable


class ProgramHeader:
    """Where one program's rows are in the tables of a Bytecode."""

    always: int  # the root node of its ALWAYS blocks, or NONE
    interrupts: int  # the root node of its INTERRUPTs, or NONE
    plan: int  # the root node of its plan, which is a LOOP, or NONE
    stack: int  # the first slot of the stack
    first_mailbox: int  # its range of `mailboxes`
    end_mailbox: int
    first_rank: int  # its range of `ranks`
    end_rank: int
    first_tracked: int  # its range of `tracked`
    end_tracked: int


class Bytecode(NamedTuple):
    """One or more programs, linked into the same tables. Indices count from the start of a whole table."""

    headers: Table[ProgramHeader]  # one for each program
    nodes: Table[Node]
    code: Table[Instruction]
    mailboxes: Table[Mailbox]
    ranks: Table[RankKey]
    tracked: Table[TrackedEntity]
    defaults: Floats  # [program, slot]: the values of a new agent


class ChannelState:
    """The action that one agent runs on one channel. The game reads this after a step."""

    node: int  # the ACTION node that is running, or NONE
    bidder: int  # the ACTION node that asks for the channel in this step, or NONE
    action: int  # the running action, as an index of `Vocabulary.actions`, or NONE
    serial: int  # how many actions have started on the channel
    has_ended: bool  # the game has reported the end of the running action


class AgentState:
    """The part of an agent's memory that belongs to no node, slot or channel."""

    program: int  # an index of `Bytecode.headers`
    key: int  # the key of its stream of random numbers
    draws: int  # how many random numbers it has drawn
    clock: float  # the time that timers read: `plan_clock` inside the plan, and NOW outside it
    plan_clock: float  # seconds; stands still while the plan is interrupted
    interrupted: bool  # an INTERRUPT ran in the last step
    status: int  # how the plan ended in the last step, or RUNNING
    wake_at: float  # unless a sense changes or an action ends, the agent need not think before this time
    changed: bool  # an action started or ended in the last step


class AgentPool(NamedTuple):
    """The memory of any number of agents, with a row for each."""

    agents: Table[Table[AgentState]]  # [agent, 0]
    values: Floats  # [agent, slot]
    node_states: Table[Table[NodeState]]  # [agent, node]
    channels: Table[Table[ChannelState]]  # [agent, channel]
    fired: Ints  # [counter]: how often each line has fired, in all the agents together


class AgentMemory(NamedTuple):
    """One agent's rows of an AgentPool."""

    agent: Table[AgentState]  # a table of one row, because Numba cannot return a record in a tuple
    values: Floats
    node_states: Table[NodeState]
    channels: Table[ChannelState]
    fired: Ints
