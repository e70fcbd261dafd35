import gzip
import math

import pytest
import shapely
from shapely import box

import fieldcraft as fc

from support import real_file


def dia_object(kind, fill=None, extra="", **attributes):
    body = f'<dia:attribute name="inner_color"><dia:color val="{fill}"/></dia:attribute>' if fill else ""
    for name, values in attributes.items():
        tags = "".join(
            f'<dia:{"point" if "," in value else "real"} val="{value}"/>' for value in str(values).split()
        )
        body += f'<dia:attribute name="{name}">{tags}</dia:attribute>'
    return f'<dia:object type="Standard - {kind}" id="O1">{body}{extra}</dia:object>'


def rectangle(x, y, width, height, fill="#000000", kind="Box", **attributes):
    return dia_object(kind, fill, elem_corner=f"{x},{y}", elem_width=width, elem_height=height, **attributes)


def diagram(*items, more=""):
    layer = "\n".join(['<dia:layer name="Plan" visible="true">', *items, "</dia:layer>"])
    return f'<dia:diagram xmlns:dia="http://www.lysator.liu.se/~alla/dia/">{layer}{more}</dia:diagram>'


FRAME = rectangle(0, 0, 20, 20, fill=None)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_closed_shapes_are_walls_within_the_drawings_bounds(write_file, pack):
    text = diagram(
        rectangle(1, 1, 2, 2), f"<dia:group>{dia_object('Polygon', poly_points='5,5 9,5 9,7')}</dia:group>"
    )
    level = fc.load_map(write_file("plan.dia", pack(text.encode())))
    assert level.floor.equals(box(1, 1, 9, 7) - box(1, 1, 3, 3) - shapely.Polygon([(5, 5), (9, 5), (9, 7)]))
    assert (level.cell_size, level.y_up) == (None, False)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (rectangle(2, 2, 8, 4, kind="Ellipse"), 8 * math.pi),
        (rectangle(2, 2, 8, 4, corner_radius=1), 28 + math.pi),
        (dia_object("Beziergon", bez_points="2,2 2,7 8,7 8,2 6,2 4,2"), 0.6 * 6 * 5),
    ],
)
def test_a_curved_shape_within_a_blank_border_has_its_true_area(write_file, shape, area):
    assert 400 - fc.load_map(write_file("plan.dia", diagram(FRAME, shape))).floor.area == pytest.approx(
        area, rel=0.01
    )


def test_a_group_transforms_its_shapes(write_file):
    matrix = '<dia:attribute name="matrix"><dia:matrix xx="0" yx="1" xy="-1" yy="0" x0="10"/></dia:attribute>'
    path = write_file("plan.dia", diagram(FRAME, f"<dia:group>{matrix}{rectangle(1, 2, 4, 1)}</dia:group>"))
    assert fc.load_map(path).floor.equals(box(0, 0, 20, 20) - box(7, 1, 8, 5))


def test_triangles_of_the_named_colour_are_one_floor_despite_rounding(write_file):
    corners = ["0,0 3,0 3,1", "0,0 1,0.333334 0,1", "1,0.333334 3.00001,1 0,1"]
    path = write_file(
        "plan.dia", diagram(*(dia_object("Polygon", "#00ff00ff", poly_points=points) for points in corners))
    )
    floor = fc.load_map(path, floor="#00FF00").floor
    assert (floor.geom_type, len(floor.interiors)) == ("Polygon", 0)
    assert floor.area == pytest.approx(3, abs=1e-4)


def test_with_the_floor_named_what_is_drawn_last_wins(write_file):
    shapes = rectangle(0, 0, 20, 20), rectangle(1, 1, 9, 9, "#ffffff"), rectangle(4, 4, 2, 2)
    floor = fc.load_map(write_file("plan.dia", diagram(*shapes)), floor="white").floor
    assert floor.equals(box(1, 1, 10, 10) - box(4, 4, 6, 6))


def test_a_hidden_layer_counts_only_when_it_is_named(write_file):
    hidden = f'<dia:layer name="Traps" visible="false">{rectangle(5, 5, 3, 3)}</dia:layer>'
    path = write_file("plan.dia", diagram(FRAME, rectangle(1, 1, 1, 1), more=hidden))
    assert fc.load_map(path).floor.area == 399
    assert fc.load_map(path, walls="traps").floor.area == 391


def test_text_and_lines_are_markers_and_a_cost_makes_slow_ground(write_file):
    def composite(name, key, value):
        entry = f'<dia:attribute name="{key}"><dia:string>#{value}#</dia:string></dia:attribute>'
        return f'<dia:attribute name="{name}"><dia:composite>{entry}</dia:composite></dia:attribute>'

    label = dia_object("Text", obj_pos="3,4", extra=composite("text", "string", "flag"))
    arc = dia_object("Arc", conn_endpoints="10,10 14,10", curve_distance=2)
    mud = rectangle(5, 5, 2, 2, extra=composite("meta", "Cost", 3))
    level = fc.load_map(write_file("plan.dia", diagram(FRAME, rectangle(1, 1, 1, 1), label, arc, mud)))
    assert (level.markers[0].name, level.markers[0].geometry) == ("flag", shapely.Point(3, 4))
    assert level.markers[1].geometry.bounds == pytest.approx((10, 10, 14, 12), abs=0.01)
    assert (level.floor.area, level.costs[0].cost, level.costs[0].geometry.area) == (399, 3, 4)


def test_an_object_without_an_outline_is_left_out_with_a_warning(write_file):
    with pytest.warns(fc.InputWarning, match="'Image'"):
        fc.load_map(write_file("plan.dia", diagram(FRAME, rectangle(1, 1, 1, 1), dia_object("Image"))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (diagram(), "no shapes"),
        (diagram(FRAME), "fill colours '#ffffff'"),
        (diagram(dia_object("Polygon", poly_points="1,1 2,x")), ":2: '2,x' must be 2 numbers"),
        (diagram(dia_object("Box")), ":2: This Box has no 'elem_corner'"),
        (gzip.compress(diagram(FRAME).encode(), mtime=0)[:-20], "damaged"),
        ("<svg/>", "not a Dia drawing"),
    ],
)
def test_an_error_says_what_is_wrong_with_the_file(write_file, load_error, content, message):
    assert message in load_error(write_file("plan.dia", content))


def test_dias_own_sample_reads_the_same_zipped_or_not():
    zipped, plain = (fc.load_map(real_file(f"dia/{name}.dia")) for name in ("Polygons", "Polygons.plain"))
    assert zipped.floor.equals(plain.floor)
    assert zipped.bounds == (1.85, 3.4, 11.65, 12)
