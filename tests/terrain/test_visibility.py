import math

import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.grids import cells_to_polygons
from fieldcraft.maps.geometry.polygons import sample_area
from fieldcraft.terrain.nav_grid import cell_centres, grid_line_of_sight, wall_distances

from support import grid, random_obstacles, real_file


def scattered_cells(seed):
    return fc.Level.from_grid(np.random.default_rng(seed).random((30, 30)) > 0.2)


def shapely_line_of_sight(level, start, ends):
    shapely.prepare(level.floor)
    return shapely.covers(
        level.floor, shapely.linestrings(np.stack(np.broadcast_arrays(start, ends), axis=1))
    )


@pytest.mark.parametrize("make_level", [random_obstacles, scattered_cells])
@pytest.mark.parametrize("seed", [*range(15), 79])
def test_triangles_lines_of_sight_and_views_agree_with_shapely(make_level, seed):
    level = make_level(seed)
    terrain, points = fc.analyze(level), sample_area(level.floor, 1500)[:-1]
    assert shapely.area(shapely.polygons(terrain.triangles)).sum() == pytest.approx(level.floor.area)
    for viewpoint in points[:3] + 1e-4:
        seen, view = shapely_line_of_sight(level, viewpoint, points), terrain.visibility(viewpoint)
        assert terrain.line_of_sight(viewpoint, points).tolist() == seen.tolist()
        assert shapely.intersects_xy(view, *points.T).tolist() == seen.tolist()
        assert np.nan_to_num(terrain.exposure(viewpoint)) == pytest.approx(view.area / level.floor.area)


@pytest.mark.parametrize("name", ["lanes", "marsh", "arena.map", "den312d.map", "den520d.map"])
def test_exposure_is_within_two_points_of_a_count(name):
    level = fc.load_map(real_file(f"movingai/{name}") if name.endswith(".map") else name)
    watchers = sample_area(level.floor, 3000)
    points = watchers[:12] + 1e-4
    counted = [shapely_line_of_sight(level, point, watchers).mean() for point in points]
    assert fc.analyze(level).exposure(points) == pytest.approx(counted, abs=0.02)


def test_exposure_from_a_corner_a_wall_or_the_inside_of_an_l():
    terrain = fc.analyze(grid(".# .."))
    assert terrain.exposure([(0, 2), (1, 1), (0, 0), (2, 1), (1, 0.5)]) == pytest.approx(
        [1, 1, 5 / 6, 2 / 3, 2 / 3]
    )
    assert terrain.visibility((1, 0.5)).equals(shapely.box(0, 0, 1, 2))
    assert math.isnan(terrain.exposure((1.5, 0.5)))
    assert terrain.visibility((1.5, 0.5)).is_empty


def test_sight_grazes_corners_and_walls_but_does_not_slip_between_walls_that_touch():
    terrain = fc.analyze(grid(".#.. .... .... ..#."))
    assert terrain.line_of_sight((0.5, 0.5), (3.5, 3.5))
    assert terrain.line_of_sight((0, 1), (4, 1))
    assert not terrain.line_of_sight((0, 0), (4, 0))
    assert not fc.analyze(grid(".... .#.. ..#. ....")).line_of_sight((1.5, 2.5), (2.5, 1.5))


@pytest.mark.parametrize("seed", range(6))
def test_views_on_a_rotated_level_are_valid_and_whole(seed):
    level = fc.Level.from_shape(affinity.rotate(random_obstacles(seed).floor, 23 + 50 * seed))
    terrain, viewpoints = fc.analyze(level), sample_area(level.floor, 300)
    views = [terrain.visibility(viewpoint) for viewpoint in viewpoints]
    assert shapely.is_valid(views).all()
    assert shapely.area(views) / level.floor.area == pytest.approx(terrain.exposure(viewpoints))


def test_sight_between_corners_is_the_same_in_any_units():
    level = scattered_cells(0)
    starts, ends = np.random.default_rng(0).integers(0, 31, (2, 20_000, 2))
    metres = fc.analyze(level.transformed((0.05, -0.05), (-7.14, 3.3)))
    seen = metres.line_of_sight(*(points * (0.05, -0.05) + (-7.14, 3.3) for points in (starts, ends)))
    assert np.array_equal(seen, fc.analyze(level).line_of_sight(starts, ends))


@pytest.mark.parametrize("density", [0.01, 0.05, 0.25])
def test_on_a_grid_a_line_is_clear_just_when_the_floor_covers_it(density):
    random = np.random.default_rng(0)
    is_open = np.pad(random.random((30, 40)) > density, 1)
    distances, centres = wall_distances(is_open), cell_centres(is_open)
    lines = centres[random.integers(len(centres), size=(3000, 2))] + random.uniform(-0.5, 0.5, (3000, 2, 2))
    expected = shapely.covers(cells_to_polygons(is_open, 1.0), shapely.linestrings(lines))
    assert 0 < expected.sum() < len(lines)
    assert [grid_line_of_sight(distances, *line.ravel()) for line in lines] == expected.tolist()


def test_on_a_grid_a_line_does_not_slip_between_cells_that_touch_at_a_corner():
    for cells in (np.eye(2, dtype=bool), np.eye(2, dtype=bool)[::-1]):
        is_open = np.pad(cells, 1)
        one, other = cell_centres(is_open)
        assert not grid_line_of_sight(wall_distances(is_open), *one, *other)
        assert not grid_line_of_sight(wall_distances(is_open), *other, *one)
