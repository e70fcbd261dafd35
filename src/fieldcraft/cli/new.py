"""`fieldcraft new`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import say
from fieldcraft.core.errors import InputError, suggest


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The bot to write, such as mine.bot or mine.py.")],
    style: Annotated[
        str | None,
        Option("--style", metavar="STYLE", help="rules (the default), states, tree, goals or python."),
    ] = None,
    game: options.Game = None,
) -> None:
    """Write a commented bot to start from."""
    from fieldcraft.core.files import write_whole
    from fieldcraft.games.registry import DEFAULT_GAME, as_game, class_of

    rules = as_game(game or DEFAULT_GAME)
    style = (style or ("python" if file.suffix == ".py" else "rules")).lower()
    if style not in rules.starters:
        raise InputError(f"There is no style '{style}'.{suggest(style, rules.starters)}")
    starter = rules.starters[style]
    path = file if file.suffix else Path(f"{file}{starter.suffix}")
    if (path.suffix == ".py") != (starter.suffix == ".py"):
        raise InputError(f"The name of a bot in the style '{style}' ends in {starter.suffix}.", file=path)
    if path.exists() or path.is_symlink():
        raise InputError("That file exists. Choose another name.", file=path)
    trial = f"fieldcraft compare {path} {rules.baseline}" + (f" --game {game}" if class_of(rules) else "")
    write_whole(path, starter.read_bytes())
    say(f"Wrote {path}. Try: {trial}")
