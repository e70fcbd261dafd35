import base64
import gzip
import math
import struct
import zlib
from xml.etree import ElementTree

import pytest
import shapely
import zstandard
from shapely import box
from shapely.affinity import rotate, translate

import fieldcraft as fc
from fieldcraft.maps.referenced_files import files_of_map

from support import SAMPLES, grid, real_file

X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
CORNER = '<tile id="0"><objectgroup><object x="0" y="0" width="4" height="2"/></objectgroup></tile>'


def tileset(tiles="", attributes='tilewidth="10" tileheight="10"'):
    return f'<tileset firstgid="1" name="set" {attributes}>{tiles}</tileset>'


def layer(cells, name="Walls", extra=""):
    rows = cells.split()
    size = f'width="{rows[0].count(",") + 1}" height="{len(rows)}"'
    return f'<layer name="{name}" {size} {extra}><data encoding="csv">{",".join(rows)}</data></layer>'


def objects(body, name="Walls"):
    return f'<objectgroup name="{name}">{body}</objectgroup>'


@pytest.fixture
def write_tmx(write_file):
    """A map of 10 x 10 tiles of 10 pixels, unless told otherwise."""

    def write_tmx(*body, **attributes):
        sizes = dict.fromkeys(("width", "height", "tilewidth", "tileheight"), 10)
        header = " ".join(f'{name}="{value}"' for name, value in (sizes | attributes).items())
        return write_file("map.tmx", "\n".join([f"<map {header}>", *body, "</map>"]))

    return write_tmx


def walls_of(path, **options):
    level = fc.load_map(path, **options)
    assert level.floor.is_valid
    return box(*level.bounds) - level.floor


@pytest.mark.parametrize("name", ["hall.tmx", "hall.tmj"])
def test_xml_and_json_give_the_same_walls_costs_and_markers(name):
    level = fc.load_map(SAMPLES / "maps" / name)
    assert level.floor.equals(grid("..#.. ..#.. ..#..", cell_size=16).floor)
    assert [(region.geometry.bounds, region.cost) for region in level.costs] == [((0, 16, 32, 32), 2.5)]
    assert level.markers[0] == fc.Marker(shapely.Point(8, 8), "entrée", "Spawn", 1, {"team": 2})
    assert level.markers[1].geometry.equals(box(64, 0, 72, 8))


@pytest.mark.parametrize(
    ("method", "pack"),
    [("", bytes), ("gzip", gzip.compress), ("zlib", zlib.compress), ("zstd", zstandard.compress)],
)
def test_every_compression_gives_the_same_walls_and_notices_damage(write_tmx, load_error, method, pack):
    def packed(data):
        element = (
            f'<data encoding="base64" compression="{method}">\n {base64.b64encode(data).decode()}\n</data>'
        )
        return write_tmx(tileset(), f'<layer name="Walls" width="2" height="2">{element}</layer>')

    data = pack(struct.pack("<4I", 0, 1 | X, 0, 0))
    assert walls_of(packed(data)).equals(box(10, 0, 20, 10))
    assert "map.tmx:3: Layer 'Walls'" in load_error(packed(data[:-3]))


def test_the_oldest_encoding_has_an_element_for_each_tile(write_tmx):
    path = write_tmx('<layer name="Walls" width="2" height="1"><data><tile/><tile gid="1"/></data></layer>')
    assert walls_of(path).equals(box(10, 0, 20, 10))


def test_an_infinite_map_spans_all_its_chunks(write_tmx):
    chunks = [f'<chunk x="{x}" y="{y}" width="2" height="1">0,1</chunk>' for x, y in ((-4, -2), (30, 5))]
    path = write_tmx(f'<layer name="Walls"><data encoding="csv">{"".join(chunks)}</data></layer>', infinite=1)
    assert fc.load_map(path).bounds == (-30, -20, 320, 60)
    assert walls_of(path).equals(box(-30, -20, -20, -10) | box(310, 50, 320, 60))


