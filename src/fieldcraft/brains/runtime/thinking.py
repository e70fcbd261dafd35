"""Moved."""

from fieldcraft.brains.vm.interpreter import finish_action as finish
from fieldcraft.brains.vm.interpreter import memory_of as memory_of
from fieldcraft.brains.vm.interpreter import reset_agent as reset
from fieldcraft.brains.vm.interpreter import think as think
