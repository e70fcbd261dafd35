import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.replay.format import decode, encode, quantise

RANDOM = np.random.default_rng(1)
WALKS = RANDOM.normal(size=(500, 7)).cumsum(axis=0).cumsum(axis=0)


def round_trip(values, step=None, stride=1):
    encoding, data = encode(quantise(values, step), step, stride)
    return decode(encoding, data, values.size), encoding


@pytest.mark.parametrize("offset", [0, -5e6, 1e12])
def test_floats_come_back_to_within_half_a_step_however_far_from_the_origin(offset):
    decoded, _ = round_trip(WALKS + offset, 1 / 64, stride=7)
    assert np.abs(decoded - (WALKS + offset).ravel()).max() <= 1 / 128


@pytest.mark.parametrize(
    "values",
    [
        [],
        [5],
        [-1] * 9,
        [True, False],
        [127, -128],
        [128],
        [0, 2**32 - 1, 0, 2**31, 1],
        RANDOM.integers(-9, 9, 99),
    ],
)
@pytest.mark.parametrize("stride", [1, 4])
def test_whole_numbers_come_back_exactly(values, stride):
    values = np.array(values, None if len(values) else int)
    assert round_trip(values, stride=stride)[0].tolist() == values.tolist()


def test_what_has_no_step_or_too_wide_a_range_is_kept_as_float32():
    values = np.array([0.1, np.inf, -np.inf, np.nan, 1e300])
    np.testing.assert_array_equal(round_trip(values)[0], np.float32([0.1, np.inf, -np.inf, np.nan, np.inf]))
    assert round_trip(np.array([0, 2**40]))[0].tolist() == [0, 2**40]


def test_smooth_motion_takes_under_a_third_of_the_room_of_noise():
    smooth, noise = (round_trip(values, 1, stride=7)[1] for values in (WALKS, RANDOM.permutation(WALKS)))
    assert (smooth.order, noise.order < 2) == (2, True)
    assert smooth.size < noise.size / 3


@pytest.mark.parametrize("rows", [9, 11])
def test_a_column_of_another_length_is_refused(rows):
    with pytest.raises(fc.InputError, match="damaged"):
        decode(*encode(np.arange(10) ** 3, None, 1), rows)