def test_a_group_passes_on_its_name_and_offset(write_tmx):
    inner = layer("0,1", "Rocks", 'offsetx="3"')
    path = write_tmx(
        f'<group name="Solid" offsetx="10" offsety="5"><group offsety="20">{inner}</group></group>'
    )
    assert walls_of(path).equals(box(23, 25, 33, 35))


def test_oblong_tiles_are_made_of_square_cells(write_tmx):
    level = fc.load_map(write_tmx(layer("0,1"), width=2, height=2, tilewidth=32, tileheight=16))
    assert level.floor.equals(box(0, 0, 64, 32) - box(32, 0, 64, 16))
    assert level.cell_size == 16


@pytest.mark.parametrize(
    ("flips", "bounds"),
    [
        (0, (0, 0, 4, 2)),
        (X, (6, 0, 10, 2)),
        (Y, (0, 8, 4, 10)),
        (DIAGONAL, (0, 0, 2, 4)),
        (DIAGONAL | X, (8, 0, 10, 4)),  # a quarter turn clockwise
        (DIAGONAL | Y, (0, 6, 2, 10)),
    ],
)
def test_a_collision_shape_flips_with_its_tile(write_tmx, flips, bounds):
    assert walls_of(write_tmx(tileset(CORNER), layer(f"{1 | flips}", "Ground"))).equals(box(*bounds))


@pytest.mark.parametrize(
    ("attributes", "extra", "bounds"),
    [
        ("", "", (10, 0, 14, 2)),
        ("", '<tileoffset x="1" y="3"/>', (11, 3, 15, 5)),
        ('tilerendersize="grid"', "", (10, 10, 12, 11)),
    ],
)
def test_a_big_tile_stands_on_the_bottom_left_of_its_cell(write_tmx, attributes, extra, bounds):
    big = tileset(extra + CORNER, f'tilewidth="20" tileheight="20" {attributes}')
    assert walls_of(write_tmx(big, layer("0,0 0,1", "Trees"))).equals(box(*bounds))


@pytest.mark.parametrize(
    "tile",
    [
        '<tile id="1" class="Wall"/>',
        '<tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>',
        '<tile id="1"><properties><property name="walkable" value="false"/></properties></tile>',
    ],
)
def test_a_class_or_a_property_makes_a_tile_a_wall(write_tmx, tile):
    harmless = (
        '<tile id="0"><properties><property name="solid" type="bool" value="false"/></properties></tile>'
    )
    assert walls_of(write_tmx(tileset(harmless + tile), layer("1,2", "Ground"))).equals(box(10, 0, 20, 10))


@pytest.mark.parametrize(
    ("body", "bounds", "area"),
    [
        ('width="20" height="10" rotation="90">', (40, 50, 50, 70), 200),
        ('width="20" height="10"><ellipse/>', (50, 50, 70, 60), 50 * math.pi),
        ('width="30" height="10"><capsule/>', (50, 50, 80, 60), 200 + 25 * math.pi),
        ('><polygon points="0,0 10,0 10,0 0,-10"/>', (50, 40, 60, 50), 50),
        ('><polygon points="0,0 10,10 10,0 0,10"/>', (50, 50, 60, 60), 50),
        ('gid="2" width="20" height="30">', (50, 20, 70, 50), 600),
        (f'gid="{1 | X}" width="20" height="20" rotation="180">', (30, 66, 38, 70), 32),
    ],
)
def test_an_object_lies_where_tiled_draws_it(write_tmx, body, bounds, area):
    walls = walls_of(write_tmx(tileset(CORNER), objects(f'<object x="50" y="50" {body}</object>')))
    assert walls.bounds == pytest.approx(bounds)
    assert walls.area == pytest.approx(area, rel=0.002)


def test_a_tileset_says_where_its_objects_are_anchored(write_tmx):
    centred = tileset("", 'tilewidth="10" tileheight="10" objectalignment="center"')
    assert walls_of(write_tmx(centred, objects('<object gid="1" x="50" y="50"/>'))).equals(
        box(45, 45, 55, 55)
    )


