"""Moved."""

from fieldcraft.games.kit.decision_trace import describe_files as describe_files
from fieldcraft.games.kit.decision_trace import sources_of as sources_of
