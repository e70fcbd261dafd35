"""Moved."""

from fieldcraft.brains.compiler.parser import KEYWORDS as KEYWORDS
