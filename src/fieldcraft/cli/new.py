"""`fieldcraft new`: write a starter bot, or a copy of a bundled bot."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import print_text
from fieldcraft.core.errors import InputError, suggest


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The bot to write, such as mine.bot or mine.py.")],
    style: Annotated[
        str | None,
        Option(
            "--style", metavar="STYLE", help="rules (the default), states, tree, goals, goap, htn or python."
        ),
    ] = None,
    original: Annotated[
        str | None, Option("--from", metavar="NAME", help="Copy this bundled bot instead, such as tactician.")
    ] = None,
    game: options.Game = None,
) -> None:
    """Write a commented bot to start from."""
    from fieldcraft.core.files import write_atomically
    from fieldcraft.games.registry import DEFAULT_GAME, GAMES, as_game

    if original is None:
        chosen_game = as_game(game or DEFAULT_GAME)
        style = (style or ("python" if file.suffix == ".py" else "rules")).lower()
        if style not in chosen_game.starters:
            raise InputError(f"There is no style '{style}'.{suggest(style, chosen_game.starters)}")
        starter, kind = chosen_game.starters[style], f"a bot in the style '{style}'"
    else:
        if style is not None:
            raise InputError("Give --style or --from, not both.")
        games = [as_game(game)] if game else GAMES.values()
        owners = {name: owner for owner in games for name in owner.bundled_bots}
        if original not in owners:
            raise InputError(f"There is no bundled bot '{original}'.{suggest(original, owners)}")
        chosen_game = owners[original]
        starter, kind = chosen_game.bundled_bots[original], f"a copy of {original}"
    path = file if file.suffix else Path(f"{file}{starter.suffix}")
    if (path.suffix == ".py") != (starter.suffix == ".py"):
        raise InputError(f"The name of {kind} ends in {starter.suffix}.", file=path)
    if path.exists() or path.is_symlink():
        raise InputError("That file exists. Choose another name.", file=path)
    command = ["fieldcraft", "compare", str(path), original or chosen_game.baseline]
    command += ["--game", str(game)] if chosen_game not in GAMES.values() else []
    write_atomically(path, starter.read_bytes())
    print_text(f"Wrote {path}. Try: {shlex.join(command)}")
