"""Moved."""

from fieldcraft.brains.host.agent import Order as Order
from fieldcraft.brains.host.agent import Orders as Orders
