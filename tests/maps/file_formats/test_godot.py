import base64
import math
import struct

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.file_formats.godot.project import files_of_scene
from fieldcraft.maps.file_formats.godot.text_format import Reference, read_sections
from fieldcraft.maps.referenced_files import check_overwrite

from support import real_file

FLIP_H, FLIP_V, TRANSPOSE = 4096, 8192, 16384
SQUARE = "PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)"
# Tile 0 is floor, 1 is solid, 2 has a small collider off its centre, 3 is water, and 4 is half navigable.
TILES = f"""
[sub_resource type="NavigationPolygon" id="half"]
vertices = PackedVector2Array(-8, -8, 8, -8, 8, 0, -8, 0)
polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2), PackedInt32Array(0, 2, 3)])
[sub_resource type="TileSetAtlasSource" id="atlas"]
resource_name = "Castle"
0:0/0 = 0
1:0/0 = 0
1:0/0/physics_layer_0/polygon_0/points = {SQUARE}
1:0/next_alternative_id = 3
1:0/1 = 1
1:0/2 = 2
1:0/2/flip_h = true
1:0/2/physics_layer_0/polygon_0/points = PackedVector2Array(1, 2, 7, 2, 7, 4, 1, 4)
2:0/0 = 0
2:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(1, 2, 7, 2, 7, 4, 1, 4)
3:0/0 = 0
3:0/0/terrain_set = 0
3:0/0/terrain = 0
3:0/0/custom_data_0 = "wet"
3:0/0/physics_layer_1/polygon_0/points = {SQUARE}
4:0/0 = 0
4:0/0/navigation_layer_0/polygon = SubResource("half")
5:0/0 = 0
5:0/0/custom_data_1 = 2.5
6:0/0 = 0
6:0/0/custom_data_2 = true
"""
TILE_SET = """
physics_layer_0/collision_layer = 1
physics_layer_1/collision_layer = 4
navigation_layer_0/layers = 1
terrain_set_0/terrain_0/name = "Lake"
custom_data_layer_0/name = "kind"
custom_data_layer_1/name = "cost"
custom_data_layer_2/name = "solid"
custom_data_layer_2/type = 1
sources/7 = SubResource("atlas")
"""
BOX = '[sub_resource type="RectangleShape2D" id="box"]\nsize = Vector2(10, 4)\n'


def node(name, type=None, parent=".", *properties, header=""):
    kind = f' type="{type}"' if type else ""
    place = f' parent="{parent}"' if parent else ""
    return "\n".join([f'[node name="{name}"{kind}{place} {header}]', *properties, ""])


def scene(*sections, root=node("World", "Node2D", None), resources=""):  # noqa: B008
    return "\n".join(["[gd_scene load_steps=2 format=3]", resources, root, *sections])


def external(path, id="x", type="PackedScene"):
    return f'[ext_resource type="{type}" uid="uid://abc" path="{path}" id="{id}"]\n'


def instance(name, parent=".", *properties, id="x"):
    return node(name, None, parent, *properties, header=f'instance=ExtResource("{id}")')


def body(name, *properties, type="StaticBody2D", parent=".", shape=('shape = SubResource("box")',)):
    path = name if parent == "." else f"{parent}/{name}"
    return node(name, type, parent, *properties) + node("Shape", "CollisionShape2D", path, *shape)


def tile_set(*settings):
    return f'{TILES}[sub_resource type="TileSet" id="set"]\n' + "\n".join(settings) + TILE_SET


def cells_of(picture):
    """(x, y, tile, alternative) for each digit of a picture."""
    rows = enumerate(picture.split())
    return [(x, y, int(tile), 0) for y, row in rows for x, tile in enumerate(row) if tile != "-"]


def packed(cells):
    cells = cells_of(cells) if isinstance(cells, str) else cells
    return b"".join(
        struct.pack("<hhHHHH", x, y, 7, tile, 0, alternative) for x, y, tile, alternative in cells
    )


def layer(cells, *properties, name="Tiles", parent="."):
    data = base64.b64encode(bytes(2) + packed(cells)).decode()
    own = (f'tile_map_data = PackedByteArray("{data}")', 'tile_set = SubResource("set")')
    return node(name, "TileMapLayer", parent, *own, *properties)


