"""Walking a scene's tree, and describing its tiles, bodies, navigation polygons and markers as map parts."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.maps.file_formats.godot import schema, shapes
from fieldcraft.maps.file_formats.godot.project import Project, Resource
from fieldcraft.maps.file_formats.godot.scene_tree import Node, SceneLoader, TreeSize, check_depth, is_3d
from fieldcraft.maps.file_formats.godot.shapes import LINE_WIDTH, HalfPlane, Transform
from fieldcraft.maps.file_formats.godot.tile_layers import (
    GeometryBudget,
    PlacedLayer,
    decode_cells,
    layers_of,
)
from fieldcraft.maps.file_formats.godot.tile_sets import Tile, TileId, TileSet
from fieldcraft.maps.geometry.polygons import merge_areas
from fieldcraft.maps.geometry.shapes import thicken
from fieldcraft.maps.level import Marker
from fieldcraft.maps.wall_selection import MapPart, wall_by_name, wall_by_property

NAVIGATION = "navigation polygons"  # the selector for all of them

_STATIC_BODY = "StaticBody2D"
_MOVING_BODIES = {"CharacterBody2D", "RigidBody2D", "AnimatableBody2D", "PhysicalBone2D"}
_BODIES_AND_AREAS = {_STATIC_BODY, "Area2D", *_MOVING_BODIES}
_COLLISION_NODES = {"CollisionShape2D", "CollisionPolygon2D"}
_TILE_MAPS = {"TileMapLayer", "TileMap"}
_BACKDROPS = {"ParallaxBackground", "Parallax2D"}  # these scroll apart from the level
_CONTENT = {"Marker2D", "Path2D", "NavigationRegion2D", "Polygon2D", *_BODIES_AND_AREAS, *_TILE_MAPS}
# The classes, other than 3D ones, that are no CanvasItem. A child of one does not follow its grandparent.
_WITHOUT_TRANSFORM = {
    *("Node", "CanvasLayer", "SubViewport", "Window", "WorldEnvironment", "InstancePlaceholder"),
    *("AnimationPlayer", "AnimationTree", "AudioStreamPlayer", "Timer", "HTTPRequest", "ResourcePreloader"),
    *("MultiplayerSpawner", "MultiplayerSynchronizer", "NavigationAgent2D"),
}


@dataclass
class SceneParts:
    """All that a scene holds, in the level's coordinates."""

    parts: list[MapPart] = field(default_factory=list)
    layers: list[PlacedLayer] = field(default_factory=list)
    boundaries: list[tuple[HalfPlane, MapPart]] = field(default_factory=list)  # each part lacks its shape
    named_walls: dict[MapPart, str] = field(default_factory=dict)  # a `wall_reason` from a layer's name alone
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # note to its subjects
    missing_tiles: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _PlacedNode:
    """A node with all that it takes from its ancestors."""

    node: Node
    name: str
    parent: "_PlacedNode | None"
    path: str  # from the root, as Godot writes it
    transform: Transform  # to the level's coordinates
    names: dict[str, str]  # for `MapPart.names`: its own and its ancestors', but for the root's
    depth: int
    is_carried: bool  # whether it is below a moving body, as a weapon or a hitbox is

    @property
    def type(self) -> str:
        return self.node.data.type

    @property
    def container(self) -> str:
        """The name of its parent, unless that is the root, whose name is the whole level's."""
        return self.parent.name if self.parent and self.parent.parent else ""

    @property
    def owner(self) -> "_PlacedNode":
        """The node that says what this one is: its parent if it only has its class for a name."""
        return self.parent if self.parent and self.container and self.name == self.type else self


def collect_parts(project: Project, loader: SceneLoader) -> SceneParts:
    """Everything in a project's scene, and in the scenes that it instances."""
    name, root = loader.load(project.scene)
    collector = _Collector(project, loader, root)
    collector.visit(_place(root, name, None))
    return collector.found


def _place(node: Node, name: str, parent: _PlacedNode | None, cell: Transform | None = None) -> _PlacedNode:
    """Place a node under its parent. `cell` is the place in that parent of a scene tile's cell."""
    transform = Transform()
    if node.data.type not in _WITHOUT_TRANSFORM and not is_3d(node.data.type):
        item = node.data.read(schema.CanvasItem)
        transform = shapes.local_transform(item)
        transform = cell @ transform if cell else transform
        transform = parent.transform @ transform if parent and not item.top_level else transform
    if parent is None:
        return _PlacedNode(node, name, None, ".", transform, {}, 0, False)
    check_depth(parent.depth + 1)
    path = f"{parent.path}/{name}".removeprefix("./")
    names = parent.names | _own_names(node, name)
    is_carried = parent.is_carried or parent.type in _MOVING_BODIES
    return _PlacedNode(node, name, parent, path, transform, names, parent.depth + 1, is_carried)


