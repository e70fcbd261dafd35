"""The varied family of generated maps: towns, dungeons and fields.

The seed sets the size, the openness and the distance between the bases. Every edit is repeated at 180
degrees, so both sides are equal. Only whole numbers are used, so every platform draws the same cells.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow parts on first use
import shapely

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.maps.level import Level, Marker

_SHORT_SIDES = (21, 25, 29, 35, 41, 49, 57, 67, 79, 95)  # cells; a map's is between two neighbours of these
_MAX_LONG_SIDE = 145  # cells
_MAX_FIELD_SIDES = (111, 75)  # cells; a field is nearly all floor, so a larger one is slow to prepare
_CLEARING = 2  # cells of floor on each side of a base's cell and the flag's
_LEAST_BASE_DISTANCE = 10  # cells from the flag, so that the teams start out of each other's range


class _Box(NamedTuple):
    """A rectangle of cells, from its top left cell."""

    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def cells(self) -> tuple[slice, slice]:
        """The index of the rectangle in a grid, without any part that is outside."""
        return (
            slice(max(self.y, 0), max(self.y + self.height, 0)),
            slice(max(self.x, 0), max(self.x + self.width, 0)),
        )

    def grown(self, margin: int) -> "_Box":
        return _Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)


class _Canvas:
    """The grid inside a map's outer wall, at first all rock, with the seeded random numbers that shape it."""

    def __init__(self, seed: int, largest: tuple[int, int]) -> None:
        # NumPy promises that this generator's numbers never change, so a map's name always means that map.
        self._random = np.random.RandomState(seed % 2**32)
        step = self.between(1, len(_SHORT_SIDES) - 1)
        rows = self.between(_SHORT_SIDES[step - 1], _SHORT_SIDES[step])
        columns = max(rows * self.between(100, 190) // 100, 4 * _LEAST_BASE_DISTANCE - 5)
        # Both are odd, so that the flag stands in the middle of a cell.
        self.columns = (min(columns, largest[0]) | 1) - 2
        self.rows = (min(rows, largest[1]) | 1) - 2
        self.floor = np.zeros((self.rows, self.columns), bool)
        self.whole = _Box(0, 0, self.columns, self.rows)
        self.centre = _Box(*self.whole.middle, 1, 1)

    def between(self, least: int, most: int) -> int:
        """A random whole number, which may be either bound."""
        return int(self._random.randint(least, most + 1, dtype=np.int32))

    def chance(self, percent: int) -> bool:
        return self.between(1, 100) <= percent

    def somewhere(self, within: _Box, width: int, height: int) -> _Box:
        """A rectangle at a random place in another, shrunk if it does not fit."""
        width, height = min(width, within.width), min(height, within.height)
        x = within.x + self.between(0, within.width - width)
        return _Box(x, within.y + self.between(0, within.height - height), width, height)

    def opposite(self, box: _Box) -> _Box:
        """The rectangle turned by 180 degrees about the centre."""
        return box._replace(x=self.columns - box.x - box.width, y=self.rows - box.y - box.height)

    def carve(self, box: _Box) -> None:
        """Turn a rectangle, and its opposite, into floor."""
        self.floor[box.cells] = self.floor[self.opposite(box).cells] = True

    def fill(self, box: _Box) -> None:
        """Turn a rectangle, and its opposite, into wall."""
        self.floor[box.cells] = self.floor[self.opposite(box).cells] = False

    def place(self, boxes: list[_Box], gap: int) -> None:
        """Add an obstacle made of `boxes`, if `gap` cells of floor would remain all round it."""
        taken = [self.centre.grown(_CLEARING), *map(self.opposite, boxes)]
        for margin in (box.grown(gap) for box in boxes):
            if not self.floor[margin.cells].all() or any(_overlap(margin, other) for other in taken):
                return
        for box in boxes:
            self.fill(box)


def _overlap(one: _Box, other: _Box) -> bool:
    return -one.width < one.x - other.x < other.width and -one.height < one.y - other.y < other.height


def _town(canvas: _Canvas) -> None:
    """Streets between houses, yards and parks"""
    canvas.carve(canvas.whole)
    street = canvas.between(2, 5)
    longest_block = canvas.between(9, 14) + canvas.rows // 8
    open_percent = canvas.between(5, 45)
    half = _Box(0, 0, canvas.columns // 2 - street // 2, canvas.rows)
    for block in _blocks(canvas, half, street, longest_block):
        if not canvas.chance(open_percent):
            _house(canvas, block)
        elif min(block.width, block.height) >= 6 and canvas.chance(50):
            _yard(canvas, block)
        else:
            for _ in range(block.width * block.height // 20):
                side = canvas.between(1, 2)
                canvas.place([canvas.somewhere(block, side, side)], gap=2)
    canvas.carve(canvas.centre.grown(canvas.between(_CLEARING, _CLEARING + canvas.rows // 10)))


def _blocks(canvas: _Canvas, area: _Box, street: int, longest: int) -> Iterator[_Box]:
    """The blocks left by cutting `area` in two with a street, again and again. Later streets are narrower."""
    length = max(area.width, area.height)
    if length <= longest:
        yield area
        return
    first = (length - street) * canvas.between(35, 65) // 100
    skip = first + street
    if area.width > area.height:
        parts = area._replace(width=first), area._replace(x=area.x + skip, width=length - skip)
    else:
        parts = area._replace(height=first), area._replace(y=area.y + skip, height=length - skip)
    for part in parts:
        yield from _blocks(canvas, part, max(2, street - canvas.between(0, 1)), longest)


def _house(canvas: _Canvas, block: _Box) -> None:
    """Two overlapping wings, which leave some corners of the block free."""
    width, height = block.width, block.height
    canvas.fill(canvas.somewhere(block, width, canvas.between(height // 2 + 1, height)))
    canvas.fill(canvas.somewhere(block, canvas.between(width // 2 + 1, width), height))


def _yard(canvas: _Canvas, block: _Box) -> None:
    """A fence round the block, with a gate in each of two opposite sides."""
    inside = block.grown(-1)
    canvas.fill(block)
    canvas.carve(inside)
    gate = canvas.somewhere(inside, 2, 2)
    if canvas.chance(50):
        canvas.carve(gate._replace(x=block.x, width=block.width))
    else:
        canvas.carve(gate._replace(y=block.y, height=block.height))


def _dungeon(canvas: _Canvas) -> None:
    """Rooms and halls joined by corridors, with loops and dead ends"""
    largest_room = canvas.between(7, 10 + canvas.rows // 5)
    widest_corridor = canvas.between(2, 5)
    loop_percent = canvas.between(25, 80)
    rooms = [canvas.centre.grown(canvas.between(_CLEARING, largest_room // 3 + 1))]
    canvas.carve(rooms[0])
    # The first room after the flag's is at one end, so that there is always a place for a base.
    within = canvas.whole._replace(width=canvas.columns // 5)
    for _ in range(canvas.floor.size // canvas.between(25, 90) + 8):
        room = canvas.somewhere(within, canvas.between(5, largest_room), canvas.between(5, largest_room))
        if not canvas.floor[room.grown(2).cells].any() or len(rooms) == 1:
            canvas.carve(room)
            rooms += [room, canvas.opposite(room)]
        within = canvas.whole._replace(width=canvas.columns // 2 - 1)

    # Each room is joined to the nearest that is closer to the flag, and some to the second nearest too.
    joined = rooms[:1]
    for room in sorted(rooms[1::2], key=lambda room: _steps(room, rooms[0])):
        nearest = sorted(joined, key=lambda other: _steps(room, other))
        for other in nearest[: 2 if canvas.chance(loop_percent) else 1]:
            _corridor(canvas, room, other, canvas.between(2, widest_corridor))
        joined += [room, canvas.opposite(room)]
    for room in rooms[1::2]:
        for _ in range(room.width * room.height // 60):
            canvas.place([canvas.somewhere(room, 2, 2)], gap=2)


def _steps(one: _Box, other: _Box) -> int:
    """The distance between the middles of two rectangles, along rows and columns."""
    return sum(abs(a - b) for a, b in zip(one.middle, other.middle, strict=True))


def _corridor(canvas: _Canvas, one: _Box, other: _Box, width: int) -> None:
    """Join two rooms by a corridor with one right-angled turn."""
    start, end = canvas.somewhere(one, width, width), canvas.somewhere(other, width, width)
    canvas.carve(_Box(min(start.x, end.x), start.y, abs(start.x - end.x) + width, width))
    canvas.carve(_Box(end.x, min(start.y, end.y), width, abs(start.y - end.y) + width))


def _field(canvas: _Canvas) -> None:
    """Open ground with scattered rocks, thickets and walls"""
    canvas.carve(canvas.whole)
    gap = canvas.between(2, 4)
    largest = canvas.between(4, 7 + canvas.rows // 8)
    wall_percent = canvas.between(0, 60)
    for _ in range(canvas.floor.size // canvas.between(25, 160) + 6):
        if canvas.chance(wall_percent):
            length = canvas.between(4, largest + 4)
            boxes = [canvas.somewhere(canvas.whole, *((length, 1) if canvas.chance(50) else (1, length)))]
        else:
            side = canvas.between(2, largest)
            patch = canvas.somewhere(canvas.whole, side, side)
            # Each is over half as wide and high as the patch, so they all overlap.
            boxes = [
                canvas.somewhere(patch, *(canvas.between(side // 2 + 1, side) for _ in range(2)))
                for _ in range(3)
            ]
        canvas.place(boxes, gap)


# The function that draws each kind of map. `fieldcraft list` prints its docstring as the kind's summary.
VARIED_KINDS: dict[str, Callable[[_Canvas], None]] = {"town": _town, "dungeon": _dungeon, "field": _field}


def draw_varied_map(kind: str, seed: int) -> Level:
    """The map of one of `VARIED_KINDS` that has this seed."""
    largest = _MAX_FIELD_SIDES if kind == "field" else (_MAX_LONG_SIDE, _SHORT_SIDES[-1])
    canvas = _Canvas(derive_key(kind, seed), largest)
    VARIED_KINDS[kind](canvas)
    pieces, _ = scipy.ndimage.label(canvas.floor)
    canvas.floor = pieces == pieces[canvas.centre.y, canvas.centre.x]
    base = _choose_base(canvas)
    canvas.carve(base.grown(_CLEARING))

    places = [("base", base), ("base", canvas.opposite(base)), ("flag", canvas.centre)]
    # The outer wall moves each cell by one, and a marker stands in the middle of its cell.
    markers = [Marker(shapely.Point(cell.x + 1.5, cell.y + 1.5), name) for name, cell in places]
    return Level.from_grid(np.pad(canvas.floor, 1), markers=markers, name=f"{kind}:{seed}")


def _choose_base(canvas: _Canvas) -> _Box:
    """A cell of floor in the left half, from a third of the way out from the flag to the farthest corner."""
    inner = np.zeros_like(canvas.floor)
    inner[_CLEARING:-_CLEARING, _CLEARING : canvas.centre.x] = True
    y, x = np.nonzero(canvas.floor & inner)
    squares = (x - canvas.centre.x) ** 2 + (y - canvas.centre.y) ** 2
    wanted = max(int(squares.max()) * canvas.between(33, 100) ** 2 // 100**2, _LEAST_BASE_DISTANCE**2)
    # Of the cells at about that distance, take one of those with the most floor round them.
    near = np.flatnonzero((squares >= wanted) & (squares <= squares[squares >= wanted].min() * 5 // 4))
    cells = [_Box(int(x[index]), int(y[index]), 1, 1) for index in near]
    room = [int(canvas.floor[cell.grown(_CLEARING).cells].sum()) for cell in cells]
    best = np.flatnonzero(np.array(room) == max(room))
    return cells[int(best[canvas.between(0, len(best) - 1)])]
