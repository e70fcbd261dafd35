import math

import numpy as np
import pytest
import shapely
import yaml
from shapely import box

import fieldcraft as fc

from support import real_file

SHADES = b"P5 3 2 255\n" + bytes([254, 205, 0, 254, 254, 100])


@pytest.fixture
def write_ros(write_file):
    def write_ros(picture=SHADES, **members):
        write_file("lab.pgm", picture)
        plain = {"image": "lab.pgm", "resolution": 0.5, "origin": [10, 20, 0]}
        return write_file(
            "lab.yaml", yaml.dump(plain | {"occupied_thresh": 0.65, "free_thresh": 0.196} | members)
        )

    return write_ros


def test_free_cells_are_floor_in_metres_with_y_up_from_the_origin(write_ros):
    level = fc.load_map(write_ros())
    assert level.floor.equals(box(10, 20, 11, 20.5) | box(10, 20, 10.5, 21))
    assert (level.bounds, level.cell_size, level.y_up) == ((10, 20, 11.5, 21), 0.5, True)


def test_negate_makes_black_free(write_ros):
    assert fc.load_map(write_ros(negate=1)).floor.equals(box(11, 20.5, 11.5, 21))


def test_raw_mode_reads_percentages(write_ros):
    path = write_ros(b"P5 4 1 255\n" + bytes([0, 19, 100, 255]), mode="raw")
    assert fc.load_map(path).floor.equals(box(10, 20, 11, 20.5))
    assert fc.load_map(path, floor="unknown").floor.equals(box(11.5, 20, 12, 20.5))


def test_yaw_turns_the_map_anticlockwise_about_its_origin(write_ros):
    level = fc.load_map(write_ros(negate=1, origin=[10, 20, math.pi / 2]))
    assert level.floor.equals(box(9, 21, 9.5, 21.5))
    assert level.cell_size == 0.5


def test_unknown_cells_can_be_floor(write_ros):
    assert fc.load_map(write_ros(), walls="occupied").floor.area == 5 * 0.25


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"image": "gone.pgm"}, "gone.pgm is missing"),
        ({"resolution": 0}, "resolution"),
        ({"resolution": "0,05"}, "resolution"),
        ({"origin": [1, 2]}, "origin.2 is missing"),
        ({"mode": "fuzzy"}, "'trinary', 'scale' or 'raw'"),
        ({"free_thresh": 0}, "no floor"),
    ],
)
def test_an_error_says_what_is_wrong_with_the_file(write_ros, load_error, members, message):
    assert message in load_error(write_ros(**members))


def test_bad_yaml_is_refused_with_its_line(write_file, load_error):
    assert ":2: This is not valid YAML" in load_error(write_file("lab.yaml", "image: a\n\torigin: b"))


def test_the_depot_follows_its_threshold_with_a_warning():
    with pytest.warns(fc.InputWarning, match="8,894 pixels"):
        fc.load_map(real_file("ros/depot.yaml"))


def test_monzas_track_holds_its_centre_line_and_is_as_wide_as_measured():
    x, y = np.loadtxt(real_file("ros/Monza_centerline.csv"), delimiter=",", usecols=(0, 1)).T
    track = fc.load_map(real_file("ros/Monza_map.yaml"), inside=(x[0], y[0])).floor
    assert shapely.contains_xy(track, x, y).all()
    assert track.area / shapely.LinearRing(np.column_stack([x, y])).length == pytest.approx(1.94, rel=0.05)


def test_a_shade_on_a_threshold_belongs_to_the_state_beyond_it(write_ros):
    path = write_ros(b"P5 4 1 255\n" + bytes([204, 203, 52, 51]), free_thresh=0.2, occupied_thresh=0.8)
    cells = [fc.load_map(path, floor=state).floor.area / 0.25 for state in ("free", "unknown", "occupied")]
    assert cells == [1, 2, 1]
