"""Finding games and bots by name."""

import re
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from fieldcraft.brains.bot import Bot, compile_text, follow_recipe, named, origin_of, parts_of, python_bot
from fieldcraft.brains.language.blocks import declared_game
from fieldcraft.brains.language.library import read_source
from fieldcraft.brains.scripts import find_class, hash_of
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName
from fieldcraft.games.ctf.game import CaptureTheFlag
from fieldcraft.games.guessing import doubting
from fieldcraft.games.outside.game import OutsideGame, OwnedVocabulary
from fieldcraft.games.outside.terms import OwnRules
from fieldcraft.games.protocol import Game
from fieldcraft.games.space.game import Space

if TYPE_CHECKING:
    from fieldcraft.games.learning import Learning

GAMES: dict[str, Game] = {"ctf": CaptureTheFlag(), "space": Space()}
DEFAULT_GAME = "ctf"

BotLike = Bot | FileName | type
GameLike: TypeAlias = FileName | OwnRules | type[OwnRules] | Game

_OWN_GAME = " A game of your own is given as --game file.py:Class."


def as_game(source: GameLike) -> Game:
    """A bundled name, `file.py:Class`, a class or an instance. A file is run: the user must name it."""
    if isinstance(source, OutsideGame) or any(source is game for game in GAMES.values()):
        return cast(Game, source)
    if isinstance(source, Vocabulary):
        raise InputError("A Vocabulary is not a whole game. To load a bot for it, give it as `vocabulary=`.")
    if not isinstance(source, str | PathLike):
        return _adopt(source)
    if python := python_class(source):
        path, name = python
        return _run_game(path, name, (path.resolve(), hash_of(path)))
    return find_game(str(source))


def find_game(name: str) -> Game:
    """A bundled game. This runs nothing, so the name may come from a stored file or another machine."""
    if name.casefold() not in GAMES:
        raise InputError(f"There is no game '{name}'.{suggest(name, GAMES)}{_OWN_GAME}")
    return GAMES[name.casefold()]


def game_of(bot: Bot) -> Game:
    vocabulary = parts_of(bot)[0].vocabulary
    return vocabulary.owner if isinstance(vocabulary, OwnedVocabulary) else find_game(bot.game)


def class_of(game: Game) -> type | None:
    """The user's class behind a game, unless it is bundled."""
    return game.origin if isinstance(game, OutsideGame) else None


def find_learning(name: str) -> "Learning":
    """Imported only now, since it loads the game's kernels."""
    if name == "ctf":
        from fieldcraft.games.ctf.learning import CtfLearning

        return CtfLearning()
    if name == "space":
        from fieldcraft.games.space.learning import SpaceLearning

        return SpaceLearning()
    raise InputError(f"There is no environment for the game {name!r}. Choose from: {', '.join(GAMES)}.")


def as_bot(source: BotLike, game: GameLike | None) -> Bot:
    rules = None if game is None else as_game(game)
    if isinstance(source, Bot):
        return source if rules is None else _for_game(source, rules.vocabulary)
    if isinstance(source, type):
        rules = rules or find_game(getattr(source, "game", DEFAULT_GAME))
        if class_of(rules):
            raise InputError(f"{source.__name__} is a Python bot, which only a bundled game can run.")
        return python_bot(source, rules.vocabulary)
    return named(_checked_source(source), partial(_load, game=rules))


def _checked_source(source: object) -> FileName:
    if not isinstance(source, str | PathLike):
        cure = " Give each bot as an argument of its own." if isinstance(source, list | tuple) else ""
        raise InputError(f"A bot is a file, a bundled name, a Bot or a class, not {source!r}.{cure}")
    return cast(FileName, source)


def compile_for(text: str, game: GameLike | None, *, name: str, file: str) -> Bot:
    """A bot for `game`, or else for the one that it declares."""
    vocabulary = _vocabulary_for(text, file, game)
    with doubting(vocabulary, text, file, GAMES.values() if game is None else ()):
        return compile_text(text, vocabulary, name=name, file=file)


def _vocabulary_for(text: str, file: str, game: GameLike | None) -> Vocabulary:
    """That of `game`, or else of the one that the bot declares."""
    declared, line = declared_game(text) or (DEFAULT_GAME, None)
    if game is None and declared not in GAMES:
        cure = f"{suggest(declared, GAMES)} For a game of your own, give its vocabulary, or --game file.py."
        raise InputError(f"There is no game '{declared}'.{cure}", file=file, line=line)
    return as_game(declared if game is None else game).vocabulary


def python_class(source: FileName) -> tuple[Path, str | None] | None:
    """The file and the class's name, if the source is written `file.py` or `file.py:Class`."""
    found = re.fullmatch(r"(.*\.py)(?::(\w+))?", str(source), re.IGNORECASE)
    return (Path(found[1]), found[2]) if found else None


def _adopt(source: object) -> Game:
    game = OutsideGame(source)
    if (name := game.vocabulary.game).casefold() in GAMES:
        raise InputError(f"'{name}' is a bundled game. Give your vocabulary another `game`.", file=game.file)
    return game


@lru_cache(maxsize=16)  # so that a command runs the file once, however many bots it loads
def _run_game(path: Path, name: str | None, version: object) -> Game:
    return _adopt(find_class(path, name, kind="game", method="play(self, setup)"))


def _for_game(bot: Bot, vocabulary: Vocabulary) -> Bot:
    """A bot that was loaded with just the game's vocabulary does not yet lead to the game."""
    origin, is_bound = origin_of(bot), parts_of(bot)[0].vocabulary is vocabulary
    if is_bound or bot.game != vocabulary.game or isinstance(origin, type):
        return bot
    return follow_recipe(origin, vocabulary, bot.name)


def _load(source: FileName, game: Game | None) -> Bot:
    if python := python_class(source):
        return as_bot(find_class(*python, kind="bot", method="decide(self, senses)"), game)
    path = _find(source, [game] if game and class_of(game) else list(GAMES.values()))
    return compile_for(read_source(path), game, name=path.stem, file=str(path))


def _find(source: FileName, games: list[Game]) -> Path:
    path = Path(source)
    bundled = {name: file for game in games for name, file in game.bundled_bots.items()}
    if not path.is_file() and str(source) in bundled:
        return bundled[str(source)]
    if not path.exists():
        neighbours = [str(file) for ending in ("*.bot", "*.rules") for file in path.parent.glob(ending)]
        cure = suggest(str(source), [*bundled, *neighbours])
        raise InputError(f"There is no such file or bundled bot.{cure}", file=source)
    return path
