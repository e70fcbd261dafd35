"""Moved."""

from fieldcraft.lab.plan.groups import GroupPatterns as Patterns
from fieldcraft.lab.plan.groups import resolve_groups as resolve_groups
