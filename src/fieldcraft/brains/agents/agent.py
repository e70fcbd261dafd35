"""Moved."""

from fieldcraft.brains.host.agent import Agent as Agent
from fieldcraft.brains.host.agent import spawn as spawn
