"""`fieldcraft list`."""

from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import awareness, options
from fieldcraft.cli.terminal import say, say_json, say_table
from fieldcraft.core.errors import InputError, suggest

_TOPICS = {
    "games": ("games",),
    "bots": ("bots",),
    "maps": ("maps",),
    "studies": ("studies",),
    "words": ("senses", "actions", "targets"),
    "senses": ("senses",),
    "actions": ("actions",),
    "targets": ("targets",),
    "settings": ("settings",),
}


def list_topics(
    topics: Annotated[
        list[str] | None,
        Argument(
            metavar="[TOPIC]...",
            help="games, bots, maps, studies, words (senses, actions, targets) or settings.",
        ),
    ] = None,
    game: options.Game = None,
    vocabulary: options.VocabularyFile = None,
    json: options.Json = False,
    markdown: Annotated[bool, Option("--markdown", help="Print a reference page.")] = False,
    textmate: Annotated[
        bool, Option("--textmate", help="Print a grammar with which editors colour bots.")
    ] = False,
) -> None:
    """Show what is bundled, and the words and settings of a game."""
    from fieldcraft.brains.highlighting import textmate_grammar
    from fieldcraft.games.catalogue import catalogue
    from fieldcraft.games.registry import DEFAULT_GAME, GAMES, as_game
    from fieldcraft.lab.planning.study_file import describe_studies

    words = options.load_vocabulary(vocabulary, game)
    if textmate:
        games = [as_game(game)] if game else GAMES.values()
        say_json(textmate_grammar(*([words] if words else (rules.vocabulary for rules in games))))
        return
    topics = topics or (["words"] if words else None)
    for topic in topics or ():
        if topic not in _TOPICS:
            raise InputError(f"There is no topic '{topic}'.{suggest(topic, _TOPICS)}")
    everything = catalogue(game, words) | {"studies": [awareness.LISTED, *describe_studies()]}
    chosen = topics or (list(_TOPICS) if json else ["games", "bots", "maps", "studies"])
    sections = {name: everything[name] for topic in chosen for name in _TOPICS[topic] if everything[name]}
    if json:
        say_json(sections)
        return

    for place, (title, entries) in enumerate(sections.items()):
        rows = [list(entries[0]), *([_text(value) for value in entry.values()] for entry in entries)]
        gap = "\n" * (place > 0)
        if markdown:
            say(f"{gap}## {title.capitalize()}\n")
            for row in (rows[0], ["---"] * len(rows[0]), *([f"`{name}`", *rest] for name, *rest in rows[1:])):
                say(f"| {' | '.join(row)} |")
        else:
            say(f"{gap}{title.capitalize()}")
            say_table(rows)
    if markdown:
        return
    if not topics:
        say("\n`fieldcraft list words` and `fieldcraft list settings` show more.")
    elif not (game or words) and sections.keys() & {*_TOPICS["words"], "settings"}:
        others = " or ".join(f"--game {name}" for name in GAMES if name != DEFAULT_GAME)
        say(f"\nThese are for {DEFAULT_GAME}. Add {others} for another game's.")


def _text(value: object) -> str:
    return ("yes" if value else "") if isinstance(value, bool) else str(value)
