import numpy as np
import pytest
import shapely
from shapely import box
from shapely.affinity import rotate, scale, translate

import fieldcraft as fc
from fieldcraft.maps.geometry.grids import covered_area
from fieldcraft.maps.geometry.polygons import merge_areas

ROUNDINGS = {
    "six decimals": lambda points: points.round(6),
    "float32": lambda points: points.astype(np.float32).astype(float),
}


def mesh_with_t_junctions(seed, splits=40):
    """A triangle, cut again and again from a corner to any point of the opposite side."""
    random = np.random.default_rng(seed)
    whole = np.array([(0, 0), (30, 4), (11, 27)]) + random.uniform(-50, 50, 2)
    triangles = [whole]
    for _ in range(splits):
        a, b, c = random.permutation(triangles.pop(0))
        cut = b + random.uniform(0.3, 0.7) * (c - b)
        triangles += [np.array([a, b, cut]), np.array([a, cut, c])]
    return shapely.Polygon(whole), np.array(triangles)


def test_two_polygons_that_meet_at_a_rounding_error_are_one_room():
    level = fc.Level.from_shape(box(0, 0, 11.399999999999999, 10) | box(11.4, 0, 20, 10))
    assert level.floor.equals(box(0, 0, 20, 10))
    assert level.floor.buffer(-0.4).covers(shapely.LineString([(2, 5), (18, 5)]))


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_a_rounded_mesh_with_t_junctions_has_no_cracks(rounding):
    for seed in range(15):
        whole, triangles = mesh_with_t_junctions(seed)
        pieces = shapely.polygons(ROUNDINGS[rounding](triangles))
        assert shapely.union_all(pieces).length > whole.length + 1
        floor = merge_areas(pieces)
        assert floor.is_valid
        assert (floor.area, floor.length) == pytest.approx((whole.area, whole.length), rel=1e-5)


def test_a_wall_that_misses_the_border_by_a_rounding_error_parts_the_floor():
    floor = covered_area([box(0, 0, 10, 0.1 + 0.2)], [box(4, 0, 6, 0.3)])
    assert [piece.area for piece in floor.geoms] == pytest.approx([1.2, 1.2])


@pytest.mark.parametrize(
    "shapes",
    [
        [box(0, 0, 1, 1), box(1, 0.5, 2, 3), box(2, 3, 4, 4)],
        [rotate(box(0, 0, 9, 2), 20), shapely.Point(3, 3).buffer(2)],
        [shapely.Polygon([(0, 0), (5, 0), (5, 1e-9), (4, 3)])],
    ],
    ids=["aligned", "overlapping", "short edge"],
)
def test_shapes_without_a_seam_keep_their_exact_vertices(shapes):
    assert merge_areas(shapes).wkb == shapely.union_all(shapes).wkb


@pytest.mark.parametrize(("size", "shift"), [(1, 0), (1e-6, 0), (1e-5, 60), (1, 6e6), (1e4, 0)])
def test_a_thin_wall_is_no_seam_at_any_scale_or_place(size, shift):
    rooms = scale(box(0, 0, 50, 50) | box(50.01, 0, 100, 50), size, size, origin=(0, 0))
    assert len(merge_areas([translate(rooms, shift, shift)]).geoms) == 2
