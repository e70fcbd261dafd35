"""What is bundled, as plain rows. Each description is read from the one place that declares the thing."""

from fieldcraft.brains.vocabulary import Sense
from fieldcraft.games.registry import DEFAULT_GAME, GAMES, find_game, load_bot
from fieldcraft.maps.formats import BUNDLED_MAPS
from fieldcraft.maps.generator import KINDS

Entry = dict[str, str | bool]


def catalogue(game_name: str | None) -> dict[str, list[Entry]]:
    """Rows by topic. The words and settings are those of one game."""
    game = find_game(game_name or DEFAULT_GAME)
    words = game.vocabulary
    bots = [
        load_bot(path)
        for owner in ([game] if game_name else GAMES.values())
        for path in owner.bundled_bots.values()
    ]
    maps = BUNDLED_MAPS | {
        f"{kind}:N": f"Generated from seed N. {draw.__doc__}" for kind, draw in KINDS.items()
    }
    return {
        "games": [{"name": name, "about": other.summary} for name, other in GAMES.items()],
        "bots": [
            {
                "name": bot.name,
                "game": bot.game,
                "aware": bot.aware,
                "about": bot.source.partition("\n")[0].strip("# ."),
            }
            for bot in bots
        ],
        "maps": [{"name": name, "about": about} for name, about in maps.items()],
        "senses": [
            {"name": sense.name, "values": _values(sense), "terrain": sense.terrain, "about": sense.help}
            for sense in words.senses
        ],
        "actions": [{"name": action.name, "about": action.help} for action in words.actions],
        "targets": [
            {
                "name": target.name,
                "optional": target.optional,
                "terrain": target.terrain,
                "about": target.help,
            }
            for target in words.targets
        ],
        "settings": [
            dict(zip(("name", "default", "unit", "limits", "about"), row, strict=True))
            for row in game.settings.describe()
        ],
    }


def _values(sense: Sense) -> str:
    kinds = ["number"] * bool(sense.number) + ["fact"] * sense.is_fact
    return "; ".join(kinds + [", ".join(group) for group in sense.labels])
