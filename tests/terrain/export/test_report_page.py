from dataclasses import replace
from itertools import combinations

import pytest
from shapely import Point, box

import fieldcraft as fc

from support import grid, two_rooms

HOSTILE = '</text><script>alert("x")</script>'


def open_report(page, folder, level, **options):
    fc.analyze(level).save(folder / "report.html", **options)
    page.goto((folder / "report.html").as_uri())


def label_boxes(page):
    script = "labels => labels.map(label => [label.textContent, label.getBoundingClientRect().toJSON()])"
    found = page.eval_on_selector_all("#overview .label", script)
    return {text: box(at["left"], at["top"], at["right"], at["bottom"]) for text, at in found}


def test_the_page_answers_each_question_and_labels_each_marker_where_it_is(page, tmp_path):
    places = {"red base": (4, 17), "blue base": (38, 3), "flag": (10, 10), HOSTILE: (30, 15)}
    markers = [fc.Marker(Point(xy), name) for name, xy in places.items()]
    level = fc.Level.from_shape(two_rooms(), markers=markers, name=HOSTILE)
    open_report(page, tmp_path, level, since=replace(level, floor=two_rooms(door=6)))
    assert page.inner_text("h1").startswith("The level favours 'red'.")
    assert page.locator("script").count() == 0
    assert "Floor was removed: an area of 6" in page.inner_text("#changes")
    assert page.locator("#distances tbody td").first.inner_text() == "9.22"  # the root of 6 * 6 + 7 * 7
    assert page.locator("#routes figure").count() == 3

    labels = label_boxes(page)
    assert set(places) <= set(labels)
    assert not any(one.overlaps(other) for one, other in combinations(labels.values(), 2))
    red, blue = labels["red base"].centroid, labels["blue base"].centroid
    assert red.x < blue.x
    assert red.y < blue.y  # y runs upwards in this level

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_hundreds_of_markers_leave_the_sentences_short_and_the_map_readable(page, tmp_path):
    crowd = [
        fc.Marker(Point(1 + n % 40, 1 + n // 40 * 2), ("spawn", "coin", "tree")[n % 3]) for n in range(240)
    ]
    open_report(page, tmp_path, fc.Level.from_shape(box(0, 0, 42, 20), markers=crowd))
    assert page.locator("#overview .map .spawn").count() == 80
    assert len(label_boxes(page)) < 10
    assert len(" ".join(page.locator(".answer").all_inner_texts())) < 3000


@pytest.mark.parametrize("picture", [".", "." * 300])
def test_odd_levels_get_a_page(picture, tmp_path):
    level = grid(picture)
    fc.analyze(level).save(tmp_path / "a.html", since=level)
    fc.analyze(level).save(
        tmp_path / "b.html", spawns=[(0.5, 0.5), (0.5, 0.5), (1e9, 0)], objectives="0.5,0.5"
    )
    assert "Nothing that this report measures has changed." in (tmp_path / "a.html").read_text("utf-8")
    assert "outside the level: &#39;spawn 3&#39;" in (tmp_path / "b.html").read_text("utf-8")


def test_the_options_of_a_report_are_refused_for_another_format(tmp_path):
    with pytest.raises(fc.InputError, match=r"End its name in \.html"):
        fc.analyze("keep").save(tmp_path / "keep.png", since="lanes")
