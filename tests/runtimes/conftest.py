"""The runtimes' toolchains. A test skips where one is missing, unless FIELDCRAFT_NEEDS_RUNTIMES is set."""

import os
import shutil
import subprocess
from functools import cache

import pytest

from support import ROOT

QUIET_DOTNET = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "MSBUILDDISABLENODEREUSE": "1"}


def lack(reason):
    (pytest.fail if os.environ.get("FIELDCRAFT_NEEDS_RUNTIMES") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or lack(f"{name} is not installed")


@pytest.fixture(scope="session")
def node():
    """The path of Node."""
    return program("node")


@pytest.fixture(scope="session")
def npm():
    """The path of npm."""
    return program("npm")


@pytest.fixture(scope="session")
def node_package():
    """A function that gives the folder of one of the packages that the repository's package.json lists."""

    def find(name):
        folder = ROOT / "node_modules" / name
        return (
            folder if folder.is_dir() else lack(f"{name} is not installed; run `make node_modules/installed`")
        )

    return find


@pytest.fixture(scope="session")
def dotnet():
    """The path of the dotnet program."""
    os.environ.update(QUIET_DOTNET)
    return program("dotnet")


@pytest.fixture(scope="session")
def dotnet_build(dotnet):
    """A function that builds a console project once, and returns the command that runs it."""

    @cache
    def build(project):
        options = [
            "--configuration",
            "Release",
            "--disable-build-servers",
            "-t:Build",
            "-getProperty:TargetPath",
        ]
        built = subprocess.run(
            [dotnet, "build", str(project), *options],
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert built.returncode == 0, built.stdout + built.stderr
        return [dotnet, built.stdout.strip()]

    return build
