"""Reading users' files as they really save them, and writing ours whole or not at all."""

import json
import os
import re
from pathlib import Path
from typing import Literal, TypeAlias

from fieldcraft.core.errors import InputError

FileName: TypeAlias = str | os.PathLike[str]

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 256 * MEGABYTE


def read_text(
    path: Path, *, limit: int = MAX_FILE_BYTES, errors: Literal["strict", "replace"] = "strict"
) -> str:
    """The text of a UTF-8, -16 or -32 file, with or without a byte-order mark, its lines ended by \\n."""
    too_big = InputError(f"The file is over the limit of {limit // MEGABYTE} MB.", file=path)
    try:
        if path.stat().st_size > limit:
            raise too_big
        with path.open("rb") as stream:
            data = stream.read(limit + 1)  # a pipe has no size to ask for
        if len(data) > limit:
            raise too_big
        return re.sub(r"\r+\n?", "\n", data.decode(json.detect_encoding(data), errors))
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=path) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("This is not Unicode text. Save it as UTF-8.", file=path, line=line) from None


def write_whole(path: Path, data: bytes) -> None:
    """Write through a neighbouring file, so that a failure leaves whatever was at `path`."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write it: {error.strerror}.", file=path) from None
    finally:
        if draft.is_file():
            draft.unlink()
