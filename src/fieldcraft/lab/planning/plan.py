"""Moved."""

from fieldcraft.lab.plan.model import Case as Case
from fieldcraft.lab.plan.model import Entrant as Entrant
from fieldcraft.lab.plan.model import Lineup as Lineup
from fieldcraft.lab.plan.model import RunPlan as Plan
