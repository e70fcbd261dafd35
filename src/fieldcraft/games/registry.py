"""Finding games and bots by name."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcraft.brains.bot import Bot, compile_text, named, python_bot
from fieldcraft.brains.language.blocks import declared_game
from fieldcraft.brains.language.library import read_source
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName
from fieldcraft.games.ctf.game import CaptureTheFlag
from fieldcraft.games.protocol import Game
from fieldcraft.games.space.game import Space

if TYPE_CHECKING:
    from fieldcraft.games.learning import Learning

GAMES: dict[str, Game] = {"ctf": CaptureTheFlag(), "space": Space()}
DEFAULT_GAME = "ctf"

BotLike = Bot | FileName | type


def find_game(name: str) -> Game:
    if name.casefold() not in GAMES:
        raise InputError(f"There is no game '{name}'.{suggest(name, GAMES)}")
    return GAMES[name.casefold()]


def find_learning(name: str) -> "Learning":
    """Imported only now, since it loads the game's kernels."""
    if name == "ctf":
        from fieldcraft.games.ctf.learning import CtfLearning

        return CtfLearning()
    if name == "space":
        from fieldcraft.games.space.learning import SpaceLearning

        return SpaceLearning()
    raise InputError(f"There is no environment for the game {name!r}. Choose from: {', '.join(GAMES)}.")


def as_bot(source: BotLike, game: str | None) -> Bot:
    if isinstance(source, Bot):
        return source
    if isinstance(source, type):
        return python_bot(source, find_game(game or getattr(source, "game", DEFAULT_GAME)).vocabulary)
    return named(source, partial(_load, game=game))


def vocabulary_for(text: str, file: str, game: str | None) -> Vocabulary:
    """That of `game`, or else of the one that the bot declares."""
    declared, line = declared_game(text) or (DEFAULT_GAME, None)
    if game is None and declared not in GAMES:
        cure = f"{suggest(declared, GAMES)} For a game of your own, give its vocabulary."
        raise InputError(f"There is no game '{declared}'.{cure}", file=file, line=line)
    return find_game(game or declared).vocabulary


def python_class(source: FileName) -> tuple[Path, str | None] | None:
    """The file and the class's name, if the source is written `file.py` or `file.py:Class`."""
    found = re.fullmatch(r"(.*\.py)(?::(\w+))?", str(source), re.IGNORECASE)
    return (Path(found[1]), found[2]) if found else None


def _load(source: FileName, game: str | None) -> Bot:
    if python := python_class(source):
        from fieldcraft.brains.scripts import find_class  # checking a bot file needs no Numba

        return as_bot(find_class(*python, kind="bot", method="decide(self, senses)"), game)
    path = _find(source)
    text = read_source(path)
    return compile_text(text, vocabulary_for(text, str(path), game), name=path.stem, file=str(path))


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
