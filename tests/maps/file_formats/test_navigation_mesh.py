import base64
import json
import re
import struct

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.file_formats.mesh_files import files_of_mesh

from support import real_file


def slab(left, near, right, far, height=0.0, right_height=None):
    """A rectangular face, which is a ramp along x if it has two heights."""
    other = height if right_height is None else right_height
    return [(left, height, near), (left, height, far), (right, other, far), (right, other, near)]


def obj(*faces):
    """Each face follows its own vertices, which it counts backwards."""
    lines = []
    for face in faces:
        lines += ["v {} {} {}".format(*corner) for corner in face]
        lines.append("f " + " ".join(map(str, range(-len(face), 0))))
    return "\n".join(lines) + "\n"


def bands_in(message):
    return re.findall(r"--heights (\S+) \(", message)


QUAD = np.array(slab(0, 0, 4, 2), "<f4").tobytes() + struct.pack("<6H", 0, 1, 2, 0, 2, 3)


def gltf(**changes):
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data:application/octet-stream;base64," + base64.b64encode(QUAD).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "images": [{"uri": "missing.png"}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | changes


def glb(document):
    text = json.dumps(document | {"buffers": [{"byteLength": len(QUAD)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(QUAD), b"BIN\0") + QUAD
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def test_the_floor_is_the_mesh_from_above(write_file):
    level = fc.load_map(
        write_file("a.obj", obj(slab(0, 5, 4, 7), slab(4, 5, 8, 7, 0, 2), slab(8, 5, 9, 7, 2)))
    )
    assert level.floor.equals(shapely.box(0, 5, 9, 7))
    assert (level.bounds, level.cell_size, level.y_up) == ((0, 5, 9, 7), None, False)


def test_an_obj_file_as_programs_really_write_it(write_file):
    text = (
        "\ufeff# f 1 2 3\r\nmtllib missing.mtl\r\no Floor\r\nv\t0 0 0 1 0 0\r\n"
        "  v 0 0 2. # far\r\nv +4 0 2e0\r\n"
        "v 4 \\\r\n-0 .0\r\nvt 0 0\r\nvn 0 1 0\r\nusemtl A\r\nf 1/1/1 2/1/1 3/1/1\r\n"
        "usemtl B\r\n\tf\t1//1 3 -1\r\nl 1 2"
    )
    assert fc.load_map(write_file("a.obj", text)).floor.equals(shapely.box(0, 0, 4, 2))


@pytest.mark.parametrize("start", range(6))
def test_a_concave_face_covers_only_itself(write_file, start):
    ring = np.roll([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)], start, axis=0)
    level = fc.load_map(write_file("a.obj", obj([(x, x / 2, z) for x, z in ring])))
    assert level.floor.equals(shapely.Polygon(ring))


def test_a_double_sided_face_is_one_floor(write_file):
    ramp = slab(0, 0, 4, 2, 0, 1)
    assert fc.load_map(write_file("a.obj", obj(ramp, ramp[::-1]))).floor.area == 8


def test_rounded_t_junctions_are_neither_seams_nor_floors_above_each_other(write_file):
    turn = np.array([[np.cos(0.4), 0, np.sin(0.4)], [0, 1, 0], [-np.sin(0.4), 0, np.cos(0.4)]])
    faces = [slab(0, 0, 3, 7, 0, 1), *(slab(3, k, 6, k + 1, 1, 2) for k in range(7))]
    floor = fc.load_map(write_file("a.obj", obj(*(np.round(face @ turn, 6) for face in faces)))).floor
    assert floor.geom_type == "Polygon"
    assert not floor.interiors
    assert floor.area == pytest.approx(42)


def test_floors_above_each_other_are_listed_as_options(write_file, load_error):
    path = write_file("a.obj", obj(slab(0, 0, 10, 10, -3), slab(0, 0, 5, 10, 0.2), slab(0, 0, 2, 10, 3.2)))
    message = load_error(path)
    assert "add up to 170.00 in plan, but cover only 100.00" in message
    assert [fc.load_map(path, heights=band).floor.area for band in bands_in(message)] == [100, 50, 20]
    assert fc.load_map(path, heights=(3.2, 3.2)).floor.area == 20
    assert "from -3 to 3.2" in load_error(path, heights=(5, 6))
    with pytest.warns(fc.InputWarning, match="flattened"):
        assert fc.load_map(path, heights=(0, 4)).floor.area == 50


def test_a_ramp_is_cut_at_the_chosen_heights(write_file):
    level = fc.load_map(write_file("a.obj", obj(slab(0, 0, 8, 2, 0, 4))), heights=(1, 2.5))
    assert level.floor.equals(shapely.box(2, 0, 5, 2))


def test_a_spiral_ramp_falls_into_bands_that_lose_nothing(write_file, load_error):
    def corner(step, radius):
        return radius * np.cos(step * np.pi / 6), step / 4, radius * np.sin(step * np.pi / 6)

    path = write_file(
        "a.obj", obj(*([corner(k, 2), corner(k, 5), corner(k + 1, 5), corner(k + 1, 2)] for k in range(30)))
    )
    areas = [fc.load_map(path, heights=band).floor.area for band in bands_in(load_error(path))]
    assert len(areas) == 3
    assert sum(areas) == pytest.approx(30 * (5**2 - 2**2) / 4)


def test_a_ledge_that_touches_the_ground_in_plan_is_reported(write_file):
    with pytest.warns(fc.InputWarning, match=r"differ in height by up to 3, at \(4, 1\)"):
        fc.load_map(write_file("a.obj", obj(slab(0, 0, 4, 2), slab(4, 0, 8, 2, 3))))


def test_a_model_with_walls_is_not_taken_for_a_navigation_mesh(write_file, load_error):
    wall = [(2, 0, 0), (2, 0, 2), (2, 1, 2), (2, 1, 0)]
    assert "y as the up axis" in load_error(write_file("a.obj", obj(wall)))
    with pytest.warns(fc.InputWarning, match="20% of the mesh is steeper"):
        fc.load_map(write_file("a.obj", obj(slab(0, 0, 4, 2), wall)))


@pytest.mark.parametrize(("name", "pack"), [("a.gltf", dict), ("a.glb", glb)])
def test_gltf_nodes_place_their_meshes(write_file, name, pack):
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]  # about y, which takes x to -z
    nodes = [
        {"name": "world", "translation": [10, 0, 0], "rotation": quarter_turn, "children": [1], "camera": 0},
        {"name": "world", "mesh": 0, "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -5, 0, 3, 1]},
        {"mesh": 0},  # in no scene
    ]
    floor = fc.load_map(write_file(name, pack(gltf(nodes=nodes, scenes=[{"nodes": [0, 2]}])))).floor
    assert floor.symmetric_difference(shapely.box(10, -8, 12, 0) | shapely.box(-5, 3, -1, 5)).area < 1e-9


def test_a_buffer_is_read_only_from_the_folder_of_the_mesh(write_file, load_error):
    inside, outside = write_file("level/my mesh.bin", QUAD), write_file("mesh.bin", QUAD)
    path = write_file("level/a.gltf", gltf(buffers=[{"uri": "my%20mesh.bin"}]))
    assert fc.load_map(path).floor.area == 8
    assert files_of_mesh(path) == {path, inside}
    for uri in ("../mesh.bin", "%2E%2E/mesh.bin", str(outside), outside.as_uri()):
        assert "own folder" in load_error(write_file("level/a.gltf", gltf(buffers=[{"uri": uri}])))


def accessors(**changes):
    positions, indices = gltf()["accessors"]
    return [positions | changes, indices]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", "", "no faces"),
        ("a.obj", "v 0 0 0\nv 1,5 0 0\n", ":2: A vertex needs three numbers"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 0 1 2\n", ":4: .*counted from 1"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n", ":3: A face uses vertex 3"),
        ("a.obj", obj(slab(0, 0, 1e300, 1)), "finite"),
        ("a.obj", obj(slab(0, 0, 0, 1)), "none of its faces has an area"),
        ("a.obj", "v 0 0 0\nf" + " 1" * 200_000, "limit of 166,666"),
        ("a.glb", b"solid", "not a GLB"),
        ("a.glb", glb(gltf())[:-9], "cut short"),
        ("a.glb", glb(gltf()).replace(b'{"asset"', b'["asset"'), "damaged"),
        ("a.gltf", gltf(asset={"version": "1.0"}), "glTF 2.0"),
        ("a.gltf", gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "without compression"),
        ("a.gltf", gltf(buffers=[{"uri": "gone.bin"}]), "gone.bin, which is missing"),
        ("a.gltf", gltf(accessors=accessors(sparse={"count": 1})), "sparse"),
        ("a.gltf", gltf(accessors=accessors(count=2)), "damaged"),
        ("a.gltf", gltf(accessors=accessors(count=4_000_000_000)), "limit"),
        ("a.gltf", gltf(nodes=[{"mesh": 0, "children": [0]}]), "own ancestor"),
        ("a.gltf", gltf(nodes=[{"mesh": 3}]), "damaged"),
        ("a.gltf", gltf(nodes=[{}]), "no faces"),
        ("a.gltf", gltf(meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}]), "fans"),
        (
            "a.gltf",
            gltf(
                meshes=[{"primitives": gltf()["meshes"][0]["primitives"] * 300}],
                nodes=[{"mesh": 0}] * 300,
                scenes=[],
            ),
            "180,000 triangles",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 35 else "",
)
def test_bad_meshes_are_refused(write_file, name, content, message):
    with pytest.raises(fc.InputError, match=message):
        fc.load_map(write_file(name, content))


def test_a_real_flat_mesh():
    floor = fc.load_map(real_file("navmesh/basic/navmesh.gltf")).floor
    assert floor.geom_type == "Polygon"
    assert floor.area == pytest.approx(214.52, abs=0.005)


@pytest.mark.parametrize(
    ("name", "total", "covered"),
    [("level.nav.obj", 168.13, 147.65), ("level.nav.glb", 168.13, 147.65), ("complex.glb", 2523.60, 2268.60)],
)
def test_the_bands_of_a_real_mesh_hold_all_of_its_floors_once(load_error, name, total, covered):
    path = real_file(f"navmesh/{name}")
    floors = [fc.load_map(path, heights=band).floor for band in bands_in(load_error(path))]
    assert sum(floor.area for floor in floors) == pytest.approx(total, abs=0.005)
    assert shapely.union_all(floors).area == pytest.approx(covered, abs=0.005)
