"""Limits on the size of a map. Readers check a limit before they spend the memory that it protects."""

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import KILOBYTE, MEGABYTE

MAX_GRID_SIDE = 8192  # columns, or rows
MAX_CELLS = MAX_GRID_SIDE**2  # in all layers together; at four bytes a tile, this fills the largest file
MAX_CELL_VALUES = 100_000  # distinct values in one layer of cells
MAX_WALL_EDGES = 500_000  # straight segments, in all outlines together
MAX_ELEMENTS = 3_000_000  # XML tags, or JSON lists and objects: each takes 100 bytes or more once parsed
MAX_NESTING = 100  # levels of XML or YAML
MAX_COORDINATE = 1e12  # beyond this, a float64 cannot place a wall to a thousandth of a unit
MAX_FILE_NUMBER = 1e9  # the magnitude of a position, size or angle in an editor's file
MAX_HEIGHT = 1e6  # pixels between black and white in a heightmap
MAX_COLOURS_NAMED = 64  # in the `walls` and `floor` options of an image
MAX_YAML_BYTES = 64 * KILOBYTE
MAX_TEXT_GRID_BYTES = 72 * MEGABYTE  # the largest grid, and some to spare


def check_grid_size(columns: int, rows: int) -> None:
    """Raise `InputError` if a grid is too wide or too tall."""
    if max(columns, rows) > MAX_GRID_SIDE:
        limit = f"the limit of {MAX_GRID_SIDE} x {MAX_GRID_SIDE}"
        raise InputError(f"The map is {columns} x {rows} cells, over {limit}. Crop it or scale it down.")


def check_wall_edges(count: int) -> None:
    """Raise `InputError` if `count` wall edges are too many."""
    check_total(count, MAX_WALL_EDGES, "wall edges", cure="Crop or simplify it.")


def check_total(count: int, limit: int, things: str, cure: str = "Crop or split it.") -> None:
    """Raise `InputError` if `count` is over `limit`. `things` says what was counted, in the plural."""
    if count > limit:
        raise InputError(f"The map has {count:,} {things}, over the limit of {limit:,}. {cure}")
