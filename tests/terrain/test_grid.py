import numpy as np
import pytest
import shapely

from fieldcraft.maps.tracing import trace_cells
from fieldcraft.terrain.grid import centres_of, is_clear, measure_room


@pytest.mark.parametrize("density", [0.01, 0.05, 0.25])
def test_a_line_is_clear_just_when_the_floor_covers_it(density):
    random = np.random.default_rng(0)
    is_open = np.pad(random.random((30, 40)) > density, 1)
    room, centres = measure_room(is_open), centres_of(is_open)
    lines = centres[random.integers(len(centres), size=(3000, 2))] + random.uniform(-0.5, 0.5, (3000, 2, 2))
    expected = shapely.covers(trace_cells(is_open, 1.0), shapely.linestrings(lines))
    assert 0 < expected.sum() < len(lines)
    assert [is_clear(room, *line.ravel()) for line in lines] == expected.tolist()


def test_a_line_does_not_slip_between_cells_that_touch_at_a_corner():
    for cells in (np.eye(2, dtype=bool), np.eye(2, dtype=bool)[::-1]):
        is_open = np.pad(cells, 1)
        one, other = centres_of(is_open)
        assert not is_clear(measure_room(is_open), *one, *other)
        assert not is_clear(measure_room(is_open), *other, *one)
