"""How a game sets itself out on a level, as JSON for the map editor: its pieces, and where bots can go."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from fieldcraft.core.errors import InputError, holding_warnings
from fieldcraft.core.settings import Settings
from fieldcraft.core.tables import Floats
from fieldcraft.games.protocol import HasSpawnLayout, SpawnLayout, SpawnPiece
from fieldcraft.maps.level import Level
from fieldcraft.studio.maps.edits import marked_places

_SAME_PLACE = 2  # bot diameters; a game may move a piece this far from its marker, to clear a wall


def describe_layout(game: HasSpawnLayout, level: Level, settings: Settings, points: Floats) -> dict[str, Any]:
    """The type Layout in web/map/types.js. `points` are those at which the bots' reach is wanted."""
    layout = None
    with holding_warnings() as warnings:
        try:
            layout = game.spawn_layout(level, settings)
        except InputError as error:
            warnings.insert(0, error.cause)
    pieces = _pieces(game.spawn_pieces(settings), level, layout, has_trouble=bool(warnings))
    return {
        "markers": list(pieces),
        "botSize": layout and layout.bot_size,
        "reach": layout and _reach(layout, points),
        "warnings": list(dict.fromkeys(map(_without_flags, warnings))),
    }


def _pieces(
    pieces: Sequence[SpawnPiece], level: Level, layout: SpawnLayout | None, *, has_trouble: bool
) -> Iterator[dict[str, Any]]:
    """Each piece where the user put it, even if the game cannot use that place, or else where the game does.

    A piece that is not in play is left out, unless it may be the cause of the game's warnings.
    """
    played = {(at.word, at.team): (at.x, at.y) for at in layout.pieces} if layout else {}
    for piece in pieces:
        alike = [other for other in pieces if other.word == piece.word]
        marked = list(marked_places(level, piece.word).values())
        in_match = played.get((piece.word, piece.team))
        if piece.place:
            source, place = "setting", piece.place
        elif len(marked) == len(alike):
            source, place = "marker", marked[alike.index(piece)]
        elif in_match:
            source, place = "game", in_match
        else:
            continue
        if piece.is_in_play or has_trouble:
            is_elsewhere = layout and in_match and math.dist(place, in_match) > _SAME_PLACE * layout.bot_size
            described = {"word": piece.word, "team": piece.team, "x": place[0], "y": place[1]}
            yield described | {"source": source, "playedAt": in_match if is_elsewhere else None}


def _reach(layout: SpawnLayout, points: Floats) -> str:
    """A digit for each point: 2 if a bot can stand there, 1 if it can come close, and otherwise 0."""
    grid = layout.grid
    into_corners = math.ceil(layout.bot_size / grid.cell_size)  # steps of one cell, across or down
    is_close = ndimage.binary_dilation(layout.standable, iterations=into_corners, mask=grid.clearance > 0)
    is_close = ndimage.binary_dilation(is_close, np.ones((3, 3), bool), mask=~grid.fits(0))  # cells at walls
    reach = is_close.astype(int) + layout.standable
    columns, rows = np.floor(grid.to_grid(points.reshape(-1, 2))).T
    return "".join(map(str, ndimage.map_coordinates(reach, [rows, columns], order=0).tolist()))


def _without_flags(message: str) -> str:
    """A game's message, without the advice to use a flag of the command line."""
    return " ".join(part for part in re.split(r"(?<=\.) ", message) if not re.search(r" --\w", part))
