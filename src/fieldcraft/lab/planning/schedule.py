"""Moved."""

from fieldcraft.lab.plan.schedule import count_matches as count_matches
from fieldcraft.lab.plan.schedule import rotations as rotations
from fieldcraft.lab.plan.schedule import schedule as schedule
