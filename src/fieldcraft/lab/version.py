"""The installed version of Fieldcraft, which runs and reports record."""

from importlib.metadata import version

VERSION = version("fieldcraft")
