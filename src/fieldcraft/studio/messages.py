"""The requests that the page can send. They are plain data, and name only the folder's or bundled things."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE
from fieldcraft.maps.limits import MAX_COORDINATE

MAX_MESSAGE_BYTES = 16 * MEGABYTE
MAX_EDITS = 500  # of a map, between saves

Name = Annotated[str, Field(max_length=1000)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]
Drafts = dict[Name, str]  # the unsaved text of bots by name, which is used in place of their files


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            place = ".".join(map(str, problem["loc"])) or "request"
            raise InputError(f"The studio cannot use this {place}: {problem['msg']}.") from None


class Stroke(Message):
    """A map edit that lays wall or floor along a line. With no `width`, it fills the points' bounding box."""

    kind: Literal["wall", "floor"]
    points: tuple[Point, ...] = Field(min_length=1, max_length=5000)
    width: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] | None = None
    mirror: Literal["none", "turn", "across", "down"] = "none"


class MarkerPlacement(Message):
    """A map edit that sets where all of the game's markers stand."""

    kind: Literal["place"]
    pieces: tuple[tuple[Name, Point], ...] = Field(max_length=256)  # such as ("flag", (3, 4))


Edit = Annotated[Stroke | MarkerPlacement, Field(discriminator="kind")]


class MapDraft(Message):
    name: Name
    edits: tuple[Edit, ...] = ()  # unsaved, in order


class OpenRequest(Message):
    name: Name


class CheckBotRequest(Message):
    game: Name
    name: Name
    drafts: Drafts = {}


class SaveBotRequest(Message):
    name: Name
    text: str
    stamp: str | None  # of the version that it replaces; None for a new file


class SaveMapRequest(Message):
    name: Name
    map: MapDraft
    stamp: str | None


class HeatMapRequest(Message):
    map: MapDraft
    measure: Literal["width", "clearance", "curvature", "exposure", "traffic"]


class ProbeRequest(Message):
    map: MapDraft
    point: Point


class GameOptions(Message):
    game: Name
    map: MapDraft | None = None
    settings: dict[Name, Name] = {}  # values as they are written after --set


class MatchSetup(GameOptions):
    bots: list[Name] = Field(max_length=256)
    drafts: Drafts = {}
    seed: int = Field(0, ge=0, lt=2**53)


class CompareRequest(Message):
    """Compare the bot `name`, as `setup` has it, with `before`, which is an earlier text of that bot."""

    setup: MatchSetup
    name: Name
    before: str
    opponent: Name
    pairs: int = Field(ge=2, le=100_000)


class PlayerInput(Message):
    """The state of the player's keys and mouse."""

    held: frozenset[Name] = frozenset()
    aim: Point | None = None
    paused: bool = False
