"""Refusing bad numbers."""

from numbers import Integral

from fieldcraft.core.errors import InputError


def whole(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)
