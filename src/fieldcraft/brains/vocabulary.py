"""The senses and actions that a game offers its bots. docs/your-game.md describes the file format."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from fieldcraft.brains.vm.format import FIRST_ARGUMENT, FIRST_SENSE, PLACE_SIZE
from fieldcraft.core.errors import InputError, errors_in_file, suggest
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import read_settings

FORMAT = 1
RESERVED = ("if", "then", "else", "and", "or", "not", "is", "position", "id")

_ARGUMENT_FORMS = "an argument is a default number, 'point', 'entity' or a list of labels"


def _check_name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", text):
        raise ValueError("a name is letters, digits and underscores, and starts with no digit")
    if text.casefold() in RESERVED:
        raise ValueError(f"'{text}' is a word of the language; choose another name")
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _grouped(labels: Any) -> Any:
    return [labels] if isinstance(labels, list | tuple) and labels and isinstance(labels[0], str) else labels


_Name = Annotated[str, AfterValidator(_check_name)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    help: str = ""


class Sense(_Entry):
    """Something that a bot can know. Exactly one label of each group holds; a number may have labels too."""

    type: Literal["number", "fact", "point", "entity"] | None = None
    labels: Annotated[
        tuple[Annotated[tuple[_Name, ...], Field(min_length=1)], ...], BeforeValidator(_grouped)
    ] = ()
    range: tuple[float, float] = (-math.inf, math.inf)
    kind: str | None = None  # a name for a sort of place, which an action's `target` can list
    optional: bool = True  # whether the place can be missing
    known_when: tuple[str, ...] = ()  # a sense, then the labels that it has exactly when this place is known
    terrain: bool = False  # using it makes a bot terrain-aware
    fields: Mapping[_Name, "Sense"] = {}  # of an entity: each is a number, a fact or one group of labels

    @property
    def is_place(self) -> bool:
        """Whether it is a point or an entity."""
        return self.type in ("point", "entity")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"type": value}
        return {"labels": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.type or self.labels) or (self.labels and self.type not in (None, "number")):
            raise ValueError("a sense has a type, or labels, or both if it is a number")
        if not self.range[0] <= self.range[1]:
            raise ValueError("a range is [least, greatest]")
        _check_distinct([label for group in self.labels for label in group])
        _check_distinct(list(self.fields))
        if self.fields and self.type != "entity":
            raise ValueError("only an entity has fields")
        if any(field.is_place or bool(field.type) + len(field.labels) > 1 for field in self.fields.values()):
            raise ValueError("a field is a number, a fact or one list of labels")
        return self


class Argument(_Entry):
    """An argument of an action. A bot that leaves it out gives `default`, the first label, or no place."""

    type: Literal["number", "point", "entity"] | None = None
    labels: tuple[_Name, ...] = ()
    default: Annotated[float, Field(allow_inf_nan=False)] = 0.0
    terrain: bool = False  # giving it makes a bot terrain-aware

    @property
    def is_place(self) -> bool:
        """Whether it is a point or an entity."""
        return self.type in ("point", "entity")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return {"labels": value}
        if isinstance(value, Mapping):
            return value
        return (
            {"type": value}
            if value in ("number", "point", "entity")
            else {"type": "number", "default": value}
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.type) == bool(self.labels) or (self.default and self.type != "number"):
            raise ValueError(_ARGUMENT_FORMS)
        _check_distinct(list(self.labels))
        return self


class Action(_Entry):
    """Something that a bot can order its game to do."""

    target: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()  # the types or kinds that it accepts
    arguments: Mapping[_Name, Argument] = {}
    channel: _Name = "movement"

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct(list(self.arguments))
        return self


class TacticalRules(BaseModel):
    """What a team assumes when it remembers its enemies. Lengths are in the level's units."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    enemy_speed: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = (
        None  # a second; `belief` needs it
    )
    sight: Annotated[float, Field(gt=0)] = math.inf  # how far an agent sees
    field_of_view: Annotated[float, Field(gt=0, le=360)] = 360  # degrees
    memory: Annotated[float, Field(gt=0, allow_inf_nan=False)] = (
        30  # seconds until a sighting or loss is forgotten
    )


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    game: _Name = "game"
    dimensions: Literal[2, 3] = 2
    ranks: bool = True  # whether bots may use ranks, counts, roles, team variables and queries over allies
    tactics: Annotated[
        TacticalRules | None, BeforeValidator(lambda given: None if given is False else given)
    ] = TacticalRules()  # false for a game that has no floor
    senses: Mapping[_Name, Sense] = {}
    actions: Mapping[_Name, Action] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct(list(self.senses))
        _check_distinct(list(self.actions))
        types: dict[str, object] = {}
        for name, field in (pair for sense in self.senses.values() for pair in sense.fields.items()):
            if types.setdefault(name.casefold(), (field.type, field.labels)) != (field.type, field.labels):
                raise ValueError(f"the field {name} must have the same type in every entity that has it")
        places: dict[str, bool] = {}
        for name, argument in (pair for action in self.actions.values() for pair in action.arguments.items()):
            if places.setdefault(name, argument.is_place) != argument.is_place:
                raise ValueError(
                    f"the argument {name} must be a place in every action that has it, or in none"
                )
        kinds = {"point", "entity", *(sense.kind for sense in self.senses.values() if sense.kind)}
        for name, action in self.actions.items():
            for kind in set(action.target) - kinds:
                raise ValueError(f"{name} cannot aim at '{kind}'.{suggest(kind, sorted(kinds))}".rstrip("."))
        for name, sense in self.senses.items():
            if sense.known_when:
                indicator = self.senses.get(sense.known_when[0], Sense(type="fact"))
                if not any(set(sense.known_when[1:]) <= set(group) for group in indicator.labels):
                    raise ValueError(f"the known_when of {name} must be a sense and some of its labels")
        return self