def test_a_polyline_is_a_thin_wall_that_parts_the_floor(write_tmx):
    fence = '<object type="Wall" x="50"><polyline points="0,0 0,100"/></object>'
    level = fc.load_map(write_tmx(objects(fence, "Things")))
    assert len(level.floor.geoms) == 2
    assert 9900 < level.floor.area < 10_000


def test_freehand_walls_are_not_smoothed_but_can_be_measured_in_tiles(write_tmx):
    path = write_tmx(objects('<object x="20" y="20" width="25" height="15"/>'))
    assert fc.load_map(path).cell_size is None
    assert walls_of(path, units="cells").equals(box(2, 2, 4.5, 3.5))


def test_an_object_takes_from_its_template_what_it_does_not_say(write_tmx, write_file):
    write_file("kit/set.tsx", tileset(CORNER))
    write_file(
        "kit/post.tx", '<template><tileset firstgid="5" source="set.tsx"/><object gid="5"/></template>'
    )
    properties = [{"name": "hp", "value": 3}, {"name": "loot", "value": "none"}]
    write_file(
        "kit/crate.tj", {"object": {"name": "crate", "width": 4, "height": 6, "properties": properties}}
    )
    own = '<properties><property name="hp" type="int" value="9"/></properties>'
    crate = f'<object id="2" template="kit/crate.tj" x="1" y="1" width="8" height="6">{own}</object>'
    path = write_tmx(objects(f'<object template="kit\\post.tx" x="30" y="30"/>{crate}', "Things"))
    assert walls_of(path).equals(box(30, 20, 34, 22))
    [marker] = fc.load_map(path).markers
    assert (marker.name, marker.geometry.bounds) == ("crate", (1, 1, 9, 7))
    assert marker.properties == {"hp": 9, "loot": "none"}


def test_a_missing_tileset_is_refused_unless_the_walls_are_named(write_tmx, load_error):
    path = write_tmx('<tileset firstgid="1" source="gone.tsx"/>', layer("0,1"))
    assert "gone.tsx is missing" in load_error(path)
    with pytest.warns(fc.InputWarning, match="gone.tsx"):
        assert walls_of(path, walls="Walls").area == 100


def test_the_default_walls_can_be_added_to_only_where_there_are_some(write_tmx, load_error):
    assert "'default' matches nothing" in load_error(
        write_tmx(layer("0,1", "Rocks")), walls=["default", "Rocks"]
    )


def test_json_from_before_version_1_2_keeps_its_tile_properties(write_file):
    old = {"firstgid": 1, "tileproperties": {"1": {"solid": True}}}
    layers = [{"type": "tilelayer", "width": 2, "height": 1, "data": [1, 2]}]
    sizes = {"width": 2, "height": 1, "tilewidth": 8, "tileheight": 8}
    assert walls_of(write_file("old.json", sizes | {"tilesets": [old], "layers": layers})).equals(
        box(8, 0, 16, 8)
    )


