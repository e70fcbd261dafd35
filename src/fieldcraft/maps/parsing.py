"""Parsing JSON, XML, YAML and compressed data within the limits on input, and validating the result."""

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

import yaml
import zstandard
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE, decode_text, read_bytes, read_text
from fieldcraft.maps import limits

# The types of the numbers in a `FileSchema`.
Coordinate: TypeAlias = Annotated[float, Field(ge=-limits.MAX_FILE_NUMBER, le=limits.MAX_FILE_NUMBER)]
Int32: TypeAlias = Annotated[int, Field(ge=-(2**31), le=2**31)]
UInt32: TypeAlias = Annotated[int, Field(ge=0, le=2**32 - 1)]
PositiveInt: TypeAlias = Annotated[int, Field(gt=0, le=2**31)]


class FileSchema(BaseModel):
    """The base of the pydantic models that describe a file format. Members that a model omits are ignored."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


SchemaT = TypeVar("SchemaT", bound=FileSchema)


class XmlElement(Element):
    """An XML element with the number of the line that it starts on. Its tag has no namespace prefix."""

    __slots__ = ("line",)
    line: int


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the cycle collector, which more than doubles the time to build a big tree and finds nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_gc_paused()
def validate(schema: type[SchemaT], document: Any, what: str) -> SchemaT:
    """Validate a parsed document. An error calls the format `what`, and gives the nearest "line" member."""
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
    line = None
    member = document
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


@_gc_paused()
def read_json(path: Path) -> Any:
    """Read a JSON file, after checking that it has few enough values to parse."""
    data = read_bytes(path)
    limits.check_total(data.count(b"[") + data.count(b"{"), limits.MAX_ELEMENTS, "JSON lists and objects")
    limits.check_total(data.count(b","), limits.MAX_CELLS + limits.MAX_GRID_SIDE, "values")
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


@_gc_paused()
def parse_xml(data: bytes | bytearray) -> XmlElement:
    """Parse XML and return its root, refusing entity definitions, attribute declarations and deep nesting."""
    limits.check_total(data.count(b"<"), limits.MAX_ELEMENTS, "XML tags")
    if not data:
        raise InputError("The file is empty.")
    parser = expat.ParserCreate()
    builder = TreeBuilder(element_factory=XmlElement)
    depth = 0

    def refuse(cause: str) -> None:
        raise InputError(cause, line=parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.MAX_NESTING:
            refuse(f"This XML is nested over the limit of {limits.MAX_NESTING} levels. Ungroup something.")
        element: Any = builder.start(tag.rpartition(":")[2], attributes)
        element.line = parser.CurrentLineNumber

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    # Both kinds of declaration let a small file expand into a huge document.
    cure = "Remove the DOCTYPE."
    parser.EntityDeclHandler = lambda *_: refuse(f"XML that defines entities is refused. {cure}")
    parser.AttlistDeclHandler = lambda *_: refuse(f"XML that declares attributes is refused. {cure}")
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
    return cast(XmlElement, builder.close())


def decompress(data: bytes, method: str, limit: int) -> bytearray:
    """Decompress gzip, zlib or zstd. Stops soon after `limit` bytes, so the caller must check the length."""
    plain = bytearray()
    try:
        for piece in _decompressed_pieces(data, method):
            plain += piece
            if len(plain) > limit:
                break
    except (EOFError, OSError, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"Its {method} data is damaged ({error}). Save the file again.") from None
    return plain


def _decompressed_pieces(data: bytes, method: str) -> Iterator[bytes]:
    if method == "zlib":
        decompressor = zlib.decompressobj()
        while piece := decompressor.decompress(data, MEGABYTE):
            data = decompressor.unconsumed_tail
            yield piece
        if not decompressor.eof:
            raise EOFError("it is cut short")
    elif method == "gzip":
        with gzip.open(io.BytesIO(data)) as stream:
            yield from iter(lambda: stream.read(MEGABYTE), b"")
    else:
        yield from zstandard.ZstdDecompressor().read_to_iter(data)


def read_yaml(path: Path) -> Any:
    """Read a YAML file, refusing aliases and deep nesting. Scalars stay strings, for a schema to convert."""
    text = read_text(path, limit=limits.MAX_YAML_BYTES)
    depth = 0
    if not text.strip():
        raise InputError("The file is empty.")
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > limits.MAX_NESTING:
                cause = "YAML with aliases or deep nesting is refused. Write the values out plainly."
                raise InputError(cause, line=event.start_mark.line + 1 if event.start_mark else None)
        return yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"This is not valid YAML: {error.problem}.", line=line) from None
    except InputError:
        raise
    except (OverflowError, ValueError, yaml.YAMLError):
        raise InputError("This is not valid YAML: it holds a character that YAML forbids.") from None
