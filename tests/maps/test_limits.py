"""Small files that stand for huge maps are refused, and damaged files never give a traceback."""

import base64
import contextlib
import gzip
import random
import re
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

import fieldcraft as fc
from fieldcraft.maps.file_formats import dia

from support import SAMPLES, real_file

MEGABYTE = 1 << 20


def tmx(body, side=8, extra=""):
    return f'<map width="{side}" height="{side}" tilewidth="8" tileheight="8" {extra}>{body}</map>'


def compressed_layer(data, method, side):
    element = f'<data encoding="base64" compression="{method}">{base64.b64encode(data).decode()}</data>'
    return f'<layer name="Walls" width="{side}" height="{side}">{element}</layer>'


def chunks(*places):
    inner = "".join(f'<chunk x="{x}" y="0" width="1" height="1">1</chunk>' for x in places)
    return f'<layer name="Walls"><data encoding="csv">{inner}</data></layer>'


ROUND_TILE = '<tile id="0"><objectgroup><object width="4" height="4"><ellipse/></object></objectgroup></tile>'
BARS = "".join(
    f'<object x="{n}" width=".5" height="500"/><object y="{n}" width="500" height=".5"/>' for n in range(500)
)
HUGE = {
    "declared.tmx": (tmx("", side=10**6), "8192 x 8192"),
    "chunks.tmx": (tmx(chunks(0, 10**8), extra='infinite="1"'), "8192 x 8192"),
    "layers.tmx": (tmx(compressed_layer(b"", "zlib", 4096) * 5, side=4096), "tiles in all its layers"),
    "stamps.tmx": (
        tmx(
            f"<tileset>{ROUND_TILE}</tileset>"
            + compressed_layer(zlib.compress(b"\1\0\0\0" * 256**2), "zlib", 256),
            256,
        ),
        "500,000",
    ),
    "crossing.tmx": (tmx(f'<objectgroup name="Walls">{BARS}</objectgroup>', side=70), "500,000"),
    "entities.tmx": ('<!DOCTYPE map [<!ENTITY a "aa">]><map>&a;</map>', "defines entities"),
    "nested.tmx": (tmx("<group>" * 500 + "</group>" * 500), "nested"),
    "nested.json": ("[" * 100_000, "nested"),
    "aliases.yaml": ("a: &a [x, x]\nb: [*a, *a]", "aliases"),
    "declared.pgm": ("P5 9000 9000 255\n", "8192 x 8192"),
    "vast.pgm": ("P5 90000 90000 255\n", "8192 x 8192"),
    "declared.map": ("height 9000\nwidth 9000\nmap\n.", "8192 x 8192"),
    "tall.txt": (".\n" * 20_000, "1 x 20000 cells"),
    "chequered.txt": ((".#" * 300 + "\n" + "#." * 300 + "\n") * 300, "720,000 wall edges"),
    "edges.geojson": (
        f'{{"type": "Polygon", "coordinates": [[{"[0,0]," * 500_001}[0,0]]]}}',
        "500,001 wall edges",
    ),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_map_past_a_limit_is_refused_by_that_limit(write_file, load_error, name):
    content, limit = HUGE[name]
    assert limit in load_error(write_file(name, content))


@pytest.mark.parametrize(
    ("method", "pack"), [("gzip", gzip.compress), ("zlib", zlib.compress), ("zstd", zstandard.compress)]
)
def test_a_layer_is_not_decompressed_far_past_its_size(write_file, load_error, method, pack):
    path = write_file("bomb.tmx", tmx(compressed_layer(pack(bytes(32 * MEGABYTE)), method, 8)))
    tracemalloc.start()
    try:
        assert "more tiles than its size" in load_error(path)
        assert tracemalloc.get_traced_memory()[1] < 8 * MEGABYTE
    finally:
        tracemalloc.stop()


def test_a_drawing_is_not_decompressed_past_the_limit(write_file, load_error, monkeypatch):
    monkeypatch.setattr(dia, "MAX_FILE_BYTES", MEGABYTE)
    assert "limit of 1 MB" in load_error(write_file("bomb.dia", gzip.compress(bytes(3 * MEGABYTE))))


def test_a_template_is_counted_each_time_it_is_used(write_file, load_error):
    points = " ".join(f"{n},{n * n}" for n in range(1000))
    write_file("big.tx", f'<template><object><polygon points="{points}"/></object></template>')
    uses = '<object template="big.tx"/>' * 600
    assert "500,000" in load_error(write_file("many.tmx", tmx(f"<objectgroup>{uses}</objectgroup>")))


def test_a_noisy_picture_has_too_many_edges(tmp_path, load_error):
    Image.fromarray(np.random.default_rng(0).random((1000, 1000)) < 0.5).save(tmp_path / "noise.png")
    assert "wall edges" in load_error(tmp_path / "noise.png")


@pytest.mark.parametrize("name", ["hall.tmx", "hall.tmj", "yard.geojson", "dia/Polygons.plain.dia"])
def test_a_file_with_a_corrupted_value_loads_a_valid_floor_or_is_refused(write_file, name):
    source = real_file(name) if "/" in name else SAMPLES / "maps" / name
    text = source.read_text(encoding="utf-8")
    rng = random.Random(0)
    loaded = 0
    values = list(re.finditer(r'[0-9.]+|"[^"\n]*"', text))
    for _ in range(100):
        start, end = rng.choice(values).span()
        corrupted = (
            text[:start]
            + rng.choice(["", "0", "-1", "1e999", "9" * 30, '"x"', "null", "[]", "{}"])
            + text[end:]
        )
        with warnings.catch_warnings(), contextlib.suppress(fc.InputError):
            warnings.simplefilter("ignore", fc.InputWarning)
            assert fc.load_map(write_file(source.name, corrupted)).floor.is_valid
            loaded += 1
    assert 0 < loaded < 100
