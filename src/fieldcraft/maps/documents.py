"""JSON, XML and compressed data, read within the limits and checked against a model of the format."""

import gc
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import zstandard
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE, decode_text, read_bytes
from fieldcraft.maps.limits import MAX_CELLS, MAX_ELEMENTS, MAX_NESTING, MAX_SIDE, check_total

Coordinate: TypeAlias = Annotated[float, Field(ge=-1e9, le=1e9)]
Whole: TypeAlias = Annotated[int, Field(ge=-(2**31), le=2**31)]
Count: TypeAlias = Annotated[int, Field(ge=0, le=2**32 - 1)]
Size: TypeAlias = Annotated[int, Field(gt=0, le=2**31)]


class Model(BaseModel):
    """The members of a format that Fieldcraft reads. The others are ignored."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


ModelT = TypeVar("ModelT", bound=Model)


class Node(Element):
    """An XML element that knows where it starts. Its tag has no namespace prefix."""

    __slots__ = ("line",)
    line: int


@contextmanager
def _building() -> Iterator[None]:
    """Pause the cycle collector, which more than doubles the time to build a big tree and finds nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_building()
def validate(model: type[ModelT], document: Any, what: str) -> ModelT:
    """Check a document. A fault is placed by the nearest "line" member above it, if it has any."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
    line, member = None, document
    for step in (*fault["loc"], None):
        if isinstance(member, dict) and isinstance(member.get("line"), int):
            line = member["line"]
        try:
            member = member[step]
        except (LookupError, TypeError):
            break
    place = ".".join(map(str, fault["loc"][-8:])) or "the file"
    message = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
    cause = f"{place} is missing" if fault["type"] == "missing" else f"{place}: {message}"
    raise InputError(f"This is not a valid {what}: {cause}. Correct it, or save the file again.", line=line)


@_building()
def read_json(path: Path) -> Any:
    data = read_bytes(path)
    check_total(data.count(b"[") + data.count(b"{"), MAX_ELEMENTS, "JSON lists and objects")
    check_total(data.count(b","), MAX_CELLS + MAX_SIDE, "values")
    text = decode_text(data)
    del data
    if not text or text.isspace():
        raise InputError("The file is empty.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = "The file is cut short" if not error.doc[error.pos :].strip() else "This is not valid JSON"
        raise InputError(f"{fault}: {error.msg}, at column {error.colno}.", line=error.lineno) from None
    except RecursionError:
        raise InputError("This JSON is nested too deeply to be a map.") from None
    except ValueError:
        raise InputError("This JSON holds a number too long to read.") from None


@_building()
def parse_xml(data: bytes | bytearray) -> Node:
    check_total(data.count(b"<"), MAX_ELEMENTS, "XML tags")
    if not data:
        raise InputError("The file is empty.")
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(element_factory=Node), 0

    def refuse(cause: str) -> None:
        raise InputError(cause, line=parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            refuse(f"This XML is nested over the limit of {MAX_NESTING} levels. Ungroup something.")
        node: Any = builder.start(tag.rpartition(":")[2], attributes)
        node.line = parser.CurrentLineNumber

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    # Both kinds of declaration let a few bytes stand for a great many.
    parser.EntityDeclHandler = lambda *_: refuse("XML that defines entities is refused. Remove the DOCTYPE.")
    parser.AttlistDeclHandler = lambda *_: refuse(
        "XML that declares attributes is refused. Remove the DOCTYPE."
    )
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = f"{expat.ErrorString(error.code)}, at column {error.offset + 1}"
        is_cut = cause.startswith(("no element", "unclosed"))
        fault = "The file is cut short" if is_cut else "This is not valid XML"
        raise InputError(f"{fault}: {cause}.", line=error.lineno) from None
    except InputError:
        raise
    except (LookupError, ValueError):
        raise InputError("Its encoding cannot be read. Save it as UTF-8.", line=1) from None
    return cast(Node, builder.close())


def inflate(data: bytes, method: str, limit: int) -> bytearray:
    """Decompress gzip, zlib or zstd, but stop soon after `limit` bytes, for the caller to refuse."""
    plain = bytearray()
    try:
        for piece in _inflated_pieces(data, method):
            plain += piece
            if len(plain) > limit:
                break
    except (EOFError, OSError, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"Its {method} data is damaged ({error}). Save the file again.") from None
    return plain


def _inflated_pieces(data: bytes, method: str) -> Iterator[bytes]:
    if method == "zlib":
        inflater = zlib.decompressobj()
        while piece := inflater.decompress(data, MEGABYTE):
            data = inflater.unconsumed_tail
            yield piece
        if not inflater.eof:
            raise EOFError("it is cut short")
    elif method == "gzip":
        with gzip.open(io.BytesIO(data)) as stream:
            yield from iter(lambda: stream.read(MEGABYTE), b"")
    else:
        yield from zstandard.ZstdDecompressor().read_to_iter(data)
