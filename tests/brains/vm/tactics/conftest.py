from textwrap import dedent

import numpy as np
import pytest

import fieldcraft as fc

SOLDIER = {
    "senses": {"threat": "entity", "post": "point", "hurt": "fact"},
    "actions": {"Move": {"target": "point"}, "Say": {"arguments": {"value": 0}}},
    "tactics": {"enemy_speed": 2, "sight": 6, "field_of_view": 90, "memory": 20},
}


@pytest.fixture(scope="package")
def yard():
    """30 by 20 cells and two crates. A wall at x = 15 has a door at y = 3, and a gap at the bottom."""
    cells = np.ones((20, 30), bool)
    cells[:17, 15] = cells[8:11, 6:8] = cells[9:12, 22:25] = False
    cells[3, 15] = True
    return fc.analyze(fc.Level.from_grid(cells), radius=0.3)


@pytest.fixture
def soldier():
    return lambda text: fc.compile_bot(dedent(text).lstrip("\n"), vocabulary=fc.Vocabulary(SOLDIER))