def test_layers_and_objects_carry_costs_and_a_price_is_not_one(write_tmx):
    def cost_property(value):
        return f'<properties><property name="cost" value="{value}"/></properties>'

    swamp = layer("0,0,1", "Swamp").replace("<data", f"{cost_property(4)}<data")
    things = "".join(
        f'<object y="20" width="5" height="5">{cost_property(value)}</object>' for value in (2, 5000)
    )
    with pytest.warns(fc.InputWarning, match="'5000' in layer 'Things'"):
        costs = fc.load_map(write_tmx(layer("1"), swamp, objects(things, "Things"))).costs
    assert [(region.cost, region.geometry.bounds) for region in costs] == [
        (2, (0, 20, 5, 25)),
        (4, (20, 0, 30, 10)),
    ]


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"orientation": "oblique"}, "orientation 'oblique'"),
        ({"orientation": "hexagonal", "hexsidelength": 11}, "make no hexagonal grid"),
        ({"orientation": "staggered", "tilewidth": 1}, "make no staggered grid"),
        ({"orientation": "staggered", "staggeraxis": "z"}, "'x' or 'y'"),
    ],
)
def test_an_impossible_grid_is_refused(write_tmx, load_error, attributes, message):
    assert message in load_error(write_tmx(layer("1"), **attributes))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (layer("0,1", "Ground"), "No walls were found. Name the walls with --walls"),
        (objects('<object x="500" width="5" height="5"/>'), "No walls were found inside"),
        (objects('<object width="100" height="100"/>'), "no floor"),
        (layer("0,1").replace(",1", ",\nx"), ":3: Layer 'Walls': Its tiles must be numbers"),
        (layer("0,1").replace(",1", ""), "It holds 1 cells, but its size is 2 x 1"),
        (objects('\n<object x="1,5"/>'), ":3: This is not a valid Tiled map: layers.0.objects.0.x"),
        (objects('<object template="gone.tx"/>'), "gone.tx is missing"),
        ("<layer>", ":3: This is not valid XML"),
    ],
)
def test_an_error_says_what_is_wrong_with_the_file(write_tmx, load_error, body, message):
    assert message in load_error(write_tmx(body))


@pytest.mark.parametrize("town", ["taba_town", "cotton_town"])
def test_tuxemon_towns_are_blocked_by_their_collision_rectangles(town):
    path = real_file(f"tiled/tuxemon/mods/tuxemon/maps/{town}.tmx")
    found = ElementTree.parse(path).findall(".//object[@type='collision']")
    sides = [[float(node.get(name)) for name in ("x", "y", "width", "height")] for node in found]
    level = fc.load_map(path)
    assert level.floor.equals(
        box(*level.bounds) - shapely.union_all([box(x, y, x + w, y + h) for x, y, w, h in sides])
    )
    assert level.cell_size == 16


