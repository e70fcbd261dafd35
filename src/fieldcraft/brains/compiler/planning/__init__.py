"""Compiling PLAN, with the ACTIONs and TASKs that it uses."""
