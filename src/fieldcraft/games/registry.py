"""Finding a game or a bot from a name, a file or a class."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from fieldcraft.brains.bot import (
    Bot,
    compile_source,
    compile_text,
    is_brain_file,
    load_named,
    origin_of,
    program_of,
    python_bot,
    read_brain,
)
from fieldcraft.brains.compiler.compile import suggesting_game
from fieldcraft.brains.compiler.parser import declared_game
from fieldcraft.brains.compiler.sources import read_source
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName, is_file
from fieldcraft.core.user_code import find_class, hash_of
from fieldcraft.games.ctf.game import CaptureTheFlag
from fieldcraft.games.custom.game import CustomGame, CustomVocabulary
from fieldcraft.games.custom.snapshot import CustomRules
from fieldcraft.games.protocol import External, Game, as_external, passed_file_of
from fieldcraft.games.space.game import Space

if TYPE_CHECKING:
    from fieldcraft.games.kit.vector_env import GameEnv

GAMES: dict[str, Game] = {"ctf": CaptureTheFlag(), "space": Space()}
DEFAULT_GAME = "ctf"

BotLike = Bot | FileName | type
GameLike: TypeAlias = FileName | CustomRules | type[CustomRules] | Game

_OWN_GAME = " A game of your own is given as --game file.py:Class, or --game file.toml."


def as_game(source: GameLike) -> Game:
    """The game for a bundled name, `file.py:Class`, `file.toml`, a class or an instance.

    A Python file is run. The command of a TOML file is not started until a match is played.
    """
    is_game = isinstance(source, CustomGame) or as_external(cast(Game, source))
    if is_game or any(source is game for game in GAMES.values()):
        return cast(Game, source)
    if isinstance(source, Vocabulary):
        raise InputError("A Vocabulary is not a whole game. To load a bot for it, give it as `vocabulary=`.")
    if not isinstance(source, str | PathLike):
        return _adopt(source)
    if python := split_python_source(source):
        path, name = python
        return _run_game(path, name, (path.resolve(), hash_of(path)))
    if names_external_game(source):
        path = Path(source)
        return _load_external_game(path, (path.absolute(), hash_of(path)))
    return find_game(str(source))


def names_external_game(source: FileName | None) -> bool:
    """Whether a game's name is that of a vocabulary file, and so of a game in another process."""
    return str(source).lower().endswith(".toml")


def find_game(name: str) -> Game:
    """A bundled game. This runs nothing, so the name may come from a stored file or another machine."""
    if name.casefold() not in GAMES:
        raise InputError(f"There is no game '{name}'.{suggest(name, GAMES)}{_OWN_GAME}")
    return GAMES[name.casefold()]


def game_of(bot: Bot) -> Game:
    vocabulary = program_of(bot).vocabulary
    return vocabulary.owner if isinstance(vocabulary, CustomVocabulary) else find_game(bot.game)


def custom_class_of(game: Game) -> type | None:
    """The user's class behind a game, unless it is bundled."""
    return game.origin if isinstance(game, CustomGame) else None


def env_of(game: Game) -> "GameEnv":
    """What `fieldcraft.envs` needs of a game. It is imported late, because it loads the game's kernels."""
    if external := as_external(game):
        cause = "A game in another process plays whole matches, so it cannot be a learning environment."
        raise InputError(cause, file=external.file)
    if isinstance(game, CustomGame):
        from fieldcraft.games.custom.env import CustomEnv

        return CustomEnv(game)
    if isinstance(game, Space):
        from fieldcraft.games.space.env import SpaceEnv

        return SpaceEnv()
    from fieldcraft.games.ctf.env import CtfEnv

    return CtfEnv()


def as_bot(source: BotLike, game: GameLike | None) -> Bot:
    """The bot for a Bot, a class, a file or a bundled name. With no `game`, the bot says which it is for."""
    rules = None if game is None else as_game(game)
    if isinstance(source, Bot):
        return source if rules is None else _for_game(source, rules)
    if isinstance(source, type):
        return _python_bot(source, rules)
    return load_named(_checked_source(source), partial(_load, game=rules))


def _python_bot(bot_class: type, game: Game | None) -> Bot:
    """A policy's class holds tables for the game that it was made for, and fits no other."""
    if as_external(game):
        cause = f"{bot_class.__name__} is a Python class, which a game in another process cannot run."
        raise InputError(f"{cause} Give a .bot file, or a file that the game reads.")
    own: Game | None = getattr(bot_class, "_policy_game", None)
    if own and game and own.vocabulary.game != game.vocabulary.game:
        game = own  # so that the match refuses it as a bot for another game
    game = game or own or find_game(getattr(bot_class, "game", DEFAULT_GAME))
    if own and repr(own.vocabulary._document) != repr(game.vocabulary._document):  # order matters
        cause = f"The vocabulary of '{game.vocabulary.game}' has changed since {bot_class.__name__} was made."
        raise InputError(f"{cause} Make the bot again from its saved Interface.")
    return python_bot(bot_class, game.vocabulary)


