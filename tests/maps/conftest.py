import json

import pytest

import fieldcraft as fc


@pytest.fixture
def write(tmp_path):
    """Write bytes, text or anything else as JSON to a scratch file, and give its path."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def refusal():
    """The message with which a map is refused."""

    def refusal(source, **options):
        with pytest.raises(fc.InputError) as caught:
            fc.load_map(source, **options)
        assert caught.value.file
        return str(caught.value)

    return refusal
