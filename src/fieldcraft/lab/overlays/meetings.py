"""Moved."""

from fieldcraft.lab.netbench.rendezvous import measure_rendezvous as count_meetings
