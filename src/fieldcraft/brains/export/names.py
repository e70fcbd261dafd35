"""A vocabulary's names as source code, so that a game's compiler catches a misspelt sense or action."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from fieldcraft.brains.export.inputs import Input, inputs_of
from fieldcraft.brains.vocabulary import Argument, Vocabulary, layout_of
from fieldcraft.core.errors import InputError

_HEADING = "// The senses and actions of the game {game}. Made by `fieldcraft export --names`: do not edit."


def names_source(vocabulary: Vocabulary, path: Path) -> str:
    """The text of a JavaScript module or a C# file, by the ending of `path`."""
    writers = {".js": _javascript, ".mjs": _javascript, ".cs": _csharp}
    if path.suffix.lower() not in writers:
        raise InputError("The name of a file of names ends in .js, .mjs or .cs.", file=path)
    lines = [_HEADING.format(game=vocabulary.game), "", *writers[path.suffix.lower()](vocabulary)]
    return "\n".join(lines) + "\n"


def _javascript(vocabulary: Vocabulary) -> Iterator[str]:
    """Types for `step`'s senses and orders, and the names as constants."""
    layout, inputs = layout_of(vocabulary), inputs_of(layout_of(vocabulary))
    point = f"[{', '.join(['number'] * vocabulary.dimensions)}]"
    types = {"number": "number", "fact": "boolean", "point": f"{point} | null", "entity": f"{point} | null"}

    def type_of(groups: Sequence[Input | Argument]) -> str:
        kinds = [each.type if isinstance(each, Input) else each.labels or each.type for each in groups]
        labels = " | ".join(json.dumps(label) for kind in kinds if isinstance(kind, tuple) for label in kind)
        return f"({labels})[]" if len(kinds) > 1 else labels or types[str(kinds[0])]

    yield from ("/**", " * What `step` takes. A bot needs only the senses that it uses.", " * @typedef {{")
    yield from (f" *   position?: {point},", " *   id?: number,")
    for key, group in groupby(inputs, lambda each: each.key):
        yield f" *   {json.dumps(key)}?: {type_of(groups := list(group))},"
        yield from [f' *   "{key}.id"?: number,'] * (groups[0].type == "entity")
    if layout.tactics:
        yield from (f' *   "self.sightings"?: Map<number, {point}>,', f' *   "self.heading"?: {point},')
    yield from (" * }} Senses", " */", "", "/**", " * What tells one order from another.", " * @typedef {(")
    for name, action in layout.actions.items():
        arguments = ", ".join(f"{key}: {type_of([each])}" for key, each in action.arguments.items())
        yield f' *   | {{ action: "{name}", channel: "{action.channel}", arguments: {{{arguments}}} }}'
    yield from (" * )} Order", " */")
    constants = {
        "Sense": [each.key for each in inputs],
        "Action": vocabulary.actions,
        "Channel": vocabulary.channels,
    }
    for title, names in constants.items():
        yield from ("", f"export const {title} = /** @type {{const}} */ ({{")
        yield from (f'  {_identifier(name, capitalise=False)}: "{name}",' for name in dict.fromkeys(names))
        yield "});"


def _csharp(vocabulary: Vocabulary) -> Iterator[str]:
    """A typed handle for each sense, and an enum for the actions, the channels and each group of labels."""
    inputs = inputs_of(layout_of(vocabulary))
    handles = {"number": "NumberSense", "fact": "FactSense", "point": "PointSense", "entity": "EntitySense"}
    members: list[str] = []
    enums = {"Action": vocabulary.actions, "Channel": vocabulary.channels}
    taken = {"Senses", "Sense"}
    for index, each in enumerate(inputs):
        is_shared = sum(other.key == each.key for other in inputs) > 1
        name = _unique(_identifier(each.key + f".{each.type[0]}" * is_shared), taken)
        handle = handles.get(str(each.type), "LabelSense")
        members += [
            f"/// <summary>The sense {each.key}.</summary>",
            f"public static readonly {handle} {name} = new({index});",
        ]
        if isinstance(each.type, tuple):
            enums[_unique(f"{name.removesuffix('Label')}Label", {*enums})] = each.type
    yield from ("using Fieldcraft;", "", f"namespace {_identifier(vocabulary.game)}Vocabulary", "{")
    yield from (
        "    /// <summary>A handle for each sense.</summary>",
        "    public static class Sense",
        "    {",
    )
    yield from (f"        {member}" for member in members)
    yield "    }"
    for title, names in enums.items():
        meaning = "Cast an order's index to this." if title in ("Action", "Channel") else "Cast this to int."
        taken = set()
        values = ", ".join(_unique(_identifier(name), taken) for name in names)
        name = {"Action": "BotAction", "Channel": "BotChannel"}.get(title, title)
        yield from ("", f"    /// <summary>{meaning}</summary>", f"    public enum {name} {{ {values} }}")
    yield "}"


def _identifier(name: str, *, capitalise: bool = True) -> str:
    """`thief.loot` becomes ThiefLoot or thiefLoot."""
    joined = re.sub(r"\.(.)", lambda found: found[1].upper(), name)
    return joined[0].upper() + joined[1:] if capitalise else joined


def _unique(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name
