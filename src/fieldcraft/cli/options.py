"""The flags that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fieldcraft.cli.terminal import say
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot
    from fieldcraft.brains.vocabulary import Vocabulary

WORSE, BAD_INPUT = 1, 2  # exit statuses

BOT_HELP = "A bot file, a bundled bot's name, file.py:Class, or name=file."
MAP_HELP = "A map file, a bundled map's name, or a generated one's such as caves:7."

Game = Annotated[
    str | None,
    Option("--game", metavar="NAME", help="Or file.py:Class. By default what the bots declare, else ctf."),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same matches.")]
TeamSize = Annotated[int | None, Option("--team-size", metavar="N", help="Bots in each team.")]
VocabularyFile = Annotated[
    Path | None, Option("--vocabulary", metavar="FILE", help="The words of your own game, in TOML.")
]
Lines = Annotated[bool, Option("--lines", help="Show how often each line of each bot fired.")]
Groups = Annotated[
    list[str] | None,
    Option(
        "--group",
        metavar="NAME=PATTERN",
        help="Add Morris's analysis of these bots, as in 'aware=*w'. Repeatable.",
    ),
]
AllowPython = Annotated[
    bool, Option("--allow-python", help="Admit Python files, which can do anything that you can.")
]
HideSource = Annotated[bool, Option("--hide-source", help="Keep the bots' text out of the report.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def load_bots(sources: Sequence[str], game: str | None) -> list["Bot"]:
    """Load each bot, and pass on its warnings."""
    from fieldcraft.api import load_bot

    bots = [load_bot(source, game=game) for source in sources]
    for warning in dict.fromkeys(warning for bot in bots for warning in bot.warnings):
        say(str(warning), file=sys.stderr)
    return bots


def load_vocabulary(file: Path | None, game: str | None) -> "Vocabulary | None":
    from fieldcraft.brains.vocabulary import Vocabulary

    if file and game:
        raise InputError("Give --game or --vocabulary, not both.")
    return Vocabulary.load(file) if file else None


def parse_groups(texts: Sequence[str] | None) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts or ():
        name, _, patterns = (part.strip() for part in text.partition("="))
        if not (name and patterns):
            raise InputError(f"A group is given as NAME=PATTERN, such as 'aware=*w', not '{text}'.")
        groups.setdefault(name, []).extend(pattern.strip() for pattern in patterns.split(","))
    return groups
