import numpy as np
import pytest
import shapely
from shapely import affinity

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import polygons_of, sample_area
from fieldcraft.terrain.geometry import Walls
from fieldcraft.terrain.medial_axis import trace_outline

from support import MOVING_AI, grid, real_file

ANGLES = [0, 7, 20, 33, 45, 61, 90]


@pytest.mark.parametrize("name", MOVING_AI)
def test_the_skeleton_of_a_real_map_has_its_components_and_loops(name):
    terrain = fc.analyze(real_file(f"movingai/{name}.map"))
    assert (terrain.level.floor.area, terrain.components, terrain.loops) == MOVING_AI[name]


@pytest.mark.parametrize(
    ("picture", "components", "loops"),
    [
        (".", 1, 0),
        (".# #.", 2, 0),
        (".#. ### .#.", 4, 0),
        ("... .#. ...", 1, 1),
        ("#.. .#. ...", 1, 0),
        (".... .#.. ..#. ....", 1, 1),
    ],
)
def test_cells_that_touch_at_a_corner_are_not_connected(picture, components, loops):
    terrain = fc.analyze(grid(picture))
    assert (terrain.components, terrain.loops) == (components, loops)
    assert np.isfinite(terrain.width(sample_area(terrain.level.floor, 200))).all()


def test_a_hole_that_touches_the_outer_wall_makes_no_loop():
    floor = shapely.Polygon([(0, 0), (10, 0), (10, 0), (10, 10), (0, 10)], [[(5, 0), (3, 4), (7, 4)]])
    assert fc.analyze(fc.Level.from_shape(floor)).loops == 0


def test_a_gap_too_narrow_for_the_agent_is_closed():
    pillar = shapely.box(20, 1, 30, 14)
    level = fc.Level.from_shape(shapely.box(0, 0, 50, 20) - pillar)
    assert [fc.analyze(level, radius=radius).loops for radius in (0, 0.49, 0.51)] == [1, 1, 0]
    assert fc.analyze(level, radius=3.1).components == 2
    with pytest.raises(fc.InputError, match="fits nowhere"):
        fc.analyze(level, radius=11)


@pytest.mark.parametrize("angle", ANGLES)
def test_a_needle_of_wall_that_touches_another_parts_the_floor(angle):
    needle = shapely.Polygon([(0, 15), (40, 14.8), (40, 15.2)])
    halves = [
        affinity.rotate(half, angle, (0, 0)) for half in polygons_of(shapely.box(0, 0, 40, 30) - needle)
    ]
    terrain = fc.analyze(fc.Level.from_shape(shapely.MultiPolygon(halves)))
    assert (terrain.components, terrain.loops) == (2, 0)
    assert terrain.width([half.centroid.coords[0] for half in halves]) == pytest.approx([14.9] * 2, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_tiles_get_the_same_walls_without_the_polygon_overlays(seed, monkeypatch):
    level = fc.Level.from_grid(np.random.default_rng(seed).random((25, 30)) > 0.35, cell_size=0.3)

    def traced():
        outline = trace_outline(level, Walls.around(level.floor))
        walls = outline.true_walls
        return outline.components, outline.loops, sorted(np.hstack([walls.starts, walls.vectors]).tolist())

    by_overlays = traced()
    monkeypatch.setattr("fieldcraft.terrain.medial_axis._MANY_WALLS", 0)
    assert traced() == by_overlays