FIELD = shapely.box(-100, -100, 100, 100)
FIELD_NODE = node(
    "Field", "Polygon2D", ".", "polygon = PackedVector2Array(-100,-100, 100,-100, 100,100, -100,100)"
)
ROOM = "11111 10001 10001 11111"


@pytest.fixture
def load(write_file):
    def load(*sections, resources=tile_set() + BOX, root=node("World", "Node2D", None), **options):  # noqa: B008
        return fc.load_map(
            write_file("level.tscn", scene(*sections, root=root, resources=resources)), **options
        )

    return load


@pytest.fixture
def walls_of(load):
    """What some nodes block, in an open field."""
    return lambda *sections, **options: FIELD - load(FIELD_NODE, *sections, floor="Field", **options).floor


def same(one, other):
    return one.symmetric_difference(other).area < 1e-6 and one.area > 0


# The text format


def test_every_kind_of_value_is_parsed(write_file):
    text = r"""; a comment
[gd_resource type="Resource" script_class="X" format=4]
[resource]
text = "two [node]
lines; \"quoted\" \u00e9\ud83d\ude00\\"
"a key=" = &"name"
null_count = -1.5e-03
inf/x = [inf, -inf, inf_neg, null, true, #ff0000,]
parameters/Walk(1)/blend = Vector2(inf, 2)
path = NodePath("../A:b")
typed = Dictionary[StringName, SubResource("s")]({&"a": Array[int]([1, 2]), Vector2i(1, 2): {}})
event = Object(InputEventKey,"pressed":false,"script":null)
none = PackedStringArray()
bytes = PackedByteArray("AQI=")
numbers = PackedFloat32Array( 1, 2.5 )
old = [ExtResource( 1 ), SubResource("a_b")]
"""
    values = read_sections(write_file("a.tres", text))[1].properties
    assert values.pop("bytes").tolist() == [1, 2]
    assert values.pop("numbers").tolist() == [1, 2.5]
    assert values == {
        "text": 'two [node]\nlines; "quoted" é😀\\',
        "a key=": "name",
        "null_count": -0.0015,
        "inf/x": [math.inf, -math.inf, -math.inf, None, True, "#ff0000"],
        "parameters/Walk(1)/blend": [math.inf, 2],
        "path": "../A:b",
        "typed": {"a": [1, 2], "[1.0, 2.0]": {}},
        "event": None,
        "none": [],
        "old": [Reference("ext_resource", "1"), Reference("sub_resource", "a_b")],
    }


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(write_file):
    text = scene(layer(ROOM), resources=tile_set())
    assert (
        fc.load_map(write_file("a.tscn", text.replace("\n", "\r\n").encode("utf-8-sig"))).floor.area
        == 6 * 256
    )


# Tiles

# Where Godot's TileSet::map_to_local puts the cells (3, -5) and (-2, 4), in tiles, before rows overlap.
PLACES = {
    (0, 0): [(3.5, -5), (-2, 4)],
    (0, 1): [(3, -5), (-1.5, 4)],
    (0, 2): [(0.5, -5), (0, 4)],
    (0, 3): [(1.5, -7), (-1, 6)],
    (0, 4): [(-1, -8), (1, 6)],
    (0, 5): [(4, -2), (-3, 2)],
    (1, 0): [(3, -4.5), (-2, 4)],
    (1, 1): [(3, -5), (-2, 4.5)],
    (1, 2): [(1, -2.5), (0, 2)],
    (1, 3): [(3, -3.5), (-2, 3)],
    (1, 4): [(-2, -4), (2, 3)],
    (1, 5): [(8, -1), (-6, 1)],
}


