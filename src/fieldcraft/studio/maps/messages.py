"""The requests that the page can send about maps."""

from typing import Annotated, Literal

from pydantic import Field

from fieldcraft.maps.limits import MAX_COORDINATE
from fieldcraft.studio.base_message import Message, Name, Point

MAX_EDITS = 500  # of a map, between saves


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
