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
