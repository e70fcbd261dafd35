"""Moved."""

from fieldcraft.lab.stats.findings import Findings as Findings
from fieldcraft.lab.stats.findings import Scope as Scope
from fieldcraft.lab.stats.findings import Standings as Standings
