"""Moved."""

from fieldcraft.brains.ir import MessageType as Message
from fieldcraft.brains.ir import Parameter as Parameter
from fieldcraft.brains.ir import Program as Program
