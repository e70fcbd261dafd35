import warnings
from contextlib import suppress

import pytest

import fieldcraft as fc
from fieldcraft.core.files import resolve_reference
from fieldcraft.maps.file_formats import ldtk, ros
from fieldcraft.maps.file_formats.tiled import tilesets
from fieldcraft.maps.referenced_files import files_of_map

from support import real_file


@pytest.mark.parametrize(
    ("reader", "folder", "pattern"),
    [(tilesets, "tiled", "*.tm[xj]"), (ldtk, "ldtk", "*.ldtk"), (ros, "ros", "*.yaml")],
    ids=["tiled", "ldtk", "ros"],
)
def test_every_file_that_a_reader_looks_for_is_listed_beforehand(reader, folder, pattern, monkeypatch):
    sought = set()

    def spy(*arguments):
        sought.add(path := resolve_reference(*arguments))
        return path

    monkeypatch.setattr(reader, resolve_reference.__name__, spy)
    listed = set()
    for path in real_file(folder).resolve().rglob(pattern):
        with warnings.catch_warnings(action="ignore"), suppress(fc.InputError):
            listed |= files_of_map(path)
            fc.load_map(path, level="World_Level_1" if folder == "ldtk" else None)
    assert sought
    assert sought <= listed
