"""The tables that cross the virtual machine's boundary: bytecode, and the memory of the agents that run it.

The linker writes a `Bytecode`, which nothing changes afterwards. A game owns an `AgentPool`. An `int` is 64
bits and a `float` is a double. A range runs from its first row up to, but not including, its end. `Node`
and `NodeState` are specified in node_kinds.py.

A game and a bot exchange data through the agent's *values*: a row of floats, each index of which is a *slot*.

    SELF, SCALE, NOW     fixed slots
    senses               written by the game; `vocabulary.Layout` gives their slots
    orders               one for each channel, written by the bot's actions
    the bot's own        variables, inboxes and outboxes, ranks, roles, state times, made points and queries
    scratch memory       of the nodes that reserve any
    the stack            on which expressions are evaluated

A fact is 1 or 0, a label is its index in its group, and a time is in game seconds.
"""

from enum import IntEnum, unique
from typing import NamedTuple

from fieldcraft.brains.vm.node_kinds import Node, NodeState
from fieldcraft.core.callback import Callback
from fieldcraft.core.tables import Floats, Int32, Ints, Table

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

# Offsets in a role.
HOLDS = 0  # whether the agent holds the role
HOLDERS = 1  # how many of its allies do
ANNOUNCED = 2  # HOLDS as the allies have counted it

# Offsets in the frame, which turns the level's coordinates into those of places: (x - ORIGIN_X) * PER_UNIT.
ORIGIN_X = 0
ORIGIN_Y = 1
PER_UNIT = 2

# Offsets in the slots of a query. Those before ASKED_AT are saved; the rest are written by each call.
ANSWER = 0  # a place
SEARCH_AT = 4  # until this time the answer is only checked, and no other candidate is tried
SEARCHES = 5  # how many searches there have been; the random numbers of each are keyed by this count
ASKED_AT = 6  # when the query was last called
CENTRE = 7  # a place: its AROUND
WITHIN = 11
CLAIM_RADIUS = 12  # 0 if it claims nothing
KEEP = 13
CANDIDATE = 14  # a place: the `spot` of its lines

# Offsets in an agent's claim, after the place that it has claimed.
CLAIMED_RADIUS = 4
CLAIMED_AT = 5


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
    RANDOM = 27  # a + (b - a) * u, where u is from 0 up to 1; draws one random number
    SQRT = 28  # x becomes its square root, or 0 if it is negative
    CALL = 29  # the top `number` values become the result of the TacticalFunction `slot`


@unique
class TacticalFunction(IntEnum):
    """What CALL can ask of the tactical map. The numbers are fixed. docs/tactics.md defines each function."""

    QUERY = 0  # of the query's index in its program; the result is the place ANSWER
    SEES = 1
    WALK = 2
    OVERLOOKS = 3
    DETOUR = 4
    VANTAGE = 5  # its third operand is the place to write, which is also its result
    WIDTH = 6
    CURVATURE = 7
    CLEARANCE = 8
    EXPOSURE = 9
    TRAFFIC = 10
    BELIEF = 11
    SIGHTINGS = 12
    LOSSES = 13


@unique
class Candidates(IntEnum):
    """What a query chooses among. In lower case, the names are the words that follow OVER."""

    SPOTS = 0
    CHOKEPOINTS = 1
    ALLIES = 2
    ENEMIES = 3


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
    """The expression in a `rank(...)` or `count(...)`. It is evaluated for all allies before any thinks."""

    code_start: int
    code_end: int
    slot: int  # holds the agent's own key; the next slot holds its rank, or the count
    is_count: bool


class TeamVariable:
    """A variable of which every ally has a copy. The slot after it is 1 if the agent has just written it."""

    slot: int
    end: int  # the slot after its last


class RoleNode:
    """An AS node. An agent holds a role while any of that role's nodes is running."""

    node: int
    slot: int  # the role's first


class Query:
    """One use of a QUERY, with the arguments of that use."""

    slot: int  # the first of its slots
    candidates: int  # one of Candidates
    is_random: bool  # a line of it draws random numbers
    prefers_nearest: bool  # it is over spots, and none scores more than a spot that is nearer to its centre
    first_line: int  # its range of `query_lines`: the SCOREs, and from `first_filter` the WHEREs
    first_filter: int
    end_line: int


class QueryLine:
    """The expression of one SCORE or WHERE."""

    code_start: int
    code_end: int


class TrackedEntity:
    """An entity that the bot remembers, and whose position the game must keep up to date."""

    slot: int
    is_report: bool  # it is a part of a message, rather than a variable


class ProgramHeader:
    """Where one program's rows are in the tables of a Bytecode."""

    always: int  # the root node of its ALWAYS blocks, or NONE
    interrupts: int  # the root node of its INTERRUPTs, or NONE
    plan: int  # the root node of its plan, which is a LOOP, or NONE
    exits: int  # its first ON_EXIT node, or NONE
    stack: int  # the first slot of the stack
    frame: int  # the first slot of its frame, or NONE if it makes no point from coordinates
    claim: int  # the first slot of its claim, or NONE if no query has a CLAIM
    first_order: int  # the first slot of the order on its first channel
    order_size: int  # slots in each order
    first_query: int  # its first row of `queries`
    first_shared: int  # its range of `shared`
    end_shared: int
    first_role: int  # its range of `roles`
    end_role: int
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
    shared: Table[TeamVariable]
    roles: Table[RoleNode]
    queries: Table[Query]
    query_lines: Table[QueryLine]
    defaults: Floats  # [program, slot]: the values of a new agent
    tactics: Callback  # answers CALL. The linker leaves it unbound, and a game's copy is bound to its map
    planner: Callback  # runs PLAN nodes. Likewise, a game's copy is bound to a workspace for its agents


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
    pool_row: Int32  # its own row of the pool
    status: int  # how the plan ended in the last step, or RUNNING
    wake_at: float  # unless a sense changes or an action ends, the agent need not think before this time
    changed: bool  # an action started or ended in the last step
    next_ally: Int32  # the row of the next living agent in a ring of its team; its own if it is alone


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