@pytest.mark.parametrize(("axis", "layout"), PLACES)
@pytest.mark.parametrize(("shape", "pitch"), [(1, 0.5), (2, 1), (3, 0.75)], ids=["iso", "offset", "hex"])
def test_cells_lie_where_godot_puts_them_and_fit_together(load, shape, pitch, axis, layout):
    settings = f"tile_shape = {shape}", f"tile_layout = {layout}", f"tile_offset_axis = {axis}"
    resources = tile_set(*settings, "tile_size = Vector2i(30, 22)")
    apart = load(layer([(3, -5, 0, 0), (-2, 4, 0, 0)]), resources=resources, floor="Tiles").floor
    centres = (np.multiply(PLACES[axis, layout], (pitch, 1) if axis else (1, pitch)) + 0.5) * (30, 22)
    expected = sorted(np.hstack([centres - (15, 11), centres + np.array([15, 11])]).tolist())
    assert sorted(shapely.bounds(apart.geoms).tolist()) == expected

    block = load(layer("0000 " * 4), resources=resources, floor="Tiles")
    assert block.floor.area == 16 * 30 * 22 * pitch
    assert block.floor.geom_type == "Polygon"
    assert not block.floor.interiors
    assert block.cell_size is None


def test_a_room_of_square_tiles_is_a_grid_map(load):
    level = load(layer(ROOM, "position = Vector2(-32, 5)", "scale = Vector2(2, 2)"))
    assert level.floor.equals(shapely.box(0, 37, 96, 101))
    assert (level.bounds, level.cell_size, level.y_up) == ((-32, 5, 128, 133), 32, False)


@pytest.mark.parametrize("placing", ["rotation = 0.3", "scale = Vector2(-0.3, 0.3)", "skew = 0.2"])
def test_a_turned_layer_has_no_seams(load, placing):
    floor = load(layer(ROOM, placing, "position = Vector2(0.1, 700.7)")).floor
    factor = {"rotation": 1, "scale": 0.09, "skew": math.cos(0.2)}[placing.split()[0]]
    assert floor.area == pytest.approx(6 * 256 * factor)
    assert floor.geom_type == "Polygon"
    assert not floor.interiors


@pytest.mark.parametrize("shape", [0, 2])
@pytest.mark.parametrize(
    ("tile", "alternative", "box"),
    [
        (2, 0, (1, 2, 7, 4)),
        (2, FLIP_H, (-7, 2, -1, 4)),
        (2, FLIP_V, (1, -4, 7, -2)),
        (2, TRANSPOSE, (2, 1, 4, 7)),
        (2, TRANSPOSE | FLIP_H, (-4, 1, -2, 7)),  # the editor's turn to the right
        (2, TRANSPOSE | FLIP_V, (2, -7, 4, -1)),
        (1, 2, (1, 2, 7, 4)),  # an alternative's own flip_h turns only its picture
        (1, 2 | FLIP_V, (1, -4, 7, -2)),
    ],
)
def test_a_cell_turns_its_collider(walls_of, shape, tile, alternative, box):
    cells = [(0, 0, tile, alternative), (2, 0, 1, 1)]  # the second is an alternative without a collider
    walls = walls_of(layer(cells), resources=tile_set(f"tile_shape = {shape}"))
    assert walls.equals(shapely.box(*np.add(box, 8)))


def test_the_older_forms_of_tile_data_read_the_same(load):
    cells = [(x - 2, y - 3, tile, FLIP_H) for x, y, tile, _ in cells_of("11111 10201 11111")]
    expected = load(layer(cells)).floor
    as_bytes = f"tile_map_data = PackedByteArray({', '.join(map(str, bytes(2) + packed(cells)))})"
    assert load(node("L", "TileMapLayer", ".", as_bytes, 'tile_set = SubResource("set")')).floor.equals(
        expected
    )

    def data(number, cells):
        numbers = tuple(np.frombuffer(packed(cells), "<i4").tolist())
        return f"layer_{number}/tile_data = PackedInt32Array{numbers}"

    layers = data(0, cells[:6]), 'layer_1/name = "Top"', data(1, cells[6:]), data(2, [(-1, -2, 1, 0)])
    old = node(
        "Map",
        "TileMap",
        ".",
        'tile_set = SubResource("set")',
        "format = 2",
        *layers,
        "layer_2/enabled = false",
    )
    level = load(old)
    assert level.floor.equals(expected)
    assert "Ignored layers that are disabled: 'Layer2'." in level.notes
    assert load(old, floor="Top").floor.area == 9 * 256


