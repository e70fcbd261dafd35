"""A replay as one page that needs nothing else.

Each module becomes a data: address in an import map, so the browser runs the same files that the studio
serves, with no build step. The page's own policy forbids it to reach the network.
"""

import base64
import binascii
import html
import json
import posixpath
import re
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import Game
from fieldcraft.replay.assets import PLAYER, assets, viewer_folder

_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.\.?/[^"]+(?=";)')
_PAYLOAD = re.compile(r"""<script[^<>]* id=["']?fieldcraft-replay["']?[^<>]*>([^<]*)(<?)""")


def as_page(data: bytes, title: str, game: Game | None) -> str:
    """`game` is the one whose viewer is to draw it, if any is."""
    files = assets([game] if game else [])
    modules = {name: _address(name, file) for name, file in files.items() if file.suffix == ".js"}
    parts = {
        "title": html.escape(title),
        "style": "\n".join(file.read_text("utf-8") for file in files.values() if file.suffix == ".css"),
        "imports": json.dumps({"imports": modules}, indent=0),
        "viewer": f"{viewer_folder(game)}/viewer.js" if game else f"{PLAYER}/plain.js",
        "data": base64.b64encode(data).decode(),
    }
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], template)


def data_in(page: str) -> bytes:
    if not (found := _PAYLOAD.search(page)):
        raise InputError("This is not a Fieldcraft replay. One is made by `fieldcraft match --replay`.")
    if not found[2]:
        raise InputError("This replay is damaged: it has been cut short.")
    try:
        return base64.b64decode(found[1].encode())
    except binascii.Error:
        raise InputError("This replay is damaged: its data cannot be read.") from None


def _address(name: str, file: Path) -> str:
    """A data: address has no folder for an import to start from, so each is given its name in the map."""
    folder = posixpath.dirname(name)
    text = _RELATIVE_IMPORT.sub(lambda at: posixpath.normpath(f"{folder}/{at[0]}"), file.read_text("utf-8"))
    source = f"{text}//# sourceURL={name}\n"
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
