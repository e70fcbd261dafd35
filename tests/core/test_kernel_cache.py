import os

import pytest

from fieldcraft.core.kernel_cache import fingerprint, private_folder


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
