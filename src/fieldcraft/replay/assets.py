"""The files of the player and of games' viewers, by the paths at which they import each other."""

from collections.abc import Iterable
from pathlib import Path

from fieldcraft.games.filming import Viewable
from fieldcraft.games.protocol import Game

PLAYER = "replay/web"


def assets(games: Iterable[Game]) -> dict[str, Path]:
    """A viewer is placed as if its game were bundled, so it reaches the player by the same relative paths."""
    folders = {PLAYER: Path(__file__).with_name("web")}
    folders |= {viewer_folder(game): game.viewer for game in games if isinstance(game, Viewable)}
    return {
        f"{place}/{file.relative_to(folder).as_posix()}": file
        for place, folder in folders.items()
        for file in sorted(folder.rglob("*"))
        if file.suffix in (".js", ".css")
    }


def viewer_folder(game: Game) -> str:
    return f"games/{game.vocabulary.game}/web"