class _RunnableDocument(_Document):
    """That of a game in another process, which needs no actions. games/external reads its table `run`."""

    actions: Mapping[_Name, Action] = {}
    run: Mapping[str, Any] = Field(exclude=True, repr=False)


def _check_distinct(names: list[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"'{name}' is there twice; letter case makes no difference")
        seen.add(name.casefold())


class Vocabulary:
    """The senses and actions of one game.

    `declaration` is a dict with the same keys as a vocabulary file; `load` reads such a file. A mistake in
    either raises InputError.
    """

    def __init__(self, declaration: Mapping[str, Any]) -> None:
        version = declaration.get("format") if isinstance(declaration, Mapping) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"This vocabulary has format {version}, newer than {FORMAT}. Upgrade Fieldcraft."
            )
        try:
            is_runnable = isinstance(declaration, Mapping) and "run" in declaration
            document = (_RunnableDocument if is_runnable else _Document).model_validate(declaration)
        except ValidationError as error:
            raise InputError("\n".join(dict.fromkeys(map(_describe_error, error.errors())))) from None
        self.game = document.game  # the name that a bot's GAME line must give
        self.dimensions = int(document.dimensions)  # coordinates in a position: 2 or 3
        self._document = document

    def __repr__(self) -> str:
        return f"<Vocabulary of {self.game!r}: {len(self.senses)} senses, {len(self.actions)} actions>"

    @classmethod
    def load(cls, path: FileName) -> Self:
        """Read a vocabulary from a TOML file."""
        with errors_in_file(path):
            return cls(read_settings(Path(path)))

    @property
    def senses(self) -> tuple[str, ...]:
        """The names of the senses, in the order of their declaration."""
        return tuple(self._document.senses)

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of the actions. `CrowdOrders.action` holds indices of this tuple."""
        return tuple(self._document.actions)

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels, in the order in which the actions first mention them."""
        return tuple(dict.fromkeys(action.channel for action in self._document.actions.values()))

    @property
    def tactics(self) -> Mapping[str, Any]:
        """The table `tactics`, with its defaults filled in. It is empty for a game that has no floor."""
        return dict(self._document.tactics or {})

    @cached_property
    def _layout(self) -> "SlotLayout":
        return SlotLayout(self._document, self.channels)


