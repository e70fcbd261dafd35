"""Finding games and bots by name."""

from dataclasses import replace
from pathlib import Path

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler import compile_bot, declared_game, read_source
from fieldcraft.core.errors import InputError, blaming, suggest
from fieldcraft.core.files import FileName
from fieldcraft.games.ctf.game import CaptureTheFlag
from fieldcraft.games.protocol import Game

GAMES: dict[str, Game] = {"ctf": CaptureTheFlag()}
DEFAULT_GAME = "ctf"


def find_game(name: str) -> Game:
    if name.casefold() not in GAMES:
        raise InputError(f"There is no game '{name}'.{suggest(name, GAMES)}")
    return GAMES[name.casefold()]


def load_bot(source: FileName, *, game: str | None = None) -> Bot:
    """Read and check a bot, given as a file, a bundled name or `name=file`.

    The game is the one that the bot declares, or else capture the flag. Raises BotError if it has errors.
    """
    name, equals, rest = str(source).partition("=")
    if equals and name and rest and not Path(source).exists():
        return replace(_load(rest, game), name=name)
    return _load(source, game)


def as_bot(source: Bot | FileName, game: str | None) -> Bot:
    return source if isinstance(source, Bot) else load_bot(source, game=game)


def _load(source: FileName, game: str | None) -> Bot:
    path = _find(source)
    text = read_source(path)
    with blaming(path):
        declared, line = declared_game(text) or (DEFAULT_GAME, None)
    if game is None and declared not in GAMES:
        raise InputError(f"There is no game '{declared}'.{suggest(declared, GAMES)}", file=path, line=line)
    return compile_bot(text, find_game(game or declared).vocabulary, name=path.stem, file=str(path))


def _find(source: FileName) -> Path:
    path = Path(source)
    bundled = {name: file for game in GAMES.values() for name, file in game.bundled_bots.items()}
    if not path.is_file() and str(source) in bundled:
        return bundled[str(source)]
    if not path.exists():
        neighbours = [str(file) for ending in ("*.bot", "*.rules") for file in path.parent.glob(ending)]
        cure = suggest(str(source), [*bundled, *neighbours])
        raise InputError(f"There is no such file or bundled bot.{cure}", file=source)
    return path
