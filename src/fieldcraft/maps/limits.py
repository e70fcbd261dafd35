"""How big a map may be. Readers check before they spend the memory."""

from fieldcraft.core.errors import InputError

MAX_SIDE = 8192  # cells
MAX_WALL_EDGES = 500_000


def check_grid_size(columns: int, rows: int) -> None:
    if max(columns, rows) > MAX_SIDE:
        raise InputError(
            f"The map is {columns} x {rows} cells, over the limit of {MAX_SIDE} x {MAX_SIDE}. "
            "Crop it or scale it down."
        )


def check_wall_edges(count: int) -> None:
    if count > MAX_WALL_EDGES:
        raise InputError(
            f"The map has {count:,} wall edges, over the limit of {MAX_WALL_EDGES:,}. Crop or simplify it."
        )
