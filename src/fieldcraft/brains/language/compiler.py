"""Moved."""

from fieldcraft.brains.compiler.compile import compile_program as compile_program
