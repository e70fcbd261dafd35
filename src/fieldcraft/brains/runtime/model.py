"""Moved."""

from fieldcraft.brains.vm.format import ARRIVED as ARRIVED
from fieldcraft.brains.vm.format import Bytecode as Brains
from fieldcraft.brains.vm.format import FIRST_ARGUMENT as FIRST_ARGUMENT
from fieldcraft.brains.vm.format import FIRST_SENSE as FIRST_SENSE
from fieldcraft.brains.vm.format import ID as ID
from fieldcraft.brains.vm.nodes.kinds import NodeKind as Kind
from fieldcraft.brains.vm.format import Mailbox as Mailbox
from fieldcraft.brains.vm.format import AgentMemory as Memory
from fieldcraft.brains.vm.format import AgentPool as Minds
from fieldcraft.brains.vm.format import NONE as NONE
from fieldcraft.brains.vm.format import NOW as NOW
from fieldcraft.brains.vm.format import PLACE_SIZE as PLACE_SIZE
from fieldcraft.brains.vm.format import RECIPIENT as RECIPIENT
from fieldcraft.brains.vm.format import SCALE as SCALE
from fieldcraft.brains.vm.format import SELF as SELF
from fieldcraft.brains.vm.format import SENDER as SENDER
from fieldcraft.brains.vm.format import SOURCE as SOURCE
from fieldcraft.brains.vm.format import TARGET as TARGET