class SlotLayout:
    """The slots of a vocabulary's senses and orders in an agent's values. Places come first, as declared."""

    def __init__(self, document: _Document, channels: tuple[str, ...]) -> None:
        fields = {  # each is a sense of its own, called entity.field
            f"{name}.{part}": field
            for name, sense in document.senses.items()
            for part, field in sense.fields.items()
        }
        self.senses = senses = {**document.senses, **fields}
        self.actions = document.actions
        self.channels = channels
        self.has_ranks = document.ranks
        self.tactics = document.tactics
        self.places = tuple(name for name, sense in senses.items() if sense.is_place)
        self._slots: dict[tuple[str, str | None], int] = {
            (name, None): FIRST_SENSE + PLACE_SIZE * index for index, name in enumerate(self.places)
        }
        slot = FIRST_SENSE + PLACE_SIZE * len(self.places)
        for name, sense in senses.items():
            groups: list[tuple[str | None, ...]] = [(None,)] if sense.type and not sense.is_place else []
            for group in [*groups, *sense.labels]:
                self._slots |= {(name, label): slot for label in group}
                slot += 1
        self._lay_out_arguments()
        self.first_order = slot
        self.size = slot + self.order_size * len(channels)  # a bot's own slots start here

    def _lay_out_arguments(self) -> None:
        """Numbers and labels come first, as declared. A place has the same slots in every action."""
        self.offsets: dict[str, dict[str, int]] = {}  # of each action's arguments, in an order
        for name, action in self.actions.items():
            plain = [key for key, argument in action.arguments.items() if not argument.is_place]
            self.offsets[name] = {key: offset for offset, key in enumerate(plain, FIRST_ARGUMENT)}
        self.order_size = FIRST_ARGUMENT + max(map(len, self.offsets.values()), default=0)
        self.place_offsets: dict[str, int] = {}
        for name, action in self.actions.items():
            for key in (key for key, argument in action.arguments.items() if argument.is_place):
                if key not in self.place_offsets:
                    self.place_offsets[key] = self.order_size
                    self.order_size += PLACE_SIZE
                self.offsets[name][key] = self.place_offsets[key]

    def slot(self, name: str, label: str | None = None) -> int:
        """The slot of a sense or, given a label, of the label's group, which holds the index of a label."""
        return self._slots[name, label]

    def label_index(self, name: str, label: str) -> int:
        """The index of a sense's label in its group."""
        return next(group.index(label) for group in self.senses[name].labels if label in group)

    def targets_that_suit(self, action: Action) -> list[str]:
        """The places that an action can be aimed at without a warning."""
        senses = self.senses
        return [
            name for name in self.places if {senses[name].type, senses[name].kind, "point"} & {*action.target}
        ]

    def order_slot(self, channel: int) -> int:
        """The first slot of the order on a channel."""
        return self.first_order + self.order_size * channel


def layout_of(vocabulary: Vocabulary) -> SlotLayout:
    """The vocabulary's slots, for the compiler and for games. This is not part of the public API."""
    return vocabulary._layout


def declaration_of(vocabulary: Vocabulary) -> dict[str, Any]:
    """Plain data from which `Vocabulary` makes the same senses and actions again."""
    declaration = vocabulary._document.model_dump(exclude_defaults=True)
    return declaration | ({} if vocabulary._document.tactics else {"tactics": False})


def _describe_error(error: Mapping[str, Any]) -> str:
    place = [str(part) for part in error["loc"] if part != "[key]"]
    if place[2:3] == ["arguments"] and place[4:] == ["default"]:  # which is usually written without that key
        place.pop()
    reason = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        models: dict[str, type[BaseModel]] = {"senses": Sense, "actions": Action, "tactics": TacticalRules}
        model = Argument if "arguments" in place[2:-1] else models.get(place[0], _Document)
        reason = f"there is no such key.{suggest(place[-1], model.model_fields)}"
    elif error["type"] == "float_parsing" and "arguments" in place:
        reason = _ARGUMENT_FORMS
    elif error["type"] == "model_type":
        reason = "this must be a table"
    return f"{'.'.join(place) or 'The vocabulary'}: {reason.rstrip('.')}{'.' * (reason[-1] != '?')}"
