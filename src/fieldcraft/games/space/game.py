"""The space game's entry point. No kernel is imported before `prepare`, so that `check` is quick."""

from pathlib import Path
from typing import TYPE_CHECKING

from fieldcraft.brains.bot import compile_text
from fieldcraft.games.protocol import GameFolder
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.vocabulary import VOCABULARY

if TYPE_CHECKING:
    from fieldcraft.games.space.arena import SpaceArena
    from fieldcraft.maps.level import Level


class Space(GameFolder):
    """The `Game` that the registry lists as "space"."""

    folder = Path(__file__).parent
    viewer = folder / "web"
    vocabulary = VOCABULARY
    summary = "Planet Pi4: any number of teams of ships fight for kills and upgrades in an asteroid belt"
    rules_version = 2
    settings = SpaceSettings
    team_counts = range(2, 257)
    default_map = None
    prepares_in_parallel = False
    baseline = "fsm"

    def prepare(self, level: "Level | None", settings: SpaceSettings) -> "SpaceArena":
        from fieldcraft.games.space.arena import SpaceArena

        # Load or compile the engine now, so that no match is charged for it.
        idler = compile_text("WAIT", VOCABULARY, name="idler", file="idler")
        kernels = settings.model_dump(include={"overlay", "dead_reckoning", "hit_authority"})
        SpaceArena(SpaceSettings(team_size=1, **kernels)).start([idler, idler], seed=0)
        return SpaceArena(settings)