def _checked_source(source: object) -> FileName:
    if not isinstance(source, str | PathLike):
        cure = " Give each bot as an argument of its own." if isinstance(source, list | tuple) else ""
        raise InputError(f"A bot is a file, a bundled name, a Bot or a class, not {source!r}.{cure}")
    return cast(FileName, source)


def compile_for(text: str, game: GameLike | None, *, name: str, file: str) -> Bot:
    """A bot for `game`, or else for the one that it declares."""
    vocabulary = _vocabulary_for(text, file, game)
    others = [other.vocabulary for other in GAMES.values()] if game is None else []
    with suggesting_game(vocabulary, text, file, others):
        return compile_text(text, vocabulary, name=name, file=file)


def _vocabulary_for(text: str, file: str, game: GameLike | None) -> Vocabulary:
    """The vocabulary of `game`, or else of the game that the bot declares."""
    declared, line = declared_game(text) or (DEFAULT_GAME, None)
    if game is None and declared not in GAMES:
        cure = f"{suggest(declared, GAMES)} For a game of your own, give its vocabulary, or --game file.py."
        raise InputError(f"There is no game '{declared}'.{cure}", file=file, line=line)
    return as_game(declared if game is None else game).vocabulary


def split_python_source(source: FileName) -> tuple[Path, str | None] | None:
    """The file and the class's name, if the source is written `file.py` or `file.py:Class`."""
    found = re.fullmatch(r"(.*\.py)(?::(\w+))?", str(source), re.IGNORECASE)
    return (Path(found[1]), found[2]) if found else None


def _adopt(source: object) -> Game:
    game = CustomGame(source)
    _check_name(game, game.file)
    return game


def _check_name(game: Game, file: FileName | None) -> None:
    if (name := game.vocabulary.game).casefold() in GAMES:
        raise InputError(f"'{name}' is a bundled game. Give your vocabulary another `game`.", file=file)


@lru_cache(maxsize=16)  # so that all the bots of a command are for one game
def _load_external_game(path: Path, version: object) -> External:
    from fieldcraft.games.external.game import ExternalGame

    game = ExternalGame(path)
    _check_name(game, path)
    return game


@lru_cache(maxsize=16)  # so that a command runs the file once, however many bots it loads
def _run_game(path: Path, name: str | None, version: object) -> Game:
    return _adopt(find_class(path, name, kind="game", method="play(self, setup)"))


def _for_game(bot: Bot, game: Game) -> Bot:
    """Load a bot again for a custom game, if it was loaded with only that game's vocabulary."""
    vocabulary = game.vocabulary
    origin, is_bound = origin_of(bot), program_of(bot).vocabulary is vocabulary
    if is_bound or bot.game != vocabulary.game:
        return bot
    if file := passed_file_of(bot):
        if not (external := as_external(game)):
            raise InputError(f"{bot.name} is no bot file, so only a game in another process can run it.")
        return replace(external.load_entrant(file.path), name=bot.name)
    if isinstance(origin, type):
        return replace(_python_bot(origin, game), name=bot.name)
    return compile_source(origin, vocabulary, bot.name)


def _load(source: FileName, game: Game | None) -> Bot:
    if external := as_external(game):
        return _load_for_external(source, external)
    if python := split_python_source(source):
        return as_bot(find_class(*python, kind="bot", method="decide(self, senses)"), game)
    path = _find(source, [game] if game and custom_class_of(game) else list(GAMES.values()))
    if is_brain_file(path):
        return read_brain(path, partial(_vocabulary_of_brain, game))
    return compile_for(read_source(path), game, name=path.stem, file=str(path))


def _vocabulary_of_brain(game: Game | None, held: Vocabulary) -> Vocabulary:
    """That of the game that is given, or of the bundled game that the file names, or else the file's own."""
    game = game or GAMES.get(held.game)
    return game.vocabulary if game else held


def _load_for_external(source: FileName, game: External) -> Bot:
    if not is_file(path := _find(source, [game], ("*",))):
        raise InputError("An entrant must be a file.", file=path)
    if path.suffix.lower() != ".bot":
        return game.load_entrant(path)
    if not game.vocabulary.actions:
        raise InputError(f"A bot file needs actions to order, and {game.file} declares none.", file=path)
    return compile_for(read_source(path), game, name=path.stem, file=str(path))


def _find(source: FileName, games: list[Game], patterns: Iterable[str] = ("*.bot", "*.rules")) -> Path:
    path = Path(source)
    bundled = {name: file for game in games for name, file in game.bundled_bots.items()}
    if not path.is_file() and str(source) in bundled:
        return bundled[str(source)]
    if not path.exists():
        neighbours = [str(file) for pattern in patterns for file in path.parent.glob(pattern)]
        cure = suggest(str(source), [*bundled, *neighbours])
        raise InputError(f"There is no such file or bundled bot.{cure}", file=source)
    return path
