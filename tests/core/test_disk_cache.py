import os
import subprocess
import sys

import numpy as np
import pytest

from fieldcraft.core import disk_cache
from fieldcraft.core.disk_cache import ArrayCache, fingerprint, private_folder


def package(root, **sources):
    (root / "game").mkdir(parents=True)
    for name, source in sources.items():
        (root / "game" / f"{name}.py").write_text(source)
    return root


def engine_with(root, *, speed=1, colour="red"):
    return package(
        root,
        engine="from game.motion import move",
        motion="from game import limits",
        limits=f"SPEED = {speed}",
        picture=f"COLOUR = {colour!r}",
    )


def test_a_change_two_imports_away_changes_the_fingerprint(tmp_path):
    before, after = engine_with(tmp_path / "a"), engine_with(tmp_path / "b", speed=2)
    assert fingerprint("game.engine", "", before) != fingerprint("game.engine", "", after)


def test_a_change_to_a_module_that_is_not_imported_does_not(tmp_path):
    before, after = engine_with(tmp_path / "a"), engine_with(tmp_path / "b", colour="blue")
    assert fingerprint("game.engine", "", before) == fingerprint("game.engine", "", after)


def test_bounds_checked_code_is_kept_apart(tmp_path):
    root = engine_with(tmp_path)
    assert fingerprint("game.engine", "checked", root) != fingerprint("game.engine", "unchecked", root)


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs the owners of files")
def test_without_a_home_one_private_folder_serves_every_run_unless_others_could_write_in_it(tmp_path):
    folder = private_folder(tmp_path)
    assert private_folder(tmp_path) == folder
    folder.chmod(0o777)
    assert private_folder(tmp_path) != folder
    folder.rmdir()
    (tmp_path / "elsewhere").mkdir(0o700)
    folder.symlink_to(tmp_path / "elsewhere")
    assert private_folder(tmp_path).resolve() != folder.resolve()


def test_a_change_to_a_modules_toml_file_changes_the_fingerprint(tmp_path):
    before, after = engine_with(tmp_path / "a"), engine_with(tmp_path / "b")
    (after / "game" / "limits.toml").write_text("top = 3")
    assert fingerprint("game.engine", "", before) != fingerprint("game.engine", "", after)


def test_imports_in_brackets_and_under_other_names_are_followed(tmp_path):
    def game(name, speed):
        engine = "from game import (\n    picture,\n    limits as bounds,\n)\n"
        return package(tmp_path / name, engine=engine, picture="", limits=f"SPEED = {speed}")

    assert fingerprint("game.engine", "", game("a", 1)) != fingerprint("game.engine", "", game("b", 2))


SCRIPT = """
from fieldcraft.core.jit import entry_point

@entry_point
def halve(number):
    return number / 2

print(halve(3), halve(5.0), "compiled", sum(halve.stats.cache_misses.values()))
"""


def swap(first, second):
    contents = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(contents)


def block(file):
    """Make a name that can be neither read nor written, even by root."""
    file.unlink()
    (file / "in the way").mkdir(parents=True)


def test_no_damage_to_the_cache_changes_a_result(tmp_path):
    def compilations():
        environment = os.environ | {"FIELDCRAFT_CACHE": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
        assert (done.stdout.split()[:2], done.stderr) == (["1.5", "2.5"], "")
        return int(done.stdout.split()[-1])

    assert [compilations(), compilations()] == [2, 0]
    first, second = tmp_path.glob("kernels/*/*")

    first.write_bytes(b"")
    second.write_bytes(second.read_bytes()[: second.stat().st_size // 2])
    assert [compilations(), compilations()] == [2, 0]  # and the files are mended

    swap(first, second)  # one signature's machine code under the other's name
    assert compilations() == 2

    block(first)
    assert [compilations(), compilations()] == [1, 1]


MOVED = """
import sys, types, typing
from fieldcraft.core.jit import entry_point

home = sys.modules[sys.argv[1]] = types.ModuleType(sys.argv[1])
home.Pair = typing.NamedTuple("Pair", [("a", int), ("b", int)])
home.Pair.__module__ = sys.argv[1]

@entry_point
def add(pair):
    return pair.a + pair.b

print(add(home.Pair(1, 2)))
"""


def test_code_that_was_cached_for_a_class_which_has_since_moved_is_compiled_again(tmp_path):
    environment = os.environ | {"FIELDCRAFT_CACHE": str(tmp_path)}
    for home in ("old_home", "new_home"):
        done = subprocess.run(
            [sys.executable, "-c", MOVED, home], env=environment, capture_output=True, text=True
        )
        assert (done.stdout, done.stderr) == ("3\n", "")


def test_an_array_cache_keeps_to_its_size_by_removing_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "cache_folder", lambda name: tmp_path)
    cache = ArrayCache("maps", max_bytes=100_000)
    for number in range(40):
        cache.write(str(number), [np.full(1000, number), np.array(["a note"])])
        for file in tmp_path.iterdir():  # a second passes
            os.utime(file, (file.stat().st_mtime - 1,) * 2)
        assert cache.read("0")[1].tolist() == ["a note"]
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 100_000
    assert [cache.read(key) and cache.read(key)[0][0] for key in ("1", "33", "39")] == [None, 33, 39]
    cache.write("vast", [np.zeros(10_000)])
    assert cache.read("vast") is None
