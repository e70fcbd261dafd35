from dataclasses import replace

import pytest

import fieldcraft as fc
from fieldcraft.maps.serialization import pack_level, unpack_level

from support import SAMPLES


@pytest.mark.parametrize("source", ["marsh", "caves:3", SAMPLES / "maps" / "hall.tmx"])
def test_a_level_comes_back_bit_for_bit(source):
    level = fc.load_map(source).transformed((1 / 3, -1 / 3), (0.1, 0.7))
    again = unpack_level(pack_level(level))
    assert again.floor.wkb == level.floor.wkb
    assert vars(again) == vars(replace(level, notes=()))
