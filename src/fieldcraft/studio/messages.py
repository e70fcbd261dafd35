"""All that a page can say. It is data, and names only files in the folder and things that are bundled."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE
from fieldcraft.maps.level import MAX_COORDINATE

MAX_MESSAGE_BYTES = 16 * MEGABYTE
MOST_EDITS = 500  # of a map, between saves

Name = Annotated[str, Field(max_length=1000)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]
Drafts = dict[Name, str]  # the unsaved text of bots, which stands in for what their names would give


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
            place = ".".join(map(str, fault["loc"])) or "request"
            raise InputError(f"The studio cannot use this {place}: {fault['msg']}.") from None


class Stroke(Message):
    """Wall or floor, laid along a line `width` wide, or with no width in the box round the points."""

    kind: Literal["wall", "floor"]
    points: tuple[Point, ...] = Field(min_length=1, max_length=5000)
    width: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] | None = None
    mirror: Literal["none", "turn", "across", "down"] = "none"


class Placing(Message):
    """Where all of the game's pieces are to stand, each by its word."""

    kind: Literal["place"]
    pieces: tuple[tuple[Name, Point], ...] = Field(max_length=256)


Edit = Annotated[Stroke | Placing, Field(discriminator="kind")]


class MapDraft(Message):
    name: Name
    edits: tuple[Edit, ...] = ()


class Naming(Message):
    name: Name


class BotDraft(Message):
    game: Name
    name: Name
    drafts: Drafts = {}


class BotSaving(Message):
    name: Name
    text: str
    stamp: str | None  # of the version that it replaces; None for a new file


class MapSaving(Message):
    name: Name
    map: MapDraft
    stamp: str | None


class Shading(Message):
    map: MapDraft
    measure: Literal["width", "clearance", "curvature", "exposure", "traffic"]


class Probe(Message):
    map: MapDraft
    point: Point


class Venue(Message):
    game: Name
    map: MapDraft | None = None
    settings: dict[Name, Name] = {}  # values as they are written after --set


class Setup(Venue):
    bots: list[Name] = Field(max_length=256)
    drafts: Drafts = {}
    seed: int = Field(0, ge=0, lt=2**53)


class Trial(Message):
    """The bot `name` as the setup has it, against `before`, an earlier text of it."""

    setup: Setup
    name: Name
    before: str
    opponent: Name
    pairs: int = Field(ge=2, le=100_000)


class Input(Message):
    """The state of a person's keys and mouse."""

    held: frozenset[Name] = frozenset()
    aim: Point | None = None
    paused: bool = False
