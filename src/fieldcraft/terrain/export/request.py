"""What the user asked of an export."""

import math
from dataclasses import dataclass

from fieldcraft.core.errors import InputError


@dataclass(frozen=True)
class Request:
    show: tuple[str, ...]  # empty for the export's own choice
    resolution: float | None  # the side of a grid's cell

    def __post_init__(self) -> None:
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise InputError(f"The resolution must be a positive length, not {self.resolution}.")