def test_a_tile_set_in_its_own_file_is_found_from_the_project_folder(write_file):
    write_file("project.godot", '[layer_names]\n2d_physics/layer_3="water"\n')
    write_file("art/set.tres", f'[gd_resource type="TileSet" format=3]\n{TILES}\n[resource]\n{TILE_SET}')
    tiles = layer("1111 1031 1111").replace('SubResource("set")', 'ExtResource("x")')
    for path in ("res://art/set.tres", "../art/set.tres"):
        file = write_file("levels/a.tscn", scene(tiles, resources=external(path, type="TileSet")))
        assert fc.load_map(file).floor.area == 256
    assert fc.load_map(file, walls="water").floor.area == 11 * 256
    assert {file.name for file in files_of_scene(file)} == {"a.tscn", "set.tres", "project.godot"}


@pytest.mark.parametrize("selector", ["7/3:0", "Lake", "kind=wet", "layer 3"])
def test_tiles_can_be_selected(load, selector):
    assert load(layer("1300"), walls=selector).floor.area == 3 * 256


@pytest.mark.parametrize("selector", ["Top", "Props", "7", "Top:7", "Castle", "TileMapLayer"])
def test_layers_and_sources_can_be_selected(walls_of, selector):
    sections = node("Props", "Node2D"), layer("00", name="Top", parent="Props")
    assert walls_of(*sections, walls=selector).area == 512


def test_custom_data_gives_costs_and_walls(load):
    level = load(layer("0556"))
    assert level.floor.area == 3 * 256
    assert [(region.cost, region.geometry.area) for region in level.costs] == [(2.5, 512)]


def test_a_wall_name_counts_only_where_nothing_collides(load):
    art = layer("-0--", name="Walls")
    assert load(layer("0000"), art).floor.area == 3 * 256
    assert load(layer("0011"), art).floor.area == 2 * 256
    assert load(layer("0001"), layer("11", "collision_enabled = false", name="Ghosts")).floor.area == 3 * 256


def test_a_tile_that_the_set_lacks_is_reported(load):
    with pytest.warns(fc.InputWarning, match="7/9:0 in layer 'Tiles'"):
        assert load(layer("0019")).floor.area == 512


def test_tiles_of_one_collision_layer_can_be_see_through(load):
    level = load(layer("11111 10301 11111"), see_through="layer 3")
    assert (level.floor.area, level.see_through.area) == (512, 256)


def test_a_picture_of_a_scene_is_not_overwritten(write_file):
    file = write_file("map.tscn", scene(resources=external("res://map.png", type="Texture2D")))
    with pytest.raises(fc.InputError, match="part of the map"):
        check_overwrite(file, write_file("map.png", b"art"))


# The ground


def test_the_ground_is_what_is_painted_or_enclosed(load):
    assert load(layer("1111-- 1--1-- 1--111 1----1 111111")).floor.area == 8 * 256
    assert load(layer("000--- 010--- 000000")).floor.area == 11 * 256


def test_scattered_obstacles_stand_in_their_rectangle(load):
    level = load(layer("1----- ---0-- -----1"))
    assert level.floor.area == 16 * 256
    assert "whole rectangle" in level.notes[-1]
    hut = layer("1111-- 1--1-- 1111-1")
    assert load(hut).floor.area == 2 * 256
    assert load(hut, node("Start", "Marker2D", ".", "position = Vector2(80, 8)")).floor.area == 7 * 256


def test_sealed_scraps_of_wall_tiles_are_not_floor_but_a_sealed_room_is(load):
    level = load(layer("111111111 100012101 111111111"))
    assert sorted(shapely.area(level.floor.geoms)) == [256, 768]


# Bodies


