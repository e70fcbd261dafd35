"""Moved."""

from fieldcraft.brains.compiler.parser import StoredIncludes as Copies
from fieldcraft.brains.compiler.parser import DiskIncludes as Disk
from fieldcraft.brains.compiler.parser import MAX_BOT_BYTES as MAX_BOT_BYTES
from fieldcraft.brains.compiler.parser import read_source as read_source
