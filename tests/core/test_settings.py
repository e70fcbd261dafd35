import pytest

from fieldcraft import InputError
from fieldcraft.core.settings import Settings, parse_assignments, read_settings, setting


class Weather(Settings):
    wind: float = setting(3, "How hard it blows", "m/s", ge=0, le=40)
    foggy: bool = setting(False, "Whether sight is short")


def test_assignments_are_read_as_toml_or_else_as_text():
    given = ["wind=2.5", "is-foggy = true", "flocking=none", "flag=[1, 2]"]
    assert parse_assignments(given) == {"wind": 2.5, "is_foggy": True, "flocking": "none", "flag": [1, 2]}


def test_every_bad_setting_is_named_at_once():
    with pytest.raises(InputError) as caught:
        Weather.parse({"wind": 99, "fogy": True})
    assert "wind cannot be 99" in str(caught.value)
    assert "Did you mean 'foggy'?" in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_notepad_reads_like_any_other(tmp_path, encoding):
    (tmp_path / "w.toml").write_bytes("# météo\r\nwind = 4\r\n".encode(encoding))
    assert read_settings(tmp_path / "w.toml") == {"wind": 4}


def test_bad_toml_gets_its_line(tmp_path):
    (tmp_path / "w.toml").write_text("foggy = true\nwind = 4,5\n")
    with pytest.raises(InputError, match="line 2"):
        read_settings(tmp_path / "w.toml")
