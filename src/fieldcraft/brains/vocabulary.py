"""The words that a game gives its bots. Each is declared once; docs/your-game.md describes the file."""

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

from fieldcraft.brains.runtime.model import FIRST_ARGUMENT, FIRST_SENSE, PLACE_SIZE
from fieldcraft.core.errors import InputError, blaming, suggest
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import read_settings

FORMAT = 1
RESERVED = ("if", "then", "else", "and", "or", "not", "is", "position", "id")


def _word(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", text):
        raise ValueError("a name is letters, digits and underscores, and starts with no digit")
    if text.casefold() in RESERVED:
        raise ValueError(f"'{text}' is a word of the language; choose another name")
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _grouped(labels: Any) -> Any:
    return [labels] if isinstance(labels, list | tuple) and labels and isinstance(labels[0], str) else labels


_Word = Annotated[str, AfterValidator(_word)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    help: str = ""


class Sense(_Entry):
    """Something that a bot can know. A number may have labels too; each group has one that holds."""

    type: Literal["number", "fact", "point", "entity"] | None = None
    labels: Annotated[
        tuple[Annotated[tuple[_Word, ...], Field(min_length=1)], ...], BeforeValidator(_grouped)
    ] = ()
    range: tuple[float, float] = (-math.inf, math.inf)
    kind: str | None = None  # of a place, for the actions that it suits
    optional: bool = True  # a place may be missing
    known_when: tuple[str, ...] = ()  # a sense, and the labels that it has just when the place is not
    terrain: bool = False  # using it makes a bot terrain-aware

    @property
    def is_place(self) -> bool:
        return self.type in ("point", "entity")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return (
            {"type": value}
            if isinstance(value, str)
            else {"labels": value}
            if isinstance(value, list)
            else value
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.type or self.labels) or (self.labels and self.type not in (None, "number")):
            raise ValueError("a sense has a type, or labels, or both if it is a number")
        if not self.range[0] <= self.range[1]:
            raise ValueError("a range is [least, greatest]")
        _check_distinct([label for group in self.labels for label in group])
        return self


class Action(_Entry):
    target: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()  # the types or kinds that suit it
    arguments: Mapping[
        _Word, Annotated[float, Field(allow_inf_nan=False)]
    ] = {}  # numbers, with their defaults
    channel: _Word = "movement"

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct(list(self.arguments))
        return self


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    game: _Word = "game"
    dimensions: Literal[2, 3] = 2
    ranks: bool = True  # whether bots may use rank()
    senses: Mapping[_Word, Sense] = {}
    actions: Mapping[_Word, Action] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct(list(self.senses))
        _check_distinct(list(self.actions))
        kinds = {"point", "entity", *(sense.kind for sense in self.senses.values() if sense.kind)}
        for name, action in self.actions.items():
            for kind in set(action.target) - kinds:
                raise ValueError(f"{name} cannot aim at '{kind}'.{suggest(kind, sorted(kinds))}".rstrip("."))
        for name, sense in self.senses.items():
            if sense.known_when:
                teller = self.senses.get(sense.known_when[0], Sense(type="fact"))
                if not any(set(sense.known_when[1:]) <= set(group) for group in teller.labels):
                    raise ValueError(f"the known_when of {name} must be a sense and some of its labels")
        return self


def _check_distinct(names: list[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"'{name}' is there twice; letter case makes no difference")
        seen.add(name.casefold())


class Vocabulary:
    """The senses and actions of one game. Read one from TOML with `load`, or give the same data as a dict."""

    def __init__(self, declaration: Mapping[str, Any]) -> None:
        if (
            isinstance(declaration, Mapping)
            and isinstance(version := declaration.get("format"), int)
            and version > FORMAT
        ):
            raise InputError(
                f"This vocabulary has format {version}, newer than {FORMAT}. Upgrade Fieldcraft."
            )
        try:
            document = _Document.model_validate(declaration)
        except ValidationError as error:
            raise InputError("\n".join(dict.fromkeys(map(_explain, error.errors())))) from None
        self.game, self.dimensions = document.game, int(document.dimensions)
        self._document = document

    def __repr__(self) -> str:
        return f"<Vocabulary of {self.game!r}: {len(self.senses)} senses, {len(self.actions)} actions>"

    @classmethod
    def load(cls, path: FileName) -> Self:
        with blaming(path):
            return cls(read_settings(Path(path)))

    @property
    def senses(self) -> tuple[str, ...]:
        return tuple(self._document.senses)

    @property
    def actions(self) -> tuple[str, ...]:
        """Arrays of orders give an action as its index here."""
        return tuple(self._document.actions)

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(action.channel for action in self._document.actions.values()))

    @cached_property
    def _layout(self) -> "Layout":
        return Layout(self._document, self.channels)


class Layout:
    """Where a vocabulary's words are among an agent's values. Places come first, in their declared order."""

    def __init__(self, document: _Document, channels: tuple[str, ...]) -> None:
        self.senses, self.actions = senses, actions = document.senses, document.actions
        self.channels, self.has_ranks = channels, document.ranks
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
        self.order_size = FIRST_ARGUMENT + max(len(action.arguments) for action in actions.values())
        self.first_order, self.size = slot, slot + self.order_size * len(channels)

    def slot(self, name: str, label: str | None = None) -> int:
        """Where a sense is, or else the group of one of its labels, which holds the index of a label."""
        return self._slots[name, label]

    def label_index(self, name: str, label: str) -> int:
        return next(group.index(label) for group in self.senses[name].labels if label in group)

    def order_slot(self, channel: int) -> int:
        return self.first_order + self.order_size * channel


def layout_of(vocabulary: Vocabulary) -> Layout:
    """For compilers and games. It is no part of the public API."""
    return vocabulary._layout


def _explain(fault: Mapping[str, Any]) -> str:
    place = [str(part) for part in fault["loc"] if part != "[key]"]
    reason = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        models: dict[str, type[BaseModel]] = {"senses": Sense, "actions": Action}
        reason = f"there is no such key.{suggest(place[-1], models.get(place[0], _Document).model_fields)}"
    elif fault["type"] == "model_type":
        reason = "this must be a table"
    return f"{'.'.join(place) or 'The vocabulary'}: {reason.rstrip('.')}{'.' * (reason[-1] != '?')}"
