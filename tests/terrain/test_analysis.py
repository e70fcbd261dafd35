import math

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area

from support import grid, random_obstacles


def test_walls_give_nan_and_queries_keep_their_shape():
    terrain = fc.analyze(grid("..... ..#.. ....."))
    assert math.isnan(terrain.width((2.5, 1.5)))
    assert np.isnan(terrain.clearance([(-1, 0), (math.nan, 1), (math.inf, 1)])).all()
    assert terrain.curvature(np.ones((4, 3, 2))).shape == (4, 3)
    assert terrain.width(np.empty((0, 2))).shape == (0,)
    with pytest.raises(fc.InputError, match=r"\(x, y\)"):
        terrain.width([1, 2, 3])


@pytest.mark.parametrize("seed", range(30))
def test_every_point_among_overlapping_and_touching_obstacles_has_a_width(seed):
    level = random_obstacles(seed)
    terrain = fc.analyze(level)
    corners = shapely.get_coordinates(level.floor)
    points = np.vstack([sample_area(level.floor, 1000), corners])
    assert (terrain.width(points) >= 0).all()
    assert np.isfinite(terrain.curvature(points)).all()
    walls = shapely.distance(level.floor.boundary, shapely.points(points))
    assert terrain.clearance(points) == pytest.approx(walls, abs=1e-9)
    assert terrain.components >= len(polygons_of(level.floor))


def test_a_point_reads_the_same_alone_and_among_a_hundred_thousand():
    terrain = fc.analyze("caves:3")
    points = np.random.default_rng(0).uniform(-2, 100, (100_000, 2))
    alone = [terrain.width(point) for point in points[:200]]
    assert terrain.width(points)[:200] == pytest.approx(alone, nan_ok=True)
    assert (np.isfinite(terrain.width(points)) == shapely.intersects_xy(terrain.level.floor, *points.T)).all()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (shapely.box(0, 0, 1, 1), "Level.from_shape"),
        (np.ones((3, 3)), "Level.from_grid"),
        (fc.Level.from_shape(shapely.box(0, 0, 1e8, 1)), "nowhere wider than a millionth"),
    ],
)
def test_what_cannot_be_analysed_is_explained(source, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.analyze(source)


def test_a_masked_point_is_nowhere():
    terrain, points = fc.analyze(grid("... ... ...")), np.ma.array([[1, 1], [2, 2]], mask=[[0, 0], [0, 1]])
    assert np.array_equal(terrain.clearance(points), [1, np.nan], equal_nan=True)
    assert terrain.region_at(points).tolist() == [0, -1]
    for query in (terrain.path, terrain.line_of_sight):
        with pytest.raises(fc.InputError, match="masked"):
            query((1, 1), points)
    with pytest.raises(fc.InputError, match="finite"):
        terrain.navigator().block(points)


@pytest.mark.parametrize("distance", [1e3, 1e9, 1e12, 1e18, 1e160, 1e290])
def test_a_far_point_is_in_no_region_and_cannot_be_seen_or_reached(distance):
    terrain = fc.analyze(random_obstacles(1))
    angles, inside = np.arange(16) * math.pi / 8, terrain.regions[0].geometry.point_on_surface().coords[0]
    points = distance * np.column_stack([np.cos(angles), np.sin(angles)])
    assert (terrain.region_at(points) == -1).all()
    assert np.isnan(terrain.exposure(points)).all()
    assert all(terrain.visibility(point).is_empty for point in points)
    navigator = terrain.navigator()
    navigator.block((-2, -2, -1, -1))
    for ends in ((inside, points), (points, inside), (points, -points)):
        assert not navigator.line_of_sight(*ends).any()
        assert navigator.path(*ends) == terrain.path(*ends) == [None] * 16
