"""A vocabulary's names as source code, so that a game's compiler catches a misspelt sense or action."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from fieldcraft.brains.export.inputs import inputs_of
from fieldcraft.brains.expressions import PLACE_TYPES, ValueType
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError

_HEADING = "// The senses and actions of the game {game}. Made by `fieldcraft export --names`: do not edit."

# Names that C# code has already, or may not have. Its other keywords start with a small letter.
_OBJECT_MEMBERS = (
    "Equals",
    "Finalize",
    "GetHashCode",
    "GetType",
    "MemberwiseClone",
    "ReferenceEquals",
    "ToString",
)
_ORDER_METHODS = ("EntityOf", "LabelIndex", "PositionOf")
_UNDERSCORED_KEYWORDS = ("__arglist", "__makeref", "__reftype", "__refvalue")

_Member = tuple[str, str]  # of a type in C#: its summary and its code
_AddEnum = Callable[
    [str, str, tuple[str, ...]], str
]  # from the stem of a name, an owner and labels to the name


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
    """A typed handle for each sense, a reader for each argument, and enums for the other names."""
    enums = {
        "BotAction": ("The actions", vocabulary.actions),
        "BotChannel": ("The channels", vocabulary.channels),
    }

    def add_enum(stem: str, owner: str, labels: tuple[str, ...]) -> str:
        name = _unique(f"{stem.removesuffix('Label')}Label", {*enums})
        enums[name] = f"The labels of {owner}", labels
        return name

    types = [
        _csharp_type("A handle for each sense", "static class Sense", _handles(vocabulary, add_enum)),
        _csharp_type(
            "Typed views of an order", "static class OrderExtensions", _readers(vocabulary, add_enum)
        ),
    ]
    for name, (summary, names) in enums.items():
        taken: set[str] = set()
        members = [(each, f"{_csharp_name(each, taken)},") for each in names]
        types.append(_csharp_type(summary, f"enum {name}", members))
    yield from ("// <auto-generated/>", "using Fieldcraft;", "")
    yield from (
        f"namespace {_csharp_name(vocabulary.game + 'Vocabulary', set())}",
        "{",
        "\n\n".join(types),
        "}",
    )


def _handles(vocabulary: Vocabulary, add_enum: _AddEnum) -> Iterator[_Member]:
    inputs, taken = inputs_of(layout_of(vocabulary)), {"Sense", *_OBJECT_MEMBERS}
    for index, each in enumerate(inputs):
        is_shared = sum(other.key == each.key for other in inputs) > 1
        name = _csharp_name(each.key + f".{each.type[0]}" * is_shared, taken)
        if isinstance(each.type, tuple):
            handle = f"LabelSense<{add_enum(name, each.key, each.type)}>"
        else:
            handle = f"{each.type.title()}Sense"
        declaration = f"public static readonly {handle} {name} = new({index}, {json.dumps(each.key)});"
        yield f"The sense {each.key}", declaration


def _readers(vocabulary: Vocabulary, add_enum: _AddEnum) -> Iterator[_Member]:
    """Extension methods, such as `order.BotAction()` and `order.MoveSpeed()`."""
    taken = {"OrderExtensions", *_OBJECT_MEMBERS, *_ORDER_METHODS}

    def reader(summary: str, type: str, name: str, body: str) -> _Member:
        return summary, f"public static {type} {_csharp_name(name, taken)}(this Order order) => {body};"

    yield reader("Its action", "BotAction", "BotAction", "(BotAction)order.ActionIndex")
    yield reader("Its channel", "BotChannel", "BotChannel", "(BotChannel)order.ChannelIndex")
    for action, declared in layout_of(vocabulary).actions.items():
        for key, argument in declared.arguments.items():
            name, owner, quoted = f"{action}.{key}", f"the argument {key} of {action}", json.dumps(key)
            if argument.labels:
                enum = add_enum(_csharp_name(name, set()), owner, argument.labels)
                yield reader(f"Reads {owner}", enum, name, f"({enum})order.LabelIndex({quoted})")
            elif argument.is_place:
                yield reader(f"Reads {owner}", "Position?", name, f"order.PositionOf({quoted})")
            else:
                yield reader(f"Reads {owner}", "double", name, f"order.Number({quoted})")
            if argument.type == "entity":
                yield reader(f"Reads the id of {owner}", "long?", f"{name}.id", f"order.EntityOf({quoted})")


def _csharp_type(summary: str, heading: str, members: Iterable[_Member]) -> str:
    body = [f"    {line}" for about, code in members for line in (f"/// <summary>{about}.</summary>", code)]
    lines = [f"/// <summary>{summary}.</summary>", f"public {heading}", "{", *body, "}"]
    return "\n".join(f"    {line}" for line in lines)


def _csharp_name(name: str, taken: set[str]) -> str:
    """An identifier that is not yet taken. C# refuses some of a vocabulary's characters, such as ²."""
    letters = "".join(each if each.isalpha() or each.isdecimal() else "_" for each in _identifier(name))
    plain = re.sub(r"[^\0-\uffff]", "_", letters)
    return _unique(f"{plain}_" if plain in _UNDERSCORED_KEYWORDS else plain, taken)


def _identifier(name: str, *, capitalise: bool = True) -> str:
    """`thief.loot` becomes ThiefLoot or thiefLoot."""
    joined = re.sub(r"\.(.)", lambda found: found[1].upper(), name)
    return joined[0].upper() + joined[1:] if capitalise else joined


def _unique(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name