@pytest.mark.parametrize(
    ("kind", "properties", "area", "bounds"),
    [
        ("Rectangle", "", 400, (-10, -10, 10, 10)),
        ("Rectangle", "extents = Vector2(3, 2)", 24, (-3, -2, 3, 2)),
        ("Circle", "", 100 * math.pi, (-10, -10, 10, 10)),
        ("Capsule", "", 200 + 100 * math.pi, (-10, -15, 10, 15)),
        ("Capsule", "radius = 2.0\nheight = 24.0", 80 + 4 * math.pi, (-2, -12, 2, 12)),
        ("Segment", "", 11, (-0.5, -0.5, 0.5, 10.5)),
        ("SeparationRay", "", 21, (-0.5, -0.5, 0.5, 20.5)),
        ("ConvexPolygon", "points = PackedVector2Array(0, 0, 6, 0, 0, 4)", 12, (0, 0, 6, 4)),
        ("ConcavePolygon", "segments = PackedVector2Array(0,0, 5,0, 0,9, 5,9)", 12, (-0.5, -0.5, 5.5, 9.5)),
        ("WorldBoundary", "distance = -60.0", 8000, (-100, 60, 100, 100)),
        ("WorldBoundary", "normal = Vector2(2, 0)\ndistance = -180.0", 2000, (-100, -100, -90, 100)),
    ],
)
def test_collision_shapes(walls_of, kind, properties, area, bounds):
    walls = walls_of(body("B"), resources=f'[sub_resource type="{kind}Shape2D" id="box"]\n{properties}\n')
    assert walls.area == pytest.approx(area, rel=0.002)
    assert walls.bounds == pytest.approx(bounds)


def test_world_boundaries_make_an_arena(load):
    sides = [("A", 50, 40, 0), ("B", 0, 20, 1.5708), ("C", 50, 0, 3.14159), ("D", 100, 20, -1.5708)]
    bodies = (body(name, f"position = Vector2({x}, {y})", f"rotation = {turn}") for name, x, y, turn in sides)
    level = load(*bodies, resources='[sub_resource type="WorldBoundaryShape2D" id="box"]')
    assert same(level.floor, shapely.box(0, 0, 100, 40))


@pytest.mark.parametrize(("mode", "area"), [(0, 256), (1, 17**2 - 15**2)])
def test_a_collision_polygon_is_solid_or_an_outline(walls_of, mode, area):
    outline = node("P", "CollisionPolygon2D", "B", f"polygon = {SQUARE}", f"build_mode = {mode}")
    assert walls_of(node("B", "StaticBody2D"), outline).area == area


def test_only_enabled_shapes_of_static_bodies_are_walls(walls_of):
    others = [
        body("Off", shape=('shape = SubResource("box")', "disabled = true")),
        body("Empty", shape=()),
        body("Ghost", "collision_layer = 0"),
        body("Flat", "scale = Vector2(0, 1)"),
        body("Zone", type="Area2D"),
        body("Hero", type="CharacterBody2D"),
        body("Lift", type="AnimatableBody2D"),
        body("Loose", type="Node2D"),
        node("Sky", "Parallax2D") + body("Cloud", parent="Sky"),
    ]
    wall = body("Wall", "position = Vector2(50, 0)", "visible = false")
    assert walls_of(wall, *others).equals(shapely.box(45, -2, 55, 2))
    for selector in ("Zone", "CharacterBody2D", "Ghost"):
        assert walls_of(wall, *others, walls=selector).equals(shapely.box(-5, -2, 5, 2))


def test_groups_and_metadata_select(walls_of):
    crates = node("Crates", "Node2D", header='groups=["cover"]')
    crate = body("A", "metadata/low = true", type="RigidBody2D", parent="Crates")
    assert walls_of(crates, crate, walls="cover").area == walls_of(crates, crate, walls="low").area == 40


def test_transforms_nest_as_in_godot(walls_of):
    outer = node(
        "A", "Node2D", ".", "position = Vector2(20, 30)", "rotation = 1.5708", "scale = Vector2(2, 3)"
    )
    assert walls_of(outer, body("B", "position = Vector2(10, 0)", parent="A")).equals(
        shapely.box(14, 40, 26, 60)
    )
    alone = shapely.box(-5, -2, 5, 2)
    assert walls_of(outer, body("B", "top_level = true", parent="A")).equals(alone)
    assert walls_of(outer, node("N", "Node", "A"), body("B", parent="A/N")).equals(alone)
    panel = node("A", "ColorRect", ".", "offset_left = 5.0", "offset_top = 2.0")
    assert walls_of(panel, body("B", parent="A")).equals(shapely.box(0, 0, 10, 4))
    leaning = shapely.Polygon([(-4, -(3**0.5)), (6, -(3**0.5)), (4, 3**0.5), (-6, 3**0.5)])
    assert same(walls_of(body("B", f"skew = {math.pi / 6}")), leaning)


