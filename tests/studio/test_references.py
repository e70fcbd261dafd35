import json
import warnings
from contextlib import suppress

import pytest
from PIL import Image, ImageOps

from fieldcraft import load_map
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import beside
from fieldcraft.maps.references import files_of_map

from support import real_file

TMX = '<map width="2" height="2" tilewidth="8" tileheight="8">{}</map>'
ROS = "image: {}\nresolution: 0.05\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
TEMPLATED = TMX.format('<group><objectgroup><object id="1" template="{}"/></objectgroup></group>')


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tmx", TMX.format('<tileset firstgid="1" source="../out"/>')),
        ("a.tmx", TMX.format('<tileset firstgid="1" source="..\\out"/>')),
        ("a.tmx", TMX.format('<tileset firstgid="1" source="link"/>')),
        ("a.tmx", TEMPLATED.format("../out")),
        ("a.tmx", TEMPLATED.format("inner.tx")),
        ("a.tmj", json.dumps({"tilesets": [{"source": "../out"}]})),
        ("a.geojson", json.dumps({"tilewidth": 8, "tilesets": [{"source": "../out"}]})),
        ("a.ldtk", json.dumps({"worlds": [{"levels": [{"externalRelPath": "../out"}]}]})),
        ("a.yaml", ROS.format("../out")),
    ],
)
def test_a_map_cannot_lead_to_a_file_outside(studio, name, text):
    (studio.folder / "link").symlink_to(studio.write("../out", "secret"))
    studio.write("inner.tx", '<template><tileset firstgid="1" source="../out"/><object/></template>')
    studio.write(name, text)
    assert "outside the studio's folder" in studio.refusal("map/survey", name=name)


def test_a_map_is_read_again_when_a_file_that_it_needs_changes(studio):
    studio.write("a.yaml", ROS.format("floor.png"))
    for side in (20, 40):
        ImageOps.expand(Image.new("L", (side, side), 255), 2).save(studio.folder / "floor.png")
        assert studio.ask("map/survey", name="a.yaml")["counts"]["Floor area"] == pytest.approx(
            (side / 20) ** 2
        )


@pytest.mark.parametrize(
    ("folder", "pattern"), [("tiled", "*.tm[xj]"), ("ldtk", "*.ldtk"), ("ros", "*.yaml")]
)
def test_no_reader_looks_for_a_file_that_was_not_foreseen(folder, pattern, monkeypatch):

    sought = set()
    for reader in ("tiled.library", "ldtk.reader", "ros"):
        spy = lambda *arguments: sought.add(path := beside(*arguments)) or path  # noqa: E731
        monkeypatch.setattr(f"fieldcraft.maps.{reader}.beside", spy)
    root, foreseen = real_file(folder).resolve(), set()
    for path in root.rglob(pattern):
        with warnings.catch_warnings(action="ignore"), suppress(InputError):
            foreseen |= files_of_map(path)
            load_map(path, level="World_Level_1" if folder == "ldtk" else None)
    assert sought
    assert sought <= foreseen
