"""All that a page offers to choose from, derived from the games and their vocabularies."""

from typing import Any

from fieldcraft.brains.highlighting import textmate_grammar
from fieldcraft.brains.language.syntax import KEYWORDS
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.games.catalogue import catalogue
from fieldcraft.games.registry import GAMES
from fieldcraft.maps.formats import BUNDLED_MAPS
from fieldcraft.maps.generator import KINDS
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.studio.bots import starters_of

_EXAMPLES = 3  # of each kind of generated map


def offerings() -> dict[str, Any]:
    generated = [f"{kind}:{seed + 1}" for kind in KINDS for seed in range(_EXAMPLES)]
    return {"games": list(map(_game, GAMES)), "bundledMaps": [*BUNDLED_MAPS], "generatedMaps": generated}


def _game(name: str) -> dict[str, Any]:
    game, rows = GAMES[name], catalogue(name, None)
    words = [
        {"word": row["name"], "kind": kind, "detail": row[detail], "help": row["about"]}
        for kind, detail in (("sense", "values"), ("target", "type"), ("action", "takes"))
        for row in rows[f"{kind}s"]
    ]
    senses = layout_of(game.vocabulary).senses.values()
    labels = dict.fromkeys(label for sense in senses for group in sense.labels for label in group)
    words += [{"word": label, "kind": "label", "detail": "", "help": ""} for label in labels]
    words += [{"word": word, "kind": "keyword", "detail": "", "help": ""} for word in KEYWORDS]
    return {
        "name": name,
        "summary": game.summary,
        "teams": [game.team_counts[0], game.team_counts[-1]],
        "baseline": game.baseline,
        "defaultMap": game.default_map,
        "bots": rows["bots"],
        "starters": [*starters_of(game)],
        "settings": sorted(rows["settings"], key=lambda row: row["name"] in NetworkSettings.model_fields),
        "words": words,
        "patterns": textmate_grammar(game.vocabulary)["patterns"],
    }
