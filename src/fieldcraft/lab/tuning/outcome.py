"""Moved."""

from fieldcraft.lab.tuning.result import Tuning as Tuning
