"""The tables that brains are compiled to, and the memory in which each agent runs one.

A game and a brain meet in a row of numbers, the *values*. The game fills in the senses, and the brain answers
with an action on each channel. The bot's own variables, its messages and the stack follow in the same row.
"""

from enum import IntEnum
from typing import NamedTuple

from fieldcraft.core.tables import Floats, Int8, Int32, Ints, Table

NONE = -1

# What a node answers. A rule that does not hold is skipped, which leaves it as it was.
ENTERING, RUNNING, SUCCESS, FAILURE, SKIPPED = range(5)

# A place is four values: x, y, z and an id, which is NONE for a mere point. A missing one has an infinite x.
PLACE_SIZE, ID = 4, 3
SELF, SCALE, NOW, FIRST_SENSE = 0, 4, 5, 6  # slots; every distance is multiplied by the scale
# A message is the time of its arrival, whom it is for, its sender and its fields.
ARRIVED, RECIPIENT, SENDER, FIRST_FIELD = 0, 1, 5, 9
# An order is the slot that its target was read from, the target and its arguments.
SOURCE, TARGET, FIRST_ARGUMENT = 0, 1, 5


class Kind(IntEnum):
    """Of node. The runtime tests ranges of these, and saved agents hold their names."""

    ACTION = 0
    CHECK = 1  # also SET, FORGET and SAY, whose code has effects
    WAIT = 2
    WAIT_UNTIL = 3
    GOTO = 4
    RULE = 5
    GOAL = 6
    SEQUENCE = 7
    FALLBACK = 8
    REACTIVE_SEQUENCE = 9
    REACTIVE_FALLBACK = 10
    MEMORY_SEQUENCE = 11
    RULES = 12  # a reactive fallback that, if no rule holds, keeps to its plan
    GUARDS = 13  # one that drops it
    PARALLEL = 14
    STATES = 15
    STATE = 16
    GOALS = 17
    LOOP = 18  # runs its child for ever
    INVERT = 19
    FORCE = 20
    REPEAT = 21
    RETRY = 22
    TIMEOUT = 23
    COOLDOWN = 24
    EVERY = 25


# Operations that push a value; that skip `slot` instructions; that change the top; that combine the top two.
# The value of a place is the number of its slot.
CONSTANT, READ, HAS_LABEL = range(3)
AND, OR, UNLESS, JUMP = range(3, 7)
NOT, NEGATE, ABS, CHANCE, IS_KNOWN, AIM, STORE, STORE_POINT, STORE_ENTITY = range(7, 16)
LESS, AT_MOST, EQUAL, MIN, MAX, ADD, SUBTRACT, MULTIPLY, DIVIDE, DISTANCE, IS_SAME = range(16, 27)
FIRST_JUMP, FIRST_UNARY, FIRST_BINARY = AND, NOT, LESS


class Node:
    """Nodes are stored parent first: a node's first child is the next row, and its next sibling `end`."""

    kind: int
    parent: int
    end: int
    code_start: int
    code_end: int
    status: int  # that FORCE gives, that a transition waits for, or that stands for having nothing to do
    number: int  # an action's; a GOTO's state; the slot of a machine's stateTime; a parallel's size
    channel: int
    counter: int  # of the firings of its line, or 0 if it is not the node that they are counted at


class Instruction:
    operation: int
    slot: int
    number: float


class Mailbox:
    """For one type of message."""

    inbox: int  # slots
    outbox: int
    extent: int
    lifetime: float
    prefers_nearest: bool


class Rank:
    code_start: int
    code_end: int
    slot: int  # of the agent's own key; its rank is in the next


class Tracked:
    """An entity that the bot remembers, and that the game must keep up to date."""

    slot: int
    is_report: bool  # it came in a message


class Header:
    """Where one program's rows are."""

    always: int  # root nodes, or NONE
    interrupts: int
    plan: int
    stack: int  # slot
    first_mailbox: int
    end_mailbox: int
    first_rank: int
    end_rank: int
    first_tracked: int
    end_tracked: int


class Brains(NamedTuple):
    """One or more programs, linked into the same tables."""

    headers: Table[Header]
    nodes: Table[Node]
    code: Table[Instruction]
    mailboxes: Table[Mailbox]
    ranks: Table[Rank]
    tracked: Table[Tracked]
    blanks: Floats  # [program, slot]: the values of a new agent


class Cell:
    """What one agent remembers of one node."""

    time: float  # a deadline, or when a machine last changed state
    amount: float  # given to a decorator or a parallel; a goal's score; how long the last state lasted
    count: Int32  # of repeats or successes; the status of an action, or of a state's behaviour
    child: Int32  # the one that is running, or 0
    other: Int32  # a parallel's failures; the GOTO that a machine took last
    running: bool
    resumed: bool  # its child was already running when this step entered it
    finished: bool  # its parent, a parallel or goals, has no more use for it
    mark: Int8  # each kind that uses it says how


class Channel:
    node: int  # the action that runs on it, or NONE
    bidder: int  # the action that asks for it in this step
    action: int  # the node's, or NONE
    serial: int  # counts the actions that have started on it
    told: int  # the action that it is to run, or NONE, if the mind `is_told`


class Mind:
    program: int
    key: int  # with `draws`, its own random numbers
    draws: int
    clock: float  # that timers read
    plan_clock: float  # which stands still while the plan is interrupted
    interrupted: bool
    status: int  # of the plan
    wake_at: float  # nothing that depends on time alone changes before this
    changed: bool  # an action started or ended in the last step
    is_told: bool  # its next step runs the actions that its channels were given, and not its trees


class Minds(NamedTuple):
    """Any number of agents, a row each."""

    minds: Table[Table[Mind]]
    values: Floats
    cells: Table[Table[Cell]]
    channels: Table[Table[Channel]]
    fired: Ints  # shared by all: how often each line has


class Memory(NamedTuple):
    """One agent's rows."""

    mind: Table[Mind]  # one row: Numba cannot return a record in a tuple
    values: Floats
    cells: Table[Cell]
    channels: Table[Channel]
    fired: Ints
