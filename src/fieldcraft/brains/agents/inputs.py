"""Moved."""

from fieldcraft.brains.host.senses import SenseWriter as Inputs
