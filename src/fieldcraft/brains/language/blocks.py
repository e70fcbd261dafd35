"""Moved."""

from fieldcraft.brains.compiler.parser import SourceBlock as Block
from fieldcraft.brains.compiler.parser import DEFINITIONS as DEFINITIONS
from fieldcraft.brains.compiler.parser import BlockParser as Reader
from fieldcraft.brains.compiler.parser import declared_game as declared_game
