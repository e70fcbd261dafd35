"""Moved."""

from fieldcraft.brains.host.crowd import Crowd as Crowd
from fieldcraft.brains.host.crowd import CrowdOrders as CrowdOrders
