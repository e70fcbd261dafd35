import pytest

from fieldcraft.core.tables import Int8, as_dicts, columns, table


class Ship:
    shield: float
    crew: Int8
    docked: bool


def test_a_row_reads_and_writes_by_attribute():
    ships = table(Ship, 2, shield=[0.5, 1.0])
    ships[1].crew = 7
    assert columns(ships)["crew"].tolist() == [0, 7]
    assert as_dicts(ships)[0] == {"shield": 0.5, "crew": 0, "docked": False}


def test_a_field_that_numpy_would_hide_is_refused():
    class Crate:
        size: float

    with pytest.raises(TypeError, match=r"Crate\.size"):
        table(Crate, 1)
