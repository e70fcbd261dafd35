"""Carrying out a plan, on threads or a cluster, and keeping its matches."""
