"""Moved."""

from fieldcraft.brains.debug.highlighting import scope_patterns as colouring
from fieldcraft.brains.debug.highlighting import textmate_grammar as textmate_grammar
