"""Capture the flag as a Game. It imports no kernel until a level is prepared, so that `check` is quick."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.vocabulary import TWO_FLAGS_WORDS, VOCABULARY
from fieldcraft.games.protocol import GameFolder, SpawnLayout, SpawnMarker, SpawnPiece

if TYPE_CHECKING:
    from fieldcraft.games.ctf.arena import CtfArena
    from fieldcraft.maps.level import Level


class CaptureTheFlag(GameFolder):
    """The `Game` that is registered as "ctf"."""

    folder = Path(__file__).parent
    viewer = folder / "web"
    vocabulary = VOCABULARY
    summary = "Capture the flag: two teams and one neutral flag, or with mode=two_flags a flag each"
    rules_version = 2
    settings = CtfSettings
    team_counts = range(2, 3)
    default_map = "lanes"
    baseline = "rusher"
    prepares_in_parallel = True
    added_steps = frozenset({"Camp randomEnemy", "Camp nearestEnemy"})

    def prepare(self, level: "Level | None", settings: CtfSettings) -> "CtfArena":
        from fieldcraft.games.ctf.arena import CtfArena, compile_engine_in_background
        from fieldcraft.games.ctf.level_cache import baked_level

        assert level is not None
        compile_engine_in_background(settings.mode)
        return CtfArena(baked_level(level, settings), settings)

    def unused_words(self, settings: CtfSettings) -> frozenset[str]:
        return TWO_FLAGS_WORDS if settings.mode == "classic" else frozenset()

    def spawn_pieces(self, settings: CtfSettings) -> tuple[SpawnPiece, ...]:
        bases = (SpawnPiece("base", team, place) for team, place in enumerate(settings.bases or (None, None)))
        return *bases, SpawnPiece("flag", None, settings.flag, is_in_play=settings.mode == "classic")

    def spawn_layout(self, level: "Level", settings: CtfSettings) -> SpawnLayout:
        from fieldcraft.games.ctf.level_cache import baked_level

        baked = baked_level(level, settings)
        places = zip(self.spawn_pieces(settings), baked.grid.to_level(baked.landmarks).tolist(), strict=True)
        markers = tuple(SpawnMarker(piece.word, piece.team, *at) for piece, at in places if piece.is_in_play)
        standable = np.zeros(baked.grid.clearance.shape, bool)
        standable.flat[baked.tables.floor] = True
        bot_size = float(baked.rules[0].diameter * baked.grid.cell_size)
        return SpawnLayout(markers, bot_size, baked.grid, standable)