# Navigation


def test_navigation_polygons_of_tiles_are_the_floor(load):
    cells = [(0, 0, 4, 0), (1, 0, 4, FLIP_V), (2, 0, 0, 0)]
    assert load(layer(cells)).floor.equals(shapely.box(0, 0, 16, 8) | shapely.box(16, 8, 32, 16))
    assert load(layer(cells), floor="Tiles").floor.area == 768
    assert load(layer("441", "navigation_enabled = false")).floor.area == 512


def test_a_navigation_region_is_the_floor_less_any_walls(load):
    outlines = f"outlines = [PackedVector2Array(-20, -20, 20, -20, 20, 20, -20, 20), {SQUARE}]"
    resources = f'{TILES}{BOX}[sub_resource type="NavigationPolygon" id="raw"]\n{outlines}\n'
    baked = node(
        "A", "NavigationRegion2D", ".", 'navigation_polygon = SubResource("half")', "travel_cost = 3.0"
    )
    raw = node("B", "NavigationRegion2D", ".", 'navigation_polygon = SubResource("raw")')
    assert load(raw, resources=resources).floor.area == 1600 - 256
    level = load(baked, raw + "enabled = false\n", body("Wall"), resources=resources)
    assert level.floor.area == 128 - 20
    assert level.costs[0].cost == 3


# Instances

CRATE = scene(node("Shape", "CollisionShape2D", ".", 'shape = SubResource("box")'), resources=BOX,
              root=node("Crate", "StaticBody2D", None, "position = Vector2(0, 50)"))  # fmt: skip


def test_instances_override_without_changing_each_other(write_file, walls_of):
    write_file("crate.tscn", CRATE)
    walls = walls_of(
        instance("Moved", ".", "position = Vector2(30, 0)"),
        instance("Grown", ".", "position = Vector2(-30, 0)"),
        node("Shape", None, "Grown", 'shape = SubResource("box")', header='index="0"'),
        instance("Off", ".", "position = Vector2(0, -50)"),
        node("Shape", None, "Off", "disabled = true"),
        node("Extra", "CollisionPolygon2D", "Off", f"polygon = {SQUARE}"),
        instance("Plain"),
        '[editable path="Grown"]',
        resources=external("res://crate.tscn") + '[sub_resource type="RectangleShape2D" id="box"]',
    )
    boxes = [(25, -2, 35, 2), (-40, -10, -20, 10), (-8, -58, 8, -42), (-5, 48, 5, 52)]
    assert walls.equals(shapely.union_all([shapely.box(*box) for box in boxes]))


def test_an_inherited_scene_overrides_the_nodes_of_nested_instances(write_file, load):
    write_file("crate.tscn", CRATE)
    write_file("base.tscn", scene(FIELD_NODE, instance("A"), resources=external("res://crate.tscn")))
    level = load(
        node("Shape", None, "A", "scale = Vector2(2, 1)"),
        root=instance("Level", None, "position = Vector2(0, 1000)"),
        resources=external("res://base.tscn"),
        floor="Field",
    )
    assert shapely.Polygon(level.floor.interiors[0]).equals(shapely.box(-10, 1048, 10, 1052))


def test_an_override_of_a_node_that_is_gone_is_reported(walls_of):
    with pytest.warns(fc.InputWarning, match="no node 'B/Old'"):
        walls_of(body("B"), node("Old", None, "B", "disabled = true"))


def scene_tiles(path):
    source = (
        '[sub_resource type="TileSetScenesCollectionSource" id="atlas"]\nscenes/1/scene = ExtResource("x")'
    )
    return f'{external(path)}{source}\n[sub_resource type="TileSet" id="set"]\n{TILE_SET}'


def test_scene_tiles_are_instanced_at_their_cells(write_file, walls_of):
    write_file("crate.tscn", CRATE)
    walls = walls_of(layer([(0, 0, 0, 1), (-2, 1, 0, 1)]), resources=scene_tiles("res://crate.tscn"))
    assert walls.equals(shapely.box(3, 56, 13, 60) | shapely.box(-29, 72, -19, 76))


