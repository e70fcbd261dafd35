"""Moved."""

from fieldcraft.lab.run.rebuild import TrustedCode as Trusted
from fieldcraft.lab.run.rebuild import rebuild_from as rebuild
from fieldcraft.lab.run.rebuild import rebuild_match as rebuild_match