def _own_names(node: Node, name: str) -> dict[str, str]:
    return {node.scene: "scenes"} | dict.fromkeys(node.groups, "groups") | {name: "nodes"}


def _names_of(placed: _PlacedNode) -> dict[str, str]:
    return placed.names | _own_names(placed.node, placed.name) | {placed.type: "classes"}


class _Collector:
    def __init__(self, project: Project, loader: SceneLoader, root: Node) -> None:
        self.found = SceneParts()
        self._project = project
        self._loader = loader
        self._size = root.size  # which grows with scene tiles, and with all that is inherited
        self._budget = GeometryBudget()
        self._tile_sets: dict[Resource, TileSet] = {}
        self._collision_shapes: dict[Resource, BaseGeometry] = {}
        self._open_scene_tiles: list[Resource] = []  # each is painted in a layer of the one before

    def visit(self, placed: _PlacedNode) -> None:
        """Collect a node and its descendants."""
        if placed.type in _BACKDROPS:
            self._remark("Ignored parallax backgrounds", placed)
            return
        self._size = self._size.plus(TreeSize(0, len(placed.names)), times=len(placed.node.children))
        children = [_place(child, name, placed) for name, child in placed.node.children.items()]
        if placed.type in _TILE_MAPS:
            for layer in layers_of(placed.node.data):
                self._add_layer(placed, layer)
        elif placed.type in _BODIES_AND_AREAS:
            self._add_body(placed, [child for child in children if child.type in _COLLISION_NODES])
        elif placed.type in _COLLISION_NODES:
            if not (placed.parent and placed.parent.type in _BODIES_AND_AREAS):
                self._remark("Ignored collision shapes whose parent is no body", placed)
        elif placed.type == "NavigationRegion2D":
            self._add_navigation_region(placed)
        elif placed.type == "Polygon2D":
            self._add_drawn_polygon(placed)
        elif placed.type == "Path2D":
            if curve := placed.node.data.read(schema.Path2D).curve:
                self._add_marker(placed, self._moved(shapes.curve(self._project.load(curve)), placed))
        elif placed.type == "InstancePlaceholder":
            self._remark("Ignored placeholders, which a script must load", placed)
        elif placed.type == "NavigationLink2D":
            self._remark("Ignored navigation links", placed)
        elif _is_point_marker(placed):
            self._add_marker(placed, _origin_of(placed))
        for child in children:
            self.visit(child)

    def _remark(self, note: str, placed: _PlacedNode) -> None:
        self.found.remarks[note].append(f"'{placed.path}'")

    def _moved(self, shape: BaseGeometry, placed: _PlacedNode) -> BaseGeometry:
        """A node's shape in the level's coordinates. A scale of zero leaves nothing of it."""
        self._budget.add_corners(int(shapely.get_num_coordinates(shape)))
        moved: BaseGeometry = placed.transform.of(shape)
        return shapely.Polygon() if placed.transform.is_flat else moved

    def _add_marker(self, placed: _PlacedNode, shape: BaseGeometry) -> None:
        if not (placed.is_carried or shape.is_empty):
            marker = _marker(placed, shape)
            self.found.parts.append(MapPart(shapely.Point(marker.position), "markers", marker=marker))

    def _add_body(self, body: _PlacedNode, shape_nodes: list[_PlacedNode]) -> None:
        """A part for each shape of a static body. Any other body, or an area, is one part, and a marker."""
        mask = body.node.data.read(schema.CollisionObject2D).collision_layer
        names = _names_of(body) | self._project.collision_layer_names(mask)
        is_static = body.type == _STATIC_BODY
        container = body.owner.container
        source = f"{body.type} nodes in '{container}'" if container else f"{body.type} '{body.owner.name}'"
        metadata = _metadata(body.node)
        self._size = self._size.plus(TreeSize(0, len(names) + len(metadata)), times=len(shape_nodes))
        reason = "static bodies" if is_static and mask else ""
        pieces = []
        for placed in shape_nodes:
            shape = self._collision_shape(placed)
            properties = metadata | _metadata(placed.node)
            part = MapPart(shapely.Polygon(), source, reason, names | _names_of(placed), {}, properties)
            if isinstance(shape, HalfPlane):
                self.found.boundaries += [(shape, part)] * is_static
            elif shape is not None and not shape.is_empty:
                pieces.append(replace(part, shape=thicken(shape, LINE_WIDTH)))
        if is_static:
            self.found.parts += pieces
        elif not body.is_carried:
            outlines: list[Any] = [piece.shape for piece in pieces]
            outline = merge_areas(outlines) if len(pieces) > 1 else [*outlines, _origin_of(body)][0]
            marker = _marker(body, outline)
            self.found.parts.append(MapPart(outline, source, "", names, {}, metadata, marker=marker))

    def _collision_shape(self, placed: _PlacedNode) -> BaseGeometry | HalfPlane | None:
        node = placed.node.data.read(schema.CollisionShape2D)
        is_static = placed.parent is not None and placed.parent.type == _STATIC_BODY
        if node.disabled:
            if is_static:
                self._remark("Ignored disabled shapes", placed)
            return None
        if node.one_way_collision and is_static:
            self._remark("One-way collisions, taken to block both ways", placed)
        if placed.type == "CollisionPolygon2D":
            return self._moved(shapes.collision_polygon(node), placed)
        if node.shape is None:
            if is_static:
                self._remark("Ignored collision shapes that are empty", placed)
            return None
        resource = self._project.load(node.shape)
        if resource.type == "WorldBoundaryShape2D":
            return shapes.half_plane(resource, placed.transform)
        if resource not in self._collision_shapes:
            self._collision_shapes[resource] = shapes.collision_shape(resource)
        return self._moved(self._collision_shapes[resource], placed)

    def _add_navigation_region(self, placed: _PlacedNode) -> None:
        region = placed.node.data.read(schema.NavigationRegion2D)
        if not (region.enabled and region.navigation_polygon):
            return
        polygon = self._project.load(region.navigation_polygon)
        area = self._moved(shapes.navigation_area(polygon), placed)
        if area.is_empty:
            return
        if polygon.read(schema.NavigationPolygon).polygons:
            self._remark("Baked navigation regions, which their agent radius has shrunk", placed)
        else:
            self._remark("Navigation regions that are not baked, read by their outlines", placed)
        names = _own_names(placed.node, placed.name) | {placed.type: "classes", NAVIGATION: "the"}
        properties = ({"cost": region.travel_cost} if region.travel_cost > 1 else {}) | _metadata(placed.node)
        self.found.parts.append(MapPart(area, NAVIGATION, "", names, {}, properties))

    def _add_drawn_polygon(self, placed: _PlacedNode) -> None:
        """A Polygon2D is only art, such as a shadow, so the names of its ancestors do not select it."""
        node = placed.node.data.read(schema.Polygon2D)
        outline = node.polygon[: max(len(node.polygon) - node.internal_vertex_count, 0)] + node.offset
        if not (placed.is_carried or (area := self._moved(shapes.filled(outline), placed)).is_empty):
            names = _own_names(placed.node, placed.name) | {placed.type: "classes"}
            self.found.parts.append(MapPart(area, "drawn polygons", "", names, {}, _metadata(placed.node)))

    def _add_layer(self, placed: _PlacedNode, layer: schema.TileMapLayer) -> None:
        name = layer.name or placed.owner.name
        cells = decode_cells(layer, placed.node.data)
        if not cells or placed.transform.is_flat:
            return
        if not layer.enabled or layer.tile_set is None:
            why = "with no tile set" if layer.enabled else "that are disabled"
            self.found.remarks[f"Ignored layers {why}"].append(f"'{name}'")
            return
        resource = self._project.load(layer.tile_set)
        if resource not in self._tile_sets:
            self._tile_sets[resource] = TileSet(resource, self._project)
        tile_set = self._tile_sets[resource]

        atlas_tiles = {}
        for id, places in cells.items():
            if (tile := tile_set.tile(id)) is None:
                self.found.missing_tiles.append(f"{id} in layer '{name}'")
            elif tile.scene:
                self._add_scene_tiles(placed, name, tile.scene, id, tile_set.grid.centres(places).tolist())
            else:
                atlas_tiles[id] = tile
        if atlas_tiles:
            inherited = len(_names_of(placed)) + len(placed.node.data.properties) + tile_set.data_layer_count
            self._size = self._size.plus(TreeSize(0, inherited), times=len(atlas_tiles))
            painted = {id: cells[id] for id in atlas_tiles}
            self.found.layers.append(PlacedLayer(painted, tile_set.grid, placed.transform, self._budget))
            for id, tile in atlas_tiles.items():
                self._add_tile(placed, layer, name, id, tile)

    def _add_tile(
        self, placed: _PlacedNode, layer: schema.TileMapLayer, name: str, id: TileId, tile: Tile
    ) -> None:
        """The parts of the newest layer's cells that hold a tile: one for each physics layer that it uses."""
        cells = self.found.layers[-1]
        names = _names_of(placed) | {name: "nodes"} | tile.names
        properties = _metadata(placed.node) | tile.custom_data
        ids = dict.fromkeys(("", name), id.source)
        part = MapPart(
            cells.shape(id), f"layer '{name}'", wall_by_property(properties), names, ids, properties
        )
        colliders = tile.colliders if layer.collision_enabled else []
        for area, mask, is_one_way in colliders:
            reason = "tiles' collision polygons" if mask else part.wall_reason
            all_names = names | self._project.collision_layer_names(mask)
            self.found.parts.append(
                replace(part, wall_reason=reason, names=all_names, collider=cells.shape(id, area))
            )
            if is_one_way:
                self.found.remarks["One-way collisions, taken to block both ways"].append(f"tile {id}")
        if not colliders:
            self.found.parts.append(part)
            if layer.collision_enabled and (reason := wall_by_name("layer", name)):
                self.found.named_walls[part] = reason
        if tile.navigation and layer.navigation_enabled:
            self.found.parts.append(
                MapPart(cells.shape(id, tile.navigation), NAVIGATION, names={NAVIGATION: "the"})
            )

    def _add_scene_tiles(
        self, placed: _PlacedNode, layer_name: str, scene: Resource, id: TileId, centres: list[list[float]]
    ) -> None:
        if scene in self._open_scene_tiles:
            cause = f"The scene tile {scene.external_path} is painted inside itself, in a circle."
            raise scene.error(f"{cause} Erase it from the layer '{layer_name}'.")
        name, root = self._loader.instance(scene)
        self._size = self._size.plus(root.size, times=len(centres))
        layer = replace(placed, names=placed.names | {layer_name: "nodes"})
        self._open_scene_tiles.append(scene)
        for x, y in centres:
            instance = _place(root, name, layer, id.turn._replace(x=x, y=y))
            self.visit(replace(instance, path=f"{instance.path}@{x:g},{y:g}"))
        self._open_scene_tiles.pop()


