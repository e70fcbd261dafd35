import json

import pytest
from shapely import box

import fieldcraft as fc

from support import grid, real_file

VALUES = [
    {"value": 1, "identifier": "walls", "color": "#000000"},
    {"value": 2, "identifier": "mud_cost_2_5", "color": "#804000"},
    {"value": 3, "identifier": "lava", "color": "#FF0000", "groupUid": 9},
]


def layer(picture, size=8, name="Terrain", **members):
    rows = picture.split()
    cells = [int(cell) for row in rows for cell in row]
    sizes = {"__cWid": len(rows[0]), "__cHei": len(rows), "__gridSize": size}
    return (
        {"__identifier": name, "__type": "IntGrid", "layerDefUid": 1, "intGridCsv": cells} | sizes | members
    )


def ldtk_level(name, *layers, x=0, **members):
    place = {"worldX": x, "worldY": 0, "pxWid": 24, "pxHei": 16}
    return {"identifier": name, "layerInstances": list(layers)} | place | members


def project(*rooms, layout="Free", **members):
    definition = {
        "uid": 1,
        "intGridValues": VALUES,
        "intGridValuesGroups": [{"uid": 9, "identifier": "Hazards"}],
    }
    world = {"worldLayout": layout, "levels": list(rooms)}
    return {"jsonVersion": "1.5.3", "defs": {"layers": [definition]}} | world | members


TWO_LEVELS = ldtk_level("West", layer("111 023")), ldtk_level("East", layer("101 000"), x=24)


def test_adjoining_levels_are_one_floor_with_its_costs(write_file):
    level = fc.load_map(write_file("game.ldtk", project(*TWO_LEVELS)))
    assert level.floor.equals(grid("####.# ......", cell_size=8).floor)
    assert (level.cell_size, len(level.floor.exterior.coords)) == (8, 9)
    assert [(region.geometry.bounds, region.cost) for region in level.costs] == [((8, 8, 16, 16), 2.5)]


def test_one_level_keeps_its_place_in_the_world(write_file):
    assert fc.load_map(write_file("game.json", project(*TWO_LEVELS)), level="east").bounds == (24, 0, 48, 16)


@pytest.mark.parametrize("word", ["lava", 3, "Terrain:3", "hazards", "red", "ff0000"])
def test_a_value_is_named_in_any_way_that_the_editor_shows_it(write_file, word):
    level = fc.load_map(write_file("game.ldtk", project(TWO_LEVELS[0])), walls=word)
    assert level.floor.equals(grid("... ..#", cell_size=8).floor)


def test_a_layer_named_like_a_wall_blocks_with_every_value_that_has_no_cost(write_file):
    level = fc.load_map(
        write_file("game.ldtk", project(ldtk_level("A", layer("320 007", name="Collisions"))))
    )
    assert level.floor.equals(grid("#.. ..#", cell_size=8).floor)


def test_layers_may_differ_in_grid_size_and_offset_and_end_with_their_level(write_file):
    fine = layer("100000 000000 000000 000000", size=4, __pxTotalOffsetY=4)
    level = fc.load_map(
        write_file("game.ldtk", project(ldtk_level("A", layer("01", size=16), fine), ldtk_level("B", x=24)))
    )
    assert level.floor.equals(box(0, 0, 48, 16) - box(16, 0, 24, 16) - box(0, 4, 4, 8))
    assert level.cell_size == 4


def test_an_entity_is_a_marker_round_its_pivot_unless_it_is_named_as_a_wall(write_file):
    fields = [{"__identifier": "name", "__value": "vault"}, {"__identifier": "cost", "__value": 3}]
    door = {"__identifier": "Door", "iid": "d1", "px": [12, 16], "__pivot": [0.5, 1], "width": 8, "height": 8}
    entities = layer("0", __type="Entities", entityInstances=[door | {"fieldInstances": fields}])
    path = write_file("game.ldtk", project(ldtk_level("A", layer("100 000"), entities, x=100)))
    level = fc.load_map(path)
    [marker] = level.markers
    assert (marker.id, marker.name, marker.class_name) == ("d1", "vault", "Door")
    assert marker.geometry.bounds == level.costs[0].geometry.bounds == (108, 8, 116, 16)
    assert fc.load_map(path, walls=["default", "Door"]).floor.area == 4 * 64


@pytest.mark.parametrize(
    ("document", "options", "message"),
    [
        (project(*TWO_LEVELS, layout="LinearHorizontal"), {}, "no positions"),
        (project(TWO_LEVELS[0], TWO_LEVELS[1] | {"worldDepth": 1}), {}, "from: depth=0, depth=1, West"),
        (project(TWO_LEVELS[0], TWO_LEVELS[1] | {"worldDepth": 1}), {"level": "West,East"}, "several depths"),
        (
            project(worlds=[project(*TWO_LEVELS, identifier=name) for name in "AB"]),
            {"level": ["A/West", "B/East"]},
            "several worlds",
        ),
        (project(*TWO_LEVELS), {"level": "North"}, "Choose with --level from: West, East."),
        (project(worlds=[project(*TWO_LEVELS, identifier=name) for name in "AB"]), {}, "from: A, B, A/West"),
        (project(ldtk_level("A", layer("000 003"))), {}, "values 'lava'"),
        (
            project(ldtk_level("A", layer("000 001", __cHei=3))),
            {},
            "Level 'A', layer 'Terrain': It holds 6 cells",
        ),
        (project(ldtk_level("A", layer("1", intGridCsv=[[1]]))), {}, "whole numbers"),
        (project(ldtk_level("A", layerInstances=None, externalRelPath="A.ldtkl")), {}, "is missing"),
        (TWO_LEVELS[0], {}, "Open the .ldtk file"),
    ],
)
def test_an_ambiguous_or_damaged_project_is_refused(write_file, load_error, document, options, message):
    assert message in load_error(write_file("game.ldtk", document), **options)


def test_a_level_in_its_own_file_is_read_from_there(write_file):
    write_file("game/A.ldtkl", TWO_LEVELS[0])
    stub = ldtk_level("A", layerInstances=None, externalRelPath="game/A.ldtkl", x=-1)
    level = fc.load_map(write_file("game.ldtk", project(stub, layout="LinearVertical")))
    assert level.floor.equals(box(0, 8, 24, 16))


def test_the_top_down_sample_has_its_empty_cells_as_floor_and_its_entities_where_ldtk_says():
    path = real_file("ldtk/Typical_TopDown_example.ldtk")
    layers = [
        layer
        for ldtk_level in json.loads(path.read_bytes())["levels"]
        for layer in ldtk_level["layerInstances"]
    ]
    level = fc.load_map(path)
    assert level.floor.area == 16 * 16 * sum(layer["intGridCsv"].count(0) for layer in layers)
    outlines = {marker.id: marker.geometry for marker in level.markers}
    for entity in (entity for layer in layers for entity in layer["entityInstances"]):
        x, y = entity["__worldX"], entity["__worldY"]
        assert outlines[entity["iid"]].intersects(box(x, y, x + 0.1, y + 0.1))
