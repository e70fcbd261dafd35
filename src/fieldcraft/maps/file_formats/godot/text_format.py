"""Parsing Godot's text format, in which both scenes (.tscn) and resources (.tres) are saved."""

import base64
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import decode_text, read_bytes
from fieldcraft.maps.limits import MAX_CELLS, MAX_ELEMENTS, MAX_NESTING, check_total

SAVE_AGAIN = "Open it in Godot 4, and save it again."

_BINARY_SIGNATURES = (b"RSRC", b"RSCC")  # plain, and compressed
_GODOT_4_FORMATS = (3, 4)  # 4 differs only in how it writes some packed arrays
_CONSTANTS = {"true": True, "false": False, "null": None, "nil": None, "inf_neg": -math.inf}
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.DOTALL)
_NESTING_STEPS = {"[": 1, "{": 1, "(": 1, "]": -1, "}": -1, ")": -1}


class Reference(NamedTuple):
    """A value such as `ExtResource("1")`, which stands for another section of the same file."""

    tag: str  # of that section: "ext_resource" or "sub_resource"
    id: str


@dataclass(frozen=True, eq=False)
class Section:
    """A header such as `[node name="Door"]`, and the properties below it.

    A vector is a list, a packed array of numbers is a NumPy array, and any kind of name or path is a string.
    """

    tag: str
    attributes: dict[str, Any]
    properties: dict[str, Any]
    line: int


def read_sections(path: Path) -> list[Section]:
    """Read a Godot 4 scene or resource. The first section is `gd_scene` or `gd_resource`."""
    with errors_in_file(path):
        data = read_bytes(path)
        if data.startswith(_BINARY_SIGNATURES):
            text_suffix = ".tscn" if path.suffix.lower() in (".scn", ".tscn") else ".tres"
            cure = f"Open it in Godot, save it as {path.stem}{text_suffix} with Save As, and use that file."
            raise InputError(f"This is in Godot's binary format, which Fieldcraft cannot read. {cure}")
        check_total(data.count(b","), 3 * MAX_CELLS, "values")  # a TileMap stores three numbers for a cell
        text = decode_text(data)
        if not text or text.isspace():
            raise InputError("The file is empty.")
        sections = _parse(text)
        _check_header(sections)
        return sections


def _check_header(sections: list[Section]) -> None:
    if not sections or sections[0].tag not in ("gd_scene", "gd_resource"):
        raise InputError(
            "This is not a Godot scene or resource, which starts with [gd_scene or [gd_resource."
        )
    version = sections[0].attributes.get("format", _GODOT_4_FORMATS[0])
    if isinstance(version, int) and version < _GODOT_4_FORMATS[0]:
        cure = "Convert a copy of the project with Godot 4's project manager, then open and save this file."
        raise InputError(f"This is from Godot 3 or earlier, and Fieldcraft reads Godot 4. {cure}")
    if not isinstance(version, int) or version not in _GODOT_4_FORMATS:
        raise InputError(f"This has format={version}, and Fieldcraft reads formats 3 and 4. {SAVE_AGAIN}")


def _parse(text: str) -> list[Section]:
    parser: Any = _parser().parse_interactive(text)
    depth = 0
    token = None
    try:
        for count, token in enumerate(parser.iter_parse()):
            depth += _NESTING_STEPS.get(token, 0)
            if depth > MAX_NESTING:
                cause = f"A value is nested over the limit of {MAX_NESTING} levels."
                raise InputError(f"{cause} Simplify it.", line=token.line)
            if count > MAX_ELEMENTS:
                raise InputError(f"The file is over the limit of {MAX_ELEMENTS:,} words and signs. Split it.")
        sections = parser.feed_eof(token)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise InputError("The file is cut short. Save it again from Godot.", line=error.line) from None
        found = text[error.pos_in_stream :][:20].partition("\n")[0]
        cause = f"This is not Godot's text format: {found!r} cannot stand at column {error.column}."
        raise InputError(f"{cause} Correct it, or save the file again from Godot.", line=error.line) from None
    return list(sections)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_suffix(".lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", transformer=_Values())


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)


@v_args(inline=True)
class _Values(Transformer[Token, Any]):
    """Turns each rule of the grammar into a Python value, as soon as it is parsed."""

    def start(self, *sections: Section) -> tuple[Section, ...]:
        return sections

    def section(self, tag: Token, attributes: dict[str, Any], properties: dict[str, Any]) -> Section:
        return Section(str(tag), attributes, properties, tag.line or 1)

    def assignments(self, *pairs: tuple[Any, Any]) -> dict[str, Any]:
        return dict(pairs)

    dictionary = assignments

    def assignment(self, key: Any, value: Any) -> tuple[str, Any]:
        return str(key), value

    pair = assignment

    def string(self, token: Token) -> str:
        text = token[token.index('"') + 1 : -1]
        if "\\" not in text:
            return text
        halves = _ESCAPE.sub(_unescape, text).encode("utf-16", "surrogatepass")
        return halves.decode("utf-16", "replace")  # which joins a character that was escaped in two halves

    def number(self, token: Token) -> int | float:
        return int(token) if re.fullmatch("-?[0-9]{1,19}", token) else float(token)

    def constant(self, token: Token) -> bool | float | None:
        return _CONSTANTS[token] if token in _CONSTANTS else float(token)

    def colour(self, token: Token) -> str:
        return str(token)

    def array(self, *values: Any) -> list[Any]:
        return list(values)

    def object(self, *_: Any) -> None:
        return None

    def typed(self, *parts: Any) -> Any:
        return parts[-1]

    def numeric_call(self, token: Token) -> Any:
        numbers = np.fromstring(token[token.index("(") + 1 : -1], sep=",")
        return numbers if token.startswith("Packed") else numbers[:16].tolist()  # no matrix is larger

    def call(self, name: Token, *arguments: Any) -> Any:
        match name, arguments:
            case "ExtResource", [str(id) | int(id)]:
                return Reference("ext_resource", str(id))
            case "SubResource", [str(id) | int(id)]:
                return Reference("sub_resource", str(id))
            case "NodePath", [str(path)]:
                return path
            case "PackedByteArray", [str(text)]:
                try:
                    return np.frombuffer(base64.b64decode(text, validate=True), np.uint8)
                except ValueError:
                    cause = "The base64 text of a PackedByteArray is damaged. Save the file again from Godot."
                    raise InputError(cause, line=name.line) from None
        return list(arguments)
