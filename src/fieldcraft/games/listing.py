"""The rows that `fieldcraft list` shows: games, bots, maps, words and settings, from their declarations."""

from fieldcraft.brains.editing.words import inputs_of, values_of
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.games.registry import DEFAULT_GAME, GAMES, as_bot, as_game
from fieldcraft.maps.generator import MAP_KINDS
from fieldcraft.maps.load_save import BUNDLED_MAPS

Entry = dict[str, str | bool]


def catalogue(game_name: str | None, vocabulary: Vocabulary | None) -> dict[str, list[Entry]]:
    """Rows by topic. The settings are one game's, and so are the words unless a vocabulary is given."""
    game = as_game(game_name or DEFAULT_GAME)
    layout = layout_of(vocabulary or game.vocabulary)
    bots = [
        as_bot(path, owner)
        for owner in ([game] if game_name else GAMES.values())
        for path in owner.bundled_bots.values()
    ]
    maps = BUNDLED_MAPS | {
        f"{kind}:N": f"Generated from seed N. {about}" for kind, about in MAP_KINDS.items()
    }
    games = GAMES | {game.vocabulary.game: game}
    return {
        "games": [{"name": name, "about": other.summary} for name, other in games.items()],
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
            {"name": name, "values": values_of(sense), "terrain": sense.terrain, "about": sense.help}
            for name, sense in layout.senses.items()
            if not sense.is_place
        ],
        "targets": [
            {
                "name": name,
                "type": str(sense.type),
                "optional": sense.optional,
                "terrain": sense.terrain,
                "about": sense.help,
            }
            for name, sense in layout.senses.items()
            if sense.is_place
        ],
        "actions": [
            {"name": name, "takes": inputs_of(action), "channel": action.channel, "about": action.help}
            for name, action in layout.actions.items()
        ],
        "settings": [
            dict(zip(("name", "default", "unit", "limits", "about"), row, strict=True))
            for row in game.settings.describe()
        ],
    }