def _is_point_marker(placed: _PlacedNode) -> bool:
    """Whether a node only marks a place: a Marker2D, a bare Node2D that was moved, or an instance of art."""
    node = placed.node
    if placed.type == "Marker2D":
        return True
    if node.scene and placed.parent:
        return placed.type.endswith("2D") and node.types.isdisjoint(_CONTENT)
    return placed.type == "Node2D" and not node.children and "position" in node.data.properties


def _origin_of(placed: _PlacedNode) -> BaseGeometry:
    return shapely.Point(placed.transform.x, placed.transform.y)


def _marker(placed: _PlacedNode, shape: BaseGeometry) -> Marker:
    owner = placed.owner
    kinds = (placed.node.scene, owner.node.scene, *placed.node.groups, *owner.node.groups, owner.container)
    properties = (
        _exported(owner.node) | _exported(placed.node) | _metadata(owner.node) | _metadata(placed.node)
    )
    return Marker(shape, owner.name, next(filter(None, kinds), placed.type), placed.path, properties)


def _metadata(node: Node) -> dict[str, Any]:
    """A node's plain metadata. The editor's own entries start with an underscore."""
    plain = _plain_properties(node).items()
    entries = (
        (name.removeprefix("metadata/"), value) for name, value in plain if name.startswith("metadata/")
    )
    return {name: value for name, value in entries if not name.startswith("_")}


def _exported(node: Node) -> dict[str, Any]:
    """The plain properties of a node with a script. A file does not say which of them the script exports."""
    plain = _plain_properties(node) if node.data.properties.get("script") else {}
    ours = {*schema.CanvasItem.model_fields, *schema.CollisionObject2D.model_fields}
    return {name: value for name, value in plain.items() if "/" not in name and name not in ours}


def _plain_properties(node: Node) -> dict[str, Any]:
    """The properties that are text, true or false, or a finite number."""
    return {
        name: value
        for name, value in node.data.properties.items()
        if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    }
