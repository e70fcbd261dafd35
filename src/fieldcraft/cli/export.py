"""`fieldcraft export`: write a bot as a `.brain` file, or a vocabulary's names as JavaScript or C#."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError


@options.expand_flag_groups
def export(
    source: Annotated[str, Argument(metavar="BOT", help="A .bot file, or a bundled bot.")],
    out: Annotated[
        Path | None, Option(metavar="FILE.brain", help="The file to write. Default: beside the bot.")
    ] = None,
    names: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the vocabulary's names, with their types, as .js or .cs."),
    ] = None,
    game: options.Game = None,
    vocabulary: options.VocabularyFile = None,
    json: options.Json = False,
) -> None:
    """Compile a bot into a .brain file, for the JavaScript and C# runtimes."""
    from fieldcraft.api import load_bot
    from fieldcraft.brains.bot import BRAIN_SUFFIX, program_of
    from fieldcraft.brains.export.names import names_source
    from fieldcraft.core.files import write_atomically
    from fieldcraft.games.protocol import passed_file_of

    bot = load_bot(source, game=game, vocabulary=options.load_vocabulary(vocabulary, game))
    if passed_file_of(bot):
        raise InputError("Only a .bot file can be exported.", file=source)
    program = program_of(bot)
    code = names_source(program.vocabulary, names) if names else ""
    out = out or (Path(source) if Path(source).is_file() else Path(bot.name)).with_suffix(BRAIN_SUFFIX)
    bot.export(out)
    if names:
        write_atomically(names, code.encode())
    for warning in bot.warnings:
        print_text(str(warning), file=sys.stderr)

    size, needs_map = out.stat().st_size, bool(program.tactical_words)
    if json:
        print_json(
            {"brain": str(out), "bytes": size, "needs_tactical_map": needs_map, "names": names and str(names)}
        )
        return
    print_text(f"Wrote {out} ({size:,} bytes){f' and {names}' if names else ''}.")
    if needs_map:
        print_text("It needs a tactical map: fieldcraft analyze LEVEL --radius R --out level.tactics")
