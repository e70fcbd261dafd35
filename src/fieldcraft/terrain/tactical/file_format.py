"""Writing and reading `.tactics` files. docs/tactics-format.md specifies them.

The kernels run without bounds checks, so the reader checks every index, and every number on which the end of
a loop depends. The ports in runtimes/ make the same checks, in the same order and with the same messages.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fieldcraft.core.binary import BinaryReader, BinaryWriter
from fieldcraft.core.tables import Table, columns, table
from fieldcraft.core.tactics.tables import (
    CostCell,
    DoorBox,
    DoorEdge,
    EdgeCell,
    Grid,
    Link,
    Space,
    TacticalSpot,
    TacticalTables,
    Vertex,
)
from fieldcraft.terrain.geometry import Walls
from fieldcraft.terrain.tactical.baking import MEASURES, DoorOutlines

SIGNATURE = b"FCTACTIC"
VERSION = 1
LARGEST = 1e30  # of any coordinate or length, so that no product overflows

_SMALLEST = 1e-30  # of a length that is divided by, or that ends a loop
_MAX_GRID_SIDE = 2**21  # cells; along a longer grid, rounding could swallow a line's step into the next cell
_LATTICE_REACH = 2.0**34  # lattice units; how far from zero the grid over an outline may lie
_MAX_COST = 1000.0  # of the ground
_MAX_SKIP = 2**15 - 1  # cells
_LEAST_RING = 3  # corners


class TacticsFile(NamedTuple):
    """All that a file holds."""

    radius: float  # of the body
    tables: TacticalTables  # with every door open
    doors: Mapping[str, DoorOutlines]  # by name


def write_tactics(contents: TacticsFile) -> bytes:
    """The bytes of a file."""
    writer, tables = BinaryWriter(), contents.tables
    spots, links, costs = columns(tables.spots), columns(tables.links), columns(tables.costs)
    writer.reals(contents.radius, tables.detail)
    _write_grid(writer, tables.spot_grid)
    writer.array(spots["x"], np.float64)
    writer.array(spots["y"], np.float64)
    for name in MEASURES:
        writer.array(spots[name], np.float32)
    writer.array(spots["is_chokepoint"], np.uint8)
    writer.array(tables.first_spots, np.int32)
    writer.array(tables.sight_bits, np.uint8)
    writer.array(links["spot"], np.int32)
    writer.array(links["cost"], np.float32)
    writer.array(np.append(spots["first_link"], len(links)), np.int32)

    roles = tables.sight, tables.floor, tables.body
    spaces = {id(space): space for space in roles}  # one space often has two roles
    writer.each(spaces.values(), lambda space: _write_space(writer, space))
    writer.wholes(*(list(spaces).index(id(space)) for space in roles))
    writer.array(tables.reflex_corners, np.int32)
    _write_grid(writer, tables.cost_grid)
    writer.array(costs["cost"], np.float32)
    writer.array(costs["skip"], np.int16)
    writer.each(contents.doors, lambda name: _write_door(writer, name, contents.doors[name]))
    return writer.finish(SIGNATURE, VERSION)


def read_tactics(data: bytes) -> TacticsFile:
    """What a file holds. Raises InputError if it breaks any rule of the format."""
    return _Reader(data, SIGNATURE, VERSION, ".tactics").contents()


def _write_grid(writer: BinaryWriter, grid: Grid) -> None:
    writer.reals(grid.left, grid.top, grid.side)
    writer.wholes(grid.columns, grid.rows)


def _write_space(writer: BinaryWriter, space: Space) -> None:
    vertices, cells, count = columns(space.vertices), columns(space.cells), _cells_of(space.grid)
    writer.reals(space.origin_x, space.origin_y, space.unit)
    _write_grid(writer, space.grid)
    writer.array(vertices["x"], np.int32)
    writer.array(vertices["y"], np.int32)
    writer.array(space.edges, np.int32)
    writer.array(cells["first_edge"][: count + 1], np.int32)
    writer.array(cells["skip"][:count], np.int16)
    writer.array(cells["is_inside"][:count], np.uint8)


def _write_door(writer: BinaryWriter, name: str, door: DoorOutlines) -> None:
    writer.text(name)
    for walls in door:
        rings = np.split(walls.starts, np.flatnonzero(np.diff(walls.ring)) + 1)
        writer.each(rings, lambda ring: _write_ring(writer, ring))


def _write_ring(writer: BinaryWriter, corners: NDArray[Any]) -> None:
    writer.array(corners[:, 0], np.float64)
    writer.array(corners[:, 1], np.float64)


def _cells_of(grid: Grid) -> int:
    return grid.columns * grid.rows


class _Reader(BinaryReader):
    """Each method reads one part of the body, and checks it. `part` is what an error calls that part."""

    def contents(self) -> TacticsFile:
        radius = self._number("sizes", 0, LARGEST)
        detail = self._number("sizes", _SMALLEST, LARGEST)
        spot_grid = self._grid("spots")
        spots = self._spots(spot_grid)
        first_spots = self._firsts("spots", _cells_of(spot_grid), len(spots))
        sight_bits = self._sight_bits(len(spots))
        links = self._links(spots)
        spaces = self.each(self._space)
        sight, floor, body = (self._choice(spaces) for _ in range(3))
        reflex_corners = self._numbers("walls", np.int32, 1, len(sight.vertices) - 2)
        cost_grid = self._grid("costs")
        tables = TacticalTables(
            spots=spots,
            links=links,
            spacing=spot_grid.side,
            detail=detail,
            sight_bits=sight_bits,
            spot_grid=spot_grid,
            first_spots=first_spots,
            sight=sight,
            reflex_corners=reflex_corners,
            floor=floor,
            body=body,
            cost_grid=cost_grid,
            costs=self._costs(cost_grid),
        )
        doors = self.each(lambda: (self.text(), DoorOutlines(*(self._outline() for _ in range(3)))))
        self._check("doors", len(dict(doors)) == len(doors))
        return TacticsFile(radius, tables, dict(doors))

    def _spots(self, grid: Grid) -> Table[TacticalSpot]:
        x, y = self._points("spots", np.float64, grid)
        self._check("spots", len(x) > 0)
        measures = {name: self._numbers("spots", np.float32, -LARGEST, LARGEST, len(x)) for name in MEASURES}
        is_chokepoint = self._numbers("spots", np.uint8, 0, 1, len(x))
        return table(TacticalSpot, len(x), x=x, y=y, is_chokepoint=is_chokepoint, **measures)

    def _sight_bits(self, spots: int) -> NDArray[np.uint8]:
        bits, row = self.array(np.uint8), (spots + 7) // 8
        self._check("sight bits", len(bits) in (0, spots * row))
        return bits.reshape(-1, row)

    def _links(self, spots: Table[TacticalSpot]) -> Table[Link]:
        """Two links from one spot to another could make a search settle a spot twice."""
        heads = self._numbers("links", np.int32, 0, len(spots) - 1)
        costs = self._numbers("links", np.float32, 0, LARGEST, len(heads))
        firsts = self._firsts("links", len(spots), len(heads))
        tails = np.repeat(np.arange(len(spots)), np.diff(firsts))
        self._check("links", np.diff(np.sort(tails * len(spots) + heads)).all())
        columns(spots)["first_link"] = firsts[:-1]
        columns(spots)["end_link"] = firsts[1:]
        return table(Link, len(heads), spot=heads, cost=costs)

    def _space(self) -> Space:
        origin_x = self._number("walls", -LARGEST, LARGEST)
        origin_y = self._number("walls", -LARGEST, LARGEST)
        unit = self._number("walls", _SMALLEST, LARGEST)
        grid = self._grid("walls", least_side=1, reach=_LATTICE_REACH)
        x, y = self._points("walls", np.int32, grid)
        edges = self._numbers("walls", np.int32, 1, len(x) - 2)
        self._check("walls", len(edges) > 0)
        count = _cells_of(grid)
        firsts = self._firsts("walls", count, len(edges))
        # A spare row of empty cells, for a line that rounding takes just past the grid's last row or column.
        cells = table(EdgeCell, count + grid.columns + 2, first_edge=len(edges))
        columns(cells)["first_edge"][: count + 1] = firsts
        columns(cells)["skip"][:count] = self._numbers("walls", np.int16, 0, _MAX_SKIP, count)
        columns(cells)["is_inside"][:count] = self._numbers("walls", np.uint8, 0, 1, count)
        vertices = table(Vertex, len(x), x=x, y=y)
        return Space(
            origin_x, origin_y, unit, vertices, grid, cells, edges, table(DoorBox, 0), table(DoorEdge, 0)
        )

    def _choice(self, spaces: list[Space]) -> Space:
        index = self.whole()
        self._check("walls", 0 <= index < len(spaces))
        return spaces[index]

    def _costs(self, grid: Grid) -> Table[CostCell]:
        costs = self._numbers("costs", np.float32, 1, _MAX_COST)
        self._check("costs", len(costs) in (0, _cells_of(grid)))
        skips = self._numbers("costs", np.int16, 0, _MAX_SKIP, len(costs))
        return table(CostCell, len(costs), cost=costs, skip=skips)

    def _outline(self) -> Walls:
        rings = self.each(self._ring)
        self._check("doors", len(rings) > 0)
        numbers = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
        return Walls.from_rings(np.concatenate(rings), numbers)

    def _ring(self) -> NDArray[Any]:
        x = self._numbers("doors", np.float64, -LARGEST, LARGEST)
        self._check("doors", len(x) >= _LEAST_RING)
        return np.column_stack([x, self._numbers("doors", np.float64, -LARGEST, LARGEST, len(x))])

    def _grid(self, part: str, least_side: float = _SMALLEST, reach: float = LARGEST) -> Grid:
        left, top = self._number(part, -reach, reach), self._number(part, -reach, reach)
        grid = Grid(left, top, self._number(part, least_side, reach), self.whole(), self.whole())
        for start, count in ((left, grid.columns), (top, grid.rows)):
            self._check(part, 1 <= count <= _MAX_GRID_SIDE and start + count * grid.side <= reach)
        return grid

    def _points(self, part: str, dtype: DTypeLike, grid: Grid) -> tuple[NDArray[Any], NDArray[Any]]:
        """An array of x and an array of y, all on a grid."""
        x = self._numbers(part, dtype, -LARGEST, LARGEST)
        y = self._numbers(part, dtype, -LARGEST, LARGEST, len(x))
        for offsets, count in ((x - grid.left, grid.columns), (y - grid.top, grid.rows)):
            self._check(part, ((offsets >= 0) & (offsets < count * grid.side)).all())
        return x, y

    def _firsts(self, part: str, groups: int, items: int) -> NDArray[np.int32]:
        """Where each group starts in a list of items, and then where the last group ends."""
        firsts = self._numbers(part, np.int32, 0, items, groups + 1)
        self._check(part, firsts[0] == 0 and firsts[-1] == items and (np.diff(firsts) >= 0).all())
        return firsts

    def _numbers(
        self, part: str, dtype: DTypeLike, least: float, most: float, count: int | None = None
    ) -> NDArray[Any]:
        numbers = self.array(dtype)
        self._check(part, count in (None, len(numbers)))
        if len(numbers):
            with np.errstate(invalid="ignore"):  # a NaN fails the check, and needs no warning
                self._check(part, least <= float(numbers.min()) and float(numbers.max()) <= most)
        return numbers

    def _number(self, part: str, least: float, most: float) -> float:
        number = self.real()
        self._check(part, least <= number <= most)
        return number

    def _check(self, part: str, holds: object) -> None:
        if not holds:
            raise self.damaged(f"its {part} are not valid")
