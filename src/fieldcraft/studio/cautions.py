"""Warnings about a user's input, gathered for the page rather than printed in the terminal."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from fieldcraft.core.errors import InputWarning

_gathering = threading.Lock()  # Python catches warnings for the whole process


@contextmanager
def gathering_cautions() -> Iterator[list[str]]:
    """The list is filled as the block ends."""
    cautions: list[str] = []
    with _gathering, warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", InputWarning)
        yield cautions
    cautions += dict.fromkeys(str(warning.message) for warning in heard if warning.category is InputWarning)
