"""What Fieldcraft reads of LDtk's JSON format."""

from typing import Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from fieldcraft.maps.documents import Coordinate, Count, Model, Size, Whole


class _Member(Model):
    model_config = ConfigDict(alias_generator=to_camel)


class Group(_Member):
    uid: int
    identifier: str | None = None


class Value(_Member):
    value: int
    identifier: str | None = None
    color: str = ""
    group_uid: int | None = None


class LayerDefinition(_Member):
    uid: int
    int_grid_values: list[Value] = Field(default_factory=list)
    int_grid_values_groups: list[Group] = Field(default_factory=list)


class Definitions(_Member):
    layers: list[LayerDefinition]


class CustomField(_Member):
    name: str = Field(alias="__identifier")
    value: Any = Field(None, alias="__value")


class Entity(_Member):
    class_name: str = Field(alias="__identifier")
    iid: str | None = None
    px: tuple[Coordinate, Coordinate]  # of its pivot
    pivot: tuple[Coordinate, Coordinate] = Field(alias="__pivot")  # as shares of its size
    width: Count
    height: Count
    tags: list[str] = Field(default_factory=list, alias="__tags")
    field_instances: list[CustomField] = Field(default_factory=list)


class Layer(_Member):
    name: str = Field(alias="__identifier")
    type: str = Field(alias="__type")
    columns: Count = Field(alias="__cWid")
    rows: Count = Field(alias="__cHei")
    grid_size: Size = Field(alias="__gridSize")
    offset_x: Whole = Field(0, alias="__pxTotalOffsetX")
    offset_y: Whole = Field(0, alias="__pxTotalOffsetY")
    layer_def_uid: int
    int_grid_csv: list[Any]
    entity_instances: list[Entity] = Field(default_factory=list)


class Room(_Member):
    """What LDtk calls a level. Several may make up one of Fieldcraft's."""

    identifier: str
    iid: str = ""
    world_x: Whole = 0
    world_y: Whole = 0
    world_depth: int = 0
    px_wid: Size
    px_hei: Size
    external_rel_path: str | None = None
    layer_instances: list[Layer] | None = None


class World(_Member):
    identifier: str = ""
    world_layout: str | None = None
    levels: list[Room] = Field(default_factory=list)

    @property
    def is_laid_out(self) -> bool:
        """Whether its levels have positions. In the linear layouts they have only an order."""
        return not (self.world_layout or "").startswith("Linear")


class Project(World):
    """A project with one world holds that world's members itself."""

    defs: Definitions
    worlds: list[World] = Field(default_factory=list)
