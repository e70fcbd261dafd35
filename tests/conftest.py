import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # read when Numba is first imported, here and in child processes

from typing import NamedTuple

import pytest

pytest_plugins = ["browser"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run the `fieldcraft` command in this process."""
    from fieldcraft.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Outcome(ending.value.code, *capsys.readouterr())

    return run
