import pytest

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import write_atomically


def test_the_longest_name_is_written_and_a_longer_one_is_refused(tmp_path):
    write_atomically(tmp_path / ("a" * 255), b"whole")
    with pytest.raises(InputError, match="Cannot write it"):
        write_atomically(tmp_path / ("b" * 256), b"whole")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"whole"]
