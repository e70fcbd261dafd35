"""A vocabulary's names as source code, so that a game's compiler catches a misspelt sense or action."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from fieldcraft.brains.export.inputs import inputs_of
from fieldcraft.brains.expressions import PLACE_TYPES, ValueType
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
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
    """The types that `loadBrain` takes, and the names as constants."""
    senses = _javascript_senses(vocabulary)
    yield from ("/**", " * What `step` takes. A bot needs only the senses that it uses.", " * @typedef {{")
    yield from (f" *   {json.dumps(key)}?: {type}," for key, type in senses.items())
    yield from (" * }} Senses", " */", "", "/**", " * What tells one order from another.", " * @typedef {(")
    for name, action in layout_of(vocabulary).actions.items():
        fields = []
        for key, argument in action.arguments.items():
            fields.append(
                f"{key}: {_javascript_type(argument.labels or argument.type or 'number', vocabulary)}"
            )
            fields += [f'"{key}.id": number | null'] * (argument.type == "entity")
        arguments = ", ".join(fields)
        yield f' *   | {{ action: "{name}", channel: "{action.channel}", arguments: {{{arguments}}} }}'
    yield from [" *   never"] * (not vocabulary.actions)
    yield from (" * )} Order", " */")
    for title, names in {
        "Sense": senses,
        "Action": vocabulary.actions,
        "Channel": vocabulary.channels,
    }.items():
        taken: set[str] = set()
        yield from ("", f"export const {title} = /** @type {{const}} */ ({{")
        yield from (f'  {_unique(_identifier(name, capitalise=False), taken)}: "{name}",' for name in names)
        yield "});"


def _javascript_senses(vocabulary: Vocabulary) -> dict[str, str]:
    """The type of each key of the senses. A game may give a position as any array of numbers."""
    layout, position = layout_of(vocabulary), "ArrayLike<number>"
    senses = {"position": position, "id": "number"}
    for key, inputs in groupby(inputs_of(layout), lambda each: each.key):
        types = [each.type for each in inputs]
        labels = " | ".join(_javascript_type(type, vocabulary) for type in types)
        senses[key] = f"{labels} | readonly ({labels})[]" if len(types) > 1 else labels
        senses |= {key: f"{position} | null"} if types[0] in PLACE_TYPES else {}
        senses |= {f"{key}.id": "number"} if types[0] == "entity" else {}
    if layout.tactics:
        senses |= {"self.sightings": f"ReadonlyMap<number, {position} | null>", "self.heading": position}
    return senses


def _javascript_type(type: ValueType, vocabulary: Vocabulary) -> str:
    if isinstance(type, tuple):
        return " | ".join(map(json.dumps, type))
    if type in PLACE_TYPES:
        return f"[{', '.join(['number'] * vocabulary.dimensions)}] | null"
    return "boolean" if type == "fact" else "number"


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
