import subprocess
import sys
from collections import OrderedDict
from dataclasses import replace

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.core import disk_cache
from fieldcraft.core.tables import arrays_in
from fieldcraft.games.ctf import level_cache
from fieldcraft.games.ctf.baked_level import word_tables
from fieldcraft.games.ctf.baking import LevelBaker, bake
from fieldcraft.games.ctf.level_cache import baked_level
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.vocabulary import VOCABULARY

DEFAULTS = CtfSettings()


def hall(pillar=4):
    cells = np.ones((15, 31), bool)
    cells[pillar : 15 - pillar, [9, 10, 20, 21]] = False
    return fc.Level.from_grid(cells)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty cache of maps, with the kernels left where they are."""
    usual = disk_cache.cache_folder
    monkeypatch.setattr(disk_cache, "cache_folder", lambda name: tmp_path if name == "maps" else usual(name))
    monkeypatch.setattr(level_cache, "_recent", OrderedDict())
    return tmp_path


def contents(baked, words=VOCABULARY.senses):
    baked.bake_words(words)
    parts = baked.tables, baked.rules, baked.landmarks, baked.mirror, *vars(baked.grid).values()
    return [(array.dtype.type, array.tolist()) for array in arrays_in(parts)]


def in_a_new_process(level, settings=DEFAULTS):
    level_cache._recent.clear()
    return baked_level(level, settings)


@pytest.mark.parametrize("settings", [DEFAULTS, CtfSettings(placebo=True, team_size=2)])
def test_a_cached_level_equals_a_fresh_one_whenever_its_words_were_baked(settings, monkeypatch):
    fresh = contents(bake(hall(), settings))
    baked_level(hall(), settings).bake_words(["exposure", "wideLane"])
    assert contents(in_a_new_process(hall(), settings)) == fresh
    monkeypatch.delattr(LevelBaker, "bake")
    assert contents(in_a_new_process(hall(), settings)) == fresh


def test_an_equal_level_is_found_in_memory_and_any_other_is_not():
    first = baked_level(hall(), DEFAULTS)
    assert baked_level(hall(), DEFAULTS) is first
    assert baked_level(hall(pillar=5), DEFAULTS) is not first
    assert baked_level(hall(), CtfSettings(damage=0.5)) is not first
    assert baked_level(replace(hall(), see_through=shapely.box(9, 4, 11, 11)), DEFAULTS) is not first


def test_memory_holds_only_the_latest_levels(monkeypatch):
    monkeypatch.setattr(level_cache, "MAX_MEMORY_BYTES", 1)
    first, second = baked_level(hall(), DEFAULTS), baked_level(hall(pillar=5), DEFAULTS)
    assert baked_level(hall(pillar=5), DEFAULTS) is second
    assert baked_level(hall(), DEFAULTS) is not first


def block(file):
    file.unlink()
    (file / "in the way").mkdir(parents=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
        block,
    ],
    ids=["emptied", "halved", "unwritable"],
)
def test_no_damage_to_a_file_changes_the_level(folder, damage):
    right = contents(baked_level(hall(), DEFAULTS), ["exposure"])
    files = list(folder.iterdir())
    assert len(files) == 2
    for file in files:
        damage(file)
        assert contents(in_a_new_process(hall()), ["exposure"]) == right


def test_a_cached_level_gives_its_warnings_again():
    level = replace(hall(), markers=(fc.Marker(shapely.Point(2, 2), "base"),))
    for prepare in (baked_level, baked_level, in_a_new_process):
        with pytest.warns(fc.InputWarning, match="markers named 'base' are ignored") as given:
            prepare(level, DEFAULTS)
        assert len(given) == 1


def test_the_listed_words_are_all_that_baking_changes():
    baked = bake(hall(), DEFAULTS)
    before, parts = contents(baked, []), word_tables(baked.tables)
    unbaked = {word: part.copy() for word, part in parts.items()}
    assert contents(baked) != before
    for word, part in parts.items():
        part[...] = unbaked[word]
    assert contents(baked, []) == before


def test_a_repeated_comparison_imports_no_analysis():
    script = (
        "import sys, fieldcraft as fc; fc.compare('tactician', 'rusher', pairs=2); "
        "print(*{'scipy.special', 'scipy.sparse', 'fieldcraft.terrain.analysis', 'PIL'} & set(sys.modules))"
    )
    runs = [subprocess.run([sys.executable, "-c", script], capture_output=True, check=True) for _ in range(2)]
    assert runs[1].stdout.split() == []


def test_other_settings_get_the_same_places_without_new_trials(monkeypatch):
    cells = np.ones((15, 31), bool)
    cells[:9, 9:11] = False
    first = baked_level(fc.Level.from_grid(cells), DEFAULTS)
    monkeypatch.setattr("fieldcraft.games.ctf.fairness.find_fair_places", None)
    other = in_a_new_process(fc.Level.from_grid(cells), CtfSettings(damage=0.5, team_size=7))
    assert other.landmarks.tolist() == first.landmarks.tolist()
