"""Reading users' files as they really save them, and writing ours whole or not at all."""

import json
import os
import re
from pathlib import Path
from typing import Literal, TypeAlias

from fieldcraft.core.errors import InputError, errors_in_file

FileName: TypeAlias = str | os.PathLike[str]

KILOBYTE, MEGABYTE = 1 << 10, 1 << 20
MAX_FILE_BYTES = 256 * MEGABYTE


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    allowed = f"{limit // MEGABYTE} MB" if limit >= MEGABYTE else f"{limit // KILOBYTE} KB"
    too_big = InputError(f"The file is over the limit of {allowed}.", file=path)
    try:
        if (size := path.stat().st_size) > limit:
            raise too_big
        with path.open("rb") as stream:
            data = stream.read((size or limit) + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=path) from None
    if len(data) > limit:
        raise too_big
    return data


def read_text(
    path: Path, *, limit: int = MAX_FILE_BYTES, errors: Literal["strict", "replace"] = "strict"
) -> str:
    with errors_in_file(path):
        return decode_text(read_bytes(path, limit=limit), errors)


def decode_text(data: bytes, errors: Literal["strict", "replace"] = "strict") -> str:
    """The text of UTF-8, -16 or -32, with or without a byte-order mark, its lines ended by \\n."""
    try:
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("This is not Unicode text. Save it as UTF-8.", line=line) from None
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def resolve_reference(owner: Path, reference: str) -> Path:
    """The path of a file that the file `owner` refers to, perhaps with backslashes. It need not exist."""
    return Path(os.path.normpath(owner.parent / reference.replace("\\", "/")))


def is_file(path: Path) -> bool:
    """Like `Path.is_file`, but a name that no file could have is no error."""
    return os.path.isfile(path)  # noqa: PTH113


def write_atomically(path: Path, data: bytes) -> None:
    """Write a temporary file and rename it, so that a failure leaves the old file as it was."""
    draft = path.with_name(f".{path.name[:40]}.{os.getpid()}.part")  # which must not outgrow a long name
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write it: {error.strerror}.", file=path) from None
    finally:
        if is_file(draft):
            draft.unlink()
