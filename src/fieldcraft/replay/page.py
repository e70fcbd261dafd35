"""A replay as one self-contained HTML page.

Each JavaScript module becomes a data: URL in an import map, so the browser runs the same files that the
studio serves, with no build step. The page's content security policy forbids it to reach the network.
"""

import base64
import binascii
import html
import json
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.games.kit.recording import HasViewer
from fieldcraft.games.protocol import Game

_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.\.?/[^"]+(?=";)')
_PAYLOAD = re.compile(r"""<script[^<>]* id=["']?fieldcraft-replay["']?[^<>]*>([^<]*)(<?)""")
_PACKAGE = Path(__file__).parents[1]
_PLAYER_FOLDERS = ("web", "replay/web")  # the shared library, and the player


def build_page(data: bytes, title: str, game: Game | None) -> str:
    """The page for a replay's bytes. It has `game`'s viewer, or with None the default viewer."""
    files = web_files([game] if game else [])
    modules = {name: _data_url(name, file) for name, file in files.items() if file.suffix == ".js"}
    parts = {
        "title": html.escape(title),
        "style": "\n".join(file.read_text("utf-8") for file in files.values() if file.suffix == ".css"),
        "imports": json.dumps({"imports": modules}, indent=0),
        "viewer": f"{_viewer_folder(game)}/viewer.js" if game else "replay/web/default-viewer.js",
        "data": base64.b64encode(data).decode(),
    }
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], template)


def extract_data(page: str) -> bytes:
    """The bytes of the replay in a page. None of the page's scripts is run."""
    if not (found := _PAYLOAD.search(page)):
        raise InputError("This is not a Fieldcraft replay. One is made by `fieldcraft match --replay`.")
    if not found[2]:
        raise InputError("This replay is damaged: it has been cut short.")
    try:
        return base64.b64decode(found[1].encode())
    except binascii.Error:
        raise InputError("This replay is damaged: its data cannot be read.") from None


def _data_url(name: str, file: Path) -> str:
    """A module as a data: URL. Such a URL has no folder, so relative imports become import-map names."""
    folder = posixpath.dirname(name)
    text = _RELATIVE_IMPORT.sub(lambda at: posixpath.normpath(f"{folder}/{at[0]}"), file.read_text("utf-8"))
    source = f"{text}//# sourceURL={name}\n"
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


def web_files(games: Iterable[Game]) -> dict[str, Path]:
    """The scripts and styles of the player and of these games' viewers, by the paths that import them."""
    folders = {folder: _PACKAGE / folder for folder in _PLAYER_FOLDERS}
    folders |= {_viewer_folder(game): game.viewer for game in games if isinstance(game, HasViewer)}
    return {
        f"{place}/{file.relative_to(folder).as_posix()}": file
        for place, folder in folders.items()
        for file in sorted(folder.rglob("*"))
        if file.suffix in (".js", ".css")
    }


def _viewer_folder(game: Game) -> str:
    return f"games/{game.vocabulary.game}/web"
