import pytest

import fieldcraft as fc


@pytest.mark.parametrize("style", ["rules", "states", "tree", "goals", "python"])
def test_a_new_bot_in_each_style_is_clean_and_beats_the_wanderer(run, tmp_path, style):
    assert run("new", tmp_path / "mine", "--style", style).status == 0
    [file] = tmp_path.iterdir()
    assert "no errors, 0 warnings" in run("check", file).out
    assert fc.compare(file, "wanderer", maps=["caves:1", "rooms:1"], pairs=15).verdict == "a"


def test_new_copies_a_bundled_bot_of_either_game(run, tmp_path):
    assert run("new", tmp_path / "my ship", "--from", "dragon").out.endswith("my ship.bot' dragon\n")
    assert fc.load_bot(tmp_path / "my ship.bot").source == fc.load_bot("dragon").source
    assert "Did you mean 'dragon'" in run("new", tmp_path / "other", "--from", "dragn").err


def test_new_overwrites_nothing(run, tmp_path):
    (tmp_path / "mine.bot").write_text("precious")
    assert (run("new", tmp_path / "mine").status, (tmp_path / "mine.bot").read_text()) == (2, "precious")
