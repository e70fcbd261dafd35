"""`fieldcraft check`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from fieldcraft.cli import options
from fieldcraft.cli.terminal import counted, say, say_json
from fieldcraft.core.errors import InputError


def check(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=options.BOT_HELP)],
    game: options.Game = None,
    json: options.Json = False,
) -> None:
    """Find errors, and rules that can never fire, in bot files. Exits with 2 if there is an error."""
    from fieldcraft.brains.problems import BotError, Problem
    from fieldcraft.games.registry import load_bot

    problems: list[Problem] = []
    passed = []
    for source in bots:
        try:
            bot = load_bot(source, game=game)
        except BotError as error:
            problems += error.problems
        except InputError as error:
            problems.append(Problem("error", error.cause, error.file or source, error.line))
        else:
            problems += bot.warnings
            passed.append(bot)

    if json:
        summaries = [{"name": bot.name, "game": bot.game, "aware": bot.aware} for bot in passed]
        say_json({"problems": [asdict(problem) for problem in problems], "bots": summaries})
    else:
        for problem in problems:
            say(str(problem), file=sys.stderr if problem.severity == "error" else sys.stdout)
        for bot in passed:
            kind = (
                f"terrain-aware ({', '.join(sorted(bot.terrain_words))})" if bot.aware else "blind to terrain"
            )
            say(f"{bot.name}: no errors, {counted(len(bot.warnings), 'warning')}; a {bot.game} bot, {kind}.")
    if len(passed) < len(bots):
        raise typer.Exit(options.BAD_INPUT)
