"""The requests that the page can send about maps."""

from typing import Annotated, Literal

from pydantic import Field

from fieldcraft.maps.limits import MAX_COORDINATE
from fieldcraft.studio.base_message import Message, Name, Point

MAX_EDITS = 500  # of a map, between saves

Side = Annotated[int, Field(ge=16, le=512)]  # of a blank map, in cells


class Stroke(Message):
    """A map edit that lays wall or floor along a line. With no `width`, it fills the points' bounding box."""

    kind: Literal["wall", "floor"]
    points: tuple[Point, ...] = Field(min_length=1, max_length=5000)
    width: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] | None = None
    mirror: Literal["none", "turn", "across", "down"] = "none"


class MarkerPlacement(Message):
    """A map edit that moves some of the game's pieces, and gives a marker to each that has none yet."""

    kind: Literal["place"]
    pieces: tuple[tuple[Name, Point], ...] = Field(max_length=256)  # such as ("flag", (3, 4))
    moved: tuple[int, ...] | None = None  # indices in `pieces`; None stands for all


Edit = Annotated[Stroke | MarkerPlacement, Field(discriminator="kind")]


class MapStatusRequest(Message):
    name: Name
    version: Name | None = None  # that the page has edits to


class NewMapRequest(Message):
    name: Name
    width: Side
    height: Side


class MapDraft(Message):
    name: Name
    version: Name | None = None  # of the map that the edits apply to; None for what its file holds now
    edits: tuple[Edit, ...] = ()  # unsaved, in order


class SaveMapRequest(Message):
    name: Name
    map: MapDraft
    stamp: str | None  # of the file that it replaces; None for a new file


class HeatMapRequest(Message):
    map: MapDraft
    measure: Literal["width", "clearance", "curvature", "exposure", "traffic"]


class ProbeRequest(Message):
    map: MapDraft
    point: Point
