"""Moved."""

from fieldcraft.lab.match import Decision as Decision
from fieldcraft.lab.match import explain as explain