def test_markers(write_file, load):
    hero = node("Hero", "CharacterBody2D", None, 'script = ExtResource("s")', "team = 1")
    inner = node("Muzzle", "Marker2D"), body("Hitbox", type="Area2D")
    write_file(
        "soldier.tscn", scene(*inner, root=hero, resources=external("res://a.gd", "s", "Script") + BOX)
    )
    points = "PackedVector2Array(0, 0, 0, 0, 20, 20, 0, 0, 0, 0, 60, 20)"
    curve = f'[sub_resource type="Curve2D" id="c"]\n_data = {{"points": {points}}}'
    metadata = 'metadata/side = "red"', "metadata/_edit_lock_ = true"
    level = load(
        layer(ROOM),
        node("Spawns", "Node2D", ".", "position = Vector2(16, 16)"),
        node("0", "Marker2D", "Spawns", "position = Vector2(1, 2)", *metadata),
        node("Exit", "Node2D", ".", "position = Vector2(3, 4)", header='groups=["goals"]'),
        node("Players", "Node2D"),
        instance("Ann", ".", "position = Vector2(30, 30)", "team = 2"),
        node("Flag", "Sprite2D", ".", "position = Vector2(40, 40)"),
        body("Area2D", type="Area2D", parent="Flag"),
        node("Patrol", "Path2D", ".", 'curve = SubResource("c")'),
        resources=external("res://soldier.tscn") + tile_set() + BOX + curve,
        inside="Ann",
    )
    assert [(m.id, m.name, m.class_name, m.position, m.properties) for m in level.markers] == [
        ("Spawns/0", "0", "Spawns", (17, 18), {"side": "red"}),
        ("Exit", "Exit", "goals", (3, 4), {}),
        ("Ann", "Ann", "soldier", (30, 30), {"team": 2}),
        ("Flag/Area2D", "Flag", "Area2D", (40, 40), {}),
        ("Patrol", "Patrol", "Path2D", (40, 20), {}),
    ]


# Refusals

