"""A match frame by frame, for web/live.js to draw while it is being played."""

import json
from collections.abc import Sequence

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.games.filming import Brief, Filmable, Sheet, Viewable
from fieldcraft.games.protocol import Game, Match
from fieldcraft.maps.level import Level
from fieldcraft.replay.container import Reel
from fieldcraft.replay.recording import Billing, pack

_DECIMALS = 4


class Broadcast:
    """Of a match that has not begun. `opening` is a replay of its first frame."""

    def __init__(self, game: Game, match: Match, bots: Sequence[Bot], level: Level | None) -> None:
        if not (isinstance(game, Viewable) and isinstance(match, Filmable)):
            raise InputError(f"The game '{game.vocabulary.game}' cannot be watched live.")
        brief, reel = Brief(level, hide_source=True, is_live=True), Reel()
        self._match, self._cameras = match, match.cameras(brief)
        reel.add(self._film())
        about = Billing(game, bots).describe(brief) | {"start": 0, "interval": 1, "result": None}
        self.opening = pack(self._cameras, reel, about)

    def frame(self) -> str:
        """JSON. Call it once after each tick."""
        sheets = {
            name: {
                key: column.astype(np.float64).ravel().round(_DECIMALS).tolist()
                for key, column in sheet.columns.items()
            }
            for name, sheet in self._film().items()
        }
        return json.dumps({"seconds": self._match.game_seconds, "sheets": sheets}, separators=(",", ":"))

    def _film(self) -> dict[str, Sheet]:
        for camera in self._cameras:
            camera.capture()
        return {name: sheet for camera in self._cameras for name, sheet in camera.collect().items()}
