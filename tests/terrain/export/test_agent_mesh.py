import numpy as np
import pytest
import shapely
import trimesh
from shapely import box

import fieldcraft as fc

from support import grid, random_obstacles, two_rooms


def export(level, radius, folder):
    fc.analyze(level, radius=radius).save(folder / "level.navmesh.obj")
    return trimesh.load(folder / "level.navmesh.obj", process=False)


def test_a_room_shrinks_by_the_radius_and_keeps_its_look_from_above(tmp_path):
    upwards = fc.Level.from_shape(box(0, 0, 20, 10))
    assert export(upwards, 1, tmp_path).bounds == pytest.approx(np.array([[1, 0, -9], [19, 0, -1]]), abs=1e-3)
    mesh = export(grid("..... ..... ....."), 1, tmp_path)
    assert mesh.bounds == pytest.approx(np.array([[1, 0, 1], [4, 0, 2]]), abs=1e-3)
    assert mesh.face_normals[:, 1] == pytest.approx(1)
    assert len(mesh.faces) == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_mesh_is_the_floor_that_is_a_radius_from_every_wall(seed, tmp_path):
    level = random_obstacles(seed)
    mesh = export(level, 0.6, tmp_path)
    assert mesh.face_normals[:, 1] == pytest.approx(1)
    assert mesh.is_winding_consistent
    assert (mesh.vertices.astype(np.float32) == mesh.vertices).all()
    covered = shapely.union_all(shapely.polygons(mesh.triangles[:, :, ::2] * (1, -1)))
    assert covered.area == pytest.approx(mesh.area)  # no two triangles overlap
    assert level.floor.buffer(-0.599).covers(covered)
    assert covered.covers(level.floor.buffer(-0.6 * 1.025))


@pytest.mark.parametrize(("radius", "pieces"), [(1.5, 1), (1.51, 2)])
def test_triangles_join_through_a_door_exactly_as_wide_as_the_agent(radius, pieces, tmp_path):
    mesh = export(fc.Level.from_shape(two_rooms(door=3)), radius, tmp_path)
    assert trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces)).max() + 1 == pieces


def test_an_agent_that_cannot_move_is_refused(tmp_path):
    with pytest.raises(fc.InputError, match="no room to move"):
        export(fc.Level.from_shape(box(0, 0, 2, 2)), 1, tmp_path)
