import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # read when Numba is first imported, here and in child processes

from typing import NamedTuple

import pytest

pytest_plugins = ["browser"]

# The two processes begin with one of these each, so that they do not both compile the same kernels.
_OPENINGS = {"space": ("tests/games/space/", "tests/net/"), "ctf": ("tests/games/ctf/", "tests/terrain/")}
_GROUPS = _OPENINGS | {"runtimes": ("tests/runtimes/",)}  # so that no two processes build one C# project


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        groups = (name for name, folders in _GROUPS.items() if item.nodeid.startswith(folders))
        item.add_marker(pytest.mark.xdist_group(next(groups, item.nodeid.partition("::")[0])))
        if not {"browser", "firefox"}.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.browser)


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