def test_real_maps_in_every_encoding_have_equal_floors():
    names = ["csv", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"]
    paths = [real_file(f"tiled/rs-tiled/assets/tiled_{name}.tmx") for name in names]
    first, *others = (fc.load_map(path, walls="Tile Layer 1").floor for path in paths)
    assert all(first.equals(other) for other in others)


@pytest.mark.parametrize("name", ["all_layer_types", "b64_zlib", "infinite_map", "infinite_map_b64"])
def test_real_maps_in_xml_and_json_have_equal_floors(name):
    folder = real_file(f"tiled/pytiled/tests/test_data/layer_tests/{name}")
    xml, json = (fc.load_map(folder / file, floor="1-12,48").floor for file in ("map.tmx", "map.json"))
    assert xml.area == pytest.approx(13 * 32 * 32)
    assert xml.hausdorff_distance(json) < 0.001  # the XML rounds offsets


def test_the_sewers_load_once_their_wall_tiles_are_named(load_error):
    path = real_file("tiled/tiled/examples/sewers.tmx")
    assert "--walls" in load_error(path)
    assert fc.load_map(path, walls=28).floor.area == (2500 - 2049) * 24 * 24


ISOMETRIC = {"orientation": "isometric", "tilewidth": 20, "tileheight": 10}
HEXAGONAL = {"orientation": "hexagonal", "tilewidth": 20, "tileheight": 16, "hexsidelength": 8}


def with_properties(**values):
    entries = (f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{''.join(entries)}</properties>"


@pytest.mark.parametrize(
    ("orientation", "axis", "index", "centre", "area", "size"),
    [
        ("staggered", "y", "odd", (40, 16), 160, (70, 32)),
        ("staggered", "y", "even", (30, 16), 160, (70, 32)),
        ("staggered", "x", "odd", (20, 32), 160, (40, 56)),
        ("staggered", "x", "even", (20, 24), 160, (40, 56)),
        ("hexagonal", "y", "odd", (40, 20), 240, (70, 40)),
        ("hexagonal", "y", "even", (30, 20), 240, (70, 40)),
        ("hexagonal", "x", "odd", (24, 32), 224, (48, 56)),
        ("hexagonal", "x", "even", (24, 24), 224, (48, 56)),
    ],
)
def test_a_staggered_cell_lies_where_tiled_draws_it(write_tmx, orientation, axis, index, centre, area, size):
    grid = HEXAGONAL | {"orientation": orientation, "staggeraxis": axis, "staggerindex": index}
    path = write_tmx(layer("0,0,0 0,1,0 0,0,0"), width=3, height=3, **grid)
    level = fc.load_map(path, see_through="Walls")
    assert (level.see_through.centroid.coords[0], level.see_through.area) == (centre, area)
    assert (level.floor.area, level.bounds, level.cell_size) == (8 * area, (0, 0, *size), None)


def test_an_infinite_hexagonal_map_keeps_the_shift_of_its_negative_rows(write_tmx):
    chunk = '<chunk x="-2" y="-3" width="1" height="2">1,2</chunk>'
    path = write_tmx(f'<layer><data encoding="csv">{chunk}</data></layer>', infinite=1, **HEXAGONAL)
    level = fc.load_map(path, walls=2)
    assert (level.floor.bounds, level.bounds) == ((-30, -36, -10, -20), (-40, -36, -10, -8))


@pytest.mark.parametrize(("bits", "degrees"), [(DIAGONAL, 60), (1 << 28, 120), (DIAGONAL | 1 << 28, 180)])
def test_a_hexagonal_tile_turns_its_collision_shape(write_tmx, bits, degrees):
    path = write_tmx(tileset(CORNER), layer(f"0,0,0 0,0,0 0,{1 | bits},0"), **HEXAGONAL)
    expected = translate(rotate(box(0, 0, 4, 2), degrees, origin=(5, 5)), 20, 30)
    assert fc.load_map(path, see_through="Walls").see_through.hausdorff_distance(expected) < 1e-9


@pytest.mark.parametrize(
    ("body", "corners"),
    [
        (layer("0,1", extra='offsetx="10" offsety="5"'), [(20, 0), (30, 0), (30, 10), (20, 10)]),
        (objects('<object x="30" y="20" width="20" height="5"/>'), [(30, 20), (50, 20), (50, 25), (30, 25)]),
        (objects('<object gid="3" x="50" y="50"/>'), [(40, 40), (50, 40), (50, 50), (40, 50)]),
        # On the screen, a quarter turn takes the x axis from (1, 0.5) to (-0.5, 1).
        (
            objects('<object x="50" y="50" width="8" height="8" rotation="90"/>'),
            [(50, 50), (56, 60), (46, 54), (40, 44)],
        ),
        # The collision shape is the lowest 20 x 10 pixels of the picture, round its cell's diamond.
        (layer("0,0 0,1", "Ground"), [(5, 15), (15, 5), (25, 15), (15, 25)]),
    ],
)
def test_an_isometric_map_is_in_the_coordinates_of_its_objects(write_tmx, body, corners):
    base = '<tile id="0"><objectgroup><object y="20" width="20" height="10"/></objectgroup></tile>'
    tiles = tileset(base if "Ground" in body else "", 'tilewidth="20" tileheight="30"')
    assert walls_of(write_tmx(tiles, body, **ISOMETRIC)).equals(shapely.Polygon(corners))


def test_collision_shapes_on_an_isometric_grid_are_in_that_grids_coordinates(write_tmx):
    grid = '<grid orientation="isometric" width="20" height="10"/>'
    tiles = tileset(grid + CORNER, 'tilewidth="20" tileheight="30"')
    assert walls_of(write_tmx(tiles, layer("0,0 0,1"), **ISOMETRIC)).equals(box(10, 10, 14, 12))


def test_a_terrain_selects_the_tiles_that_are_at_least_half_of_it(write_tmx):
    marks = ["0,1,0,1,0,1,0,2", "0,1,0,1,0,2,0,2", "0,2,0,2,0,2,0,2"]
    tiles = "".join(f'<wangtile tileid="{tile}" wangid="{mark}"/>' for tile, mark in enumerate(marks))
    sets = f'<wangsets><wangset><wangcolor name="Grass"/><wangcolor name="Sea"/>{tiles}</wangset></wangsets>'
    path = write_tmx(tileset(sets), layer("1,2,3", "Ground"))
    assert walls_of(path, walls="terrain:sea").equals(box(10, 0, 30, 10))


@pytest.mark.parametrize(
    ("name", "selector", "area"),
    [
        ("isometric_grass_and_water", "terrain:Water", 25 * 25 * 32 * 32),
        ("isometric_staggered_grass_and_water", "terrain:Water", 25 * 50 * 64 * 16),
        ("hexagonal-mini", "13-14", 20 * 20 * 14 * 9),
    ],
)
def test_tileds_own_examples_load_once_their_water_is_named(load_error, name, selector, area):
    path = real_file(f"../data-isometric/{name}.tmx")
    if not path.exists():
        pytest.skip("Tiled's isometric and hexagonal examples are absent")
    assert "--walls" in load_error(path)
    level = fc.load_map(path, see_through=selector)
    assert level.floor.area + level.see_through.area == level.sight_area.area == area


def test_objects_that_meet_to_six_digits_leave_no_gap(write_tmx):
    halves = (
        '<object x="40" width="9" height="33.3333"/><object x="40" y="33.3334" width="9" height="66.6665"/>'
    )
    assert len(fc.load_map(write_tmx(objects(halves))).floor.geoms) == 2


@pytest.mark.parametrize(
    ("instance", "bounds"),
    [
        ('name="" width="0" height="0">', (50, 50, 58, 56)),
        ('rotation="90">', (44, 50, 50, 58)),
        ('><polyline points="0,0 0,20"/>', (50, 50, 50, 70)),
    ],
)
def test_an_instance_overrides_its_template_as_in_tiled(write_tmx, write_file, instance, bounds):
    write_file(
        "a.tx", '<template><object id="7" name="bush"><polygon points="0,0 8,0 8,6"/></object></template>'
    )
    things = objects(f'<object template="a.tx" x="50" y="50" {instance}</object>', "Things")
    [marker] = fc.load_map(write_tmx(layer("1"), things)).markers
    assert (marker.id, marker.name, marker.geometry.bounds) == (None, "bush", bounds)


def test_a_collision_shapes_template_is_found_beside_its_tileset(write_tmx, write_file):
    shapes = '<object template="block.tx" x="1"/><object template="zone.tx" x="5"/>'
    files = {
        write_file("kit/set.tsx", tileset(f'<tile id="0"><objectgroup>{shapes}</objectgroup></tile>')),
        write_file("kit/block.tx", '<template><object width="2" height="3"/></template>'),
        write_file("kit/zone.tx", '<template><object type="Trigger" width="2" height="3"/></template>'),
    }
    path = write_tmx('<tileset firstgid="1" source="kit/set.tsx"/>', layer("1", "Ground"))
    assert walls_of(path).equals(box(1, 0, 3, 3))
    assert files_of_map(path) == {path, *files}


def project(folders=(".",), **classes):
    def member(name, value):
        is_class = isinstance(value, tuple)
        return {"name": name} | (
            {"type": "class", "propertyType": value[0], "value": value[1]} if is_class else {"value": value}
        )

    uses = ["property", "object", "tile", "layer"]
    kinds = [
        {"name": name, "useAs": uses, "members": [member(*pair) for pair in members.items()]}
        for name, members in classes.items()
    ]
    return {"folders": list(folders), "propertyTypes": kinds}


def test_classes_give_defaults_to_tiles_layers_objects_and_properties(write_tmx, write_file):
    classes = {
        "Body": {"solid": True, "mass": 1},
        "Crate": {"body": ("Body", {"mass": 5})},
        "Bog": {"cost": 3},
    }
    file = write_file("game.tiled-project", project(**classes))
    hollow = (
        f'<property name="body" type="class" propertytype="Body">{with_properties(solid="false")}</property>'
    )
    things = '<object type="Crate" x="20" width="10" height="10"/>'
    things += f'<object type="Crate" x="50" width="5" height="5"><properties>{hollow}</properties></object>'
    tiles = tileset('<tile id="0" type="Crate"/>')
    path = write_tmx(tiles, layer("0,1", "A"), layer("2", "B", 'class="Bog"'), objects(things, "C"))
    level = fc.load_map(path)
    assert walls_of(path).equals(box(10, 0, 30, 10))
    assert [(region.cost, region.geometry.bounds) for region in level.costs] == [(3, (0, 0, 10, 10))]
    assert [marker.properties for marker in level.markers] == [{"body": {"solid": "false", "mass": 1}}]
    assert file in files_of_map(path)


def test_only_a_sound_project_that_holds_the_map_applies(write_tmx, write_file, load_error):
    path = write_tmx(layer("1"), objects('<object type="Crate" x="20" width="5" height="5"/>', "Things"))
    write_file("game.tiled-project", project(["elsewhere"], Crate={"solid": True}))
    assert walls_of(path).area == 100
    write_file("game.tiled-project", "{")
    with pytest.warns(fc.InputWarning, match="classes were ignored"):
        assert walls_of(path).area == 100
    write_file("game.tiled-project", project(Crate={"inner": ("Crate", {})}))
    assert "holds itself" in load_error(path)


@pytest.mark.parametrize(
    ("attributes", "properties", "is_wall"),
    [
        ('name="player_house"', {}, True),
        ('name="spawn wall"', {}, True),
        ('name="boss"', {"solid": "true"}, True),
        ("", {"collides_left": "false"}, True),
        ("", {"sensor": "false"}, True),
        ('name="PlayerStart"', {}, False),
        ('type="red_spawn"', {}, False),
        ("", {"isSensor": "true"}, False),
        ("", {"solid": "false"}, False),
    ],
)
def test_what_an_object_says_comes_before_its_layers_name(write_tmx, attributes, properties, is_wall):
    thing = f'<object {attributes} x="50" width="5" height="5">{with_properties(**properties)}</object>'
    assert walls_of(write_tmx(layer("1"), objects(thing))).area == 100 + 25 * is_wall


def test_an_object_among_others_that_are_called_walls_is_named_in_a_warning(write_tmx):
    things = '<object name="wall" width="5" height="5"/><object name="goblin" x="9" width="5" height="5"/>'
    with pytest.warns(fc.InputWarning, match="name of their layer: 'goblin'"):
        assert walls_of(write_tmx(objects(things, "Obstacles"))).area == 50


def test_a_collision_layer_overrules_only_the_name_of_a_layer_of_tiles(write_tmx):
    art, fence = layer("2,2,1,2"), objects('<object y="50" width="10" height="10"/>')
    assert walls_of(write_tmx(tileset(CORNER), art, fence, layer("2,2", "Collisions"))).area == 200 + 8 + 100
    assert walls_of(write_tmx(art, layer("0,0", "Collisions"))).area == 400
    with pytest.warns(fc.InputWarning, match="Taken for art"):
        assert walls_of(write_tmx(art, layer("2", "Collisions"))).area == 100


def test_a_wall_hides_see_through_ground_but_a_collision_layer_does_not(write_tmx):
    water = layer("1,1", "Water")
    for name, width in (("Walls", 10), ("Collisions", 20)):
        level = fc.load_map(write_tmx(water, layer("0,1,1", name)), see_through="Water")
        assert level.see_through.equals(box(0, 0, width, 10))
        assert level.floor.equals(box(0, 0, 100, 100) - box(0, 0, 30, 10))
    with pytest.warns(fc.InputWarning, match="--see-through has no effect"):
        fc.load_map(write_tmx(water, layer("1,1")), see_through="Water")
