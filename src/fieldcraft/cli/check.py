"""`fieldcraft check`: compile and lint bots without playing them."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from fieldcraft.cli import options
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot


def check(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=options.BOT_HELP)],
    game: options.Game = None,
    vocabulary: options.VocabularyFile = None,
    diagram: Annotated[
        bool, typer.Option("--diagram", help="Print each bot as a Mermaid flowchart.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Find errors, and lines that can never fire, in bot files. Exits with 2 if there is an error."""
    from fieldcraft.api import load_bot
    from fieldcraft.brains.problems import BotError, OnlyDefinitionsError, Problem

    words = options.load_vocabulary(vocabulary, game)
    if game is not None:
        from fieldcraft.games.registry import as_game

        as_game(game)  # fail here if the game is broken, so that its error is not blamed on a bot
    problems: list[Problem] = []
    passed = []
    definitions: list[OnlyDefinitionsError] = []
    for source in bots:
        try:
            bot = load_bot(source, game=game, vocabulary=words)
        except BotError as error:
            problems += error.problems
        except OnlyDefinitionsError as found:
            problems += found.warnings
            definitions.append(found)
        except InputError as error:
            problems.append(Problem("error", error.cause, error.file or source, error.line))
        else:
            problems += bot.warnings
            passed.append(bot)

    if json:
        summaries = [
            {"name": bot.name, "game": bot.game, "aware": bot.aware}
            | ({"diagram": bot.diagram()} if diagram else {})
            for bot in passed
        ]
        files = [{"file": each.file, "game": each.game} for each in definitions]
        print_json({"problems": list(map(asdict, problems)), "bots": summaries, "definitions": files})
    else:
        for problem in problems:
            print_text(
                str(problem), file=sys.stderr if problem.severity == "error" or diagram else sys.stdout
            )
        for bot in passed:
            print_text(bot.diagram() if diagram else _summary(bot))
        for each in definitions:
            verdict = _verdict(len(each.warnings))
            print_text(
                f"{each.file}: {verdict}; a file of definitions for {each.game} bots to USE.",
                file=sys.stderr if diagram else sys.stdout,
            )
    if len(passed) + len(definitions) < len(bots):
        raise typer.Exit(options.BAD_INPUT)


def _verdict(warnings: int) -> str:
    from fieldcraft.core.report.summary import format_count

    return f"no errors, {format_count(warnings, 'warning')}"


def _summary(bot: "Bot") -> str:
    from fieldcraft.brains.bot import program_of
    from fieldcraft.brains.vocabulary import layout_of
    from fieldcraft.games.protocol import passed_file_of

    if passed_file_of(bot):
        return f"{bot.name}: not checked, since it is no .bot file. The game is given it as it is."
    summary = f"{bot.name}: {_verdict(len(bot.warnings))}; a {bot.game} bot"
    if bot.aware:
        return f"{summary}, terrain-aware ({', '.join(sorted(bot.terrain_words))})."
    senses = layout_of(program_of(bot).vocabulary).senses.values()
    return f"{summary}, blind to terrain." if any(sense.terrain for sense in senses) else f"{summary}."
