"""Whatever a release offered must still be there: names, arguments, attributes, flags, settings and words.

released/surface.txt has one fact a line. At each release, run this file as a script to add the new facts.
"""

import dataclasses
import inspect
import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from functools import cached_property
from pathlib import Path

import typer

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.cli.app import build_app, main

SURFACE = Path(__file__).parent / "released" / "surface.txt"
EXPORTS = {name: getattr(fc, name) for name in fc.__all__}
EXPORTS |= {f"envs.{name}": getattr(envs, name) for name in envs.__all__}

# Users get these from a function, so the arguments of their constructors are internal.
NOT_CONSTRUCTED = {
    "Agent",
    "Bot",
    "Comparison",
    "Crowd",
    "CrowdOrders",
    "Navigator",
    "OverlayComparison",
    "Peer",
}
NOT_CONSTRUCTED |= {"Replay", "Senses", "Terrain", "Tuning", "envs.Batch", "envs.Env"}


def arguments(path, function):
    """A positional argument must keep its place, and an optional one its default."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    for place, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{path}({'*' if parameter.kind == parameter.VAR_POSITIONAL else '**'})"
        elif not parameter.name.startswith("_"):
            yield f"{path}({parameter.name})"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"{path}({parameter.name}) is argument {place}"
            if parameter.default is not parameter.empty:
                is_plain = isinstance(parameter.default, int | float | str | tuple | None)
                default = repr(parameter.default) if is_plain else "a value"
                yield f"{path}({parameter.name}) defaults to {default}"


def members(owner):
    """Each public attribute of a class, with its function (if it is a method) and its annotation."""
    found = {}
    for base in reversed([base for base in owner.__mro__ if base.__module__.startswith("fieldcraft")]):
        for targets in re.findall(r"(?m)^ +((?:\(?self\.\w+\)?(?:: [^=]+)?,? )+)= ", inspect.getsource(base)):
            found |= dict.fromkeys(re.findall(r"self\.(\w+)", targets), (None, ""))
        for name, value in list(vars(base).items()):
            getter = value.func if isinstance(value, cached_property) else getattr(value, "fget", None)
            method = getattr(value, "__func__", value)
            method = method if inspect.isfunction(method) else None
            found[name] = method, getattr(getter or method, "__annotations__", {}).get("return", "")
        found |= {name: (None, hint) for name, hint in inspect.get_annotations(base).items()}
    protocols = ("__len__", "__getitem__", "__getattr__")
    return {name: value for name, value in found.items() if not name.startswith("_") or name in protocols}


def returned_classes(annotation, owner):
    """The classes in an annotation that are not exported. Users reach them only through attributes."""
    for dotted in re.findall(r"[\w.]+", str(annotation)):
        module, _, name = dotted.rpartition(".")
        value = getattr(sys.modules.get(module or owner.__module__), name, None)
        if (
            isinstance(value, type)
            and value.__module__.startswith("fieldcraft")
            and value not in EXPORTS.values()
        ):
            yield value


def attributes(path, owner, parents=()):
    for name, (method, annotation) in members(owner).items():
        yield f"{path}.{name}"
        if method and not name.startswith("_"):
            yield from arguments(f"{path}.{name}", method)
        for inner in returned_classes(annotation, owner):
            if inner not in parents:
                yield from attributes(f"{path}.{name}", inner, (*parents, inner))


def python_surface():
    for name, value in EXPORTS.items():
        yield name
        if not isinstance(value, type):
            yield from arguments(name, value)
            for inner in returned_classes(value.__annotations__.get("return"), value):
                yield from attributes(f"{name}()", inner, (inner,))
            continue
        yield from attributes(name, value)
        bases = (
            base for base in value.__mro__[1:-1] if base.__module__ == "builtins" or base in EXPORTS.values()
        )
        yield from (f"{name} is a {base.__name__}" for base in bases)
        if name not in NOT_CONSTRUCTED:
            with suppress(ValueError):  # it has a built-in's constructor
                yield from arguments(name, value)


def command_surface():
    root = typer.main.get_command(build_app())
    for name, command in {"": root, **root.commands}.items():
        for parameter in command.params:
            if parameter.param_type_name == "option":
                yield from (f"fieldcraft {name} {flag}" for flag in parameter.opts + parameter.secondary_opts)
        places = sum(parameter.param_type_name == "argument" for parameter in command.params)
        yield from (f"fieldcraft {name} takes argument {place}" for place in range(places))


def listing(*words):
    with redirect_stdout(io.StringIO()) as out, suppress(SystemExit):
        main(["list", *words])
    return json.loads(out.getvalue())


def game_surface():
    for game in ("ctf", "space"):
        for topic, rows in listing("--json", "--game", game).items():
            for row in rows:
                yield f"{game} {topic} {row['name']}"
                words = re.findall(r"[\w=.-]+", f"{row.get('values', '')} {row.get('takes', '')}")
                yield from (f"{game} {topic} {row['name']} has {word}" for word in words)
                if topic == "settings":
                    yield f"{game} settings {row['name']} defaults to {row['default']}"
    for pattern in listing("--textmate")["patterns"]:
        for group in re.findall(r"\\b\(([\w|]+)\)\\b", pattern["match"]):
            yield from (f"word {word}" for word in group.split("|"))


def surface():
    return {*python_surface(), *command_surface(), *game_surface()}


def test_nothing_that_was_released_has_gone():
    assert sorted(set(SURFACE.read_text().splitlines()) - surface()) == []


def test_a_renamed_argument_or_attribute_would_be_noticed():
    @dataclasses.dataclass
    class Before:
        seed: int = 0

    assert set(arguments("f", Before)) == {"f(seed)", "f(seed) is argument 0", "f(seed) defaults to 0"}
    assert "Bot.warnings.severity" in set(
        attributes("Bot", fc.Bot)
    )  # reached through a class that is not exported


if __name__ == "__main__":
    released = SURFACE.read_text().splitlines() if SURFACE.exists() else []
    SURFACE.write_text("".join(f"{fact}\n" for fact in sorted({*released, *surface()})))
