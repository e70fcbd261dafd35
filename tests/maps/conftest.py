import json

import pytest

import fieldcraft as fc


@pytest.fixture
def write_file(tmp_path):
    """Write bytes, text, or any other value as JSON, to a temporary file, and return its path."""

    def write_file(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def load_error():
    """Load a map that must be refused, and return the error's message."""

    def load_error(source, **options):
        with pytest.raises(fc.InputError) as caught:
            fc.load_map(source, **options)
        assert caught.value.file
        return str(caught.value)

    return load_error
