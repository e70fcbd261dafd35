"""Moved."""

from fieldcraft.lab.study import run_study as run_study
from fieldcraft.lab.tournament import tournament as tournament