GOOD = scene(layer(ROOM), body("B"), resources=tile_set() + BOX)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"RSRC\0\0\0\0\xff", "binary format.*save it as a.tscn"),
        ("", "empty"),
        ("[gd_scene load_steps=2 format=2]\n", "Godot 3.*Convert"),
        ("[gd_scene format=5]\n", "formats 3 and 4"),
        ("[gd_scene format=3]\n", "no nodes"),
        ('[gd_resource type="TileSet" format=3]\n[resource]\n', "TileSet, not a scene"),
        (
            scene(instance("A"), resources=external("res://x.scn"), root=node("W", "Node3D", None)),
            "3D scene.*glb",
        ),
        (scene(node("A", "MeshInstance3D"), root=node("W", "Node", None)), "3D scene"),
        (scene(node("A", "Sprite2D")), "no painted tiles"),
        (CRATE, "one obstacle"),
        (scene(layer("000"), resources=tile_set()), "No walls were found.*--floor.*'Tiles'"),
        ("[gd_scene format=3]\n\n<<<<<<< HEAD\n", r":3: .*'<<<<<<< HEAD'"),
        (GOOD[: GOOD.index("Vector2(10, 4)") + 10], "cut short"),
        (GOOD.replace("Vector2(10, 4)", "Vector2(nan, 4)"), "RectangleShape2D: size"),
        (GOOD.replace("Vector2(10, 4)", "Vector2(10)"), "RectangleShape2D: size"),
        (GOOD.replace("RectangleShape2D", "BoxShape3D"), "not a valid 2D collision shape"),
        (GOOD.replace('id="box"', 'id="other"'), "'shape' refers to"),
        (GOOD.replace('name="B"', 'name="Tiles"'), "Two nodes"),
        (GOOD.replace('Array("AAAA', 'Array("AQAA'), "unknown version"),
        (GOOD.replace('Array("AAAA', 'Array("AAAAAAAA'), "middle of a cell"),
        (GOOD.replace('Array("AAAA', 'Array("!AAA'), "base64"),
        (scene(node("M", "TileMap", ".", "format = 1")), "as Godot 3 did"),
        (scene(instance("A"), resources=external("res://gone.tscn")), "needs res://gone.tscn.*Godot project"),
        (scene(instance("A"), resources=external("res://a.tscn")), "circle: a.tscn > a.tscn"),
        (scene(layer([(0, 0, 0, 1)]), resources=scene_tiles("res://a.tscn")), "inside itself"),
        (scene(layer([(-9000, 0, 1, 0), (0, 0, 0, 0)]), resources=tile_set()), "limit of 8192"),
        (scene(node("A", "Node", ".", "a = " + "[" * 200 + "]" * 200)), "limit of 100 levels"),
        (scene(*(node("A", "Node", "/".join(["."] + ["A"] * n)) for n in range(120))), "limit of 100 levels"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_bad_scenes_are_refused(write_file, content, message):
    with pytest.raises(fc.InputError, match=message):
        fc.load_map(write_file("a.tscn", content))


def test_an_unreadable_instance_is_an_error_unless_the_walls_are_named(write_file, load):
    write_file("hud.scn", b"RSCC")
    sections = layer(ROOM), instance("A"), instance("B")
    resources = external("res://hud.scn") + tile_set()
    with pytest.raises(fc.InputError, match=r"hud\.scn: .*binary.*hud\.tscn.*--walls"):
        load(*sections, resources=resources)
    with pytest.warns(fc.InputWarning, match="left out") as caught:
        assert load(*sections, resources=resources, walls="layer 1").floor.area == 6 * 256
    assert len(caught) == 1


@pytest.mark.parametrize("path", ["res://../crate.tscn", "../crate.tscn", "{folder}/crate.tscn"])
def test_nothing_outside_the_project_is_read(write_file, load_error, path):
    folder = write_file("crate.tscn", CRATE).parent.as_posix()
    write_file("game/project.godot", "")
    file = write_file("game/a.tscn", scene(instance("A"), resources=external(path.format(folder=folder))))
    assert "not in the project" in load_error(file)


@pytest.mark.parametrize(
    ("files", "copies", "message"), [(40, 2, "limit of 200,000"), (105, 1, "100 levels")]
)
def test_scenes_that_instance_too_much_are_refused(write_file, load_error, files, copies, message):
    file = write_file("0.tscn", CRATE)
    for number in range(1, files):
        instances = (instance(f"N{copy}") for copy in range(copies))
        file = write_file(f"{number}.tscn", scene(*instances, resources=external(f"res://{number - 1}.tscn")))
    assert message in load_error(file)


# Godot's demo projects


def test_the_bomber_demo_matches_its_cells():
    path = real_file("godot/multiplayer_bomber/world.tscn")
    data = base64.b64decode(path.read_text().split('PackedByteArray("')[1].split('"')[0])
    open_cells = [(x, y) for x, y, _, tile, _, _ in struct.iter_unpack("<hhHHHH", data[2:]) if tile == 1]
    level = fc.load_map(path)
    assert level.floor.area == len(open_cells) * 48**2
    assert shapely.contains_xy(level.floor, np.multiply(open_cells, 48) + 24).all()
    assert sum(marker.class_name == "SpawnPoints" for marker in level.markers) == 12
    rocks = sum(marker.class_name == "rock" for marker in level.markers)
    assert fc.load_map(path, walls=["default", "Rocks"]).floor.area == (len(open_cells) - rocks) * 48**2


def test_the_isometric_demo_is_one_floor_with_the_goblin_on_it():
    level = fc.load_map(real_file("godot/isometric/dungeon.tscn"))
    [goblin] = (marker for marker in level.markers if marker.name == "Goblin")
    assert level.floor.geom_type == "Polygon"
    assert level.floor.contains(goblin.geometry)
    assert not level.floor.contains(shapely.Point(64 + 1264, 32 + 285 - 9))  # a vase, two scenes down


def test_the_demos_without_physics_load_with_the_option_that_is_offered(load_error):
    for name, option in (("hexagonal_map/map.tscn", "floor"), ("navigation_astar/game.tscn", "walls")):
        assert f"--{option}" in load_error(path := real_file(f"godot/{name}"))
        assert fc.load_map(path, **{option: "TileMapLayer"}).floor.geom_type == "Polygon"
