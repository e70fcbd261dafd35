import math
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from shapely import box

import fieldcraft as fc

from support import grid

WALLS = np.array([[1, 0, 0], [0, 0, 1]], bool)
FLOOR = grid("#.. ..#").floor


def two_tone_image(wall, floor, dtype=np.uint8):
    return Image.fromarray(np.array([floor, wall], dtype)[WALLS.astype(int)])


@pytest.fixture
def save_image(tmp_path):
    def save_image(picture, name="map.png", **options):
        picture.save(tmp_path / name, **options)
        return tmp_path / name

    return save_image


@pytest.mark.parametrize(
    ("picture", "name"),
    [
        (Image.fromarray(~WALLS), "bits.png"),
        (two_tone_image(127, 128), "grey.pgm"),
        (two_tone_image(30_000, 35_000, np.uint16), "deep.png"),
        (two_tone_image(30_000, 35_000, np.uint16), "deep.pgm"),
        (two_tone_image((0, 0, 255), (255, 255, 0)), "colour.bmp"),
        (two_tone_image((0, 0, 255), (255, 255, 0)).quantize(), "palette.gif"),
        (two_tone_image((0, 0, 0, 255), (0, 0, 0, 0)), "alpha.png"),
        (two_tone_image((0, 255), (0, 0)), "grey_alpha.png"),
    ],
)
def test_dark_pixels_are_walls_in_every_mode(save_image, picture, name):
    assert fc.load_map(save_image(picture, name)).floor.equals(FLOOR)


def test_a_palettes_transparent_entry_is_not_dark(save_image):
    picture = two_tone_image(1, 0).convert("P")
    picture.putpalette([0] * 6)
    assert fc.load_map(save_image(picture, transparency=0)).floor.equals(FLOOR)


@pytest.mark.parametrize("options", [{"walls": "#ffff00"}, {"walls": "yellow"}, {"floor": "dark"}])
def test_the_user_can_name_a_colour_or_a_shade(save_image, options):
    assert fc.load_map(save_image(two_tone_image((255, 255, 0), (0, 0, 255))), **options).floor.equals(FLOOR)


def test_a_picture_with_nothing_dark_is_refused_with_its_colours(save_image, load_error):
    path = save_image(two_tone_image((0, 0, 0, 0), (250, 240, 230, 255)))
    assert "shades 'light', 'transparent'; colours '#faf0e6'" in load_error(path)
    assert "matches nothing" in load_error(path, walls="black")
    assert fc.load_map(path, walls="transparent").floor.equals(FLOOR)


def test_a_damaged_picture_is_refused(save_image, write_file, load_error):
    whole = save_image(Image.fromarray(np.random.default_rng(0).random((64, 64)) < 0.5)).read_bytes()
    assert "cannot be read" in load_error(write_file("cut.png", whole[:200]))
    assert "not a picture" in load_error(write_file("text.png", "#.#"))


def test_a_heightmaps_slope_costs_by_toblers_function_and_a_cliff_is_a_wall(save_image):
    heights = np.concatenate([np.zeros(40), np.arange(40) * 0.4, np.full(20, 100)])
    picture = Image.fromarray(np.tile((255 - heights)[:, None] * 257, 5).round().astype(np.uint16))
    level = fc.load_map(save_image(picture), heightmap=255)
    assert level.floor.equals(box(0, 0, 5, 79) | box(0, 81, 5, 100))
    assert level.costs[-1].geometry.equals(box(0, 41, 5, 79))
    assert level.costs[-1].cost == pytest.approx(math.exp(3.5 * 0.4), abs=0.05)


@pytest.mark.parametrize(
    "options", [{"heightmap": 0}, {"heightmap": math.nan}, {"heightmap": 9, "walls": "dark"}]
)
def test_a_heightmap_needs_a_height_and_chooses_its_own_walls(save_image, options):
    with pytest.raises(fc.InputError, match="heightmap"):
        fc.load_map(save_image(two_tone_image(0, 255)), **options)


def png_of_16_bits(samples, colour_type):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = struct.pack(">IIBBBBB", *samples.shape[1::-1], 16, colour_type, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(("colour_type", "colours", "alphas"), [(2, 3, 0), (4, 1, 1), (6, 3, 1)])
def test_a_heightmap_keeps_16_bits_in_colour_and_with_alpha(write_file, colour_type, colours, alphas):
    ramp = np.tile(np.concatenate([np.arange(40) * 43, np.full(5, 9000)]), (3, 1))
    samples = np.dstack([ramp] * colours + [np.full(ramp.shape, 65535)] * alphas)
    level = fc.load_map(write_file("ramp.png", png_of_16_bits(samples, colour_type)), heightmap=600)
    assert level.floor.equals(box(0, 0, 39, 3) | box(41, 0, 45, 3))
    assert [region.cost for region in level.costs] == [round(math.exp(3.5 * 0.4), 1)]


def test_a_heightmap_too_high_for_8_bits_earns_a_warning(save_image):
    path = save_image(Image.fromarray(np.tile(np.arange(30, dtype=np.uint8) // 10, (2, 1))))
    with pytest.warns(fc.InputWarning, match="256 shades is a cliff"):
        assert len(fc.load_map(path, heightmap=600).floor.geoms) == 3
