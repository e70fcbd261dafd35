"""Moved."""

from fieldcraft.brains.debug.explain import Reason as Reason
from fieldcraft.brains.debug.explain import format_value as as_text
from fieldcraft.brains.debug.explain import explain as explain
