"""`fieldcraft list`: show the bundled games, bots, maps and studies, and a game's words and settings."""

from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.run import AWARENESS_STUDIES
from fieldcraft.cli.terminal import print_json, print_table, print_text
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
_TOPICS_HELP = "games, bots, maps, studies, words (senses, actions, targets) or settings."


def list_topics(
    topics: Annotated[list[str] | None, Argument(metavar="[TOPIC]...", help=_TOPICS_HELP)] = None,
    game: options.Game = None,
    vocabulary: options.VocabularyFile = None,
    json: options.Json = False,
    markdown: Annotated[bool, Option("--markdown", help="Print the lists as Markdown tables.")] = False,
    textmate: Annotated[
        bool, Option("--textmate", help="Print a TextMate grammar for syntax highlighting.")
    ] = False,
) -> None:
    """List the bundled games, bots, maps and studies, or a game's vocabulary and settings."""
    from fieldcraft.brains.debug.highlighting import textmate_grammar
    from fieldcraft.games.listing import catalogue
    from fieldcraft.games.registry import DEFAULT_GAME, GAMES, as_game
    from fieldcraft.lab.plan.study_file import describe_studies

    words = options.load_vocabulary(vocabulary, game)
    if textmate:
        games = [as_game(game)] if game else GAMES.values()
        print_json(textmate_grammar(*([words] if words else (each.vocabulary for each in games))))
        return
    topics = topics or (["words"] if words else None)
    for topic in topics or ():
        if topic not in _TOPICS:
            raise InputError(f"There is no topic '{topic}'.{suggest(topic, _TOPICS)}")
    searches: list[dict[str, str | bool]] = [
        {"name": name, "about": about} for name, about in AWARENESS_STUDIES.items()
    ]
    everything = catalogue(game, words) | {"studies": [*searches, *describe_studies()]}
    chosen = topics or (list(_TOPICS) if json else ["games", "bots", "maps", "studies"])
    sections = {name: everything[name] for topic in chosen for name in _TOPICS[topic] if everything[name]}
    if json:
        print_json(sections)
        return

    for index, (title, entries) in enumerate(sections.items()):
        rows = [list(entries[0]), *([_text(value) for value in entry.values()] for entry in entries)]
        gap = "\n" * (index > 0)
        if markdown:
            print_text(f"{gap}## {title.capitalize()}\n")
            for row in (rows[0], ["---"] * len(rows[0]), *([f"`{name}`", *rest] for name, *rest in rows[1:])):
                print_text(f"| {' | '.join(row)} |")
        else:
            print_text(f"{gap}{title.capitalize()}")
            print_table(rows)
    if markdown:
        return
    if not topics:
        print_text("\n`fieldcraft list words` and `fieldcraft list settings` show more.")
    elif not (game or words) and sections.keys() & {*_TOPICS["words"], "settings"}:
        others = " or ".join(f"--game {name}" for name in GAMES if name != DEFAULT_GAME)
        print_text(f"\nThese are for {DEFAULT_GAME}. Add {others} for another game's.")


def _text(value: object) -> str:
    return ("yes" if value else "") if isinstance(value, bool) else str(value)
