"""The public functions that span layers. A user's own game loads nothing of the bundled ones."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcraft.brains.bot import Bot, compile_text, load_named, read_bot
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName

if TYPE_CHECKING:
    from fieldcraft.games.registry import GameLike
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap


def load_bot(
    source: FileName | type, *, game: "GameLike | None" = None, vocabulary: Vocabulary | None = None
) -> Bot:
    """Read and check a bot: a `.bot` or `.brain` file, a bundled name, `file.py:Class` or a class.

    To rename the bot, put the name first, as in "old=v1/mine.bot". The bot is for the game that it declares,
    or else capture the flag, unless you give the `vocabulary` of your own game. Raises BotError if it has
    errors.
    """
    if vocabulary is None:
        from fieldcraft.games.registry import as_bot

        return as_bot(source, game)
    _check_one_game(game, vocabulary)
    if isinstance(source, type):
        raise InputError("A Python bot needs a whole `game`. In a loop of your own, call the class yourself.")
    if not isinstance(source, str | PathLike):
        raise InputError(f"A bot for your own game is loaded from a file, not from {source!r}.")
    return load_named(source, lambda path: read_bot(Path(path), vocabulary))


def compile_bot(
    text: str, *, name: str = "bot", game: "GameLike | None" = None, vocabulary: Vocabulary | None = None
) -> Bot:
    """Like `load_bot`, from the text of a bot. Its USE lines name files relative to the current folder."""
    if not isinstance(text, str):
        raise InputError(f"`compile_bot` takes the text of a bot, not {text!r}. `load_bot` reads a file.")
    text, file = text.replace("\r\n", "\n").replace("\r", "\n"), f"<{name}>"
    if vocabulary is None:
        from fieldcraft.games.registry import compile_for

        return compile_for(text, game, name=name, file=file)
    _check_one_game(game, vocabulary)
    return compile_text(text, vocabulary, name=name, file=file)


def warm_up(*, tactics: bool = False, planners: bool = False) -> None:
    """Compile or load the code behind agents, terrain and paths now, so that no frame of your game waits.

    With `tactics`, do the same for tactical maps, queries, `Perception` and `Steering`; and with
    `planners`, for PLAN.
    """
    from fieldcraft.maps.level import Level
    from fieldcraft.terrain.analysis import analyze

    vocabulary = Vocabulary({"actions": {"Rest": {}}})
    crowd = compile_bot("MESSAGE hello\nIF rank(0) == 0 THEN SAY hello", vocabulary=vocabulary).spawn_many(2)
    crowd.step(0, {})
    crowd.done(0)
    if planners:
        compile_bot("TASK Idle\n  METHOD\nPLAN Idle", vocabulary=vocabulary).spawn().step(0, {})

    terrain, here, there = analyze(Level.from_grid([[1, 1, 1], [1, 0, 1], [1, 1, 1]])), (0.5, 0.5), (2.5, 2.5)
    for query in (terrain.width, terrain.traffic, terrain.exposure, terrain.visibility):
        query(here)
    navigator = terrain.navigator()
    for _ in range(2):  # the second time, there is a door to go round and a plan to repair
        navigator.path(here, there, method="field")
        navigator.block((1, 0, 2, 1))
    navigator.path(here, (0.5, 2.5), method="field")
    if tactics:
        with_water = Level.from_grid(
            [[1, 1, 1], [1, 0, 1], [1, 1, 1]], see_through=[[0, 0, 0], [0, 1, 0], [0, 0, 0]]
        )
        _warm_up_tactics(analyze(with_water, radius=0.25).tactical_map(), here, there)


def _warm_up_tactics(tactical: "TacticalMap", here: tuple[float, float], there: tuple[float, float]) -> None:
    from fieldcraft.terrain.agents.perception import Perception
    from fieldcraft.terrain.agents.steering import Steering

    tactical.block((1, 0, 2, 1))
    for function in (tactical.sees, tactical.walk, tactical.vantage):
        function(here, there)
    tactical.width(here)
    tactical.overlooks(here, here, there)
    tactical.path(here, there, avoid=[there])

    vocabulary = Vocabulary({"actions": {"Move": {"target": "point"}}})
    bot = compile_bot("QUERY Safe\n  SCORE -losses(spot)\nMove Safe", vocabulary=vocabulary)
    crowd = bot.spawn_many(2, tactical_map=tactical)
    crowd.step(1, {"position": here})
    crowd[0].explain()
    crowd[0].losses(here)
    crowd.remove(1)

    Perception(tactical, observers=1, targets=1, sight=1).step(1, [here], [(1, 0)], [there])
    bodies = Steering(tactical, [here], speed=1)
    bodies.move_to(0, there)
    bodies.step(1)
    bodies.place(0, here)


def _check_one_game(game: "GameLike | None", vocabulary: object) -> None:
    if not isinstance(vocabulary, Vocabulary):
        raise InputError("The vocabulary must be a Vocabulary. Read one with Vocabulary.load('game.toml').")
    if game is not None:
        raise InputError("Give a game or a vocabulary, not both.")
