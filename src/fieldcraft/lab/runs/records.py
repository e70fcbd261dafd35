"""Moved."""

from fieldcraft.lab.run.outcome import MatchOutcome as Outcome
from fieldcraft.lab.run.outcome import MatchRecord as Record
