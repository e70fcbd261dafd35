"""Moved."""

from fieldcraft.brains.compiler.linker import LinkedPrograms as Linked
from fieldcraft.brains.compiler.linker import link as link
