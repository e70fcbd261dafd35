"""Print the API reference, from the public names' docstrings and field comments. `make docs` runs this."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import fieldcraft as fc
from fieldcraft import envs

INTRODUCTION = """# API reference

This page lists every public name of `fieldcraft` and `fieldcraft.envs`. `make docs` generates it from the
docstrings. The other pages of the manual show the same names in use, and the [glossary](glossary.md)
explains their terms.
"""

# The title of each section, and the modules whose names it lists. A name goes to the first section that fits.
SECTIONS = {
    "Networks": ("net", "lab.netbench", "lab.sockets"),
    "Maps": ("maps",),
    "Terrain and paths": ("terrain",),
    "Bots, agents and crowds": ("api", "brains", "games.kit"),
    "A game of your own": ("games.custom",),
    "Matches and replays": ("games", "lab.match", "lab.replays", "replay"),
    "Comparing and tuning": ("lab",),
    "Learning environments": ("envs",),
    "Errors": ("core",),
}
PUBLIC = {name: getattr(fc, name) for name in fc.__all__}
PUBLIC |= {f"envs.{name}": getattr(envs, name) for name in envs.__all__}


def signature(name: str, function: Any) -> str:
    """Without annotations, which name internal types."""
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]
    return f"{name}{inspect.Signature(plain)}"


def fields(owner: type) -> Iterator[tuple[str, str, str]]:
    """The name, annotation and comment of each attribute that a class declares or its `__init__` sets."""
    lines = textwrap.dedent(inspect.getsource(owner)).splitlines()
    body = ast.parse("\n".join(lines)).body[0].body
    body += [line for each in body if getattr(each, "name", "") == "__init__" for line in each.body]
    for statement in body:
        if isinstance(statement, ast.AnnAssign | ast.Assign):
            target = statement.target if isinstance(statement, ast.AnnAssign) else statement.targets[0]
            name = ast.unparse(target).removeprefix("self.")
            if name.isidentifier() and (statement.col_offset == 4 or isinstance(target, ast.Attribute)):
                above = lines[statement.lineno - 2].strip()
                comment = lines[statement.end_lineno - 1].partition("  # ")[2]
                annotation = ast.unparse(statement.annotation) if isinstance(statement, ast.AnnAssign) else ""
                yield name, annotation, comment or (above[2:] if above.startswith("# ") else "")


def members(owner: type) -> dict[str, tuple[str, str]]:
    """For each public attribute and method, as it is written: its annotation and its description."""
    found = {}
    for base in reversed([base for base in owner.__mro__ if base.__module__.startswith("fieldcraft")]):
        for name, annotation, comment in fields(base):
            found.setdefault(name, (annotation, comment[:1].upper() + comment[1:]))
        for name, value in vars(base).items():
            getter = value.func if isinstance(value, cached_property) else getattr(value, "fget", None)
            if inspect.isfunction(function := getter or getattr(value, "__func__", value)):
                written = name if getter else signature(name, function)
                found[written] = (
                    str(function.__annotations__.get("return", "")),
                    inspect.getdoc(function) or "",
                )
    return {name: value for name, value in found.items() if not name.startswith("_")}


def other_classes(owner: type) -> Iterator[type]:
    """The classes of the values that a class's members give, other than those that are public names."""
    for annotation, _ in members(owner).values():
        for module, name in re.findall(r"(?:([\w.]+)\.)?(\w+)", annotation):
            value = getattr(sys.modules.get(module or owner.__module__), name, None)
            is_ours = isinstance(value, type) and value.__module__.startswith("fieldcraft")
            if is_ours and value not in PUBLIC.values() and not hasattr(value, "model_fields"):
                yield value


def entry(name: str, value: Any) -> Iterator[str]:
    """The paragraphs that describe one function or class."""
    yield f"### `{name}`"
    if not isinstance(value, type):
        yield textwrap.fill(signature(name, value), 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
    yield inspect.cleandoc(value.__doc__)
    if isinstance(value, type) and (rows := members(value)):
        cells = ((member, " ".join(text.split()).replace("|", r"\|")) for member, (_, text) in rows.items())
        yield "\n".join(["| Member | Meaning |", "|---|---|", *(f"| `{a}` | {b} |" for a, b in cells)])


def reference() -> str:
    paragraphs, remaining = (
        [INTRODUCTION.strip()],
        dict(sorted(PUBLIC.items(), key=lambda item: item[0].swapcase())),
    )
    sections = {}
    for title, modules in SECTIONS.items():
        prefixes = tuple(f"fieldcraft.{module}" for module in modules)
        names = [name for name, value in remaining.items() if value.__module__.startswith(prefixes)]
        sections[title] = [part for name in names for part in entry(name, remaining.pop(name))]
    for title in [*list(SECTIONS)[1:-1], "Networks", "Errors"]:
        paragraphs += [f"## {title}", *sections[title]]

    others = [value for value in PUBLIC.values() if isinstance(value, type)]
    for owner in others:  # which grows as it is read
        others += [inner for inner in dict.fromkeys(other_classes(owner)) if inner not in others]
    paragraphs += ["## Values inside results", "Their attributes are public, but their class names are not."]
    for value in sorted(set(others) - set(PUBLIC.values()), key=lambda value: value.__name__):
        paragraphs += entry(value.__name__, value)
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    sys.stdout.write(reference())
